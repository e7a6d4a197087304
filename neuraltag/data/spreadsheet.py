"""CSV and TSV, with a word on each row and the id of its sentence beside it."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from typing import NamedTuple

from neuraltag.config.data import ReadOptions
from neuraltag.data.columns import look_up
from neuraltag.data.markup import parse_value
from neuraltag.data.table import (
    DOCUMENT_HEADINGS,
    DOCUMENT_START,
    Table,
    are_numbered,
    check_width,
    heading,
    is_header,
)
from neuraltag.errors import DataError
from neuraltag.sentence import Origin

FIELD = "# "  # starts the heading of a column that describes whole sentences
SENTENCE_ID = "sent_id"

_SEPARATORS = ",;\t|"
_SENTENCE_HEADING = re.compile(r"sent(ence)?_?(id|idx|index|no|nr|num|number)?")
_FORMULA = re.compile(r"'*(\s*[-+=@]|[\t\r])")
# A quote that opens a cell of a TSV file, but not as a spreadsheet would have written it.
_BARE_QUOTE = re.compile(r'(?<![^\t\n])"(?![^",\t\n]*+(""|[,\t])(""|[^"\n])*+"(?![^\t\n]))')


class Layout(NamedTuple):
    separator: str
    header: int | None  # the index of its line; any above it are titles


def guarded(cell: str) -> str:
    """With an apostrophe before it, if a spreadsheet could run it as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def find_layout(lines: Sequence[str], separator: str | None) -> Layout:
    separators = separator or _SEPARATORS
    for index, line in enumerate(lines[:20]):
        for mark in separators:
            if (
                mark in line
                and len(line) < 10_000
                and _is_header(line.split(mark))
                and _heads(lines, index, mark)
            ):
                return Layout(mark, index)
    return Layout(max(separators, key=lambda mark: sum(mark in x for x in lines[:100])), None)


def _is_header(cells: list[str]) -> bool:
    """It names the words and the tags, or either of them and the sentence ids."""
    has_ids = any(_SENTENCE_HEADING.fullmatch(heading(cell)) for cell in cells)
    return is_header(cells) or (has_ids and any(is_header([*cells, x]) for x in ("word", "tag")))


def _heads(lines: Sequence[str], index: int, mark: str) -> bool:
    """Whether the lines above could be titles, and those below are rows."""
    *above, own = (len([*filter(None, line.split(mark))]) for line in lines[: index + 1])
    below = [line for line in lines[index + 1 : index + 100] if line.strip()]
    return own not in above and 2 * sum(mark in line for line in below) >= len(below)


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
    tops_ids = _find_ids([], rows[:2000]) is None and _find_ids([], rows[1:2000]) is not None
    if rows and (layout.header is not None or is_named or tops_ids):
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
    documents = next(
        (i for i, name in enumerate(table.headings) if name in DOCUMENT_HEADINGS), None
    )
    fields = {i: name[len(FIELD) :] for i, name in enumerate(names) if name.startswith(FIELD)}
    table.sentence_column = ids
    numbering = [index for index, name in enumerate(table.headings) if name == "document"]
    table.aside = {*fields, *numbering, *([] if ids is None else [ids])}
    sentences = list(_sentences(_parted_at_restarts(body) if ids is None else body, ids, documents))
    own_ids = [] if ids is None else [members[0][1][ids].strip() for members, _ in sentences]
    if SENTENCE_ID not in names and own_ids == [str(n + 1) for n in range(len(own_ids))]:
        own_ids = []  # they only count the sentences
    for (members, starts_document), own_id in zip_longest(sentences, own_ids):
        first = members[0][1]
        own = {key: parse_value(key, first[index]) for index, key in fields.items() if first[index]}
        if own_id:  # in CoNLL-U's order of comments
            openers = {key: value for key, value in own.items() if key.startswith("new")}
            own = openers | {SENTENCE_ID: parse_value(SENTENCE_ID, own_id)} | own
        kept += [row for _, row in members]
        table.add(Origin(path, [number for number, _ in members], fields=own), starts_document)
    return table


def check_row(row: list[str], width: int, path: str, number: int, separator: str) -> None:
    if len(row) > width:
        raise DataError(
            f"{path}, line {number}: expected {width} columns, but there are {len(row)}. "
            f"A cell that holds {separator!r} needs quotes around it."
        )


def split_rows(
    lines: Sequence[str], path: str, layout: Layout
) -> tuple[list[int], list[list[str]]]:
    """The line on which each row starts, and its cells, less any empty ones at its end."""
    separator, skipped = layout.separator, layout.header or int(lines[0].startswith("sep="))
    first = "".join(lines[skipped : skipped + 1])
    is_bare = separator == "\t" and '"\t"' not in first and _BARE_QUOTE.search("\n".join(lines))
    is_padded = layout.header is not None and any(x != x.strip() for x in first.split(separator))
    reader = csv.reader(
        (f"{line}\n" for line in lines[skipped:]),
        delimiter=separator,
        quoting=csv.QUOTE_NONE if is_bare else csv.QUOTE_MINIMAL,
        skipinitialspace=is_padded,
        strict=not is_padded,
    )
    numbers, rows = [skipped + 1], []
    try:
        for row in reader:
            while row and not row[-1].strip(" "):
                row.pop()
            rows.append([cell.strip(" ") for cell in row] if is_padded else row)
            numbers.append(skipped + reader.line_num + 1)
    except csv.Error as error:
        raise DataError(
            f'{path}, line {numbers[-1]}: {error}. Is a quote open? The word " is written """".'
        ) from None
    risky = {cell for row in rows for cell in row if _FORMULA.match(cell)}
    if risky and all(cell[0] == "'" for cell in risky):  # or else the apostrophes are as typed
        rows = [[cell[1:] if cell in risky else cell for cell in row] for row in rows]
    return numbers[:-1], rows


def _find_ids(names: list[str], rows: list[list[str]]) -> int | None:
    """The column so headed; or, where no blank rows part the sentences, one with runs of ids."""
    headed = [i for i, name in enumerate(names) if _SENTENCE_HEADING.fullmatch(heading(name))]
    if headed := [index for index in headed if not names[index].startswith(FIELD)]:
        return max(headed, key=lambda index: len(heading(names[index]).removeprefix("sentence")))
    parts = [
        list(run) for filled, run in groupby(rows, lambda row: any(map(str.strip, row))) if filled
    ]
    if len(parts) != 1 or len(parts[0][0]) < 3:
        return None
    for index in range(len(names) or 1):
        cells = [row[index].strip() if index < len(row) else "" for row in parts[0]]
        ids = [cell for cell, _ in groupby(filter(None, cells))]
        has_runs = bool(cells[0]) and len(set(ids)) == len(ids) < len(cells)
        if has_runs and all(any(map(str.isdecimal, cell)) for cell in ids):
            return index
    return None


def _parted_at_restarts(body: list[tuple[int, list[str]]]) -> list[tuple[int, list[str]]]:
    """If the first column numbers the words, with an empty row wherever it starts again."""
    parts = [list(run) for filled, run in groupby((row for _, row in body), bool) if filled]
    if len(parts) != 1 or not are_numbered(parts[0]):
        return body
    first = parts[0][0][0]
    return [(n, own) for n, row in body for own in ([[], row] if row[:1] == [first] else [row])]


def _sentences(
    body: list[tuple[int, list[str]]], ids: int | None, documents: int | None
) -> Iterator[tuple[list[tuple[int, list[str]]], bool]]:
    """The numbered rows of each, and whether it starts a document. An empty id repeats the last."""
    members: list[tuple[int, list[str]]] = []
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
