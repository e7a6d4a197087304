"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

FORMATS = "conll, conllu, csv, tsv, json, jsonl, spans, parallel or parquet"
SCHEMES = "iob2, io, iob1, bioes, bilou or bmes"

ModelFolder = Annotated[Path, typer.Argument(help="A model folder.", show_default=False)]
WordColumn = Annotated[
    str | None, typer.Option(help="The words' column: a name, or a number counted from 0.")
]
TagColumn = Annotated[
    str | None, typer.Option(help="The tags' column: a name, or a number counted from 0.")
]
SentenceColumn = Annotated[
    str | None, typer.Option(help="In CSV and TSV, the column of the sentence ids.")
]
Separator = Annotated[
    str | None, typer.Option(help="What parts the columns: tab, space or any one character.")
]
TagNames = Annotated[
    str | None, typer.Option(help="Where tags are numbers, their names in order: O,B-PER,I-PER.")
]
UnknownTag = Annotated[str | None, typer.Option(help="What stands for a tag that is not known.")]
InputFormat = Annotated[str | None, typer.Option("--from", help=f"The input's format: {FORMATS}.")]
InputScheme = Annotated[
    str | None, typer.Option("--from-scheme", help=f"The input's scheme: {SCHEMES}.")
]
Encoding = Annotated[str, typer.Option(help="The file's text encoding.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or mps.")]
