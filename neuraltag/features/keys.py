"""Features as 64-bit keys: making them from templates, and finding them among the known ones."""

from typing import NamedTuple

import numpy as np

from neuraltag.chain.compiling import inlined, kernel
from neuraltag.chain.scores import Array

EDGE = 1  # the value of any attribute before and after a sentence; 0 is one that is not known
NO_KEY = -1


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
        for n in range(bounds[b], bounds[b + 1]):
            for template in range(len(bases)):
                keys[n, template] = bases[template]
            for p in range(len(parts)):
                other = n + parts[p, 2]
                value = values[other, parts[p, 1]] if bounds[b] <= other < bounds[b + 1] else EDGE
                keys[n, parts[p, 0]] += value * parts[p, 3]
    return keys


@kernel
def make_index(keys: Array) -> Array:
    """A hash table whose slots hold a key and its place among the keys."""
    size = 2
    while size < 2 * len(keys):
        size *= 2
    index = np.full((size, 2), NO_KEY)
    for place, key in enumerate(keys):
        slot = _find(index, key)
        index[slot, 0], index[slot, 1] = key, place
    return index


@kernel
def look_up(index: Array, mask: Array, keys: Array, strengths: Array) -> Bags:
    """The known ones among the keys [N, width]. Strengths are for the last columns; else 1."""
    starts = np.zeros(mask.size + 1, np.int32)
    ids, found = np.empty(keys.size, np.int32), np.empty(keys.size, np.float32)
    n, count, weighted = 0, 0, keys.shape[1] - strengths.shape[1]
    for position, live in enumerate(mask.flat):
        for k in range(keys.shape[1] if live else 0):
            ids[count] = index[_find(index, keys[n, k]), 1]
            found[count] = 1 if k < weighted else strengths[n, k - weighted]
            count += ids[count] != NO_KEY
        n += live
        starts[position + 1] = count
    return Bags(starts, ids[:count], found[:count])


@inlined
def _find(index: Array, key: int) -> int:
    """The key's slot, or else the empty one where it belongs."""
    slot = (key * 0x2545F4914F6CDD1D >> 32) & (len(index) - 1)
    while index[slot, 0] != key and index[slot, 0] != NO_KEY:
        slot = (slot + 1) & (len(index) - 1)
    return slot
