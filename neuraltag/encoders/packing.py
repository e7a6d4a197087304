"""Reading many windows as one row, with no padding, for tagging on a CPU.

Only attention looks across pieces, so only it must know where the windows end.
"""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from itertools import groupby, pairwise
from threading import Barrier
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface

# Others have local attention or relative positions, or are untested. They would fail silently.
FAMILIES = {"bert", "camembert", "distilbert", "electra", "roberta", "xlm-roberta"}
ATTENTION = "within_windows"
SMALLEST_SHARE, LARGEST_SHARE = 192, 640  # pieces. Fewer multiply slowly; more leave the cache


def read_packed(
    read: Callable[..., Tensor], pieces: Tensor, lengths: list[int], first_position: int
) -> Tensor:
    """The state of each of the running pieces, which make windows of these lengths."""
    bounds = np.cumsum([0, *lengths])

    @torch.inference_mode()
    def read_share(windows: tuple[int, int]) -> Tensor:
        first, stop = windows
        own, places = lengths[first:stop], np.arange(bounds[first], bounds[stop])
        positions = places - np.repeat(bounds[first:stop], own) + first_position
        runs = [(len(list(equals)), length) for length, equals in groupby(own)]
        row, position_ids = pieces[places][None], torch.from_numpy(positions)[None]
        return read(row, None, position_ids=position_ids, runs=runs)[0]

    threads = torch.get_num_threads()
    count = threads * math.ceil(len(pieces) / (threads * LARGEST_SHARE))
    if len(pieces) < threads * SMALLEST_SHARE:
        count = 1
    cuts = np.unique(bounds.searchsorted(np.linspace(0, len(pieces), count + 1)))
    shares = list(pairwise(cuts.tolist()))
    with _a_core_each(threads) if len(shares) >= threads > 1 else nullcontext(map) as each:
        return torch.cat(list(each(read_share, shares)))


@contextmanager
def _a_core_each(threads: int) -> Iterator[Any]:
    """A `map` whose calls run side by side. Cores that share one call wait for each other often."""
    everyone = Barrier(threads)

    def use_one_core(_: int) -> None:
        torch.get_num_threads()  # a thread's first call sets its count, and would undo ours
        torch.set_num_threads(1)
        everyone.wait()  # so that each thread takes one of these calls

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(use_one_core, range(threads)))
        torch.set_num_threads(threads)  # the last count to be set is what new threads start with
        yield pool.map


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
