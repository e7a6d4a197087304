"""A pretrained transformer, read at the first piece of each word."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn

from neuraltag.config.models import TransformerConfig
from neuraltag.encoders import pretrained
from neuraltag.encoders.base import NeuralEncoder, Recipe
from neuraltag.errors import ConfigError
from neuraltag.features.batching import MAX_POSITIONS
from neuraltag.features.subwords import SubwordFeaturizer
from neuraltag.sentence import Sentence

SMALLEST_WINDOW, LARGEST_WINDOW = 64, 512  # unless the config gives one

logger = logging.getLogger(__name__)


class Transformer(NeuralEncoder):
    def __init__(
        self, config: TransformerConfig, featurizer: SubwordFeaturizer, network: Any, num_tags: int
    ) -> None:
        super().__init__()
        self.featurizer = featurizer
        self.network = network
        width = network.config.hidden_size
        self.dropout = nn.Dropout(config.dropout)
        self.output = nn.Linear(width, num_tags)
        # Narrow encoders need larger steps: 5e-5 for BERT-base, and 2e-4 at half its width.
        rate = min(5e-5 * (768 / width) ** 2, 1e-3)
        self.recipe = Recipe(epochs=3, batch_size=16, learning_rate=rate)

    @classmethod
    def create(
        cls, config: TransformerConfig, sentences: Sequence[Sentence], num_tags: int
    ) -> Self:
        network, tokenizer = pretrained.load_pretrained(config.pretrained)
        limit = min(tokenizer.model_max_length, _positions(network))
        if config.window and config.window > limit:
            raise ConfigError(f"model.window: {config.pretrained} reads at most {limit} subwords.")
        featurizer = SubwordFeaturizer.from_tokenizer(
            tokenizer.backend_tokenizer.to_str(),
            config.window or min(limit, LARGEST_WINDOW),
            tokenizer.pad_token_id,
            tokenizer.unk_token_id,
        )
        if (share := featurizer.unknown_share(sentences[:1000])) > 0.2:
            logger.warning(
                f"model.pretrained: the vocabulary of {config.pretrained} lacks {share:.0%} of the "
                "training words. Use an encoder for this language, or a multilingual one."
            )
        if not config.window:
            # An encoder tags badly at positions that fine-tuning never reached.
            needed = max(SMALLEST_WINDOW, *featurizer.sizes(sentences))
            featurizer = replace(featurizer, window=min(featurizer.window, needed))
        return cls(config, featurizer, network, num_tags)

    @classmethod
    def restore(cls, config: TransformerConfig, folder: Path, num_tags: int) -> Self:
        network = pretrained.build((folder / "encoder.json").read_bytes())
        return cls(config, SubwordFeaturizer.load(folder), network, num_tags)

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / "encoder.json").write_text(pretrained.describe(self.network))

    def forward(self, pieces: Tensor, attention_mask: Tensor, first_pieces: Tensor) -> Tensor:
        rows = max(1, MAX_POSITIONS // pieces.shape[1])  # a long text has any number of windows
        scores = [
            self.output(self.dropout(self.network(input_ids=ids, attention_mask=mask)[0]))
            for ids, mask in zip(pieces.split(rows), attention_mask.split(rows), strict=True)
        ]
        return nn.functional.embedding(first_pieces, torch.cat(scores).flatten(0, 1))


def _positions(network: Any) -> int:
    """How many pieces the network can place. RoBERTa counts from after its padding id."""
    positions = getattr(network.config, "max_position_embeddings", 0)
    table = getattr(getattr(network, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)
    return int(positions - (0 if padding is None else padding + 1)) if positions > 0 else 2**31


ENCODER = Transformer
