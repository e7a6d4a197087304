"""A distribution over the taggings of a batch of sentences."""

from typing import Literal, Protocol

import torch
from torch import Tensor

from neuraltag.chain import numba_backend, torch_backend
from neuraltag.chain.scores import Transitions

Backend = Literal["auto", "numba", "torch"]


class Recursions(Protocol):
    """What a back end's module provides."""

    def log_partition(
        self,
        emissions: Tensor,
        mask: Tensor,
        transitions: Transitions[Tensor],
        minus: Tensor | None = None,
    ) -> Tensor: ...

    def viterbi(
        self, emissions: Tensor, mask: Tensor, transitions: Transitions[Tensor]
    ) -> tuple[Tensor, Tensor]: ...


class Chain:
    """The paths through a batch, each with a probability in proportion to exp(its score).

    A position whose mask is false is left out, wherever it stands. Results are float32, or float64
    if the emissions are.
    """

    def __init__(
        self,
        emissions: Tensor,
        mask: Tensor | None,
        transitions: Transitions[Tensor],
        backend: Backend = "auto",
    ) -> None:
        K = len(transitions.start)
        if emissions.dim() != 3 or emissions.shape[2] != K:
            raise ValueError(f"expected emissions of shape [B, T, {K}], got {[*emissions.shape]}")
        dtype = torch.float64 if emissions.dtype == torch.float64 else torch.float32
        self.emissions = emissions.to(dtype)
        self.transitions = Transitions(*(scores.to(dtype) for scores in transitions))
        if mask is None:
            mask = torch.ones(emissions.shape[:2], dtype=torch.bool, device=emissions.device)
        self.check_shape("mask", mask)
        self.mask = mask.bool()
        use_numba = emissions.is_cpu if backend == "auto" else backend == "numba"
        self._backend: Recursions = numba_backend if use_numba else torch_backend

    def log_partition(self) -> Tensor:
        """[B]: log Z, by the forward algorithm. It is 0 for a sentence with no live position."""
        return self._backend.log_partition(self.emissions, self.mask, self.transitions)

    def log_prob(self, tags: Tensor) -> Tensor:
        """[B]: the log-probability of each row of `tags`, [B, T]. A forbidden move is an error."""
        self.check_shape("tags", tags)
        if tags.is_floating_point():
            raise ValueError(f"expected integer tags, got {tags.dtype}")
        tags = torch.where(self.mask, tags.long(), 0)
        self._check_range(tags)
        loss = self._backend.log_partition(self.emissions, self.mask, self.transitions, minus=tags)
        if not loss.detach().sum().item() < torch.inf:
            self._check_moves(tags)
        return -loss

    def viterbi(self) -> Tensor:
        """[B, T]: the best path of each sentence, with -100 where it is masked."""
        with torch.no_grad():
            paths, finite = self._backend.viterbi(self.emissions, self.mask, self.transitions)
        if not all(found := finite.tolist()):
            raise ValueError(
                f"sentence {found.index(False)} has no path with a finite score: "
                "its scores hold NaN or inf, or forbid every path"
            )
        return paths

    def check_shape(self, name: str, tensor: Tensor) -> None:
        """Raise unless the tensor has one entry for each position."""
        if tensor.shape != (expected := self.emissions.shape[:2]):
            raise ValueError(f"expected {name} of shape {[*expected]}, got {[*tensor.shape]}")

    def _check_range(self, tags: Tensor) -> None:
        K = self.emissions.shape[2]
        if not tags.numel():
            return
        low, high = tags.aminmax()
        if low.item() < 0 or high.item() >= K:
            b, t = ((tags < 0) | (tags >= K)).nonzero()[0].tolist()
            raise ValueError(
                f"expected tags from 0 to {K - 1}, got {tags[b, t]} in sentence {b}, position {t}"
            )

    def _check_moves(self, tags: Tensor) -> None:
        between, start, end = (scores == -torch.inf for scores in self.transitions)
        before = torch_backend.previous_tags(tags, self.mask)
        before, is_last = before[:, :-1], self.mask.cumsum(1) == self.mask.sum(1, keepdim=True)
        for forbidden, problem in [
            ((before < 0) & start[tags], "start a sentence"),
            ((before >= 0) & between[before, tags], "follow tag {before}"),
            (is_last & end[tags], "end a sentence"),
        ]:
            for b, t in (forbidden & self.mask).nonzero()[:1].tolist():
                raise ValueError(
                    f"sentence {b}, position {t}: tag {tags[b, t]} may not "
                    + problem.format(before=before[b, t])
                )
