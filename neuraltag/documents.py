"""A text as the sentences that a model tags, and their answers put together again."""

from collections.abc import Sequence
from contextlib import suppress
from heapq import nsmallest
from itertools import pairwise
from math import inf, log, prod
from operator import itemgetter
from typing import Any, NamedTuple

from neuraltag.sentence import Sentence, link_documents
from neuraltag.tagged import Entity, TaggedText, Tagging, locate
from neuraltag.tags import Span, find_spans, to_tags
from neuraltag.text import Splitter

# What a model says of a sentence: tags, spans, and on request tags' probabilities and the n best.
Answer = tuple[list[str], list[tuple[Span, float]], list[float], list[Tagging]]
NO_WORDS: Answer = [], [], [], [Tagging([], 1.0)]


class Document(NamedTuple):
    text: str
    written: list[tuple[int, list[str]]]  # where each sentence starts, and its words
    sentences: list[Sentence]  # as the model sees them
    shown: list[list[int]] | None = None  # which of each one's words it sees, if not all


def to_document(source: str | Sentence, splitter: Splitter, has_spans: bool) -> Document:
    if isinstance(source, Sentence):
        sentences = [source] if source.words else []
        return Document(_text_of(source), [(0, source.words)] * len(sentences), sentences)
    written, shown = splitter.sentences(source), None
    rows = [words for _, words in written]
    if has_spans and (marks := splitter.hidden):  # a plain label cannot be left out
        shown = [[n for n, word in enumerate(words) if word.strip(marks)] for words in rows]
        rows = [[words[n] for n in own] for words, own in zip(rows, shown, strict=True)]
    sentences = [Sentence(splitter.respell(words)) for words in rows]
    link_documents(sentences)
    return Document(source, written, sentences, shown)


def _text_of(sentence: Sentence) -> str:
    """The text of the record that it came from, if its words are all there; or else the words."""
    fields = sentence.origin and sentence.origin.fields
    if fields and isinstance(text := fields.get("text"), str):
        with suppress(ValueError):
            locate(sentence.words, text)
            return text
    return " ".join(sentence.words)


def to_tagged(
    document: Document, answers: Sequence[Answer], probabilities: bool, n_best: int
) -> TaggedText:
    """From the answers for its sentences."""
    text = document.text
    if document.shown is not None:
        counts = (len(words) for _, words in document.written)
        answers = list(map(_with_hidden_words, answers, document.shown, counts))
    words: list[str] = []
    tags: list[str] = []
    entities, sentences = [], []
    for (place, own), (own_tags, spans, _, _) in zip(document.written, answers, strict=True):
        if spans:  # finding every word would take as long as tagging it
            offsets = locate(own[: spans[-1][0].end], text, place)
            for (first, stop, label), probability in spans:
                start, end = offsets[first][0], offsets[stop - 1][1]
                entities.append(Entity(text[start:end], start, end, label, probability))
        sentences.append(slice(len(words), len(words) + len(own)))
        words += own
        tags += own_tags
    shares = [share for answer in answers for share in answer[2]] if probabilities else None
    taggings = best_together([answer[3] for answer in answers], n_best) if n_best else None
    return TaggedText(text, words, tags, entities, sentences, shares, taggings)


def _with_hidden_words(answer: Answer, shown: list[int], count: int) -> Answer:
    """A word that the model did not see is in a span only if its neighbours on both sides are."""

    def placed(span: Span) -> Span:
        return Span(shown[span.start], shown[span.end - 1] + 1, span.label)

    def spread(tags: list[str]) -> list[str]:
        return to_tags(map(placed, find_spans(tags)), count)

    own_tags, spans, own_shares, taggings = answer
    tags, shares = spread(own_tags), [1.0] * count
    for (before, place), share in zip(pairwise([-1, *shown]), own_shares, strict=False):
        first = before + 1 if tags[before + 1] != "O" else place
        shares[first : place + 1] = [share] * (place + 1 - first)
    spans = [(placed(span), probability) for span, probability in spans]
    return tags, spans, shares, [Tagging(spread(t.tags), t.probability) for t in taggings]


def best_together(rankings: Sequence[list[Tagging]], n: int) -> list[Tagging]:
    """The n best ways to choose a tagging for each sentence, given the n best for each alone.

    Sentences are independent, so costs add up, and the n best of a text begin with one of the n
    best of its first sentences. The i-th of those, with the j-th of the next sentence, has
    i * j - 1 choices before it, which leaves only about n log n pairs to compare.
    """
    best: list[tuple[float, Any]] = [(0.0, None)]  # a cost, and the choices as a linked list
    for ranking in rankings:
        costs = [-log(each.probability) if each.probability else inf for each in ranking]
        pairs = (
            (cost + added, (choices, tagging))
            for i, (cost, choices) in enumerate(best, 1)
            for added, tagging in zip(costs[: n // i], ranking, strict=False)
        )
        best = nsmallest(n, pairs, key=itemgetter(0))
    return [_joined(choices) for _, choices in best]


def _joined(choices: Any) -> Tagging:
    parts: list[Tagging] = []
    while choices:
        choices, part = choices
        parts.append(part)
    tags = [tag for part in reversed(parts) for tag in part.tags]
    return Tagging(tags, prod((part.probability for part in reversed(parts)), start=1.0))
