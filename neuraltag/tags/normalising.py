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
from neuraltag.tags.partial import count_known, is_settled
from neuraltag.tags.schemes import Move, find_scheme, is_legal, to_iob2, to_scheme
from neuraltag.tags.spans import MAX_TAGS, UNKNOWN, find_spans, parse, spell
from neuraltag.tags.spelling import are_meant_as_span_tags, find_slips


class Survey(NamedTuple):
    sentences: list[Sentence]  # with span tags as IOB2
    scheme: Scheme | None  # as they were written; None for plain labels
    repairs: list[tuple[str, str]]  # the place of each ill-formed span, and a message


def normalise(sentences: Iterable[Sentence], unknown: str | None = None) -> list[Sentence]:
    """The sentences with span tags as IOB2, and plain labels and unknown tags as they are."""
    return survey(sentences, unknown).sentences


def survey(
    sentences: Iterable[Sentence],
    unknown: str | None = None,
    scheme: Scheme | None = None,
    in_place: bool = False,
) -> Survey:
    """As `normalise`, with the scheme and the repairs. In IO, `PER` may stand for `I-PER`.

    A tag's IOB2 form depends only on the tag before it. So each distinct pair of neighbours, a
    move, is judged once, however long the corpus is.
    """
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
    """The moves counted, with an O around each sentence; and the index of each step's move."""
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


def _repairs(sentence: Sentence, scheme: Scheme, marker: str) -> Iterator[tuple[str, str]]:
    tags = ["O" if tag == marker else tag for tag in sentence.tags]
    right = to_scheme(tags, scheme)
    for start, end, _ in find_spans(tags):
        if tags[start:end] != right[start:end] and is_settled((start, end), sentence.tags, marker):
            parts = tags, sentence.words, right
            written, words, read = (" ".join(part[start:end]) for part in parts)
            message = f"{written:.60} on {words!r:.60} is not {scheme.upper()}; read as {read:.60}."
            yield sentence.place(start), message


def _iob2_of_second(move: Move, marker: str, i_may_open: bool) -> str:
    """An `I-` after an unknown tag goes on with a span, unless the scheme lets it open one too."""
    before, tag = move
    role, label = parse(tag)
    if tag == marker or (before == marker and role in "IE"):
        return marker if tag == marker or i_may_open else spell("I", label)
    return to_iob2(["O" if before == marker else before, tag])[1]
