"""The keys that say how to read a data file, as options of a command."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any

import typer

from neuraltag.config.data import ReadOptions


def takes_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Spell out the command's `**options`. Each is a string or None, which `ReadOptions` checks.

    A name that the command uses for something else is left to it.
    """
    *own, _ = signature(command).parameters.values()
    for name, field in ReadOptions.model_fields.items():
        if name in signature(command).parameters:
            continue
        option = typer.Option(help=field.description, rich_help_panel="Reading the data")
        annotation = Annotated[str | None, option]
        own.append(Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation))

    @wraps(command)
    def spelt_out(**arguments: Any) -> None:
        command(**arguments)

    spelt_out.__signature__ = signature(command).replace(parameters=own)  # type: ignore[attr-defined]
    return spelt_out
