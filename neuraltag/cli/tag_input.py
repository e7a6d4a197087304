"""What `tag` reads: lines of text, JSON Lines, or columns, each as a stream."""

import json
import logging
import re
import sys
from collections.abc import Iterator, Sequence
from io import BufferedReader
from itertools import count
from pathlib import Path
from typing import Any, cast

from neuraltag.config.data import ReadOptions
from neuraltag.data.files import STDIN, read_bursts
from neuraltag.data.reading import stream
from neuraltag.errors import DataError
from neuraltag.sentence import Origin, Sentence
from neuraltag.tags import resembles_span_tag

Item = tuple[str | Sentence, dict[str, Any]]  # what to tag, and the record that it came in

_KINDS = {
    **dict.fromkeys([".conll", ".conllu", ".iob", ".iob2", ".bio", ".tsv"], "conll"),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], "jsonl"),
}
_TABLES = {".csv", ".parquet", ".xlsx"}
_RECORD = re.compile(r'\s*\{\s*"[^"\n]*"\s*:')
_CONLL = re.compile(r"^(-DOCSTART-|# (sent_id|newdoc id) =|1(\t[^\t\n]+){9}$)", re.MULTILINE)

logger = logging.getLogger(__name__)


def read_items(
    path: Path, kind: str | None, encoding: str, words: str | None, usual_column: int | str | None
) -> Iterator[Sequence[Item]]:
    """The input in groups, none of which waits for what has not come yet.

    `words` names a column or a field. In columns, the model's usual one stands in for it.
    """
    kind = kind or _find_kind(path, encoding)
    if kind == "conll":
        options = ReadOptions(word_column=words or usual_column, encoding=encoding)
        return ([(sentence, {}) for sentence in some] for some in stream(path, options))
    if kind == "jsonl":
        return _read_records(path, encoding, words)
    return ([(line, {}) for line in lines] for lines in read_bursts(path, encoding))


def _find_kind(path: Path, encoding: str) -> str:
    """By the name, or else by the first lines, so that markup is not tagged as if it were text."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in _TABLES:
        raise DataError(
            f"{path}: tag reads text, JSON Lines and CoNLL. Save it as one of those, or add "
            "--input text to tag each line as it stands."
        )
    if suffix in _KINDS:
        return _KINDS[suffix]
    head = _peek(path, encoding)
    rows = [line.split() for line in head.split("\n")[:-1] if line.strip()]
    has_tags = len(rows) > 1 and all(len(row) > 1 and resembles_span_tag(row[-1]) for row in rows)
    kind = (
        "jsonl" if _RECORD.match(head) else "conll" if has_tags or _CONLL.search(head) else "text"
    )
    if kind != "text":
        logger.info("Reading the input as %s. To tag its lines as text, add --input text.", kind)
    return kind


def _peek(path: Path, encoding: str) -> str:
    """The start of the input, without using it up."""
    if path == STDIN:
        return cast(BufferedReader, sys.stdin.buffer).peek().decode("utf-8-sig", "ignore")
    if not path.is_file():  # a named pipe can be opened only once
        return ""
    return "\n".join([*next(read_bursts(path, encoding), [])[:100], ""])


def _read_records(path: Path, encoding: str, words: str | None) -> Iterator[list[Item]]:
    keys, numbers = [words] if words else ["tokens", "words", "text"], count(1)
    for lines in read_bursts(path, encoding):
        numbered = zip(lines, numbers, strict=False)
        yield [_parse(line, str(path), n, keys) for line, n in numbered if line.strip()]


def _parse(line: str, path: str, number: int, keys: list[str]) -> Item:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        reason = getattr(error, "msg", "too large or too deeply nested")
        raise DataError(
            f"{path}, line {number}: this is not JSON ({reason}). Put one whole object on each "
            "line, or add --input text."
        ) from None
    for key in keys if isinstance(record, dict) else ():
        value = record.get(key)
        if isinstance(value, str) and key == keys[-1]:
            return value, record
        is_list = isinstance(value, list) and all(isinstance(word, str) for word in value)
        if is_list and (value or not record.get("text")):
            columns = {name: cells for name, cells in record.items() if isinstance(cells, list)}
            origin = Origin(path, [number] * (len(value) + 1), fields=record)
            return Sentence(value, origin=origin, columns=columns), record
    wanted = f"{keys[0]!r}" if len(keys) == 1 else "a string under 'text', or a list under 'tokens'"
    raise DataError(
        f"{path}, line {number}: expected an object with {wanted}, not {line!r:.80}. "
        "--word-column names another field."
    )
