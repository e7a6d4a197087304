"""A YAML file's values, as text for the schema to convert."""

from itertools import chain
from pathlib import Path
from typing import Any, ClassVar

import yaml

from neuraltag.errors import ConfigError

MAX_BYTES = 2**20
MAX_DEPTH = 32
MAX_VALUES = 10**6  # with each alias counted as all that it stands for


class Scalar(str):
    """A value that knows its file's folder, in case the schema takes it for a path."""

    folder: Path


class _Loader(yaml.SafeLoader):
    """Leaves scalars as text for the schema to convert, so that `2e-5` and `no` mean what they say.

    It also refuses a repeated key, which PyYAML would let win.
    """

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [(tag, rule) for tag, rule in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def __init__(self, stream: bytes, folder: Path) -> None:
        super().__init__(stream)
        self._folder = folder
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

    def construct_scalar(self, node: Any) -> Scalar:
        scalar = Scalar(super().construct_scalar(node))
        scalar.folder = self._folder
        return scalar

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


def read_yaml(path: Path) -> dict[str, Any]:
    is_named_so = path.suffix.lower() in (".yaml", ".yml")
    hint = "" if is_named_so else " If it is data, `neuraltag init` prints a config for it."
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ConfigError(
                f"{path} is over {MAX_BYTES >> 20} MiB, the limit for a config.{hint}"
            )
        values = _Loader(content, path.parent).get_single_data()
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        near = b"".join(content.splitlines()[max(line - 2, 0) : line])
        has_odd_space = b"\t" in near or "\xa0".encode() in near
        advice = " Replace tabs and no-break spaces with spaces." * has_odd_space
        raise ConfigError(
            f"{path}, line {line}: not valid YAML: {error.problem}.{advice}{hint}"
        ) from None
    except yaml.YAMLError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it as UTF-8.{hint}") from None
    except (ValueError, LookupError, AttributeError, TypeError):  # from PyYAML's conversions
        raise ConfigError(f"{path}: a value does not fit the !!type before it.") from None
    if not isinstance(values, dict):
        raise ConfigError(f"{path} is not a config, with the sections data and model.{hint}")
    return values
