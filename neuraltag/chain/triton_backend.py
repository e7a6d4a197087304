"""The Triton kernels, behind the same two functions as `numba_backend`."""

from collections.abc import Sequence
from typing import Any

import torch
import triton
from torch import Tensor

from neuraltag.chain import triton_kernels
from neuraltag.chain.scores import Transitions

MAX_TAGS = 128  # more transitions than this do not fit in registers


def can_take(emissions: Tensor) -> bool:
    runs = emissions.is_cuda or triton.knobs.runtime.interpret
    return bool(runs and emissions.numel() and emissions.shape[2] <= MAX_TAGS)


def log_partition(
    chain: Sequence[Tensor], minus: Tensor | None, weights: Tensor | float | None
) -> tuple[Tensor, list[Tensor]]:
    """As `gradients.Kernels` describes."""
    emissions, mask, between, _, end = chain
    B, K = len(emissions), len(end)
    alphas, values = emissions.new_empty(emissions.shape), mask.new_empty(B, dtype=torch.float64)
    _launch(triton_kernels.forward, *chain, minus, alphas, values)
    if weights is None:
        return values, []
    shares = (
        weights.to(alphas.dtype) if isinstance(weights, Tensor) else alphas.new_full([B], weights)
    )
    d_emissions, d_moves = torch.empty_like(alphas), alphas.new_empty(B, K + 2, K)
    _launch(
        triton_kernels.backward, alphas, mask, between, end, minus, shares, d_emissions, d_moves
    )
    d_moves = d_moves.sum(0)  # atomic adds in the kernel would not repeat exactly
    return values, [d_emissions, d_moves[:K], d_moves[K], d_moves[K + 1]]


def viterbi(
    emissions: Tensor, mask: Tensor, transitions: Transitions[Tensor]
) -> tuple[Tensor, list[bool]]:
    deltas = emissions.new_empty(emissions.shape)
    paths, found = mask.new_empty(mask.shape, dtype=torch.long), mask.new_empty(len(mask))
    _launch(triton_kernels.viterbi, emissions, mask, *transitions, deltas, paths, found)
    return paths, found.tolist()


def launch_options(K: int) -> dict[str, int]:
    P = max(triton.next_power_of_2(K), 2)
    return {"P": P, "num_warps": max(P * P // 1024, 1)}  # 32 transitions to a thread


def _launch(kernel: Any, scores: Tensor, *others: Tensor | None) -> None:
    B, T, K = scores.shape
    tensors = [None if t is None else t.detach().contiguous() for t in (scores, *others)]
    with torch.cuda.device_of(scores):
        kernel[B,](*tensors, T, K, **launch_options(K))
