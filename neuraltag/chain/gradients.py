"""Autograd for the values that kernels compute."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Protocol

import torch
from torch import Tensor

from neuraltag.chain import torch_backend
from neuraltag.chain.scores import Transitions

Formula = Callable[[Tensor, Tensor, Transitions[Tensor]], Tensor]  # a function of `torch_backend`


class Kernels(Protocol):
    """What `numba_backend` and `triton_backend` provide."""

    def forward(
        self,
        emissions: Tensor,
        mask: Tensor,
        transitions: Transitions[Tensor],
        minus: Tensor | None,
    ) -> tuple[Tensor, Any]: ...

    def backward(self, saved: Any, upstream: Tensor) -> list[Tensor]: ...

    def viterbi(
        self, emissions: Tensor, mask: Tensor, transitions: Transitions[Tensor]
    ) -> tuple[Tensor, list[bool]]: ...


class LogPartition(torch.autograd.Function):
    """The gradient is each score's expected count, less its count on the path `minus`."""

    @staticmethod
    def forward(ctx: Any, kernels: Kernels, minus: Tensor | None, *chain: Tensor) -> Tensor:
        ctx.save_for_backward(minus, *chain)
        value, ctx.left = kernels.forward(chain[0], chain[1], Transitions(*chain[2:]), minus)
        ctx.kernels = kernels
        return value

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        minus, *chain = ctx.saved_tensors
        if torch.is_grad_enabled():  # create_graph=True: the gradient must be differentiable too
            formula = partial(torch_backend.log_partition, minus=minus)
            return None, None, *_differentiate(formula, chain, upstream)
        d_emissions, *d_transitions = ctx.kernels.backward(ctx.left, upstream)
        return None, None, d_emissions, None, *d_transitions


class WithGradientOf(torch.autograd.Function):
    """A value from the kernels. Only a backward pass through it pays for the torch formula."""

    @staticmethod
    def forward(ctx: Any, formula: Formula, value: Tensor, *chain: Tensor) -> Tensor:
        ctx.save_for_backward(*chain)
        ctx.formula = formula
        return value.clone()

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        return None, None, *_differentiate(ctx.formula, ctx.saved_tensors, upstream)


def _differentiate(
    formula: Formula, chain: Sequence[Tensor], upstream: Tensor
) -> list[Tensor | None]:
    create_graph = torch.is_grad_enabled()
    with torch.enable_grad():
        chain = [tensor.view_as(tensor) for tensor in chain]  # in case one depends on another
        value = formula(chain[0], chain[1], Transitions(*chain[2:]))
    wanted = [tensor for tensor in chain if tensor.requires_grad]
    found = iter(
        torch.autograd.grad(value, wanted, upstream, create_graph=create_graph, allow_unused=True)
    )
    return [next(found) if tensor.requires_grad else None for tensor in chain]
