"""From a model's folder or Hub id to a Tagger. Torch is imported only if the model needs it."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast, get_args

from neuraltag import lookup
from neuraltag.config.section import Precision
from neuraltag.errors import ConfigError, ModelError, suggest
from neuraltag.features.context import Function
from neuraltag.features.sparse import SparseFeaturizer
from neuraltag.hub import find_folder
from neuraltag.installing import require
from neuraltag.manifest import Manifest
from neuraltag.sentence import collector_paused
from neuraltag.tagger import Tagger

if TYPE_CHECKING:
    import torch

    from neuraltag.model import Model

Name = str | PathLike[str]


def load(
    name: Name,
    *,
    device: "str | torch.device" = "auto",
    precision: Precision = "auto",
    function: Function | None = None,
) -> Tagger:
    """The tagger in a model folder, in an exported folder, or on the Hugging Face Hub.

    A neural model runs on a GPU if there is one, and multiplies in bfloat16 where the hardware
    can. A folder holds no code, so a model that was trained with a feature function needs it again.
    """
    tagger = open_tagger(name, str(device), precision)
    if tagger.featurizer.needs_function and function is None:
        raise ModelError(
            f"{name} was trained with a Python feature function, which is not saved. "
            "Give it again: neuraltag.load(folder, function=...)."
        )
    if function is not None:
        if not tagger.featurizer.needs_function:
            raise ModelError(f"{name} was trained without a feature function. Leave it out.")
        cast(SparseFeaturizer, tagger.featurizer).function = function
    return tagger


@collector_paused()  # which would go over torch's and transformers' modules many times
def open_tagger(name: Name, device: str, precision: Precision = "auto") -> Tagger:
    """As `load`, but it does not ask for a feature function."""
    if precision not in get_args(Precision):
        raise ConfigError(f"No precision {precision!r}. {suggest(precision, get_args(Precision))}")
    saved = _find(name)
    if saved and saved.manifest.model.type in lookup.TYPES:
        if device not in ("auto", "cpu"):
            _choose_device(name, device)  # only to check it: tables are read on the CPU
        return lookup.open_lookup(*saved)
    if saved and saved.manifest.export is not None:
        from neuraltag.exported import open_exported

        return open_exported(*saved, device)

    chosen = _choose_device(name, device)
    from neuraltag.inference import make_tagger

    return make_tagger(*_open_torch(name, saved), chosen, precision)


def open_model(name: Name) -> "tuple[Model, Manifest]":
    """The torch model, in float32, of a folder that was not exported."""
    return _open_torch(name, _find(name))


class _Saved(NamedTuple):
    manifest: Manifest
    folder: Path


def _find(name: Name) -> _Saved | None:
    """None stands for a classifier of the transformers library."""
    folder = find_folder(name)
    return _Saved(Manifest.read(folder), folder) if folder else None


def _choose_device(name: Name, device: str) -> "torch.device":
    require(f"{name} is not exported, so it", "torch")
    from neuraltag.model import choose_device

    return choose_device(device)


def _open_torch(name: Name, saved: _Saved | None) -> "tuple[Model, Manifest]":
    if saved is None:
        from neuraltag.classifiers import open_classifier

        return open_classifier(Path(name).expanduser().as_posix())
    if saved.manifest.export is not None:
        raise ModelError(f"{name} is an exported model. Give the one that it was exported from.")

    from neuraltag.storage import restore

    return restore(saved.folder, saved.manifest), saved.manifest
