"""The Numba kernels on CPU tensors, with a large batch shared out among torch's threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from threading import Thread
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from neuraltag.chain import loss
from neuraltag.chain.rows import STREAMS
from neuraltag.chain.scores import Array, Transitions
from neuraltag.chain.viterbi import viterbi as viterbi_kernel

WORK_PER_THREAD = 10_000_000  # multiplications: several times what it costs to start a thread
WORK_PER_PART = 5_000_000
WORK_PER_WORD = 1000  # what a word costs besides its K^2 multiplications
_NO_TAGS = np.empty((0, 0), np.int64)

Result = TypeVar("Result")


def log_partition(
    chain: Sequence[Tensor], minus: Tensor | None, weights: Tensor | float | None
) -> tuple[Tensor, list[Tensor]]:
    """As `gradients.Kernels` describes."""
    scores, live, *moves = arrays(*chain)
    tags = _NO_TAGS if minus is None else arrays(minus)[0]
    d_emissions = np.empty_like(scores[:0] if weights is None else scores)
    shares = np.empty(len(d_emissions), scores.dtype)
    if weights is not None:
        shares[:] = weights.numpy() if isinstance(weights, Tensor) else weights
    (values, *d_moves), *others = _in_parts(
        loss.log_partition, [tags, shares, d_emissions, scores, live], moves
    )
    for other in others:
        values = np.concatenate([values, other[0]])
        d_moves = [total + part for total, part in zip(d_moves, other[1:], strict=True)]
    return torch.from_numpy(values), [*map(torch.from_numpy, (d_emissions, *d_moves))]


def viterbi(
    emissions: Tensor, mask: Tensor, transitions: Transitions[Tensor]
) -> tuple[Tensor, list[bool]]:
    """The best paths [B, T], and whether each has a finite score."""
    scores, live, *moves = arrays(emissions, mask, *transitions)
    parts = _in_parts(viterbi_kernel, [scores, live], moves)
    paths, found = map(np.concatenate, zip(*parts, strict=True)) if parts[1:] else parts[0]
    return torch.from_numpy(paths), found.tolist()


def arrays(*tensors: Tensor) -> list[Array]:
    return [tensor.contiguous().numpy(force=True) for tensor in tensors]


def _in_parts(
    kernel: Callable[..., Result], batched: list[Array], moves: list[Array]
) -> list[Result]:
    """Run a kernel on parts of the batched arrays, of which the last is the mask.

    A part's tables fit the cache. Each thread takes the next part when it is free, as a core may be
    held by torch's threads, which spin after their work. Ours last for one call: a pool would not
    survive a fork, or the main thread's end.
    """
    (B, T), K = batched[-1].shape, len(moves[0])
    work = T * (K * K + WORK_PER_WORD)
    size = 2 * STREAMS * (1 + WORK_PER_PART // (2 * STREAMS * work + 1))
    if size >= B:
        return [kernel(*batched, *moves)]

    futures: dict[int, Future[Result]] = {first: Future() for first in range(0, B, size)}
    waiting = iter(futures.items())

    def run() -> None:
        for first, future in waiting:
            try:
                future.set_result(kernel(*(a[first : first + size] for a in batched), *moves))
            except Exception as error:
                future.set_exception(error)

    for _ in range(1, min(torch.get_num_threads(), len(futures), B * work // WORK_PER_THREAD)):
        Thread(target=run).start()
    run()
    return [future.result() for future in futures.values()]
