"""Arguments that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

ModelFolder = Annotated[Path, typer.Argument(help="A model folder.", show_default=False)]
Split = Annotated[str | None, typer.Option(help="Which split of a Hugging Face dataset.")]
Encoding = Annotated[str, typer.Option(help="The file's text encoding.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or mps.")]
