import json
from pathlib import Path
from typing import Annotated, Any

import typer

import neuraltag
from neuraltag.cli.options import Device, Split
from neuraltag.cli.reading_options import takes_reading_options
from neuraltag.config.section import Precision
from neuraltag.errors import ConfigError


@takes_reading_options
def evaluate(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="MODEL DATA", help="A model's folder or Hub id, and the gold tags."),
    ] = None,
    predictions: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="Score this file, and give no MODEL. With no DATA either, each of its rows ends "
            "in a gold tag and a predicted one, as for conlleval.",
        ),
    ] = None,
    predicted_column: Annotated[
        str | None, typer.Option(help="The predicted tags' column in that file.")
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Leave out ill-formed spans, as seqeval does.")
    ] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, with scores in 0..1.")
    ] = False,
    split: Split = None,
    device: Device = "auto",
    precision: Annotated[
        Precision, typer.Option(help="auto may take a faster type than float32.")
    ] = "auto",
    **options: Any,
) -> None:
    """Score a model, or a file of predictions, on annotated data."""
    from neuraltag.cli.analysis_display import show_analysis

    given = arguments or []
    has_model = len(given) == 2 and not Path(given[0]).is_file()
    if not (has_model if predictions is None else len(given) < 2):
        raise ConfigError(
            "Give a model's folder and then DATA; or DATA --predictions FILE; or only "
            "--predictions FILE, if that holds the gold tags too."
        )
    data = given[-1] if given else None
    model = neuraltag.load(given[0], device=device, precision=precision) if has_model else None
    analysis = neuraltag.analyse(
        data,
        model=model,
        predictions=predictions,
        predicted_column=predicted_column,
        strict=strict,
        split=split,
        **options,
    )
    if as_json:
        print(json.dumps(analysis.to_dict(), indent=2))
    else:
        show_analysis(str(data or predictions), analysis)
