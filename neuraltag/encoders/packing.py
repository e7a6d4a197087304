"""Reading many windows as one row, with no padding, for tagging on a CPU.

Only attention looks across pieces, so only it must know where the windows end.
"""

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

# Others have local attention or relative positions, or are untested. They would fail silently.
FAMILIES = {"bert", "camembert", "distilbert", "electra", "roberta", "xlm-roberta"}
ATTENTION = "within_windows"
PIECES_FOR_A_THREAD = 384  # fewer multiply slowly, and more fall out of the cache


def pack(lengths: list[int], first_position: int) -> Iterator[tuple[slice, dict[str, Any]]]:
    """Equal shares of the running pieces, each with the network's arguments for it."""
    bounds = np.cumsum([0, *lengths])
    shares = -(-bounds[-1] // (PIECES_FOR_A_THREAD * torch.get_num_threads()))
    cuts = np.unique(bounds.searchsorted(np.linspace(0, bounds[-1], shares + 1)))
    for first, stop in pairwise(cuts.tolist()):
        own = lengths[first:stop]
        positions = np.arange(bounds[first], bounds[stop]) - np.repeat(bounds[first:stop], own)
        runs = [(len(list(equals)), length) for length, equals in groupby(own)]
        arguments = {
            "position_ids": torch.from_numpy(positions + first_position)[None],
            "runs": runs,
        }
        yield slice(bounds[first], bounds[stop]), arguments


def _within_windows(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    mask: None,
    runs: list[tuple[int, int]],
    scaling: float,
    **_: Any,
) -> tuple[Tensor, None]:
    """[1, heads, pieces, size] to [1, pieces, heads, size]. A run is (windows, their length)."""
    sizes = [count * length for count, length in runs]
    queries, keys, values = (part[0].transpose(0, 1).split(sizes) for part in (query, key, value))
    results = []
    for shape, *parts in zip(runs, queries, keys, values, strict=True):
        q, k, v = (part.unflatten(0, shape).transpose(1, 2) for part in parts)
        result = scaled_dot_product_attention(q, k, v, scale=scaling)
        results.append(result.transpose(1, 2).flatten(0, 1))
    return torch.cat(results)[None], None


AttentionInterface.register(ATTENTION, _within_windows)
