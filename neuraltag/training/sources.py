"""Checking, without torch, that the other models that a config names can be had."""

from neuraltag.config.schema import Config
from neuraltag.errors import ModelError
from neuraltag.hub import check_encoder, find_folder


def check_sources(config: Config) -> None:
    """So that a wrong name shows at once, and not after the imports or an hour of other models."""
    start_from = getattr(config.model, "start_from", None)
    pretrained = None if start_from else getattr(config.model, "pretrained", None)
    for key, name, check in [
        ("model.pretrained", pretrained, check_encoder),
        ("model.start_from", start_from, find_folder),
        ("training.teacher", config.training.teacher, find_folder),
    ]:
        try:
            if name:
                check(name)
        except ModelError as error:
            raise ModelError(f"{key}: {error}") from None
