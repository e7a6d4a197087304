"""From a file or a dataset to sentences."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from neuraltag.config.data import ReadOptions, Scheme
from neuraltag.config.parsing import validate
from neuraltag.data import conll
from neuraltag.data.columns import find_tag_column, find_word_column
from neuraltag.data.files import STDIN, read_bursts, read_lines
from neuraltag.data.spacing import spaces_of
from neuraltag.data.table import Columns, Finding, Table
from neuraltag.errors import DataError
from neuraltag.sentence import MAX_WORDS, Sentence, link_documents
from neuraltag.tags import survey

LONGEST_DOCUMENT = 5000  # sentences that `stream` keeps together

_SEPARATORS = {"\t": "tabs", " ": "spaces", ",": "commas", ";": "semicolons"}
_KINDS = {
    "repair": "Ill-formed spans repaired",
    "misaligned": "Spans off the word boundaries",
    "overlap": "Overlapping spans left out",
    "rejected": "Annotations left out",
}

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reading:
    """The sentences of a source, and how they were read."""

    sentences: list[Sentence]
    summary: str  # one line: the format, separator, columns and scheme
    findings: list[Finding]
    scheme: Scheme | None = None  # as the tags were written; None for plain labels

    def report(self) -> None:
        """Log the summary, and warn of each kind of finding with its count and its first."""
        logger.info("%s", self.summary)
        for kind, count in Counter(finding.kind for finding in self.findings).items():
            _, place, message = next(finding for finding in self.findings if finding.kind == kind)
            logger.warning("%s: %d. The first: %s: %s", _KINDS[kind], count, place, message)


def read(path: str | PathLike[str], **options: Any) -> list[Sentence]:
    """The sentences of a file, with span tags as IOB2. The options are those of a config."""
    reading = examine(path, validate(ReadOptions, options, "the options"))
    reading.report()
    return reading.sentences


def examine(source: str | PathLike[str], options: ReadOptions) -> Reading:
    """What `read` gives, with an account of it in place of the log."""
    table = _load_table(Path(source).expanduser(), options)
    if not table.blocks:
        return Reading([], f"{table.path}: no sentences", table.findings)
    word = find_word_column(table, options, tagged=True)
    tag = find_tag_column(table, options, word)
    written = _sentences(table, word, tag)
    sentences, scheme, repairs = survey(written, options.unknown_tag, options.scheme)
    findings = table.findings + [Finding("repair", *repair) for repair in repairs]

    parts = [table.format]
    if table.separator:
        parts.append(f"separated by {_SEPARATORS.get(table.separator, repr(table.separator))}")
    for role, index in [("words", word), ("tags", tag)]:
        parts.append(f"{role} in column {repr(table.names[index]) if table.names else index}")
    parts.append(scheme.upper() if scheme else "plain labels")
    size = f"{len(sentences):,} sentences, {len(table.column(word)):,} words"
    return Reading(sentences, f"{table.path}: {', '.join(parts)}; {size}", findings, scheme)


def read_file(path: Path, options: ReadOptions, *, tagged: bool = True) -> list[Sentence]:
    """The sentences with their tags as they are written, or with none."""
    table = _load_table(path, options)
    if not table.blocks:
        return []
    word = find_word_column(table, options, tagged)
    return _sentences(table, word, find_tag_column(table, options, word) if tagged else None)


def stream(path: Path, options: ReadOptions) -> Iterator[list[Sentence]]:
    """The untagged sentences of a CoNLL or CoNLL-U file, some at a time, in constant memory.

    A file's documents are kept whole. Sentences on standard input are given as soon as they end.
    """
    parser: conll.Parser | None = None
    word = None
    held: list[Sentence] = []
    for lines in _whole_sentences(path, options.encoding):
        if parser is None or parser.document < 0:  # comments alone show no layout
            start = parser
            parser = conll.Parser(lines, str(path), _format(path, options), options.separator)
            parser.number, parser.markup = (start.number, start.markup) if start else (0, [])
        table = parser.parse(lines)
        if table.blocks:
            word = find_word_column(table, options, tagged=False) if word is None else word
            held += _sentences(table, word, None)
        unfinished = 0 if path == STDIN else sum(s.document == parser.document for s in held)
        ready = len(held) if unfinished > LONGEST_DOCUMENT else len(held) - unfinished
        if ready:
            yield _linked(held[:ready])
            del held[:ready]
    if held:
        yield _linked(held)


def _whole_sentences(path: Path, encoding: str) -> Iterator[list[str]]:
    """The lines as they come, split at some of the blank ones."""
    pending: list[str] = []
    for lines in read_bursts(path, encoding):
        end = next((n for n in range(len(lines), 0, -1) if not lines[n - 1].strip(" \t")), 0)
        if end:
            yield pending + lines[:end]
            pending = []
        pending += lines[end:]
        if len(pending) > 2 * MAX_WORDS:  # with room for comments and ranges
            raise DataError(
                f"{path}: a sentence has over {MAX_WORDS:,} words. Put a blank line after each."
            )
    yield pending


def _format(path: Path, options: ReadOptions) -> str | None:
    return options.format or ("conllu" if ".conllu" in path.suffixes else None)


def _load_table(path: Path, options: ReadOptions) -> Table:
    lines = list(read_lines(path, options.encoding))
    return conll.Parser(lines, str(path), _format(path, options), options.separator).parse(lines)


def _sentences(table: Table, word: int, tag: int | None) -> list[Sentence]:
    words, tags = table.column(word), [] if tag is None else table.column(tag)
    if tag is not None and any(not cell or cell != cell.strip() for cell in table.counts(tag)):
        tags = list(map(str.strip, tags))
        if "" in tags:
            raise DataError(f"{table.place(tags.index(''))}: the tag is missing.")

    keys: list[Sequence[object]] = [range(table.width), range(-table.width, 0), table.headings]
    places = {key: index for names in keys for index, key in enumerate(names) if index != tag}
    sentences = []
    for document, rows, origin, spaces in table.blocks:
        own, columns = words[rows], Columns(table, rows, places)
        spaces = spaces or spaces_of(own, origin)
        sentences.append(Sentence(own, tags[rows], document, origin, columns, spaces=spaces))
    return _linked(sentences)


def _linked(sentences: list[Sentence]) -> list[Sentence]:
    link_documents(sentences)
    return sentences
