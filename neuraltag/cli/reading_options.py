"""The keys that say how to read a data file, as options of a command."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any

import typer

from neuraltag.config.data import ReadOptions


def takes_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Spell out the command's `**options`, which gets those that are given, as strings.

    A name that the command uses for something else is left to it.
    """
    *own, _ = signature(command).parameters.values()
    own_names = {parameter.name for parameter in own}
    for name, field in ReadOptions.model_fields.items():
        if name in own_names:
            continue
        option = typer.Option(help=field.description, rich_help_panel="Reading the data")
        annotation = Annotated[str | None, option]
        own.append(Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation))

    @wraps(command)
    def spelt_out(**arguments: Any) -> None:
        command(**{k: v for k, v in arguments.items() if v is not None or k in own_names})

    spelt_out.__signature__ = signature(command).replace(parameters=own)  # type: ignore[attr-defined]
    return spelt_out
