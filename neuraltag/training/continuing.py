"""Going on from a trained model, on data that may have other labels."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import torch
from torch import nn

from neuraltag.config.models import ModelConfig
from neuraltag.config.schema import Config
from neuraltag.data.splits import Splits
from neuraltag.encoders.base import NeuralEncoder
from neuraltag.errors import ConfigError
from neuraltag.inference import make_tagger
from neuraltag.loading import open_model
from neuraltag.model import Model
from neuraltag.sentence import Sentence
from neuraltag.tagger import Tagger
from neuraltag.tags import UNKNOWN, TagSet, find_spans, span_labels

# Any other key of `model` decides the shapes of the weights, or what the featurizer gives.
CHANGEABLE = {"start_from", "head", "frozen_layers", "gradient_checkpointing"}

logger = logging.getLogger(__name__)


def continue_from(
    name: str, config: Config, splits: Splits, device: torch.device
) -> tuple[Model, Splits]:
    """The old model with room for the new tags, and the splits with the old labels filled in."""
    old, manifest = open_model(name)
    merged = _merge(old.config, config.model)
    old.tagset.check_comparable(splits.train)
    tagset = TagSet(dict.fromkeys([*old.tagset.tags, *splits.tagset.tags]), config.data.unknown_tag)

    tagger = make_tagger(old, manifest, device, config.training.precision)
    if absent := _unmarked(old.tagset.labels, splits.train):
        logger.info("The data never marks %s: the old model fills that in", ", ".join(absent))
    unknown = tagset.unknown or UNKNOWN  # in dev and test, the old model must not set the gold
    splits = replace(
        splits,
        tagset=tagset,
        train=_fill(splits.train, tagger, absent),
        dev=_fill(splits.dev, tagger, _unmarked(absent, splits.dev), unknown),
        test=_fill(splits.test, tagger, _unmarked(absent, splits.test), unknown),
    )
    return _with_more_tags(old.cpu(), merged, tagset), splits


def _merge(old: ModelConfig, new: ModelConfig) -> ModelConfig:
    given = {key: getattr(new, key) for key in ["type", *sorted(new.model_fields_set)]}
    for key, value in given.items():
        if key not in CHANGEABLE and value != getattr(old, key):
            raise ConfigError(
                f"model.{key} is {getattr(old, key)} in the model to start from, and cannot change."
            )
    return old.model_copy(update=given)


def _unmarked(labels: list[str], sentences: Sequence[Sentence]) -> list[str]:
    """The labels that no span in the sentences has."""
    marked = span_labels({tag for sentence in sentences for tag in sentence.tags})
    return [label for label in labels if label not in marked]


def _fill(
    sentences: list[Sentence], tagger: Tagger, labels: list[str], marker: str | None = None
) -> list[Sentence]:
    """Where the data says O, add the tagger's spans of these labels, or mark them as unknown."""
    if not labels:
        return sentences
    filled = []
    for sentence, found in zip(sentences, tagger.tag(sentences), strict=True):
        tags = list(sentence.tags)
        for start, end, label in find_spans(found):
            if label in labels and set(tags[start:end]) == {"O"}:
                tags[start:end] = [marker] * (end - start) if marker else found[start:end]
        filled.append(replace(sentence, tags=tags))
    return filled


@torch.no_grad()
def _with_more_tags(old: Model, config: ModelConfig, tagset: TagSet) -> Model:
    """The old tags keep their ids and their scores."""
    encoder, K = cast(NeuralEncoder, old.encoder), len(old.tagset)
    weight, bias = encoder.take_output()
    encoder.output = nn.Linear(weight.shape[1], len(tagset))
    encoder.output.weight[:K], encoder.output.bias[:K] = weight, bias
    model = Model(config, tagset, encoder)
    if config.head == old.config.head:
        model.crf.transitions[:K, :K] = old.crf.transitions
        model.crf.start_transitions[:K] = old.crf.start_transitions
        model.crf.end_transitions[:K] = old.crf.end_transitions
    return model
