"""From a YAML file or a dict, and overrides, to a checked config."""

from collections.abc import Mapping, Sequence
from functools import partial, reduce
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, TypeVar, get_args, get_origin

import yaml
from pydantic import BaseModel, ValidationError

from neuraltag.config.schema import Config
from neuraltag.errors import ConfigError, suggest

ConfigSource = str | PathLike[str] | Mapping[str, Any]
Schema = TypeVar("Schema", bound=BaseModel)

MAX_BYTES = 2**20
MAX_DEPTH = 32
MAX_VALUES = 10**6  # with each alias counted as all that it stands for

FOLDERS_OR_HUB_IDS = ["dataset", "pretrained", "start_from", "teacher"]
_MODEL_PATHS = ["model.vectors", "model.word_lists.*"]
_MODEL_PATHS += ["model.pretrained", "model.start_from", "training.teacher"]
_PATH_KEYS = [
    *(f"data.{split}" for split in ("train", "dev", "test", "unlabelled", "dataset")),
    *_MODEL_PATHS,
    *(f"models.*.{key}" for key in _MODEL_PATHS),
    "output",
]


def load_config(source: ConfigSource, overrides: Sequence[str] = ()) -> Config:
    values, name = read_values(source, overrides)
    if "models" in values and "model" not in values:
        raise ConfigError(f"In {name}: `models` is for a comparison. Use `neuraltag benchmark`.")
    return validate(Config, values, name)


def read_values(source: ConfigSource, overrides: Sequence[str]) -> tuple[dict[str, Any], str]:
    """A config's values, not yet checked, and what to call it in a message.

    Paths in a file are relative to that file; those in a dict or an override are left alone.
    """
    if isinstance(source, Mapping):
        values, name = dict(source), "the config"
    else:
        values, name = _read_file(Path(source).expanduser()), str(source)
    for override in [overrides] if isinstance(overrides, str) else overrides:
        key, equals, text = override.partition("=")
        if not equals or key.count(".") >= MAX_DEPTH:
            raise ConfigError(f"{override!r} is not an override. Write it like training.epochs=5.")
        values = _with_value(values, key, None if text in ("", "null") else text)
    if not isinstance(source, Mapping) and values.get("output") is None:
        values["output"] = Path(source).parent / "runs" / Path(source).stem
    return values, name


def validate(schema: type[Schema], values: Mapping[str, Any], name: str) -> Schema:
    """Check values against a schema, and report all their faults together."""
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        faults = "".join(f"\n  {_explain(schema, fault)}" for fault in error.errors())
        raise ConfigError(f"In {name}:{faults}") from None


class _Loader(yaml.SafeLoader):
    """Leaves scalars as text for the schema to convert, so that `2e-5` and `no` mean what they say.

    It also refuses a repeated key, which PyYAML would let win.
    """

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [(tag, rule) for tag, rule in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def __init__(self, stream: bytes) -> None:
        super().__init__(stream)
        self._depth = 0
        self._extents: dict[int, tuple[int, int]] = {}  # by node, its values and its levels

    def compose_node(self, parent: Any, index: Any) -> Any:
        """Holds the limits, which aliases could otherwise get around."""
        event = self.peek_event()  # type: ignore[no-untyped-call]
        self._depth += 1
        size, levels = 1, 1
        if self._depth <= MAX_DEPTH:
            node: Any = super().compose_node(parent, index)
            if isinstance(event, yaml.AliasEvent):  # one inside its own anchor has no end
                size, levels = self._extents.get(id(node), (1, MAX_DEPTH))
            elif isinstance(node, yaml.CollectionNode):
                parts = chain(*node.value) if isinstance(node, yaml.MappingNode) else node.value
                extents = [self._extents[id(part)] for part in parts]
                size += sum(size for size, _ in extents)
                levels += max((levels for _, levels in extents), default=0)
        self._depth -= 1
        if self._depth + levels > MAX_DEPTH or size > MAX_VALUES:
            problem = f"a config may have {MAX_DEPTH} levels and {MAX_VALUES:,} values at most"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
        self._extents[id(node)] = size, levels
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                problem = f"the key {key.value!r} is repeated; keep one of them"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(str(key.value))
            if key.tag.endswith(":null"):  # `null` may be a word of an HMM's table
                key.tag = self.DEFAULT_SCALAR_TAG
        return super().construct_mapping(node, deep)


def _read_file(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ConfigError(f"{path} is over {MAX_BYTES >> 20} MiB, the limit. Is it a config?")
        values = yaml.load(content, _Loader)
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        near = b"".join(content.splitlines()[max(line - 2, 0) : line])
        has_odd_space = b"\t" in near or "\xa0".encode() in near
        advice = " Replace tabs and no-break spaces with spaces." * has_odd_space
        raise ConfigError(
            f"{path}, line {line}: not valid YAML: {error.problem}.{advice}"
        ) from None
    except yaml.YAMLError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, LookupError, AttributeError, TypeError):  # from PyYAML's conversions
        raise ConfigError(f"{path}: a value does not fit the !!type before it.") from None
    if not isinstance(values, dict):
        raise ConfigError(f"{path} is not a config: it should have the sections data and model.")

    return reduce(partial(_with_paths_from, path.parent), _PATH_KEYS, values)


def _with_paths_from(folder: Path, values: dict[str, Any], key: str) -> dict[str, Any]:
    """A copy, since YAML's aliases share their values. In the dotted `key`, `*` is any name."""
    first, _, rest = key.partition(".")
    result = dict(values)
    for name, value in values.items():
        if first not in (name, "*"):
            continue
        if rest and isinstance(value, dict):
            result[name] = _with_paths_from(folder, value, rest)
        elif not rest and isinstance(value, str) and value:
            resolved = folder / Path(value).expanduser()
            if first not in FOLDERS_OR_HUB_IDS or resolved.is_dir():
                result[name] = str(resolved)
    return result


def _with_value(values: Any, key: str, value: str | None) -> dict[str, Any]:
    """A copy with `key`, a dotted path, set; or for None, without it."""
    first, _, rest = key.partition(".")
    values = values if isinstance(values, Mapping) else {}
    if not rest and value is None and first in values:
        return {name: kept for name, kept in values.items() if name != first}
    return {**values, first: _with_value(values.get(first), rest, value) if rest else value}


def _explain(schema: type[BaseModel], fault: Any) -> str:
    """One of pydantic's errors, in the config's own terms."""
    keys: list[str] = []
    sections, in_collection = [schema], False
    for part in fault["loc"]:
        if in_collection or not sections:  # a name of the user's own, or a place in a list
            keys.append(str(part))
            in_collection = False
            continue
        if len(sections) > 1:  # pydantic names the member of a union, which is no key
            sections = [section for section in sections if _type_name(section) == part]
            continue
        keys.append(str(part))
        known = sections[0].model_fields
        if part in known:
            annotation: Any = known[part].annotation
            in_collection = get_origin(annotation) in (dict, list)
            kinds = get_args(annotation) or [annotation]
            sections = [k for k in kinds if isinstance(k, type) and issubclass(k, BaseModel)]
    key, value = ".".join(keys), fault["input"]

    match fault["type"]:
        case "extra_forbidden":
            return f"{key}: unknown key. {suggest(keys[-1], known)}"
        case "missing":
            return f"{key}: missing."
        case "union_tag_not_found":
            return f"{key}.type: missing. {suggest('', map(_type_name, sections))}"
        case "union_tag_invalid":
            advice = suggest(value["type"], map(_type_name, sections))
            return f"{key}.type: {value['type']!r} is unknown. {advice}"
        case "model_type" | "model_attributes_type" | "dict_type":
            return f"{key}: expected a section of indented `key: value` lines."
        case "value_error":
            return f"{key}: {fault['ctx']['error']}."
    return f"{key}: {fault['msg']}; got {value!r:.60}."


def _type_name(section: type[BaseModel]) -> str:
    return str(get_args(section.model_fields["type"].annotation)[0])
