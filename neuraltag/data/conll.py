"""CoNLL columns and CoNLL-U: from lines to a table of words, and back."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from neuraltag.errors import DataError
from neuraltag.sentence import Sentence
from neuraltag.tags import resembles_span_tag

CONLLU_COLUMNS = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
WORD_HEADINGS = {"word", "words", "token", "tokens", "form", "text"}
TAG_HEADINGS = {"tag", "tags", "label", "labels", "ner", "ner_tags", "pos", "upos", "xpos", "chunk"}

_DOCUMENT_START = re.compile(r"(\d+[ \t]+)?-DOCSTART-([ \t]|$)")
_METADATA = re.compile(r"# ?(newdoc\b|newpar\b|[\w.-]+( \w+)? =( |$))")
_CONLLU_ID = re.compile(r"\d+([-.]\d+)?")
_TABS = re.compile(r"\t+")
_UPOS = re.compile("ADJ|ADP|ADV|AUX|[CS]CONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SYM|VERB|X")


class Block(NamedTuple):
    """Where one sentence is."""

    document: int
    rows: slice
    lines: slice  # with those that are not words


@dataclass
class Table:
    """A file's words in columns, before any column is given a meaning."""

    path: str
    is_conllu: bool
    width: int
    headings: list[str] = field(default_factory=list)  # lower-cased; empty if there are none
    rows: list[str] = field(default_factory=list)  # with tabs between the fields
    line_numbers: list[int] = field(default_factory=list)  # of each row, from 1
    blocks: list[Block] = field(default_factory=list)
    _columns: dict[int, list[str]] = field(default_factory=dict)

    def column(self, index: int) -> list[str]:
        """Made on first use: splitting every field of every row takes most of a reader's time."""
        if index not in self._columns:
            cells = [row.split("\t", index + 1)[index] for row in self.rows]
            shared: dict[str, str] = {}  # equal cells become one string
            self._columns[index] = list(map(shared.setdefault, cells, cells))
        return self._columns[index]


def parse(lines: Sequence[str], path: str, format: str | None) -> Table:
    """Split lines into sentences and rows. Every line is accounted for, or is an error."""
    table, tabbed, usual_tags = _survey(lines, path, format)
    rows, tabs, header = table.rows, table.width - 1, None
    document = first_row = first_line = 0
    for number, line in enumerate([*lines, ""], 1):
        row = line.rstrip(" \t") if tabbed else _with_tabs(line)
        starts_document = "-DOCSTART-" in line and _DOCUMENT_START.match(line.lstrip(" "))
        if starts_document or not row:
            if len(rows) > first_row:
                block = Block(document, slice(first_row, len(rows)), slice(first_line, number - 1))
                table.blocks.append(block)
                first_row, first_line = len(rows), number
            if starts_document and table.blocks:
                document = table.blocks[-1].document + 1
        elif line[0] == "#" and _is_comment(line, row, table, len(rows) > first_row, usual_tags):
            if line.startswith("# newdoc") and table.blocks:
                document = table.blocks[-1].document + 1
        elif row.count("\t") != tabs:
            raise DataError(f"{path}, line {number}: {_misfit(line, row, table.width, tabbed)}")
        elif row == header or (not (rows or table.headings) and _is_header(row)):
            header = row  # files joined with `cat` repeat it
            table.headings = [heading.strip().lower() for heading in row.split("\t")]
        elif not table.is_conllu or (word_id := row.partition("\t")[0]).isdecimal():
            rows.append(row)
            table.line_numbers.append(number)
        elif not _CONLLU_ID.fullmatch(word_id):
            raise DataError(
                f"{path}, line {number}: {word_id!r} is not a CoNLL-U id like 1 or 1-2."
            )
    return table


def _survey(lines: Sequence[str], path: str, format: str | None) -> tuple[Table, bool, set[str]]:
    """From the first rows: an empty table, whether tabs separate the fields, and some tags."""
    filled = (line for line in lines if line.strip(" \t") and not _may_be_markup(line))
    sample = list(islice(filled, 1000))
    sample = sample or [line for line in lines if line.strip(" \t") and not _METADATA.match(line)]
    tabbed = 2 * sum("\t" in line.rstrip(" \t") for line in sample) >= len(sample)
    rows = [(line.rstrip(" \t") if tabbed else _with_tabs(line)).split("\t") for line in sample]
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda n: (widths[n], n), default=0)
    if format == "conllu" or (format is None and _looks_like_conllu(rows, width)):
        return Table(path, True, len(CONLLU_COLUMNS), CONLLU_COLUMNS), True, set()
    return Table(path, False, width), tabbed, {row[-1] for row in rows}


def conllu_column(tag_column: int | str | None, labels: Sequence[str]) -> int:
    """Where in CoNLL-U the labels belong that were learnt from `tag_column` of some file."""
    if isinstance(tag_column, str) and tag_column.lower() in CONLLU_COLUMNS:
        return CONLLU_COLUMNS.index(tag_column.lower())
    if all(map(_UPOS.fullmatch, labels)):
        return CONLLU_COLUMNS.index("upos")
    xpos = CONLLU_COLUMNS.index("xpos")
    return int(tag_column or 0) if tag_column in range(xpos, len(CONLLU_COLUMNS)) else xpos


def format_sentence(sentence: Sentence, column: int | None = None) -> str:
    """A sentence as `word TAB tag` lines.

    Given a column, one that came from CoNLL-U keeps all its lines and has its tags put there.
    """
    if column is None or not (sentence.origin and sentence.origin.conllu_lines):
        lines = [f"{word}\t{tag}" for word, tag in zip(sentence.words, sentence.tags, strict=True)]
    else:
        lines, tags = [], iter(sentence.tags)
        for line in filter(str.strip, sentence.origin.conllu_lines):
            row = line.split("\t")
            if row[0].isdecimal():
                row[column] = next(tags)
            lines.append("\t".join(row))
    return "".join(f"{line}\n" for line in lines) + "\n"


def _with_tabs(line: str) -> str:
    """Only ASCII separates fields, so a no-break space stays in its word."""
    row = line.strip(" \t").replace(" ", "\t")
    return _TABS.sub("\t", row) if "\t\t" in row else row


def _may_be_markup(line: str) -> bool:
    return line[0] == "#" or "-DOCSTART-" in line


def _looks_like_conllu(rows: list[list[str]], width: int) -> bool:
    numbered = sum(bool(_CONLLU_ID.fullmatch(row[0])) for row in rows)
    return width == len(CONLLU_COLUMNS) and 2 * numbered > len(rows)


def _is_comment(line: str, row: str, table: Table, in_sentence: bool, tags: set[str]) -> bool:
    """Whether a line that starts with # is a comment, and not a hashtag or the word #.

    A row that is mistyped is no comment either: it must be reported.
    """
    if table.is_conllu or _METADATA.match(line):
        return True
    if re.match(r"#\S*\t", line):
        return False
    first, *rest = line.split()
    if not rest:
        return not any(map(str.isalnum, first)) and not (first == "#" and in_sentence)
    if len(rest) < table.width and (rest[-1] in tags or resembles_span_tag(rest[-1])):
        return False
    is_prose = first == "#" and not in_sentence and rest[-1] != rest[-1].upper()
    fits = row.count("\t") + 1 == table.width
    return not fits or (is_prose and all(tag == tag.upper() for tag in tags))


def _is_header(row: str) -> bool:
    headings = {heading.strip().lower() for heading in row.split("\t")}
    return bool(headings & WORD_HEADINGS and headings & TAG_HEADINGS)


def _misfit(line: str, row: str, width: int, tabbed: bool) -> str:
    found = row.count("\t") + 1
    if found > width:
        advice = "Remove the extra." if tabbed else "If a word holds a space, separate with tabs."
    elif tabbed and " " in line.strip(" \t"):
        advice = "Is its tag missing, or a space typed for a tab?"
    else:
        advice = "Is its tag missing?"
    return f"expected {width} columns, but {line!r:.60} has {found}. {advice}"
