"""Batches of similar length, so that little is spent on padding."""

import math
from collections.abc import Sequence

import numpy as np

MAX_POSITIONS = 4096  # in a padded batch, unless one sentence alone has more


def batch_by_size(
    sizes: Sequence[int],
    max_sentences: int,
    shuffler: np.random.Generator | None = None,
    max_positions: int = MAX_POSITIONS,
    max_padding: float = math.inf,
) -> list[list[int]]:
    """Indices into `sizes`, each in one batch.

    A shuffler varies which sentences of equal size meet, and the order of the batches, but not
    their number.
    """
    order = shuffler.permutation(len(sizes)).tolist() if shuffler else range(len(sizes))
    batches: list[list[int]] = []
    filled = 0
    for index in sorted(order, key=sizes.__getitem__):
        count, size = len(batches[-1]) + 1 if batches else max_sentences + 1, sizes[index]
        filled += size
        if count > max_sentences or count * size > min(max_positions, filled + max_padding):
            batches.append([])
            filled = size
        batches[-1].append(index)
    if shuffler:
        batches = [batches[index] for index in shuffler.permutation(len(batches))]
    return batches


def round_up(size: int, share: int) -> int:
    """By at most one part in `share`, so that sizes recur: oneDNN compiles a kernel for each."""
    step = 1 << max(size.bit_length() - share.bit_length(), 0)
    return size + -size % step
