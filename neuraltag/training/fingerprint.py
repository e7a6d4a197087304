"""What a trained model depends on, in a form that can be stored and compared."""

import hashlib
import json
from pathlib import Path
from typing import Any

from neuraltag.config.schema import Config
from neuraltag.config.section import Section
from neuraltag.data.splits import Splits
from neuraltag.errors import DataError
from neuraltag.sentence import Sentence

Fingerprint = dict[str, Any]  # from a key like `training.epochs` to its value, or to a digest
SENTENCES = "the data"
FOLDERS_OR_HUB_IDS = ["dataset", "pretrained", "start_from", "teacher"]


def take_fingerprint(config: Config, splits: Splits) -> Fingerprint:
    """Equal for two runs that train the same model, on whatever device and from whatever folder."""
    settings = describe_settings(config)
    del settings["training.device"]
    sentences = hashlib.sha256()  # for a corpus or a dataset, of which the config has only a name
    for split in (splits.train, splits.dev, splits.test, splits.unlabelled):
        for sentence in split:
            line = "\t".join([*sentence.words, *sentence.tags, f"{sentence.document}\n"])
            sentences.update(line.encode(errors="surrogatepass"))
        sentences.update(b"\n")
    return settings | {SENTENCES: {"sha256": sentences.hexdigest()}}


def describe_settings(config: Config) -> Fingerprint:
    """Each setting by its dotted key. Files, folders and collections are given as digests."""
    settings = {}
    for section in ("data", "model", "training"):
        for key, value in getattr(config, section):
            if key in FOLDERS_OR_HUB_IDS and isinstance(value, str) and Path(value).is_dir():
                value = Path(value)
            is_plain = isinstance(value, str | int | float | None)
            settings[f"{section}.{key}"] = value if is_plain else {"sha256": digest(value)}
    return settings


def describe_changes(before: Fingerprint, now: Fingerprint) -> str:
    """What differs, in words for a message, or an empty string."""
    keys = [key for key in before | now if before.get(key) != now.get(key)]
    if "model.type" in keys:
        keys = ["model.type"]
    changes = []
    for key in [key for key in keys if key != SENTENCES] or keys:  # a cause, before its effect
        old, new = ("unset" if v is None else v for v in (before.get(key), now.get(key)))
        is_digest = isinstance(old, dict) or isinstance(new, dict)
        changes.append(f"{key} differs" if is_digest else f"{key} is {new}, not {old}")
    return "; ".join(changes)


def digest(value: Any) -> str:
    """The SHA-256 of a value as JSON. A path stands for its content, wherever that lies."""
    return hashlib.sha256(json.dumps(value, default=_content).encode()).hexdigest()


def _content(value: Any) -> Any:
    """What stands for a value that JSON has no form for."""
    if isinstance(value, Section):
        return dict(value)
    if isinstance(value, Sentence):
        return [value.words, value.tags, [*map(list, (value.columns or {}).values())]]
    if not isinstance(value, Path):
        return repr(value)
    if value.is_dir():
        return {file.name: file for file in sorted(value.iterdir()) if file.is_file()}
    if value.exists() and not value.is_file():  # a pipe cannot be read twice
        return None
    try:
        with value.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise DataError(f"Cannot read {value}: {error.strerror}.") from None
