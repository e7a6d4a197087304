from typing import Annotated

import typer

from neuraltag.cli.display import printable
from neuraltag.cli.options import Model


def inspect(
    model: Model,
    tag: Annotated[str, typer.Argument(help="One of the model's tags.", show_default=False)],
    top: Annotated[int, typer.Option(min=1, help="How many of each to list.")] = 10,
) -> None:
    """List a tag's strongest transitions and, for a feature model, its strongest features."""
    from neuraltag.loading import open_tagger

    tagger = open_tagger(model, "cpu")  # this needs no feature function
    lists = {"Transitions": tagger.strongest_transitions(tag, top)}
    if tagger.manifest.model.type == "features":
        lists["Features"] = tagger.strongest_features(tag, top)
    for heading, weights in lists.items():
        print(heading, *(printable(f"{w.value:8.3f}  {w.name}") for w in weights), sep="\n")
