"""Scoring, and keeping, an average of the recent weights."""

from typing import Any

import torch
from pytorch_lightning import Callback, Trainer

RECENCY = 8  # the average reaches back over about a tenth of the steps so far
EVERY = 4  # steps


class AverageWeights(Callback):
    """At a high rate an epoch's last weights are noisy, and the best on dev is merely the luckiest.

    This is polynomial-decay averaging (Shamir and Zhang, 2013). It must come after `KeepBest`.
    """

    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        self._pairs = [(weights, weights.detach().clone()) for weights in module.parameters()]
        self._steps = 0

    @torch.no_grad()
    def on_train_batch_end(self, trainer: Trainer, *_: Any) -> None:
        if trainer.global_step % EVERY == 0 or trainer.is_last_batch:
            self._steps += 1
            for weights, average in self._pairs:
                average.lerp_(weights, (RECENCY + 1) / (RECENCY + self._steps))

    def on_validation_start(self, *_: Any) -> None:
        self._swap()

    def on_validation_end(self, *_: Any) -> None:
        self._swap()

    def on_train_end(self, trainer: Trainer, module: Any) -> None:
        if "dev" not in module.scores:  # or else the best epoch is back in place
            self._swap()

    @torch.no_grad()
    def _swap(self) -> None:
        for weights, average in self._pairs:
            held = weights.clone()
            weights.copy_(average)
            average.copy_(held)
