import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from neuraltag.cli.reading_options import takes_reading_options
from neuraltag.config.models import MODEL_TYPES
from neuraltag.errors import ConfigError

_TYPES = f"One of {', '.join(MODEL_TYPES)}. Left out, features."
_BESIDE = "Left out, it is looked for beside the training file."


@takes_reading_options
def init(
    train_file: Annotated[Path, typer.Argument(help="The training data.")],
    dev: Annotated[Path | None, typer.Option(help=f"The dev data. {_BESIDE}")] = None,
    test: Annotated[Path | None, typer.Option(help=f"The test data. {_BESIDE}")] = None,
    model: Annotated[str | None, typer.Option(help=_TYPES)] = None,
    compare: Annotated[
        bool, typer.Option("--compare", help="A config for `benchmark`, with every type of model.")
    ] = False,
    **options: Any,
) -> None:
    """Print a commented config for a training file: to train one model, or to compare them all."""
    from neuraltag.data.reading import check_options
    from neuraltag.data.starter import starter_config

    if compare and model:
        raise ConfigError("--compare takes every type of model. Leave out --model.")
    files = {"train": train_file, "dev": dev, "test": test}
    kind = None if compare else model or "features"
    sys.stdout.buffer.write(starter_config(files, check_options(**options), kind).encode())
