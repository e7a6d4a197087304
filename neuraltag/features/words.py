"""Words as ids, with their characters."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from neuraltag.features.base import (
    Featurizer,
    Inputs,
    distinct_words,
    look_up,
    number,
    pad,
    word_mask,
)
from neuraltag.features.batching import batch_by_size, round_up
from neuraltag.sentence import Sentence

NGRAM = 5
MAX_PADDING = 256  # positions in a batch for tagging: about what it costs to start another
_EDGE = " "  # stands before and after a word's characters
_DIGIT = re.compile(r"\d")


def fold(word: str) -> str:
    """The form under which a word is embedded. Its characters still show its case."""
    return _DIGIT.sub("0", word.lower())


@dataclass
class CharacterFeaturizer(Featurizer):
    """Ids and character n-grams for each of a batch's U distinct words."""

    words: list[str]  # folded
    characters: list[str]
    vector_words: list[str]  # those with a pretrained vector

    def __post_init__(self) -> None:
        self._word_ids = number(self.words, first=1)
        self._character_ids = number(self.characters, first=1)
        self._vector_ids = number(self.vector_words, first=1)

    def __call__(self, sentences: Sequence[Sentence]) -> Inputs:
        words, places = distinct_words(sentences)
        mask = word_mask(sentences)
        vectors = [self._vector_ids.get(w) or self._vector_ids.get(w.lower(), 0) for w in words]
        ngrams, owners = self._ngrams(words)
        return {
            "words": look_up(self._word_ids, list(map(fold, words))),  # [U]
            "vectors": np.array(vectors),  # [U]
            "ngrams": ngrams,  # [C, NGRAM] one around each character of each word
            "ngram_words": owners,  # [C] indices into U
            "places": pad(places, mask),  # [B, T] indices into U
            "lengths": mask.sum(1),  # [B]
        }

    def batches(self, sentences: Sequence[Sentence], states: int) -> list[list[int]]:
        """Any number of short sentences: the more there are, the more often a word recurs."""
        return batch_by_size(self.sizes(sentences), len(sentences), max_padding=MAX_PADDING)

    def _ngrams(self, words: list[str]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Words lie end to end and are not padded, so a very long one costs only its own length."""
        edge = _EDGE * (NGRAM // 2)
        ids = look_up(self._character_ids, edge + edge.join(w or _EDGE for w in words) + edge)
        owners = np.repeat(np.arange(len(words)), [len(word) or 1 for word in words])
        firsts = np.arange(len(owners)) + owners * len(edge)
        # A few n-grams come twice, which changes no word's strongest.
        rows = np.arange(round_up(len(owners), share=8)) % len(owners)
        return ids[firsts[rows, None] + np.arange(NGRAM)], owners[rows]


def known_characters(words: Counter[str]) -> list[str]:
    """The characters seen more than once. The others train the embedding of an unknown one."""
    counts = Counter(chain.from_iterable(word * min(count, 2) for word, count in words.items()))
    return sorted({_EDGE} | {character for character, count in counts.items() if count > 1})
