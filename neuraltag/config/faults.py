"""Pydantic's errors in a config's own terms, with the place where a stray key belongs."""

import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any, NamedTuple, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from neuraltag.config.models import MODEL_TYPES
from neuraltag.errors import suggest

Schema = type[BaseModel]

LIKE_ENOUGH = 0.8
NEAR = 0.2  # added to the likeness of a key that is in the section where the stray one stands
_TYPE_OF: dict[Schema | None, str] = {section: name for name, section in MODEL_TYPES.items()}


class Key(NamedTuple):
    path: str  # such as models.NAME.training.epochs
    name: str
    section: Schema
    takes_mapping: bool


def explain(schema: Schema, fault: Any) -> str:
    """One error, as `key: what is wrong`."""
    path, section = _locate(schema, fault["loc"])
    key, value = ".".join(path), fault["input"]
    match fault["type"]:
        case "extra_forbidden":
            return f"{key}: {_unknown(schema, section, path[-1], value)}"
        case "missing":
            return f"{key}: missing."
        case "model_type" | "dict_type" | "union_tag_not_found" if _lacks_a_space(value):
            return f"{key}: got {value!r:.60}. Put an ordinary space after the colon."
        case "union_tag_invalid" if name := value["type"]:
            return f"{key}.type: {name!r} is unknown. {suggest(name, MODEL_TYPES)}"
        case "union_tag_invalid" | "union_tag_not_found" if isinstance(value, Mapping):
            return f"{key}.type: missing. {suggest('', MODEL_TYPES)}"
        case "union_tag_not_found" | "model_attributes_type":  # as in `model: bilstm`
            return f"{key}: expected a section. Put the model's type under it, as {key}.type."
        case "model_type" | "dict_type":
            return f"{key}: expected a section of indented `key: value` lines."
        case "value_error":
            return f"{key}: {fault['ctx']['error']}.".removeprefix(": ")
    return f"{key}: {fault['msg']}; got {value!r:.60}."


def nearest_key(
    schema: Schema, name: str, section: Schema | None = None, is_mapping: bool = False
) -> Key | None:
    """The key that was most likely meant, anywhere in the schema."""

    def likeness(key: Key) -> float:
        spelling = SequenceMatcher(None, name[:100].lower(), key.name).ratio()
        return spelling + NEAR * (key.section is section)

    keys = (key for key in all_keys(schema) if key.takes_mapping or not is_mapping)
    return max((key for key in keys if likeness(key) >= LIKE_ENOUGH), key=likeness, default=None)


def _lacks_a_space(value: Any) -> bool:
    """YAML reads `type:hmm` as text, and also with a no-break space, as a web page may have it."""
    return isinstance(value, str) and bool(re.match(r"\w+:", value))


def _unknown(schema: Schema, section: Schema, name: str, value: Any) -> str:
    meant = nearest_key(schema, name, section, isinstance(value, Mapping))
    if meant is None:
        return f"unknown key. {suggest('', section.model_fields)}"
    if meant.section is section:
        return f"unknown key. Did you mean {meant.name!r}?"
    if section in _TYPE_OF and meant.section in _TYPE_OF:
        types = " or ".join(t for t, own in MODEL_TYPES.items() if meant.name in own.model_fields)
        return f"not a key of type: {_TYPE_OF[section]}. {meant.name!r} is for type: {types}."
    level = ", at the top level" if meant.section is schema else ""
    return f"unknown key here. Did you mean {meant.path!r}{level}?"


def _locate(schema: Schema, location: tuple[str | int, ...]) -> tuple[list[str], Schema]:
    """The keys that lead to a fault, and the section in which the last of them stands."""
    path, section, parts = [], schema, map(str, location)
    for part in parts:
        path.append(part)
        field = section.model_fields.get(part)
        if field is None or not (inner := _sections(field)):
            return [*path, *parts], section
        if field.discriminator:  # pydantic names the model's type next, which is no key
            section = MODEL_TYPES.get(next(parts, ""), section)
        else:
            section = inner[0]
            if _is_dict(field):  # a name of the user's own comes next
                path += filter(None, [next(parts, None)])
    return path, section


def all_keys(section: Schema, prefix: str = "") -> Iterator[Key]:
    for name, field in section.model_fields.items():
        yield Key(prefix + name, name, section, _is_dict(field) or bool(_sections(field)))
        for inner in _sections(field):
            yield from all_keys(inner, f"{prefix}{name}.{'NAME.' * _is_dict(field)}")


def _sections(field: FieldInfo) -> list[Schema]:
    kinds = get_args(field.annotation) or [field.annotation]
    return [kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)]


def _is_dict(field: FieldInfo) -> bool:
    return get_origin(field.annotation) is dict
