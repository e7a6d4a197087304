"""A Tagger from its parts, whichever library runs its encoder."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from neuraltag.chain import memm
from neuraltag.chain.pairs import over_pairs
from neuraltag.chain.scores import Array, Transitions
from neuraltag.features.base import Featurizer, Inputs
from neuraltag.manifest import Manifest
from neuraltag.tagger import Tagger
from neuraltag.weights import Weights

Encode = Callable[[Inputs], Array]  # from a featurizer's arrays to float32 scores [B, T, states]


def assemble(
    manifest: Manifest, featurizer: Featurizer, encode: Encode, weights: Weights
) -> Tagger:
    tagset, learnt = manifest.tagset(), weights.transitions
    transitions = Transitions(*map(_forbid, learnt, tagset.forbidden_moves()))
    if weights.trigrams is not None:
        transitions = over_pairs(transitions, weights.trigrams)
    transitions = Transitions(*map(np.ascontiguousarray, transitions))
    emit = _Emit(encode, learnt if manifest.model.head == "memm" else None)
    return Tagger(tagset, featurizer, emit, transitions, weights, manifest)


def _forbid(scores: Array, forbidden: Array) -> Array:
    return np.where(forbidden, -np.inf, scores)


@dataclass(frozen=True)
class _Emit:
    encode: Encode
    memm_transitions: Transitions[Array] | None

    def __call__(self, inputs: Inputs, mask: Array) -> Array:
        scores, learnt = self.encode(inputs), self.memm_transitions
        return scores if learnt is None else memm.fold(scores, mask, learnt)
