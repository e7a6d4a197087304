"""The rows of a CSV or TSV file, as spreadsheets save them and as people type them."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from neuraltag.data.table import heading, is_header
from neuraltag.errors import DataError

_SEPARATORS = ",;\t|"
_SENTENCE_HEADING = re.compile(r"sent(ence)?_?(id|idx|index|no|nr|num|number)?")
_FORMULA = re.compile(r"'*(\s*[-+=@]|[\t\r])")
# A quote that opens a cell of a TSV file, but not as a spreadsheet would have written it.
_BARE_QUOTE = re.compile(r'(?<![^\t\n])"(?![^",\t\n]*+(""|[,\t])(""|[^"\n])*+"(?![^\t\n]))')


class Layout(NamedTuple):
    separator: str
    header: int | None  # the index of its line; any above it are titles


def guarded(rows: list[list[str]]) -> Iterator[Iterable[str]]:
    """With an apostrophe before each cell that a spreadsheet could run as a formula."""
    safe = {cell: f"'{cell}" for cell in _formulas(rows)}
    return (map(safe.get, row, row) for row in rows)


def _formulas(rows: list[list[str]]) -> set[str]:
    return set(filter(_FORMULA.match, set(chain.from_iterable(rows))))


def find_layout(lines: Sequence[str], separator: str | None) -> Layout:
    separators = separator or _SEPARATORS
    for index, line in enumerate(lines[:20]):
        for mark in separators:
            may_be_header = mark in line and len(line) < 10_000 and _is_header(line.split(mark))
            if may_be_header and _may_head(lines, index, mark):
                return Layout(mark, index)
    return Layout(max(separators, key=lambda mark: sum(mark in x for x in lines[:100])), None)


def heads_sentence_ids(name: str) -> bool:
    return bool(_SENTENCE_HEADING.fullmatch(heading(name)))


def _is_header(cells: list[str]) -> bool:
    """It names the words and the tags, or either of them and the sentence ids."""
    has_ids = any(map(heads_sentence_ids, cells))
    return is_header(cells) or (has_ids and any(is_header([*cells, x]) for x in ("word", "tag")))


def _may_head(lines: Sequence[str], index: int, mark: str) -> bool:
    """Whether the lines above could be titles, and those below are rows."""
    *above, own = (len([*filter(None, line.split(mark))]) for line in lines[: index + 1])
    below = [line for line in lines[index + 1 : index + 100] if line.strip()]
    return own not in above and 2 * sum(mark in line for line in below) >= len(below)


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
    shared: dict[str, str] = {}  # most cells repeat, and need only one string
    try:
        for row in reader:
            while row and not row[-1].strip(" "):
                row.pop()
            row = [cell.strip(" ") for cell in row] if is_padded else row
            rows.append(list(map(shared.setdefault, row, row)))
            numbers.append(skipped + reader.line_num + 1)
    except csv.Error as error:
        raise DataError(
            f'{path}, line {numbers[-1]}: {error}. Is a quote open? The word " is written """".'
        ) from None
    bare = {cell: cell[1:] for cell in _formulas(rows)}
    if bare and all(cell[0] == "'" for cell in bare):  # or else the apostrophes are as typed
        for row in rows:
            row[:] = map(bare.get, row, row)
    return numbers[:-1], rows
