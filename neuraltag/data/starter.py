"""A first config for a training file, as `neuraltag init` prints it."""

import logging
import os
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel

from neuraltag.config.data import ReadOptions
from neuraltag.config.models import MODEL_TYPES
from neuraltag.config.parsing import validate
from neuraltag.config.schema import Config
from neuraltag.data.reading import Reading, examine
from neuraltag.data.siblings import find_siblings
from neuraltag.errors import DataError
from neuraltag.sentence import Sentence
from neuraltag.tags import TagSet

_ENGLISH_ENCODERS = "sentence-transformers/all-MiniLM-L6-v2", "google-bert/bert-base-cased"
_MULTILINGUAL_ENCODERS = (
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "FacebookAI/xlm-roberta-base",
)
_COMMON_WORDS = {"the", "and", "of", "to", "for", "with", "from", "that", "this", "you", "it", "my"}
_ABSENT = {"dev": "a seeded tenth of train", "test": "scores are on dev"}

_TRAINING = """\
# Save this as config.yaml. Then:
#   neuraltag train config.yaml
#   neuraltag tag runs/{type} --text "Some text."
# To learn which type of model is best on this data, run init again with --compare.
data:
{data}
model:
  type: {type}  # or another of {types}
{model}
training:
  # What is left out gets a default to suit the model and data.
{training}
# The model folder, relative to this file.
output: runs/{type}
"""
_COMPARISON = """\
# Save this as compare.yaml. Then:
#   neuraltag benchmark compare.yaml
#   neuraltag tag runs/compare/best --text "Some text."
data:
{data}
# Delete a line to leave a model out. The last takes much the longest to train.
models:
  hmm: {{model: {{type: hmm}}}}
  feature-crf: {{model: {{type: features}}}}
  bilstm-crf: {{model: {{type: bilstm}}}}
{language}
  minilm-crf: {{model: {{type: transformer, pretrained: {small}}}}}
  bert-crf: {{model: {{type: transformer, pretrained: {large}}}}}
# Each model is trained once with each seed. One seed is quicker; three show which gaps are real.
seeds: [0, 1, 2]
# The folder for the models and report.html, relative to this file.
output: runs/compare
"""

logger = logging.getLogger(__name__)


def starter_config(
    files: Mapping[str, Path | None], options: ReadOptions, model: str | None
) -> str:
    """A config to train this type of model or, given None, to compare all types.

    `files` has train, dev and test. The paths are made absolute, so it works wherever it is saved.
    """
    paths = {split: _absolute(path) for split, path in files.items() if path}
    config = model and validate(Config, {"data": paths, "model": {"type": model}}, "the options")
    train = examine(paths["train"], options, "train")
    data = "\n".join(_data(paths, train, options))
    if _seems_english(train.sentences):
        small, large = _ENGLISH_ENCODERS
        language = _comment("The text seems to be English. If it is not, name another encoder.")
    else:
        small, large = _MULTILINGUAL_ENCODERS
        language = _comment("The text does not seem to be English, so the encoder is multilingual.")
    if not config:
        return _COMPARISON.format(data=data, language=language, small=small, large=large)
    keys = [language, _entry("pretrained", large)] if model == "transformer" else []
    keys += _defaults(config.model, ["head", "order", "vectors"])
    training = "\n".join(_defaults(config.training, ["epochs", "seed", "device"]))
    types, own = ", ".join(MODEL_TYPES), "\n".join(keys)
    return _TRAINING.format(data=data, type=model, types=types, model=own, training=training)


def _absolute(path: Path) -> Path:
    return Path(os.path.normpath(path.expanduser().absolute()))


def _data(paths: dict[str, Path], train: Reading, options: ReadOptions) -> Iterator[str]:
    """The lines of the `data` section. A file that was not given is used only if it suits."""
    yield from _file("train", paths["train"], train)
    tagset = TagSet.from_sentences(train.sentences, options.unknown_tag)
    for split, instead in _ABSENT.items():
        found = (path for path in find_siblings(paths["train"], split) if _is_free(path, paths))
        for path in [paths[split]] if split in paths else found:
            try:
                reading = examine(path, options, split)
                tagset.check_comparable(reading.sentences)
            except DataError as error:
                if split in paths:
                    raise
                logger.warning("Not used as %s: %s", split, error)
            else:
                yield from _file(split, path, reading)
                break
        else:
            yield _comment(f"{split}: FILE  # none was found; left out: {instead}")
    for key, value in options.model_dump(exclude_defaults=True).items():
        yield _entry(key, value)


def _is_free(path: Path, given: dict[str, Path]) -> bool:
    """A file serves one split. A dataset's folder holds them all."""
    return path.is_dir() or path not in given.values()


def _file(split: str, path: Path, reading: Reading) -> list[str]:
    reading.report()
    return [_comment(reading.description), _entry(split, str(path))]


def _seems_english(sentences: list[Sentence]) -> bool:
    """English has few accents, and a dozen of its words make up over a twentieth of any prose."""
    words = [word.lower() for sentence in sentences for word in sentence.words if word.isalpha()]
    common, plain = sum(word in _COMMON_WORDS for word in words), sum(map(str.isascii, words))
    return common > 0.05 * len(words) and plain >= 0.98 * len(words)


def _defaults(section: BaseModel, keys: list[str]) -> Iterator[str]:
    """Those of the keys that the section has, commented out, each with its help."""
    fields, values = type(section).model_fields, section.model_dump(mode="json")
    for key in keys:
        if key in fields:
            yield _comment(" ".join((fields[key].description or "").partition("\n\n")[0].split()))
            yield _comment(_entry(key, values[key]).strip().removesuffix(" null"))


def _entry(key: str, value: Any) -> str:
    line = yaml.safe_dump(
        {key: value}, allow_unicode=True, default_flow_style=True, width=sys.maxsize
    )
    return f"  {line.strip()[1:-1]}"


def _comment(text: str) -> str:
    return "  # " + "".join(char if char.isprintable() else " " for char in text)
