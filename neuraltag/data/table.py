"""What the reader of each format gives: words in columns, before any column has a meaning."""

import re
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from neuraltag.errors import DataError
from neuraltag.sentence import Origin

MAX_COLUMNS = 1000
DOCUMENT_START = "-DOCSTART-"
ITEM = re.compile(r"[^ \t]+")  # of a line. A no-break space stays in its word
WORD_HEADINGS = {"word", "words", "token", "tokens", "form", "text"}
TAG_HEADINGS = {
    f"{kind}{name}".strip("_")
    for kind in ("", "ner_", "pos_", "upos_", "xpos_", "chunk_", "bio_", "iob_")
    for name in ("", "tag", "tags", "label", "labels")
} - {""}
DOCUMENT_HEADINGS = ["document", "document_id", "doc_id", "docid", "doc"]

KINDS = {
    "repair": "Ill-formed spans repaired",
    "misaligned": "Spans off the word boundaries",
    "overlap": "Overlapping spans left out",
    "rejected": "Annotations left out",
    "spelling": "Oddly spelt labels",
}


class Finding(NamedTuple):
    """Something that a reader had to mend or leave out."""

    kind: str  # one of KINDS
    place: str
    message: str


class Record(NamedTuple):
    """A JSON object or a dataset's row."""

    path: str
    unit: str  # what `number` counts
    number: int
    values: dict[str, Any]

    def origin(self, words: int = 1, fields: dict[str, Any] | None = None) -> Origin:
        return Origin(self.path, [self.number] * words, fields=fields, unit=self.unit)

    def finding(self, kind: str, message: str) -> Finding:
        return Finding(kind, self.origin().place(), message)

    def error(self, problem: str) -> DataError:
        return DataError(f"{self.origin().place()}: {problem}")

    def objects(self, value: Any) -> list[dict[str, Any]]:
        """A part of the record that must be a list of objects, or empty."""
        if value and not (isinstance(value, list) and all(isinstance(x, dict) for x in value)):
            raise self.error(f"expected a list of objects, not {value!r:.60}.")
        return value or []


@dataclass(slots=True)
class Block:
    """Where one sentence is."""

    document: int
    rows: slice
    origin: Origin
    spaces: Sequence[bool] | None = None


@dataclass(eq=False)
class Table:
    """A row for each word, and a block of rows for each sentence."""

    path: str
    format: str
    names: list[str]  # of the columns; empty if they have none
    width: int
    cells: Callable[[int], list[str]]  # of a column
    blocks: list[Block] = field(default_factory=list)
    separator: str | None = None
    word_column: int | None = None
    tag_column: int | None = None
    sentence_column: int | None = None
    from_spans: bool = False  # its words and tags were made from texts and their spans
    aside: set[int] = field(default_factory=set)  # columns that describe sentences, and not words
    numbered: dict[int, Sequence[str]] = field(default_factory=dict)  # with the numbers' names
    findings: list[Finding] = field(default_factory=list)
    _columns: dict[int, list[str]] = field(default_factory=dict)
    _distinct: dict[int, Set[str]] = field(default_factory=dict)

    @property
    def headings(self) -> list[str]:
        return list(map(heading, self.names))

    def add(
        self, origin: Origin, starts_document: bool = False, spaces: list[bool] | None = None
    ) -> None:
        """A sentence in the next rows."""
        last = self.blocks[-1] if self.blocks else None
        document, start = (last.document + starts_document, last.rows.stop) if last else (0, 0)
        rows = slice(start, start + len(origin.line_numbers))
        self.blocks.append(Block(document, rows, origin, spaces))

    def column(self, index: int) -> list[str]:
        """Made on first use: splitting every field of every row takes most of a reader's time."""
        if index not in self._columns:
            self._columns[index] = self.cells(index)
        return self._columns[index]

    def title(self, index: int) -> str:
        return f"column {repr(self.names[index]) if self.names else index}"

    def top(self, index: int) -> list[str]:
        """Enough of a column's first cells to show what it holds."""
        return self.column(index)[:200]

    def distinct(self, index: int) -> Set[str]:
        """A column's different cells, in the order in which they first come."""
        if index not in self._distinct:
            self._distinct[index] = dict.fromkeys(self.column(index)).keys()
        return self._distinct[index]

    def indices(self) -> dict[object, int]:
        """The index of each column but the tags', by its number from either end or its heading."""
        keys: list[Sequence[object]] = [range(self.width), range(-self.width, 0), self.headings]
        pairs = (pair for names in keys for pair in reversed([*enumerate(names)]))  # first wins
        return {key: index for index, key in pairs if index != self.tag_column}

    def place(self, row: int) -> str:
        block = self.blocks[bisect(self.blocks, row, key=lambda block: block.rows.stop)]
        return block.origin.place(row - block.rows.start)

    def error(self, row: int, problem: str) -> DataError:
        return DataError(f"{self.place(row)}: {problem}")


@dataclass(slots=True, eq=False, repr=False)
class Columns(Mapping[object, list[str]]):
    """A sentence's columns, but for its tags, by number or heading."""

    table: Table
    rows: slice
    indices: dict[object, int]

    @property
    def tag_name(self) -> str | None:
        names, index = self.table.names, self.table.tag_column
        return names[index] if names and index is not None else None

    def __getitem__(self, column: object) -> list[str]:
        index = self.indices[heading(column) if isinstance(column, str) else column]
        return self.table.column(index)[self.rows]

    def __iter__(self) -> Iterator[object]:
        return iter(self.indices)

    def __len__(self) -> int:
        return len(self.indices)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)  # a copy or a pickle must not take the whole file along


def check_width(width: int, path: str) -> None:
    if width > MAX_COLUMNS:
        raise DataError(
            f"{path} has {width:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Does each word have a row of its own?"
        )


@lru_cache(maxsize=1000)
def heading(name: str) -> str:
    """A column's name as it is compared: `NER Tag` and `ner-tag` are both `ner_tag`."""
    return re.sub(r"\W+", "_", name.lower()).strip("_") or name


def are_phrases(cells: Sequence[str]) -> bool:
    """Whether most are several words: with a space or, in an unspaced script, long."""
    is_long = (" " in cell.strip() or (len(cell) > 15 and not cell.isascii()) for cell in cells)
    return 2 * sum(is_long) > len(cells)


def are_numbered(rows: list[list[str]]) -> bool:
    """Whether the first column counts each sentence's words."""
    if len(rows) < 2 or len(rows[0]) < 3:
        return False
    pairs = pairwise(row[0] for row in rows)
    return all(a.isdecimal() and len(a) < 7 and b in ("0", "1", str(int(a) + 1)) for a, b in pairs)


def is_header(cells: Iterable[str]) -> bool:
    headings = set(map(heading, cells))
    return bool(headings & WORD_HEADINGS and headings & TAG_HEADINGS)
