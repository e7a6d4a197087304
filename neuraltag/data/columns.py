"""Which column of a table holds the words, and which the tags."""

import re
from collections import Counter
from itertools import pairwise

from neuraltag.config.data import ReadOptions
from neuraltag.data.table import TAG_HEADINGS, WORD_HEADINGS, Table, are_phrases, heading
from neuraltag.errors import DataError, suggest
from neuraltag.tags import are_span_tags, resembles_span_tag, span_labels
from neuraltag.tags.partial import count_known
from neuraltag.tags.spelling import are_meant_as_span_tags

_ENTITY = re.compile(r"(\w+)=[BIS]-\w+")


def find_word_column(table: Table, options: ReadOptions, tagged: bool) -> int:
    """The one so headed; or the first, unless that only numbers the words or holds the tags."""
    if table.width == 1:
        return 0
    if options.word_column is not None:
        return look_up(table, options.word_column, "word_column")
    columns = [index for index in range(table.width) if index not in table.aside] or [0]
    if headed := [i for i in columns if table.names and table.headings[i] in WORD_HEADINGS]:
        return min(headed, key=lambda index: table.headings[index] == "text")  # often a sentence's
    first, second = (columns * 2)[:2]
    if len(columns) > 1 + tagged and all(cell.strip().isdecimal() for cell in table.column(first)):
        return second
    if len(columns) > 3 and _stays_the_same(table.top(first)):
        raise table.error(0, f"column {first} is too repetitive to be the words. Set word_column.")
    return second if options.tag_column is None and _leads_with_span_tags(table, options) else first


def find_tag_column(table: Table, options: ReadOptions, word_column: int) -> int:
    """UPOS in CoNLL-U. Elsewhere the column of span tags if there is one, or else the last."""
    given = options.tag_column
    if table.width - len(table.aside - {word_column}) == 1:
        advice = "Give each word a line, with a tab or a space before its tag."
        if table.separator is None:
            advice = 'Give each record a list of "tags", or a "text" and its "spans".'
        raise table.error(0, f"there is only one column. {advice}")
    if given is None and table.format == "conllu":
        given = "xpos" if table.distinct(look_up(table, "upos", "")) == {"_"} else "upos"
    if given is None:
        index = _guess_tag_column(table, options, word_column)
    else:
        index = look_up(table, given, "tag_column")
    if table.format == "conllu" and table.names[index] == "misc":
        for entry in filter(None, map(_ENTITY.search, table.distinct(index))):
            raise DataError(f"{table.path}: MISC has {entry[0]}. Set tag_column: misc.{entry[1]}")
    if index == word_column:
        raise DataError(
            f"{table.path}: {table.title(index)} holds the words. Columns are counted from 0. "
            "Set tag_column to another."
        )
    if table.distinct(index) == {"_"}:
        raise DataError(
            f"{table.path}: {table.title(index)} is all '_'. Set tag_column to another."
        )
    if all(are_phrases(table.top(i)) for i in (index, word_column)):
        raise table.error(
            0, "each row seems to hold a whole sentence. Give each word a row, or use JSON Lines."
        )
    return index


def _stays_the_same(cells: list[str]) -> bool:
    """Whether most cells repeat the one above, like the document's name in OntoNotes."""
    return len(cells) > 10 and 2 * sum(a == b for a, b in pairwise(cells)) > len(cells)


def _tag_counts(table: Table, index: int, options: ReadOptions) -> Counter[str]:
    """Each counts once where true counts would decide nothing, as among clean span tags."""
    distinct = count_known(map(str.strip, table.distinct(index)), options.unknown_tag)
    if are_span_tags(distinct) or not any(map(resembles_span_tag, distinct)):
        return distinct
    return count_known(map(str.strip, table.column(index)), options.unknown_tag)


def _leads_with_span_tags(table: Table, options: ReadOptions) -> bool:
    """Whether only the first column has span tags, as in the MIT Movie corpus."""
    if 2 * sum(map(resembles_span_tag, top := table.top(0))) <= len(top):
        return False
    return not any(
        are_meant_as_span_tags(_tag_counts(table, i, options)) for i in range(1, table.width)
    )


def _may_hold_spans(table: Table, index: int, options: ReadOptions) -> bool:
    """Whether it may hold span tags. Many other values in its first rows rule that out."""
    top = count_known(map(str.strip, table.top(index)), options.unknown_tag)
    return len(top) < 10 or are_meant_as_span_tags(top)


def _guess_tag_column(table: Table, options: ReadOptions, word_column: int) -> int:
    others = [index for index in range(table.width) if index not in (word_column, *table.aside)]
    counts = {
        i: _tag_counts(table, i, options) for i in others if _may_hold_spans(table, i, options)
    }
    layers = [index for index in counts if are_meant_as_span_tags(counts[index])]
    if not layers:
        headings = dict(enumerate(table.headings))
        kinds = [{"tag", "tags"}, {"upos"}, TAG_HEADINGS]
        headed = ([index for index in others if headings.get(index) in kind] for kind in kinds)
        index = next(filter(None, headed), others)[-1]
        size = len(table.distinct(index))
        if size > 50 and size > 2 * len(table.distinct(word_column)):
            raise DataError(
                f"{table.path}: column {index} has far more distinct values than column "
                f"{word_column}, so it may hold the words. Set word_column and tag_column."
            )
        return index

    # Chunks and then entities, as in CoNLL-2003, have different labels. Nested layers share them.
    *earlier, last = layers
    labels = span_labels(counts[last])
    is_distinct = labels and all(labels.isdisjoint(span_labels(counts[i])) for i in earlier)
    if earlier and not (last == table.width - 1 and is_distinct):
        names = " and ".join(repr(table.names[i]) if table.names else str(i) for i in layers)
        names += "" if table.names else " (counted from 0)"
        raise DataError(
            f"{table.path}: columns {names} each hold span tags. Set tag_column to the one to use."
        )
    return last


def look_up(table: Table, column: int | str, key: str) -> int:
    if isinstance(column, int):
        if -table.width <= column < table.width:
            return column % table.width
    elif heading(column) in table.headings:
        return table.headings.index(heading(column))
    elif table.headings:
        advice = suggest(column, table.names)
        raise DataError(f"{table.path} has no column {column!r} for {key}. {advice}")
    raise DataError(
        f"{table.path} has no column {column!r}. Set {key} to a number from 0 to {table.width - 1}."
    )
