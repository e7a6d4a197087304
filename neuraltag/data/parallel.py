"""Parallel files with a sentence on each line, as SNIPS and ATIS have: seq.in and seq.out."""

import re
from itertools import zip_longest
from pathlib import Path

from neuraltag.data.files import read_lines
from neuraltag.data.table import ITEM, Table
from neuraltag.errors import DataError
from neuraltag.sentence import Origin

PARTS = WORDS, TAGS, LABELS = "seq.in", "seq.out", "label"

_NAME = re.compile(r"(.*)seq\.(?:in|out)(.*)")


def find_files(path: Path) -> list[Path]:
    """The files of words, tags and labels, given seq.in, seq.out or their folder; or else none."""
    if path.is_dir():
        path = min(path.glob(f"{WORDS}*"), default=path)
    match = _NAME.fullmatch(path.name)
    return [path.with_name(f"{match[1]}{part}{match[2]}") for part in PARTS] if match else []


def read(path: Path, encoding: str, tagged: bool) -> Table:
    if not (files := find_files(path)):
        raise DataError(f"{path}: the names of parallel files end in {WORDS} and {TAGS}.")
    names = ["words", "tags"] if tagged else ["words"]
    columns: list[list[str]] = [[] for _ in names]
    table = Table(str(files[0]), "parallel", names, len(names), columns.__getitem__, separator=" ")
    labels = read_lines(files[2], encoding) if files[2].is_file() else iter(())
    sides = [read_lines(file, encoding) for file in files[: len(names)]]
    for number, lines in enumerate(zip_longest(*sides, fillvalue=""), 1):
        items, label = [ITEM.findall(line) for line in lines], next(labels, "").strip()
        count = len(items[0])
        if len(items[-1]) != count:
            raise DataError(
                f"{files[0]}, line {number}: there are {count} words, but that line of "
                f"{files[1].name} has {len(items[-1])} tags."
            )
        for column, cells in zip(columns, items, strict=True):
            column += cells
        if count:
            table.add(Origin(table.path, [number] * count, fields={LABELS: label} if label else {}))
    return table
