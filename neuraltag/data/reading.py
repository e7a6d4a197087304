"""From a file to sentences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from neuraltag.config.data import ReadOptions
from neuraltag.config.parsing import validate
from neuraltag.data import conll
from neuraltag.data.columns import find_tag_column, find_word_column
from neuraltag.data.files import read_lines
from neuraltag.errors import DataError
from neuraltag.sentence import Origin, Sentence, link_documents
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
    lines = list(read_lines(path, options.encoding))
    table = conll.parse(lines, str(path), format)
    if not table.blocks:
        return []
    _refuse_sentence_ids(table)
    word = find_word_column(table, options, tagged)
    tag = find_tag_column(table, options, word) if tagged else None
    words, tags = table.column(word), [] if tag is None else [*map(str.strip, table.column(tag))]
    if "" in tags:
        raise DataError(f"{path}, line {table.line_numbers[tags.index('')]}: the tag is missing.")

    keys: list[Sequence[object]] = [range(table.width), range(-table.width, 0), table.headings]
    places = {key: index for names in keys for index, key in enumerate(names) if index != tag}
    sentences = [
        Sentence(
            words[rows],
            tags[rows],
            document,
            Origin(table.path, table.line_numbers[rows], lines[span] if table.is_conllu else ()),
            _Columns(table, rows, places),
        )
        for document, rows, span in table.blocks
    ]
    link_documents(sentences)
    return sentences


@dataclass(slots=True, eq=False, repr=False)
class _Columns(Mapping[object, list[str]]):
    """A sentence's columns, but for its tags, by number or heading."""

    table: conll.Table
    rows: slice
    places: dict[object, int]

    def __getitem__(self, column: object) -> list[str]:
        index = self.places[column.lower() if isinstance(column, str) else column]
        return self.table.column(index)[self.rows]

    def __iter__(self) -> Iterator[object]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)  # a copy or a pickle must not take the whole file along


def _refuse_sentence_ids(table: conll.Table) -> None:
    """A table that marks its sentences by id would otherwise be read as one sentence."""
    for index, heading in enumerate(table.headings):
        if "sent" in heading and len(table.blocks) == 1 and len({*table.column(index)} - {""}) > 1:
            raise DataError(
                f"{table.path}: sentences are marked only by the column {heading!r}. "
                "Put a blank line after each sentence."
            )
