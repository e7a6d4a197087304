"""Tables and lines of users' text, never wrapped or cut."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from neuraltag.cli.display import printable

_ENDLESS = 10**6  # columns


def show_line(text: str, style: str = "") -> None:
    Console().print(Text(printable(text), style), soft_wrap=True)


def show_table(headings: Sequence[str], rows: Iterable[Sequence[str | int]], left: int = 1) -> None:
    """The first `left` columns are text, and the rest are figures."""
    table = Table(box=box.SIMPLE_HEAD, padding=0)
    for index, heading in enumerate(headings):
        table.add_column(_cell(heading), justify="left" if index < left else "right")
    for row in rows:
        table.add_row(*map(_cell, row))
    table.padding = (0, 1, 0, 0) if len(headings) < 10 else 0
    Console(width=_ENDLESS).print(table)


def _cell(value: str | int) -> Text:
    return Text(f"{value:,}" if isinstance(value, int) else printable(value))
