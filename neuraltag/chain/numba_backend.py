"""The Numba kernels behind the same two functions as `torch_backend`. Tensors go via the CPU."""

from typing import Any

import torch
from torch import Tensor

from neuraltag.chain import forward_backward, paths, torch_backend
from neuraltag.chain.scores import Array, Transitions
from neuraltag.chain.viterbi import viterbi as viterbi_kernel


def log_partition(
    emissions: Tensor, mask: Tensor, transitions: Transitions[Tensor], minus: Tensor | None = None
) -> Tensor:
    """log Z of each sentence, less the score of the path `minus` if one is given."""
    result: Tensor = _LogPartition.apply(minus, emissions, mask, *transitions)  # type: ignore[no-untyped-call]
    return result


def viterbi(
    emissions: Tensor, mask: Tensor, transitions: Transitions[Tensor]
) -> tuple[Tensor, Tensor]:
    """The best paths [B, T], and whether each has a finite score [B]."""
    best, found = viterbi_kernel(*map(_array, (emissions, mask, *transitions)))
    return _tensor(best, emissions), _tensor(found, emissions)


class _LogPartition(torch.autograd.Function):
    """The gradient is each score's expected count, less its count on the given path."""

    @staticmethod
    def forward(ctx: Any, tags: Tensor | None, *chain: Tensor) -> Tensor:
        ctx.save_for_backward(tags, *chain)
        arrays = [_array(tensor) for tensor in chain]
        log_z, ctx.lattice = forward_backward.forward(*arrays)
        if tags is not None:
            log_z -= paths.path_scores(_array(tags), *arrays)
        return _tensor(log_z.astype(arrays[0].dtype), chain[0])

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        tags, *chain = ctx.saved_tensors
        if torch.is_grad_enabled():  # create_graph=True: the gradient must be differentiable too
            emissions, mask, *transitions = chain
            value = torch_backend.log_partition(emissions, mask, Transitions(*transitions), tags)
            wanted = [tensor for tensor in chain if tensor.requires_grad]
            found = iter(torch.autograd.grad(value, wanted, upstream, create_graph=True))
            return None, *(next(found) if tensor.requires_grad else None for tensor in chain)

        weights, arrays = _array(upstream), [_array(tensor) for tensor in chain]
        gradients = forward_backward.backward(ctx.lattice, weights, *arrays)
        if tags is not None:
            paths.subtract_path_counts(_array(tags), arrays[1], weights, *gradients)
        d_emissions, *d_transitions = (_tensor(array, upstream) for array in gradients)
        return None, d_emissions, None, *d_transitions


def _array(tensor: Tensor) -> Array:
    return tensor.contiguous().numpy(force=True)


def _tensor(array: Array, beside: Tensor) -> Tensor:
    tensor = torch.from_numpy(array)
    return tensor if beside.is_cpu else tensor.to(beside.device)
