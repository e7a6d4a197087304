"""Span errors by kind."""

from collections.abc import Iterator
from typing import NamedTuple

from neuraltag.sentence import Sentence
from neuraltag.tags import Span

KINDS = {
    "boundary": "Gold spans found with other edges",
    "type": "Gold spans found with the right edges but another type",
    "missed": "Gold spans that no prediction touches",
    "spurious": "Predictions that touch no gold span",
}


class Mistake(NamedTuple):
    sentence: Sentence
    span: Span  # the gold one, unless it is spurious

    @property
    def place(self) -> str:
        return self.sentence.place(self.span.start)

    @property
    def text(self) -> str:
        return " ".join(self.sentence.words[self.span.start : self.span.end])


def sort_errors(wanted: set[Span], found: set[Span]) -> Iterator[tuple[str, Span]]:
    """A kind for each gold span that was not found, and for each spurious prediction."""
    edges = {span[:2] for span in found}
    in_gold, in_found = ({i for s in spans for i in range(*s[:2])} for spans in (wanted, found))
    for span in sorted(wanted - found):
        if span[:2] in edges:
            yield "type", span
        else:
            yield "missed" if in_found.isdisjoint(range(*span[:2])) else "boundary", span
    for span in sorted(found - wanted):
        if in_gold.isdisjoint(range(*span[:2])):
            yield "spurious", span
