"""Which format a source has, and its reader."""

from collections.abc import Mapping
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from neuraltag.config.data import Format, ReadOptions
from neuraltag.data import (
    conll,
    conllu,
    huggingface,
    inline,
    json_records,
    parallel,
    records,
    sheet_records,
    spreadsheet,
)
from neuraltag.data.files import first_lines, read_text
from neuraltag.data.table import Table
from neuraltag.errors import DataError

Source = str | PathLike[str] | Any  # a file, a folder, a Hub id, or a Hugging Face dataset

_SUFFIXES: Mapping[str, Format] = {
    ".conllu": "conllu",
    ".csv": "csv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
}
_UNSUPPORTED = {".xlsx": "CSV UTF-8", ".xls": "CSV UTF-8", ".ods": "CSV", ".spacy": "JSON"}


def suffix_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def format_by_name(path: Path) -> Format | None:
    return "parallel" if parallel.find_files(path) else _SUFFIXES.get(suffix_of(path))


def format_by_content(top: list[str], options: ReadOptions) -> Format | None:
    """From a file's first lines. CoNLL's parser tells its own two formats apart."""
    if json_records.looks_like_json(top):
        return "json"
    if inline.looks_inline(top):
        return "inline"
    is_sheet = spreadsheet.looks_like_spreadsheet(top, options)
    return "csv" if is_sheet or sheet_records.holds_records(top, options) else None


def refuse_unsupported(path: Path) -> None:
    if instead := _UNSUPPORTED.get(path.suffix.lower()):
        raise DataError(f"{path}: {path.suffix} files are not supported. Save it as {instead}.")


def load_table(
    source: Source, options: ReadOptions, tagged: bool = True, split: str | None = None
) -> Table:
    """A source's format is the one given; or the one that its name, or else its content, shows."""
    tabulate = partial(records.tabulate, options=options, tagged=tagged)
    if huggingface.names_dataset(source, options, split):
        return tabulate("dataset", *huggingface.read_dataset(source, options, split))
    if not isinstance(source, str | PathLike):
        raise DataError(f"Expected a path or a Hugging Face dataset, not {source!r:.60}.")
    path = Path(source).expanduser()
    name, format = str(path), options.format or format_by_name(path)
    if format == "parallel":
        return parallel.read(path, options.encoding, tagged)
    if format == "parquet":
        return tabulate(format, name, *huggingface.read_parquet(path))
    refuse_unsupported(path)

    text = read_text(path, options.encoding)
    format = format or format_by_content(first_lines(text), options)
    if format in ("json", "jsonl", "spans"):
        return tabulate(format, name, json_records.parse(text, name), {})
    if format == "inline":
        return inline.read(text.split("\n"), name, options.separator)
    if format in ("csv", "tsv"):
        lines = text.split("\n")
        if format == "tsv" and options.separator is None:
            options = options.model_copy(update={"separator": "\t"})
        if not sheet_records.holds_records(lines, options):
            return spreadsheet.read(lines, name, options)
        found = sheet_records.with_words(sheet_records.read(lines, name, options))
        return tabulate(format, name, found, {})
    table = conll.Parser(text, name, format, options.separator).parse(text)
    if table.format == "conllu" and conllu.is_attribute(options.tag_column):
        conllu.split_off_attribute(table, str(options.tag_column))
    return table
