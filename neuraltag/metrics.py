"""Scores from counts that add up, so that any split into batches gives the same result."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from operator import eq
from typing import Any, Self

from neuraltag.tags import Span, TagSet, fill_unknown, find_spans


@dataclass(frozen=True)
class Matches:
    """How many spans are in the gold data, were predicted, and both."""

    support: int
    predicted: int
    correct: int

    @property
    def precision(self) -> float:
        return _ratio(self.correct, self.predicted)

    @property
    def recall(self) -> float:
        return _ratio(self.correct, self.support)

    @property
    def f1(self) -> float:
        return _ratio(2 * self.correct, self.support + self.predicted)

    def to_dict(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in ("precision", "recall", "f1", "support")}


@dataclass(repr=False)
class Scores:
    """Word accuracy and, for span tasks, exact-match span scores as conlleval gives them.

    All are from 0 to 1. For plain labels the span scores are None.
    """

    has_spans: bool
    known_tags: Collection[str] | None = None
    unknown: str | None = None  # the gold tag of words that are not scored
    words: int = 0
    correct_words: int = 0
    unseen_tags: Counter[str] = field(default_factory=Counter)  # in gold, but not in `known_tags`
    _gold: Counter[str] = field(default_factory=Counter)
    _predicted: Counter[str] = field(default_factory=Counter)
    _correct: Counter[str] = field(default_factory=Counter)

    @classmethod
    def over(cls, tagset: TagSet) -> Self:
        return cls(tagset.has_spans, tagset.ids, tagset.unknown)

    def add(self, gold: Sequence[str], predicted: Sequence[str]) -> None:
        """Count one sentence."""
        self.add_words(gold, predicted)
        self.add_spans(gold, predicted)

    def add_words(self, gold: Sequence[str], predicted: Sequence[str]) -> None:
        self.words += len(gold) - gold.count(self.unknown)
        self.correct_words += sum(map(eq, gold, predicted))
        if self.known_tags is not None and gold != predicted:
            self.unseen_tags.update(
                tag for tag in gold if tag not in self.known_tags and tag != self.unknown
            )

    def add_spans(
        self, gold: Sequence[str], predicted: Sequence[str]
    ) -> tuple[set[Span], set[Span]]:
        """Gives the spans of each side. A span is judged on its known words, if it has any."""
        if not self.has_spans:
            return set(), set()
        unknown = {i for i, tag in enumerate(gold) if tag == self.unknown}
        gold = fill_unknown(gold, predicted, unknown) if unknown else gold
        wanted = _partly_known(find_spans(gold), unknown)
        found = wanted if gold == predicted else _partly_known(find_spans(predicted), unknown)
        for span in wanted:
            self._gold[span.label] += 1
            self._correct[span.label] += span in found
        for span in found:
            self._predicted[span.label] += 1
        return wanted, found

    @property
    def accuracy(self) -> float:
        return _ratio(self.correct_words, self.words)

    @property
    def overall(self) -> Matches:
        return Matches(self._gold.total(), self._predicted.total(), self._correct.total())

    @property
    def per_type(self) -> dict[str, Matches]:
        return {
            label: Matches(self._gold[label], self._predicted[label], self._correct[label])
            for label in sorted(self._gold | self._predicted)
        }

    @property
    def precision(self) -> float | None:
        return self.overall.precision if self.has_spans else None

    @property
    def recall(self) -> float | None:
        return self.overall.recall if self.has_spans else None

    @property
    def f1(self) -> float | None:
        return self.overall.f1 if self.has_spans else None

    @property
    def headline(self) -> tuple[str, float]:
        """The name and value of the score by which models are compared."""
        return ("f1", self.overall.f1) if self.has_spans else ("accuracy", self.accuracy)

    def describe_unseen(self) -> str:
        examples = ", ".join(repr(tag) for tag, _ in self.unseen_tags.most_common(5))
        return (
            f"{self.unseen_tags.total():,} of {self.words:,} words have a tag that training never "
            f"saw, and count as errors: {examples}{', ...' * (len(self.unseen_tags) > 5)}"
        )

    def to_dict(self) -> dict[str, Any]:
        result: dict[str, Any] = {"accuracy": self.accuracy, "words": self.words}
        if self.has_spans:
            result |= self.overall.to_dict()
            result["per_type"] = {label: m.to_dict() for label, m in self.per_type.items()}
        return result | {"unseen_tags": dict(self.unseen_tags)}

    def __repr__(self) -> str:
        names = ["accuracy", "precision", "recall", "f1"] if self.has_spans else ["accuracy"]
        return f"Scores({', '.join(f'{name}={getattr(self, name):.4f}' for name in names)})"


def _partly_known(spans: list[Span], unknown: set[int]) -> set[Span]:
    """The spans that have a word outside the unknown positions."""
    return {s for s in spans if not unknown.issuperset(range(*s[:2]))} if unknown else set(spans)


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else 0.0
