import logging
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

import neuraltag
from neuraltag.cli.options import Split
from neuraltag.cli.reading_options import takes_reading_options
from neuraltag.config.data import Format, Scheme

_TO = f"One of {', '.join(get_args(Format))}. Left out, by OUT's suffix."
_SCHEME = f"The scheme to write: {', '.join(get_args(Scheme))}. Left out, iob2."


@takes_reading_options
def convert(
    source: Annotated[str, typer.Argument(metavar="IN", help="Annotated data.")],
    target: Annotated[Path, typer.Argument(metavar="OUT", help="The file to write.")],
    format: Annotated[str | None, typer.Option("--to", "--format", help=_TO)] = None,
    scheme: Annotated[str | None, typer.Option(help=_SCHEME)] = None,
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
    options |= {"format": from_format, "scheme": from_scheme}
    sentences = neuraltag.read(source, split=split, **options)
    if bare:
        sentences = [replace(s, origin=None, columns=None, spaces=None) for s in sentences]
    wanted: dict[str, Any] = {"format": format, "scheme": scheme, "overwrite": overwrite}
    neuraltag.write(sentences, target, unknown_tag=options.get("unknown_tag"), **wanted)
    logging.getLogger(__name__).info("Wrote %s", target)
