"""The train, dev and test sentences that a config names."""

import logging
import random
from dataclasses import dataclass
from pathlib import Path

from neuraltag.config.schema import DataConfig
from neuraltag.data import corpora
from neuraltag.data.reading import read_file
from neuraltag.errors import DataError
from neuraltag.sentence import Sentence
from neuraltag.tags import TagSet, normalise

DEV_SHARE = 0.1

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Splits:
    tagset: TagSet
    train: list[Sentence]
    dev: list[Sentence]  # empty if train is too small to spare any
    test: list[Sentence]


def load_splits(config: DataConfig, seed: int) -> Splits:
    train, dev, test = (_load(config, name) for name in ("train", "dev", "test"))
    tagset = TagSet.from_sentences(train, config.unknown_tag)
    if tagset.unknown is None:
        logger.warning("'?' is a label here. If it means unknown, set data.unknown_tag: '?'")
    tagset.check_comparable(dev)
    tagset.check_comparable(test)
    if not dev:
        held = set(random.Random(seed).sample(range(len(train)), int(len(train) * DEV_SHARE)))
        dev = [train[index] for index in sorted(held)]
        train = [sentence for index, sentence in enumerate(train) if index not in held]
    return Splits(tagset, train, dev, test)


def _load(config: DataConfig, name: str) -> list[Sentence]:
    source = getattr(config, name)
    if source is None and config.corpus is not None:
        source = corpora.fetch(config.corpus, name)
    if source is None:
        return []
    is_file = isinstance(source, Path)
    given = read_file(source, config) if is_file else source
    sentences = [sentence for sentence in normalise(given, config.unknown_tag) if sentence.words]
    if not sentences:
        raise DataError(f"data.{name}: {source if is_file else 'the list'} has no sentences.")
    return sentences
