"""CSV and TSV with a whole text on each row, as pandas and Label Studio save their records."""

import csv
import json
import re
from ast import literal_eval
from collections.abc import Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import Any

from neuraltag.config.data import ReadOptions
from neuraltag.data.records import is_column
from neuraltag.data.sheet_rows import check_row, find_layout, split_rows
from neuraltag.data.table import TAG_HEADINGS, WORD_HEADINGS, Record, are_phrases, heading

_TEXT_HEADINGS = ["text", "sentence"]
_ONE_WORD = {"word", "token", "form"}  # headings
_SAMPLE, _LONGEST = 100, 10_000  # lines, and characters of each

# Python parts a list's items with commas, and NumPy with spaces alone.
_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|-?\d++""")
_LIST = re.compile(rf"\[\s*+(?:(?:{_ITEM.pattern})[,\s]*+)*+\]")


def holds_records(lines: Sequence[str], options: ReadOptions) -> bool:
    """Whether its first rows have phrases or lists for their words, or lists for their tags."""
    cells = _top_columns(lines, options)
    if cells.keys() & _ONE_WORD and options.word_column is None:
        return False
    kinds = [{heading(str(options.word_column))}, {"words", "tokens"}, {"text"}, {"sentence"}]
    words = next(filter(None, (kind & cells.keys() for kind in kinds)), set[str]())
    firsts = (_value(cells[name][0]) for name in cells.keys() & (words | TAG_HEADINGS))
    if any(first and isinstance(first, list) and type(first[0]) is not int for first in firsts):
        return True  # but [1] may be a word
    return any(are_phrases(cells[name]) for name in words)


def has_texts(lines: Sequence[str], options: ReadOptions) -> bool:
    """Whether a column has phrases, under whatever heading, and none is known to have words."""
    cells = _top_columns(lines, options)
    has_words = options.word_column is not None or cells.keys() & _ONE_WORD
    return len(cells) > 1 and not has_words and any(map(are_phrases, cells.values()))


def _top_columns(lines: Sequence[str], options: ReadOptions) -> dict[str, Sequence[str]]:
    """The first cells under each heading. They may end in an open quote: nothing is checked."""
    layout = find_layout(lines[:_SAMPLE], options.separator)
    top = (line[:_LONGEST] for line in lines[layout.header or 0 : _SAMPLE])
    try:
        names, *rows = filter(None, csv.reader(top, delimiter=layout.separator))
    except (csv.Error, ValueError):
        return {}
    return dict(zip(map(heading, names), zip_longest(*rows, fillvalue=""), strict=False))


def read(lines: Sequence[str], path: str, options: ReadOptions) -> list[Record]:
    layout = find_layout(lines, options.separator)
    numbers, (names, *rows) = split_rows(lines, path, layout)
    found = []
    for number, row in zip(numbers[1:], rows, strict=True):
        check_row(row, len(names), path, number, layout.separator)
        if row:
            cells = zip_longest(names, row, fillvalue="")
            values = {k: v if heading(k) in _TEXT_HEADINGS else _value(v) for k, v in cells}
            found.append(Record(path, "line", number, values))
    return found


def with_words(records: list[Record]) -> list[Record]:
    """A cell of tags is split at its spaces, and then so is a text, unless words are in lists."""
    cells = (item for record in records for item in record.values.items())
    listed = sum(heading(k) in WORD_HEADINGS and bool(v) and is_column(v) for k, v in cells)
    for _, _, _, values in records:
        for key, value in values.items():
            if heading(key) in TAG_HEADINGS and isinstance(value, str):
                values[key] = value.split()
        lists = {heading(key) for key, value in values.items() if value and is_column(value)}
        texts = [v for k, v in values.items() if k.lower() in {*_TEXT_HEADINGS, *WORD_HEADINGS}]
        may_split = lists & TAG_HEADINGS and 2 * listed <= len(records)
        if may_split and texts and isinstance(texts[0], str) and not lists & WORD_HEADINGS:
            values["tokens"] = texts[0].split()
    return records


def _value(cell: str) -> Any:
    """The list that a cell holds, or else its text."""
    if cell.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
        with suppress(ValueError, SyntaxError):
            if _LIST.fullmatch(cell.strip()):
                return list(map(literal_eval, _ITEM.findall(cell)))
    return cell
