"""From records of texts with character spans to records of words with tags."""

from collections.abc import Iterator, Sequence
from typing import Any

from neuraltag.config.data import ReadOptions
from neuraltag.data.alignment import Annotation, Offsets, Passage, align
from neuraltag.data.spacing import find_words
from neuraltag.data.table import DOCUMENT_HEADINGS, Finding, Record, heading
from neuraltag.data.tool_exports import holds_spans, parse_edges, parse_span
from neuraltag.errors import DataError, suggest
from neuraltag.tags import UNKNOWN
from neuraltag.text import Splitter

_TEXT_KEYS = ["text", "sentence", "content", "data"]
_SPAN_KEYS = ["spans", "entities", "ents", "label", "labels", "annotations"]
_TOKEN_KEYS = ["tokens", "words"]


def find_keys(records: Sequence[Record], options: ReadOptions) -> tuple[str | None, str | None]:
    """The fields of the text and of the spans."""
    texts = {heading(k): k for r in records for k, v in r.values.items() if isinstance(v, str)}
    given = heading(str(options.word_column))
    text_key = next((texts[key] for key in [given, *_TEXT_KEYS] if key in texts), None)
    layers = sorted({k for r in records for k, v in r.values.items() if holds_spans(v)})
    if options.tag_column in layers:
        return text_key, str(options.tag_column)
    if len(layers) > 1 and text_key:
        raise DataError(
            f"{records[0].path}: {' and '.join(map(repr, layers))} each hold spans. "
            "Set tag_column to the one to use."
        )
    if isinstance(options.tag_column, str) and layers and text_key:
        advice = suggest(options.tag_column, layers)
        raise DataError(f"{records[0].path} has no spans in {options.tag_column!r}. {advice}")
    lists = {k for r in records for k, v in r.values.items() if v == [] or _is_nested(v)}
    return text_key, next(iter(layers or [key for key in _SPAN_KEYS if key in lists]), None)


def _is_nested(value: Any) -> bool:
    return isinstance(value, list) and isinstance(value[0], list | dict)


def to_sentences(
    records: Sequence[Record],
    text_key: str,
    span_key: str | None,
    unknown: str | None,
    findings: list[Finding],
) -> Iterator[Record]:
    """A record of words and tags for each sentence. A text's first keeps its other fields."""
    splitter = Splitter()
    documents: dict[object, int] = {}
    for index, record in enumerate(records):
        fields = dict(record.values)
        text, given = fields.pop(text_key, None), fields.pop(span_key or "", None) or []
        if not isinstance(text, str):
            raise record.error(f"expected a text under {text_key!r}.")
        spans = _spans(given, record, findings)
        supplied = _supplied_words(fields, text, record)
        passage = Passage(text, supplied or splitter.split(text), may_cut=not supplied)
        # Prodigy's yes-or-no view asks about one span, and says nothing of the other words.
        outside = (unknown or UNKNOWN) if fields.get("_view_id") == "ner" else "O"
        name = next((str(fields[key]) for key in DOCUMENT_HEADINGS if key in fields), index)
        document = documents.setdefault(name, len(documents))
        for sentence in align(passage, spans, record, findings):
            tags = [outside if tag == "O" else tag for tag in sentence.tags]
            values: dict[str, Any] = {"tokens": sentence.words, "tags": tags, "text": sentence.text}
            values |= {"spaces": sentence.spaces, "document": document}
            yield record._replace(values=values | fields | values)
            fields = {}


def _spans(given: Any, record: Record, findings: list[Finding]) -> list[Annotation]:
    spans = []
    for span in given if isinstance(given, list) else [given]:
        if not (found := parse_span(span)):
            raise record.error(f"expected a span's start, end and label, not {span!r:.80}.")
        if isinstance(span, dict) and span.get("answer") in ("reject", "ignore"):
            findings.append(record.finding("rejected", f"{found[0]} was not accepted."))
        else:
            spans += found
    return spans


def _supplied_words(fields: dict[str, Any], text: str, record: Record) -> list[Offsets]:
    """The sentences of a record that has its own tokens, which are taken out of its fields."""
    keys = [key for key in _TOKEN_KEYS if isinstance(fields.get(key), list)]
    tokens = fields.pop(keys[0]) if keys else []
    if all(isinstance(token, str) for token in tokens):
        located = find_words(tokens, text)
    else:
        located = [_edges_of_token(token, text) for token in tokens]
    words: Offsets = []
    for token, edges in zip(tokens, located, strict=True):
        start, end = edges or (-1, -1)
        if not (words[-1][1] if words else 0) <= start <= end <= len(text):
            raise record.error(f"the token {token!r:.60} is not at its place in the text.")
        is_spacy_token = isinstance(token, dict) and "ws" in token  # which may be white space
        if text[start:end].strip() or not is_spacy_token:
            words.append((start, end))
    starts = {str(sentence.get("start")) for sentence in record.objects(fields.pop("sents", []))}
    sentences: list[Offsets] = []
    for word in words:
        if not sentences or str(word[0]) in starts:
            sentences.append([])
        sentences[-1].append(word)
    return sentences


def _edges_of_token(token: Any, text: str) -> tuple[int, int] | None:
    """None if they do not fit its own text, which may differ in case, or by a mark as in ##ing."""
    match token:
        case [start, end] | {"start": start, "end": end} if edges := parse_edges(start, end):
            covered = text[edges[0] : edges[1]].strip()
            own = token.get("text", covered) if isinstance(token, dict) else covered
            return edges if covered.casefold() in str(own).casefold() else None
    return None
