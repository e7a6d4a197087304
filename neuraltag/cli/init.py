import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from neuraltag.cli.reading_options import takes_reading_options
from neuraltag.config.models import MODEL_TYPES


@takes_reading_options
def init(
    train_file: Annotated[Path, typer.Argument(help="The training data.", show_default=False)],
    model: Annotated[str, typer.Option(help=f"One of {', '.join(MODEL_TYPES)}.")] = "features",
    **options: Any,
) -> None:
    """Print a commented config for a training file, and the dev and test files beside it."""
    from neuraltag.config.data import ReadOptions
    from neuraltag.config.parsing import validate
    from neuraltag.data.starter import starter_config

    given = {key: value for key, value in options.items() if value is not None}
    config = starter_config(train_file, validate(ReadOptions, given, "the options"), model)
    sys.stdout.buffer.write(config.encode())
