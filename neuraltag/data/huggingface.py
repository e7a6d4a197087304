"""Hugging Face datasets: on the Hub, in a folder, in a Parquet file or in memory."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from neuraltag.config.data import ReadOptions, is_dataset
from neuraltag.data.table import Record
from neuraltag.errors import DataError, suggest

_SPLIT_NAMES = {"dev": ["validation", "valid", "val"]}

ClassNames = dict[str, Sequence[str]]  # by field, what its numbers stand for


def names_dataset(source: Any, options: ReadOptions, split: str | None) -> bool:
    """Whether it is a dataset, a folder that `save_to_disk` wrote or that has Parquet, or a Hub id.

    It is a Hub id only with a split, a name or a revision: a mistyped file name must not be sent.
    """
    if not isinstance(source, str | PathLike):
        return is_dataset(source)
    if (path := Path(source).expanduser()).exists():
        return _is_saved(path) or any(any(path.glob(f"{top}*.parquet")) for top in ("", "*/"))
    return isinstance(source, str) and bool(split or options.name or options.revision)


def _is_saved(path: Path) -> bool:
    return any((path / name).exists() for name in ("state.json", "dataset_dict.json"))


def load(source: Any, options: ReadOptions) -> Any:
    """The dataset, or the datasets by split, of a Hub id or a folder. A dataset stays as it is."""
    if not isinstance(source, str | PathLike):
        return source
    import datasets

    path = Path(source).expanduser()
    with _reported(source):
        if _is_saved(path):
            return datasets.load_from_disk(str(path))
        where = str(path) if path.exists() else Path(source).as_posix()
        return datasets.load_dataset(where, options.name, revision=options.revision)


def find_split(loaded: Any, split: str) -> str | None:
    """What the datasets call a split. A dataset that has no splits is all training data."""
    names = loaded if isinstance(loaded, Mapping) else ["train"]
    return next((name for name in [split, *_SPLIT_NAMES.get(split, [])] if name in names), None)


def read_dataset(
    source: Any, options: ReadOptions, split: str | None
) -> tuple[str, list[Record], ClassNames]:
    """Its name, its rows and its class names. Left out, the split is the only one, or train."""
    dataset = load(source, options)
    name = str(source) if isinstance(source, str | PathLike) else "dataset"
    if isinstance(dataset, Mapping):
        wanted = split or (next(iter(dataset)) if len(dataset) == 1 else "train")
        if (found := find_split(dataset, wanted)) is None:
            raise DataError(f"{name} has no split {wanted!r}. {suggest(wanted, map(str, dataset))}")
        name, dataset = f"{name}[{found}]", dataset[found]
    with _reported(name):
        rows = [
            row
            for batch in dataset.with_format("arrow").iter(batch_size=10_000)
            for row in batch.to_pylist()
        ]
    return name, _records(name, rows), _class_names(dataset.features or {})


def read_parquet(path: Path) -> tuple[list[Record], ClassNames]:
    import datasets
    from pyarrow import parquet

    with _reported(path):
        table = parquet.read_table(path)
        features = datasets.Features.from_arrow_schema(table.schema)
        return _records(str(path), table.to_pylist()), _class_names(features)


def _records(name: str, rows: list[dict[str, Any]]) -> list[Record]:
    """Arrow has null where a JSON record would have no field."""
    filled = ({key: value for key, value in row.items() if value is not None} for row in rows)
    return [Record(name, "row", number, values) for number, values in enumerate(filled)]


def _class_names(features: Mapping[str, Any]) -> ClassNames:
    items = {key: getattr(feature, "feature", None) for key, feature in features.items()}
    return {key: item.names for key, item in items.items() if item and hasattr(item, "names")}


@contextmanager
def _reported(source: object) -> Iterator[None]:
    """The library raises errors of many kinds, its own and those of Arrow and the network."""
    try:
        yield
    except Exception as error:
        reason = " ".join(str(error).split()).rstrip(".")
        raise DataError(f"Cannot read {source} as a dataset: {reason:.400}.") from error
