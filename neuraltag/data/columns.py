"""Which column of a table holds the words, and which the tags."""

from collections import Counter

from neuraltag.config.data import ReadOptions
from neuraltag.data.table import TAG_HEADINGS, WORD_HEADINGS, Table
from neuraltag.errors import DataError, suggest
from neuraltag.tags import are_meant_as_span_tags, count_known, resembles_span_tag, span_labels


def find_word_column(table: Table, options: ReadOptions, tagged: bool) -> int:
    """The one so headed; or the first, unless that only numbers the words or holds the tags."""
    if table.width == 1:
        return 0
    if options.word_column is not None:
        return _look_up(table, options.word_column, "word_column")
    for index, heading in enumerate(table.headings):
        if heading in WORD_HEADINGS:
            return index
    if table.width > 1 + tagged and all(cell.strip().isdecimal() for cell in table.counts(0)):
        return 1
    return int(options.tag_column is None and _leads_with_span_tags(table, options))


def find_tag_column(table: Table, options: ReadOptions, word_column: int) -> int:
    """UPOS in CoNLL-U. Elsewhere the column of span tags if there is one, or else the last."""
    given = options.tag_column
    if table.width == 1:
        raise DataError(
            f"{table.place(0)}: there is only one column. "
            "Give each word a line, with a tab or a space before its tag."
        )
    if given is None and table.format != "conllu":
        index = _guess_tag_column(table, options, word_column)
    else:
        index = _look_up(table, "upos" if given is None else given, "tag_column")
    if index == word_column:
        raise DataError(f"{table.path}: column {index} holds the words. Set tag_column to another.")
    if table.counts(index).keys() == {"_"}:
        raise DataError(f"{table.path}: column {index} is all '_'. Set tag_column to another.")
    return index


def _count(table: Table, index: int, options: ReadOptions) -> Counter[str]:
    counts: Counter[str] = Counter()
    for cell, count in table.counts(index).items():
        counts[cell.strip()] += count
    return count_known(counts, options.unknown_tag)


def _leads_with_span_tags(table: Table, options: ReadOptions) -> bool:
    """As the MIT Movie and Restaurant corpora do."""
    first = _count(table, 0, options)
    if not (any(map(resembles_span_tag, first)) and are_meant_as_span_tags(first)):
        return False
    return not any(are_meant_as_span_tags(_count(table, i, options)) for i in range(1, table.width))


def _guess_tag_column(table: Table, options: ReadOptions, word_column: int) -> int:
    others = [index for index in range(table.width) if index != word_column]
    counts = {index: _count(table, index, options) for index in others}
    layers = [index for index in others if are_meant_as_span_tags(counts[index])]
    if not layers:
        headed = [index for index, name in enumerate(table.headings) if name in TAG_HEADINGS]
        index = (headed or others)[-1]
        if len(counts[index]) > max(50, 2 * len(table.counts(word_column))):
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
        raise DataError(
            f"{table.path}: columns {' and '.join(map(str, layers))} (counted from 0) each hold "
            "span tags. Set tag_column to the one to use."
        )
    return last


def _look_up(table: Table, column: int | str, key: str) -> int:
    if isinstance(column, int):
        if -table.width <= column < table.width:
            return column % table.width
    elif column.lower() in table.headings:
        return table.headings.index(column.lower())
    elif table.headings:
        advice = suggest(column, table.headings)
        raise DataError(f"{table.path} has no column {column!r} for {key}. {advice}")
    raise DataError(
        f"{table.path} has no column {column!r}. Set {key} to a number from 0 to {table.width - 1}."
    )
