"""The splitter of a model: its habits, and the sentences and words that they make of a text."""

from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from itertools import pairwise
from operator import iadd
from typing import Any, Self, TypeVar

from neuraltag.sentence import Sentence
from neuraltag.tagged import locate
from neuraltag.text.habits import Habits
from neuraltag.text.sentences import SentenceCutter
from neuraltag.text.words import WordCutter, straighten

MEMO_ENTRIES, MEMO_CHARACTERS = 2**16, 24

Answer = TypeVar("Answer")


class Splitter(Habits):
    """How a model's raw text is split. Its fields are saved with the model."""

    @classmethod
    def fit(cls, sentences: Sequence[Sentence]) -> Self:
        """The splitter that best matches these training sentences."""
        from neuraltag.text.learning import learn  # its patterns would slow a tagger's start

        return cls(**dict(learn(sentences)))

    def sentences(self, text: str) -> list[tuple[int, list[str]]]:
        """Where each sentence starts, and its words as written. Only white space is left out."""
        cut, found = self._cut_chunk, []
        for start, end in pairwise(self._cut_text(text)):
            words: list[str] = reduce(iadd, map(cut, text[start:end].split()), [])
            if words:
                last = words[-1]
                if last != "." and last.find(".") == len(last) - 1 and self.unit == "word":
                    words[-1:] = last[:-1], "."  # an abbreviation's dot is the full stop too
                found.append((start, words))
        return found

    def split(self, text: str) -> list[list[tuple[int, int]]]:
        """For each sentence, the (start, end) of each word."""
        return [locate(words, text, start) for start, words in self.sentences(text)]

    def respell(self, words: list[str]) -> list[str]:
        """The words as the training data would have written them."""
        if not (self.lower_case or self.spellings or self.contractions):
            return words
        shown = list(map(self._respell, words))
        # Only a sentence's start explains a capital, and not if a name goes on, as in Al Pacino.
        if self.contractions and len(words) > 1 and words[0].istitle() and words[1].islower():
            first = self.contractions.get(straighten(shown[0]).lower())
            shown[0] = first.capitalize() if first else shown[0]
        return shown

    def __reduce__(self) -> tuple[Any, ...]:
        return self.model_validate, (self.model_dump(),)  # less what it remembers of texts

    @cached_property
    def _cut_text(self) -> SentenceCutter:
        return SentenceCutter(self)

    @cached_property
    def _cut_chunk(self) -> Callable[[str], list[str]]:
        return _Memo(WordCutter(self)).__getitem__

    @cached_property
    def _respell(self) -> Callable[[str], str]:
        return _Memo(self._respell_word).__getitem__

    def _respell_word(self, word: str) -> str:
        word = word.lower() if self.lower_case else word
        word = self.contractions.get(straighten(word), word)
        for character, spelling in self.spellings.items():
            word = word.replace(character, spelling)
        return word


class _Memo(dict[str, Answer]):
    """A function's answers for short strings. `lru_cache` would keep paragraphs of Chinese."""

    def __init__(self, function: Callable[[str], Answer]) -> None:
        self._function = function

    def __missing__(self, key: str) -> Answer:
        answer = self._function(key)
        if len(key) <= MEMO_CHARACTERS:
            if len(self) >= MEMO_ENTRIES:
                self.clear()
            self[key] = answer
        return answer
