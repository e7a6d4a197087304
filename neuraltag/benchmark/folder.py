"""The output folder, in which only what a benchmark wrote is ever replaced."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from neuraltag import staging
from neuraltag.benchmark.config import BEST
from neuraltag.errors import ConfigError
from neuraltag.manifest import MANIFEST

MARKER = ".neuraltag-benchmark"
RESULTS, MARKDOWN, PAGE = "results.json", "report.md", "report.html"


def claim(output: Path, names: Iterable[str]) -> None:
    """Mark the folder as a benchmark's, and check that the results can be put there."""
    for name in (MANIFEST, RESULTS, MARKDOWN, PAGE, BEST, *names):
        if (output / name).exists() and not (output / MARKER).exists():
            raise ConfigError(
                f"output: {output} holds {name!r}, which no benchmark wrote. Name a new folder."
            )
    try:
        output.mkdir(parents=True, exist_ok=True)
        (output / MARKER).touch()
    except OSError as error:
        raise ConfigError(f"output: cannot write to {output}: {error.strerror}.") from None
    with staging.claim(output / BEST) as stage:
        stage.check(overwrite=True)


def write_atomically(path: Path, text: str) -> None:
    with staging.replacing(path) as file:
        file.write(text.encode(errors="backslashreplace"))


def model_files(folder: Path) -> list[Path]:
    """A model's own files, without any that were put beside them."""
    return [folder / name for name in json.loads((folder / MANIFEST).read_bytes())["files"]]


def copy_model(source: Path, target: Path) -> None:
    with staging.staging(target, overwrite=True) as copy:
        for path in model_files(source):
            shutil.copy(path, copy)
