import logging
from pathlib import Path
from typing import Annotated

import typer

PACKAGE = Path(__file__).parents[1]

logger = logging.getLogger(__name__)


def examples(
    folder: Annotated[Path, typer.Argument(help="Where to put configs/ and sample/.")] = Path(),
) -> None:
    """Copy the example configs and the sample corpus. A file that you have changed is kept."""
    from neuraltag.data.corpora import SAMPLE

    # A wheel holds the configs inside the package, and a clone beside it.
    configs = next(filter(Path.is_dir, [PACKAGE / "configs", PACKAGE.parent / "configs"]))
    for source in sorted([*configs.glob("*.yaml"), *SAMPLE.glob("*.conll")]):
        target = folder.expanduser() / source.parent.name / source.name
        target.parent.mkdir(parents=True, exist_ok=True)
        if not target.exists():
            target.write_bytes(source.read_bytes())  # and not its mode, which may be read-only
            print(target)
        elif target.read_bytes() != source.read_bytes():
            logger.warning("Kept %s, which differs from the example.", target)
    logger.info("Try: neuraltag benchmark %s", folder / "configs" / "quickstart.yaml")
