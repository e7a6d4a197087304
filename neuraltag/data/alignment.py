"""From spans of characters to a tag for each word."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from neuraltag.data.table import Finding, Record
from neuraltag.tags import Span, to_tags

Offsets = list[tuple[int, int]]  # the (start, end) of each word

_MISCOUNTED = re.compile("\r\n|[\U00010000-\U0010ffff]")
_REACH = 1000  # characters, either way, in which a span's own text is looked for


class Annotation(NamedTuple):
    start: int
    end: int
    label: str
    quote: str | None = None  # the span's text, if the export repeats it

    def __str__(self) -> str:
        return f"the {self.label:.40} span ({self.start}, {self.end})"


class Passage(NamedTuple):
    text: str
    sentences: list[Offsets]
    may_cut: bool  # the words are our own splitting, and not the annotator's


class Aligned(NamedTuple):
    text: str  # with the white space after it, so that a passage's join up to the whole
    words: list[str]
    tags: list[str]
    spaces: list[bool]


def align(
    passage: Passage, spans: list[Annotation], record: Record, findings: list[Finding]
) -> Iterator[Aligned]:
    """The passage's sentences. Two that a span runs across become one."""
    text, words = passage.text, list(chain.from_iterable(passage.sentences))
    fitted = []
    for given, recounted in zip(spans, _recounted(spans, text, words), strict=True):
        span = _on_its_quote(recounted, text)
        if not span.start <= span.end or span.start > len(text):
            raise record.error(f"{span} does not lie in the text, of {len(text)} characters.")
        span, problem = _fit(span, passage, words)
        if problem is None and given.quote and given.quote.strip() != _covered(given, text).strip():
            problem = f"should cover {given.quote!r:.40}; read as ({span.start}, {span.end})"
        elif problem is None and recounted != given:
            problem = f"is counted as in a browser; read as ({span.start}, {span.end})"
        if problem:
            message = f"{given}, on {_covered(given, text)!r:.40}, {problem}."
            findings.append(record.finding("misaligned", message))
        if span.start < span.end:
            fitted.append(span)
    kept = _without_overlaps(fitted, len(text), record, findings)

    words = _cut(words, [edge for span in kept for edge in span[:2]])
    found = [Span(*_reached(span, words), span.label) for span in kept]
    tags = to_tags(found, len(words))
    inside = {index for start, end, _ in found for index in range(start + 1, end)}
    firsts = {bisect_left(words, (sentence[0][0],)) for sentence in passage.sentences}
    for first, last in pairwise([*sorted(firsts - inside), len(words)]):
        start, end = words[first][0] if first else 0, words[last][0] if last < len(words) else None
        own = words[first:last]
        spaces = [not text[b : b + 1].strip() for _, b in own]
        yield Aligned(text[start:end], [text[a:b] for a, b in own], tags[first:last], spaces)


def _covered(span: Annotation, text: str) -> str:
    return text[span.start : span.end]


def _recounted(spans: list[Annotation], text: str, words: Offsets) -> list[Annotation]:
    """Browsers count an emoji as two characters, and may count a CRLF as one.

    Such a count is taken only if it puts every span on whole words, and Python's does not.
    """
    if not (spans and _MISCOUNTED.search(text)):
        return spans
    starts, ends = ({word[side] for word in words} for side in (0, 1))
    for emoji, crlf in (0, 0), (1, 0), (0, -1), (1, -1):
        counts, shifts = [0], [0]  # the browser's count after each such character, and its excess
        for match in _MISCOUNTED.finditer(text):
            shifts.append(shifts[-1] + (crlf if match[0] == "\r\n" else emoji))
            counts.append(match.end() + shifts[-1])
        edges = [[at - shifts[bisect_right(counts, at) - 1] for at in span[:2]] for span in spans]
        if all(start in starts and end in ends for start, end in edges):
            return [s._replace(start=a, end=b) for s, (a, b) in zip(spans, edges, strict=True)]
    return spans


def _on_its_quote(span: Annotation, text: str) -> Annotation:
    """A span that repeats its text is at the nearest place that has it."""
    quote = (span.quote or "").strip()
    if not quote or quote == _covered(span, text).strip():
        return span
    before = text.rfind(quote, max(span.start - _REACH, 0), span.start + len(quote))
    after = text.find(quote, span.start, span.start + _REACH + len(quote))
    starts = [start for start in (before, after) if start >= 0]
    if not starts:
        return span
    start = min(starts, key=lambda start: abs(start - span.start))
    return span._replace(start=start, end=start + len(quote))


def _reached(span: Annotation, words: Offsets) -> tuple[int, int]:
    """The first word that the span touches, and one past the last."""
    first = bisect_right(words, span.start, key=lambda word: word[1])
    return first, bisect_left(words, (span.end,))


def _fit(span: Annotation, passage: Passage, words: Offsets) -> tuple[Annotation, str | None]:
    """The span less white space at its ends, or else its nearest fit; and what was wrong."""
    first, last = _reached(span, words)
    if first >= last or span.start == span.end:
        return span._replace(end=span.start), "covers no word, and is left out"
    start, end = max(span.start, words[first][0]), min(span.end, words[last - 1][1])
    problem = "runs past the end of the text" if span.end > len(passage.text) else None
    whole = passage.text[words[first][0] : words[last - 1][1]]
    if end - start == len(whole):
        return span._replace(start=start, end=end), problem
    if passage.may_cut:
        problem = f"is part of {whole!r:.40}, which is split there"
        return span._replace(start=start, end=end), problem
    if last - first > 1 and words[first + 1][0] - start < start - words[first][0]:
        first += 1
    if last - first > 1 and end - words[last - 2][1] < words[last - 1][1] - end:
        last -= 1
    span = span._replace(start=words[first][0], end=words[last - 1][1])
    nearest = f"({span.start}, {span.end}), {_covered(span, passage.text)!r:.40}"
    return span, f"is off the given tokens; read as the nearest fit, {nearest}"


def _without_overlaps(
    spans: list[Annotation], length: int, record: Record, findings: list[Finding]
) -> list[Annotation]:
    """The longer span wins; then the earlier in the text; then the earlier in the record."""
    kept, taken = [], bytearray(length)
    for span in sorted(spans, key=lambda span: (span.start - span.end, span.start)):
        # Those already kept are no shorter, so any that overlaps this one covers one of its ends.
        if taken[span.start] or taken[span.end - 1]:
            findings.append(record.finding("overlap", f"{span} overlaps one at least as long."))
        else:
            taken[span.start : span.end] = b"\1" * (span.end - span.start)
            kept.append(span)
    return sorted(kept, key=lambda span: span.start)


def _cut(words: Offsets, edges: list[int]) -> Offsets:
    """The words, split at those of the sorted edges that fall inside them."""
    pieces: Offsets = []
    for start, end in words:
        inner = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        pieces += pairwise([start, *dict.fromkeys(inner), end])
    return pieces
