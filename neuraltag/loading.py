"""From a model's folder to a Tagger."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from neuraltag.config.section import Precision
from neuraltag.errors import ModelError
from neuraltag.features.context import Function
from neuraltag.features.sparse import SparseFeaturizer
from neuraltag.manifest import Manifest
from neuraltag.tagger import Tagger

if TYPE_CHECKING:
    import torch


def load(
    folder: str | PathLike[str],
    *,
    device: "str | torch.device" = "auto",
    precision: Precision = "auto",
    function: Function | None = None,
) -> Tagger:
    """The tagger in a model folder, on a GPU if there is one.

    A folder holds no code, so a model that was trained with a feature function needs it again.
    """
    tagger = open_folder(Path(folder).expanduser(), str(device), precision)
    featurizer = tagger.featurizer
    if isinstance(featurizer, SparseFeaturizer) and featurizer.names is not None:
        if function is None:
            raise ModelError(
                f"{folder} was trained with a Python feature function, which is not saved. "
                "Give it again: neuraltag.load(folder, function=...)."
            )
        featurizer.function = function
    elif function is not None:
        raise ModelError(f"{folder} was trained without a feature function. Leave it out.")
    return tagger


def open_folder(folder: Path, device: str, precision: Precision = "auto") -> Tagger:
    manifest = Manifest.read(folder)
    if manifest.export is not None:
        from neuraltag.exported import open_exported

        return open_exported(manifest, folder, device)

    from neuraltag import storage
    from neuraltag.inference import make_tagger
    from neuraltag.model import choose_device

    return make_tagger(storage.restore(folder), manifest, choose_device(device), precision)
