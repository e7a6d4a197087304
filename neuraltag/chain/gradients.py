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

    def log_partition(
        self, chain: Sequence[Tensor], minus: Tensor | None, weights: Tensor | float | None
    ) -> tuple[Tensor, list[Tensor]]:
        """log Z [B] in float64, less the score of the path `minus`.

        Given weights, also the gradients of the weighted sum: for emissions, between, start and
        end. A chain is those four, with the mask after the emissions.
        """

    def viterbi(
        self, emissions: Tensor, mask: Tensor, transitions: Transitions[Tensor]
    ) -> tuple[Tensor, list[bool]]: ...


class LogPartition(torch.autograd.Function):
    """The forward pass finds the gradient too, while its tables are in the cache.

    It guesses that all sentences will weigh the same. If they do not, the kernels run again.
    """

    @staticmethod
    def forward(
        ctx: Any, kernels: Kernels, minus: Tensor | None, share: float | None, *chain: Tensor
    ) -> Tensor:
        ctx.save_for_backward(minus, *chain)
        ctx.kernels, ctx.share = kernels, 1 if share is None else share
        values, ctx.guess = kernels.log_partition(chain, minus, ctx.share)
        return reduce(values, share, chain[0].dtype)

    @staticmethod
    def backward(ctx: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        gradients, ctx.guess = ctx.guess, None  # autograd may now change them in place
        factor = upstream.detach().unique() if upstream.dim() else upstream
        if gradients is None or factor.numel() != 1 or torch.is_grad_enabled():
            minus, *chain = ctx.saved_tensors
            weights = (upstream * ctx.share).expand(len(chain[0]))
            if torch.is_grad_enabled():  # create_graph=True: this must be differentiable too
                formula = partial(torch_backend.log_partition, minus=minus)
                return None, None, None, *_differentiate(formula, chain, weights)
            gradients = ctx.kernels.log_partition(chain, minus, weights)[1]
        elif not (factor.is_cpu and factor.item() == 1):
            gradients = [gradient.mul_(factor.to(gradient.dtype)) for gradient in gradients]
        return None, None, None, gradients[0], None, *gradients[1:]


def reduce(values: Tensor, share: float | None, dtype: torch.dtype) -> Tensor:
    """That share of the values' sum; or for None, the values."""
    if share is None:
        return values
    total = values.sum(dtype=dtype)
    return total if share == 1 else total * share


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
