"""Sentences to tag, given while their file is still being read."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from neuraltag.config.data import ReadOptions
from neuraltag.data import conll
from neuraltag.data.cells import sentences_in
from neuraltag.data.files import SAMPLE_LINES, STDIN, read_bursts, read_lines
from neuraltag.data.formats import format_by_content, format_by_name
from neuraltag.data.reading import read_file
from neuraltag.errors import DataError
from neuraltag.sentence import MAX_WORDS, Sentence, link_documents

LONGEST_DOCUMENT = 5000  # sentences that are kept together


def stream(path: Path, options: ReadOptions) -> Iterator[list[Sentence]]:
    """The untagged sentences of a CoNLL or CoNLL-U file, some at a time, in constant memory.

    A file's documents are kept whole. Sentences on standard input are given as soon as they end.
    A file in another format is given all at once.
    """
    format = options.format or format_by_name(path)
    if format is None and path.is_file():  # a pipe cannot be read twice
        top = list(islice(read_lines(path, options.encoding), SAMPLE_LINES))
        format = format_by_content(top, options)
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
        held += sentences_in(table, options, tagged=False)
        word = table.word_column
        unfinished = 0 if path == STDIN else sum(s.document == parser.document for s in held)
        ready = len(held) if unfinished > LONGEST_DOCUMENT else len(held) - unfinished
        if ready:
            link_documents(held[:ready])
            yield held[:ready]
            del held[:ready]
    if held:
        link_documents(held)
        yield held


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
