"""What all sections of a config have in common."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainValidator, model_validator

from neuraltag.config.yaml_file import Scalar


def as_path(value: Any) -> Any:
    """A path in a config file is relative to that file. Any other is left as it is given."""
    if not isinstance(value, str | Path):
        return value
    path = Path(os.path.expanduser(value))  # noqa: PTH111, since Path's raises on `~name.txt`
    return value.folder / path if isinstance(value, Scalar) else path


def as_folder_or_hub_id(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return str(as_path(value) if value and as_path(value).is_dir() else value)


def _as_tagger(value: Any) -> Any:
    """`runs/ner` is a path wherever `runs` is a folder, even if it is misspelt."""
    is_path = isinstance(value, Scalar) and value and as_path(value).parent.is_dir()
    return str(as_path(value)) if is_path else as_folder_or_hub_id(value)


def _column(value: Any) -> int | str:
    if isinstance(value, str):
        return int(value) if value.removeprefix("-").isdecimal() else str(value)
    if isinstance(value, int):
        return value
    raise ValueError("Expected a column's name, or its number counted from 0")


Column = Annotated[int | str, PlainValidator(_column)]
File = Annotated[Path, BeforeValidator(as_path)]
FolderOrHubId = Annotated[str, Field(min_length=1), BeforeValidator(as_folder_or_hub_id)]
TaggerName = Annotated[str, Field(min_length=1), BeforeValidator(_as_tagger)]
Precision = Literal["auto", "float32"]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Share = Annotated[float, Field(ge=0, lt=1)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )

    @model_validator(mode="before")
    @classmethod
    def _may_be_empty(cls, values: Any) -> Any:
        """YAML gives None for a heading with no keys under it."""
        return {} if values is None else values
