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

from neuraltag.errors import DataError

STDIN = Path("-")
BURST = 2**17  # bytes
MAX_LINE = 2**28  # bytes; a whole JSON export is often one line
_SAMPLE = 2000  # lines


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Lines without their ends. Only LF, CR and CRLF end a line: U+2028 and its kin are text."""
    return chain.from_iterable(read_bursts(path, encoding))


def read_bursts(path: Path, encoding: str) -> Iterator[list[str]]:
    """The lines in groups, none of which waits for input that has not come yet."""
    return (text.split("\n") for text in _checked(path, encoding))


def read_text(path: Path, encoding: str) -> str:
    """The lines, with LF between them."""
    return "\n".join(_checked(path, encoding))


def first_lines(text: str) -> list[str]:
    """Enough to show a file's layout."""
    return text.lstrip("\n").split("\n", _SAMPLE)[:_SAMPLE]


def _checked(path: Path, encoding: str) -> Iterator[str]:
    for number, text in _whole_lines(path, encoding):
        try:
            fault = text.find("\0")
            text.encode()  # quicker than a search for the surrogates that stand for bad bytes
        except UnicodeEncodeError as error:
            fault = error.start
        if fault >= 0:
            number += text.count("\n", 0, fault)
            raise DataError(
                f"{path}, line {number}: this is not {encoding} text. Save the file as UTF-8, or "
                "give its encoding, as in encoding: cp1252 or --encoding cp1252."
            )
        # Files joined with `cat` have byte-order marks on later lines too.
        yield text.removeprefix("\ufeff").replace("\n\ufeff", "\n")


def _whole_lines(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """The text as it comes, split at some of its line ends, with the number of each first line."""
    try:
        "".encode(encoding)
        decoder = codecs.getincrementaldecoder(encoding)("surrogateescape")
        decode = io.IncrementalNewlineDecoder(decoder, translate=True).decode
        unended: list[str] = []
        size, number = 0, 1
        with _open(path) as file:
            while data := file.read1(BURST):
                lines, end, rest = decode(data).rpartition("\n")
                if end:
                    yield number, "".join([*unended, lines])
                    unended.clear()
                    size, number = 0, number + lines.count("\n") + 1
                elif (size := size + len(data)) > MAX_LINE:
                    raise DataError(
                        f"{path}, line {number}: a line may have {MAX_LINE >> 20} MiB at most. "
                        "Is this a text file? Save a long JSON list as JSON Lines."
                    )
                unended.append(rest)
        if last := "".join([*unended, decode(b"", final=True)]):
            yield number, last.removesuffix("\n")
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise DataError(f"Cannot read {path}: {reason}.") from None
    except LookupError:
        raise DataError(f"The encoding {encoding!r} is unknown. Try utf-8 or cp1252.") from None


def _open(path: Path) -> io.BufferedIOBase:
    if path == STDIN:
        return cast(io.BufferedIOBase, sys.stdin.buffer)
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")
