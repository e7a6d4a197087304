"""What the reader of each format gives: words in columns, before any column has a meaning."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from neuraltag.sentence import Origin

WORD_HEADINGS = {"word", "words", "token", "tokens", "form", "text"}
TAG_HEADINGS = {"tag", "tags", "label", "labels", "ner", "ner_tags", "pos", "upos", "xpos", "chunk"}


class Finding(NamedTuple):
    """Something that a reader had to mend or leave out."""

    kind: Literal["repair", "misaligned", "overlap", "rejected"]
    place: str
    message: str


class Block(NamedTuple):
    """Where one sentence is."""

    document: int
    rows: slice
    origin: Origin
    spaces: Sequence[bool] | None = None


@dataclass
class Table:
    path: str
    format: str
    names: list[str]  # of the columns; empty if they have none
    width: int
    cells: Callable[[int], list[str]]  # of a column
    blocks: list[Block]
    separator: str | None = None
    findings: list[Finding] = field(default_factory=list)
    _columns: dict[int, tuple[list[str], Counter[str]]] = field(default_factory=dict)

    @property
    def headings(self) -> list[str]:
        return [name.strip().lower() for name in self.names]

    def column(self, index: int) -> list[str]:
        return self._made(index)[0]

    def counts(self, index: int) -> Counter[str]:
        return self._made(index)[1]

    def _made(self, index: int) -> tuple[list[str], Counter[str]]:
        """On first use: splitting every field of every row would take most of a reader's time."""
        if index not in self._columns:
            cells = self.cells(index)
            shared: dict[str, str] = {}  # equal cells become one string
            cells = list(map(shared.setdefault, cells, cells))
            self._columns[index] = cells, Counter(cells)
        return self._columns[index]

    def place(self, row: int) -> str:
        block = next(block for block in self.blocks if row < block.rows.stop)
        return block.origin.place(row - block.rows.start)


@dataclass(slots=True, eq=False, repr=False)
class Columns(Mapping[object, list[str]]):
    """A sentence's columns, but for its tags, by number or heading."""

    table: Table
    rows: slice
    places: dict[object, int]

    def __getitem__(self, column: object) -> list[str]:
        index = self.places[column.lower() if isinstance(column, str) else column]
        return self.table.column(index)[self.rows]

    def __iter__(self) -> Iterator[object]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)  # a copy or a pickle must not take the whole file along


def is_header(cells: Iterable[str]) -> bool:
    headings = {cell.strip().lower() for cell in cells}
    return bool(headings & WORD_HEADINGS and headings & TAG_HEADINGS)
