"""The keys of the `data` section."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, InstanceOf, PlainValidator

from neuraltag.config.section import Column, Section
from neuraltag.sentence import Sentence

Scheme = Literal["io", "iob1", "iob2", "bioes", "bilou", "bmes"]


def _split(value: Any) -> Path | list[Sentence]:
    if isinstance(value, str | Path):
        return Path(value).expanduser()
    if isinstance(value, list | tuple) and all(isinstance(item, Sentence) for item in value):
        return list(value)
    raise ValueError("Expected the path of one file or, from Python, a list of Sentence")


def _text(value: Any) -> Path | list[str | Sentence]:
    if isinstance(value, str | Path):
        return Path(value).expanduser()
    if isinstance(value, list | tuple) and all(isinstance(item, str | Sentence) for item in value):
        return list(value)
    raise ValueError("Expected the path of one file or, from Python, a list of strings")


Text = Annotated[Path | list[str | InstanceOf[Sentence]], PlainValidator(_text)]


Split = Annotated[Path | list[InstanceOf[Sentence]], PlainValidator(_split)]


class ReadOptions(Section):
    """How to read a file. What is not given is found from the file."""

    tag_column: Column | None = None
    """The column of the tags: its name, or its number counted from 0."""
    word_column: Column | None = None
    """The column of the words."""
    format: Literal["conll", "conllu"] | None = None
    """CoNLL columns or CoNLL-U."""
    separator: str | None = None
    scheme: Scheme | None = None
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
    unlabelled: Text | None = None
    """Raw text with a sentence on each line, from which an HMM learns by Baum-Welch."""

    @property
    def has_train(self) -> bool:
        return self.train is not None or self.corpus is not None
