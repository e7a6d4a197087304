import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from neuraltag.cli import options


def init(
    train_file: Annotated[Path, typer.Argument(help="The training data.", show_default=False)],
    model: Annotated[
        Literal["hmm", "features", "bilstm", "transformer"], typer.Option(help="The model's type.")
    ] = "features",
    from_format: options.InputFormat = None,
    from_scheme: options.InputScheme = None,
    word_column: options.WordColumn = None,
    tag_column: options.TagColumn = None,
    sentence_column: options.SentenceColumn = None,
    separator: options.Separator = None,
    tag_names: options.TagNames = None,
    unknown_tag: options.UnknownTag = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Print a commented config for a training file, and the dev and test files beside it."""
    from neuraltag.config.data import ReadOptions
    from neuraltag.config.parsing import validate
    from neuraltag.data.starter import starter_config

    given = {
        "format": from_format,
        "scheme": from_scheme,
        "word_column": word_column,
        "tag_column": tag_column,
        "sentence_column": sentence_column,
        "separator": separator,
        "tag_names": tag_names,
        "unknown_tag": unknown_tag,
        "encoding": encoding,
    }
    config = starter_config(train_file, validate(ReadOptions, given, "the options"), model)
    sys.stdout.buffer.write(config.encode())
