"""From sentences to a file. It is read back before it is kept, to learn what it could not hold."""

import gzip
import logging
import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from neuraltag.config.data import Format, ReadOptions, Scheme
from neuraltag.data import column_writers, parallel, record_writers
from neuraltag.data.column_writers import Written
from neuraltag.data.contents import TAGS, Content, contents_of, find_losses
from neuraltag.data.files import STDIN, reason_for
from neuraltag.data.formats import format_by_name, refuse_unsupported, suffix_of
from neuraltag.data.reading import check_options, examine
from neuraltag.data.table import Columns
from neuraltag.errors import DataError
from neuraltag.sentence import Sentence, collector_paused
from neuraltag.tags import UNKNOWN, survey
from neuraltag.tags.partial import to_partial_scheme

_UNWRITABLE = {  # what no word or tag may hold
    **dict.fromkeys(["conll", "conllu"], r"[\0\t\n\r]"),
    **dict.fromkeys(["csv", "tsv"], r"[\0\n\r]"),
    **dict.fromkeys(["parallel", "inline"], r"[\0\t\n\r ]|^$"),
}

logger = logging.getLogger(__name__)


@collector_paused()
def write(
    sentences: Sequence[Sentence],
    path: str | PathLike[str],
    *,
    format: Format | None = None,
    scheme: Scheme | None = None,
    unknown_tag: str | None = None,
    overwrite: bool = False,
) -> list[str]:
    """Write a file, and return and log what it could not hold.

    Left out, the format is the one that the name shows, or else CoNLL, and the scheme is IOB2.
    """
    scheme = check_options(format=format, scheme=scheme, unknown_tag=unknown_tag).scheme
    path = Path(path).expanduser()
    refuse_unsupported(path)
    format = format or format_by_name(path) or ("tsv" if suffix_of(path) == ".tsv" else "conll")
    targets = parallel.find_files(path) if format == "parallel" else [path]
    if not targets or path.is_dir() or path == STDIN:
        raise DataError(f"{path} should name a file" + ("." if targets else ", ending in seq.in."))
    if not overwrite and (taken := next(filter(Path.is_file, targets), None)):
        raise DataError(f"{taken} exists. Give another name, or use --overwrite.")
    sentences, found, _ = survey(sentences, unknown_tag)
    if not (sentences := [sentence for sentence in sentences if sentence.words]):
        raise DataError(f"There are no sentences to write to {path}.")
    if found is None and (scheme or format == "spans"):
        raise DataError(f"Tags like {sentences[0].tags[:3]} are plain labels, and mark no spans.")
    _refuse_unwritable(sentences, format)
    spelt = contents = contents_of(sentences)
    if scheme and format != "spans":
        spelt = [_in_scheme(content, scheme, unknown_tag or UNKNOWN) for content in contents]

    columns = sentences[0].columns
    tag_name = columns.tag_name if isinstance(columns, Columns) else None
    try:
        written = _render(spelt, format, path, tag_name)
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent, prefix=".") as folder:
            staged = [Path(folder, target.name) for target in targets[: len(written.files)]]
            for file, data in zip(staged, written.files, strict=True):
                file.write_bytes(gzip.compress(data, 6) if file.suffix.lower() == ".gz" else data)
            read_back = _read_back(staged[0], format, written, unknown_tag)
            losses = find_losses(sentences, contents, read_back)
            for file in staged:
                file.replace(path.with_name(file.name))
    except (OSError, UnicodeError) as error:
        raise DataError(f"Cannot write {path}: {reason_for(error)}.") from None
    for loss in losses:
        logger.warning("%s cannot hold %s.", path, loss)
    return losses


def _in_scheme(content: Content, scheme: Scheme, marker: str) -> Content:
    tags = to_partial_scheme(content.columns[TAGS], scheme, marker)
    return content._replace(columns=content.columns | {TAGS: tags})


def _refuse_unwritable(sentences: list[Sentence], format: Format) -> None:
    distinct = {cell for sentence in sentences for cell in (*sentence.words, *sentence.tags)}
    faulty = set(filter(re.compile(_UNWRITABLE.get(format, "(?!)")).search, distinct))
    for sentence in sentences if faulty else ():
        for position, pair in enumerate(zip(sentence.words, sentence.tags, strict=True)):
            for cell in faulty.intersection(pair):
                place = sentence.place(position)
                raise DataError(f"{place}: {format} cannot hold {cell!r:.60}. Write JSON Lines.")


def _render(contents: list[Content], format: Format, path: Path, tag_name: str | None) -> Written:
    match format:
        case "conll":
            return column_writers.conll(contents)
        case "conllu":
            return column_writers.conllu(contents, tag_name)
        case "csv" | "tsv":
            return column_writers.sheet(contents, "," if format == "csv" else "\t")
        case "parallel":
            return column_writers.seq_files(contents)
        case "inline":
            return column_writers.inline(contents)
    records = (record_writers.spans if format == "spans" else record_writers.tokens)(contents)
    if format == "parquet":
        return Written([record_writers.as_parquet(records)], "tokens", "tags")
    as_list = format == "json" or (format == "spans" and suffix_of(path) == ".json")
    tag_column = "spans" if format == "spans" else "tags"
    return Written([record_writers.as_json(records, as_list)], "tokens", tag_column)


def _read_back(path: Path, format: Format, written: Written, unknown: str | None) -> list[Sentence]:
    options = ReadOptions(
        format=format,
        word_column=written.word_column,
        tag_column=written.tag_column,
        unknown_tag=unknown,
    )
    try:
        return examine(path, options, may_be_empty=True).sentences
    except DataError as error:
        reason = str(error).replace(str(path), path.name)
        raise DataError(f"As {format}, the data would not read back: {reason}") from None
