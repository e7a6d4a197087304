"""CoNLL columns and CoNLL-U: from lines to a table of words, and back."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, count, islice

import numpy as np

from neuraltag.data.conllu import CONLLU_COLUMNS, with_attribute
from neuraltag.data.files import first_lines
from neuraltag.data.table import DOCUMENT_START, Block, Table, are_numbered, check_width, is_header
from neuraltag.errors import DataError
from neuraltag.sentence import Origin, Sentence
from neuraltag.tags import resembles_span_tag

_DOCUMENT_START = re.compile(rf" *(?:\d+[ \t]+)?{DOCUMENT_START}(?![^ \t\n])")
_METADATA = re.compile(r"# ?(newdoc\b|newpar\b|[\w.-]+( \w+)? =( |$))")
_CONLLU_ID = re.compile(r"\d+([-.]\d+)?")
_GAP = re.compile(r"[ \t]+")


class Parser:
    """Learns a file's layout from its first lines, and then reads it in one or more parts."""

    def __init__(self, text: str, path: str, format: str | None, separator: str | None) -> None:
        lines = first_lines(text)
        filled = (line for line in lines if line.strip(" \t") and not _may_be_markup(line))
        sample = list(islice(filled, 1000))
        sample = sample or [x for x in lines if x.strip(" \t") and not _METADATA.match(x)]
        has_tabs = 2 * sum("\t" in line.rstrip(" \t") for line in sample) >= len(sample)
        self.tabbed = separator == "\t" if separator else has_tabs
        rows = [self._row(line).split("\t") for line in sample] or [[""]]
        widths = Counter(map(len, rows))
        self.width = max(widths, key=lambda n: (widths[n], n))
        check_width(self.width, path)
        self.header = "\t".join(rows[0]) if is_header(rows[0]) else None
        looks_like_conllu = not self.header and _looks_like_conllu(rows, self.width)
        self.is_conllu = format == "conllu" if format else looks_like_conllu
        self.names = rows[0] if self.header else []
        if self.is_conllu:
            self.names, self.width = CONLLU_COLUMNS, len(CONLLU_COLUMNS)
        self.is_numbered = self.is_conllu or are_numbered(rows[bool(self.header) :])
        self.path, self.usual_tags = path, {row[-1] for row in rows}
        self.number = 0  # of the lines that are read
        self.document = -1  # of the last sentence
        self.markup: list[str] = []  # since the last sentence

    def parse(self, text: str) -> Table:
        """The table of the next lines, which must end where a sentence does."""
        runs: list[str] = []  # of rows
        blocks: list[Block] = []
        numbers: Sequence[int] = ()  # of the lines with this sentence's words
        start = first_row = 0  # of this sentence, in the text and in the table
        last_number = self.number + text.count("\n") + 1
        for match in self._runs_and_lines(text):
            run, line = match.groups()
            first = self.number + 1
            self.number = first + run.count("\n")
            if run:
                runs.append(run if self.tabbed else run.replace(" ", "\t"))
                more = range(first, self.number)
                numbers = _extended(numbers, more) if numbers else more
            row = line and self._row(line)
            if not row or _DOCUMENT_START.match(line):
                if numbers:
                    own = (
                        text[start : match.end(1)].strip("\n").split("\n") if self.is_conllu else ()
                    )
                    rows = slice(first_row, first_row := first_row + len(numbers))
                    blocks.append(self._block(rows, numbers, own))
                    numbers, start = (), match.end(1)
                if row:
                    self.markup.append(DOCUMENT_START)
            elif self._is_word(line, row, in_sentence=bool(numbers)):
                runs.append(row + "\n")
                numbers = _extended(numbers, [self.number])
        self.number = last_number
        format = "conllu" if self.is_conllu else "conll"
        separator, cells = "\t" if self.tabbed else " ", _cells(runs, self.width)
        return Table(self.path, format, self.names, self.width, cells, blocks, separator)

    def _runs_and_lines(self, text: str) -> Iterator[re.Match[str]]:
        """Runs of rows that are plainly words, which is most of them, each with the next line."""
        cell = r"[^\t\n]*+\t" if self.tabbed else r"[^ \t\n]++ "
        last = r"[^\t\n]++(?<! )" if self.tabbed else r"[^ \t\n]++"
        odd = ["#", *[rf"[ \t\d]*+{DOCUMENT_START}"] * (DOCUMENT_START in text)]
        if self.header:
            odd.append(re.escape(self.header if self.tabbed else self.header.replace("\t", " ")))
        start = r"(?=[0-9]++\t)" if self.is_conllu else ""
        row = rf"{start}(?!{'|'.join(odd)}){cell * (self.width - 1)}{last}\n"
        return re.finditer(rf"((?:{row})*+)(.*)\n?", text)  # the last match is empty

    def _row(self, line: str) -> str:
        """With tabs between its cells. A no-break space stays in its word."""
        if self.tabbed:
            return line.rstrip(" \t")
        if "  " not in line and "\t" not in line:  # most, quickly
            return line.strip(" ").replace(" ", "\t")
        row = _GAP.sub("\t", line.strip(" \t"))
        is_space = line == f"  {row}" and resembles_span_tag(row)  # in data tagged by character
        return f" \t{row}" if is_space else row

    def _is_word(self, line: str, row: str, in_sentence: bool) -> bool:
        if line[0] == "#" and self._is_comment(line, row, in_sentence):
            self.markup.append(line)
            return False
        if row.count("\t") + 1 != self.width:
            raise self._error(self._misfit(line, row))
        if row == self.header:  # files joined with `cat` repeat it
            return False
        word_id = row.partition("\t")[0]
        if self.is_conllu and not _CONLLU_ID.fullmatch(word_id):
            raise self._error(f"{word_id!r:.60} is not a CoNLL-U id like 1 or 1-2.")
        return not self.is_conllu or word_id.isdecimal()

    def _block(self, rows: slice, numbers: Sequence[int], conllu_lines: Sequence[str]) -> Block:
        markup: Sequence[str] = ()
        if self.markup:
            markup, self.markup = self.markup, []
        if self.document < 0 or (markup and any(map(starts_document, markup))):
            self.document += 1
        origin = Origin(self.path, numbers, conllu_lines, markup)
        return Block(self.document, rows, origin)

    def _is_comment(self, line: str, row: str, in_sentence: bool) -> bool:
        """Whether a line that starts with # is a comment, and not a hashtag or the word #.

        A row that is mistyped is no comment either: it must be reported.
        """
        if self.is_numbered or _METADATA.match(line):
            return True
        if re.match(r"#\S*\t", line):
            return False
        first, *rest = line.split()
        if not rest:
            return not any(map(str.isalnum, first)) and not (first == "#" and in_sentence)
        if len(rest) < self.width and (rest[-1] in self.usual_tags or resembles_span_tag(rest[-1])):
            return False
        is_prose = first == "#" and not in_sentence and rest[-1] != rest[-1].upper()
        fits = row.count("\t") + 1 == self.width
        return not fits or (is_prose and all(tag == tag.upper() for tag in self.usual_tags))

    def _error(self, problem: str) -> DataError:
        return DataError(f"{self.path}, line {self.number}: {problem}")

    def _misfit(self, line: str, row: str) -> str:
        found = row.count("\t") + 1
        if found > self.width and self.tabbed:
            advice = "Remove the extra."
        elif found > self.width:
            advice = "If a word holds a space, separate with tabs."
        elif self.tabbed and " " in line.strip(" \t"):
            advice = "Is its tag missing, or a space typed for a tab?"
        else:
            advice = "Is its tag missing?"
        return f"expected {self.width} columns, but {line!r:.60} has {found}. {advice}"


def ends_sentence(line: str, following: str) -> bool:
    """Whether a sentence surely ends between these lines, whatever the file's layout."""
    is_markup = DOCUMENT_START in line or (line.startswith("#") and "\t" not in line)
    return not following.strip(" \t") and bool(line.strip(" \t")) and not is_markup


def starts_document(markup: str) -> bool:
    return markup.startswith((DOCUMENT_START, "# newdoc"))


def _extended(numbers: Sequence[int], more: Sequence[int]) -> Sequence[int]:
    """Most sentences are one run of lines, whose numbers stay a range."""
    numbers = numbers if isinstance(numbers, list) else list(numbers)
    numbers.extend(more)
    return numbers


def _cells(runs: list[str], width: int) -> Callable[[int], list[str]]:
    """A function from a column's index to its cells, so that only wanted ones are split."""
    if width > 4:
        return partial(_cells_of_wide_rows, runs)

    # Narrow rows mostly repeat. Each is split once, and its repeats share its strings.
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    rows = chain.from_iterable(run[:-1].split("\n") for run in runs)
    repeats = np.fromiter(map(numbers.__getitem__, rows), np.intp)
    cells = "\t".join(numbers).split("\t")
    return lambda index: np.array(cells[index::width], object)[repeats].tolist()


def _cells_of_wide_rows(runs: list[str], index: int) -> list[str]:
    find = re.compile(r"[^\t]*+\t" * index + r"([^\t\n]*+).*+\n").findall
    cells = list(chain.from_iterable(map(find, runs)))
    shared: dict[str, str] = {}  # most cells repeat, and need only one string
    return list(map(shared.setdefault, cells, cells))


def _may_be_markup(line: str) -> bool:
    return line[0] == "#" or DOCUMENT_START in line


def _looks_like_conllu(rows: list[list[str]], width: int) -> bool:
    numbered = sum(bool(_CONLLU_ID.fullmatch(row[0])) for row in rows)
    return width == len(CONLLU_COLUMNS) and 2 * numbered > len(rows)


def format_sentence(sentence: Sentence, column: int | str | None = None) -> str:
    """A sentence as `word TAB tag` lines, after the comments and -DOCSTART- that it came with.

    Given a column or an attribute of MISC, one that came from CoNLL-U keeps all its lines and has
    its tags put there.
    """
    if column is None or not (sentence.origin and sentence.origin.conllu_lines):
        markup = sentence.origin.markup if sentence.origin else ()
        lines = [f"{x}\tO\n" if x == DOCUMENT_START else x.replace("\t", " ") for x in markup]
        lines += [f"{word}\t{tag}" for word, tag in zip(sentence.words, sentence.tags, strict=True)]
    else:
        lines, tags = [], iter(sentence.tags)
        for line in filter(str.strip, sentence.origin.conllu_lines):
            row = line.split("\t")
            if row[0].isdecimal() and isinstance(column, str):
                row[-1] = with_attribute(row[-1], column, next(tags))
            elif row[0].isdecimal() and isinstance(column, int):
                row[column] = next(tags)
            lines.append("\t".join(row))
    return "".join(f"{line}\n" for line in lines) + "\n"
