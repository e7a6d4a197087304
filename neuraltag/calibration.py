"""The temperature at which a model's probabilities say how often it is right."""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from neuraltag.sentence import Sentence
from neuraltag.tagger import Tagger

STEP = math.log(2) / 2  # between the log temperatures that are tried
MIN_STEPS, MAX_STEPS = -4, 6  # temperatures from 1/4 to 8
PRIOR = 4.0  # times (log T)^2. It holds T near 1 where dev has too few mistakes to move it
LEAST = 1e-6  # float32 cannot tell a smaller doubt from none


def fit_temperature(tagger: Tagger, dev: Sequence[Sentence]) -> float:
    """The temperature under which the log loss of "this prediction is right" is least on dev.

    A prediction is an entity or, for plain labels, a word's tag. The gold path's likelihood would
    also weigh the entities that the model misses, whose probabilities no user sees.
    """
    batches = [
        (decoded, decoded.verdicts([dev[index].tags for index in indices], tagger.tagset.unknown))
        for indices, decoded in tagger.decode(dev)
    ]

    @cache
    def loss(steps: int) -> float:
        total = PRIOR * (steps * STEP) ** 2
        for decoded, (right, wrong) in batches:
            confidences = decoded.at(math.exp(steps * STEP)).confidences().astype(np.float64)
            total -= np.log(confidences[right] + LEAST).sum()
            total -= np.log(1 - confidences[wrong] + LEAST).sum()
        return total

    return round(math.exp(STEP * _lowest_point(loss)), 3)


def _lowest_point(loss: Callable[[int], float]) -> float:
    """Walk downhill from 0, and then take the vertex of a parabola: four or five passes in all."""
    at, direction = 0, 1 if loss(1) < loss(0) else -1
    while loss(at + direction) < loss(at):
        at += direction
        if at in (MIN_STEPS, MAX_STEPS):
            return at
    below, above = loss(at - 1) - loss(at), loss(at + 1) - loss(at)
    return at + (below - above) / (2 * (below + above))
