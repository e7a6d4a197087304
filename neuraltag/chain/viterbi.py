"""Viterbi on NumPy arrays, in O(T K^2) time and O(T K) memory."""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from neuraltag.chain import rows
from neuraltag.chain.compiling import inlined, kernel
from neuraltag.chain.scores import Array
from neuraltag.chain.simd import LANES, bits, filled, load, load_scores, max_of, maximum, store
from neuraltag.tags import IGNORE


class Trellis(NamedTuple):
    packing: rows.Packing
    delta: Array  # [N, P] the best score of a path that ends in each tag, less the row's best
    moves: Array  # [K + 2, P] between, start and end
    found: Array  # [B] whether some path has a finite score, and no score is NaN


@kernel
def viterbi(
    emissions: Array, mask: Array, between: Array, start: Array, end: Array
) -> tuple[Array, Array]:
    """The best paths [B, T], and whether each has a finite score [B]."""
    B, T, K = emissions.shape
    packing, delta, moves, found = best_scores(emissions, mask, between, start, end)
    bounds, sentences, places, schedule = packing
    paths = np.full(B * T, IGNORE, np.int64)
    into, is_transposed = rows.empty_rows(K + 1, moves), np.zeros(K + 2, np.bool_)
    # No back-pointers are kept: along one path they cost only O(K) a word to find again.
    for step in range(len(schedule) - 2, -1, -1):
        for stream in range(schedule.shape[1]):
            row = schedule[step, stream]
            if row < len(places):
                after = K + 1 if row + 1 == bounds[sentences[row] + 1] else paths[places[row + 1]]
                if not is_transposed[after]:  # a short batch meets few of a large set's tags
                    rows.transpose_row(moves, after, into)
                    is_transposed[after] = True
                paths[places[row]] = best_source(delta, row, into, after)[0]
    return paths.reshape(B, T), found


@kernel
def best_scores(emissions: Array, mask: Array, between: Array, start: Array, end: Array) -> Trellis:
    """delta[t, j] = emissions[t, j] + max_i (delta[t-1, i] + between[i, j])"""
    B, T, K = emissions.shape
    scores = emissions.reshape(B * T, K)
    packing = rows.pack(mask)
    bounds, sentences, places, schedule = packing
    moves = rows.stack(between, start, end)
    delta, reach = rows.empty_rows(len(places), scores), rows.empty_rows(rows.STREAMS, scores)
    P = delta.shape[1]
    found = np.ones(B, np.bool_)
    for i in range(K + 2):
        if _has_nan(moves, i):
            found[:] = False

    for step in range(len(schedule) - 1):
        rows.multiply(delta, schedule, step - 1, moves, K if step else 0, reach, True)
        for stream in range(schedule.shape[1]):
            row = schedule[step, stream]
            if row == len(places):
                continue
            b, tops = sentences[row], filled(delta, -np.inf)
            for j in range(0, P, LANES):
                before = load(moves, K, j) if row == bounds[b] else load(reach, stream, j)
                store(delta, row, j, before + load_scores(scores, places[row], j))
                tops = maximum(tops, load(delta, row, j))
            top = max_of(tops)
            for j in range(0, P, LANES):  # small scores stay precise, however long the sentence
                store(delta, row, j, load(delta, row, j) - top)
            if _has_nan(delta, row):
                found[b] = False
            if row + 1 == bounds[b + 1]:
                found[b] &= np.isfinite(best_source(delta, row, moves, K + 1)[1])
    return Trellis(packing, delta, moves, found)


@inlined
def best_source(delta: Array, row: int, into: Array, after: int) -> tuple[int, float]:
    """The first of the best tags at `row` from which to go on to `after`, and its score."""
    tops = filled(delta, -np.inf)
    for j in range(0, delta.shape[1], LANES):
        tops = maximum(load(delta, row, j) + load(into, after, j), tops)
    top = max_of(tops)
    for j in range(0, delta.shape[1] if top > -np.inf else 0, LANES):
        matches = bits(load(delta, row, j) + load(into, after, j) == top)
        if matches:
            return j + trailing_zeros(matches), top
    return 0, top


@inlined
def _has_nan(matrix: Array, row: int) -> bool:
    numbers = every = 2**LANES - 1
    for j in range(0, matrix.shape[1], LANES):
        numbers &= bits(load(matrix, row, j) == load(matrix, row, j))
    return bool(numbers != every)
