"""Words as the symbols that an HMM emits."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

from neuraltag.features.base import (
    UNKNOWN,
    Featurizer,
    Inputs,
    clean,
    count_words,
    look_up,
    number,
    pad,
    sentence_bounds,
    split_known,
    word_mask,
)
from neuraltag.features.spelling import outline
from neuraltag.sentence import Sentence

LONGEST_SUFFIX = 4
RARE = 10  # words seen at most so often resemble the unknown ones


@dataclass
class SymbolFeaturizer(Featurizer):
    """A known word is its own symbol. Another is the narrowest class that fits it, or UNKNOWN."""

    classes: list[str]  # an outline and a suffix, each after its wider classes; symbols from 1
    words: list[str]  # the symbols after those
    lowered: list[str]  # words whose capital, at a sentence's start, says nothing

    is_light = True

    def __post_init__(self) -> None:
        self._class_ids = number(self.classes, first=1)
        self._word_ids = ids = number(self.words, first=1 + len(self.classes))
        self._at_start = np.arange(len(self))
        self._at_start[look_up(ids, self.lowered)] = look_up(ids, [*map(str.lower, self.lowered)])

    @classmethod
    def fit(cls, sentences: Sequence[Sentence]) -> Self:
        """Each word also stands for itself in other cases, which then need no class."""
        counts = count_words(sentences)
        rare = Counter(chain.from_iterable(_classes(w) for w, n in counts.items() if n <= RARE))
        cases = (map(case, counts) for case in (str.lower, str.capitalize, str.upper))
        words = list(dict.fromkeys(chain(counts, *cases)))
        counts.subtract(clean(sentence.words[0]) for sentence in sentences)
        lowered = [word for word in words if counts.get(word.lower(), 0) > counts.get(word, 0)]
        return cls([name for name, n in rare.items() if n > 1], words, lowered)

    def __len__(self) -> int:
        return 1 + len(self.classes) + len(self.words)

    def __call__(self, sentences: Sequence[Sentence]) -> Inputs:
        return {"symbols": pad(self.symbols(sentences), word_mask(sentences))}

    def symbols(self, sentences: Sequence[Sentence]) -> NDArray[np.int64]:
        """Those of the running words."""
        symbols, new = split_known(sentences, self._word_ids, len(self))
        is_new = symbols >= len(self)
        found = np.array([self._word_ids.get(w) or self.class_of(w) for w in new], np.int64)
        symbols[is_new] = found[symbols[is_new] - len(self)]
        starts = sentence_bounds(sentences)[:-1]
        symbols[starts] = self._at_start[symbols[starts]]
        return symbols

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
    form, ending = outline(word), word.lower()[-LONGEST_SUFFIX:].replace("\t", " ")
    return (f"{form}\t{ending[start:]}" for start in range(len(ending), -1, -1))
