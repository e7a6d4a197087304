"""The lines of a text file, plain or gzipped."""

import codecs
import gzip
import io
import sys
import textwrap
import zlib
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from itertools import chain
from pathlib import Path
from typing import cast

from neuraltag.errors import DataError

STDIN = Path("-")
BURST = 2**17  # bytes
MAX_LINE = 2**28  # characters; a whole JSON export is often one line
SAMPLE_LINES = 2000


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Lines without their ends. Only LF, CR and CRLF end a line: U+2028 and its kin are text."""
    return chain.from_iterable(read_bursts(path, encoding))


def read_bursts(path: Path, encoding: str) -> Iterator[list[str]]:
    """The lines in groups, none of which waits for input that has not come yet."""
    return (text.split("\n") for text in _whole_lines(path, encoding))


def read_text(path: Path, encoding: str) -> str:
    """The lines, with LF between them."""
    return "\n".join(_whole_lines(path, encoding))


def first_lines(text: str) -> list[str]:
    """Enough to show a file's layout."""
    return text.lstrip("\n")[: 2**22].split("\n", SAMPLE_LINES)[:SAMPLE_LINES]


def _whole_lines(path: Path, encoding: str) -> Iterator[str]:
    """The text as it comes, split at some of its line ends."""
    number, unended = 1, ""
    try:
        "".encode(encoding)  # refuses codecs that are not for text, such as hex
        decode = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), True).decode
        with _open(path) as file:
            while data := file.read1(BURST):
                if "\0" in (text := decode(data)):  # as in UTF-16 that is read as UTF-8
                    raise _not_text(path, number + text.count("\n", 0, text.find("\0")), encoding)
                if "\n" in text:
                    lines, _, unended = (unended + text).rpartition("\n")
                    number += text.count("\n")
                    # Files joined with `cat` have byte-order marks on later lines too.
                    yield lines.removeprefix("\ufeff").replace("\n\ufeff", "\n")
                    continue
                unended += text
                if len(unended) > MAX_LINE:
                    raise DataError(
                        f"{path}, line {number}: a line may have {MAX_LINE:,} characters at most. "
                        "Is this a text file? Save a long JSON list as JSON Lines."
                    )
        if last := unended + decode(b"", final=True):
            yield last.removeprefix("\ufeff").removesuffix("\n")
    except UnicodeDecodeError as error:
        number += len(error.object[: error.start + 1].splitlines()) - 1
        raise _not_text(path, number, encoding) from None
    except (OSError, EOFError, zlib.error, UnicodeError) as error:
        raise DataError(f"Cannot read {path}: {reason_for(error)}.{_nearby(path)}") from None
    except LookupError:
        raise DataError(f"The encoding {encoding!r} is unknown. Try utf-8 or cp1252.") from None


def reason_for(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error)


def _not_text(path: Path, number: int, encoding: str) -> DataError:
    return DataError(
        f"{path}, line {number}: this is not {encoding} text. Save the file as UTF-8, or give its "
        "encoding, as in encoding: cp1252 or --encoding cp1252."
    )


def _nearby(path: Path) -> str:
    """Advice for a folder that was given in place of a file, or for a misspelt name."""
    with suppress(OSError):
        if path.is_dir():
            held = ", ".join(sorted(file.name for file in path.glob("[!.]*")))
            return f" Give a file. The folder has: {textwrap.shorten(held, 300) or 'nothing'}."
        names = [] if path.exists() else [file.name for file in path.parent.iterdir()]
        if nearest := get_close_matches(path.name, names, n=1, cutoff=0.75):
            return f" Did you mean {path.with_name(nearest[0])}?"
    return ""


def _open(path: Path) -> io.BufferedIOBase:
    if path == STDIN:
        return cast(io.BufferedIOBase, sys.stdin.buffer)
    return gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb")
