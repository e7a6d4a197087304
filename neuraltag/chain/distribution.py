"""A distribution over the taggings of a batch of sentences."""

import math
from collections.abc import Callable, Iterable
from functools import wraps
from importlib.util import find_spec
from typing import Literal, ParamSpec, TypeVar

import numpy as np
import torch
from torch import Tensor

from neuraltag.chain import numba_backend, torch_backend
from neuraltag.chain.checks import check_found, check_shape, check_tags
from neuraltag.chain.gradients import Formula, Kernels, LogPartition, WithGradientOf, reduce
from neuraltag.chain.posterior import Posterior
from neuraltag.chain.scores import Transitions
from neuraltag.tags import IGNORE, TagSet

Backend = Literal["numba", "torch", "triton"]
Reduction = Literal["mean", "token_mean", "sum", "none"]
_SHARES: dict[Reduction, Callable[[Tensor], float | None]] = {  # of the sum, given the mask
    "mean": lambda mask: 1 / max(mask.shape[0], 1),
    "token_mean": lambda mask: 1 / max(int(mask.sum()), 1),
    "sum": lambda mask: 1,
    "none": lambda mask: None,
}
_CPU = torch.device("cpu")
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _uncompiled(method: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """`torch.compiler.disable`, without the second that importing the compiler takes."""

    @wraps(method)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        run = torch.compiler.disable(method) if torch.compiler.is_compiling() else method
        return run(*args, **kwargs)

    return call


class Chain:
    """The paths through a batch, each with a probability in proportion to exp(its score).

    A position whose mask is false is left out, wherever it stands. Results are on the emissions'
    device. They are float32, or float64 if the emissions are.
    """

    @_uncompiled
    def __init__(
        self,
        emissions: Tensor,
        mask: Tensor | None,
        transitions: Transitions[Tensor],
        backend: Backend = "numba",
        tagset: TagSet | None = None,
    ) -> None:
        K = transitions.start.shape[0]
        if emissions.dim() != 3 or emissions.shape[2] != K:
            raise ValueError(f"expected emissions of shape [B, T, {K}], got {[*emissions.shape]}")
        self._tagset, self._device = tagset, emissions.device
        self._dtype = torch.float64 if emissions.dtype == torch.float64 else torch.float32
        self._kernels = _choose_kernels(backend, emissions)
        device = _CPU if self._kernels is numba_backend else self._device
        self._emissions, *scores = [t.to(device, self._dtype) for t in (emissions, *transitions)]
        self._transitions = Transitions(*scores)
        if mask is None:
            mask = torch.ones(emissions.shape[:2], dtype=torch.bool, device=device)
        check_shape("mask", mask, emissions.shape[:2])
        self._mask = mask.to(device, torch.bool)

    @_uncompiled
    def log_partition(self) -> Tensor:
        """[B]: log Z, by the forward algorithm. It is 0 for a sentence with no live position."""
        return self._result(self._log_partition(self._emissions, self._mask))

    def log_prob(self, tags: Tensor) -> Tensor:
        """[B]: the log-probability of the tags, which are as in `loss`."""
        return -self.loss(tags, "none")

    @_uncompiled
    def loss(self, tags: Tensor, reduction: Reduction = "mean") -> Tensor:
        """The negative log-likelihood. Tags that no path can have are an error.

        They are integers [B, T], where -100 leaves a position out, or booleans [B, T, K] that allow
        a set of tags at each position.
        """
        if reduction not in _SHARES:
            raise ValueError(f"expected a reduction in {[*_SHARES]}, got {reduction!r}")
        if tags.is_floating_point():
            raise ValueError(f"expected integer or boolean tags, got {tags.dtype}")
        emissions, mask, is_partial = self._emissions, self._mask, tags.dtype == torch.bool
        if is_partial:
            check_shape("boolean tags", tags, emissions.shape)
            tags = tags.to(mask.device)
        else:
            check_shape("tags", tags, mask.shape)
            tags = tags.to(mask.device, torch.long)
            mask = _tagged(mask, tags)

        share = _SHARES[reduction](mask)
        if is_partial:
            allowed = self._log_partition(torch.where(tags, emissions, -torch.inf), mask)
            loss = reduce(self._log_partition(emissions, mask) - allowed, share, self._dtype)
        else:
            loss = self._log_partition(emissions, mask, tags, share)
        if not math.isfinite((loss.sum() if loss.dim() else loss).item()):
            check_tags(tags, mask, self._transitions)
        return self._result(loss)

    @_uncompiled
    def viterbi(self) -> Tensor:
        """[B, T]: the best path of each sentence, with -100 where it is masked."""
        backend = self._kernels or torch_backend
        paths, found = backend.viterbi(self._emissions, self._mask, self._transitions)
        check_found(found)
        return paths.to(self._device)

    @_uncompiled
    def marginals(self) -> Tensor:
        """[B, T, K]: the probability of each tag at each position, and 0 where it is masked."""

        def gradient_of_log_z(kernels: Kernels) -> Tensor:
            chain = self._emissions, self._mask, *self._transitions
            return kernels.log_partition(chain, None, 1)[1][0]

        return self._differentiable(torch_backend.marginals, gradient_of_log_z)

    @_uncompiled
    def entropy(self) -> Tensor:
        """[B]: the entropy of each sentence's distribution over paths, in nats."""

        def from_posterior(_: Kernels) -> Tensor:
            return torch.from_numpy(self._posterior().entropy()).to(self._mask.device)

        return self._differentiable(torch_backend.entropy, from_posterior)

    @_uncompiled
    def top_k(self, k: int) -> tuple[Tensor, Tensor]:
        """The k best paths [B, k, T] in order, and their probabilities [B, k], with no gradient.

        Where there are fewer than k paths, the rest are all -100, with a probability of 0.
        """
        if k < 1:
            raise ValueError(f"expected k of at least 1, got {k}")
        paths, probabilities = map(torch.from_numpy, self._posterior(self._dtype).top_k(k))
        return paths.to(self._device), self._result(probabilities)

    @_uncompiled
    def sample(self, n: int = 1) -> Tensor:
        """[B, n, T]: n paths for each sentence, drawn independently with torch's generator."""
        if n < 0:
            raise ValueError(f"expected n of at least 0, got {n}")
        B, T = self._mask.shape
        uniforms = torch.rand(B, n, T, dtype=torch.float64, device="cpu").numpy()
        return torch.from_numpy(self._posterior().sample(uniforms)).to(self._device)

    @_uncompiled
    def span_probability(self, spans: Iterable[tuple[int, int, int, str]]) -> Tensor:
        """[spans]: the probability that just these positions form one entity of this type.

        A span is (sentence, start, end, label), and `end` is one past its last position. Masked
        positions within it do not count. The result has no gradient.
        """
        if not (self._tagset and self._tagset.has_spans):
            raise ValueError("spans need a layer made by CRF.from_labels, with span tags")
        (B, T), labels, mask = self._mask.shape, self._tagset.labels, self._mask.numpy(force=True)
        for span in (spans := list(spans)):
            if len(span) != 4 or span[3] not in labels:
                raise ValueError(f"expected (sentence, start, end, one of {labels}), got {span}")
            b, start, end, _ = span
            if not (0 <= b < B and 0 <= start < end <= T and mask[b, start:end].any()):
                raise ValueError(f"expected a span of live positions in [{B}, {T}], got {span}")
        probabilities = self._posterior().span_probabilities(spans, self._tagset)
        return self._result(torch.from_numpy(probabilities))

    def _log_partition(
        self,
        emissions: Tensor,
        mask: Tensor,
        minus: Tensor | None = None,
        share: float | None = None,
    ) -> Tensor:
        """Unless reduced, in float64 where the device has it: two of these may nearly cancel."""
        chain = emissions, mask, *self._transitions
        if self._kernels is None:
            values = torch_backend.log_partition(emissions, mask, self._transitions, minus)
        elif torch.is_grad_enabled() and any(tensor.requires_grad for tensor in chain):
            return LogPartition.apply(self._kernels, minus, share, *chain)  # type: ignore[no-any-return, no-untyped-call]
        else:
            values, _ = self._kernels.log_partition(chain, minus, None)
        return reduce(values, share, self._dtype)

    def _differentiable(self, formula: Formula, quickly: Callable[[Kernels], Tensor]) -> Tensor:
        emissions, mask, transitions = self._emissions, self._mask, self._transitions
        if self._kernels is None:
            return self._result(formula(emissions, mask, transitions))
        value = quickly(self._kernels)
        return self._result(WithGradientOf.apply(formula, value, emissions, mask, *transitions))  # type: ignore[no-untyped-call]

    def _posterior(self, dtype: torch.dtype = torch.float64) -> Posterior:
        scores = (t.detach().cpu().to(dtype) for t in (self._emissions, *self._transitions))
        mask, emissions, *transitions = numba_backend.arrays(self._mask, *scores)
        posterior = Posterior(emissions, mask, Transitions(*transitions))
        check_found(np.isfinite(posterior.log_z).tolist())
        return posterior

    def _result(self, values: Tensor) -> Tensor:
        return values.to(self._dtype).to(self._device)  # in this order: MPS has no float64


def _tagged(mask: Tensor, tags: Tensor) -> Tensor:
    if mask.is_cpu:  # torch would wake its threads, to spin on the cores that the kernels want
        return torch.from_numpy(mask.numpy() & (tags.numpy() != IGNORE))
    return mask & (tags != IGNORE)


def _choose_kernels(backend: Backend, emissions: Tensor) -> Kernels | None:
    if backend == "triton" and find_spec("triton"):
        from neuraltag.chain import triton_backend

        if triton_backend.can_take(emissions):
            return triton_backend
    return None if backend == "torch" else numba_backend
