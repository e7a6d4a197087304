"""A hidden Markov model's emissions. Its transitions are the chain's.

All are log-probabilities, so a path's score is log P(words, tags), and log Z is log P(words).
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn

from neuraltag.chain.pairs import trigram_shape
from neuraltag.config.models import HMMConfig
from neuraltag.encoders.base import Encoder
from neuraltag.features.base import clean, count_words
from neuraltag.features.symbols import SymbolFeaturizer
from neuraltag.sentence import Sentence


class HMM(Encoder):
    featurizer: SymbolFeaturizer
    emissions: Tensor  # [symbols, K] log P(symbol | tag)

    def __init__(self, featurizer: SymbolFeaturizer, num_tags: int, order: int) -> None:
        super().__init__()
        self.featurizer = featurizer
        self.trigrams = torch.zeros(trigram_shape(num_tags)) if order == 2 else None
        self.register_buffer("emissions", torch.zeros(len(featurizer), num_tags))

    @classmethod
    def create(cls, config: HMMConfig, sentences: Sequence[Sentence], num_tags: int) -> Self:
        if config.tables:
            words = {clean(word) for row in config.tables.emissions.values() for word in row}
            featurizer = SymbolFeaturizer([], sorted(words | {*count_words(sentences)}), [])
        elif config.states:
            featurizer = SymbolFeaturizer([], list(count_words(sentences)), [])
        else:
            featurizer = SymbolFeaturizer.fit(sentences)
        return cls(featurizer, num_tags, config.order)

    @classmethod
    def restore(cls, config: HMMConfig, folder: Path, num_tags: int) -> Self:
        return cls(SymbolFeaturizer.load(folder), num_tags, config.order)

    def forward(self, symbols: Tensor) -> Tensor:
        emissions = nn.functional.embedding(symbols, self.emissions)
        return emissions if self.trigrams is None else emissions.tile(len(self.trigrams))


ENCODER = HMM
