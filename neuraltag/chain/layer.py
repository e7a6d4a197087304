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
        # Not buffers, which `to_empty` and `from_pretrained` would fill with garbage.
        self._forbidden: list[Tensor | None] = [None, None, None]

    @classmethod
    def from_labels(cls, labels: Sequence[str] | TagSet, *, backend: Backend = "numba") -> Self:
        """A layer that gives no probability to paths that break the labels' span scheme."""
        crf = cls(len(labels), backend=backend)
        crf.tagset = labels if isinstance(labels, TagSet) else TagSet.from_labels(labels)
        forbidden = crf.tagset.forbidden_moves()
        crf._forbidden = [torch.from_numpy(moves) if moves.any() else None for moves in forbidden]
        return crf

    def reset_parameters(self) -> None:
        for parameter in self.parameters():
            nn.init.zeros_(parameter)

    def constrained_transitions(self) -> Transitions[Tensor]:
        """The three parameters, with -inf for the moves that are forbidden."""
        scores = self.transitions, self.start_transitions, self.end_transitions
        return Transitions(*map(_forbid, scores, self._forbidden))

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
        chain: Chain = self(emissions, mask)
        return chain.loss(tags, reduction)

    def decode(self, emissions: Tensor, mask: Tensor | None = None) -> Tensor:
        """[B, T]: the best tags, with -100 where masked."""
        chain: Chain = self(emissions, mask)
        return chain.viterbi()

    def extra_repr(self) -> str:
        return f"num_tags={self.num_tags}"


def _forbid(scores: Tensor, forbidden: Tensor | None) -> Tensor:
    if forbidden is None:
        return scores
    return scores.masked_fill(forbidden.to(scores.device, non_blocking=True), -torch.inf)
