"""Forward-backward on NumPy arrays, in O(T K^2) time and O(T K) memory.

It works on rescaled probabilities (Rabiner, 1989), so a step is one product of a vector and a
matrix, with no exp inside. Rescaling can underflow. The forward pass sees when that could matter,
and such a sentence is done again in `log_space`.

The live words of a batch are packed into N rows, each padded from K tags to P, in whole vectors.
"""

from typing import NamedTuple

import numpy as np

from neuraltag.chain import log_space
from neuraltag.chain.compiling import inlined, kernel
from neuraltag.chain.scores import Array
from neuraltag.chain.simd import LANES, load, max_of, maximum, min_of, minimum, store, sum_of


class Lattice(NamedTuple):
    """What the forward pass leaves for the backward pass."""

    bounds: Array  # [B + 1] sentence b has rows bounds[b] to bounds[b + 1]
    positions: Array  # [N] each row's t
    moves: Array  # [K + 2, P] exp(between), exp(start), exp(end), each over its largest entry
    alpha: Array  # [N, P] P(tag | the words up to this one)
    prior: Array  # [N, P] alpha of the word before, times moves
    underflowed: Array  # [B]


def forward(
    emissions: Array, mask: Array, between: Array, start: Array, end: Array
) -> tuple[Array, Lattice]:
    """log Z of each sentence, in float64."""
    lattice, log_z = _pack(emissions, mask, between, start, end)
    # NumPy's exp is vectorised, and Numba's is not.
    np.exp(lattice.moves, out=lattice.moves)
    np.exp(lattice.alpha, out=lattice.alpha)
    limits = np.finfo(emissions.dtype)
    _forward(lattice, log_z, float(limits.tiny / limits.eps) * len(start))
    for b in lattice.underflowed.nonzero()[0]:
        log_z[b] = log_space.forward_backward(emissions[b, mask[b]], between, start, end)[2]
    return log_z, lattice


def backward(
    lattice: Lattice,
    weights: Array,
    emissions: Array,
    mask: Array,
    between: Array,
    start: Array,
    end: Array,
) -> tuple[Array, Array, Array, Array]:
    """The gradient of sum_b weights[b] log Z[b], which is each score's expected count, weighted.

    It is given for emissions, between, start and end.
    """
    counts = tuple(np.zeros_like(scores) for scores in (emissions, between, start, end))
    d_emissions, d_between, d_start, d_end = counts
    _backward(lattice, weights, d_emissions, d_between, d_start, d_end)
    for b in lattice.underflowed.nonzero()[0]:
        marginals, moves = log_space.expected_counts(emissions[b, mask[b]], between, start, end)
        d_emissions[b, mask[b]] = weights[b] * marginals
        d_between += weights[b] * moves
        d_start += weights[b] * marginals[0]
        d_end += weights[b] * marginals[-1]
    return d_emissions, d_between, d_start, d_end


@kernel
def _pack(
    emissions: Array, mask: Array, between: Array, start: Array, end: Array
) -> tuple[Lattice, Array]:
    """A lattice of scores shifted to peak at 0, and the sum of each sentence's shifts."""
    B, T, K = emissions.shape
    N, P = np.count_nonzero(mask), -(-K // LANES) * LANES
    moves = np.full((K + 2, P), -np.inf, emissions.dtype)
    top_between, top_start, top_end = between.max(), start.max(), end.max()
    for j in range(K):
        moves[K, j], moves[K + 1, j] = start[j] - top_start, end[j] - top_end
        for i in range(K):
            moves[j, i] = between[j, i] - top_between

    bounds, positions, shifts = np.zeros(B + 1, np.int64), np.empty(N, np.int64), np.zeros(B)
    alpha = np.full((N, P), -np.inf, emissions.dtype)
    n = 0
    for b in range(B):
        for t in range(T):
            if mask[b, t]:
                positions[n] = t
                for j in range(K):
                    alpha[n, j] = emissions[b, t, j]
                n += 1
        bounds[b + 1] = n
        for row in range(bounds[b], n):
            tops = load(alpha, row, 0)
            for j in range(LANES, P, LANES):
                tops = maximum(tops, load(alpha, row, j))
            top = max_of(tops)
            for j in range(0, P, LANES):
                store(alpha, row, j, load(alpha, row, j) + -top)
            shifts[b] += np.float64(top) + (top_between if row > bounds[b] else top_start)
        if n > bounds[b]:
            shifts[b] += top_end
    lattice = Lattice(bounds, positions, moves, alpha, np.empty_like(alpha), np.zeros(B, np.bool_))
    return lattice, shifts


@inlined
def _product(vectors: Array, row: int, matrix: Array, size: int, j: int):  # type: ignore[no-untyped-def]
    """One vector of vectors[row, :size] @ matrix[:size], from column j."""
    total = load(matrix, 0, j) * vectors[row, 0]
    for i in range(1, size):
        total = total + load(matrix, i, j) * vectors[row, i]
    return total


@kernel
def _forward(lattice: Lattice, log_z: Array, floor: float) -> None:
    """Turn exp(emissions) into alpha, in place, and add the logs of the scales to `log_z`.

        prior[t] = alpha[t-1] @ moves
        alpha[t] = prior[t] * exp(emissions[t]) / scale[t]

    Underflow takes less than `tiny` from each term of prior[t] * scale[t-1]. While all of its
    entries stay above `floor`, that is less than rounding takes, and nothing else can be lost.
    """
    bounds, _, moves, alpha, prior, underflowed = lattice
    K, P = len(moves) - 2, moves.shape[1]
    padding = np.zeros((1, P), alpha.dtype)  # keeps the unused columns above the floor
    padding[0, K:] = 1
    for b in range(len(log_z)):
        first, stop = bounds[b], bounds[b + 1]
        if first == stop:
            continue
        scale, pending, safe = 1.0, 1.0, True
        for t in range(first, stop):
            sums = load(padding, 0, 0) * 0
            lows = sums + 1
            for j in range(0, P, LANES):
                if t == first:
                    expected = load(moves, K, j)
                else:
                    # Row t-1 is scaled only now, so that this product need not wait for its sum.
                    expected = _product(alpha, t - 1, moves, K, j) + load(padding, 0, j)
                    lows = minimum(lows, expected)
                    expected = expected * (1 / scale)
                joint = expected * load(alpha, t, j)
                store(prior, t, j, expected)
                store(alpha, t, j, joint)
                sums = sums + joint
            if t > first:
                for j in range(0, P, LANES):
                    store(alpha, t - 1, j, load(alpha, t - 1, j) * (1 / scale))
            safe &= min_of(lows) > floor
            scale = sum_of(sums)
            if pending < 1e-10 or pending > 1e10:  # one log serves many words
                log_z[b] += np.log(pending)
                pending = 1.0
            pending *= scale

        last = 0.0
        for j in range(K):
            last += alpha[stop - 1, j] * moves[K + 1, j]
            alpha[stop - 1, j] /= scale
        log_z[b] += np.log(pending) + np.log(last / scale)
        underflowed[b] = not (safe and last > floor and np.isfinite(log_z[b]))


@kernel
def _backward(
    lattice: Lattice,
    weights: Array,
    d_emissions: Array,
    d_between: Array,
    d_start: Array,
    d_end: Array,
) -> None:
    """Fill in the weighted expected counts of the sentences that did not underflow.

    This is the smoothing form of the backward pass, where every factor is bounded:

        ratio[t] = marginals[t] / prior[t]
        marginals[t-1] = alpha[t-1] * (moves @ ratio[t])
        counts[i, j] = moves[i, j] * sum_t alpha[t-1, i] ratio[t, j]
    """
    bounds, positions, moves, alpha, prior, underflowed = lattice
    K, P = len(moves) - 2, moves.shape[1]
    T = d_emissions.shape[1]
    into = np.zeros((K, P), alpha.dtype)
    for i in range(K):
        for j in range(K):
            into[j, i] = moves[i, j]
    marginals, ratio = np.empty((T, P), alpha.dtype), np.empty((T, P), alpha.dtype)
    pairs = np.empty((K, P), alpha.dtype)
    for b in range(len(weights)):
        first, n, weight = bounds[b], bounds[b + 1] - bounds[b], weights[b]
        if n == 0 or underflowed[b]:
            continue
        last = 0.0
        for j in range(K):
            last += alpha[first + n - 1, j] * moves[K + 1, j]
        for j in range(P):
            marginals[n - 1, j] = alpha[first + n - 1, j] * moves[K + 1, j] / last
        pairs[:] = 0
        for t in range(n - 1, 0, -1):
            for j in range(0, P, LANES):
                store(ratio, t, j, load(marginals, t, j) / load(prior, first + t, j))
            for j in range(0, P, LANES):
                ahead = _product(ratio, t, into, K, j)
                store(marginals, t - 1, j, ahead * load(alpha, first + t - 1, j))
                ratios = load(ratio, t, j)
                for i in range(K):
                    store(pairs, i, j, load(pairs, i, j) + ratios * alpha[first + t - 1, i])

        for t in range(n):
            position = np.uint64(positions[first + t])
            for j in range(K):
                d_emissions[b, position, j] = weight * marginals[t, j]
        for i in range(K):
            d_start[i] += weight * marginals[0, i]
            d_end[i] += weight * marginals[n - 1, i]
            for j in range(K):
                d_between[i, j] += weight * (moves[i, j] * pairs[i, j])
