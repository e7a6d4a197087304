"""The Numba kernels on CPU tensors, with a large batch shared out among torch's threads."""

from collections.abc import Callable
from concurrent.futures import Future
from itertools import pairwise
from threading import Thread
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor

from neuraltag.chain import paths
from neuraltag.chain.backward import expected_counts
from neuraltag.chain.forward import forward as forward_kernel
from neuraltag.chain.rows import STREAMS
from neuraltag.chain.scores import Array, Transitions
from neuraltag.chain.viterbi import viterbi as viterbi_kernel

WORK_PER_THREAD = 20_000_000  # multiplications: several times what it costs to start a thread
WORK_PER_WORD = 1000  # what a word costs besides its K^2 multiplications

Result = TypeVar("Result")


def forward(
    emissions: Tensor, mask: Tensor, transitions: Transitions[Tensor], minus: Tensor | None
) -> tuple[Tensor, Any]:
    """log Z [B] in float64, less the score of the path `minus`; and what `backward` needs."""
    scores, live, *moves = arrays(emissions, mask, *transitions)
    parts = _share_out(scores.shape)
    log_z, lattices = zip(
        *_in_threads(lambda part: forward_kernel(scores[part], live[part], *moves), parts),
        strict=True,
    )
    result, tags = _join(log_z), None
    if minus is not None:
        [tags] = arrays(minus)
        result -= paths.path_scores(tags, scores, live, *moves)
    return torch.from_numpy(result), (scores, live, tags, [*zip(parts, lattices, strict=True)])


def backward(saved: Any, upstream: Tensor) -> list[Tensor]:
    """The gradients of the emissions, between, start and end."""
    scores, live, tags, parts = saved
    weights, d_emissions = upstream.numpy().astype(scores.dtype), np.empty_like(scores)
    d_moves, *others = _in_threads(
        lambda part: expected_counts(part[1], weights[part[0]], d_emissions[part[0]]), parts
    )
    for other in others:
        for total, addition in zip(d_moves, other, strict=True):
            total += addition
    if tags is not None:
        paths.subtract_path_counts(tags, live, weights, d_emissions, *d_moves)
    return [torch.from_numpy(gradient) for gradient in (d_emissions, *d_moves)]


def viterbi(
    emissions: Tensor, mask: Tensor, transitions: Transitions[Tensor]
) -> tuple[Tensor, list[bool]]:
    """The best paths [B, T], and whether each has a finite score."""
    scores, live, *moves = arrays(emissions, mask, *transitions)
    parts = _share_out(scores.shape)
    best, found = zip(
        *_in_threads(lambda part: viterbi_kernel(scores[part], live[part], *moves), parts),
        strict=True,
    )
    return torch.from_numpy(_join(best)), _join(found).tolist()


def arrays(*tensors: Tensor) -> list[Array]:
    return [tensor.contiguous().numpy(force=True) for tensor in tensors]


def _share_out(shape: tuple[int, ...]) -> list[slice]:
    B, T, K = shape
    count = min(B * T * (K * K + WORK_PER_WORD) // WORK_PER_THREAD, B // STREAMS)
    if count < 2:
        return [slice(None)]
    count = min(count, torch.get_num_threads())
    return [slice(*ends) for ends in pairwise(B * n // count for n in range(count + 1))]


def _in_threads(function: Callable[[Any], Result], parts: list[Any]) -> list[Result]:
    """Threads last for one call. A pool would not survive a fork, or the main thread's end."""
    if len(parts) == 1:
        return [function(parts[0])]

    def run(future: Future[Result], part: Any) -> None:
        try:
            future.set_result(function(part))
        except Exception as error:
            future.set_exception(error)

    futures: list[Future[Result]] = [Future() for _ in parts[1:]]
    for job in zip(futures, parts[1:], strict=True):
        Thread(target=run, args=job).start()
    return [function(parts[0]), *(future.result() for future in futures)]


def _join(parts: tuple[Array, ...]) -> Array:
    return parts[0] if len(parts) == 1 else np.concatenate(parts)
