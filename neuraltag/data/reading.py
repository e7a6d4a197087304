"""From a file or a dataset to sentences."""

import logging
from collections import Counter
from dataclasses import dataclass
from typing import Any

from neuraltag.config.data import ReadOptions, Scheme
from neuraltag.config.parsing import validate
from neuraltag.data.cells import misspelt_labels, sentences_in
from neuraltag.data.formats import Source, load_table
from neuraltag.data.table import KINDS, Finding, Table
from neuraltag.errors import DataError
from neuraltag.sentence import Sentence, collector_paused
from neuraltag.tags import survey

_SEPARATORS = {"\t": "tabs", " ": "spaces", ",": "commas", ";": "semicolons"}

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Reading:
    """The sentences of a source, and how they were read."""

    path: str
    sentences: list[Sentence]
    description: str  # the format, separator, columns, scheme and size
    findings: list[Finding]

    @property
    def summary(self) -> str:
        return f"{self.path}: {self.description}"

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
    reading = examine(source, check_options(**options), split, may_be_empty=True)
    reading.report()
    return reading.sentences


def check_options(**options: Any) -> ReadOptions:
    return validate(ReadOptions, options, "the options")


@collector_paused()
def examine(
    source: Source,
    options: ReadOptions,
    split: str | None = None,
    *,
    as_written: bool = False,
    may_be_empty: bool = False,
) -> Reading:
    """What `read` gives, with an account of it in place of the log."""
    table = load_table(source, options, split=split)
    if not (written := sentences_in(table, options)):
        if may_be_empty:
            return Reading(table.path, [], "no sentences", table.findings)
        causes = (f" {place}: {message}" for _, place, message in table.findings[:1])
        raise DataError(f"{table.path} has no sentences.{''.join(causes)}")
    found = survey(written, options.unknown_tag, options.scheme, in_place=not as_written)
    findings = table.findings + [Finding("repair", *repair) for repair in found.repairs]
    if found.scheme is None and table.tag_column is not None:
        findings += misspelt_labels(table, table.tag_column)
    sentences = written if as_written else found.sentences
    return Reading(table.path, sentences, _describe(table, found.scheme), findings)


def read_file(path: Source, options: ReadOptions, *, tagged: bool = True) -> list[Sentence]:
    """The sentences with their tags as they are written, or with none."""
    return sentences_in(load_table(path, options, tagged), options, tagged)


def _describe(table: Table, scheme: Scheme | None) -> str:
    parts = [table.format]
    if table.separator:
        parts.append(f"separated by {_SEPARATORS.get(table.separator, repr(table.separator))}")
    if table.tag_column is not None and not table.from_spans:
        columns = table.sentence_column, table.word_column, table.tag_column
        roles = zip(["sentence ids", "words", "tags"], columns, strict=True)
        parts += [f"{role} in {table.title(index)}" for role, index in roles if index is not None]
        labels = len(table.distinct(table.tag_column))
        parts.append(scheme.upper() if scheme else _count(labels, "plain label"))
    sizes = _count(len(table.blocks), "sentence"), _count(table.blocks[-1].rows.stop, "word")
    return f"{', '.join(parts)}; {', '.join(sizes)}"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
