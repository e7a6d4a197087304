import os
from typing import Annotated

import typer

from neuraltag.cli.options import Device
from neuraltag.installing import require


def serve(
    model: Annotated[str, typer.Argument(help="A model folder or a Hub id.", show_default=False)],
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other machines connect.")] = "127.0.0.1",
    device: Device = "auto",
) -> None:
    """Tag texts over HTTP, with a page for trying the model."""
    require("Serving", "fastapi", "uvicorn")
    # Importing FastAPI loads the plug-ins that this names, and fails if one is not installed.
    os.environ.pop("OTEL_PROPAGATORS", None)

    from neuraltag.loading import load
    from neuraltag.serve.server import listen, run

    with listen(host, port) as listener:  # first, as a model may take long to load
        run(lambda: load(model, device=device), listener)
