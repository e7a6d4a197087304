"""All that a sentence holds, in the form that the writers take; and what a file lost of it."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import zip_longest
from typing import Any, NamedTuple

from neuraltag.data.markup import fields_of, format_value
from neuraltag.data.spacing import place_words
from neuraltag.data.table import Columns, Table
from neuraltag.errors import DataError
from neuraltag.sentence import Sentence

WORDS, TAGS = "word", "tag"  # the names of those two columns

_TAKEN = {WORDS, TAGS, "tokens", "tags", "spaces", "document", "sentence_id", "sent_id"}
_Namer = Callable[[Table, bool], dict[str, int]]


class Content(NamedTuple):
    columns: dict[str, list[str]]  # in the order of the source
    fields: dict[str, Any]
    spaces: list[bool] | None
    document: int  # counted from 0
    starts_document: bool  # never, where there is only one


def is_unnamed(name: str) -> bool:
    return bool(re.fullmatch(r"column_\d+", name))


def contents_of(sentences: Sequence[Sentence]) -> list[Content]:
    """Only the columns that all the sentences have."""
    names_in = cache(_column_names)
    layouts = [_columns(sentence, names_in) for sentence in sentences]
    names = [name for name in layouts[0] if all(name in layout for layout in layouts)]
    has_documents = any(sentence.document != sentences[0].document for sentence in sentences)
    contents: list[Content] = []
    document, last = -1, None
    for sentence, layout in zip(sentences, layouts, strict=True):
        is_new, last = sentence.document != last, sentence.document
        document += is_new
        fields = fields_of(sentence)
        spaces = None if sentence.spaces is None else list(sentence.spaces[:])
        if spaces is not None and "text" not in fields and "misc" not in names:
            fields["text"] = place_words(sentence.words, None, spaces)[0]
        columns = {name: layout[name] for name in names}
        contents.append(Content(columns, fields, spaces, document, is_new and has_documents))
    return contents


def _columns(sentence: Sentence, names_in: _Namer) -> dict[str, list[str]]:
    own = {WORDS: sentence.words, TAGS: sentence.tags}
    source = sentence.columns
    if not isinstance(source, Columns):
        named = {k: list(v) for k, v in (source or {}).items() if isinstance(k, str)}
        return own | {name: cells for name, cells in named.items() if name not in _TAKEN}
    names = names_in(source.table, sentence.spaces is not None)
    return {name: own[name] if name in own else source[i] for name, i in names.items()} | own


def _column_names(table: Table, has_spaces: bool) -> dict[str, int]:
    """The columns that are worth writing, each under a name that no other has."""
    names: dict[str, int] = {}
    for index in range(table.width):
        name = table.names[index].strip() if table.names else ""
        # CoNLL-U's writer makes ids and empty columns again; but MISC it would make from spaces.
        is_filler = table.format == "conllu" and not (name == "misc" and has_spaces)
        is_filler = is_filler and (index == 0 or table.distinct(index) == {"_"})
        if index in (table.word_column, table.tag_column):
            names[WORDS if index == table.word_column else TAGS] = index
        elif index not in table.aside and not is_filler:
            is_free = name and name.lower() not in _TAKEN and name not in names
            names[name if is_free else f"column_{index}"] = index
    return names


def find_losses(
    sentences: Sequence[Sentence], contents: Sequence[Content], read_back: Sequence[Sentence]
) -> list[str]:
    """What of the sentences' contents was not read back. To lose or change a word is an error."""
    for sentence, back in zip_longest(sentences, read_back):
        if sentence is None or back is None or sentence.words != back.words:
            raise DataError(
                f"{(sentence or sentences[-1]).place()}: in that format, these words would read "
                "back as a comment, a header or other words. Write JSON Lines."
            )
    places: dict[str, list[Sentence]] = {}
    for sentence, *pair in zip(sentences, contents, contents_of(read_back), strict=True):
        for loss in _lacking(*pair):
            places.setdefault(loss, []).append(sentence)
    return [
        f"{loss} (sentences: {len(lost):,}; the first: {lost[0].place()})"
        for loss, lost in places.items()
    ]


def _lacking(given: Content, back: Content) -> Iterator[str]:
    if given == back:  # most, quickly
        return
    if given.columns[TAGS] != back.columns[TAGS]:
        yield "some tags, such as unknown ones or the boundary of two spans that touch"
    if given.starts_document and not back.starts_document:
        yield "document boundaries"
    spaces = [] if "misc" in back.columns else given.spaces or []  # that column has SpaceAfter
    if spaces and spaces[:-1] != (back.spaces or [True] * len(spaces))[:-1]:
        yield "which words have no space after them"
    numbering = [str(n + 1) for n in range(len(given.columns[WORDS]))]  # which tells nothing
    kept = [*back.columns.values(), numbering]
    for name, cells in given.columns.items():
        if name != TAGS and cells not in kept and [cell or "_" for cell in cells] not in kept:
            yield f"the column {name!r}"
    for key, value in given.fields.items():
        old, new = (format_value(v).strip(" ") for v in (value, back.fields.get(key, "")))
        if old != new:
            yield "comments" if value is None else f"the field {key!r}"
