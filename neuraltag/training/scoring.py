"""One pass over dev or test, shared among the processes."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from neuraltag.features.base import sentence_bounds
from neuraltag.metrics import Scores
from neuraltag.tags import TagSet
from neuraltag.training.batches import Batch, Batches
from neuraltag.training.ranks import Ranks


class Scoring:
    """The predicted tags. Each word has a place that one process fills, so none counts twice."""

    def __init__(self, split: str, batches: Batches, tagset: TagSet) -> None:
        self.split, self.batches, self._tagset = split, batches, tagset
        self._bounds = sentence_bounds(batches.sentences).tolist()
        self.predicted = torch.zeros(batches.words, dtype=torch.int32)  # each word's tag
        self.loss = 0.0  # per word, once every step has been added

    def add(self, batch: Batch, paths: Tensor) -> None:
        places = [np.arange(self._bounds[i], self._bounds[i + 1]) for i in batch.indices]
        self.predicted[np.concatenate(places)] = paths[batch.mask].to("cpu", torch.int32)

    def join(self, ranks: Ranks) -> None:
        """Fill in what the other processes predicted."""
        self.predicted = torch.from_numpy(ranks.sum(self.predicted.numpy()))

    def scores(self) -> Scores:
        scores, tags = Scores.over(self._tagset), self._tagset.decode(self.predicted.tolist())
        for sentence, (a, b) in zip(self.batches.sentences, pairwise(self._bounds), strict=True):
            scores.add(sentence.tags, tags[a:b])
        return scores
