import logging
from os.path import normpath
from pathlib import Path
from typing import Annotated

import typer

from neuraltag.cli.display import show_scores


def train(
    config: Annotated[Path, typer.Argument(help="A YAML config.", show_default=False)],
    overrides: Annotated[
        list[str] | None,
        typer.Argument(help="Settings to change, like training.epochs=5.", show_default=False),
    ] = None,
    overwrite: Annotated[
        bool,
        typer.Option("--overwrite", help="Replace the output's model, or discard its checkpoint."),
    ] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Go on from where an interrupted run stopped.")
    ] = False,
) -> None:
    """Train a model, keep its best epoch on dev, score it on test, and save it."""
    from neuraltag.config.parsing import load_config
    from neuraltag.training.ranks import Ranks
    from neuraltag.training.run import run

    settings = load_config(config, overrides or ())
    outcome = run(settings, overwrite, resume)
    if Ranks.from_environment().is_first:
        for split, scores in outcome.scores.items():
            show_scores(split, scores)
        logging.getLogger(__name__).info("The model is in %s", normpath(settings.output or ""))
