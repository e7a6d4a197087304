"""The train, dev and test sentences that a config names."""

import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from neuraltag.config.data import DataConfig
from neuraltag.data import corpora, huggingface
from neuraltag.data.files import read_lines
from neuraltag.data.formats import Source
from neuraltag.data.reading import examine
from neuraltag.errors import DataError
from neuraltag.sentence import Sentence
from neuraltag.tags import UNKNOWN, TagSet, survey
from neuraltag.text import Splitter

SPLITS = ["train", "dev", "test"]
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
    supplied = _supplied(config)
    train, dev, test = (_load(config, name, supplied.get(name)) for name in SPLITS)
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


def _supplied(config: DataConfig) -> dict[str, Source]:
    """The splits that are not given, as far as the config's corpus or dataset has them."""
    wanted = [name for name in SPLITS if getattr(config, name) is None]
    if config.corpus is not None:
        held = [name for name in wanted if corpora.has_split(config.corpus, name)]
        return {name: corpora.fetch(config.corpus, name) for name in held}
    if config.dataset is None:
        return {}
    loaded = huggingface.load(config.dataset, config)
    return {
        name: loaded for name in wanted if name == "train" or huggingface.find_split(loaded, name)
    }


def _load(config: DataConfig, name: str, supplied: Source | None) -> list[Sentence]:
    source = getattr(config, name) if supplied is None else supplied
    if source is None:
        return []
    if isinstance(source, list):
        sentences = survey(source, config.unknown_tag, config.scheme).sentences
    else:
        reading = examine(source, config, name, may_be_empty=True)
        reading.report()
        sentences = reading.sentences
    if not (sentences := [sentence for sentence in sentences if sentence.words]):
        raise DataError(
            f"data.{name}: {source if isinstance(source, Path) else 'it'} has no sentences."
        )
    tags = {tag for sentence in sentences for tag in sentence.tags}
    if supplied is not None and name != "train" and tags == {config.unknown_tag or UNKNOWN}:
        logger.warning("The dataset withholds the tags of its %s split, so that is not used.", name)
        return []
    return sentences


def _load_text(config: DataConfig, splitter: Splitter) -> list[Sentence]:
    if (source := config.unlabelled) is None:
        return []
    texts = read_lines(source, config.encoding) if isinstance(source, Path) else source
    found: list[Sentence] = []
    for text in texts:
        if isinstance(text, str):
            found += [Sentence(splitter.respell(words)) for _, words in splitter.sentences(text)]
        elif text.words:
            found.append(Sentence(text.words))
    if not found:
        raise DataError("data.unlabelled has no words.")
    return found
