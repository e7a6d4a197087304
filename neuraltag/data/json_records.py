"""The records of a JSON or JSON Lines file."""

import json
import re
from collections.abc import Iterator
from typing import Any

from neuraltag.data.table import WORD_HEADINGS, Record, heading, is_header
from neuraltag.errors import DataError

_START = re.compile(r'\s*(\{\s*"[^"\t\n]*"\s*:|\[\s*(\[\s*)?(\{\s*)?"[^"\t\n]*"\s*[:,])')
_NOT_SPACE = re.compile(r"\S")
_LINE_BREAK = re.compile("[\x85\u2028\u2029]")  # legal in JSON, but many readers split lines there
_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=str).encode


def json_line(record: dict[str, Any]) -> str:
    line = _encode(record)
    return line if line.isascii() else _LINE_BREAK.sub(lambda m: json.dumps(m[0])[1:-1], line)


def looks_like_json(lines: list[str]) -> bool:
    return bool(_START.match("\n".join(line[:200] for line in lines[:50])))


def parse(text: str, path: str) -> list[Record]:
    """Each with its line; or with its number if they are all in one list, often on one line."""
    values = list(_values(text, path))
    unit = "line"
    if len(values) == 1 and (items := _unwrapped(values[0][1])) is not None:
        unit, values = "record", list(enumerate(items, 1))
    records = [Record(path, unit, n, _as_object(value)) for n, value in values if value is not None]
    for record in records:
        if not isinstance(record.values, dict):
            raise record.error(
                'expected an object with "tokens" and "tags", or with "text" and "spans", '
                f"not {record.values!r:.60}."
            )
    return [sentence for record in records for sentence in _in_columns(record)]


def _values(text: str, path: str) -> Iterator[tuple[int, Any]]:
    decode = json.JSONDecoder().raw_decode
    number, start, end = 1, 0, 0
    while following := _NOT_SPACE.search(text, end):
        number += text.count("\n", start, following.start())
        start = following.start()
        try:
            value, end = decode(text, start)
            if "\\u" in text[start:end]:
                json.dumps(value, ensure_ascii=False).encode()
        except json.JSONDecodeError as error:
            problem = f"{error.msg} (line {error.lineno}, column {error.colno})"
            raise DataError(f"{path}, line {number}: not valid JSON: {problem}.") from None
        except UnicodeError:
            raise DataError(f"{path}, line {number}: a \\u escape is half a character.") from None
        except (RecursionError, ValueError):
            raise DataError(
                f"{path}, line {number}: the JSON is nested too deeply, or a number is too long."
            ) from None
        yield number, value


def _unwrapped(value: Any) -> list[Any] | None:
    """The records in a file's only value, unless that is itself a record."""
    if isinstance(value, list):
        return value if _as_object(value) is value else None
    if not isinstance(value, dict) or "paragraphs" in value:
        return None
    words = [item for key, item in value.items() if heading(key) in WORD_HEADINGS]
    if not words and not isinstance(value.get("data"), str | dict):
        lists = [item for item in value.values() if _is_list_of(item, dict | list)]
        return lists[0] if len(lists) == 1 else None
    is_by_column = words and _is_list_of(words[0], list)
    if is_by_column and all(
        isinstance(c, list) and len(c) == len(words[0]) for c in value.values()
    ):
        return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
    return None


def _is_list_of(value: Any, kind: Any) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], kind)


def _as_object(value: Any) -> Any:
    match value:
        case [str(text), dict(annotations)]:  # as spaCy's training examples are written
            return {"text": text, **annotations}
    return value


def _in_columns(record: Record) -> Iterator[Record]:
    """Tokens that are objects with their own tags become a list for each of their fields."""
    values = record.values
    if _is_list_of(values.get("paragraphs"), dict):  # spaCy 2's training format
        for paragraph in record.objects(values["paragraphs"]):
            for sentence in record.objects(paragraph.get("sentences")):
                own = {"tokens": sentence.get("tokens"), "document": record.number}
                yield from _in_columns(record._replace(values=own))
        return
    first = values["tokens"][0] if _is_list_of(values.get("tokens"), dict) else {}
    names = {key: "word" if key == "orth" else key for key in first}
    if is_header(names.values()) and "spans" not in values:
        tokens = record.objects(values["tokens"])
        columns = {name: [token.get(key) for token in tokens] for key, name in names.items()}
        values = columns | {k: v for k, v in values.items() if k != "tokens" and k not in columns}
    yield record._replace(values=values)
