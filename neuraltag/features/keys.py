"""Features as 64-bit keys: making them, finding the known ones, and summing their weights."""

from typing import NamedTuple

import numpy as np

from neuraltag.chain.compiling import inlined, kernel
from neuraltag.chain.scores import Array
from neuraltag.chain.simd import LANES, filled, load_scores, prefetch, store_within

EDGE = 1  # the value of any attribute before and after a sentence; 0 is one that is not known
NO_KEY = -1
AHEAD = np.uint64(48)  # rows to fetch early: a large table is mostly out of the cache


class Bags(NamedTuple):
    """The features of each of a batch's B * T positions, as `embedding_bag` takes them."""

    starts: Array  # [B * T + 1]
    ids: Array
    strengths: Array


@kernel
def make_keys(values: Array, bounds: Array, bases: Array, parts: Array) -> Array:
    """[N, templates]: a template's base, plus each of its parts' values times their multipliers.

    Values are [N, attributes]. A part is (template, attribute, offset, multiplier).
    """
    keys = np.empty((len(values), len(bases)), np.int64)
    for b in range(len(bounds) - 1):
        into, own = keys[bounds[b] : bounds[b + 1]], values[bounds[b] : bounds[b + 1]]
        for n in range(len(own)):
            for template in range(len(bases)):
                into[n, template] = bases[template]
        for p in range(len(parts)):
            column, attribute = np.uint64(parts[p, 0]), np.uint64(parts[p, 1])
            offset, multiplier = parts[p, 2], parts[p, 3]
            for n in range(len(own)):
                other = np.uint64(n + offset)  # so that one before the start is huge
                into[n, column] += multiplier * (
                    own[other, attribute] if other < len(own) else EDGE
                )
    return keys


@kernel
def make_index(keys: Array, direct: int) -> tuple[Array, Array]:
    """The place of each key: in an array for those under `direct`, and else in a hash table.

    The array keeps frequent words' features together, so it seldom misses the cache.
    """
    size, hashed = 2, np.sum(keys >= direct)
    while size < 3 * hashed:
        size *= 2
    places, slots = np.full(direct, NO_KEY, np.int32), np.full((size, 2), NO_KEY)
    for place, key in enumerate(keys):
        if key < direct:
            places[key] = place
        else:
            slot = find(slots, key)
            slots[slot, 0], slots[slot, 1] = key, place
    return places, slots


@kernel
def look_up(places: Array, slots: Array, mask: Array, keys: Array, strengths: Array) -> Bags:
    """The known ones among the keys [N, width]. Strengths are for the last columns; else 1."""
    every = np.empty(keys.shape, np.int32)
    for k in range(keys.shape[1]):  # a template at a time, so that its branch is predictable
        for n in range(len(keys)):
            key = np.uint64(keys[n, k])
            if key < len(places):
                every[n, k] = places[key]
            else:
                prefetch(slots, _home(slots, keys[min(n + 16, len(keys) - 1), k]), 0)
                every[n, k] = slots[find(slots, keys[n, k]), 1]

    starts = np.zeros(mask.size + 1, np.int32)
    ids, found = np.empty(keys.size, np.int32), np.empty(keys.size, np.float32)
    n, count, weighted = 0, np.uint64(0), keys.shape[1] - strengths.shape[1]
    for position, live in enumerate(mask.ravel()):
        for k in range(keys.shape[1] if live else 0):
            ids[count] = every[n, k]
            found[count] = 1 if k < weighted else strengths[n, k - weighted]
            count += np.uint64(every[n, k] != NO_KEY)
        n += live
        starts[position + 1] = count
    return Bags(starts, ids[:count], found[:count])


@kernel
def add_up(table: Array, starts: Array, ids: Array, strengths: Array) -> Array:
    """For each bag, the sum of its rows of the table, as `embedding_bag` gives it."""
    K, last = table.shape[1], np.uint64(len(ids) - 1)
    sums = np.empty((len(starts) - 1, K), np.float32)
    for n in range(len(sums)):
        for j in range(0, K, 2 * LANES):  # two vectors of tags in one pass over the bag
            low = high = filled(table, 0)
            for k in range(np.uint64(starts[n]), np.uint64(starts[n + 1])):
                ahead = ids[min(k + AHEAD, last)]
                prefetch(table, ahead, j)
                low = load_scores(table, ids[k], j) * strengths[k] + low
                if j + LANES < K:
                    prefetch(table, ahead, j + LANES)
                    high = load_scores(table, ids[k], j + LANES) * strengths[k] + high
            store_within(sums, n, j, low)
            store_within(sums, n, j + LANES, high)
    return sums


@inlined
def find(slots: Array, key: int) -> int:
    """The key's slot, or else the empty one where it belongs."""
    slot = _home(slots, key)
    while slots[slot, 0] != key and slots[slot, 0] != NO_KEY:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@inlined
def _home(slots: Array, key: int) -> int:
    return (key * 0x2545F4914F6CDD1D >> 32) & (len(slots) - 1)
