"""Which column of a table holds the words, and which the tags."""

from collections import Counter

from neuraltag.data.conll import TAG_HEADINGS, WORD_HEADINGS, Table
from neuraltag.errors import DataError, suggest
from neuraltag.tags import are_meant_as_span_tags, span_labels


def find_word_column(table: Table, given: int | str | None) -> int:
    """The one so headed; or the first, unless that only numbers the words."""
    if given is not None:
        return _look_up(table, given, "word_column")
    for index, heading in enumerate(table.headings):
        if heading in WORD_HEADINGS:
            return index
    return int(table.width > 2 and all(cell.strip().isdecimal() for cell in table.column(0)))


def find_tag_column(table: Table, given: int | str | None, word_column: int) -> int:
    """UPOS in CoNLL-U. Elsewhere the column of span tags if there is one, or else the last."""
    if table.width == 1:
        raise DataError(
            f"{table.path}, line {table.blocks[0].line_numbers[0]}: there is only one column. "
            "Give each word a line, with a tab or a space before its tag."
        )
    if given is None and not table.is_conllu:
        index = _guess_tag_column(table, word_column)
    else:
        index = _look_up(table, "upos" if given is None else given, "tag_column")
    if index == word_column:
        raise DataError(f"{table.path}: column {index} holds the words. Set tag_column to another.")
    if all(cell == "_" for cell in table.column(index)):
        raise DataError(f"{table.path}: column {index} is all '_'. Set tag_column to another.")
    return index


def _guess_tag_column(table: Table, word_column: int) -> int:
    others = [index for index in range(table.width) if index != word_column]
    counts = {index: Counter(map(str.strip, table.column(index))) for index in others}
    layers = [index for index in others if are_meant_as_span_tags(counts[index])]
    if not layers:
        headed = [index for index, name in enumerate(table.headings) if name in TAG_HEADINGS]
        return (headed or others)[-1]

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
