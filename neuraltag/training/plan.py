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
    patience: int
    steps: int


def make_plan(config: TrainingConfig, recipe: Recipe, steps_per_epoch: int) -> Plan:
    enough = min(math.ceil(ENOUGH_STEPS / steps_per_epoch), MOST_EPOCHS)
    epochs = config.epochs or max(recipe.epochs, enough)
    return Plan(
        epochs,
        recipe.learning_rate if config.learning_rate is None else config.learning_rate,
        # The last epochs, at low rates, often gain the most, so the default waits long.
        config.patience or max(3, epochs // 2),
        epochs * steps_per_epoch,
    )
