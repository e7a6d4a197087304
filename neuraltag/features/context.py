"""Features that take more than the word: other columns, word lists, and the user's function."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np

from neuraltag.errors import DataError
from neuraltag.features.base import clean
from neuraltag.sentence import Sentence

LARGEST = 1e18  # so that its square is a float32
Function = Callable[[list[Any], int], Mapping[str, Any]]


def column_of(sentence: Sentence, column: int | str) -> list[str]:
    cells = None if sentence.columns is None else sentence.columns.get(column)
    if cells is None or len(cells) != len(sentence.words):
        raise DataError(
            f"{sentence.place()}: the model reads the column {column!r}, which is missing here, or "
            "holds the tags. Give a file that has it, or Sentence(words, columns={...})."
        )
    return [clean(str(cell)) for cell in cells]


class WordList:
    """Phrases, matched in any case and however their words are split."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases = {_fold(phrase) for phrase in phrases} - {""}
        self._longest = max(map(len, self._phrases), default=0)

    def mark(self, words: list[str]) -> list[str]:
        """B or I at the words of the longest matches, from the left, and O elsewhere."""
        folded, marks = list(map(_fold, words)), ["O"] * len(words)
        start = 0
        while start < len(words):
            text, end = "", start
            for stop in range(start, len(words) if folded[start] else 0):
                if len(text := text + folded[stop]) > self._longest:
                    break
                end = stop + 1 if text in self._phrases else end
            marks[start:end] = ["B", *"I" * (end - start - 1)][: end - start]
            start = max(end, start + 1)
        return marks


def _fold(text: str) -> str:
    return "".join(clean(text).casefold().split())


def call(
    function: Function, sentence: Sentence, columns: Iterable[int | str]
) -> Iterator[dict[str, float]]:
    """For each word, its features' names and strengths, by CRFsuite's rules."""
    others = [column_of(sentence, column) for column in columns]
    rows = list(zip(sentence.words, *others, strict=True))
    for position in range(len(rows)):
        given, features = function(rows, position), {}
        if not isinstance(given, Mapping):
            raise DataError(f"model.function must return a dict, not {given!r:.60}.")
        for name, value in given.items():
            if isinstance(value, str):
                features[f"{name}={value}"] = 1.0
            elif not (isinstance(value, Real | np.bool_) and abs(float(value)) < LARGEST):
                raise DataError(
                    f"{sentence.place(position)}: model.function gave {value!r:.40} for {name!r}. "
                    "A feature is a string, a boolean or a number under 1e18."
                )
            elif value:
                features[str(name)] = float(value)
        yield features
