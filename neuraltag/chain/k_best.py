"""The k best paths on NumPy arrays, in O(T K^2 + k T K) time.

Read from its end, any path follows Viterbi's choices but for a few detours, and each detour has a
cost that does not depend on those still to come (Eppstein, 1998). So the next best path is always
one of those already found, with one more detour before its earliest.
"""

import numpy as np

from neuraltag.chain.compiling import kernel
from neuraltag.chain.rows import transpose
from neuraltag.chain.scores import Array
from neuraltag.chain.viterbi import Trellis, best_scores, best_source
from neuraltag.tags import IGNORE


@kernel
def k_best(
    k: int, emissions: Array, mask: Array, between: Array, start: Array, end: Array
) -> tuple[Array, Array, Array]:
    """Paths [B, k, T], how far each scores below the best [B, k], and `viterbi`'s check [B].

    Where there are fewer than k paths, the rest are all IGNORE, at a cost of inf.
    """
    B, T, _ = emissions.shape
    trellis = best_scores(emissions, mask, between, start, end)
    into = transpose(trellis.moves)
    paths, costs = np.full((B, k, T), IGNORE, np.int64), np.full((B, k), np.inf)
    for b in range(B):
        if trellis.found[b]:
            _search(trellis, into, b, paths[b], costs[b])
    return paths, costs, trellis.found


@kernel
def _search(trellis: Trellis, into: Array, b: int, paths: Array, costs: Array) -> None:
    (bounds, _, places, _), delta, _, _ = trellis
    k, T = paths.shape
    K = len(into) - 2
    # The best candidates so far, in order: the rank of the parent, and the detour's row and tag.
    detours = np.zeros((k, 3), np.int64)
    costs[0], detours[0, 1] = 0, bounds[b + 1]
    for rank in range(k):
        if costs[rank] == np.inf:
            return
        parent, turn, after = detours[rank, 0], detours[rank, 1], K + 1
        if rank:
            paths[rank] = paths[parent]
            paths[rank, places[turn] - b * T] = after = detours[rank, 2]
        for row in range(turn - 1, bounds[b] - 1, -1):
            best, top = best_source(delta, row, into, after)
            for tag in range(K):
                cost = costs[rank] + (top - (delta[row, tag] + into[after, tag]))
                if tag != best and cost < costs[k - 1]:
                    slot = k - 1
                    while costs[slot - 1] > cost:
                        costs[slot] = costs[slot - 1]
                        for field in range(3):
                            detours[slot, field] = detours[slot - 1, field]
                        slot -= 1
                    costs[slot] = cost
                    detours[slot, 0], detours[slot, 1], detours[slot, 2] = rank, row, tag
            paths[rank, places[row] - b * T] = after = best
