"""The record of a run's epochs: their figures, the best one's weights, and when to stop."""

import csv
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from torch import Tensor

Row = dict[str, float]
HEADLINES = ["f1", "accuracy"]


@dataclass
class History:
    """The best epoch has the best dev score, then the lowest dev loss, and then comes last.

    A falling dev loss also counts as progress, as F1 can stay at 0 for the first epochs.
    """

    patience: int | None
    rows: list[Row] = field(default_factory=list)
    best_epoch: int = 0  # from 1
    best_tensors: dict[str, Tensor] = field(default_factory=dict)
    best_rank: tuple[float, float] = (-math.inf, -math.inf)
    lowest_loss: float = math.inf
    waited: int = 0

    def add(self, row: Row, score: float, tensors: Mapping[str, Tensor]) -> None:
        """Close an epoch, and copy its tensors if it is the best."""
        self.rows.append({"epoch": len(self.rows)} | row)
        loss = row.get("dev_loss", math.inf)
        is_best = (score, -loss) >= self.best_rank
        self.waited = 0 if is_best or loss < self.lowest_loss else self.waited + 1
        self.lowest_loss = min(loss, self.lowest_loss)
        if is_best:
            self.best_epoch, self.best_rank = len(self.rows), (score, -loss)
            for name, tensor in tensors.items():  # one by one, so that two sets are never held
                self.best_tensors[name] = tensor.detach().to("cpu", copy=True)

    @property
    def is_out_of_patience(self) -> bool:
        return self.patience is not None and self.waited >= self.patience

    def describe_last(self) -> str:
        row = self.rows[-1]
        scores = [f"dev {n} {100 * row[f'dev_{n}']:.2f}" for n in HEADLINES if f"dev_{n}" in row]
        return ", ".join([f"loss {row['train_loss']:.4f}", *scores[:1]])

    def write(self, folder: Path) -> None:
        rows = self.rows
        with (folder / "metrics.csv").open("w", newline="") as file:
            writer = csv.DictWriter(file, list({name: None for row in rows for name in row}))
            writer.writeheader()
            writer.writerows(rows)
