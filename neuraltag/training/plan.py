"""The training settings that a config leaves to the model and the data."""

import math
from typing import NamedTuple

from neuraltag.config.schema import TrainingConfig
from neuraltag.encoders.base import Recipe

# A few epochs over a small corpus are too few steps to learn anything.
ENOUGH_STEPS, MOST_EPOCHS = 400, 50


class Plan(NamedTuple):
    epochs: int
    learning_rate: float
    transition_learning_rate: float
    patience: int
    steps: int
    averages_weights: bool


def make_plan(config: TrainingConfig, recipe: Recipe, steps_per_epoch: int) -> Plan:
    """The config's settings, and for those it leaves out the encoder's, scaled to the data."""
    enough = min(math.ceil(ENOUGH_STEPS / steps_per_epoch), MOST_EPOCHS)
    epochs = config.epochs or max(recipe.epochs, enough)
    steps = epochs * steps_per_epoch
    # Adam moves a score by about its rate each step, and transitions must move by several units.
    transition_rate = min(max(0.02, 20 / steps), 0.5)
    return Plan(
        epochs,
        _or_else(config.learning_rate, recipe.learning_rate),
        _or_else(config.transition_learning_rate, transition_rate),
        # The last epochs, at low rates, often gain the most, so the default waits long.
        config.patience or max(3, epochs // 2),
        steps,
        recipe.averages_weights,
    )


def _or_else(rate: float | None, default: float) -> float:
    return default if rate is None else rate
