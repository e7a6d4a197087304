"""The record of a run's epochs: their figures, the best one's weights, and when to stop."""

import csv
import logging
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from torch import Tensor

from neuraltag.metrics import Scores

Row = dict[str, float]

logger = logging.getLogger(__name__)


@dataclass
class History:
    """The best epoch has the best dev score. Ties go to the lower dev loss, then to the later.

    For patience, a falling dev loss also counts as progress: F1 can stay at 0 for some epochs.
    """

    patience: int | None
    keeps_last: bool = False  # whatever dev says
    rows: list[Row] = field(default_factory=list)
    summary: str = ""  # of the latest epoch, for the log
    best_epoch: int = 0  # from 1
    best_tensors: dict[str, Tensor] = field(default_factory=dict)
    best_rank: tuple[float, float] = (-math.inf, -math.inf)
    lowest_loss: float = math.inf
    waited: int = 0

    def add(
        self,
        tensors: Mapping[str, Tensor],
        train_loss: float,
        dev: Scores | None,
        dev_loss: float | None = None,
    ) -> None:
        """Close an epoch, and copy its tensors if it is the best. Losses are per word."""
        self.rows.append({"epoch": len(self.rows) + 1, "train_loss": train_loss})
        self.summary, score = f"loss {train_loss:.4f}", 0.0
        if dev:
            name, score = dev.headline
            self.summary += f", dev {'F1' if dev.has_spans else name} {100 * score:.2f}"
            self.rows[-1] |= _columns("dev", dev, dev_loss)
        loss = math.inf if dev_loss is None else dev_loss
        is_best = self.keeps_last or (score, -loss) >= self.best_rank
        self.waited = 0 if is_best or loss < self.lowest_loss else self.waited + 1
        self.lowest_loss = min(loss, self.lowest_loss)
        if is_best:
            self.best_epoch, self.best_rank = len(self.rows), (score, -loss)
            for name, tensor in tensors.items():  # one by one, so that two sets are never held
                self.best_tensors[name] = tensor.detach().to("cpu", copy=True)

    def add_test(self, scores: Scores, loss: float) -> None:
        self.rows.append({"epoch": self.best_epoch} | _columns("test", scores, loss))

    @property
    def is_out_of_patience(self) -> bool:
        return self.patience is not None and self.waited >= self.patience

    def log_choice(self) -> None:
        if self.is_out_of_patience:
            logger.info("Stopped, as dev did not improve (training.patience is %d)", self.patience)
        if "dev_accuracy" in self.rows[0] and not self.keeps_last:
            logger.info("Kept epoch %d, the best on dev", self.best_epoch)

    def write(self, folder: Path) -> None:
        with (folder / "metrics.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, list({name: None for row in self.rows for name in row}))
            writer.writeheader()
            writer.writerows(self.rows)


def _columns(split: str, scores: Scores, loss: float | None) -> Row:
    values = {name: getattr(scores, name) for name in ("accuracy", "precision", "recall", "f1")}
    return {f"{split}_{name}": v for name, v in (values | {"loss": loss}).items() if v is not None}
