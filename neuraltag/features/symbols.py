"""Words as the symbols that an HMM emits."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np

from neuraltag.features.base import UNKNOWN, Featurizer, Inputs, number, pad, split_known, word_mask
from neuraltag.features.spelling import shape
from neuraltag.sentence import Sentence

LONGEST_SUFFIX = 5
RARE = 10  # words seen at most so often resemble the unknown ones


@dataclass
class SymbolFeaturizer(Featurizer):
    """A known word is its own symbol. Another is the narrowest class that fits it, or UNKNOWN."""

    classes: list[str]  # a shape and a suffix, each after its wider classes; symbols from 1
    words: list[str]  # the symbols after those

    is_light = True

    def __post_init__(self) -> None:
        self._class_ids = number(self.classes, first=1)
        self._word_ids = number(self.words, first=1 + len(self.classes))

    @classmethod
    def from_counts(cls, counts: Counter[str]) -> Self:
        """Each word also stands for itself in other cases, which then need no class."""
        rare = Counter(chain.from_iterable(_classes(w) for w, n in counts.items() if n <= RARE))
        cases = (map(case, counts) for case in (str.lower, str.capitalize, str.upper))
        return cls(
            [c for c, n in rare.items() if n > 1], list(dict.fromkeys(chain(counts, *cases)))
        )

    def __len__(self) -> int:
        return 1 + len(self.classes) + len(self.words)

    def __call__(self, sentences: Sequence[Sentence]) -> Inputs:
        symbols, new = split_known(sentences, self._word_ids, len(self))
        found = np.array(
            [self._word_ids.get(word) or self.class_of(word) for word in new], np.int64
        )
        symbols[symbols >= len(self)] = found[symbols[symbols >= len(self)] - len(self)]
        return {"symbols": pad(symbols, word_mask(sentences))}

    def class_of(self, word: str) -> int:
        found = UNKNOWN
        for name in _classes(word):
            if name not in self._class_ids:
                break
            found = self._class_ids[name]
        return found

    def wider_classes(self) -> list[int]:
        """For UNKNOWN and each class, the one whose suffix is a letter shorter."""
        parts = (name.rpartition("\t") for name in self.classes)
        wider = (self._class_ids[f"{form}\t{s[1:]}"] if s else UNKNOWN for form, _, s in parts)
        return [UNKNOWN, *wider]


def _classes(word: str) -> Iterator[str]:
    """From the widest to the narrowest."""
    form, ending = shape(word), word.lower()[-LONGEST_SUFFIX:].replace("\t", " ")
    return (f"{form}\t{ending[start:]}" for start in range(len(ending), -1, -1))
