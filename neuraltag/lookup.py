"""Tagging with an HMM or a feature model. Their scores are rows of tables, so need no torch."""

from functools import partial
from pathlib import Path

import numpy as np

from neuraltag.assembly import assemble
from neuraltag.chain.pairs import trigram_shape
from neuraltag.chain.scores import Array
from neuraltag.features.base import Featurizer, Inputs
from neuraltag.features.keys import Bags, add_up
from neuraltag.features.sparse import SparseFeaturizer
from neuraltag.features.symbols import SymbolFeaturizer
from neuraltag.manifest import Manifest, damage_reported
from neuraltag.tagger import Tagger
from neuraltag.weights import EMISSIONS, FEATURES, PAIR_FEATURES, TRIGRAMS, Weights

TYPES = ("hmm", "features")


def lookup_tagger(manifest: Manifest, featurizer: Featurizer, weights: Weights) -> Tagger:
    encode = _emission_rows if manifest.model.type == "hmm" else _feature_sums
    return assemble(manifest, featurizer, partial(encode, weights), weights)


def open_lookup(manifest: Manifest, folder: Path) -> Tagger:
    config, K = manifest.model, len(manifest.tags)
    featurizer: Featurizer
    shapes: dict[str, tuple[int, ...]]
    with damage_reported(folder):
        if config.type == "hmm":
            featurizer, has_pairs = SymbolFeaturizer.load(folder), config.order == 2
            shapes = {EMISSIONS: (len(featurizer), K)}
        else:
            featurizer = SparseFeaturizer.load(folder)
            has_pairs = len(featurizer.pair_keys) > 0
            shapes = {FEATURES: (len(featurizer.keys), K)}
            shapes[PAIR_FEATURES] = len(featurizer.pair_keys), (K + 1) * K
        if has_pairs:
            shapes[TRIGRAMS] = trigram_shape(K)
        return lookup_tagger(manifest, featurizer, Weights.read(folder, K, shapes))


def _emission_rows(weights: Weights, inputs: Inputs) -> Array:
    rows = weights.arrays[EMISSIONS].take(inputs["symbols"], axis=0)
    return rows if weights.trigrams is None else _for_each_tag_before(rows)


def _feature_sums(weights: Weights, inputs: Inputs) -> Array:
    def sums(table: str, prefix: str) -> Array:
        bags = (inputs[prefix + name] for name in Bags._fields)
        return add_up(weights.arrays[table], *bags).reshape(*inputs["mask"].shape, -1)

    scores = sums(FEATURES, "")
    if weights.trigrams is not None:
        scores = _for_each_tag_before(scores) + sums(PAIR_FEATURES, "pair_")
    return scores


def _for_each_tag_before(scores: Array) -> Array:
    return np.tile(scores, scores.shape[2] + 1)
