"""The model that training starts from."""

import torch

from neuraltag.config.schema import Config
from neuraltag.data.splits import Splits
from neuraltag.encoders.base import encoder_class
from neuraltag.manifest import Manifest
from neuraltag.model import Model


def start(config: Config, splits: Splits) -> tuple[Model, Splits, Manifest]:
    """The untrained model, the splits to train it on, and its manifest.

    The same config and splits always give the same: resuming and every rank rely on that.
    """
    torch.manual_seed(config.training.seed)
    sentences = splits.train + splits.unlabelled if config.data.unlabelled else splits.train
    encoder = encoder_class(config.model.type).create(config.model, sentences, len(splits.tagset))
    manifest = Manifest(
        model=config.model, tags=splits.tagset.tags, columns=config.data, splitter=splits.splitter
    )
    return Model(config.model, splits.tagset, encoder), splits, manifest
