"""Which tags mark spans, and the spans that they mark.

Every scheme is read through one vocabulary of roles: B begins a span, I is inside one, E ends one,
S is a span of one word, and O is outside. BILOU and BMES only spell those roles differently.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

UNKNOWN = "?"  # stands for a tag that is not known, unless the data options name another marker
MAX_TAGS = 5000
SPAN_TAG = re.compile(r"O|[BIMELSU]-[^\s,]([^,]*\S)?")

_ROLES = {"B": "B", "I": "I", "M": "I", "E": "E", "L": "E", "S": "S", "U": "S"}


class Span(NamedTuple):
    start: int
    end: int  # one past the last word
    label: str


@lru_cache(maxsize=MAX_TAGS)
def parse(tag: str) -> tuple[str, str]:
    """A span tag's role and label."""
    prefix, _, label = tag.partition("-")
    return _ROLES.get(prefix, "O"), label


def spell(role: str, label: str) -> str:
    return f"{role}-{label}" if label else role


def are_span_tags(tags: Collection[str]) -> bool:
    """Whether these distinct tags mark spans, as `B-PER` or a bare `B`, `I`, `O` do."""
    if all(tag == "O" or tag in _ROLES for tag in tags):
        return set(tags) == {"O"} or ("B" in tags and not {"I", "M", "E"}.isdisjoint(tags))
    return all(SPAN_TAG.fullmatch(tag) for tag in tags)


def span_labels(tags: Iterable[str]) -> set[str]:
    return {parse(tag)[1] for tag in tags if tag != "O"}


def find_spans(tags: Sequence[str]) -> list[Span]:
    """The spans in tags of any scheme. As in conlleval, a stray `I-` opens a span."""
    spans = []
    start, current = 0, None
    for position, tag in enumerate(tags):
        if current is None and tag == "O":
            continue
        role, label = parse(tag)
        if current is not None and (role not in "IE" or label != current):
            spans.append(Span(start, position, current))
            current = None
        if current is None and role != "O":
            start, current = position, label
        if role in "ES":
            spans.append(Span(start, position + 1, label))
            current = None
    if current is not None:
        spans.append(Span(start, len(tags), current))
    return spans
