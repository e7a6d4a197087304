"""The lines of a text file, plain or gzipped."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import cast

import regex

from neuraltag.errors import DataError

STDIN = Path("-")
BURST = 2**17  # bytes
_UNDECODED = regex.compile("[\0\udc80-\udcff]")


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Lines without their ends. Only LF, CR and CRLF end a line: U+2028 and its kin are text."""
    return chain.from_iterable(read_bursts(path, encoding))


def read_bursts(path: Path, encoding: str) -> Iterator[list[str]]:
    """The lines in groups, none of which waits for input that has not come yet."""
    done = 0
    for text in _whole_lines(path, encoding):
        if fault := ("\0" in text or not text.isascii()) and _UNDECODED.search(text):
            number = done + text.count("\n", 0, fault.start()) + 1
            raise DataError(
                f"{path}, line {number}: this is not {encoding} text. Save the file as UTF-8, or "
                "give its encoding, as in encoding: cp1252 or --encoding cp1252."
            )
        # Files joined with `cat` have byte-order marks on later lines too.
        lines = text.removeprefix("\ufeff").replace("\n\ufeff", "\n").split("\n")
        done += len(lines)
        yield lines


def _whole_lines(path: Path, encoding: str) -> Iterator[str]:
    """The text as it comes, split at some of its line ends."""
    try:
        "".encode(encoding)
        decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
        decode = io.IncrementalNewlineDecoder(decoder, translate=True).decode
        unended: list[str] = []
        with _open(path) as file:
            while data := file.read1(BURST):
                lines, end, rest = decode(data).rpartition("\n")
                if end:
                    yield "".join([*unended, lines])
                    unended.clear()
                unended.append(rest)
        if last := "".join([*unended, decode(b"", final=True)]):
            yield last.removesuffix("\n")
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise DataError(f"Cannot read {path}: {reason}.") from None
    except LookupError:
        raise DataError(f"The encoding {encoding!r} is unknown. Try utf-8 or cp1252.") from None


def _open(path: Path) -> io.BufferedIOBase:
    if path == STDIN:
        return cast(io.BufferedIOBase, sys.stdin.buffer)
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")
