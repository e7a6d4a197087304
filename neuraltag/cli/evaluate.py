import json
from pathlib import Path
from typing import Annotated

import typer

from neuraltag.cli.display import show_scores
from neuraltag.cli.options import Device, Encoding, ModelFolder, WordColumn
from neuraltag.errors import DataError


def evaluate(
    model: ModelFolder,
    data: Annotated[Path, typer.Argument(help="A CoNLL or CoNLL-U file.", show_default=False)],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, with scores in 0..1.")
    ] = False,
    tag_column: Annotated[
        str | None, typer.Option(help="The tags' column, if not the one used in training.")
    ] = None,
    word_column: WordColumn = None,
    encoding: Encoding = "utf-8",
    device: Device = "auto",
) -> None:
    """Score a model on annotated data."""
    from neuraltag.data.reading import read
    from neuraltag.loading import load

    tagger = load(model, device=device)
    sentences = read(
        data,
        tag_column=tag_column or tagger.columns.tag_column,
        word_column=word_column or tagger.columns.word_column,
        encoding=encoding,
        unknown_tag=tagger.columns.unknown_tag,
    )
    if not sentences:
        raise DataError(f"{data} has no sentences.")
    scores = tagger.evaluate(sentences)
    if as_json:
        print(json.dumps(scores.to_dict(), indent=2))
    else:
        show_scores(str(data), scores)
