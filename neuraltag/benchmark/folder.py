"""The output folder, in which only what a benchmark wrote is ever replaced."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from neuraltag.benchmark.config import BEST
from neuraltag.errors import ConfigError
from neuraltag.manifest import MANIFEST
from neuraltag.staging import staging

MARKER = ".neuraltag-benchmark"
RESULTS, MARKDOWN, PAGE = "results.json", "report.md", "report.html"


def claim(output: Path, names: Iterable[str]) -> None:
    if (output / MARKER).exists():
        return
    for name in (MANIFEST, RESULTS, MARKDOWN, PAGE, BEST, *names):
        if (output / name).exists():
            raise ConfigError(
                f"output: {output} holds {name!r}, which no benchmark wrote. Name a new folder."
            )
    try:
        output.mkdir(parents=True, exist_ok=True)
        (output / MARKER).touch()
    except OSError as error:
        raise ConfigError(f"output: cannot make the folder {output}: {error.strerror}.") from None


def write_atomically(path: Path, text: str) -> None:
    partial = path.with_name(f".{path.name}.partial")
    partial.write_text(text, "utf-8", errors="backslashreplace")
    partial.replace(path)


def model_files(folder: Path) -> list[Path]:
    """A model's own files, without any that were put beside them."""
    return [folder / name for name in json.loads((folder / MANIFEST).read_bytes())["files"]]


def copy_model(source: Path, target: Path) -> None:
    with staging(target, overwrite=True) as copy:
        for path in model_files(source):
            shutil.copy(path, copy)
