"""What `tag` reads: lines of text, records or columns, as a stream where the format allows."""

import json
import logging
import re
import sys
from collections.abc import Iterator, Sequence
from io import BufferedReader
from itertools import count, islice
from pathlib import Path
from typing import Any, cast

from neuraltag.config.data import ReadOptions
from neuraltag.data import huggingface, json_records, sheet_records
from neuraltag.data.files import STDIN, read_bursts, read_lines, read_text
from neuraltag.data.formats import suffix_of
from neuraltag.data.hints import Hinted
from neuraltag.data.streaming import stream
from neuraltag.data.table import Record
from neuraltag.errors import DataError
from neuraltag.sentence import Origin, Sentence
from neuraltag.tags import resembles_span_tag

Item = tuple[str | Sentence, dict[str, Any]]  # what to tag, and the record that it came in

_KINDS = {
    **dict.fromkeys(
        [".conll", ".conllu", ".iob", ".iob2", ".bio", ".csv", ".tsv", ".xlsx"], "conll"
    ),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
}
_CONLL = re.compile(r"^(-DOCSTART-|# (sent_id|newdoc id) =|1(\t[^\t\n]+){9}$)", re.MULTILINE)

logger = logging.getLogger(__name__)


def read_items(
    path: Path, kind: str | None, encoding: str, words: str | None, usual_column: int | str | None
) -> Iterator[Sequence[Item]]:
    """The input in groups, none of which waits for what has not come yet.

    `words` names a column or a field. In columns, the model's usual one stands in for it.
    """
    hints = frozenset([] if words else ["word_column"])
    options = Hinted(word_column=words or usual_column, encoding=encoding, hints=hints)
    usual = [usual_column] if isinstance(usual_column, str) else []
    keys = [words] if words else [*usual, "tokens", "words", "text"]
    if kind is None and (records := _read_whole(path, options)) is not None:
        return iter([[_item(record, keys) for record in records]])
    kind = kind or _KINDS.get(suffix_of(path)) or _find_kind(path, encoding)
    if kind == "conll":
        return ([(sentence, {}) for sentence in some] for some in stream(path, options))
    if kind == "jsonl":
        return _read_records(path, encoding, keys)
    return ([(line, {}) for line in lines] for lines in read_bursts(path, encoding))


def _read_whole(path: Path, options: ReadOptions) -> list[Record] | None:
    """The records of Parquet, of one JSON list, or of a sheet with a text on each row."""
    suffix, encoding = suffix_of(path), options.encoding
    if suffix == ".parquet":
        return huggingface.read_parquet(path)[0]
    head = _peek(path, encoding) if suffix in (".json", ".csv", ".tsv") else ""
    if suffix == ".json" and head.lstrip().startswith(("[", "{\n")):
        return json_records.parse(read_text(path, encoding), str(path))
    top = head.split("\n") if suffix in (".csv", ".tsv") else []
    if sheet_records.holds_records(top, options) or sheet_records.has_texts(top, options):
        return sheet_records.read([*read_lines(path, encoding)], str(path), options)
    return None


def _find_kind(path: Path, encoding: str) -> str:
    """By the first lines, so that markup is not tagged as if it were text."""
    head = _peek(path, encoding)
    rows = [line.split() for line in head.split("\n")[:-1] if line.strip()]
    has_tags = len(rows) > 1 and all(len(row) > 1 and resembles_span_tag(row[-1]) for row in rows)
    is_json = head.lstrip().startswith("{") and json_records.looks_like_json([head])
    kind = "jsonl" if is_json else "conll" if has_tags or _CONLL.search(head) else "text"
    if kind != "text":
        logger.info("Reading the input as %s. To tag its lines as text, add --input text.", kind)
    return kind


def _peek(path: Path, encoding: str) -> str:
    """The start of the input, without using it up."""
    if path == STDIN:
        return cast(BufferedReader, sys.stdin.buffer).peek().decode("utf-8-sig", "ignore")
    if not path.is_file():  # a named pipe can be opened only once
        return ""
    return "\n".join([*islice(read_lines(path, encoding), 100), ""])


def _read_records(path: Path, encoding: str, keys: list[str]) -> Iterator[list[Item]]:
    numbers = count(1)
    for lines in read_bursts(path, encoding):
        numbered = zip(lines, numbers, strict=False)
        yield [_item(_parse(line, str(path), n), keys) for line, n in numbered if line.strip()]


def _parse(line: str, path: str, number: int) -> Record:
    try:
        return Record(path, "line", number, json.loads(line))
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "too large or too deeply nested")
        raise DataError(
            f"{path}, line {number}: this is not JSON ({reason}). Put one whole object on each "
            "line, or add --input text."
        ) from None


def _item(record: Record, keys: list[str]) -> Item:
    """The first of the fields that has words or a text."""
    values = record.values
    for key in keys if isinstance(values, dict) else ():
        value = values.get(key)
        if isinstance(value, str) and (key == keys[-1] or key not in ("tokens", "words")):
            return value, values
        is_list = isinstance(value, list) and all(isinstance(word, str) for word in value)
        if is_list and value is not None and (value or not values.get("text")):
            columns = {name: cells for name, cells in values.items() if isinstance(cells, list)}
            numbers = [record.number] * (len(value) + 1)
            origin = Origin(record.path, numbers, fields=values, unit=record.unit)
            return Sentence(value, origin=origin, columns=columns), values
    wanted = f"{keys[0]!r}" if len(keys) == 1 else "a string under 'text', or a list under 'tokens'"
    raise record.error(
        f"expected an object with {wanted}, not {values!r:.80}. --word-column names another field."
    )
