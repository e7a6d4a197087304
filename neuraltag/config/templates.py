"""Feature templates. `suffix3@-1 shape` joins the last word's suffix to this word's shape."""

import re
from collections.abc import Collection
from typing import NamedTuple

from neuraltag.errors import suggest

DEFAULT = [
    *("bias", "word", "lower", "shape"),
    *("prefix1", "prefix2", "prefix3", "prefix4"),
    *("suffix1", "suffix2", "suffix3", "suffix4", "suffix5"),
    *("lower@-2", "lower@-1", "lower@1", "lower@2"),
    *("shape@-1", "shape@1", "suffix3@-1", "suffix3@1"),
    *("lower@-1 lower", "lower lower@1", "shape@-1 shape shape@1"),
]
SPELLING = re.compile(r"bias|word|lower|shape|(prefix|suffix)[1-9]")
_PART = re.compile(r"(\w+)(?:@([-+]?\d{1,2}))?")


class Part(NamedTuple):
    attribute: str
    offset: int

    def __str__(self) -> str:
        return f"{self.attribute}@{self.offset}" if self.offset else self.attribute


PREVIOUS_TAG = Part("tag", -1)


def parse(template: str, names: Collection[str]) -> list[Part]:
    """The parts of a template, which may also use these names of columns and word lists."""
    parts = []
    for text in template.split() or [""]:
        if not (match := _PART.fullmatch(text)):
            raise ValueError(f"{template!r} is no template. Write one like 'lower@-1 suffix3'")
        part = Part(match[1], int(match[2] or 0))
        if not (part == PREVIOUS_TAG or part.attribute in names or SPELLING.fullmatch(match[1])):
            known = ["bias", "word", "lower", "shape", "prefix3", "suffix3", "tag@-1", *names]
            advice = suggest(part.attribute, known).rstrip(".")
            raise ValueError(f"The template {template!r} has the unknown part {text!r}. {advice}")
        parts.append(part)
    return parts
