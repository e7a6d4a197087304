"""Finding a model's folder, on this machine or on the Hugging Face Hub."""

import sys
from contextlib import nullcontext
from difflib import get_close_matches
from functools import partial
from os import PathLike
from pathlib import Path

from neuraltag.connection import TRANSFORMERS_CONFIG, ask_hub, not_fetched
from neuraltag.errors import ModelError
from neuraltag.manifest import MANIFEST, Manifest, is_hub_id


def find_folder(name: str | PathLike[str]) -> Path | None:
    """The folder of one of our models, or None for a model of the transformers library.

    A slip in `runs/ner` must not fetch a stranger's model, so a name that starts with a local
    folder is a path.
    """
    is_remote = isinstance(name, str) and is_hub_id(name) and not Path(name).parent.is_dir()
    folder = _download(str(name)) if is_remote else _local(name)
    if (folder / MANIFEST).is_file():
        return folder
    if (folder / TRANSFORMERS_CONFIG).is_file():
        return None
    inside = min(folder.glob(f"*/{MANIFEST}"), default=None)  # as a benchmark has its `best`
    advice = f"Did you mean {inside.parent}?" if inside else "Give the output of `train`."
    raise ModelError(f"{name} has no {MANIFEST}, so it is no model. {advice}")


def check_encoder(name: str) -> None:
    """That transformers will find it, which takes seconds to import."""
    if is_hub_id(name):
        from huggingface_hub import try_to_load_from_cache

        if not try_to_load_from_cache(name, TRANSFORMERS_CONFIG) and (refusal := ask_hub(name)):
            raise not_fetched(name, refusal)
    elif ((folder := _local(name)) / MANIFEST).is_file():
        raise ModelError(f"{name} is a trained tagger. To train it further, use model.start_from.")
    elif not (folder / TRANSFORMERS_CONFIG).is_file():
        raise ModelError(f"{name} has no {TRANSFORMERS_CONFIG}, so it is no pretrained encoder.")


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


def _download(repository: str) -> Path:
    """All of one of our models. Of another, only enough to tell that it is not ours."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    refusal = ask_hub(repository)
    fetch = partial(snapshot_download, repository, local_files_only=refusal is not None)
    try:
        with disable_progress_bars():
            folder = Path(fetch(allow_patterns=[MANIFEST, TRANSFORMERS_CONFIG]))
        if (folder / MANIFEST).is_file():
            with nullcontext() if sys.stderr.isatty() else disable_progress_bars():
                fetch(revision=folder.name, allow_patterns=Manifest.read(folder).files)
    except ModelError:
        raise
    except Exception as error:  # the client passes on those of its HTTP library
        raise not_fetched(repository, refusal or error) from error
    return folder
