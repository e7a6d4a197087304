"""Sentences as batches of tensors, made as they are needed."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader

from neuraltag.features.base import pad, word_mask
from neuraltag.features.batching import batch_by_size
from neuraltag.model import Model
from neuraltag.sentence import Sentence
from neuraltag.tags import IGNORE


class Batch(NamedTuple):
    inputs: dict[str, Tensor]
    tags: Tensor  # [B, T], IGNORE at padding and where the tag is unknown or the model lacks it
    mask: Tensor  # [B, T]
    indices: np.ndarray[Any, Any]  # [B] into the split
    words: int


class Batches:
    """One split, grouped by length."""

    def __init__(self, model: Model, sentences: Sequence[Sentence], batch_size: int) -> None:
        self.sentences = sentences
        self.words = sum(len(sentence.words) for sentence in sentences)
        self._featurizer, self._tagset = model.encoder.featurizer, model.tagset
        self._sizes, self._batch_size = self._featurizer.sizes(sentences), batch_size

    def loader(self, seed: Sequence[int] | None = None) -> DataLoader[Any]:
        """The batches, shuffled if there is a seed. Their number does not depend on it."""
        shuffler = None if seed is None else np.random.default_rng(seed)
        groups: Any = batch_by_size(self._sizes, self._batch_size, shuffler)
        return DataLoader(groups, batch_size=None, collate_fn=self._collate)

    def _collate(self, indices: list[int]) -> Batch:
        sentences = [self.sentences[index] for index in indices]
        inputs = {name: torch.from_numpy(a) for name, a in self._featurizer(sentences).items()}
        mask = word_mask(sentences)
        ids = self._tagset.encode(tag for sentence in sentences for tag in sentence.tags)
        tags = torch.from_numpy(pad(ids, mask, IGNORE))
        return Batch(inputs, tags, torch.from_numpy(mask), np.array(indices), len(ids))
