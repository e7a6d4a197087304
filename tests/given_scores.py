"""A tagger whose emissions are given, so that a test knows the truth about its probabilities."""

import numpy as np

from neuraltag import Sentence, Tagger
from neuraltag.chain.posterior import Posterior
from neuraltag.chain.scores import Transitions
from neuraltag.features.base import Featurizer
from neuraltag.manifest import Manifest
from neuraltag.tags import TagSet

SPANS, PLAIN = ["O", "B-X", "I-X", "B-Y", "I-Y"], ["N", "V", "D"]


class Numbers(Featurizer):
    def __call__(self, sentences):
        return {"rows": np.array([int(word) for s in sentences for word in s.words])}


def tagger_of(tags, rows, temperature=1.0):
    """The word "7" has the emissions rows[7]. `tagger.emit.words` counts the words encoded."""
    tagset, rows = TagSet(tags), np.asarray(rows, np.float32)
    moves = (np.where(no, -np.inf, 0).astype(np.float32) for no in tagset.forbidden_moves())

    def emit(inputs, mask):
        emit.words += mask.sum()
        emissions = np.zeros((*mask.shape, len(tags)), np.float32)
        emissions[mask] = rows[inputs["rows"]]
        return emissions

    emit.words = 0
    manifest = Manifest(model={"type": "hmm"}, tags=tags, temperature=temperature)
    return Tagger(tagset, Numbers(), emit, Transitions(*moves), None, manifest)


def overconfident(tags, factor, B=1500, T=6):
    """A tagger, and sentences whose tags are drawn from it at the temperature `factor`."""
    rng = np.random.default_rng(0)
    rows = rng.normal(0, 3, (B * T, len(tags))).astype(np.float32)
    rows[::7, -1] = -np.inf
    tagger = tagger_of(tags, rows * factor)
    truth = Posterior(rows.reshape(B, T, -1), np.ones((B, T), bool), tagger.transitions)
    paths = truth.sample(rng.random((B, 1, T)))[:, 0]
    return tagger, [
        Sentence([str(b * T + t) for t in range(T)], tagger.tagset.decode(path))
        for b, path in enumerate(paths)
    ]
