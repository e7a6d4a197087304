"""What doccano, Prodigy, Label Studio and spaCy export: their spans, and which records to trust."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from neuraltag.data.alignment import Annotation
from neuraltag.data.table import Finding, Record

_OFFSET = re.compile(r"(\d{1,18})(\.0)?")


def accepted(records: Sequence[Record], findings: list[Finding]) -> Iterator[Record]:
    """The records that were not rejected, with a nested text and spans moved to the top level."""
    # Label Studio's JSON-MIN and CSV have a record for each annotation of a task.
    lasts = {str(r.values.get("id")): r for r in records if _is_flat_annotation(r)}
    for record in records:
        values = record.values
        is_bare = lasts and "id" in values and not any(map(holds_spans, values.values()))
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
        elif is_span or parse_span(value):
            spans.append(value)
        else:
            others.append(item)
    if others:
        values["results"] = others
    texts = [key for key, value in data.items() if isinstance(value, str)]
    data = {"text": data[texts[0]]} if len(data) == len(texts) == 1 else data
    data = {key: value for key, value in data.items() if not holds_spans(value)}
    yield record._replace(values=values | data | {"spans": spans})


def holds_spans(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and bool(parse_span(value[0]))


def parse_span(span: Any) -> list[Annotation]:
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
        ):
            quote = span.get("text") if isinstance(span, dict) else None
            labels = label if isinstance(label, list) else [label]
            edges = parse_edges(start, end)
            if edges and all(type(item) in (str, int) and str(item).strip() for item in labels):
                quote = quote if type(quote) is str else None
                return [Annotation(*edges, str(item).strip(), quote) for item in labels]
    return []


def parse_edges(start: Any, end: Any) -> tuple[int, int] | None:
    """Two offsets, which a spreadsheet or pandas may have turned into `"3"` or `3.0`."""
    first, last = (_OFFSET.fullmatch(str(offset)) for offset in (start, end))
    return (int(first[1]), int(last[1])) if first and last else None
