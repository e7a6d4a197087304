"""Viterbi on NumPy arrays, in O(T K^2) time and O(T K) memory."""

import numpy as np

from neuraltag.chain.compiling import inlined, kernel
from neuraltag.chain.scores import Array
from neuraltag.chain.simd import LANES, load, max_of, maximum, store
from neuraltag.tags import IGNORE


@kernel
def viterbi(
    emissions: Array, mask: Array, between: Array, start: Array, end: Array
) -> tuple[Array, Array]:
    """The best paths [B, T], and whether each has a finite score [B]."""
    B, T, K = emissions.shape
    P = -(-K // LANES) * LANES
    moves = np.full((K, P), -np.inf, emissions.dtype)
    into = np.empty((K + 1, K), emissions.dtype)  # [to, from], with the end as one more tag
    for i in range(K):
        into[K, i] = end[i]
        for j in range(K):
            moves[i, j] = into[j, i] = between[i, j]

    paths = np.full((B, T), IGNORE, np.int64)
    found = np.ones(B, np.bool_)
    delta = np.full((T, P), -np.inf, emissions.dtype)
    live = np.empty(T, np.int64)
    for b in range(B):
        n = 0
        for t in range(T):
            if mask[b, t]:
                live[n] = t
                n += 1
                for j in range(K):
                    delta[n - 1, j] = emissions[b, t, j]
        if n == 0:
            continue
        for j in range(K):
            delta[0, j] += start[j]
        for t in range(1, n):
            _advance(delta, t, moves)

        # No back-pointers are kept: along one path they cost only O(K) a word to find again.
        tag = K
        for t in range(n - 1, -1, -1):
            tag, score = _best_source(delta, t, into, tag)
            paths[b, live[t]] = tag
            found[b] &= np.isfinite(score)
    return paths, found


@inlined
def _advance(delta: Array, t: int, moves: Array) -> None:
    """delta[t, j] += max_i (delta[t-1, i] + moves[i, j]), less a constant that keeps it small."""
    K, P = moves.shape
    top = load(delta, t - 1, 0)
    for j in range(LANES, P, LANES):
        top = maximum(top, load(delta, t - 1, j))
    shift = -max_of(top)
    for j in range(0, P, LANES):
        best = load(moves, 0, j) + delta[t - 1, 0]
        for i in range(1, K):
            best = maximum(best, load(moves, i, j) + delta[t - 1, i])
        store(delta, t, j, best + shift + load(delta, t, j))


@inlined
def _best_source(delta: Array, t: int, into: Array, tag: int) -> tuple[int, float]:
    """The best tag to come from, and its score; that is NaN if any is."""
    source, best = 0, delta[t, 0] + into[tag, 0]
    total = best
    for i in range(1, into.shape[1]):
        score = delta[t, i] + into[tag, i]
        total += score
        if score > best:
            source, best = i, score
    return source, np.nan if np.isnan(total) else best
