"""What a model has learnt, in terms that a person can read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neuraltag.chain.scores import Array
from neuraltag.errors import ConfigError, ModelError, suggest
from neuraltag.features.base import Featurizer
from neuraltag.features.sparse import SparseFeaturizer
from neuraltag.tags import TagSet


class Weight(NamedTuple):
    name: str
    value: float


class Weights(NamedTuple):
    transitions: Array  # [K from, K to]
    features: Sequence[Array]  # of a feature model: [features, K], and [others, (K + 1) * K]
    is_generative: bool  # a path's score is log P(words, tags)

    def strongest_transitions(self, tagset: TagSet, tag: str, n: int) -> list[Weight]:
        place, tags = _place(tagset, tag), tagset.tags
        moves = {move for other in range(len(tags)) for move in [(place, other), (other, place)]}
        found = [Weight(f"{tags[i]} -> {tags[j]}", float(self.transitions[i, j])) for i, j in moves]
        return _strongest([weight for weight in found if weight.value > -np.inf], n)

    def strongest_features(
        self, tagset: TagSet, featurizer: Featurizer, tag: str, n: int
    ) -> list[Weight]:
        if not isinstance(featurizer, SparseFeaturizer):
            raise ModelError("Only a model of type: features has features to list.")
        found, befores = [], [*tagset.tags, "<edge>"]
        for table, keys in zip(self.features, (featurizer.keys, featurizer.pair_keys), strict=True):
            column = table[:, _place(tagset, tag) :: len(tagset)]  # one for each previous tag
            for place in np.argsort(-column, axis=None)[:n].tolist():
                row, before = divmod(place, column.shape[1])
                prefix = f"tag@-1={befores[before]} " if column.shape[1] > 1 else ""
                name = prefix + featurizer.describe(int(keys[row]))
                found.append(Weight(name.strip(), float(column[row, before])))
        return _strongest(found, n)


def _place(tagset: TagSet, tag: str) -> int:
    if tag not in tagset.ids:
        raise ConfigError(f"The model has no tag {tag!r}. {suggest(tag, tagset.tags)}")
    return tagset.ids[tag]


def _strongest(weights: list[Weight], n: int) -> list[Weight]:
    return sorted(weights, key=lambda weight: (-weight.value, weight.name))[: max(n, 0)]
