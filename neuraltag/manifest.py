"""`model.json`: what a model folder says of itself, whether it was trained or exported."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import Any, Self

from pydantic import Field, PositiveFloat, field_serializer

from neuraltag.config.data import ReadOptions
from neuraltag.config.models import ModelConfig
from neuraltag.config.section import Section
from neuraltag.errors import ModelError
from neuraltag.tags import TagSet
from neuraltag.text import Splitter
from neuraltag.version import __version__

FORMAT_VERSION = 1
MANIFEST = "model.json"
HUB_ID = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
_PATHS = ["pretrained", "start_from", "teacher"]  # which only training reads


class Manifest(Section):
    format_version: int = FORMAT_VERSION
    neuraltag_version: str | None = None
    """Which wrote the folder."""
    files: list[str] = Field(default_factory=list)
    model: ModelConfig
    tags: list[str]
    columns: ReadOptions = ReadOptions()
    """Where the training files had their words and tags."""
    splitter: Splitter = Splitter()
    temperature: PositiveFloat = 1.0
    """Divides the chain's scores before they become probabilities."""
    training: dict[str, Any] = Field(default_factory=dict)
    """A record of the settings and the scores."""
    export: dict[str, Any] | None = None
    """In an exported folder, how it was made."""

    def tagset(self) -> TagSet:
        return TagSet(self.tags, self.columns.unknown_tag)

    def write(self, folder: Path) -> None:
        """Write it last: it lists the folder's files."""
        files = sorted({MANIFEST, *(path.name for path in folder.iterdir())})
        content: dict[str, Any] = self.model_dump(mode="json")
        content |= {"files": files, "neuraltag_version": __version__}
        model, lists = content["model"], content["model"].get("word_lists", {})
        paths = _PATHS + [key for key, value in self.model if isinstance(value, Path)]
        for section, keys in [(model, paths), (content["training"], _PATHS), (lists, lists)]:
            section.update({key: public_name(section[key]) for key in keys if section.get(key)})
        (folder / MANIFEST).write_text(json.dumps(content, indent=2))

    @classmethod
    def read(cls, folder: Path) -> Self:
        with damage_reported(path := folder / MANIFEST):
            content = json.loads(path.read_bytes())
            if (version := content["format_version"]) <= FORMAT_VERSION:
                return cls.model_validate(content)
        raise ModelError(
            f"{folder} has format version {version}, and this neuraltag reads up to "
            f"{FORMAT_VERSION}. Upgrade neuraltag."
        )

    @field_serializer("columns")
    def _only_what_other_files_share(self, columns: ReadOptions) -> dict[str, Any]:
        shared = {"word_column", "tag_column", "unknown_tag", "tag_names"}
        if columns.scheme == "io":  # which alone changes what bare labels mean
            shared.add("scheme")
        return columns.model_dump(include=shared)


def is_hub_id(name: str) -> bool:
    return len(name) < 200 and bool(HUB_ID.fullmatch(name)) and not Path(name).exists()


def public_name(name: str) -> str:
    """A model may be shared, and a path's folders say too much about the machine that it is on."""
    return name if is_hub_id(name) else PureWindowsPath(name).name or "."  # it splits at / and \


@contextmanager
def damage_reported(path: Path) -> Iterator[None]:
    """Several libraries parse a model's files, each with errors of its own."""
    try:
        yield
    except Exception as error:
        reason = " ".join(str(error).split())
        raise ModelError(
            f"{path} is damaged or incomplete ({reason:.200}). Copy it again, or train again."
        ) from error
