"""Scores for IOB2 tags, from those of a classifier that writes spans in another way."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from neuraltag.tags import TagSet, to_iob2


class Relabel(nn.Module):
    """Adds up the probabilities of the labels that stand for one tag, as S and B do for B.

    Where an I may open a span, as in IO and IOB1, it also stands for B, as far as the word before
    is not in such a span. The best path then follows the classifier's own.
    """

    merges: Tensor  # [labels, K] 1 where the label stands for the tag
    begins: Tensor  # [K, K] 1 from each I to its B
    may_open: Tensor  # [K] 1 at each B whose I may open a span

    def __init__(self, labels: Sequence[str | None], tagset: TagSet, i_may_open: bool) -> None:
        super().__init__()
        merges, begins = (
            torch.zeros(len(labels), len(tagset)),
            torch.zeros(len(tagset), len(tagset)),
        )
        for row, label in enumerate(labels):
            if label:
                begin, second = to_iob2([*to_iob2([label]), label])
                merges[row, tagset.ids[second]] = 1
                begins[tagset.ids[second], tagset.ids[begin]] = second != begin
        self.register_buffer("merges", merges)
        self.register_buffer("begins", begins)
        self.register_buffer(
            "may_open", (merges.sum(0) == 0).logical_or(torch.tensor(i_may_open)).float()
        )

    def sources(self) -> Tensor:
        """[K]: for each tag, a label that stands for it, or else for the I of its span."""
        return (2 * self.merges + self.merges @ self.begins).argmax(0)

    def forward(self, scores: Tensor) -> Tensor:
        shares = scores.softmax(2) @ self.merges
        insides = shares @ self.begins  # at the place of each B
        before = pad(shares + insides, (0, 0, 1, 0))[:, :-1]
        opens = torch.where(before < before.amax(2, keepdim=True), 1, 1 - before)
        return (shares + insides * opens * self.may_open).clamp(min=1e-30).log()
