"""What a file says of a whole sentence: a record's other fields, or comments like `# id = 1`."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from neuraltag.data.table import DOCUMENT_START
from neuraltag.sentence import Sentence

OTHER_ROWS = "conllu_rows"  # CoNLL-U's ranges and empty nodes, each with the words before it

_MAY_BE_JSON = re.compile(r"[-\d\[{]|true|false")
_BREAK = re.compile(r"\r\n|[\r\n\0]")


def fields_of(sentence: Sentence) -> dict[str, Any]:
    """A comment that gives no value, such as `# newpar`, is a key whose value is None."""
    if sentence.origin is None:
        return {}
    fields = dict(sentence.origin.fields or {})
    for line in sentence.origin.markup:
        if line != DOCUMENT_START:
            key, equals, value = line[1:].strip(" \t").partition(" = ")
            if equals and key not in fields:
                fields[key] = parse_value(key, value)
            else:
                fields[key + equals + value] = None
    rows, count = [], 0
    for line in sentence.origin.conllu_lines:
        if line.partition("\t")[0].isdecimal():
            count += 1
        elif line[:1].isdecimal():
            rows.append([count, line])
    return fields | ({OTHER_ROWS: rows} if rows else {})


def comments(fields: Mapping[str, Any]) -> Iterator[str]:
    for key, value in fields.items():
        line = f"# {key}" if value is None else f"# {key} = {format_value(value)}"
        yield _BREAK.sub(" ", line).rstrip(" ")


def format_value(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def parse_value(key: str, text: str) -> Any:
    """The number, list or object that `format_value` would write so; or else the text."""
    if key != "text" and _MAY_BE_JSON.match(text):
        with suppress(ValueError, RecursionError):
            if format_value(value := json.loads(text)) == text:
                return value
    return text
