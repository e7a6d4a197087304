"""From sentences to a file. It is read back before it is kept, to learn what it could not hold."""

import gzip
import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from neuraltag.config.data import Format, ReadOptions, Scheme
from neuraltag.config.parsing import validate
from neuraltag.data import parallel, record_writers, writers
from neuraltag.data.contents import contents_of, find_losses
from neuraltag.data.files import STDIN
from neuraltag.data.formats import format_by_name, suffix_of
from neuraltag.data.reading import examine
from neuraltag.data.table import Columns
from neuraltag.errors import DataError
from neuraltag.sentence import Sentence
from neuraltag.tags import UNKNOWN, survey, to_partial_scheme

_UNWRITABLE = {  # what no word or tag may hold
    **dict.fromkeys(["conll", "conllu"], r"[\0\t\n\r]"),
    **dict.fromkeys(["csv", "tsv"], r"[\0\n\r]"),
    **dict.fromkeys(["parallel", "inline"], r"[\0\t\n\r ]|^$"),
}

logger = logging.getLogger(__name__)


def write(
    sentences: Sequence[Sentence],
    path: str | PathLike[str],
    *,
    format: Format | None = None,
    scheme: Scheme | None = None,
    unknown_tag: str | None = None,
) -> list[str]:
    """Write a file, and return and log what it could not hold.

    Left out, the format is the one that the name shows, or else CoNLL, and the scheme is IOB2.
    """
    given = {"format": format, "scheme": scheme, "unknown_tag": unknown_tag}
    scheme = validate(ReadOptions, given, "the options").scheme
    path = Path(path).expanduser()
    format = format or format_by_name(path) or ("tsv" if suffix_of(path) == ".tsv" else "conll")
    targets = parallel.find_files(path) if format == "parallel" else [path]
    if not targets or path.is_dir() or path == STDIN:
        raise DataError(f"{path} should name a file" + ("." if targets else ", ending in seq.in."))
    sentences, found, _ = survey(sentences, unknown_tag)
    if not (sentences := [sentence for sentence in sentences if sentence.words]):
        raise DataError(f"There are no sentences to write to {path}.")
    if found is None and (scheme or format == "spans"):
        raise DataError(f"Tags like {sentences[0].tags[:3]} are plain labels, and mark no spans.")
    _refuse_unwritable(sentences, format)
    spelt = sentences
    if scheme and format != "spans":
        marker = unknown_tag or UNKNOWN
        spelt = [replace(s, tags=to_partial_scheme(s.tags, scheme, marker)) for s in sentences]

    try:
        written = _render(spelt, format, path)
        files = written.files
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix=".") as folder:
            staged = [Path(folder, target.name) for target in targets[: len(files)]]
            for file, data in zip(staged, files, strict=True):
                file.write_bytes(gzip.compress(data, 6) if file.suffix.lower() == ".gz" else data)
            losses = find_losses(sentences, _read_back(staged[0], format, written, unknown_tag))
            for file in staged:
                file.replace(path.with_name(file.name))
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise DataError(f"Cannot write {path}: {reason}.") from None
    for loss in losses:
        logger.warning("%s cannot hold %s.", path, loss)
    return losses


def _refuse_unwritable(sentences: list[Sentence], format: Format) -> None:
    distinct = {cell for sentence in sentences for cell in (*sentence.words, *sentence.tags)}
    faulty = set(filter(re.compile(_UNWRITABLE.get(format, "(?!)")).search, distinct))
    for sentence in sentences if faulty else ():
        for position, pair in enumerate(zip(sentence.words, sentence.tags, strict=True)):
            for cell in faulty.intersection(pair):
                place = sentence.place(position)
                raise DataError(f"{place}: {format} cannot hold {cell!r:.60}. Write JSON Lines.")


def _render(sentences: list[Sentence], format: Format, path: Path) -> writers.Written:
    contents = contents_of(sentences)
    match format:
        case "conll":
            return writers.conll(contents)
        case "conllu":
            source = sentences[0].columns
            return writers.conllu(
                contents, source.tag_name if isinstance(source, Columns) else None
            )
        case "csv" | "tsv":
            return writers.sheet(contents, "," if format == "csv" else "\t")
        case "parallel":
            return writers.seq(contents)
        case "inline":
            return writers.inline(contents)
    records = (record_writers.spans if format == "spans" else record_writers.tokens)(contents)
    if format == "parquet":
        return writers.Written([record_writers.as_parquet(records)], "tokens", "tags")
    as_list = format == "json" or (format == "spans" and suffix_of(path) == ".json")
    tag_column = "spans" if format == "spans" else "tags"
    return writers.Written([record_writers.as_json(records, as_list)], "tokens", tag_column)


def _read_back(
    path: Path, format: Format, written: writers.Written, unknown: str | None
) -> list[Sentence]:
    options = ReadOptions(
        format=format,
        word_column=written.word_column,
        tag_column=written.tag_column,
        unknown_tag=unknown,
    )
    try:
        return examine(path, options).sentences
    except DataError as error:
        reason = str(error).replace(str(path), path.name)
        raise DataError(f"As {format}, the data would not read back: {reason}") from None
