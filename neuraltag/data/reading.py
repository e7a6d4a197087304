"""From a file to sentences."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from neuraltag.config.parsing import validate
from neuraltag.config.schema import ReadOptions
from neuraltag.data import conll
from neuraltag.data.columns import find_tag_column, find_word_column
from neuraltag.data.files import read_lines
from neuraltag.errors import DataError
from neuraltag.sentence import Origin, Sentence
from neuraltag.tags import normalise


def read(path: str | PathLike[str], **options: Any) -> list[Sentence]:
    """The sentences of a CoNLL or CoNLL-U file, plain or gzipped, with span tags as IOB2.

    The options are those of a config: `tag_column`, `word_column`, `format`, `encoding` and
    `unknown_tag`.
    """
    checked = validate(ReadOptions, options, "the options")
    return normalise(read_file(Path(path).expanduser(), checked), checked.unknown_tag)


def read_file(path: Path, options: ReadOptions, *, tagged: bool = True) -> list[Sentence]:
    """The sentences with their tags as they are written, or with none."""
    format = options.format or ("conllu" if ".conllu" in path.suffixes else None)
    table = conll.parse(list(read_lines(path, options.encoding)), str(path), format)
    if not table.blocks:
        return []
    _refuse_sentence_ids(table)
    word = find_word_column(table, options, tagged)
    tag = find_tag_column(table, options, word) if tagged else None

    places = {key: i for keys in (range(table.width), table.headings) for i, key in enumerate(keys)}
    places = {key: index for key, index in places.items() if index != tag}

    sentences = []
    for block in table.blocks:
        sentence = Sentence(
            [row[word] for row in block.rows],
            [] if tag is None else [row[tag].strip() for row in block.rows],
            block.document,
            Origin(table.path, block.line_numbers, block.lines if table.is_conllu else ()),
            _Columns(block.rows, places),
        )
        if "" in sentence.tags:
            raise DataError(f"{sentence.place(sentence.tags.index(''))}: the tag is missing.")
        sentences.append(sentence)
    return sentences


@dataclass(slots=True, eq=False)
class _Columns(Mapping[object, list[str]]):
    """A sentence's columns by number or heading, each made only if it is asked for."""

    rows: list[list[str]]
    places: dict[object, int]

    def __getitem__(self, column: object) -> list[str]:
        index = self.places[column.lower() if isinstance(column, str) else column]
        return [row[index] for row in self.rows]

    def __iter__(self) -> Iterator[object]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)


def _refuse_sentence_ids(table: conll.Table) -> None:
    """A table that marks its sentences by id would otherwise be read as one sentence."""
    for index, heading in enumerate(table.headings):
        if "sent" in heading and len(table.blocks) == 1 and len({*table.column(index)} - {""}) > 1:
            raise DataError(
                f"{table.path}: sentences are marked only by the column {heading!r}. "
                "Put a blank line after each sentence."
            )
