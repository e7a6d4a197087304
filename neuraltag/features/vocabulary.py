"""Numbering many short strings at once, with no Python object for each."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from neuraltag.chain.compiling import kernel
from neuraltag.chain.scores import Array
from neuraltag.features.keys import EDGE, find, make_index

FIRST_ID = EDGE + 1
_ODD = np.uint64(0x2545F4914F6CDD1D)


class Slices(NamedTuple):
    """Strings as stretches of one text."""

    text: str
    codes: Array  # its code points
    starts: Array
    ends: Array

    @classmethod
    def of(cls, strings: Sequence[str]) -> Self:
        text, lengths = "".join(strings), np.fromiter(map(len, strings), np.int64, len(strings))
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        return cls(text, codes, lengths.cumsum() - lengths, lengths.cumsum())

    def distinct(self) -> list[str]:
        """In the order of their first occurrence."""
        firsts = np.sort(np.unique(_hash(*self[1:]), return_index=True)[1])
        stretches = zip(self.starts[firsts].tolist(), self.ends[firsts].tolist(), strict=True)
        return [self.text[start:end] for start, end in stretches]


class Vocabulary:
    """Knows strings by hashes of 63 bits, which among millions do not collide in practice."""

    def __init__(self, strings: Sequence[str]) -> None:
        _, self._slots = make_index(_hash(*Slices.of(strings)[1:]), 0)

    def ids(self, slices: Slices) -> Array:
        """From FIRST_ID, and 0 for a string that is not known."""
        return _ids(self._slots, _hash(*slices[1:]))


@kernel
def _hash(codes: Array, starts: Array, ends: Array) -> Array:
    hashes = np.empty(len(starts), np.int64)
    for n in range(len(starts)):
        state = np.uint64(ends[n] - starts[n])
        for place in range(starts[n], ends[n]):
            state = (state ^ (state >> np.uint64(29))) * _ODD + codes[place]
        hashes[n] = (state * _ODD) >> np.uint64(1)
    return hashes


@kernel
def _ids(slots: Array, hashes: Array) -> Array:
    ids = np.empty(len(hashes), np.int32)
    for n, key in enumerate(hashes):
        place = slots[find(slots, key), 1]
        ids[n] = 0 if place < 0 else FIRST_ID + place
    return ids
