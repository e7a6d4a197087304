"""From a file or a dataset to sentences."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from neuraltag.config.data import ReadOptions, Scheme
from neuraltag.config.parsing import validate
from neuraltag.data import conll
from neuraltag.data.cells import misspelt_labels, tags_in, words_in
from neuraltag.data.columns import find_tag_column, find_word_column, without_misfits
from neuraltag.data.files import STDIN, read_bursts, read_lines
from neuraltag.data.formats import Source, format_by_content, format_by_name, load_table
from neuraltag.data.spacing import spaces_of
from neuraltag.data.table import KINDS, Columns, Finding, Table
from neuraltag.errors import DataError
from neuraltag.sentence import MAX_WORDS, Sentence, collector_paused, link_documents
from neuraltag.tags import survey

LONGEST_DOCUMENT = 5000  # sentences that `stream` keeps together

_SEPARATORS = {"\t": "tabs", " ": "spaces", ",": "commas", ";": "semicolons"}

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
            logger.warning("%s: %d. The first: %s: %s", KINDS[kind], count, place, message)


def read(source: Source, *, split: str | None = None, **options: Any) -> list[Sentence]:
    """The sentences of a file, a folder or a Hugging Face dataset, with span tags as IOB2.

    The options are those of a config's `data`. `split` picks one of a dataset's splits.
    """
    reading = examine(source, validate(ReadOptions, options, "the options"), split)
    reading.report()
    return reading.sentences


@collector_paused()
def examine(
    source: Source, options: ReadOptions, split: str | None = None, *, as_written: bool = False
) -> Reading:
    """What `read` gives, with an account of it in place of the log."""
    table = load_table(source, options, True, split)
    written = _sentences(table, options, tagged=True)
    sentences, scheme, repairs = survey(
        written, options.unknown_tag, options.scheme, not as_written
    )
    findings = table.findings + [Finding("repair", *repair) for repair in repairs]
    if scheme is None and table.tag_column is not None:
        findings += misspelt_labels(table, table.tag_column)
    return Reading(written if as_written else sentences, _summary(table, scheme), findings, scheme)


def _summary(table: Table, scheme: Scheme | None) -> str:
    if not table.blocks:
        return f"{table.path}: no sentences"
    parts = [table.format]
    if table.separator:
        parts.append(f"separated by {_SEPARATORS.get(table.separator, repr(table.separator))}")
    roles = {"sentence ids": table.sentence_column, "words": table.word_column}
    for role, index in (roles | {"tags": table.tag_column}).items():
        if index is not None and not table.from_spans:
            parts.append(f"{role} in column {repr(table.names[index]) if table.names else index}")
    if not table.from_spans:
        parts.append(scheme.upper() if scheme else "plain labels")
    size = f"{len(table.blocks):,} sentences, {table.blocks[-1].rows.stop:,} words"
    return f"{table.path}: {', '.join(parts)}; {size}"


def read_file(path: Source, options: ReadOptions, *, tagged: bool = True) -> list[Sentence]:
    """The sentences with their tags as they are written, or with none."""
    return _sentences(load_table(path, options, tagged, None), options, tagged)


def stream(path: Path, options: ReadOptions) -> Iterator[list[Sentence]]:
    """The untagged sentences of a CoNLL or CoNLL-U file, some at a time, in constant memory.

    A file's documents are kept whole. Sentences on standard input are given as soon as they end.
    A file in another format is given all at once.
    """
    format = options.format or format_by_name(path)
    if format is None and path.is_file():  # a pipe cannot be read twice
        format = format_by_content([*islice(read_lines(path, options.encoding), 2000)], options)
    if format not in (None, "conll", "conllu"):
        yield read_file(path, options, tagged=False)
        return
    parser: conll.Parser | None = None
    word = None
    held: list[Sentence] = []
    for text in _whole_sentences(path, options.encoding):
        parser = parser or conll.Parser(text, str(path), format, options.separator)
        table = parser.parse(text)
        table.word_column = word  # the first part decides for all
        held += _sentences(table, options, tagged=False)
        word = table.word_column
        unfinished = 0 if path == STDIN else sum(s.document == parser.document for s in held)
        ready = len(held) if unfinished > LONGEST_DOCUMENT else len(held) - unfinished
        if ready:
            yield _linked(held[:ready])
            del held[:ready]
    if held:
        yield _linked(held)


def _whole_sentences(path: Path, encoding: str) -> Iterator[str]:
    """The lines as they come, split after some of the sentences."""
    pending: list[str] = []
    for lines in read_bursts(path, encoding):
        pending += lines
        ends = range(len(pending), max(len(pending) - len(lines), 1), -1)
        if end := next((n for n in ends if conll.ends_sentence(*pending[n - 2 : n])), 0):
            yield "\n".join(pending[:end])
            del pending[:end]
        if len(pending) > 2 * MAX_WORDS:  # with room for comments and ranges
            raise DataError(
                f"{path}: a sentence has over {MAX_WORDS:,} words. Put a blank line after each."
            )
    yield "\n".join(pending)


def _sentences(table: Table, options: ReadOptions, tagged: bool) -> list[Sentence]:
    if not table.blocks:
        return []
    options = without_misfits(options, table)
    if table.word_column is None:
        table.word_column = find_word_column(table, options, tagged)
    words, tags, tag = words_in(table, table.word_column), [], None
    if tagged or table.from_spans:
        tag = 1 if table.from_spans else find_tag_column(table, options, table.word_column)
        table.tag_column, tags = tag, tags_in(table, tag, options) if tagged else []

    keys: list[Sequence[object]] = [range(table.width), range(-table.width, 0), table.headings]
    numbered = (pair for names in keys for pair in reversed([*enumerate(names)]))
    places = {key: index for index, key in numbered if index != tag}
    sentences = []
    for block in table.blocks:
        rows, origin = block.rows, block.origin
        own, columns = words[rows], Columns(table, rows, places)
        spaces = block.spaces or spaces_of(own, origin)
        sentences.append(
            Sentence.unchecked(own, tags[rows], block.document, origin, columns, spaces)
        )
    return _linked(sentences)


def _linked(sentences: list[Sentence]) -> list[Sentence]:
    link_documents(sentences)
    return sentences
