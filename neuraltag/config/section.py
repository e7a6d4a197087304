"""What all sections of a config have in common."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
)


def _column(value: Any) -> int | str:
    if isinstance(value, str):
        return int(value) if value.removeprefix("-").isdecimal() else value
    if isinstance(value, int):
        return value
    raise ValueError("Expected a column's name, or its number counted from 0")


Column = Annotated[int | str, PlainValidator(_column)]
File = Annotated[Path, AfterValidator(Path.expanduser)]
Precision = Literal["auto", "float32"]
Share = Annotated[float, Field(ge=0, lt=1)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )
