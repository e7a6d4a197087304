import logging
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from neuraltag.cli import options
from neuraltag.errors import DataError


def convert(
    source: Annotated[
        Path, typer.Argument(metavar="IN", help="Annotated data.", show_default=False)
    ],
    target: Annotated[
        Path, typer.Argument(metavar="OUT", help="The file to write.", show_default=False)
    ],
    to: Annotated[
        str | None,
        typer.Option("--to", "--format", help=f"{options.FORMATS}. Left out: by OUT's suffix."),
    ] = None,
    scheme: Annotated[
        str | None, typer.Option(help=f"The scheme to write: {options.SCHEMES}. Left out: iob2.")
    ] = None,
    bare: Annotated[
        bool, typer.Option("--bare", help="Write only words, tags and document boundaries.")
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace OUT.")] = False,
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
    """Write data in another format or tag scheme, and say what that cannot hold."""
    from neuraltag.data.parallel import find_files
    from neuraltag.data.reading import read
    from neuraltag.data.writing import write

    for path in [] if overwrite else find_files(target) or [target]:
        if path.is_file():
            raise DataError(f"{path} exists. Give another name, or --overwrite.")
    sentences = read(
        source,
        format=from_format,
        scheme=from_scheme,
        word_column=word_column,
        tag_column=tag_column,
        sentence_column=sentence_column,
        separator=separator,
        tag_names=tag_names,
        unknown_tag=unknown_tag,
        encoding=encoding,
    )
    if bare:
        sentences = [replace(s, origin=None, columns=None, spaces=None) for s in sentences]
    unchecked: dict[str, Any] = {"format": to, "scheme": scheme}
    write(sentences, target, unknown_tag=unknown_tag, **unchecked)
    logging.getLogger(__name__).info("Wrote %s", target)
