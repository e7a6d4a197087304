"""From tags as people wrote them to IOB2, with an account of what had to be repaired."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neuraltag.config.data import Scheme
from neuraltag.errors import DataError
from neuraltag.sentence import Sentence
from neuraltag.tags.schemes import Move, find_scheme, is_legal, to_iob2, to_scheme
from neuraltag.tags.spans import (
    MAX_TAGS,
    UNKNOWN,
    are_meant_as_span_tags,
    count_known,
    find_slips,
    find_spans,
    parse,
    spell,
)


class Repair(NamedTuple):
    place: str
    message: str


class Survey(NamedTuple):
    sentences: list[Sentence]  # with span tags as IOB2
    scheme: Scheme | None  # as they were written; None for plain labels
    repairs: list[Repair]  # one for each ill-formed span


def normalise(sentences: Iterable[Sentence], unknown: str | None = None) -> list[Sentence]:
    """The sentences with span tags as IOB2, and plain labels and unknown tags as they are."""
    return survey(sentences, unknown).sentences


def survey(
    sentences: Iterable[Sentence],
    unknown: str | None = None,
    scheme: Scheme | None = None,
    in_place: bool = False,
) -> Survey:
    """As `normalise`, with the scheme and the repairs. In IO, `PER` may stand for `I-PER`."""
    sentences, marker = list(sentences), unknown or UNKNOWN
    moves, path = _trace(sentences)
    written = Counter({"O": -len(sentences)})
    for (_, tag), count in moves.items():
        written[tag] += count
    counts = count_known(+written, unknown)
    if len(counts) > MAX_TAGS:
        raise DataError(
            f"{sentences[0].place()}: there are {len(counts):,} distinct tags, and the limit is "
            f"{MAX_TAGS:,}. Is tag_column the right column?"
        )
    if not are_meant_as_span_tags(counts):
        if scheme is None or counts.keys() <= {marker}:
            return Survey(sentences, None, [])
        if scheme != "io":
            raise DataError(
                f"{sentences[0].place()}: tags like {list(counts)[:3]} are not {scheme.upper()}. "
                "Leave out scheme, or set it to io to make a span of each run of one label."
            )
        inside = {tag: tag if tag in ("O", marker) else spell("I", tag) for tag in written}
        sentences = [replace(s, tags=[inside[tag] for tag in s.tags]) for s in sentences]
        moves, path = _trace(sentences)
    elif slips := find_slips(counts):
        sentence = next(s for s in sentences if not slips.keys().isdisjoint(s.tags))
        position, tag = next((i, tag) for i, tag in enumerate(sentence.tags) if tag in slips)
        raise DataError(f"{sentence.place(position)}: the tag {tag!r:.60} {slips[tag]}")

    known = Counter({move: count for move, count in moves.items() if marker not in move})
    scheme = scheme or find_scheme(known)
    repairs = []
    if illegal := {move for move in known if not is_legal(move, scheme)}:
        faulty = (s for s in sentences if not illegal.isdisjoint(pairwise(["O", *s.tags, "O"])))
        repairs = [repair for s in faulty for repair in _repairs(s, scheme, marker)]
    i_may_open = scheme in ("io", "iob1")
    becomes = [_iob2_of_second(move, marker, i_may_open) for move in moves]
    if becomes != [tag for _, tag in moves]:
        sentences = sentences if in_place else [replace(s) for s in sentences]
        tags, start = np.array(becomes, object)[path].tolist(), 0
        for sentence in sentences:
            sentence.tags = tags[start : start + len(sentence.tags)]
            start += len(sentence.tags) + 1
    return Survey(sentences, scheme, repairs)


def _trace(sentences: Sequence[Sentence]) -> tuple[Counter[Move], NDArray[np.intp]]:
    """The moves, with an O before and after each sentence; and which of them each step makes."""
    tags = ["O"]
    for sentence in sentences:
        if not isinstance(sentence, Sentence) or len(sentence.tags) != len(sentence.words):
            raise DataError(f"Expected a Sentence with words and tags, not {sentence!r:.80}.")
        tags += sentence.tags
        tags.append("O")
    numbers: defaultdict[str, int] = defaultdict(itertools.count().__next__)
    ids = np.fromiter(map(numbers.__getitem__, tags), np.int64, len(tags))
    names, steps = list(numbers), ids[:-1] * len(numbers) + ids[1:]
    codes, counts = np.unique(steps, return_counts=True)
    moves = ((names[code // len(names)], names[code % len(names)]) for code in codes.tolist())
    return Counter(dict(zip(moves, counts.tolist(), strict=True))), codes.searchsorted(steps)


def _repairs(sentence: Sentence, scheme: Scheme, marker: str) -> Iterator[Repair]:
    tags = ["O" if tag == marker else tag for tag in sentence.tags]
    right = to_scheme(tags, scheme)
    for start, end, _ in find_spans(tags):
        around = sentence.tags[max(start - 1, 0) : end + 1]
        if tags[start:end] != right[start:end] and marker not in around:
            parts = tags, sentence.words, right
            written, words, read = (" ".join(part[start:end]) for part in parts)
            message = f"{written:.60} on {words!r:.60} is not {scheme.upper()}; read as {read:.60}."
            yield Repair(sentence.place(start), message)


def _iob2_of_second(move: Move, marker: str, i_may_open: bool) -> str:
    """An `I-` after an unknown tag goes on with a span, unless the scheme lets it open one too."""
    before, tag = move
    role, label = parse(tag)
    if tag == marker or (before == marker and role in "IE"):
        return marker if tag == marker or i_may_open else spell("I", label)
    return to_iob2(["O" if before == marker else before, tag])[1]


def to_partial_scheme(tags: list[str], scheme: Scheme, marker: str) -> list[str]:
    """IOB2 tags in a scheme. A span that goes on after an unknown tag does not open there."""
    opened = [
        spell("B", parse(after)[1]) if tag == marker and parse(after)[0] == "I" else tag
        for tag, after in pairwise([*tags, "O"])
    ]
    pairs = zip(tags, to_scheme(opened, scheme), strict=True)
    return [marker if old == marker else new for old, new in pairs]


def fill_unknown(gold: Sequence[str], predicted: Sequence[str], unknown: set[int]) -> list[str]:
    """IOB2 gold tags, with the predicted ones at the unknown positions as far as they fit."""
    filled = [predicted[i] if i in unknown else tag for i, tag in enumerate(gold)]
    last_known = np.maximum.accumulate([0 if i in unknown else i for i in range(len(gold))])
    for i in sorted(unknown - {len(gold) - 1}, reverse=True):
        role, label = parse(filled[i + 1])
        inside = spell("B", label), spell("I", label)
        if role == "I" and filled[i] not in inside:
            filled[i] = inside[gold[last_known[i]] in inside]
    return filled
