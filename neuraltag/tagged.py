"""What comes out of a tagger."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from typing import Any, Self


@dataclass(frozen=True, slots=True)
class Entity:
    """A labelled stretch of a text: `text == source[start:end]`."""

    text: str
    start: int
    end: int
    label: str
    probability: float  # that exactly these words form an entity with this label


@dataclass(frozen=True, slots=True)
class Tagging:
    """One way to tag a text."""

    tags: list[str]
    probability: float


@dataclass(frozen=True)
class TaggedText:
    """A text with its words, their tags, and the entities that the tags mark."""

    text: str
    words: list[str]
    tags: list[str]
    entities: list[Entity]
    sentences: list[slice] = field(repr=False)  # of the words, tags and offsets
    probabilities: list[float] | None = None  # of each word's tag, if they were asked for
    n_best: list[Tagging] | None = None  # likewise

    @cached_property
    def offsets(self) -> list[tuple[int, int]]:
        """The (start, end) of each word, in characters."""
        return locate(self.words, self.text)

    def to_dict(self) -> dict[str, Any]:
        result: dict[str, Any] = {"text": self.text, "words": self.words, "tags": self.tags}
        result["entities"] = [
            {
                "text": entity.text,
                "start": entity.start,
                "end": entity.end,
                "label": entity.label,
                "probability": entity.probability,
            }
            for entity in self.entities
        ]
        if self.probabilities is not None:
            result["probabilities"] = self.probabilities
        if self.n_best is not None:
            result["n_best"] = [{"tags": t.tags, "probability": t.probability} for t in self.n_best]
        return result

    def at_least(self, probability: float) -> Self:
        """Without the less probable entities, whose words are tagged O.

        The words' probabilities are left out, since they were those of other tags.
        """
        tags, kept = list(self.tags), []
        for entity in self.entities:
            if entity.probability >= probability:
                kept.append(entity)
            else:
                first = bisect_left(self.offsets, (entity.start,))
                stop = bisect_left(self.offsets, (entity.end, entity.end + 1))
                tags[first:stop] = ["O"] * (stop - first)
        return replace(self, tags=tags, entities=kept, probabilities=None)

    def segments(self) -> Iterator[tuple[str, str | None]]:
        """The whole text in order, as (stretch, label to show beside it or None)."""
        if self.entities or set(self.tags) <= {"O"}:
            marks = [(entity.start, entity.end, entity.label) for entity in self.entities]
        else:
            marks = [(*offsets, tag) for offsets, tag in zip(self.offsets, self.tags, strict=True)]
        done = 0
        for start, end, label in marks:
            yield self.text[done:start], None
            yield self.text[start:end], label
            done = end
        yield self.text[done:], None

    def to_html(self) -> str:
        """A paragraph with the entities, or plain labels, highlighted."""
        body = "".join(
            escape(text)
            if label is None
            else f"<mark>{escape(text)} <small><b>{escape(label)}</b></small></mark>"
            for text, label in self.segments()
        )
        return f'<p style="white-space: pre-wrap">{body}</p>'

    _repr_html_ = to_html


def locate(words: Iterable[str], text: str, end: int = 0) -> list[tuple[int, int]]:
    """The (start, end) of each word, from `end` on. A ValueError says that one is not there."""
    find = text.index
    return [(start := find(word, end), end := start + len(word)) for word in words]
