"""The keys of the `data` section."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    InstanceOf,
    PlainValidator,
    model_validator,
)

from neuraltag.config.section import Column, Section
from neuraltag.sentence import Sentence

Scheme = Literal["io", "iob1", "iob2", "bioes", "bilou", "bmes"]
Format = Literal[
    "conll", "conllu", "csv", "tsv", "json", "jsonl", "spans", "parallel", "inline", "parquet"
]

_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SCHEMES = {"bio": "iob2", "iobes": "bioes", "biluo": "bilou", "bioul": "bilou"}


def is_dataset(value: Any) -> bool:
    """Whether it is one of Hugging Face's, or a dict of them, without their slow import."""
    return any(kind.__module__.startswith("datasets.") for kind in type(value).__mro__)


def _split(value: Any) -> Any:
    if isinstance(value, str | Path):
        return Path(value).expanduser()
    if isinstance(value, list | tuple) and all(isinstance(item, Sentence) for item in value):
        return list(value)
    if is_dataset(value):
        return value
    raise ValueError("Expected the path of one file or, from Python, a Dataset or list of Sentence")


def _dataset(value: Any) -> Any:
    if isinstance(value, str | Path) or is_dataset(value):
        return value
    raise ValueError("Expected a Hub id, a folder or, from Python, a DatasetDict")


def _separator(value: str) -> str:
    value = _SEPARATORS.get(value.lower(), value)
    if len(value) != 1 or value in '"\r\n':
        raise ValueError("Expected tab, space, comma, semicolon or one character")
    return value


def _scheme(value: Any) -> Any:
    return _SCHEMES.get(value.lower(), value.lower()) if isinstance(value, str) else value


def _names(value: Any) -> Any:
    return [name.strip() for name in value.split(",")] if isinstance(value, str) else value


def _text(value: Any) -> Path | list[str | Sentence]:
    if isinstance(value, str | Path):
        return Path(value).expanduser()
    if isinstance(value, list | tuple) and all(isinstance(item, str | Sentence) for item in value):
        return list(value)
    raise ValueError("Expected the path of one file or, from Python, a list of strings")


Text = Annotated[Path | list[str | InstanceOf[Sentence]], PlainValidator(_text)]


Split = Annotated[Any, PlainValidator(_split)]


class ReadOptions(Section):
    """How to read a file. What is not given is found from the file."""

    tag_column: Column | None = None
    """The column of the tags: its name, or its number counted from 0."""
    word_column: Column | None = None
    """The column of the words."""
    sentence_column: Column | None = None
    """In CSV and TSV, the column of the sentence ids."""
    format: Format | None = None
    """The format of the files."""
    separator: Annotated[str, AfterValidator(_separator)] | None = None
    """What parts the columns: tab, space, comma, semicolon or any one character."""
    scheme: Annotated[Scheme, BeforeValidator(_scheme)] | None = None
    """The scheme of the span tags. With `io`, a run of one plain label is a span."""
    tag_names: Annotated[list[str], BeforeValidator(_names)] | None = None
    """Where tags are written as numbers, the names of 0, 1, 2 and so on."""
    name: str | None = None
    """Which configuration of a Hugging Face dataset."""
    revision: str | None = None
    """Which branch, tag or commit of a dataset on the Hub."""
    encoding: str = "utf-8"
    """The text encoding."""
    unknown_tag: str | None = Field(default=None, min_length=1)
    """What stands for a tag that is not known. Left out, `?`, unless that is a plain label."""


class DataConfig(ReadOptions):
    train: Split | None = None
    """The training file."""
    dev: Split | None = None
    """The file on which the best epoch is chosen. Left out, a seeded tenth of train."""
    test: Split | None = None
    """A file to score once, at the end."""
    corpus: str | None = None
    """The name of a public corpus, which supplies the splits that are not given."""
    dataset: Annotated[Any, PlainValidator(_dataset)] = None
    """A Hugging Face dataset's Hub id or folder, which supplies the splits that are not given."""
    unlabelled: Text | None = None
    """Raw text, for `training.teacher` to tag, or from which an HMM learns by Baum-Welch."""

    @property
    def has_train(self) -> bool:
        return any(source is not None for source in (self.train, self.corpus, self.dataset))

    @model_validator(mode="after")
    def _has_one_supply(self) -> Self:
        if self.corpus is not None and self.dataset is not None:
            raise ValueError("Give corpus or dataset, not both")
        return self
