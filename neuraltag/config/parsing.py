"""From a YAML file or a dict, and overrides, to a checked config."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from neuraltag.config.faults import explain, nearest_key
from neuraltag.config.schema import Config
from neuraltag.config.yaml_file import MAX_DEPTH, read_yaml
from neuraltag.errors import ConfigError, suggest

ConfigSource = str | PathLike[str] | Mapping[str, Any]
Checked = TypeVar("Checked", bound=BaseModel)

MAX_FAULTS = 20  # in one message


def load_config(source: ConfigSource, overrides: Sequence[str] = ()) -> Config:
    values, name = read_values(Config, source, overrides)
    if "models" in values and "model" not in values:
        raise ConfigError(f"In {name}: `models` is for a comparison. Use `neuraltag benchmark`.")
    return validate(Config, values, name)


def read_values(
    schema: type[BaseModel], source: ConfigSource, overrides: Sequence[str]
) -> tuple[dict[str, Any], str]:
    """A config's values, not yet checked, and what to call it in a message."""
    overrides = [overrides] if isinstance(overrides, str) else overrides
    name = "the config" if isinstance(source, Mapping) else str(source)
    _refuse_options(schema, [name, *overrides])
    values = dict(source) if isinstance(source, Mapping) else read_yaml(Path(source).expanduser())
    for override in overrides:
        key, equals, text = override.partition("=")
        if not equals or key.count(".") >= MAX_DEPTH:
            raise ConfigError(f"{override!r} is not an override. Write it like training.epochs=5.")
        _refuse_unknown_model(values, key)
        values = _with_value(values, key, None if text in ("", "null") else text)
    if not isinstance(source, Mapping) and values.get("output") is None:
        values["output"] = Path(source).parent / "runs" / Path(source).stem
    return values, f"{name}, with its overrides" if overrides else name


def validate(schema: type[Checked], values: Mapping[str, Any], name: str) -> Checked:
    """Check values against a schema, and report their faults together."""
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        faults = "".join(f"\n  {explain(schema, fault)}" for fault in error.errors()[:MAX_FAULTS])
        raise ConfigError(f"In {name}:{faults}") from None


def _refuse_options(schema: type[BaseModel], arguments: list[str]) -> None:
    """A command passes on the options that it lacks, so that `--epochs 5` is told its override."""
    for argument, following in pairwise([*arguments, "VALUE"]):
        if argument.startswith("-") and not Path(argument).is_file():
            option, _, value = argument.partition("=")
            key = nearest_key(schema, option.lstrip("-").replace("-", "_").rpartition(".")[2])
            advice = f"Write {key.path}={value or following}." if key else "See --help."
            raise ConfigError(f"There is no option {option}. {advice}")


def _refuse_unknown_model(values: Mapping[str, Any], key: str) -> None:
    """A new entry of a benchmark starts with `models.NAME.model`."""
    match key.split("."), values.get("models"):
        case ["models", name, *rest], {**models} if name not in models and rest[:1] != ["model"]:
            advice = suggest(name, map(str, models))
            raise ConfigError(f"{key}: the config has no model {name!r}. {advice}")


def _with_value(values: Any, key: str, value: str | None) -> dict[str, Any]:
    """A copy with `key`, a dotted path, set; or for None, without it."""
    first, _, rest = key.partition(".")
    values = values if isinstance(values, Mapping) else {}
    if not rest and value is None and first in values:
        return {name: kept for name, kept in values.items() if name != first}
    return {**values, first: _with_value(values.get(first), rest, value) if rest else value}
