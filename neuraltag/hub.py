"""Finding a model's folder, on this machine or on the Hugging Face Hub."""

import sys
from contextlib import nullcontext
from os import PathLike
from pathlib import Path

from neuraltag.errors import ModelError, first_line
from neuraltag.manifest import MANIFEST, Manifest, is_hub_id

CLASSIFIER_CONFIG = "config.json"


def find_folder(name: str | PathLike[str]) -> Path | None:
    """The folder of one of our models, or None for a model of the transformers library.

    A slip in `runs/ner` must not fetch a stranger's model, so a name that starts with a local
    folder is a path.
    """
    folder = Path(name).expanduser()
    if isinstance(name, str) and is_hub_id(name) and not folder.parent.is_dir():
        folder = _download(name, [MANIFEST, CLASSIFIER_CONFIG])
        if (folder / MANIFEST).is_file():
            _download(name, Manifest.read(folder).files, revision=folder.name)
    is_classifier = (folder / CLASSIFIER_CONFIG).is_file() and not (folder / MANIFEST).exists()
    return None if is_classifier else folder


def _download(repository: str, files: list[str], revision: str | None = None) -> Path:
    try:
        from huggingface_hub import snapshot_download
        from huggingface_hub.utils.tqdm import disable_progress_bars

        with nullcontext() if revision and sys.stderr.isatty() else disable_progress_bars():
            return Path(snapshot_download(repository, revision=revision, allow_patterns=files))
    except Exception as error:  # the client passes on those of its HTTP library
        raise ModelError(
            f"{repository} is not a folder, and could not be fetched from the Hugging Face Hub "
            f"({first_line(error)}). Check the name, and the connection."
        ) from error
