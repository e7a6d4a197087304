"""Records that each hold a sentence, as lists of its words, its tags and any other columns."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from neuraltag.config.data import ReadOptions
from neuraltag.data.table import (
    DOCUMENT_HEADINGS,
    DOCUMENT_START,
    TAG_HEADINGS,
    WORD_HEADINGS,
    Record,
    Table,
    check_width,
    heading,
)
from neuraltag.sentence import Origin

_SCALARS = {str, int, float, bool, type(None)}


def is_column(value: Any) -> bool:
    return type(value) is list and _SCALARS.issuperset(map(type, value))


def find_words_key(records: Sequence[Record], options: ReadOptions) -> str | None:
    """The field that lists the words, if there is one."""
    given = options.word_column
    wanted = {heading(given)} if isinstance(given, str) else WORD_HEADINGS
    fields = (item for record in records for item in record.values.items())
    return next((k for k, v in fields if v and is_column(v) and heading(k) in wanted), None)


def to_table(
    records: Sequence[Record],
    format: str,
    words_key: str,
    options: ReadOptions,
    class_names: Mapping[str, Sequence[str]],
) -> Table:
    """`class_names` gives what the numbers in a field stand for."""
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
        origin = Origin(record.path, [record.number] * count, fields=fields, unit=record.unit)
        table.add(origin, starts_document, spaces and list(map(bool, spaces)))

    for index, (name, column) in enumerate(zip(names, columns, strict=True)):
        if name != words_key and int in set(map(type, column)):
            table.numbered[index] = class_names.get(name, ())
    table.word_column = names.index(words_key)
    if None in (words := columns[table.word_column]):
        raise table.error(words.index(None), "a word is null. Write it in quotes.")
    return table


def _column_names(records: Sequence[Record], words_key: str, options: ReadOptions) -> list[str]:
    """The fields that have a value for each word. One that mostly has them must always."""
    for record in records:
        if not is_column(record.values.get(words_key)):
            raise record.error(f"expected a list of words under {words_key!r}.")
    filled = [(r, n) for r in records if (n := len(r.values[words_key]))]
    fits = Counter(k for r, n in filled for k, v in r.values.items() if _fits(v, n))
    keys = dict.fromkeys(k for r, _ in filled for k, v in r.values.items() if is_column(v))
    keys.pop("spaces", None)
    names = [key for key in keys if fits[key] == len(filled)]
    check_width(len(names), records[0].path)
    has_tags = any(heading(name) in TAG_HEADINGS for name in names)
    for key in keys:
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
    """Those with words, and whether each starts a document. A text is one, unless it names one."""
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
