"""A text as the sentences that a model tags, and their answers put together again."""

from collections.abc import Sequence
from contextlib import suppress
from heapq import nsmallest
from math import inf, log, prod
from operator import itemgetter
from typing import Any, NamedTuple

from neuraltag.sentence import Sentence, link_documents
from neuraltag.tagged import Entity, TaggedText, Tagging, locate
from neuraltag.tags import Span
from neuraltag.text import Splitter

# What a model says of a sentence: tags, spans, and on request tags' probabilities and the n best.
Answer = tuple[list[str], list[tuple[Span, float]], list[float], list[Tagging]]


class Document(NamedTuple):
    text: str
    written: list[tuple[int, list[str]]]  # where each sentence starts, and its words
    sentences: list[Sentence]  # as the model sees them; none is empty


def to_document(source: str | Sentence, splitter: Splitter) -> Document:
    if isinstance(source, Sentence):
        sentences = [source] if source.words else []
        return Document(_text_of(source), [(0, source.words)] * len(sentences), sentences)
    written = splitter.sentences(source)
    sentences = [Sentence(splitter.respell(words)) for _, words in written]
    link_documents(sentences)
    return Document(source, written, sentences)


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
