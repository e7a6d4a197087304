"""From a model's folder or Hub id to a Tagger. Torch is imported only if the model needs it."""

from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from neuraltag.config.section import Precision
from neuraltag.errors import ConfigError, ModelError, suggest
from neuraltag.features.context import Function
from neuraltag.features.sparse import SparseFeaturizer
from neuraltag.hub import find_folder
from neuraltag.manifest import Manifest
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

    It runs on a GPU if there is one, and multiplies in bfloat16 where the hardware can. A folder
    holds no code, so a model that was trained with a feature function needs it again.
    """
    tagger = open_tagger(name, str(device), precision)
    featurizer = tagger.featurizer
    if isinstance(featurizer, SparseFeaturizer) and featurizer.names is not None:
        if function is None:
            raise ModelError(
                f"{name} was trained with a Python feature function, which is not saved. "
                "Give it again: neuraltag.load(folder, function=...)."
            )
        featurizer.function = function
    elif function is not None:
        raise ModelError(f"{name} was trained without a feature function. Leave it out.")
    return tagger


def open_tagger(name: Name, device: str, precision: Precision = "auto") -> Tagger:
    """As `load`, but it does not ask for a feature function."""
    if precision not in get_args(Precision):
        raise ConfigError(f"No precision {precision!r}. {suggest(precision, get_args(Precision))}")
    folder = find_folder(name)
    if folder and (manifest := Manifest.read(folder)).export is not None:
        from neuraltag.exported import open_exported

        return open_exported(manifest, folder, device)
    if not find_spec("torch"):
        raise ModelError(
            f"{name} needs torch, which is not installed. Give a folder that `neuraltag export` "
            "wrote, or install everything, in a clone: pip install ."
        )

    from neuraltag.inference import make_tagger
    from neuraltag.model import choose_device

    chosen = choose_device(device)
    return make_tagger(*_open_torch(name, folder), chosen, precision)


def open_model(name: Name) -> "tuple[Model, Manifest]":
    """The torch model, in float32, of a folder that was not exported."""
    return _open_torch(name, find_folder(name))


def _open_torch(name: Name, folder: Path | None) -> "tuple[Model, Manifest]":
    if folder is None:
        from neuraltag.classifiers import open_classifier

        return open_classifier(Path(name).expanduser().as_posix())

    from neuraltag import storage

    if (manifest := Manifest.read(folder)).export is not None:
        raise ModelError(f"{name} is an exported model. Give the one that it was exported from.")
    return storage.restore(folder), manifest
