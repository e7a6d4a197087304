"""Which format a source has, and its reader."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from neuraltag.config.data import Format, ReadOptions, is_dataset
from neuraltag.data import (
    annotations,
    conll,
    conllu,
    huggingface,
    inline,
    json_records,
    parallel,
    records,
    sheet_records,
)
from neuraltag.data import spreadsheet as sheet
from neuraltag.data.columns import without_absent
from neuraltag.data.files import first_lines, read_text
from neuraltag.data.table import TAG_HEADINGS, Finding, Record, Table, heading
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
_UNREAD = {".xlsx": "CSV UTF-8", ".xls": "CSV UTF-8", ".ods": "CSV", ".spacy": "JSON"}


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
    is_sheet = sheet.looks_like_spreadsheet(top, options)
    return "csv" if is_sheet or sheet_records.holds_records(top, options) else None


def load_table(source: Source, options: ReadOptions, tagged: bool, split: str | None) -> Table:
    """A source's format is the one given; or the one that its name, or else its content, shows."""
    if is_dataset(source):
        return _from_dataset(source, options, tagged, split)
    if not isinstance(source, str | PathLike):
        raise DataError(f"Expected a path or a Hugging Face dataset, not {source!r:.60}.")
    path = Path(source).expanduser()
    format = options.format or format_by_name(path)
    # A mistyped file name must not be sent to the Hub.
    is_on_hub = isinstance(source, str) and (split or options.name or options.revision)
    if format == "parallel":
        return parallel.read(path, options.encoding, tagged)
    if format == "parquet":
        return _from_records(str(path), format, *huggingface.read_parquet(path), options, tagged)
    if huggingface.is_dataset_folder(path) or (is_on_hub and not path.exists()):
        return _from_dataset(path, options, tagged, split)
    if advice := _UNREAD.get(path.suffix.lower()):
        raise DataError(f"{path}: {path.suffix} files cannot be read. Save it as {advice}.")

    text = read_text(path, options.encoding)
    format = format or format_by_content(first_lines(text), options)
    if format in ("json", "jsonl", "spans"):
        found = json_records.parse(text, str(path))
        return _from_records(str(path), format, found, {}, options, tagged)
    if format in ("csv", "tsv"):
        return _from_sheet(text.split("\n"), str(path), format, options, tagged)
    if format == "inline":
        return inline.read(text.split("\n"), str(path), options.separator)
    table = conll.Parser(text, str(path), format, options.separator).parse(text)
    if table.format == "conllu" and conllu.is_attribute(options.tag_column):
        conllu.split_off_attribute(table, str(options.tag_column))
    return table


def _from_sheet(
    lines: list[str], name: str, format: str, options: ReadOptions, tagged: bool
) -> Table:
    if format == "tsv" and options.separator is None:
        options = options.model_copy(update={"separator": "\t"})
    if not sheet_records.holds_records(lines, options):
        return sheet.read(lines, name, options)
    found = list(map(sheet_records.with_words, sheet_records.read(lines, name, options)))
    return _from_records(name, format, found, {}, options, tagged)


def _from_dataset(source: Any, options: ReadOptions, tagged: bool, split: str | None) -> Table:
    found, class_names = huggingface.read_dataset(source, options, split)
    name = found[0].path if found else "dataset"
    return _from_records(name, "dataset", found, class_names, options, tagged)


def _from_records(
    name: str,
    format: str,
    found: list[Record],
    class_names: huggingface.ClassNames,
    options: ReadOptions,
    tagged: bool,
) -> Table:
    """Records hold words and tags, or else texts and spans."""
    findings: list[Finding] = []
    found = list(annotations.accepted(found, findings))
    options = without_absent(options, {key for record in found for key in record.values})
    words_key = records.find_words_key(found, options)
    has_tags = words_key and format != "spans" and _lists_tags(found, options)
    text_key, span_key = (None, None) if has_tags else annotations.find_keys(found, options)
    from_texts = text_key and (span_key or not (tagged or words_key))
    if text_key and from_texts:
        format, keys = (
            f"{format}, text in {text_key!r}, spans in {span_key!r}",
            (text_key, span_key),
        )
        found = list(annotations.to_sentences(found, keys, options.unknown_tag, findings))
        words_key, options, class_names = "tokens", ReadOptions(), {}
    if all(record.values.get(words_key or "tokens") == [] for record in found):
        return Table(name, format, [], 0, lambda _: [], findings=findings)
    if words_key is None:
        raise found[0].error(
            'expected lists under "tokens" and "tags", or "text" and a list of spans. Set '
            f"word_column and tag_column to two of its fields: {', '.join(found[0].values):.200}."
        )
    table = records.to_table(found, format, words_key, options, class_names)
    table.findings, table.from_spans = findings, bool(from_texts)
    return table


def _lists_tags(found: list[Record], options: ReadOptions) -> bool:
    given = options.tag_column
    wanted = {heading(given)} if isinstance(given, str) else TAG_HEADINGS
    fields = (item for record in found for item in record.values.items())
    return any(v and records.is_column(v) and heading(k) in wanted for k, v in fields)
