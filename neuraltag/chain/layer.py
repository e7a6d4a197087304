"""The CRF as a torch layer."""

from collections.abc import Sequence
from typing import Self, get_args

import torch
from torch import Tensor, nn

from neuraltag.chain.distribution import Backend, Chain, Reduction
from neuraltag.chain.scores import Transitions
from neuraltag.tags import TagSet


class CRF(nn.Module):
    """A linear-chain conditional random field (Lafferty, McCallum and Pereira, 2001).

    Emissions are [B, T, K]; tags and masks are [B, T]. The `numba` back end takes tensors on any
    device, by one copy to the CPU and back.
    """

    forbidden_transitions: Tensor | None
    forbidden_start: Tensor | None
    forbidden_end: Tensor | None

    def __init__(self, num_tags: int, *, backend: Backend = "numba") -> None:
        super().__init__()
        if num_tags < 1:
            raise ValueError(f"expected at least one tag, got num_tags={num_tags}")
        if backend not in get_args(Backend):
            raise ValueError(f"expected a backend in {get_args(Backend)}, got {backend!r}")
        self.num_tags = num_tags
        self.backend = backend
        self.tagset: TagSet | None = None
        self.transitions = nn.Parameter(torch.zeros(num_tags, num_tags))  # [from, to]
        self.start_transitions = nn.Parameter(torch.zeros(num_tags))
        self.end_transitions = nn.Parameter(torch.zeros(num_tags))
        # Not in the state dict, which thus matches pytorch-crf's.
        for name in ("forbidden_transitions", "forbidden_start", "forbidden_end"):
            self.register_buffer(name, None, persistent=False)

    @classmethod
    def from_labels(cls, labels: Sequence[str] | TagSet, *, backend: Backend = "numba") -> Self:
        """A layer that gives no probability to paths that break the labels' span scheme."""
        crf = cls(len(labels), backend=backend)
        crf.tagset = labels if isinstance(labels, TagSet) else TagSet.from_labels(labels)
        crf.forbidden_transitions, crf.forbidden_start, crf.forbidden_end = (
            torch.from_numpy(moves) if moves.any() else None
            for moves in crf.tagset.forbidden_moves()
        )
        return crf

    def constrained_transitions(self) -> Transitions[Tensor]:
        """The three parameters, with -inf for the moves that are forbidden."""
        return Transitions(
            _forbid(self.transitions, self.forbidden_transitions),
            _forbid(self.start_transitions, self.forbidden_start),
            _forbid(self.end_transitions, self.forbidden_end),
        )

    def forward(self, emissions: Tensor, mask: Tensor | None = None) -> Chain:
        """The distribution over taggings."""
        return Chain(emissions, mask, self.constrained_transitions(), self.backend, self.tagset)

    def loss(
        self,
        emissions: Tensor,
        tags: Tensor,
        mask: Tensor | None = None,
        reduction: Reduction = "mean",
    ) -> Tensor:
        """The negative log-likelihood of `tags`. Positions tagged -100 are left out too.

        Booleans [B, T, K] in place of tags allow a set of them at each position.
        """
        return self.forward(emissions, mask).loss(tags, reduction)

    def decode(self, emissions: Tensor, mask: Tensor | None = None) -> Tensor:
        """[B, T]: the best tags, with -100 where masked."""
        return self.forward(emissions, mask).viterbi()

    def extra_repr(self) -> str:
        return f"num_tags={self.num_tags}"


def _forbid(scores: Tensor, forbidden: Tensor | None) -> Tensor:
    return scores if forbidden is None else scores.masked_fill(forbidden, -torch.inf)
