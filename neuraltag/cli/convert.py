import logging
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from neuraltag.cli.options import Split
from neuraltag.cli.reading_options import takes_reading_options
from neuraltag.errors import DataError

_FORMATS = "conll, conllu, csv, tsv, json, jsonl, spans, parallel, inline or parquet"
_SCHEMES = "iob2, io, iob1, bioes, bilou or bmes"


@takes_reading_options
def convert(
    source: Annotated[
        str, typer.Argument(metavar="IN", help="Annotated data.", show_default=False)
    ],
    target: Annotated[
        Path, typer.Argument(metavar="OUT", help="The file to write.", show_default=False)
    ],
    format: Annotated[
        str | None,
        typer.Option("--to", "--format", help=f"{_FORMATS}. Left out: by OUT's suffix."),
    ] = None,
    scheme: Annotated[
        str | None, typer.Option(help=f"The scheme to write: {_SCHEMES}. Left out: iob2.")
    ] = None,
    bare: Annotated[
        bool, typer.Option("--bare", help="Write only words, tags and document boundaries.")
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace OUT.")] = False,
    from_format: Annotated[str | None, typer.Option("--from", help="The format of IN.")] = None,
    from_scheme: Annotated[str | None, typer.Option(help="The scheme of IN.")] = None,
    split: Split = None,
    **options: Any,
) -> None:
    """Write data in another format or tag scheme, and say what that cannot hold."""
    from neuraltag.data.parallel import find_files
    from neuraltag.data.reading import read
    from neuraltag.data.writing import write

    for path in [] if overwrite else find_files(target) or [target]:
        if path.is_file():
            raise DataError(f"{path} exists. Give another name, or --overwrite.")
    sentences = read(source, split=split, format=from_format, scheme=from_scheme, **options)
    if bare:
        sentences = [replace(s, origin=None, columns=None, spaces=None) for s in sentences]
    unchecked: dict[str, Any] = {"format": format, "scheme": scheme}
    write(sentences, target, unknown_tag=options.get("unknown_tag"), **unchecked)
    logging.getLogger(__name__).info("Wrote %s", target)
