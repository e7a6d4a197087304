"""The train, dev and test sentences that a config names."""

import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from neuraltag.config.data import DataConfig
from neuraltag.data import corpora
from neuraltag.data.files import read_lines
from neuraltag.data.reading import read_file
from neuraltag.errors import DataError
from neuraltag.sentence import Sentence
from neuraltag.tags import TagSet, normalise
from neuraltag.text import Splitter

DEV_SHARE = 0.1

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Splits:
    tagset: TagSet
    train: list[Sentence]
    dev: list[Sentence]  # empty if train is too small to spare any
    test: list[Sentence]
    unlabelled: list[Sentence] = field(default_factory=list)
    splitter: Splitter = field(default_factory=Splitter)


def load_splits(config: DataConfig, seed: int, tags: Sequence[str] = ()) -> Splits:
    """Without training data, the tags must be given."""
    train, dev, test = (_load(config, name) for name in ("train", "dev", "test"))
    unknown = config.unknown_tag
    tagset = TagSet(tags, unknown) if tags else TagSet.from_sentences(train, unknown)
    if tagset.unknown is None:
        logger.warning("'?' is a label here. If it means unknown, set data.unknown_tag: '?'")
    tagset.check_comparable(dev)
    tagset.check_comparable(test)
    if not dev:
        held = set(random.Random(seed).sample(range(len(train)), int(len(train) * DEV_SHARE)))
        dev = [train[index] for index in sorted(held)]
        train = [sentence for index, sentence in enumerate(train) if index not in held]
    splitter = Splitter.fit(train)
    return Splits(tagset, train, dev, test, _load_text(config, splitter), splitter)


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


def _load_text(config: DataConfig, splitter: Splitter) -> list[Sentence]:
    if (source := config.unlabelled) is None:
        return []
    texts = read_lines(source, config.encoding) if isinstance(source, Path) else source
    found: list[Sentence] = []
    for text in texts:
        if isinstance(text, str):
            found += [Sentence([text[a:b] for a, b in words]) for words in splitter.split(text)]
        elif text.words:
            found.append(Sentence(text.words))
    if not found:
        raise DataError("data.unlabelled has no words.")
    return found
