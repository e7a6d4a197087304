"""Texts with character spans, as doccano, Prodigy, Label Studio and spaCy export them."""

from collections.abc import Iterator, Sequence
from typing import Any

from neuraltag.config.data import ReadOptions
from neuraltag.data.alignment import Annotation, Offsets, Passage, align
from neuraltag.data.spacing import locate
from neuraltag.data.table import DOCUMENT_HEADINGS, Finding, Record, heading
from neuraltag.errors import DataError, suggest
from neuraltag.tags import UNKNOWN
from neuraltag.text import Splitter

_TEXT_KEYS = ["text", "sentence", "content", "data"]
_SPAN_KEYS = ["spans", "entities", "ents", "label", "labels", "annotations"]
_TOKEN_KEYS = ["tokens", "words"]


def accepted(records: Sequence[Record], findings: list[Finding]) -> Iterator[Record]:
    """Those that their annotator did not reject, each with its text and spans at the top."""
    # Label Studio's JSON-MIN and CSV have a record for each annotation of a task.
    lasts = {str(r.values.get("id")): r for r in records if _is_flat_annotation(r)}
    for record in records:
        values = record.values
        is_bare = lasts and "id" in values and not any(map(_holds_spans, values.values()))
        if _is_flat_annotation(record) and lasts[str(values["id"])] is not record:
            findings.append(record.finding("rejected", "a later annotation of the task is used."))
        elif is_bare and not _is_flat_annotation(record):
            findings.append(record.finding("rejected", "the task was never annotated."))
        elif values.get("answer") in ("reject", "ignore"):
            findings.append(record.finding("rejected", f"its answer is {values['answer']!r}."))
        elif isinstance(values.get("data"), dict):
            yield from _label_studio_task(record, findings)
        elif isinstance(values.get("spans"), dict):  # spaCy's named groups
            others = {key: value for key, value in values.items() if key != "spans"}
            yield record._replace(values=values["spans"] | others)
        else:
            yield record


def _is_flat_annotation(record: Record) -> bool:
    values = record.values
    return bool(values.get("annotation_id")) and {"id", "annotator"} <= values.keys()


def _label_studio_task(record: Record, findings: list[Finding]) -> Iterator[Record]:
    """Of several annotations, the one marked as ground truth, or else the last."""
    values = dict(record.values)
    data, given = values.pop("data"), values.pop("annotations", None) or values.get("completions")
    done = [item for item in record.objects(given) if not item.get("was_cancelled")]
    if not done:
        findings.append(record.finding("rejected", "the task was skipped, or never annotated."))
        return
    chosen = max(reversed(done), key=lambda item: bool(item.get("ground_truth")))
    if len(done) > 1:
        which = "the ground truth" if chosen.get("ground_truth") else "the last"
        findings.append(record.finding("rejected", f"of {len(done)} annotations, {which} is used."))
    results = record.objects(chosen.get("result"))
    spans, others = [], []
    for item in results:
        value, is_span = item.get("value"), item.get("type") == "labels"
        if is_span and isinstance(value, dict) and not value.get("labels"):
            findings.append(record.finding("rejected", f"{value!r:.60} was given no label."))
        elif is_span or _annotations(value):
            spans.append(value)
        else:
            others.append(item)
    if others:
        values["results"] = others
    texts = [key for key, value in data.items() if isinstance(value, str)]
    data = {"text": data[texts[0]]} if len(data) == len(texts) == 1 else data
    data = {key: value for key, value in data.items() if not _holds_spans(value)}
    yield record._replace(values=values | data | {"spans": spans})


def find_keys(records: Sequence[Record], options: ReadOptions) -> tuple[str | None, str | None]:
    """The fields of the text and of the spans."""
    texts = {heading(k): k for r in records for k, v in r.values.items() if isinstance(v, str)}
    given = heading(str(options.word_column))
    text_key = next((texts[key] for key in [given, *_TEXT_KEYS] if key in texts), None)
    layers = sorted({k for r in records for k, v in r.values.items() if _holds_spans(v)})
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


def _holds_spans(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and bool(_annotations(value[0]))


def _annotations(span: Any) -> list[Annotation]:
    """One for each of a span's labels; none if it is no span."""
    match span:
        case (
            [start, end, label]
            | {"start": start, "end": end, "labels": label}
            | {"start": start, "end": end, "label": label}
            | {"start": start, "end": end, "type": label}
            | {"start": start, "end": end, "entity": label}
            | {"start": start, "end": end, "entity_group": label}
            | {"span": [start, end], "type": label}
            | {"start_offset": start, "end_offset": end, "label": label}
        ) if all(str(offset).removesuffix(".0").isdecimal() for offset in (start, end)):
            quote = span.get("text") if isinstance(span, dict) else None
            labels = label if isinstance(label, list) else [label]
            if all(type(item) in (str, int) and str(item).strip() for item in labels):
                at = (int(min(float(offset), 2**62)) for offset in (start, end))
                found = Annotation(next(at), next(at), "", quote if type(quote) is str else None)
                return [found._replace(label=str(item).strip()) for item in labels]
    return []


def to_sentences(
    records: Sequence[Record],
    keys: tuple[str, str | None],
    unknown: str | None,
    findings: list[Finding],
) -> Iterator[Record]:
    """A record of words and tags for each sentence. A text's first keeps its other fields."""
    text_key, span_key = keys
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
        if not (found := _annotations(span)):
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
    spelt = all(isinstance(token, str) for token in tokens)
    words: Offsets = []
    for token, at in zip(tokens, locate(tokens, text) if spelt else tokens, strict=True):
        match at:
            case (int(start), int(end)) | {"start": int(start), "end": int(end)} if (
                (words[-1][1] if words else 0) <= start <= end <= len(text)
            ):
                if spelt or "ws" not in token or text[start:end].strip():  # spaCy's may be blank
                    words.append((start, end))
            case _:
                raise record.error(f"the token {token!r:.60} is not at its place in the text.")
    starts = {str(sentence.get("start")) for sentence in record.objects(fields.pop("sents", []))}
    sentences: list[Offsets] = []
    for word in words:
        if not sentences or str(word[0]) in starts:
            sentences.append([])
        sentences[-1].append(word)
    return sentences
