"""Finding a model's folder, on this machine or on the Hugging Face Hub."""

import sys
from contextlib import nullcontext
from difflib import get_close_matches
from functools import partial
from os import PathLike
from pathlib import Path

from neuraltag.connection import ask_hub
from neuraltag.errors import ModelError, first_line
from neuraltag.manifest import MANIFEST, Manifest, is_hub_id

TRANSFORMERS_CONFIG = "config.json"


def find_folder(name: str | PathLike[str]) -> Path | None:
    """The folder of one of our models, or None for a model of the transformers library."""
    is_remote = isinstance(name, str) and "/" in name and _is_remote(name)
    folder = _download(str(name), [MANIFEST, TRANSFORMERS_CONFIG]) if is_remote else _local(name)
    if not (folder / MANIFEST).is_file():
        if (folder / TRANSFORMERS_CONFIG).is_file():
            return None
        inside = min(folder.glob(f"*/{MANIFEST}"), default=None)  # as a benchmark has its `best`
        advice = f"Did you mean {inside.parent}?" if inside else "Give the output of `train`."
        raise ModelError(f"{name} has no {MANIFEST}, so it is no model. {advice}")
    if is_remote:
        _download(str(name), Manifest.read(folder).files, commit=folder.name)
    return folder


def check_encoder(name: str) -> None:
    """That transformers will find it, which takes seconds to import."""
    folder = _download(name, [MANIFEST, TRANSFORMERS_CONFIG]) if _is_remote(name) else _local(name)
    if (folder / MANIFEST).is_file():
        raise ModelError(f"{name} is a trained tagger. To train it further, use model.start_from.")
    if not (folder / TRANSFORMERS_CONFIG).is_file():
        raise ModelError(f"{name} has no {TRANSFORMERS_CONFIG}, so it is no pretrained encoder.")


def _is_remote(name: str) -> bool:
    """A slip in `runs/ner` must not fetch a stranger's model, so `runs` makes it a path."""
    owner, _, model = name.partition("/")
    return is_hub_id(name) and not (model and Path(owner).is_dir())


def _local(name: str | PathLike[str]) -> Path:
    folder = Path(name).expanduser()
    if folder.is_dir():
        return folder
    if folder.exists():
        raise ModelError(f"{name} is a file, where a model's folder belongs.")
    beside = [path.name for path in folder.parent.glob("*/")]
    if f"{folder.name}.partial" in beside:
        raise ModelError(f"{name} is still being trained, or its run stopped and needs --resume.")
    nearest = get_close_matches(folder.name, beside, n=1)
    advice = f"Did you mean {folder.parent / nearest[0]}?" if nearest else "Check the path."
    raise ModelError(f"There is no folder {name}. {advice}")


def _download(repository: str, files: list[str], commit: str | None = None) -> Path:
    import huggingface_hub as hub
    from huggingface_hub.utils.tqdm import disable_progress_bars

    refusal = ask_hub(repository)
    try:
        with nullcontext() if commit and sys.stderr.isatty() else disable_progress_bars():
            fetch = partial(hub.snapshot_download, local_files_only=refusal is not None)
            return Path(fetch(repository, revision=commit, allow_patterns=files))
    except Exception as failure:  # the client passes on those of its HTTP library
        error = refusal or failure
        if hub.is_offline_mode():
            reason = "is not in the Hugging Face cache. Check the name, or unset HF_HUB_OFFLINE"
        elif isinstance(error, hub.errors.HfHubHTTPError) and error.response.status_code < 405:
            reason = "the Hugging Face Hub gives no such model. Check the name. "
            reason += "A private or gated model needs `hf auth login`"
        else:
            reason = f"the Hugging Face Hub did not give it ({first_line(error)}). "
            reason += "Check the connection"
        raise ModelError(f"{repository} is not a folder, and {reason}.") from error
