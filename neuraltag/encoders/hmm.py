"""A first-order hidden Markov model, counted from tagged sentences.

Its scores are log-probabilities, so a path's score in the chain is log P(words, tags), and log Z is
log P(words).
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn

from neuraltag.chain.layer import CRF
from neuraltag.config.schema import HMMConfig
from neuraltag.encoders.base import Encoder
from neuraltag.features.words import UNKNOWN, WordFeaturizer, count_words
from neuraltag.sentence import Sentence
from neuraltag.tags import IGNORE


class HMM(Encoder):
    featurizer: WordFeaturizer
    emissions: Tensor  # [words + 1, K] log P(word | tag), with one row for all unknown words

    def __init__(self, featurizer: WordFeaturizer, num_tags: int) -> None:
        super().__init__()
        self.featurizer = featurizer
        self.register_buffer("emissions", torch.zeros(len(featurizer.words) + 1, num_tags))

    @classmethod
    def create(cls, config: HMMConfig, sentences: Sequence[Sentence], num_tags: int) -> Self:
        return cls(WordFeaturizer(list(count_words(sentences))), num_tags)

    @classmethod
    def restore(cls, config: HMMConfig, folder: Path, num_tags: int) -> Self:
        return cls(WordFeaturizer.load(folder), num_tags)

    def forward(self, words: Tensor) -> Tensor:
        return nn.functional.embedding(words, self.emissions)

    @torch.no_grad()
    def count(self, sentences: Sequence[Sentence], tag_ids: list[int], crf: CRF) -> None:
        """Estimate the emissions, and the CRF's start and transition scores, from running tags."""
        V, K = self.emissions.shape
        running = Sentence([word for sentence in sentences for word in sentence.words])
        words = torch.from_numpy(self.featurizer([running])["words"][0])
        tags = torch.tensor(tag_ids)

        emitted = _count_pairs(tags, words, K, V)
        # Words seen once stand in for those never seen (Good-Turing).
        emitted[:, UNKNOWN] = emitted[:, emitted.sum(0) == 1].sum(1) + 0.5
        # Every word gets a little of each tag that takes new words, so that none is ruled out.
        emitted += 0.1 * emitted[:, [UNKNOWN]] / emitted[:, UNKNOWN].sum()
        self.emissions.copy_((emitted / emitted.sum(1, keepdim=True)).log().T)

        before = tags.roll(1)
        lengths = torch.tensor([len(sentence.words) for sentence in sentences])
        before[lengths.cumsum(0) - lengths] = K  # the start is one more tag to come from
        between, start, _ = crf.constrained_transitions()
        allowed = torch.cat([between, start[None]]).isfinite()
        moves = _witten_bell(_count_pairs(before, tags, K + 1, K), allowed).log()
        moves = moves.masked_fill(~allowed, 0)  # the constraints already rule these out
        crf.transitions.copy_(moves[:K])
        crf.start_transitions.copy_(moves[K])


def _count_pairs(rows: Tensor, columns: Tensor, height: int, width: int) -> Tensor:
    known = (rows != IGNORE) & (columns != IGNORE)
    counts = torch.bincount((rows * width + columns)[known], minlength=height * width)
    return counts.view(height, width).float()


def _witten_bell(counts: Tensor, allowed: Tensor) -> Tensor:
    """P(column | row), backed off to the columns' totals by as much as the row is varied."""
    backoff = (counts.sum(0) + 1) * allowed
    variety = (counts > 0).sum(1, keepdim=True).clamp(min=1)
    smoothed = counts + variety * backoff / backoff.sum(1, keepdim=True)
    return smoothed / smoothed.sum(1, keepdim=True)


ENCODER = HMM
