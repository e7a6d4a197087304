"""From a table to sentences, with their words and tags checked."""

from collections import Counter
from collections.abc import Iterator
from unicodedata import normalize

from neuraltag.config.data import ReadOptions
from neuraltag.data.columns import find_tag_column, find_word_column
from neuraltag.data.hints import without_misfits
from neuraltag.data.spacing import spaces_of
from neuraltag.data.table import Columns, Finding, Table
from neuraltag.sentence import Sentence, link_documents
from neuraltag.tags import UNKNOWN, are_span_tags
from neuraltag.tags.spelling import find_misspelt, usual_spellings

_UNLABELLED = {"-1", "-100"}  # as Hugging Face datasets and models mark it


def sentences_in(table: Table, options: ReadOptions, tagged: bool = True) -> list[Sentence]:
    """The table is told which of its columns were taken for the words and the tags."""
    if not table.blocks:
        return []
    options = without_misfits(options, table)
    if table.word_column is None:
        table.word_column = find_word_column(table, options, tagged)
    words, tags = _words_in(table, table.word_column), []
    if tagged:
        if table.tag_column is None:
            table.tag_column = find_tag_column(table, options, table.word_column)
        tags = _tags_in(table, table.tag_column, options)

    indices, sentences = table.indices(), []
    for block in table.blocks:
        document, rows, origin = block.document, block.rows, block.origin
        own, columns = words[rows], Columns(table, rows, indices)
        spaces = block.spaces or spaces_of(own, origin)
        sentences.append(Sentence.unchecked(own, tags[rows], document, origin, columns, spaces))
    link_documents(sentences)
    return sentences


def _words_in(table: Table, index: int) -> list[str]:
    words = table.column(index)
    if table.format in ("csv", "tsv") and "\n" in "".join(words):
        row = next(row for row, word in enumerate(words) if "\n" in word)
        raise table.error(row, 'a word has a line break. Is a quote open? " is written """".')
    if len(words) > 1 and not any(words):
        raise table.error(
            0, f"{table.title(index)} is empty. Set word_column to that of the words."
        )
    return words


def _tags_in(table: Table, index: int, options: ReadOptions) -> list[str]:
    """Stripped, with accents composed, names in place of class numbers, and `B_PER` as `B-PER`."""
    cells, names = table.column(index), options.tag_names or table.numbered.get(index)
    tags = {cell: normalize("NFC", cell.strip()) for cell in table.distinct(index)}
    by_number = {str(number): name for number, name in enumerate(options.tag_names or ())}
    for cell, tag in tags.items():
        problem = None
        if not tag:
            problem = "the tag is missing."
        elif names is None:
            continue
        elif not names:
            problem = "the tags are numbers. Set tag_names to their names, in order: O,B-PER,I-PER."
        elif tag in _UNLABELLED:
            tags[cell] = options.unknown_tag or UNKNOWN
            if not (options.unknown_tag or are_span_tags(names)):
                problem = f"{tag} marks a word with no tag. To allow that, set unknown_tag: '?'."
        elif tag in by_number:
            tags[cell] = by_number[tag]
        elif tag.removeprefix("-").isdecimal() and tag not in names:
            problem = f"the tag {tag:.20} has no name: there are {len(names)}, counted from 0."
        if problem:
            raise table.error(cells.index(cell), problem)
    if usual := usual_spellings(set(tags.values()) - {options.unknown_tag}):
        cell = next(cell for cell, tag in tags.items() if tag in usual)
        message = f"{tags[cell]!r:.40} is read as {usual[tags[cell]]!r:.40}, and so are its like."
        table.findings.append(Finding("spelling", table.place(cells.index(cell)), message))
        tags = {cell: usual.get(tag, tag) for cell, tag in tags.items()}
    is_changed = any(cell != tag for cell, tag in tags.items())
    return [tags[cell] for cell in cells] if is_changed else cells


def misspelt_labels(table: Table, index: int) -> Iterator[Finding]:
    """Plain labels are only reported, since some tag sets give case a meaning."""
    names = [tag for tag in table.distinct(index) if tag.rstrip(".").isalpha()]
    if not find_misspelt(Counter(names)):
        return
    cells = table.column(index)
    counts = Counter(cells)
    for tag, usual in find_misspelt(Counter({name: counts[name] for name in names})).items():
        message = f"{tag!r:.40} is taken as another label than the commoner {usual!r:.40}."
        yield Finding("spelling", table.place(cells.index(tag)), message)
