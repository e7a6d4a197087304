"""Word embeddings and a character CNN under a bidirectional LSTM (after Ma and Hovy, 2016)."""

import json
from collections import Counter
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from neuraltag.config.models import BiLSTMConfig
from neuraltag.data.vectors import read_vectors
from neuraltag.encoders.base import NeuralEncoder, Recipe
from neuraltag.encoders.dropout import Dropout
from neuraltag.encoders.recurrent import BothWays
from neuraltag.features.base import UNKNOWN, count_words
from neuraltag.features.words import NGRAM, CharacterFeaturizer, fold, known_characters
from neuraltag.sentence import Sentence

CHARACTER_SIZE = 32


class BiLSTM(NeuralEncoder):
    recipe = Recipe(epochs=20, batch_size=32, learning_rate=4e-3, averages_weights=True)
    vectors: Tensor  # [pretrained words + 1, size], fixed
    drop_rates: Tensor  # [words + 1] how often each word is hidden in training

    def __init__(
        self, config: BiLSTMConfig, featurizer: CharacterFeaturizer, vector_size: int, num_tags: int
    ) -> None:
        super().__init__()
        self.featurizer = featurizer
        self.words = nn.Embedding(len(featurizer.words) + 1, config.word_size)
        nn.init.normal_(self.words.weight, std=0.1)
        self.register_buffer("drop_rates", torch.zeros(len(featurizer.words) + 1))
        self.register_buffer("vectors", torch.zeros(len(featurizer.vector_words) + 1, vector_size))
        self.characters = nn.Embedding(len(featurizer.characters) + 1, CHARACTER_SIZE)
        self.filters = nn.Linear(NGRAM * CHARACTER_SIZE, config.character_filters)
        sizes = [config.word_size + vector_size + config.character_filters]
        sizes += [2 * config.hidden_size] * (config.layers - 1)
        self.layers = nn.ModuleList(BothWays(size, config.hidden_size) for size in sizes)
        self.dropout = Dropout(config.dropout)
        self.output = nn.Linear(2 * config.hidden_size, num_tags)

    @classmethod
    def create(cls, config: BiLSTMConfig, sentences: Sequence[Sentence], num_tags: int) -> Self:
        written = count_words(sentences)
        folded: Counter[str] = Counter()
        for word, count in written.items():
            folded[fold(word)] += count
        wanted = {*written, *map(str.lower, written)}
        vectors = read_vectors(config.vectors, wanted) if config.vectors else {}
        featurizer = CharacterFeaturizer(list(folded), known_characters(written), list(vectors))

        encoder = cls(config, featurizer, len(next(iter(vectors.values()), ())), num_tags)
        counts = torch.tensor(list(folded.values()))
        encoder.drop_rates[1:] = config.word_dropout / (config.word_dropout + counts)
        if vectors:
            table = torch.from_numpy(np.stack(list(vectors.values())))
            # Sets of vectors differ tenfold in scale.
            encoder.vectors[1:] = table / (2 * table.square().mean().sqrt().clamp(min=1e-6))
        return encoder

    @classmethod
    def restore(cls, config: BiLSTMConfig, folder: Path, num_tags: int) -> Self:
        vector_size = json.loads((folder / "encoder.json").read_bytes())["vector_size"]
        return cls(config, CharacterFeaturizer.load(folder), vector_size, num_tags)

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / "encoder.json").write_text(json.dumps({"vector_size": self.vectors.shape[1]}))

    def forward(
        self,
        words: Tensor,
        vectors: Tensor,
        ngrams: Tensor,
        ngram_words: Tensor,
        places: Tensor,
        lengths: Tensor,
    ) -> Tensor:
        if self.training:
            hidden = torch.rand(words.shape, device=words.device) < self.drop_rates[words]
            words = words.masked_fill(hidden, UNKNOWN)
        filtered = self.filters(self.characters(ngrams).flatten(1))  # [C, filters]
        # Each word's strongest n-gram. On a CPU, embedding_bag takes over ten times as long.
        lowest = filtered.new_full((words.shape[0], filtered.shape[1]), -torch.inf)  # [U, filters]
        owners = ngram_words[:, None].expand_as(filtered)
        spellings = lowest.scatter_reduce(0, owners, filtered, "amax")
        distinct = torch.cat([self.words(words), self.vectors[vectors], spellings], dim=1)

        states = embedding(places, distinct)  # [B, T, size]
        for layer in self.layers:
            states = layer(self.dropout(states), lengths)
        emissions: Tensor = self.output(self.dropout(states).float())
        return emissions

    def prepare_to_tag(self, device: torch.device, bfloat16: bool) -> None:
        """Only on a CPU, where the LSTM's products are most of the time."""
        if bfloat16 and device.type == "cpu":
            self.vectors = self.vectors.bfloat16()
            for name, part in self.named_children():
                if part is not self.output:  # rounded emissions would tie
                    setattr(self, name, deepcopy(part).bfloat16())


ENCODER = BiLSTM
