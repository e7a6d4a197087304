import logging
from pathlib import Path
from typing import Annotated, Any

import typer

from neuraltag.cli.options import Model
from neuraltag.cli.reading_options import takes_reading_options


@takes_reading_options
def export(
    model: Model,
    output: Annotated[Path, typer.Argument(help="The folder to write.", show_default=False)],
    int8: Annotated[
        bool, typer.Option("--int8", help="Quantise: smaller and, for a transformer, faster.")
    ] = False,
    data: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Gold tags, to calibrate on and to score the result."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace a model at the output.")
    ] = False,
    **options: Any,
) -> None:
    """Write a model as a folder that tags without torch."""
    from neuraltag.exporting import run

    facts = run.export(model, output, int8=int8, data=data, overwrite=overwrite, **options)
    for name, value in facts.items():
        if isinstance(value, float):
            value = f"{value:.1e}" if name == "largest_change_in_a_score" else f"{100 * value:.2f}"
        print(f"{name.replace('_', ' ')}: {value}")
    size = sum(path.stat().st_size for path in output.expanduser().iterdir())
    logging.getLogger(__name__).info(f"Saved the exported model in {output} ({size / 1e6:,.1f} MB)")
