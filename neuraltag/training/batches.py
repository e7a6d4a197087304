"""Sentences as steps, and each process's share of a step as tensors, made as they are needed."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader

from neuraltag.features.base import pad, word_mask
from neuraltag.features.batching import MAX_POSITIONS, batch_by_size
from neuraltag.model import Model
from neuraltag.sentence import Sentence
from neuraltag.tags import IGNORE
from neuraltag.training.distillation import padded_marginals
from neuraltag.training.ranks import ALONE, Ranks


class Batch(NamedTuple):
    inputs: dict[str, Tensor]
    tags: Tensor  # [B, T], IGNORE at padding and where the tag is unknown or the model lacks it
    mask: Tensor  # [B, T]
    indices: np.ndarray[Any, Any]  # [B] into the split
    marginals: Tensor | None  # [B, T, K] of a teacher


class Step(NamedTuple):
    """What all processes together read for one update of the weights."""

    indices: np.ndarray[Any, Any]
    words: int
    batches: list[Batch]  # this process's share, which may be nothing


class Batches:
    """One split, grouped by length."""

    def __init__(
        self, model: Model, sentences: Sequence[Sentence], batch_size: int, ranks: Ranks = ALONE
    ) -> None:
        self.sentences = sentences
        self.words = sum(len(sentence.words) for sentence in sentences)
        self._featurizer, self._tagset = model.encoder.featurizer, model.tagset
        self._sizes, self._batch_size = self._featurizer.sizes(sentences), batch_size
        self._ranks = ranks

    def steps(self, size: int, room: float, seed: Sequence[int] | None = None) -> list[list[int]]:
        """Groups of up to `size` sentences and `room` times MAX_POSITIONS, padding included.

        They are shuffled if there is a seed. Their number does not depend on it.
        """
        shuffler = None if seed is None else np.random.default_rng(seed)
        return batch_by_size(self._sizes, size, shuffler, int(MAX_POSITIONS * max(room, 1)))

    def loader(self, steps: Any) -> DataLoader[Any]:
        # With no generator of its own, it would draw a number from the one that dropout uses.
        return DataLoader(steps, None, collate_fn=self._share, generator=torch.Generator())

    def describe(self, step: Step) -> str:
        """Where the sentences of a step are, for a message."""
        sentences = [self.sentences[index] for index in sorted(step.indices)]
        files: dict[str, list[str]] = {}
        for origin in (sentence.origin for sentence in sentences if sentence.origin):
            first, last = origin.line_numbers[0], origin.line_numbers[-1]
            lines = f"{first}-{last}" if last > first else f"{first}"
            files.setdefault(f"{origin.path}, {origin.unit}s", []).append(lines)
        places = [f"{file} {', '.join(lines)}" for file, lines in files.items()]
        return "; ".join(places + [repr(" ".join(s.words[:6])) for s in sentences if not s.origin])

    def _share(self, indices: list[int]) -> Step:
        own = indices[self._ranks.rank :: self._ranks.count]  # sorted by length, so even
        groups = batch_by_size([self._sizes[index] for index in own], self._batch_size)
        batches = [self._collate([own[place] for place in group]) for group in groups]
        words = sum(len(self.sentences[index].words) for index in indices)
        return Step(np.array(indices), words, batches)

    def _collate(self, indices: list[int]) -> Batch:
        sentences = [self.sentences[index] for index in indices]
        inputs = {name: torch.from_numpy(a) for name, a in self._featurizer(sentences).items()}
        mask = word_mask(sentences)
        ids = self._tagset.encode(tag for sentence in sentences for tag in sentence.tags)
        tags = torch.from_numpy(pad(ids, mask, IGNORE))
        return Batch(
            inputs, tags, torch.from_numpy(mask), np.array(indices), padded_marginals(sentences)
        )
