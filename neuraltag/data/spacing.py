"""Where a sentence's words stood in its text, and which had white space after them."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

from neuraltag.sentence import Origin

_TEXT = ("# text =", "#text =")
_SPACE = re.compile(r"\s*")
_REACH = 50  # characters that may be skipped to find a word


def find_words(words: Sequence[str], text: str) -> list[tuple[int, int] | None]:
    """The (start, end) of each word, or None for one that the text spells differently."""
    offsets: list[tuple[int, int] | None] = []
    end = resumed = 0
    for word in words:
        if resumed <= end and (gap := _SPACE.match(text, end)):
            resumed = gap.end()
        start = text.find(word, end, resumed + len(word) + _REACH * (None in offsets[-1:]))
        if start >= 0:
            end = start + len(word)
        offsets.append((start, end) if start >= 0 else None)
    return offsets


def place_words(
    words: Sequence[str], text: object, spaces: Sequence[bool] | None
) -> tuple[str, list[tuple[int, int]]]:
    """The text if it has the words, or else one made of them; and the (start, end) of each."""
    if isinstance(text, str) and None not in (found := find_words(words, text)):
        return text, list(filter(None, found))
    gaps = [*(spaces or [True] * len(words))[:-1], False]
    pieces = [word + " " * gap for word, gap in zip(words, gaps, strict=True)]
    starts = accumulate(map(len, pieces), initial=0)
    return "".join(pieces), [(at, at + len(word)) for word, at in zip(words, starts, strict=False)]


class Spaces(Sequence[bool]):
    """Whether white space follows each word. Worked out on first use, since few ever ask."""

    def __init__(self, words: list[str], text: str | None, conllu_lines: Sequence[str] = ()):
        self._words, self._text, self._lines = words, text, conllu_lines

    def __getitem__(self, index: Any) -> Any:
        return self._found[index]

    def __len__(self) -> int:
        return len(self._words)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self[:] == list(other)

    @cached_property
    def _found(self) -> list[bool]:
        text = self._text
        if text is None or _marks_spaces(self._lines):
            return _from_misc(self._lines)
        chunks = text.split()
        if "".join(chunks) == "".join(self._words) and all(self._words):  # most, quickly
            ends = set(accumulate(map(len, chunks)))
            return list(map(ends.__contains__, accumulate(map(len, self._words))))
        offsets = find_words(self._words, text)
        return [not (at and text[at[1] : at[1] + 1].strip()) for at in offsets]


def spaces_of(words: list[str], origin: Origin) -> Spaces | None:
    """From a record's text, a `# text =` comment or SpaceAfter=No."""
    if origin.fields and isinstance(text := origin.fields.get("text"), str):
        return Spaces(words, text)
    for line in origin.markup:
        if line.startswith(_TEXT):
            return Spaces(words, line.partition("=")[2], origin.conllu_lines)
    lines = origin.conllu_lines
    return Spaces(words, None, lines) if lines and _marks_spaces(lines) else None


def _marks_spaces(conllu_lines: Sequence[str]) -> bool:
    return "SpaceAfter=No" in "\n".join(conllu_lines)


def _from_misc(conllu_lines: Sequence[str]) -> list[bool]:
    """The words of a range such as 1-2 stand together, and the range says what follows them."""
    spaces, last, after_range = [], "", True
    for line in conllu_lines:
        word_id = line.partition("\t")[0]
        has_space = "SpaceAfter=No" not in line
        if word_id.isdecimal():
            spaces.append(word_id == last and after_range if last else has_space)
            last = "" if word_id == last else last
        elif "-" in word_id and word_id[0].isdecimal():
            last, after_range = word_id.partition("-")[2], has_space
    return spaces
