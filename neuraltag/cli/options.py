"""Arguments that several commands take."""

from typing import Annotated

import typer

Model = Annotated[str, typer.Argument(help="A model's folder or Hub id.", show_default=False)]
Split = Annotated[str | None, typer.Option(help="Which split of a Hugging Face dataset.")]
Encoding = Annotated[str, typer.Option(help="The file's text encoding.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or mps.")]
