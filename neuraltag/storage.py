"""The model folder: JSON, CSV and safetensors, written at once and read without running code."""

import json
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.torch
from pydantic import TypeAdapter

from neuraltag.config.models import ModelConfig
from neuraltag.config.schema import ReadOptions
from neuraltag.encoders.base import encoder_class
from neuraltag.errors import ModelError
from neuraltag.model import Model
from neuraltag.tags import TagSet

FORMAT_VERSION = 1
MANIFEST, WEIGHTS = "model.json", "weights.safetensors"


class Saved(NamedTuple):
    model: Model
    columns: ReadOptions  # where the training files had their words and tags


def save(saved: Saved, folder: Path, training: dict[str, Any]) -> None:
    """Write a model into the folder that `staging` gave. `training` is kept as a record."""
    model, columns = saved
    try:
        model.encoder.save(folder)
        safetensors.torch.save_model(model, str(folder / WEIGHTS))
        manifest = {
            "format_version": FORMAT_VERSION,
            "files": sorted({MANIFEST, *(path.name for path in folder.iterdir())}),
            "model": model.config.model_dump(mode="json"),
            "tags": model.tagset.tags,
            "columns": columns.model_dump(include={"word_column", "tag_column", "unknown_tag"}),
            "training": training,
        }
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=2))
        shutil.copymode(folder / MANIFEST, folder / WEIGHTS)  # safetensors makes it private
    except (OSError, safetensors.SafetensorError) as error:
        raise ModelError(f"Cannot save the model in {folder}: {error}.") from error


def restore(folder: Path) -> Saved:
    """The model in a folder, whole, or else a ModelError."""
    manifest = _read_manifest(folder)
    if not (folder / WEIGHTS).is_file():
        raise ModelError(f"{folder} has no {WEIGHTS}. Weights in a pickle are never opened.")
    try:
        config: ModelConfig = TypeAdapter(ModelConfig).validate_python(manifest["model"])
        columns = ReadOptions(**manifest["columns"])
        tagset = TagSet(manifest["tags"], columns.unknown_tag)
        encoder = encoder_class(config.type).restore(config, folder, len(tagset))
        model = Model(config, tagset, encoder)
        safetensors.torch.load_model(model, folder / WEIGHTS)
        return Saved(model, columns)
    except Exception as error:  # five libraries parse these files, each with errors of its own
        reason = " ".join(str(error).split())
        raise ModelError(
            f"{folder} is damaged or incomplete ({reason:.200}). Copy it again, or train again."
        ) from error


@contextmanager
def staging(output: Path, overwrite: bool) -> Iterator[Path]:
    """A new folder beside `output`, which becomes `output` if the block ends well."""
    _check_replaceable(output, overwrite)
    target = output.resolve()
    folder = target.with_name(f"{target.name}.partial-{secrets.token_hex(3)}")
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        raise ModelError(f"output: cannot write to {target.parent}: {error.strerror}.") from None
    try:
        yield folder
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise

    earlier = folder.with_suffix(".earlier" + folder.suffix)
    try:
        _check_replaceable(output, overwrite)  # again: training takes hours
        if target.exists():
            target.rename(earlier)
        folder.rename(target)
    except (ModelError, OSError) as error:
        raise ModelError(f"{error} The new model is whole, in {folder}.") from None
    shutil.rmtree(earlier, ignore_errors=True)


def _check_replaceable(output: Path, overwrite: bool) -> None:
    """Only a model that we wrote is ever replaced, and only on request."""
    if not output.exists():
        return
    if not output.is_dir():
        raise ModelError(f"output: {output} is a file. Name a new folder.")
    present = {path.name for path in output.iterdir()}
    ours = set(_read_manifest(output).get("files", [])) if MANIFEST in present else set()
    if ours and not overwrite:
        raise ModelError(
            f"{output} already holds a model. Name another output, or use --overwrite."
        )
    if others := sorted(present - ours):
        raise ModelError(
            f"output: {output} holds files that are no part of a model, such as {others[0]!r}. "
            "Move them, or name a new folder."
        )


def _read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not path.is_file():
        problem = f"has no {MANIFEST}" if folder.is_dir() else "is not a folder"
        raise ModelError(f"{folder} {problem}. Give the `output` folder of `neuraltag train`.")
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        is_newer = manifest["format_version"] > FORMAT_VERSION
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise ModelError(f"{path} is damaged, or is not ours ({error!r:.100}).") from None
    if is_newer:
        raise ModelError(
            f"{folder} has format version {manifest['format_version']}, and this neuraltag reads "
            f"up to {FORMAT_VERSION}. Upgrade neuraltag."
        )
    return manifest
