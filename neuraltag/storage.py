"""A torch model in its folder: JSON and safetensors, which are read without running code."""

import shutil
from pathlib import Path

import safetensors.torch

from neuraltag.encoders.base import encoder_class
from neuraltag.errors import ModelError
from neuraltag.manifest import MANIFEST, Manifest, damage_reported
from neuraltag.model import Model
from neuraltag.weights import WEIGHTS


def save(model: Model, manifest: Manifest, folder: Path) -> None:
    """Write a model into the folder that `staging` gave."""
    from neuraltag.card import write_card

    try:
        model.encoder.save(folder)
        safetensors.torch.save_model(model, str(folder / WEIGHTS))
        write_card(manifest, folder, model.encoder.featurizer.needs_function)
        manifest.write(folder)
        shutil.copymode(folder / MANIFEST, folder / WEIGHTS)  # safetensors makes it private
    except (OSError, safetensors.SafetensorError) as error:
        raise ModelError(f"Cannot save the model in {folder}: {error}.") from error


def restore(folder: Path, manifest: Manifest | None = None) -> Model:
    """The model in a folder, whole, or else a ModelError."""
    manifest = manifest or Manifest.read(folder)
    with damage_reported(folder):
        config, tagset = manifest.model, manifest.tagset()
        model = Model(
            config, tagset, encoder_class(config.type).restore(config, folder, len(tagset))
        )
        safetensors.torch.load_model(model, folder / WEIGHTS)
    return model
