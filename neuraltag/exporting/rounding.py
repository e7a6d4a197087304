"""How to round the two sides of a matrix product to 8 bits, and what that loses.

A few channels of a transformer's activations are far larger than the rest. Each channel is
therefore centred, and divided by a spread that its weights are multiplied by, so that the two
sides share the difficulty (after SmoothQuant; Xiao et al., 2023). Nothing here looks across
pieces at run time, so no result depends on the rest of its batch.
"""

from typing import NamedTuple

import numpy as np

from neuraltag.chain.scores import Array

TINY = 1e-12
TRIED_ON = 256  # pieces


class Rounding(NamedTuple):
    """An activation x has the code round((x - centre) / spread) + zero, from 0 to 255."""

    centre: Array  # [channels]
    spread: Array  # [channels]
    zero: int
    by_piece: bool  # each piece is first scaled to fill the codes, which takes a little time

    def round_weights(self, weights: Array) -> tuple[Array, Array]:
        """Codes [channels, outputs] and their steps [outputs].

        A CPU without VNNI adds the products of two neighbouring channels in 16 bits. That cannot
        overflow while their two codes add up to at most 128.
        """
        scaled = weights * self.spread[:, None]
        pairs = np.abs(scaled[:-1:2] + scaled[1::2]).max(0, initial=TINY)
        steps = np.maximum(np.abs(scaled).max(0), pairs) / 127
        return np.rint(scaled / steps).astype(np.int8), steps

    def error(self, activations: Array, weights: Array) -> float:
        """The size of a piece's error over that of its product, as a root mean square."""
        centred = activations - self.centre
        scaled = centred / self.spread
        unit = (np.abs(scaled).max(1, keepdims=True) + TINY) / 127 if self.by_piece else 1
        rounded = np.rint(scaled / unit).clip(-self.zero, 255 - self.zero) * unit
        codes, steps = self.round_weights(weights)
        exact = centred @ weights
        errors = np.square(rounded @ (codes * steps) - exact).sum(1)
        return float(np.sqrt(np.mean(errors / (np.square(exact).sum(1) + TINY))))


def roundings(activations: Array, weights: Array) -> list[tuple[Rounding, float]]:
    """The ways to round [pieces, channels] @ [channels, outputs], quickest first, with errors."""
    held_out = slice(None, None, max(2, len(activations) // TRIED_ON))
    tried, seen = activations[held_out], np.delete(activations, held_out, axis=0)
    centre = np.median(tried, axis=0)
    low, high = seen.min(0) - centre, seen.max(0) - centre
    # A channel that is quiet in these sentences may not be in others.
    reach = _at_least_typical(np.maximum(high, -low))
    strength = _at_least_typical(np.sqrt(np.square(weights).mean(1)))
    spread = reach**0.75 / strength**0.25  # one scale for all pieces needs the channels more even
    lowest, highest = (low / spread).min(initial=0), (high / spread).max(initial=TINY)
    step = (highest - lowest) / 255
    ways = [
        Rounding(centre, spread * step, round(-lowest / step), by_piece=False),
        Rounding(centre, np.sqrt(reach / strength), 128, by_piece=True),
    ]
    return [(way, way.error(tried, weights)) for way in ways]


def round_rows(table: Array) -> tuple[Array, Array]:
    """Codes, and a step for each row."""
    steps = (np.abs(table).max(-1, keepdims=True) + TINY) / 127
    return np.rint(table / steps).astype(np.int8), steps


def _at_least_typical(sizes: Array) -> Array:
    raised: Array = np.maximum(sizes, np.median(sizes)) + TINY
    return raised
