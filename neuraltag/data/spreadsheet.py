"""CSV and TSV, with a word on each row and the id of its sentence beside it."""

from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from typing import Any

from neuraltag.config.data import ReadOptions
from neuraltag.data.columns import look_up
from neuraltag.data.files import SAMPLE_LINES
from neuraltag.data.markup import parse_value
from neuraltag.data.sheet_rows import check_row, find_layout, heads_sentence_ids, split_rows
from neuraltag.data.table import (
    DOCUMENT_HEADINGS,
    DOCUMENT_START,
    Table,
    are_numbered,
    check_width,
    heading,
)
from neuraltag.sentence import Origin

FIELD = "# "  # starts the heading of a column that describes whole sentences
SENTENCE_ID = "sent_id"

Rows = list[tuple[int, list[str]]]  # each with the number of its line


def looks_like_spreadsheet(lines: Sequence[str], options: ReadOptions) -> bool:
    """With tabs, only sentence ids or quotes around every cell tell it from CoNLL."""
    separator, header = find_layout(lines, options.separator)
    if separator == " " or options.sentence_column is not None:
        return separator != " "
    filled = [line for line in lines[:100] if line.strip()]
    if filled and all(line[0] == line[-1] == '"' and f'"{separator}"' in line for line in filled):
        return True
    if separator != "\t":
        is_only_mark = all(separator in line and len(line.split()) == 1 for line in filled)
        return header is not None or options.separator is not None or is_only_mark
    if header is None and not all(line.count("\t") > 1 for line in lines[:1]):
        return False
    rows = [line.split("\t") for line in lines[header or 0 :]]
    return _find_ids([] if header is None else rows.pop(0), rows) is not None


def read(lines: Sequence[str], path: str, options: ReadOptions) -> Table:
    layout = find_layout(lines, options.separator)
    numbers, rows = split_rows(lines, path, layout)
    width = max(map(len, rows), default=0)
    check_width(width, path)
    names: list[str] = []
    is_named = any(isinstance(c, str) for c in (options.word_column, options.tag_column))
    top = rows[:SAMPLE_LINES]
    stands_above_ids = _find_ids([], top) is None and _find_ids([], top[1:]) is not None
    if rows and (layout.header is not None or is_named or stands_above_ids):
        names, width = rows[0], len(rows[0])
    format = "tsv" if layout.separator == "\t" else "csv"
    kept: list[list[str]] = []
    table = Table(path, format, names, width, lambda i: [row[i] for row in kept])
    table.separator = layout.separator
    body = [(n, [] if row == names else row) for n, row in zip(numbers, rows, strict=True)]
    for number, row in body:
        check_row(row, width, path, number, layout.separator)
        row += [""] * (width - len(row)) if row else []

    if options.sentence_column is None:
        ids = _find_ids(names, [row for _, row in body])
    else:
        ids = look_up(table, options.sentence_column, "sentence_column")
    table.sentence_column = ids
    documents = [index for index, name in enumerate(table.headings) if name in DOCUMENT_HEADINGS]
    fields = {i: name[len(FIELD) :] for i, name in enumerate(names) if name.startswith(FIELD)}
    numbering = [index for index in documents if table.headings[index] == "document"]
    table.aside = {*fields, *numbering, *([] if ids is None else [ids])}
    body = _parted_at_restarts(body) if ids is None else body
    sentences = list(_sentences(body, ids, min(documents, default=None)))
    own_ids = [] if ids is None else [members[0][1][ids].strip() for members, _ in sentences]
    if SENTENCE_ID not in names and own_ids == [str(n + 1) for n in range(len(own_ids))]:
        own_ids = []  # they only count the sentences
    for (members, starts_document), own_id in zip_longest(sentences, own_ids):
        line_numbers, own_rows = zip(*members, strict=True)
        kept += own_rows
        origin = Origin(path, line_numbers, fields=_fields(own_rows[0], fields, own_id))
        table.add(origin, starts_document)
    return table


def _fields(row: list[str], keys: dict[int, str], sentence_id: str | None) -> dict[str, Any]:
    """What its first row says of a sentence, in the order of CoNLL-U's comments."""
    fields = {key: parse_value(key, row[index]) for index, key in keys.items() if row[index]}
    openers = {key: value for key, value in fields.items() if key.startswith("new")}
    own_id = {SENTENCE_ID: parse_value(SENTENCE_ID, sentence_id)} if sentence_id else {}
    return openers | own_id | fields


def _find_ids(names: list[str], rows: list[list[str]]) -> int | None:
    """The column so headed; or, where no blank rows part the sentences, one with runs of ids."""
    headed = [i for i, x in enumerate(names) if heads_sentence_ids(x) and not x.startswith(FIELD)]
    if headed:  # of `sentence` and `sentence_id`, the second
        return max(headed, key=lambda index: len(heading(names[index]).removeprefix("sentence")))
    parts = _parts(rows)
    if len(parts) != 1 or len(parts[0][0]) < 3:
        return None
    for index in range(len(names) or 1):
        cells = [row[index].strip() if index < len(row) else "" for row in parts[0]]
        ids = [cell for cell, _ in groupby(filter(None, cells))]
        has_runs = bool(cells[0]) and len(set(ids)) == len(ids) < len(cells)
        if has_runs and all(any(map(str.isdecimal, cell)) for cell in ids):
            return index
    return None


def _parts(rows: list[list[str]]) -> list[list[list[str]]]:
    """The runs of rows between blank ones."""
    runs = groupby(rows, lambda row: any(map(str.strip, row)))
    return [list(run) for is_filled, run in runs if is_filled]


def _parted_at_restarts(body: Rows) -> Rows:
    """If the first column numbers the words, with an empty row wherever it starts again."""
    parts = _parts([row for _, row in body])
    if len(parts) != 1 or not are_numbered(parts[0]):
        return body
    first = parts[0][0][0]
    return [(n, own) for n, row in body for own in ([[], row] if row[:1] == [first] else [row])]


def _sentences(body: Rows, ids: int | None, documents: int | None) -> Iterator[tuple[Rows, bool]]:
    """The numbered rows of each, and whether it starts a document. An empty id repeats the last."""
    members: Rows = []
    sentence = document = ""
    starts_document = False
    for number, row in body:
        is_marker = DOCUMENT_START in row
        if row and not is_marker:
            before = sentence, document
            sentence = (ids is not None and row[ids].strip()) or sentence
            document = (documents is not None and row[documents].strip()) or document
            is_break, is_marker = before != (sentence, document), before[1] != document
        else:
            is_break, row = is_marker or ids is None, []
        if is_break and members:
            yield members, starts_document
            members, starts_document = [], False
        starts_document |= is_marker
        members += [(number, row)] if row else []
    if members:
        yield members, starts_document
