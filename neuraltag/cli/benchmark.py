import logging
import sys
from io import TextIOWrapper
from os.path import normpath
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Column, Table

from neuraltag.cli.display import printable

if TYPE_CHECKING:
    from neuraltag.benchmark.comparison import Comparison

MIN_WIDTH = 80  # in less, rich would cut figures short

logger = logging.getLogger(__name__)


def benchmark(
    config: Annotated[Path, typer.Argument(help="A config with `models`.", show_default=False)],
    overrides: Annotated[
        list[str] | None,
        typer.Argument(help="Settings to change, like seeds=0,1.", show_default=False),
    ] = None,
) -> None:
    """Train several models with several seeds on one corpus, and compare them."""
    from neuraltag.benchmark.config import BEST, load_benchmark

    settings = load_benchmark(config, overrides or ())

    from neuraltag.benchmark.run import copy_best, run_benchmark  # after the check: torch is slow

    try:
        comparison = run_benchmark(settings)
    except KeyboardInterrupt:
        logger.info("The finished runs are kept. To train the rest, run the same command again")
        raise
    _show(comparison)
    logger.info("Wrote report.html, report.md and results.json in %s", normpath(settings.output))
    copy_best(settings, comparison)
    if comparison.results:
        logger.info("Copied the best model to %s", normpath(settings.output / BEST))
    if comparison.failures:
        raise typer.Exit(1)


def _show(comparison: "Comparison") -> None:
    """Scores and costs get a table each, since together they are too wide."""
    from neuraltag.benchmark import table

    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # an ASCII terminal has no ±
    console = Console(highlight=False, markup=False, emoji=False)
    console.width = max(console.width, MIN_WIDTH)
    console.print(printable(table.title(comparison)))
    headings, *rows = table.rows(comparison)
    for part in slice(1, -len(table.DETAILS)), slice(-len(table.DETAILS), None):
        figures = (Column(heading, justify="right", no_wrap=True) for heading in headings[part])
        grid = Table(Column(headings[0], overflow="fold"), *figures, box=box.SIMPLE_HEAD)
        for row in rows:
            grid.add_row(row[0], *row[part])
        console.print(grid)
    for note in table.notes(comparison):
        console.print(printable(note))
    console.print(f"\n{table.verdict(comparison)}", style="bold")
