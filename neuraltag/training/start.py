"""The model that training starts from."""

import torch

from neuraltag.config.models import NeuralConfig
from neuraltag.config.schema import Config
from neuraltag.data.splits import Splits
from neuraltag.encoders.base import encoder_class
from neuraltag.manifest import Manifest
from neuraltag.model import Model
from neuraltag.training.continuing import continue_from
from neuraltag.training.distillation import teach


def start(config: Config, splits: Splits, device: torch.device) -> tuple[Model, Splits, Manifest]:
    """The untrained model, the splits to train it on, and its manifest.

    The same config and splits always give the same: resuming and every rank rely on that.
    """
    torch.manual_seed(config.training.seed)
    if isinstance(config.model, NeuralConfig) and config.model.start_from:
        model, splits = continue_from(config.model.start_from, config, splits, device)
    else:
        sentences = splits.train + splits.unlabelled if config.data.unlabelled else splits.train
        kind = encoder_class(config.model.type)
        encoder = kind.create(config.model, sentences, len(splits.tagset))
        model = Model(config.model, splits.tagset, encoder)
    if config.training.teacher:
        splits = teach(config.training.teacher, splits, str(device), config.training.precision)
    manifest = Manifest(
        model=model.config, tags=splits.tagset.tags, columns=config.data, splitter=splits.splitter
    )
    return model, splits, manifest
