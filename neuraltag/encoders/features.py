"""A weight for each sparse feature and tag, as in CRFsuite."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn

from neuraltag.chain.pairs import trigram_shape
from neuraltag.config.models import FeaturesConfig
from neuraltag.data.files import read_lines
from neuraltag.encoders.base import Encoder
from neuraltag.errors import ConfigError
from neuraltag.features.sparse import SparseFeaturizer
from neuraltag.sentence import Sentence

MAX_WEIGHTS = 500_000_000  # 2 GB, and several times that in training


class Features(Encoder):
    featurizer: SparseFeaturizer

    def __init__(self, featurizer: SparseFeaturizer, num_tags: int) -> None:
        super().__init__()
        self.featurizer = featurizer
        alone, paired, K = len(featurizer.keys), len(featurizer.pair_keys), num_tags
        self.trigrams = torch.zeros(trigram_shape(K)) if paired else None
        if (size := (alone + paired * (K + 1)) * K) > MAX_WEIGHTS:
            raise ConfigError(
                f"{alone + paired:,} features and {K:,} tags make {size:,} weights, and the limit "
                f"is {MAX_WEIGHTS:,}. Use fewer model.templates, or type: bilstm."
            )
        self.weights = nn.Parameter(torch.zeros(alone, K))
        self.pair_weights = nn.Parameter(torch.zeros(paired, (K + 1) * K))

    @classmethod
    def create(cls, config: FeaturesConfig, sentences: Sequence[Sentence], num_tags: int) -> Self:
        lists = {name: list(read_lines(path)) for name, path in config.word_lists.items()}
        settings = config.all_templates(), config.columns, lists, config.function
        return cls(SparseFeaturizer.fit(sentences, *settings), num_tags)

    @classmethod
    def restore(cls, config: FeaturesConfig, folder: Path, num_tags: int) -> Self:
        return cls(SparseFeaturizer.load(folder), num_tags)

    def forward(self, mask: Tensor, **bags: Tensor) -> Tensor:
        def add_up(weights: Tensor, prefix: str) -> Tensor:
            ids, starts, strengths = (
                bags[prefix + name] for name in ("ids", "starts", "strengths")
            )
            sums = nn.functional.embedding_bag(
                ids,
                weights,
                starts,
                mode="sum",
                per_sample_weights=strengths,
                include_last_offset=True,
            )
            return sums.view(*mask.shape, -1)

        alone = add_up(self.weights, "")
        return alone if self.trigrams is None else join(alone, add_up(self.pair_weights, "pair_"))


def join(alone: Tensor, paired: Tensor) -> Tensor:
    """Emissions over pairs of tags, from the sums of the two kinds of feature."""
    return alone.tile(alone.shape[2] + 1) + paired


ENCODER = Features
