"""The command line. Each command imports what is heavy only when it runs."""

import logging
import sys
from typing import Annotated

import typer

from neuraltag.cli import (
    benchmark,
    check,
    convert,
    evaluate,
    examples,
    export,
    init,
    inspect,
    serve,
    tag,
    train,
)
from neuraltag.cli.display import StderrHandler, printable
from neuraltag.errors import NeuralTagError
from neuraltag.installing import command_for
from neuraltag.version import __version__

app = typer.Typer(
    help="Train sequence taggers, score them, and tag text.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    examples.examples,
    init.init,
    check.check,
    convert.convert,
    train.train,
    evaluate.evaluate,
    tag.tag,
    inspect.inspect,
    benchmark.benchmark,
    export.export,
    serve.serve,
):
    # Overrides take in a stray `--epochs 5`, so that the config can say how to write it.
    has_overrides = command in (train.train, benchmark.benchmark)
    app.command(context_settings={"ignore_unknown_options": has_overrides})(command)


@app.callback(invoke_without_command=True)
def options(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        print("neuraltag", __version__)
        raise typer.Exit


def main() -> None:
    logger = logging.getLogger("neuraltag")
    logger.setLevel(logging.INFO)
    logger.handlers = [StderrHandler()]
    try:
        try:
            app(prog_name="neuraltag")
        finally:
            print(end="", flush=True)  # here, where a full disk is reported as others are
    except BrokenPipeError:  # the reader has had enough
        sys.exit(1)
    except (NeuralTagError, OSError) as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
    except ModuleNotFoundError as error:  # in the light install
        package = str(error.name).partition(".")[0]
        print(f"Error: This needs {package}. Run: {command_for(package)}", file=sys.stderr)
        sys.exit(2)
