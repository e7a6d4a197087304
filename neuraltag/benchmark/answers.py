"""Predictions beside the gold tags, broken down in several ways.

A plain label is taken as a span of one word. F1 is then accuracy, so one count serves both tasks.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from neuraltag.metrics import Matches, Scores
from neuraltag.sentence import Sentence
from neuraltag.tags import Span, TagSet, find_spans

Group = TypeVar("Group", bound=Hashable)


class Answer(NamedTuple):
    words: list[str]
    gold: set[Span]
    predicted: set[Span]

    def counts(self) -> tuple[int, int]:
        """This sentence's share of the numerator and the denominator of F1."""
        return 2 * len(self.gold & self.predicted), len(self.gold) + len(self.predicted)


class Confusion(NamedTuple):
    gold: str | None
    predicted: str | None
    has_other_bounds: bool


class Mistake(NamedTuple):
    words: list[str]
    gold: Span | None
    predicted: Span | None


def judge(sentence: Sentence, predicted: Sequence[str], scores: Scores) -> Answer:
    """Count a sentence in the scores, and give the spans that were counted."""
    gold = sentence.tags
    scores.add_words(gold, predicted)
    if scores.has_spans:
        return Answer(sentence.words, *scores.add_spans(gold, predicted))
    known = [i for i, tag in enumerate(gold) if tag != scores.unknown]
    return Answer(
        sentence.words, *({Span(i, i + 1, t[i]) for i in known} for t in (gold, predicted))
    )


def span_texts(sentences: Iterable[Sentence], tagset: TagSet) -> set[tuple[str, ...]]:
    """The words of each entity, or for plain labels each word."""
    if not tagset.has_spans:
        return {(word,) for sentence in sentences for word in sentence.words}
    return {tuple(s.words[start:end]) for s in sentences for start, end, _ in find_spans(s.tags)}


def matches_by(
    group: Callable[[tuple[str, ...], str], Group], answers: Iterable[Answer]
) -> dict[Group, Matches]:
    """The matches in each group of spans. `group` is given a span's words and its label."""
    gold, predicted, correct = Counter[Group](), Counter[Group](), Counter[Group]()
    for words, wanted, found in answers:
        for counter, spans in (gold, wanted), (predicted, found), (correct, wanted & found):
            counter.update(group(tuple(words[start:end]), label) for start, end, label in spans)
    return {key: Matches(gold[key], predicted[key], correct[key]) for key in gold | predicted}


def find_mistakes(answers: Iterable[Answer]) -> dict[Confusion, list[Mistake]]:
    """The commonest confusion first. A missed span is paired with a wrong one that overlaps it."""
    mistakes = defaultdict(list)
    for words, gold, predicted in answers:
        wrong = sorted(predicted - gold)
        for missed in sorted(gold - predicted):
            found = next((s for s in wrong if s.start < missed.end and missed.start < s.end), None)
            if found:
                wrong.remove(found)
                confusion = Confusion(missed.label, found.label, missed[:2] != found[:2])
            else:
                confusion = Confusion(missed.label, None, False)
            mistakes[confusion].append(Mistake(words, missed, found))
        for found in wrong:
            mistakes[Confusion(None, found.label, False)].append(Mistake(words, None, found))
    return dict(sorted(mistakes.items(), key=lambda item: -len(item[1])))
