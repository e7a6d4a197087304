import json
from typing import Annotated, Any

import typer

import neuraltag
from neuraltag.cli.options import Device, Split
from neuraltag.cli.reading_options import takes_reading_options


@takes_reading_options
def check(
    data: Annotated[
        list[str],
        typer.Argument(help="Annotated files. That for training is so named, or else the first."),
    ],
    model: Annotated[
        str | None,
        typer.Option(help="Rank likely mistakes with this model, best not trained on the files."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="List every finding.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print every finding as JSON.")] = False,
    split: Split = None,
    device: Device = "auto",
    **options: Any,
) -> None:
    """Audit annotated data: sizes, repairs, repeats, rare labels, conflicts, likely mistakes."""
    from neuraltag.cli.audit_display import show_report

    tagger = None if model is None else neuraltag.load(model, device=device)
    report = neuraltag.check(*data, model=tagger, split=split, **options)
    if as_json:
        print(json.dumps(report.to_dict(), indent=2))
    else:
        show_report(report, everything)
