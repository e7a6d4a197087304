"""What goes into a tagger."""

import gc
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby
from operator import attrgetter
from typing import Any, Self

from neuraltag.errors import DataError

MAX_WORDS = 100_000  # in a sentence

Surroundings = tuple[Sequence[list[str]], int]  # the sentences of a document, and a place in it


@dataclass(slots=True)
class Origin:
    """Where a sentence stands in its file, and what else the file says of it."""

    path: str
    line_numbers: Sequence[int]  # of each word, from 1
    conllu_lines: Sequence[str] = ()  # comments, ranges and empty nodes too, for writing back
    markup: Sequence[str] = ()  # its comments and -DOCSTART- lines
    fields: Mapping[str, Any] | None = None  # those of its record that hold no words or tags
    unit: str = "line"  # what `line_numbers` counts

    def place(self, position: int = 0) -> str:
        return f"{self.path}, {self.unit} {self.line_numbers[position]}"


@dataclass(slots=True)
class Sentence:
    """Words, with one tag each or with no tags at all, and any other columns by name or number."""

    words: list[str]
    tags: list[str] = field(default_factory=list)
    document: int = field(default=0, repr=False, compare=False)  # counted from 0 in each file
    origin: Origin | None = field(default=None, repr=False, compare=False)
    columns: Mapping[Any, Sequence[str]] | None = field(default=None, repr=False, compare=False)
    surroundings: Surroundings | None = field(default=None, repr=False, compare=False)
    spaces: Sequence[bool] | None = field(default=None, repr=False, compare=False)
    """Whether white space follows each word in the original text, if that is known."""

    def __post_init__(self) -> None:
        self.words = _strings(self.words, "words")
        if len(self.words) > MAX_WORDS:
            raise DataError(
                f"{self.place()}: a sentence has {len(self.words):,} words, and the limit is "
                f"{MAX_WORDS:,}. Split it, with a blank line in a file of columns."
            )
        if type(self.tags) is list and not self.tags:
            return
        self.tags = _strings(self.tags, "tags")
        if self.tags and len(self.tags) != len(self.words):
            raise DataError(
                f"{self.place()} has {len(self.words)} words but {len(self.tags)} tags."
            )

    @classmethod
    def unchecked(
        cls,
        words: list[str],
        tags: list[str],
        document: int,
        origin: Origin | None,
        columns: Mapping[Any, Sequence[str]] | None,
        spaces: Sequence[bool] | None,
    ) -> Self:
        """For readers, which make only lists of strings, and would be slowed by checking them."""
        new = cls.__new__(cls)
        new.words, new.tags, new.document, new.origin = words, tags, document, origin
        new.columns, new.surroundings, new.spaces = columns, None, spaces
        if len(words) > MAX_WORDS:
            new.__post_init__()
        return new

    def place(self, position: int = 0) -> str:
        """Where a word is, for a message."""
        if self.origin:
            return self.origin.place(position)
        return f"The sentence that starts {' '.join(self.words[:6])!r}"


def _strings(values: Any, name: str) -> list[str]:
    try:
        if type(values) is list or not isinstance(values, str | Mapping):
            strings = values if type(values) is list else list(values)
            "".join(strings)  # the quickest check that each is a string
            return strings
    except TypeError:
        pass
    raise DataError(f"A sentence's {name} must be a list of strings, not {values!r:.60}.")


def link_documents(sentences: Iterable[Sentence]) -> None:
    """Let each of one file's or one text's sentences know its neighbours in its document."""
    for _, members in groupby(sentences, attrgetter("document")):
        document: list[list[str]] = []
        for sentence in members:
            sentence.surroundings = document, len(document)
            document.append(sentence.words)


@contextmanager
def collector_paused(wanted: bool = True) -> Iterator[None]:
    """Sentences are many objects with no cycles. Collections take a third of a reader's time."""
    pause = wanted and gc.isenabled()
    if pause:
        gc.disable()
    try:
        yield
    finally:
        if pause:
            gc.enable()
