"""What a model has learnt, in terms that a person can read."""

from typing import NamedTuple

import numpy as np

from neuraltag.errors import ConfigError, ModelError, suggest
from neuraltag.features.base import Featurizer
from neuraltag.features.sparse import SparseFeaturizer
from neuraltag.tags import TagSet
from neuraltag.weights import FEATURES, PAIR_FEATURES, Weights


class Weight(NamedTuple):
    name: str
    value: float


def strongest_transitions(weights: Weights, tagset: TagSet, tag: str, n: int) -> list[Weight]:
    place, tags, between = _place(tagset, tag), tagset.tags, weights.transitions.between
    is_possible = ~tagset.forbidden_moves().transitions & (between > -np.inf)
    moves = {move for other in range(len(tags)) for move in [(place, other), (other, place)]}
    possible = (move for move in moves if is_possible[move])
    return _first([Weight(f"{tags[i]} -> {tags[j]}", float(between[i, j])) for i, j in possible], n)


def strongest_features(
    weights: Weights, featurizer: Featurizer, tagset: TagSet, tag: str, n: int
) -> list[Weight]:
    if not isinstance(featurizer, SparseFeaturizer):
        raise ModelError("Only a model of type: features has features to list.")
    found, befores = [], [*tagset.tags, "<edge>"]
    for table, keys in [(FEATURES, featurizer.keys), (PAIR_FEATURES, featurizer.pair_keys)]:
        column = weights.arrays[table][:, _place(tagset, tag) :: len(tagset)]  # by the tag before
        for place in np.argsort(-column, axis=None)[:n].tolist():
            row, before = divmod(place, column.shape[1])
            prefix = f"tag@-1={befores[before]} " if column.shape[1] > 1 else ""
            name = prefix + featurizer.describe(int(keys[row]))
            found.append(Weight(name.strip(), float(column[row, before])))
    return _first(found, n)


def _place(tagset: TagSet, tag: str) -> int:
    if tag not in tagset.ids:
        raise ConfigError(f"The model has no tag {tag!r}. {suggest(tag, tagset.tags)}")
    return tagset.ids[tag]


def _first(weights: list[Weight], n: int) -> list[Weight]:
    return sorted(weights, key=lambda weight: (-weight.value, weight.name))[: max(n, 0)]
