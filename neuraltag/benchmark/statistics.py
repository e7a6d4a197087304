"""How far a score can be trusted. N counts sentences, S seeds and R random rounds.

A model is its counts, [N, S, 2]: each sentence's share of a score's numerator and denominator.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

ROUNDS = 10_000
ALPHA = 0.05
MAX_CELLS = 1_000_000  # of an [R, N] array

Floats = NDArray[np.float64]


def seed_scores(counts: Floats) -> Floats:
    """The score of each seed, [S]."""
    return _ratio(counts.sum(0))


def bootstrap_interval(counts: Floats) -> tuple[float, float]:
    """The middle 95% of the mean score, as sentences are drawn with replacement."""
    random, size = np.random.default_rng(0), len(counts)
    means = []
    for rounds in _chunks(size):
        cells = random.integers(size, size=(rounds, size)) + size * np.arange(rounds)[:, None]
        times_drawn = np.bincount(cells.ravel(), minlength=cells.size).reshape(rounds, size)
        means.append(_mean_score(np.tensordot(times_drawn, counts, 1)))
    low, high = np.quantile(np.concatenate(means), [ALPHA / 2, 1 - ALPHA / 2])
    return float(low), float(high)


def permutation_test(first: Floats, second: Floats) -> float:
    """The two-sided p-value of a difference in mean scores.

    Equal models could have swapped their answers on any sentence. Swaps alone would
    take a lucky seed for a better model, so each round also draws the noise of both means.
    """
    random, gaps = np.random.default_rng(0), second - first
    first_total, second_total = first.sum(0), second.sum(0)  # [S, 2]
    null = _seed_noise(first, random) - _seed_noise(second, random)  # [R]
    by_swaps = []
    for rounds in _chunks(len(gaps)):
        moved = np.tensordot(random.random((rounds, len(gaps))) < 0.5, gaps, 1)  # [R, S, 2]
        by_swaps.append(_mean_score(first_total + moved) - _mean_score(second_total - moved))
    null += np.concatenate(by_swaps)
    observed = abs(_mean_score(first_total) - _mean_score(second_total))
    as_extreme = np.count_nonzero(abs(null) >= observed - 1e-12)  # ties survive rounding
    return float(as_extreme + 1) / (ROUNDS + 1)


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values corrected for their number by Holm's method, in the order given."""
    order = np.argsort(p_values)
    scaled = np.sort(p_values) * np.arange(len(order), 0, -1)
    return [float(p) for p in np.maximum.accumulate(scaled).clip(max=1)[order.argsort()]]


def _seed_noise(counts: Floats, random: np.random.Generator) -> Floats:
    """Draws of the error of the mean over seeds, [R]. One seed shows none."""
    scores = seed_scores(counts)
    if len(scores) == 1:
        return np.zeros(ROUNDS)
    standard_error = float(scores.std(ddof=1) / np.sqrt(len(scores)))
    return standard_error * random.standard_t(len(scores) - 1, ROUNDS)


def _chunks(sentences: int) -> Iterator[int]:
    step = max(1, MAX_CELLS // sentences)
    return (min(step, ROUNDS - done) for done in range(0, ROUNDS, step))


def _mean_score(totals: Floats) -> Floats:
    return np.asarray(_ratio(totals).mean(-1))


def _ratio(totals: Floats) -> Floats:
    return np.asarray(totals[..., 0] / totals[..., 1].clip(min=1))
