"""The formats that have words in columns or lines. Tags are already in the scheme to write."""

import csv
import io
from collections.abc import Sequence
from typing import Any, NamedTuple

from neuraltag.data import parallel
from neuraltag.data.conll import starts_document
from neuraltag.data.conllu import CONLLU_COLUMNS, conllu_column, is_attribute, with_attribute
from neuraltag.data.contents import TAGS, WORDS, Content, is_unnamed
from neuraltag.data.markup import OTHER_ROWS, comments, format_value
from neuraltag.data.sheet_rows import guarded
from neuraltag.data.spreadsheet import FIELD, SENTENCE_ID
from neuraltag.data.table import DOCUMENT_START


class Written(NamedTuple):
    """The files' bytes, and where a reader will find the words and the tags."""

    files: list[bytes]
    word_column: int | str
    tag_column: int | str


def conll(contents: Sequence[Content]) -> Written:
    names = list(contents[0].columns)
    lines = []
    if not all(name in (WORDS, TAGS) or is_unnamed(name) for name in names):
        lines.append("\t".join(names))
    marker = "\t".join([DOCUMENT_START, *["-X-"] * (len(names) - 2), "O\n"])
    for content in contents:
        lines += _markup(content, content.fields, marker)
        lines += [*_rows(content, names), ""]
    return Written([_joined(lines)], names.index(WORDS), names.index(TAGS))


def conllu(contents: Sequence[Content], tag_name: str | None) -> Written:
    """The tags go where they came from, or else in the free column that suits them."""
    given = contents[0].columns
    labels = sorted({tag for content in contents for tag in content.columns[TAGS]})
    suited = CONLLU_COLUMNS[conllu_column(tag_name, labels)]
    place = next((name for name in [suited, *CONLLU_COLUMNS[2:]] if name not in given), suited)
    attribute = tag_name if is_attribute(tag_name) else None
    place = attribute or place
    names = [{"form": WORDS, place: TAGS}.get(name, name) for name in CONLLU_COLUMNS]
    lines = []
    for content in contents:
        size = len(content.columns[WORDS])
        columns = {name: ["_"] * size for name in names}
        if content.spaces is not None:
            columns["misc"] = ["_" if space else "SpaceAfter=No" for space in content.spaces]
        columns |= content.columns | {"id": [str(number + 1) for number in range(size)]}
        if attribute:
            pairs = zip(columns["misc"], columns[TAGS], strict=True)
            columns["misc"] = [with_attribute(misc, attribute, tag) for misc, tag in pairs]
        rows, fields = _rows(content._replace(columns=columns), names), dict(content.fields)
        others = fields.pop(OTHER_ROWS, None)
        for other in reversed(others if isinstance(others, list) else []):
            match other:
                case [int(position), str(line)]:
                    rows.insert(position, line)
        lines += [*_markup(content, fields, "# newdoc"), *rows, ""]
    return Written([_joined(lines)], "form", place)


def _markup(content: Content, fields: dict[str, Any], marker: str) -> list[str]:
    lines = list(comments(fields))
    is_marked = any(map(starts_document, lines))
    return [marker, *lines] if content.starts_document and not is_marked else lines


def _rows(content: Content, names: list[str]) -> list[str]:
    columns = [
        content.columns[name] if name == WORDS else [cell or "_" for cell in content.columns[name]]
        for name in names
    ]
    return list(map("\t".join, zip(*columns, strict=True)))


def sheet(contents: Sequence[Content], separator: str) -> Written:
    """A sentence's fields stand on its first row. The byte-order mark tells Excel the encoding."""
    ids = [
        format_value(content.fields.get(SENTENCE_ID, n)) for n, content in enumerate(contents, 1)
    ]
    keys = dict.fromkeys(k for c in contents for k, value in c.fields.items() if value is not None)
    if SENTENCE_ID in keys and len(set(map(str.strip, ids)) - {""}) == len(ids):
        del keys[SENTENCE_ID]
        lead = [SENTENCE_ID]
    else:
        lead, ids = ["sentence_id"], [str(number + 1) for number in range(len(ids))]
    if contents[0].starts_document:
        lead.insert(0, "document")
    names = [*lead, *contents[0].columns, *(FIELD + key for key in keys)]
    rows = [names]
    for sentence_id, content in zip(ids, contents, strict=True):
        start = [str(content.document + 1), sentence_id][-len(lead) :]
        values = map(content.fields.get, keys)
        fields = ["" if value is None else format_value(value) for value in values]
        for cells in zip(*content.columns.values(), strict=True):
            rows.append([*start, *cells, *fields])
            fields = [""] * len(keys)
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(guarded(rows))
    return Written([text.getvalue().encode("utf-8-sig")], names.index(WORDS), names.index(TAGS))


def seq_files(contents: Sequence[Content]) -> Written:
    files = [[" ".join(content.columns[name]) for content in contents] for name in (WORDS, TAGS)]
    labels = [" ".join(str(c.fields.get(parallel.LABELS, "")).split()) for c in contents]
    return Written(list(map(_joined, [*files, labels] if any(labels) else files)), 0, 1)


def inline(contents: Sequence[Content]) -> Written:
    pairs = (zip(c.columns[WORDS], c.columns[TAGS], strict=True) for c in contents)
    return Written([_joined([" ".join(map("|".join, own)) for own in pairs])], 0, 1)


def _joined(lines: list[str]) -> bytes:
    return "\n".join([*lines, ""]).encode()
