"""A sentence on each line, with its words written as `Oslo|NNP|B-LOC` or `Oslo/NNP`."""

from collections.abc import Sequence

from neuraltag.data.table import ITEM, Table, check_width
from neuraltag.errors import DataError
from neuraltag.sentence import Origin

_MARKS = "|/_"


def looks_inline(lines: Sequence[str]) -> bool:
    """Nearly every item has the mark, which the words of CoNLL seldom do."""
    rows = [ITEM.findall(line) for line in lines[:100]]
    items = [item for row in rows for item in row]
    widths = {len(row) for row in rows if row}
    may_be_columns = widths == {1} or any("\t" in line.strip() for line in lines[:100])
    return not may_be_columns and _marked(items, _find_mark(items)) > 0.9 * len(items)


def read(lines: Sequence[str], path: str, separator: str | None) -> Table:
    """A word may hold the mark, as `1/2/CD` does. Only bars part more than two columns."""
    sample = [item for line in lines[:100] for item in ITEM.findall(line)]
    mark = separator or _find_mark(sample)
    cuts = min((item.count(mark) for item in sample if mark == "|" and mark in item), default=1)
    check_width(cuts + 1, path)
    cells: list[list[str]] = []
    table = Table(path, "inline", [], cuts + 1, lambda i: [row[i] for row in cells], separator=mark)
    for number, line in enumerate(lines, 1):
        rows = [item.rsplit(mark, cuts) for item in ITEM.findall(line)]
        for row in rows:
            if len(row) <= cuts:
                raise DataError(f"{path}, line {number}: {mark.join(row)!r:.60} lacks a tag.")
        if rows:
            cells += rows
            table.add(Origin(path, [number] * len(rows)))
    return table


def _find_mark(items: list[str]) -> str:
    return max(_MARKS, key=lambda mark: _marked(items, mark))


def _marked(items: list[str], mark: str) -> int:
    return sum(mark in item[1:-1] for item in items)
