"""What follows from forward-backward, on NumPy arrays. The layer and the tagger both ask here."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from neuraltag.chain.backward import count_moves, smooth
from neuraltag.chain.compiling import inlined, kernel
from neuraltag.chain.forward import Lattice, forward, last_tags, source
from neuraltag.chain.k_best import k_best
from neuraltag.chain.loss import path_scores
from neuraltag.chain.scores import Array, Transitions
from neuraltag.tags import IGNORE, Roles, TagSet


class Posterior:
    """The distribution over a batch's paths. Each pass runs when it is first needed.

    Every sentence must have a path with a finite score.
    """

    def __init__(self, emissions: Array, mask: Array, transitions: Transitions[Array]) -> None:
        self._chain = (emissions, mask, *transitions)

    @property
    def log_z(self) -> Array:
        return self._forward[0]

    @property
    def marginals(self) -> Array:
        """[B, T, K]: the probability of each tag at each word, and 0 where masked."""
        return self._smoothed.reshape(self._chain[0].shape)

    def top_k(self, k: int) -> tuple[Array, Array]:
        """The best paths [B, k, T] in order, and their probabilities [B, k]."""
        paths, costs, _ = k_best(k, *self._chain)
        best = path_scores(paths[:, 0].copy(), *self._chain) - self.log_z
        return paths, np.exp(np.minimum(best, 0)[:, None] - costs)

    def sample(self, uniforms: Array) -> Array:
        """Paths [B, n, T], each drawn with one number from 0 to 1 for each word."""
        return _sample(self._lattice, uniforms)

    def entropy(self) -> Array:
        """[B]: log Z less the expected score. The two nearly cancel, so give it float64."""
        entropy: Array = self.log_z - _expected_scores(self._lattice, self._smoothed)
        return entropy.clip(min=0)

    def span_probabilities(
        self, spans: Sequence[tuple[int, int, int, str]], tagset: TagSet
    ) -> Array:
        """For each (sentence, start, end, label), that just those words are one such span."""
        T, lattice = self._chain[1].shape[1], self._lattice
        places = np.array([(b * T + start, b * T + end) for b, start, end, _ in spans], np.int64)
        rows = np.searchsorted(lattice.packing.places, places.reshape(-1, 2))
        labels = np.array([tagset.labels.index(span[3]) for span in spans], np.int64)
        repeats = lattice.scores.shape[1] // len(tagset)  # a pair of tags has its second's role
        roles = Roles._make(np.tile(role, repeats) for role in tagset.roles)
        return _span_probabilities(lattice, self._smoothed, rows, labels, roles)

    @property
    def _lattice(self) -> Lattice:
        return self._forward[1]

    @cached_property
    def _forward(self) -> tuple[Array, Lattice]:
        return forward(*self._chain)

    @cached_property
    def _smoothed(self) -> Array:
        marginals = np.empty_like(self._lattice.scores)
        weights = np.ones(len(self.log_z), marginals.dtype)
        smooth(self._lattice, weights, 1.0, marginals)
        return marginals


@kernel
def _sample(lattice: Lattice, uniforms: Array) -> Array:
    """Draw the last tag, and then each tag given the one after it."""
    B, n, T = uniforms.shape
    bounds, _, places, _ = lattice.packing
    paths = np.full((B, n, T), IGNORE, np.int64)
    for b in range(B):
        if bounds[b] == bounds[b + 1]:
            continue
        last = last_tags(lattice, b)
        for s in range(n):
            after = IGNORE
            for row in range(bounds[b + 1] - 1, bounds[b] - 1, -1):
                t = places[row] - b * T
                left = uniforms[b, s, t]
                for i in range(len(last)):
                    probability = last[i] if after == IGNORE else source(lattice, row + 1, i, after)
                    if probability > 0:  # whatever rounding leaves over goes to a possible tag
                        paths[b, s, t] = i
                        left -= probability
                        if left < 0:
                            break
                after = paths[b, s, t]
    return paths


@kernel
def _expected_scores(lattice: Lattice, marginals: Array) -> Array:
    bounds, _, places, _ = lattice.packing
    K = marginals.shape[1]
    totals = np.zeros(len(bounds) - 1)
    for b in range(len(totals)):
        if bounds[b] < bounds[b + 1]:
            counts = count_moves(lattice, marginals, 1.0, b, b + 1)
            for i in range(K):
                totals[b] += _dot(counts, i, lattice.log_moves, i)
            for row in range(bounds[b], bounds[b + 1]):
                totals[b] += _dot(marginals, places[row], lattice.scores, places[row])
            totals[b] += _dot(marginals, places[bounds[b]], lattice.log_moves, K)
            totals[b] += _dot(marginals, places[bounds[b + 1] - 1], lattice.log_moves, K + 1)
    return totals


@inlined
def _dot(counts: Array, row: int, scores: Array, score_row: int) -> float:
    """The sum of counts times scores, in which 0 times -inf is 0."""
    total = 0.0
    for j in range(counts.shape[1]):
        total += counts[row, j] * scores[score_row, j] if counts[row, j] else 0.0
    return total


@kernel
def _span_probabilities(
    lattice: Lattice, marginals: Array, rows: Array, labels: Array, roles: Roles
) -> Array:
    """Walk each span from its end: it must stop there, hold together, and not reach further."""
    bounds, sentences, places, _ = lattice.packing
    probabilities = np.empty(len(rows))
    for s in range(len(rows)):
        first, stop, b = rows[s, 0], rows[s, 1], sentences[rows[s, 0]]
        tags = np.flatnonzero(roles.labels == labels[s])
        weights = marginals[places[stop - 1]][tags].astype(np.float64)
        if stop < bounds[b + 1]:
            beyond = marginals[places[stop]][tags].astype(np.float64)
            weights -= _joined(lattice, stop, tags, beyond, roles)
        for row in range(stop - 1, first, -1):
            weights = _joined(lattice, row, tags, weights, roles)
        reaching = _joined(lattice, first, tags, weights, roles).sum() if first > bounds[b] else 0.0
        probabilities[s] = min(max(weights.sum() - reaching, 0.0), 1.0)
    return probabilities


@kernel
def _joined(lattice: Lattice, row: int, tags: Array, weights: Array, roles: Roles) -> Array:
    """The part of the weight on these tags at `row` that is in one span with each at row - 1."""
    before = np.zeros(len(tags))
    for n, j in enumerate(tags):
        if roles.continues[j] and weights[n] > 0:
            for m, i in enumerate(tags):
                before[m] += weights[n] * source(lattice, row, i, j) if roles.is_open[i] else 0.0
    return before
