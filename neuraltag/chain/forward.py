"""The forward algorithm on NumPy arrays, in O(T K^2) time and O(T K) memory.

It works on rescaled probabilities (Rabiner, 1989), so a step is one product of a vector and a
matrix. Rescaling can underflow. The pass sees when that could matter, and does such a sentence
again in float64 logarithms, which is exact for any scores but takes K^2 exponentials a word.
"""

from typing import NamedTuple

import numpy as np

from neuraltag.chain import rows
from neuraltag.chain.compiling import inlined, kernel
from neuraltag.chain.scores import Array
from neuraltag.chain.simd import LANES, bits, exp, filled, load, load_scores, store, sum_of

NEGLIGIBLE = -50.0  # a term so far below the largest adds nothing to a float64 sum


class Lattice(NamedTuple):
    """What the forward pass leaves. All else about the distribution follows from it."""

    packing: rows.Packing
    scores: Array  # [B * T, K] the emissions
    log_moves: Array  # [K + 2, P] between, start and end
    moves: Array  # [K + 2, P] their exponentials, each of the three over its largest
    alpha: Array  # [N, P] P(tag | the words up to this one)
    prior: Array  # [N, P] P(tag | the words before this one), up to a factor
    ratios: Array  # [N, P] room for the backward pass
    in_logs: Array  # [B] where the next two hold instead, and alpha is 0
    log_alpha: Array  # [N, K], or empty if no sentence needs it
    log_prior: Array  # [N, K]


@kernel
def forward(
    emissions: Array, mask: Array, between: Array, start: Array, end: Array
) -> tuple[Array, Lattice]:
    """log Z of each sentence, in float64."""
    B, T, K = emissions.shape
    packing, scores = rows.pack(mask), emissions.reshape(B * T, K)
    N, log_moves = len(packing.places), rows.stack(between, start, end)
    moves, tops = _exponentiate(log_moves)
    # In pieces, malloc would give this memory back after each call, and fault it in on the next.
    memory = rows.empty_rows(3 * N + 1, scores)
    prior, alpha, ratios = memory[:N], memory[N : 2 * N + 1], memory[2 * N + 1 :]
    alpha[N] = 0
    log_z, in_logs = _rescaled(packing, scores, log_moves, moves, alpha, prior)

    log_alpha = np.empty((N if in_logs.any() else 0, K))
    log_prior = np.empty_like(log_alpha)
    lattice = Lattice(
        packing, scores, log_moves, moves, alpha, prior, ratios, in_logs, log_alpha, log_prior
    )
    for b in range(B):
        first, stop = packing.bounds[b], packing.bounds[b + 1]
        if in_logs[b]:
            log_z[b] = _in_logs(lattice, first, stop)
        elif first < stop:
            log_z[b] += (stop - first - 1) * tops[0] + tops[1] + tops[2]
    return log_z, lattice


@inlined
def source(lattice: Lattice, row: int, i: int, j: int) -> float:
    """P(tag i at row - 1 | tag j at row), for a tag j that is possible there.

    The later words have no bearing on it, so the chain can be walked from its end.
    """
    if lattice.in_logs[lattice.packing.sentences[row]]:
        log = lattice.log_alpha[row - 1, i] + lattice.log_moves[i, j] - lattice.log_prior[row, j]
        return np.exp(log) if log > NEGLIGIBLE else 0.0
    return np.float64(lattice.alpha[row - 1, i]) * lattice.moves[i, j] / lattice.prior[row, j]  # type: ignore[no-any-return]


@kernel
def last_tags(lattice: Lattice, b: int) -> Array:
    """[K]: the marginals of a sentence's last word; zero if it has no path."""
    row, K = lattice.packing.bounds[b + 1] - 1, lattice.scores.shape[1]
    weights = np.zeros(K)
    if lattice.in_logs[b]:
        log_z = _log_dot(lattice.log_alpha, row, lattice.log_moves[K + 1])
        for j in range(K if log_z != -np.inf else 0):
            weights[j] = np.exp(lattice.log_alpha[row, j] + lattice.log_moves[K + 1, j] - log_z)
        return weights
    for j in range(K):
        weights[j] = np.float64(lattice.alpha[row, j]) * lattice.moves[K + 1, j]
    return weights / weights.sum()  # type: ignore[no-any-return]


@kernel
def _exponentiate(log_moves: Array) -> tuple[Array, Array]:
    """exp(between), exp(start) and exp(end), each over its largest, and the logs of those three."""
    K = len(log_moves) - 2
    moves, tops = rows.empty_rows(K + 1, log_moves), np.full(3, -np.inf)
    for i in range(K + 2):
        part = max(0, i - K + 1)
        tops[part] = max(tops[part], rows.row_max(log_moves, i))
    for i in range(K + 2):
        for j in range(0, moves.shape[1], LANES):
            store(moves, i, j, exp(load(log_moves, i, j) - tops[max(0, i - K + 1)]))
    return moves, tops


@kernel
def _rescaled(
    packing: rows.Packing, scores: Array, log_moves: Array, moves: Array, alpha: Array, prior: Array
) -> tuple[Array, Array]:
    """Fill in alpha and prior. Gives the sum of the logs of the scales, and where they underflowed.

        prior[t] = alpha[t-1] @ moves
        alpha[t] = prior[t] * exp(emissions[t]) / scale[t]

    Underflow takes less than `tiny` from each term of prior[t] * scale[t-1]. While its entries stay
    above `floor`, that is less than rounding takes. Tags that are ruled out have nothing to lose.
    """
    bounds, sentences, places, schedule = packing
    B, K, P = len(bounds) - 1, scores.shape[1], alpha.shape[1]
    floor = np.float64(np.finfo(alpha.dtype).tiny) / np.finfo(alpha.dtype).eps * K
    reach = rows.empty_rows(rows.STREAMS, scores)
    log_z, underflowed = np.zeros(B), np.zeros(B, np.bool_)
    scale, pending = np.ones(B), np.ones(B)
    for step in range(len(schedule) - 1):
        rows.multiply(alpha, schedule, step - 1, moves, K if step else 0, reach, False)
        for stream in range(schedule.shape[1]):
            row = schedule[step, stream]
            if row == len(places):
                continue
            b, top = sentences[row], rows.row_max(scores, places[row])
            sums, low, limit = filled(alpha, 0), 0, floor / scale[b]
            for j in range(0, P, LANES):
                expected = load(moves, K, j) if row == bounds[b] else load(reach, stream, j)
                emitted = load_scores(scores, places[row], j)
                joint = expected * exp(emitted - top)
                store(prior, row, j, expected)
                store(alpha, row, j, joint)
                sums = sums + joint
                low |= bits(emitted > -np.inf) & ~bits(expected > limit)
            scale[b] = sum_of(sums)
            for j in range(0, P, LANES):
                store(alpha, row, j, load(alpha, row, j) * (1 / scale[b]))
            if low and not underflowed[b]:
                underflowed[b] = _is_reachable(packing, scores, log_moves, prior, row, limit)
            log_z[b] += top
            pending[b] *= scale[b]
            if not 1e-10 < pending[b] < 1e10:  # one log serves many words
                log_z[b] += np.log(pending[b])
                pending[b] = 1

    for b in range(B):
        if bounds[b] < bounds[b + 1]:
            last = 0.0
            for j in range(K):
                last += alpha[bounds[b + 1] - 1, j] * moves[K + 1, j]
            log_z[b] += np.log(pending[b]) + np.log(last)
            underflowed[b] |= not (last * scale[b] > floor and np.isfinite(log_z[b]))
    return log_z, underflowed


@inlined
def _is_reachable(
    packing: rows.Packing, scores: Array, log_moves: Array, prior: Array, row: int, limit: float
) -> bool:
    """Whether some tag's prior is within the limit although a path leads through it."""
    K, places = scores.shape[1], packing.places
    is_first = row == packing.bounds[packing.sentences[row]]
    reachable = False
    for j in range(K):
        if not prior[row, j] > limit and scores[places[row], j] != -np.inf:
            reachable |= is_first and log_moves[K, j] != -np.inf
            for i in range(0 if is_first else K):
                if log_moves[i, j] != -np.inf:
                    reachable |= prior[row - 1, i] > 0 and scores[places[row - 1], i] != -np.inf
    return reachable


@kernel
def _in_logs(lattice: Lattice, first: int, stop: int) -> float:
    """log_alpha[t, j] = emissions[t, j] + logsumexp_i (log_alpha[t-1, i] + between[i, j])"""
    log_alpha, log_prior, log_moves = lattice.log_alpha, lattice.log_prior, lattice.log_moves
    K = log_alpha.shape[1]
    lattice.alpha[first:stop] = 0
    for t in range(first, stop):
        for j in range(K):
            prior = log_moves[K, j] if t == first else _log_dot(log_alpha, t - 1, log_moves[:, j])
            log_prior[t, j] = prior
            log_alpha[t, j] = log_prior[t, j] + lattice.scores[lattice.packing.places[t], j]
    return _log_dot(log_alpha, stop - 1, log_moves[K + 1])


@inlined
def _log_dot(matrix: Array, row: int, vector: Array) -> float:
    """log sum_i exp(matrix[row, i] + vector[i])"""
    top = -np.inf
    for i in range(matrix.shape[1]):
        top = max(top, matrix[row, i] + vector[i])
    shift, total = top if top > -np.inf else 0.0, 0.0
    for i in range(matrix.shape[1]):
        term = matrix[row, i] + vector[i] - shift
        if not term < NEGLIGIBLE:  # NaN must get through
            total += np.exp(term)
    return shift + np.log(total)  # type: ignore[no-any-return]
