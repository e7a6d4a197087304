"""The formats that have a record for each sentence or text: JSON, JSON Lines and Parquet."""

import io
from collections.abc import Iterator, Sequence
from typing import Any

from neuraltag.data.contents import TAGS, WORDS, Content
from neuraltag.data.json_records import json_line
from neuraltag.data.markup import format_value
from neuraltag.data.spacing import Spaces, place_words
from neuraltag.tags import find_spans


def tokens(contents: Sequence[Content]) -> Iterator[dict[str, Any]]:
    for content in contents:
        words, text = content.columns[WORDS], content.fields.get("text")
        record: dict[str, Any] = {
            {WORDS: "tokens", TAGS: "tags"}.get(name, name): cells
            for name, cells in content.columns.items()
        }
        if content.spaces is not None and Spaces(words, str(text)) != content.spaces:
            record["spaces"] = content.spaces
        if contents[0].starts_document or text is not None:
            record["document"] = content.document
        yield record | content.fields | record


def spans(contents: Sequence[Content]) -> Iterator[dict[str, Any]]:
    """In Prodigy's form. Sentences that were split from one text are joined again."""
    groups: list[list[Content]] = []
    for content in contents:
        last = groups[-1][-1] if groups else None
        is_piece = content.fields.keys() == {"text"} and len(content.columns) == 2
        if last and is_piece and last.document == content.document and "text" in last.fields:
            groups[-1].append(content)
        else:
            groups.append([content])
    for group in groups:
        first = group[0]
        others = {k: v for k, v in first.columns.items() if k not in (WORDS, TAGS)}
        record = _passage(group) | {"document": first.document}
        yield record | first.fields | others | record


def _passage(group: list[Content]) -> dict[str, Any]:
    texts: list[str] = []
    words: list[dict[str, Any]] = []
    marked, sents, shift = [], [], 0
    for content in group:
        own, spaces, before = content.columns[WORDS], content.spaces, len(words)
        text, offsets = place_words(own, content.fields.get("text"), spaces)
        if content is not group[-1] and text == text.rstrip() and (not spaces or spaces[-1]):
            text += " "
        for word, (start, end) in zip(own, offsets, strict=True):
            words.append(
                {"text": word, "start": shift + start, "end": shift + end, "id": len(words)}
            )
        for start, end, label in find_spans(content.columns[TAGS]):
            first, last = words[before + start], words[before + end - 1]
            span = {"start": first["start"], "end": last["end"], "label": label}
            marked.append(span | {"token_start": first["id"], "token_end": last["id"]})
        sents.append({"start": words[before]["start"], "end": words[-1]["end"]})
        texts.append(text)
        shift += len(text)
    record = {"text": "".join(texts), "spans": marked, "tokens": words}
    return record | ({"sents": sents} if len(sents) > 1 else {})


def as_json(records: Iterator[dict[str, Any]], as_list: bool) -> bytes:
    lines = (json_line(record).encode() for record in records)
    return b"[\n%b\n]\n" % b",\n".join(lines) if as_list else b"\n".join([*lines, b""])


def as_parquet(records: Iterator[dict[str, Any]]) -> bytes:
    """A field whose values have no one type is written as text."""
    import pyarrow
    from pyarrow import parquet

    rows, columns, file = list(records), {}, io.BytesIO()
    for key in dict.fromkeys(k for row in rows for k, value in row.items() if value is not None):
        values = [row.get(key) for row in rows]
        try:
            columns[key] = pyarrow.array(values)
            # Arrow has types that Parquet lacks, such as an object with no fields.
            parquet.write_table(pyarrow.table({key: columns[key][:0]}), io.BytesIO())
        except (pyarrow.ArrowException, OverflowError):
            columns[key] = pyarrow.array([v if v is None else format_value(v) for v in values])
    parquet.write_table(pyarrow.table(columns), file)
    return file.getvalue()
