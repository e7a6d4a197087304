"""The lines of a text file, plain or gzipped."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, cast

import regex

from neuraltag.errors import DataError

STDIN = Path("-")
_UNDECODED = regex.compile("[\0\udc80-\udcff]")


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Lines without their ends. Only LF, CR and CRLF end a line: U+2028 and its kin are text."""
    try:
        with io.TextIOWrapper(_open(path), encoding, errors="surrogateescape") as file:
            for number, line in enumerate(file, 1):
                if ("\0" in line or not line.isascii()) and _UNDECODED.search(line):
                    raise DataError(
                        f"{path}, line {number}: this is not {encoding} text. Save the file as "
                        "UTF-8, or give its encoding, as in encoding: cp1252."
                    )
                # Files joined with `cat` have byte-order marks on later lines too.
                yield line.removeprefix("\ufeff").removesuffix("\n")
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise DataError(f"Cannot read {path}: {reason}.") from None
    except LookupError:
        raise DataError(f"The encoding {encoding!r} is unknown. Try utf-8 or cp1252.") from None


def _open(path: Path) -> BinaryIO:
    if path == STDIN:
        return sys.stdin.buffer
    return cast(BinaryIO, gzip.open(path) if path.suffix == ".gz" else path.open("rb"))
