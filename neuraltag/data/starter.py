"""A first config for a training file."""

import logging
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel

from neuraltag.config.data import ReadOptions
from neuraltag.config.models import MODEL_TYPES
from neuraltag.config.parsing import validate
from neuraltag.config.schema import Config
from neuraltag.data.reading import Reading, examine
from neuraltag.errors import DataError
from neuraltag.sentence import Sentence
from neuraltag.tags import TagSet

MULTILINGUAL = "FacebookAI/xlm-roberta-base"

_TRAIN = re.compile("train(ing)?", re.IGNORECASE)
_NAMES = {
    "dev": ["dev", "devel", "development", "valid", "validation", "val", "testa"],
    "test": ["test", "testing", "testb"],
}
_ABSENT = {"dev": "a seeded tenth of train", "test": "nothing is scored after dev"}

logger = logging.getLogger(__name__)


def starter_config(train: Path, options: ReadOptions, model: str) -> str:
    """Its paths are absolute, so it works wherever it is saved."""
    train = Path(os.path.normpath(train.expanduser().absolute()))
    reading = examine(train, options, "train")
    reading.report()
    if not reading.sentences:
        raise DataError(f"{train} has no sentences.")
    tagset = TagSet.from_sentences(reading.sentences, options.unknown_tag)

    lines = ["# Save this as config.yaml, and run: neuraltag train config.yaml", "data:"]
    lines += [_comment(reading.summary), _entry("train", str(train))]
    for split, instead in _ABSENT.items():
        if found := _find_beside(train, split, options, tagset):
            lines += [_comment(found[1].summary), _entry(split, str(found[0]))]
        else:
            lines.append(_comment(f"{split}: FILE  # none was found; left out: {instead}"))
    given = options.model_dump(exclude_defaults=True)
    lines += [_entry(key, value) for key, value in given.items()]

    chosen = {"type": model}
    if model == "transformer" and not _is_mostly_ascii(reading.sentences):
        chosen["pretrained"] = MULTILINGUAL
    config = validate(Config, {"data": {"train": train}, "model": chosen}, "the options")
    lines += ["model:", _comment(f"One of {', '.join(MODEL_TYPES)}.")]
    lines += [_entry(key, value) for key, value in chosen.items()]
    lines += _defaults(config.model, ["pretrained", "head", "order", "vectors"])
    lines += ["training:", _comment("What is left out gets a default to suit the model and data.")]
    lines += _defaults(config.training, ["epochs", "seed", "device"])
    lines += ["# The model folder, relative to this file.", f"output: runs/{model}", ""]
    return "\n".join(lines)


def _find_beside(
    train: Path, split: str, options: ReadOptions, tagset: TagSet
) -> tuple[Path, Reading] | None:
    """The first of the likely files that can be read, and has tags like the training file's."""
    for path in _candidates(train, _NAMES[split]):
        try:
            reading = examine(path, options, split)
            tagset.check_comparable(reading.sentences)
        except DataError as error:
            if path != train:
                logger.warning("Not used as %s: %s", split, error)
        else:
            if reading.sentences:
                reading.report()
                return path, reading
    return None


def _candidates(train: Path, names: list[str]) -> Iterator[Path]:
    """Named as the training file or its folder is; then, if it is alone of its kind, any name."""
    if (train / "dataset_dict.json").exists():
        yield train
        return
    part = train if _TRAIN.search(train.name) else train.parent
    if not _TRAIN.search(part.name):
        return
    beside = sorted(part.parent.iterdir())
    start, _, end = _TRAIN.split(part.name, 1)
    twins = [f"{start}{name}{end}".lower() for name in names]
    found = [path for twin in twins for path in beside if path.name.lower() == twin]
    if sum(bool(_TRAIN.search(path.name)) for path in beside) == 1 and part == train:
        words = ((path, re.findall("[a-z]+", path.name.lower())) for path in beside)
        found += [path for path, own in words if path.is_file() and set(own) & set(names)]
    paths = (path / train.relative_to(part) for path in dict.fromkeys(found))
    yield from filter(Path.exists, paths)


def _is_mostly_ascii(sentences: list[Sentence]) -> bool:
    """Languages other than English mostly have accents or another script."""
    words = [word for sentence in sentences for word in sentence.words if word.isalpha()]
    return sum(map(str.isascii, words)) >= 0.98 * len(words)


def _defaults(section: BaseModel, keys: list[str]) -> Iterator[str]:
    """Those of the keys that the section has and that are not set, commented out, with help."""
    fields, values = type(section).model_fields, section.model_dump(mode="json")
    for key in keys:
        if key in fields and key not in section.model_fields_set:
            yield _comment(" ".join((fields[key].description or "").partition("\n\n")[0].split()))
            yield _comment(_entry(key, values[key]).strip().removesuffix(" null"))


def _entry(key: str, value: Any) -> str:
    line = yaml.safe_dump(
        {key: value}, allow_unicode=True, default_flow_style=True, width=sys.maxsize
    )
    return f"  {line.strip()[1:-1]}"


def _comment(text: str) -> str:
    return "  # " + "".join(char if char.isprintable() else " " for char in text)
