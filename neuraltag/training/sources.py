"""Checking, without torch, that the other models that a config names can be had."""

import logging
from pathlib import Path

from neuraltag.config.models import NeuralConfig, TransformerConfig
from neuraltag.config.schema import Config
from neuraltag.errors import ModelError
from neuraltag.hub import CLASSIFIER_CONFIG, find_folder
from neuraltag.manifest import Manifest, is_hub_id

logger = logging.getLogger(__name__)


def check_sources(config: Config) -> None:
    """So that a wrong name shows at once, and not after the imports or an hour of other models."""
    model = config.model
    start_from = model.start_from if isinstance(model, NeuralConfig) else None
    if isinstance(model, TransformerConfig) and not start_from:
        _check_pretrained(model.pretrained)
    for key, name in (
        ("model.start_from", start_from),
        ("training.teacher", config.training.teacher),
    ):
        try:
            if name and (folder := find_folder(name)):
                Manifest.read(folder)
        except ModelError as error:
            raise ModelError(f"{key}: {error}") from None


def _check_pretrained(name: str) -> None:
    if not is_hub_id(name):
        if not (Path(name) / CLASSIFIER_CONFIG).is_file():
            raise ModelError(
                f"model.pretrained: {name} is not a folder with a {CLASSIFIER_CONFIG}. "
                "Give an encoder's folder, or its id on the Hugging Face Hub."
            )
        return

    import huggingface_hub as hub
    from huggingface_hub.utils.tqdm import disable_progress_bars

    try:
        if not hub.try_to_load_from_cache(name, CLASSIFIER_CONFIG):
            with disable_progress_bars():
                hub.hf_hub_download(name, CLASSIFIER_CONFIG)
            logger.info("%s will be downloaded from the Hugging Face Hub", name)
    except Exception as error:  # the client passes on those of its HTTP library
        reason = (
            "is not in the Hugging Face cache. Check the name, or unset HF_HUB_OFFLINE"
            if hub.is_offline_mode()
            else "could not be fetched from the Hugging Face Hub. Check the name and the "
            "connection. A private or gated model needs `hf auth login`"
        )
        raise ModelError(f"model.pretrained: {name!r} is not a folder, and {reason}.") from error
