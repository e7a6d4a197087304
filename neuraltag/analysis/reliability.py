"""How far probabilities are from the share of predictions that are right."""

from typing import NamedTuple

import numpy as np

from neuraltag.chain.scores import Array

BINS = 10  # of equal width


class Bin(NamedTuple):
    low: float
    high: float
    predictions: int
    probability: float  # their mean
    right: float  # their share


class Reliability:
    """Sums for each bin of probability, so that any split into batches gives the same result."""

    def __init__(self) -> None:
        self._sums = np.zeros((BINS, 3))  # of 1, the probability, and whether it was right

    def add(self, probabilities: Array, right: Array, wrong: Array) -> None:
        rows = np.column_stack([np.ones(len(right)), probabilities, right])[right | wrong]
        np.add.at(self._sums, np.minimum(rows[:, 1] * BINS, BINS - 1).astype(int), rows)

    @property
    def bins(self) -> list[Bin]:
        """Those that are not empty."""
        return [
            Bin(index / BINS, (index + 1) / BINS, int(count), probability / count, right / count)
            for index, (count, probability, right) in enumerate(self._sums.tolist())
            if count
        ]

    @property
    def error(self) -> float | None:
        """The expected calibration error: each bin's gap, weighted by its size."""
        counts, probabilities, right = self._sums.T
        return float(np.abs(probabilities - right).sum() / counts.sum()) if counts.any() else None
