"""Where tags stand in CoNLL-U: in a column, or in an attribute of MISC such as `NER=B-PER`."""

import re
from collections.abc import Sequence

from neuraltag.data.table import Table

CONLLU_COLUMNS = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]

_UPOS = re.compile("ADJ|ADP|ADV|AUX|[CS]CONJ|DET|INTJ|NOUN|NUM|PART|PRON|PROPN|PUNCT|SYM|VERB|X")
_ATTRIBUTE = re.compile(r"misc\.([^\s|=]+)", re.IGNORECASE)


def conllu_column(tag_column: int | str | None, labels: Sequence[str]) -> int:
    """The column for the labels that were learnt from `tag_column` of some file."""
    if isinstance(tag_column, str) and tag_column.lower() in CONLLU_COLUMNS:
        return CONLLU_COLUMNS.index(tag_column.lower())
    if all(map(_UPOS.fullmatch, labels)):
        return CONLLU_COLUMNS.index("upos")
    xpos = CONLLU_COLUMNS.index("xpos")
    return int(tag_column or 0) if tag_column in range(xpos, len(CONLLU_COLUMNS)) else xpos


def is_attribute(tag_column: int | str | None) -> bool:
    return bool(_ATTRIBUTE.fullmatch(str(tag_column)))


def entity_attribute(tag_column: int | str | None) -> str | None:
    """The attribute for span tags that were learnt from `tag_column`; None if it is a column."""
    if str(tag_column).lower() in CONLLU_COLUMNS:
        return None
    return str(tag_column) if is_attribute(tag_column) else "misc.NER"


def with_attribute(misc: str, column: str, value: str | None) -> str:
    """A cell of MISC with the attribute set to the value or, given None, taken out."""
    start = _start(column)
    items = [item for item in misc.split("|") if item != "_" and not item.startswith(start)]
    return "|".join(items if value is None else [*items, start + value]) or "_"


def split_off_attribute(table: Table, column: str) -> None:
    """Move an attribute of MISC to a column of its own. A word that lacks it is tagged O."""
    cells, misc = table.cells, table.cells(len(CONLLU_COLUMNS) - 1)
    find = re.compile(rf"(?<![^|]){re.escape(_start(column))}([^|]*)").search
    if any(found := list(map(find, misc))):
        rest = [with_attribute(cell, column, None) for cell in misc]
        last = [rest, [match[1] if match else "O" for match in found]]
        table.names, table.width = [*CONLLU_COLUMNS, column], len(CONLLU_COLUMNS) + 1
        table.cells = lambda i: cells(i) if i < table.width - 2 else last[i - table.width]


def _start(column: str) -> str:
    return f"{column.partition('.')[2]}="
