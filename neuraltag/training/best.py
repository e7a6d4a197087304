"""Keeping the best epoch, and stopping once no better one comes."""

import math
from typing import Any

from pytorch_lightning import Callback, Trainer
from torch import Tensor

from neuraltag.metrics import Scores


class KeepBest(Callback):
    """Ends training with the weights that had the best dev score, or for a tie the lower loss.

    A falling dev loss also counts as progress, as F1 can stay at 0 for the first epochs.
    """

    def __init__(self, patience: int) -> None:
        self.patience = patience
        self.epoch: int | None = None  # from 1
        self._best: tuple[dict[str, Tensor], Scores] | None = None
        self._rank = (-math.inf, -math.inf)
        self._lowest_loss = math.inf
        self._waited = 0

    def on_validation_end(self, trainer: Trainer, module: Any) -> None:
        scores, loss = module.scores["dev"], trainer.callback_metrics["dev_loss"].item()
        rank = (scores.headline[1], -loss)
        self._waited = 0 if rank > self._rank or loss < self._lowest_loss else self._waited + 1
        self._lowest_loss = min(loss, self._lowest_loss)
        if rank > self._rank:
            weights = {
                name: w.detach().to("cpu", copy=True) for name, w in module.named_parameters()
            }
            self._rank, self._best, self.epoch = rank, (weights, scores), trainer.current_epoch + 1
        if self._waited >= self.patience:
            trainer.should_stop = True

    def on_train_end(self, trainer: Trainer, module: Any) -> None:
        if self._best:
            weights, module.scores["dev"] = self._best
            module.load_state_dict(weights, strict=False)  # buffers do not change in training
            self._best = None
