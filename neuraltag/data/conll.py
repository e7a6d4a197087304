"""CoNLL columns and CoNLL-U: from lines to a table of words, and back."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from neuraltag.errors import DataError
from neuraltag.sentence import Sentence
from neuraltag.tags import resembles_span_tag

CONLLU_COLUMNS = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
WORD_HEADINGS = {"word", "words", "token", "tokens", "form", "text"}
TAG_HEADINGS = {"tag", "tags", "label", "labels", "ner", "ner_tags", "pos", "upos", "xpos", "chunk"}

_DOCUMENT_START = re.compile(r"(\d+[ \t]+)?-DOCSTART-([ \t]|$)")
_METADATA = re.compile(r"# ?(newdoc\b|newpar\b|[\w.-]+( \w+)? =( |$))")
_CONLLU_ID = re.compile(r"\d+([-.]\d+)?")
_SPACES = re.compile(r"[ \t]+")
_UPOS = re.compile("ADJ|ADP|ADV|AUX|[CS]CONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SYM|VERB|X")


@dataclass
class Block:
    """The rows of one sentence."""

    document: int
    rows: list[list[str]] = field(default_factory=list)
    line_numbers: list[int] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)  # with those that are not words


@dataclass
class Table:
    """A file's words in columns, before any column is given a meaning."""

    path: str
    is_conllu: bool
    width: int
    headings: list[str] = field(default_factory=list)  # lower-cased; empty if there are none
    blocks: list[Block] = field(default_factory=list)

    def column(self, index: int) -> Iterator[str]:
        return (row[index] for block in self.blocks for row in block.rows)


def parse(lines: Sequence[str], path: str, format: str | None) -> Table:
    """Split lines into sentences and fields. Every line is accounted for, or is an error."""
    sample = [line for line in lines if line.strip(" \t") and not _may_be_markup(line)][:1000]
    sample = sample or [line for line in lines if line.strip(" \t") and not _METADATA.match(line)]
    tabbed = 2 * sum("\t" in line.rstrip(" \t") for line in sample) >= len(sample)
    rows = [_split(line, tabbed) for line in sample]
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda n: (widths[n], n), default=0)
    is_conllu = format == "conllu" or (format is None and _looks_like_conllu(rows, width))
    table = Table(path, is_conllu, width)
    if is_conllu:
        table.width, table.headings, tabbed = len(CONLLU_COLUMNS), CONLLU_COLUMNS, True

    block, header, usual_tags = Block(document=0), None, {row[-1] for row in rows}
    for number, line in enumerate([*lines, ""], 1):
        starts_document = "-DOCSTART-" in line and _DOCUMENT_START.match(line.lstrip(" "))
        if starts_document or not line.strip(" \t"):
            if block.rows:
                table.blocks.append(block)
                block = Block(block.document)
            if starts_document and table.blocks:
                block.document = table.blocks[-1].document + 1
            continue

        block.lines.append(line)
        row = _split(line, tabbed)
        if line[0] == "#" and _is_comment(line, row, table, bool(block.rows), usual_tags):
            if line.startswith("# newdoc") and table.blocks:
                block.document = table.blocks[-1].document + 1
        elif len(row) != table.width:
            raise DataError(f"{path}, line {number}: {_misfit(line, row, table.width, tabbed)}")
        elif row == header or (
            not (table.headings or table.blocks or block.rows) and _is_header(row)
        ):  # files joined with `cat` repeat it
            header, table.headings = row, [heading.strip().lower() for heading in row]
        elif not is_conllu or row[0].isdecimal():
            block.rows.append(row)
            block.line_numbers.append(number)
        elif not _CONLLU_ID.fullmatch(row[0]):
            raise DataError(f"{path}, line {number}: {row[0]!r} is not a CoNLL-U id like 1 or 1-2.")
    return table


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
        for line in sentence.origin.conllu_lines:
            row = line.split("\t")
            if row[0].isdecimal():
                row[column] = next(tags)
            lines.append("\t".join(row))
    return "".join(f"{line}\n" for line in lines) + "\n"


def _split(line: str, tabbed: bool) -> list[str]:
    """Only ASCII separates fields, so a no-break space stays in its word."""
    return line.rstrip(" \t").split("\t") if tabbed else _SPACES.split(line.strip(" \t"))


def _may_be_markup(line: str) -> bool:
    return line[0] == "#" or "-DOCSTART-" in line


def _looks_like_conllu(rows: list[list[str]], width: int) -> bool:
    numbered = sum(bool(_CONLLU_ID.fullmatch(row[0])) for row in rows)
    return width == len(CONLLU_COLUMNS) and 2 * numbered > len(rows)


def _is_comment(line: str, row: list[str], table: Table, in_sentence: bool, tags: set[str]) -> bool:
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
    return len(row) != table.width or (is_prose and all(tag == tag.upper() for tag in tags))


def _is_header(row: list[str]) -> bool:
    headings = {heading.strip().lower() for heading in row}
    return bool(headings & WORD_HEADINGS and headings & TAG_HEADINGS)


def _misfit(line: str, row: list[str], width: int, tabbed: bool) -> str:
    if len(row) > width:
        advice = "Remove the extra." if tabbed else "If a word holds a space, separate with tabs."
    elif tabbed and " " in line.strip(" \t"):
        advice = "Is its tag missing, or a space typed for a tab?"
    else:
        advice = "Is its tag missing?"
    return f"expected {width} columns, but {line!r:.60} has {len(row)}. {advice}"
