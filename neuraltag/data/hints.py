"""Reading options that a model remembers from its training, and that may not suit another file."""

from collections.abc import Iterable

from neuraltag.config.data import ReadOptions
from neuraltag.data.table import Table, heading
from neuraltag.tags import resembles_span_tag


class Hinted(ReadOptions):
    hints: frozenset[str] = frozenset()
    """The options that were not given for this file."""


def without_absent(options: ReadOptions, names: Iterable[str]) -> ReadOptions:
    """Less the hints that name a column which is not among these."""
    headings = set(map(heading, names))
    hints = _hints(options).items()
    absent = [key for key, name in hints if isinstance(name, str) and heading(name) not in headings]
    return options.model_copy(update=dict.fromkeys(absent))


def without_misfits(options: ReadOptions, table: Table) -> ReadOptions:
    """Less the hints at columns that the table lacks, or at words that are numbers or tags."""
    options = without_absent(options, table.names)
    for key, index in _hints(options).items():
        if isinstance(index, int):
            fits = -table.width <= index < table.width
            if fits and key == "word_column":
                top = table.top(index % table.width)
                fits = not all(cell.isdecimal() or resembles_span_tag(cell) for cell in top)
            options = options if fits else options.model_copy(update={key: None})
    return options


def _hints(options: ReadOptions) -> dict[str, int | str | None]:
    keys = options.hints & {"word_column", "tag_column"} if isinstance(options, Hinted) else ()
    return {key: getattr(options, key) for key in keys}
