"""What a comparison with gold tags gives."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from neuraltag.analysis.reliability import Reliability
from neuraltag.metrics import Scores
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


@dataclass(repr=False)
class Analysis:
    """Scores, the confusions between tags, span errors by kind and, for a model, calibration."""

    scores: Scores
    mode: Literal["conlleval", "strict", "accuracy"]  # the last is for plain labels
    scheme: str | None  # in which the gold tags were written
    confusion: Counter[tuple[str, str]] = field(default_factory=Counter)  # gold, predicted
    errors: dict[str, list[Mistake]] = field(default_factory=lambda: {kind: [] for kind in KINDS})
    reliability: Reliability = field(default_factory=Reliability)  # empty without a model

    def add_spans(self, gold: Sentence, predicted: Sequence[str]) -> None:
        """Count one sentence, whose span tags are IOB2."""
        wanted, found = self.scores.add_spans(gold.tags, predicted)
        if wanted != found:
            for kind, span in _sort_errors(wanted, found):
                self.errors[kind].append(Mistake(gold, span))

    def add_words(self, gold: Sequence[str], predicted: Sequence[str]) -> None:
        self.scores.add_words(gold, predicted)
        pairs = zip(gold, predicted, strict=True)
        self.confusion.update(pair for pair in pairs if pair[0] != self.scores.unknown)

    @property
    def calibration_error(self) -> float | None:
        return self.reliability.error

    def to_dict(self) -> dict[str, Any]:
        result = self.scores.to_dict() | {"mode": self.mode}
        if self.scores.has_spans:
            result["scheme"] = self.scheme
            result["errors"] = {kind: len(mistakes) for kind, mistakes in self.errors.items()}
        result["calibration_error"] = self.calibration_error
        result["calibration"] = [own._asdict() for own in self.reliability.bins]
        confusion: dict[str, dict[str, int]] = {}
        for (gold, predicted), count in sorted(self.confusion.items()):
            confusion.setdefault(gold, {})[predicted] = count
        return result | {"confusion": confusion}

    def __repr__(self) -> str:
        return f"Analysis({self.scores!r}, mode={self.mode!r})"


def _sort_errors(wanted: set[Span], found: set[Span]) -> Iterator[tuple[str, Span]]:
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
