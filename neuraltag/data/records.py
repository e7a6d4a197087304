"""From records to a table. Each lists a sentence's words and tags, or has a text with its spans."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from neuraltag.config.data import ReadOptions
from neuraltag.data import annotations
from neuraltag.data.hints import without_absent
from neuraltag.data.huggingface import ClassNames
from neuraltag.data.table import (
    DOCUMENT_HEADINGS,
    DOCUMENT_START,
    TAG_HEADINGS,
    WORD_HEADINGS,
    Finding,
    Record,
    Table,
    check_width,
    heading,
)
from neuraltag.data.tool_exports import accepted

_SCALARS = {str, int, float, bool, type(None)}


def is_column(value: Any) -> bool:
    return type(value) is list and _SCALARS.issuperset(map(type, value))


def tabulate(
    format: str,
    path: str,
    records: list[Record],
    class_names: ClassNames,
    options: ReadOptions,
    tagged: bool,
) -> Table:
    findings: list[Finding] = []
    records = list(accepted(records, findings))
    options = without_absent(options, {key for record in records for key in record.values})
    words_key = _find_list(records, options.word_column, WORD_HEADINGS)
    tags_key = _find_list(records, options.tag_column, TAG_HEADINGS)
    is_listed = words_key and tags_key and format != "spans"
    text_key, span_key = (None, None) if is_listed else annotations.find_keys(records, options)
    from_spans = False
    if text_key and (span_key or not (tagged or words_key)):
        format += f", text in {text_key!r}, spans in {span_key!r}"
        marker = options.unknown_tag
        records = list(annotations.to_sentences(records, text_key, span_key, marker, findings))
        words_key, options, class_names, from_spans = "tokens", ReadOptions(), {}, True

    wordless = [record for record in records if record.values.get(words_key or "tokens") == []]
    for record in wordless:
        if key := _find_list([record], options.tag_column, TAG_HEADINGS):
            raise record.error(f"there are no words, but {key!r} has tags.")
    if len(wordless) == len(records):
        return Table(path, format, [], 0, lambda _: [], findings=findings)
    if words_key is None:
        raise records[0].error(
            'expected lists under "tokens" and "tags", or "text" and a list of spans. Set '
            f"word_column and tag_column to two of its fields: {', '.join(records[0].values):.200}."
        )
    table = _to_table(records, format, words_key, options, class_names)
    table.findings = findings
    if from_spans:
        table.from_spans, table.tag_column = True, table.names.index("tags")
    return table


def _find_list(
    records: Sequence[Record], given: int | str | None, usual: Collection[str]
) -> str | None:
    """The first field that is a list of plain values, under the given heading or a usual one."""
    wanted = {heading(given)} if isinstance(given, str) else usual
    fields = (item for record in records for item in record.values.items())
    return next((k for k, v in fields if heading(k) in wanted and v and is_column(v)), None)


def _to_table(
    records: Sequence[Record],
    format: str,
    words_key: str,
    options: ReadOptions,
    class_names: ClassNames,
) -> Table:
    names = _column_names(records, words_key, options)
    columns: list[list[Any]] = [[] for _ in names]

    def cells(index: int) -> list[str]:
        known = dict(enumerate(class_names.get(names[index], ())))
        return [cell if type(cell) is str else _text(cell, known) for cell in columns[index]]

    table = Table(records[0].path, format, names, len(names), cells)
    for record, starts_document in _sentences(records, words_key):
        fields = dict(record.values)
        for name, column in zip(names, columns, strict=True):
            column += fields.pop(name)
        count = len(record.values[words_key])
        spaces = fields.pop("spaces") if _fits(fields.get("spaces"), count) else None
        if isinstance(fields.get("document"), int):
            del fields["document"]
        table.add(record.origin(count, fields), starts_document, spaces and list(map(bool, spaces)))

    for index, (name, column) in enumerate(zip(names, columns, strict=True)):
        if name != words_key and int in set(map(type, column)):
            table.numbered[index] = class_names.get(name, ())
    table.word_column = names.index(words_key)
    if None in (words := columns[table.word_column]):
        raise table.error(words.index(None), "a word is null. Write it in quotes.")
    return table


def _column_names(records: Sequence[Record], words_key: str, options: ReadOptions) -> list[str]:
    """The fields with a value for each word. It is an error if only most records have that."""
    for record in records:
        if not is_column(record.values.get(words_key)):
            raise record.error(f"expected a list of words under {words_key!r}.")
    filled = [(r, n) for r in records if (n := len(r.values[words_key]))]
    fits: Counter[str] = Counter()  # for each field that is a list, the records that it fits
    for record, count in filled:
        for key, value in record.values.items():
            if key != "spaces" and is_column(value):
                fits[key] += len(value) == count
    names = [key for key in fits if fits[key] == len(filled)]
    check_width(len(names), records[0].path)
    has_tags = any(heading(name) in TAG_HEADINGS for name in names)
    for key in fits:
        is_tags, mostly_fits = heading(key) in TAG_HEADINGS, 2 * fits[key] > len(filled)
        is_wanted = key == options.tag_column or (is_tags and not has_tags)
        if key not in names and (is_wanted or (mostly_fits and (is_tags or fits[key] > 5))):
            record, count = next((r, n) for r, n in filled if not _fits(r.values.get(key), n))
            value = record.values.get(key)
            found = f"{len(value)} values" if isinstance(value, list) else "no list of values"
            raise record.error(f"there are {count} words, but {key!r} has {found}.")
    return names


def _fits(value: Any, count: int) -> bool:
    return is_column(value) and len(value) == count


def _sentences(records: Sequence[Record], words_key: str) -> Iterator[tuple[Record, bool]]:
    """The records with words, and whether each starts a document, as a text does by default."""
    last, is_marked = None, False
    for record in records:
        values = record.values
        if values[words_key] == [DOCUMENT_START]:
            is_marked = True
        elif values[words_key]:
            document = next((values[key] for key in DOCUMENT_HEADINGS if key in values), None)
            is_text = document is None and isinstance(values.get("text"), str)
            yield record, is_marked or is_text or document != last
            last, is_marked = document, False


def _text(cell: Any, class_names: Mapping[int, str]) -> str:
    return "" if cell is None else class_names.get(cell, str(cell))
