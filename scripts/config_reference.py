"""Write the tables of docs/config.md from the config classes. Run it after changing a key."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic.fields import FieldInfo

from neuraltag.benchmark.config import BenchmarkConfig, Entry
from neuraltag.config.data import DataConfig, ReadOptions
from neuraltag.config.models import MODEL_TYPES, Tables
from neuraltag.config.schema import Config, TrainingConfig
from neuraltag.config.section import Section

PAGE = Path(__file__).parents[1] / "docs" / "config.md"
KINDS = {int: "integer", float: "number", str: "text", bool: "`true`, `false`", Path: "path"}
KINDS |= {Any: "path", list: "list", dict: "mapping", Callable: "function"}  # Any: a source of data
LIMITS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def updated(page: str) -> str:
    """With what stands between `<!-- generated: NAME -->` and `<!-- end -->` written anew."""
    parts = {
        "config": table(Config),
        "data": table(DataConfig, but=ReadOptions.model_fields),
        "reading": table(ReadOptions),
        "types": "\n\n".join(
            f"### {name}\n\n{markdown(section.__doc__)}\n\n{table(section, but=['type'])}"
            for name, section in MODEL_TYPES.items()
        ),
        "tables": table(Tables),
        "training": table(TrainingConfig),
        "benchmark": table(BenchmarkConfig),
        "entry": table(Entry),
    }
    for name, text in parts.items():
        start = page.index(marker := f"<!-- generated: {name} -->") + len(marker)
        page = f"{page[:start]}\n\n{text}\n\n{page[page.index('<!-- end -->', start) :]}"
    return page


def table(section: type[Section], but: Iterable[str] = ()) -> str:
    rows = [["Key", "Takes", "Default", "Meaning"], ["---"] * 4]
    for name, field in section.model_fields.items():
        if name not in but:
            takes = kind(field.annotation, field.metadata)
            rows.append([f"`{name}`", takes, default(field), markdown(field.description)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def kind(annotation: Any, rules: Iterable[Any]) -> str:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return kind(parts[0], parts[1:])
    if origin in (Union, UnionType):
        return " or ".join(dict.fromkeys(kind(p, rules) for p in parts if p is not NoneType))
    if origin is Literal:
        return ", ".join(f"`{choice}`" for choice in parts)
    limits = [f"{LIMITS[k]} {getattr(r, k):,}" for r in rules for k in LIMITS if hasattr(r, k)]
    return f"{KINDS.get(origin or annotation, 'section')} {', '.join(limits)}".strip()


def default(field: FieldInfo) -> str:
    """Empty if there is none, or if it depends on other things, which the help then says."""
    if field.is_required() or not isinstance(field.default, str | int | float | list):
        return ""
    return f"`{str(field.default).lower() if isinstance(field.default, bool) else field.default}`"


def markdown(docstring: str | None) -> str:
    """On one line, and with a link for each `docs/PAGE.md#ANCHOR`."""
    return re.sub(r"docs/(\w+\.md#[\w-]+)", r"[\1](\1)", " ".join((docstring or "").split()))


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text("utf-8")), "utf-8")
