"""The keys of the `data` section."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, model_validator

from neuraltag.config.section import Column, Section, as_folder_or_hub_id, as_path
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


def _is_list_of(kind: Any, value: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, kind) for item in value)


def _split(value: Any) -> Any:
    if _is_list_of(Sentence, value):
        return list(value)
    if isinstance(value, str | Path) or is_dataset(value):
        return as_path(value)
    raise ValueError("Expected the path of one file or, from Python, a Dataset or list of Sentence")


def _text(value: Any) -> Any:
    if _is_list_of(str | Sentence, value):
        return list(value)
    if isinstance(value, str | Path):
        return as_path(value)
    raise ValueError("Expected the path of one file or, from Python, a list of strings")


def _dataset(value: Any) -> Any:
    if isinstance(value, str | Path) or is_dataset(value):
        return as_folder_or_hub_id(value)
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


Split = Annotated[Any, PlainValidator(_split)]
Text = Annotated[Any, PlainValidator(_text)]


class ReadOptions(Section):
    """How to read a file. What is not given is found from the file."""

    tag_column: Column | None = None
    """The column of the tags: its name, or its number counted from 0."""
    word_column: Column | None = None
    """The column of the words: its name, or its number counted from 0."""
    sentence_column: Column | None = None
    """In CSV and TSV, the column of the sentence ids."""
    format: Format | None = None
    """The format of the files. Left out, it goes by the suffix, or else by the content."""
    separator: Annotated[str, AfterValidator(_separator)] | None = None
    """What separates the columns: tab, space, comma, semicolon or any one character."""
    scheme: Annotated[Scheme, BeforeValidator(_scheme)] | None = None
    """The scheme of the span tags. With `io`, a run of one plain label is a span."""
    tag_names: Annotated[list[str], BeforeValidator(_names)] | None = None
    """Where tags are written as numbers, their names in order: a list, or `O,B-PER,I-PER`."""
    name: str | None = None
    """Which configuration of a Hugging Face dataset."""
    revision: str | None = None
    """Which branch, tag or commit of a dataset on the Hub."""
    encoding: str = "utf-8"
    """The text encoding: any that Python knows."""
    unknown_tag: str | None = Field(default=None, min_length=1)
    """What stands for a tag that is not known. Left out, `?`, unless that is a plain label."""


class DataConfig(ReadOptions):
    train: Split | None = None
    """The training file.

    From Python, a split may also be a list of `Sentence(words, tags)`, or a Hugging Face `Dataset`.
    """
    dev: Split | None = None
    """The file on which the best epoch is chosen.

    Left out, a seeded tenth of train, or nothing if train has under 10 sentences.
    """
    test: Split | None = None
    """A file to score once, at the end."""
    corpus: str | None = None
    """The name of a public corpus, which supplies the splits that are not given.

    See docs/data.md#corpora-by-name.
    """
    dataset: Annotated[Any, PlainValidator(_dataset)] = None
    """A Hugging Face dataset's Hub id or folder, which supplies the splits that are not given.

    From Python, also a `DatasetDict`. See docs/data.md#hugging-face-datasets.
    """
    unlabelled: Text | None = None
    """A file of raw text, for `training.teacher` to tag, or from which an HMM learns by Baum-Welch.

    From Python, also a list of strings.
    """

    @property
    def has_train(self) -> bool:
        return any(source is not None for source in (self.train, self.corpus, self.dataset))

    @model_validator(mode="after")
    def _has_one_supply(self) -> Self:
        if self.corpus is not None and self.dataset is not None:
            raise ValueError("Give corpus or dataset, not both")
        return self
