"""The backward pass on NumPy arrays: marginals, and the expected count of each transition.

It takes the smoothing form, in which every factor is bounded:

    ratio[t] = marginals[t] / prior[t]
    marginals[t-1] = alpha[t-1] * (moves @ ratio[t])
    counts[i, j] = moves[i, j] * sum_t alpha[t-1, i] ratio[t, j]
"""

import numpy as np

from neuraltag.chain import rows
from neuraltag.chain.compiling import kernel
from neuraltag.chain.forward import Lattice, last_tags, source
from neuraltag.chain.scores import Array
from neuraltag.chain.simd import LANES, filled, load, maximum, store, store_within, sum_of

RENORMALISE = 16  # words between resets of the marginals' sum, so that rounding cannot build up
BLOCK = 128  # words whose transitions are counted at once, so that their rows stay in the cache


@kernel
def expected_counts(lattice: Lattice, weights: Array, out: Array) -> tuple[Array, Array, Array]:
    """The gradient of sum_b weights[b] log Z[b], which is each score's expected count, weighted.

    That for the emissions goes to `out`, [B, T, K]. Those for between, start and end are returned,
    in float64.
    """
    B, T, K = out.shape
    bounds, _, places, _ = lattice.packing
    marginals = out.reshape(B * T, K)
    largest = 1.0  # ratios have no room to spare for a weight, such as a gradient scaler's
    for weight in weights:
        largest = max(largest, abs(weight))
    smooth(lattice, weights, largest, marginals)
    ends = np.zeros((2, K))
    for b in range(B):
        for j in range(K if bounds[b] < bounds[b + 1] else 0):
            ends[0, j] += marginals[places[bounds[b]], j]
            ends[1, j] += marginals[places[bounds[b + 1] - 1], j]
    return count_moves(lattice, marginals, largest, 0, B), ends[0], ends[1]


@kernel
def smooth(lattice: Lattice, weights: Array, unit: float, marginals: Array) -> None:
    """Fill `marginals`, [B * T, K], with each sentence's times its weight.

    The lattice's ratios are weighted in that unit, and are 0 where no rescaled word leads in.
    """
    bounds, sentences, places, schedule = lattice.packing
    alpha, prior, ratios, moves = lattice.alpha, lattice.prior, lattice.ratios, lattice.moves
    K, P, tiny = marginals.shape[1], alpha.shape[1], np.finfo(alpha.dtype).tiny
    behind, into = rows.empty_rows(rows.STREAMS, alpha), rows.transpose(moves)
    if len(places) < len(marginals):
        marginals[:] = 0

    for step in range(len(schedule) - 2, -1, -1):
        rows.multiply(ratios, schedule, step + 1, into, K, behind, False)
        for stream in range(schedule.shape[1]):
            row = schedule[step, stream]
            if row == len(places):
                continue
            b = sentences[row]
            for j in range(0, P if row + 1 == bounds[b + 1] else 0, LANES):
                store(behind, stream, j, load(moves, K + 1, j))
            if (bounds[b + 1] - 1 - row) % RENORMALISE == 0:
                sums = filled(alpha, 0)
                for j in range(0, P, LANES):
                    sums = load(alpha, row, j) * load(behind, stream, j) + sums
                factor = weights[b] / unit / sum_of(sums) if sum_of(sums) else 0.0
                for j in range(0, P, LANES):
                    store(behind, stream, j, load(behind, stream, j) * factor)
            is_led_into = row > bounds[b] and not lattice.in_logs[b]
            for j in range(0, P, LANES):
                marginal = load(alpha, row, j) * load(behind, stream, j)
                store_within(marginals, places[row], j, marginal * unit)
                ratio = marginal / maximum(load(prior, row, j), tiny)
                store(ratios, row, j, ratio if is_led_into else filled(alpha, 0))

    for b in range(len(weights)):
        if lattice.in_logs[b]:
            _smooth_in_logs(lattice, b, weights[b], marginals)


@kernel
def count_moves(lattice: Lattice, marginals: Array, unit: float, first: int, stop: int) -> Array:
    """[K, K]: the expected counts in sentences `first` to `stop`, after `smooth`."""
    bounds, _, places, _ = lattice.packing
    ratios, K, P = lattice.ratios, marginals.shape[1], lattice.ratios.shape[1]
    counts, part = np.zeros((K, K)), rows.empty_rows(rows.STREAMS, ratios)
    tags = np.arange(P).reshape(-1, rows.STREAMS)  # a schedule, with a tag in place of a word
    for low in range(bounds[first] + 1, bounds[stop], BLOCK):
        size = min(BLOCK, bounds[stop] - low)
        before, after = lattice.alpha[low - 1 :].T, ratios[low:]
        for step in range(-(-K // rows.STREAMS)):
            rows.multiply(before, tags, step, after, size, part, False)
            for i in range(step * rows.STREAMS, min((step + 1) * rows.STREAMS, K)):
                totals, sums, moves = counts[i], part[i % rows.STREAMS], lattice.moves[i]
                for j in range(K):
                    totals[j] += sums[j] * moves[j] * unit

    for b in range(first, stop):
        for row in range(bounds[b] + 1, bounds[b + 1] if lattice.in_logs[b] else 0):
            for j in range(K):
                for i in range(K if marginals[places[row], j] else 0):
                    counts[i, j] += marginals[places[row], j] * source(lattice, row, i, j)
    return counts


@kernel
def _smooth_in_logs(lattice: Lattice, b: int, weight: float, marginals: Array) -> None:
    bounds, _, places, _ = lattice.packing
    K = marginals.shape[1]
    here = last_tags(lattice, b) * weight
    for row in range(bounds[b + 1] - 1, bounds[b] - 1, -1):
        before = np.zeros(K)
        for j in range(K):
            marginals[places[row], j] = here[j]
            for i in range(K if here[j] and row > bounds[b] else 0):
                before[i] += here[j] * source(lattice, row, i, j)
        here = before
