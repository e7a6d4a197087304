"""How the kernels lay out a batch, and the one product on which they spend their time.

The N live words of a batch are packed into rows, each padded from K tags to P, in whole vectors.
A word must wait for the one before it, so the kernels advance STREAMS sentences side by side. That
keeps the CPU's multipliers busy, and each load of the transitions serves them all.
"""

from typing import Any, NamedTuple

import numpy as np

from neuraltag.chain.compiling import inlined, kernel
from neuraltag.chain.scores import Array
from neuraltag.chain.simd import LANES, filled, load, load_scores, max_of, maximum, store

STREAMS = 8


class Packing(NamedTuple):
    bounds: Array  # [B + 1] sentence b has rows bounds[b] to bounds[b + 1]
    sentences: Array  # [N] each row's b
    places: Array  # [N] each row's b * T + t
    schedule: Array  # [steps + 1, streams] each step's rows; N is idle, as is the last step


@kernel
def pack(mask: Array) -> Packing:
    B, T = mask.shape
    bounds = np.zeros(B + 1, np.int64)
    sentences, places = np.empty(B * T, np.int64), np.empty(B * T, np.int64)
    N = longest = 0
    for b in range(B):
        for t in range(T):
            sentences[N], places[N] = b, b * T + t
            N += mask[b, t] != 0
        bounds[b + 1] = N
        longest = max(longest, N - bounds[b])

    streams = STREAMS if 2 * longest <= N else 1
    schedule = np.full((N // streams + longest + 1, streams), N)
    steps = np.zeros(streams, np.int64)
    for b in range(B):
        stream = steps.argmin()
        for row in range(bounds[b], bounds[b + 1]):
            schedule[steps[stream] + row - bounds[b], stream] = row
        steps[stream] += bounds[b + 1] - bounds[b]
    return Packing(bounds, sentences[:N], places[:N], schedule[: steps.max() + 1])


@kernel
def empty_rows(count: int, like: Array) -> Array:
    """[count + 1, P], for the tags and type of `like`. The last row is zero, for idle streams."""
    P = -(-like.shape[1] // LANES) * LANES
    memory = np.empty((count + 1) * P + LANES, like.dtype)
    first = -np.int64(memory.ctypes.data) // like.itemsize % LANES  # no vector spans cache lines
    rows = memory[first : first + (count + 1) * P].reshape(count + 1, P)
    rows[count] = 0
    return rows


@kernel
def stack(between: Array, start: Array, end: Array) -> Array:
    """[K + 2, P]: the transitions from each tag, then start and end, all padded with -inf."""
    K = len(between)
    moves = empty_rows(K + 1, between)
    for j in range(0, moves.shape[1], LANES):
        store(moves, K, j, load_scores(start.reshape(1, K), 0, j))
        store(moves, K + 1, j, load_scores(end.reshape(1, K), 0, j))
    for i in range(K):
        for j in range(0, moves.shape[1], LANES):
            store(moves, i, j, load_scores(between, i, j))
    return moves


@kernel
def transpose(moves: Array) -> Array:
    """What `stack` gave, but with a row for the transitions into each tag."""
    into = empty_rows(len(moves) - 1, moves)
    for row in range(len(moves)):
        transpose_row(moves, row, into)
    return into


@inlined
def transpose_row(moves: Array, row: int, into: Array) -> None:
    K = len(moves) - 2
    for j in range(0 if row >= K else K // LANES * LANES, moves.shape[1], LANES):
        store(into, row, j, load(moves, row, j))  # start, end, and the others' padding
    for i in range(np.uint64(K if row < K else 0)):
        into[row, i] = moves[i, row]


@inlined
def row_max(scores: Array, row: int) -> Any:
    tops = load_scores(scores, row, 0)
    for j in range(LANES, scores.shape[1], LANES):
        tops = maximum(tops, load_scores(scores, row, j))
    return max_of(tops)


@inlined
def multiply(
    vectors: Array, schedule: Array, step: int, matrix: Array, K: int, out: Array, best: bool
) -> None:
    """out[s] = vectors[schedule[step, s], :K] @ matrix[:K], for each stream s.

    With `best`, the product is Viterbi's: max takes the place of +, and + that of *.
    """
    P = matrix.shape[1]
    zero = filled(matrix, -np.inf if best else 0.0)
    if schedule.shape[1] == 1:
        for j in range(0, P, LANES):
            store(out, 0, j, zero)
        for i in range(K):
            weight = vectors[schedule[step, 0], i]
            for j in range(0, P, LANES):
                store(out, 0, j, _add_term(load(out, 0, j), weight, load(matrix, i, j), best))
        return

    for j in range(0, P, LANES):
        totals = (zero, zero, zero, zero, zero, zero, zero, zero)  # a register for each stream
        for i in range(K):
            entries = load(matrix, i, j)
            totals = (
                _add_term(totals[0], vectors[schedule[step, 0], i], entries, best),
                _add_term(totals[1], vectors[schedule[step, 1], i], entries, best),
                _add_term(totals[2], vectors[schedule[step, 2], i], entries, best),
                _add_term(totals[3], vectors[schedule[step, 3], i], entries, best),
                _add_term(totals[4], vectors[schedule[step, 4], i], entries, best),
                _add_term(totals[5], vectors[schedule[step, 5], i], entries, best),
                _add_term(totals[6], vectors[schedule[step, 6], i], entries, best),
                _add_term(totals[7], vectors[schedule[step, 7], i], entries, best),
            )
        for stream in range(STREAMS):
            store(out, stream, j, totals[stream])


@inlined
def _add_term(total: Any, weight: float, entries: Any, best: bool) -> Any:
    return maximum(entries + weight, total) if best else entries * weight + total
