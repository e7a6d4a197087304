"""Scores for IOB2 tags, from those of a classifier that writes spans in another way."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot, pad

from neuraltag.tags import TagSet, to_iob2


class Relabel(nn.Module):
    """Adds up the probabilities of the labels that stand for one tag, as S and B do for B.

    Where an I may open a span, as in IO and IOB1, it also stands for B unless the word before is
    probably in such a span. The best path is then the classifier's own.
    """

    merges: Tensor  # [labels, K] 1 where the label stands for the tag
    openers: Tensor  # [K, K] 1 from each I to its B

    def __init__(self, labels: Sequence[str], tagset: TagSet, i_may_open: bool) -> None:
        super().__init__()
        as_second = [to_iob2([*to_iob2([label]), label])[1] for label in labels]
        as_first = [to_iob2([tag])[0] for tag in tagset.tags]
        merges, firsts = (
            one_hot(torch.tensor(tagset.encode(tags)), len(tagset)).float()
            for tags in (as_second, as_first)
        )
        self.register_buffer("merges", merges)
        self.register_buffer("openers", firsts.fill_diagonal_(0) * i_may_open)

    def sources(self) -> Tensor:
        """[K]: for each tag, a label that stands for it, or else for the other tag of its span."""
        partners = self.openers + self.openers.T
        return (2 * self.merges + self.merges @ partners).argmax(0)

    def forward(self, scores: Tensor) -> Tensor:
        shares = scores.softmax(2) @ self.merges
        insides = shares @ self.openers  # at the place of each B
        before = pad(shares + insides, (0, 0, 1, 0))[:, :-1]
        chance = ((1 - before) / before.clamp(min=1e-30)).clamp(0, 1)
        return (shares + insides * chance).clamp(min=1e-30).log()
