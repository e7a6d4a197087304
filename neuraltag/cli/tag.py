import json
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from rich.console import Console

from neuraltag.cli.display import highlight, printable
from neuraltag.cli.options import Device, Encoding, ModelFolder, WordColumn
from neuraltag.errors import ConfigError, DataError
from neuraltag.sentence import Sentence
from neuraltag.tagged import TaggedText

if TYPE_CHECKING:
    from neuraltag.tagger import Tagger

COLUMN_SUFFIXES = {".conll", ".conllu", ".iob", ".iob2", ".bio", ".tsv"}
_LINE_BREAK = re.compile("[\x85\u2028\u2029]")  # legal in JSON, but many readers split lines there


def tag(
    model: ModelFolder,
    file: Annotated[
        Path | None, typer.Argument(help="The input; - or nothing for stdin.", show_default=False)
    ] = None,
    text: Annotated[str | None, typer.Option(help="Tag this text instead of a file.")] = None,
    format: Annotated[
        Literal["jsonl", "conll", "html"] | None,
        typer.Option(help="Left out: highlighted text on a terminal, JSON Lines in a pipe."),
    ] = None,
    input: Annotated[
        Literal["text", "conll"] | None,
        typer.Option(help="A text on each line, or a word. Left out: by the file's suffix."),
    ] = None,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Add the probability of each word's tag.")
    ] = False,
    n_best: Annotated[int, typer.Option(metavar="N", help="Add the N best taggings.")] = 0,
    word_column: WordColumn = None,
    encoding: Encoding = "utf-8",
    device: Device = "auto",
) -> None:
    """Tag raw text, or the words of a CoNLL or CoNLL-U file."""
    from neuraltag.config.data import ReadOptions
    from neuraltag.data.files import STDIN, read_bursts
    from neuraltag.data.reading import read_file
    from neuraltag.loading import load

    if text is not None and file is not None:
        raise DataError("Give a file or --text, not both.")
    if (probabilities or n_best) and format not in (None, "jsonl"):
        raise ConfigError(f"--format {format} cannot hold probabilities or n-best. Use jsonl.")
    file = file or STDIN
    tagger = load(model, device=device)

    bursts: Iterable[Sequence[str | Sentence]]
    suffix = Path(file.name.lower().removesuffix(".gz")).suffix
    if text is not None:
        bursts = [[text]]
    elif input == "conll" or (input is None and suffix in COLUMN_SUFFIXES):
        column = word_column or tagger.columns.word_column
        bursts = [read_file(file, ReadOptions(word_column=column, encoding=encoding), tagged=False)]
    else:
        bursts = read_bursts(file, encoding)

    if format == "html":
        _write('<!doctype html>\n<meta charset="utf-8">\n<title>Tagged text</title>\n')
    terminal = Console(soft_wrap=True) if format is None and sys.stdout.isatty() else None
    for burst in bursts:
        results = tagger.pipe(burst, probabilities=probabilities, n_best=n_best)
        for source, result in zip(burst, results, strict=True):
            if terminal:
                terminal.print(highlight(result))
            elif format == "conll":
                _write(_as_columns(source, result, tagger))
            else:
                _write(f"{result.to_html() if format == 'html' else _as_json(result)}\n")
        sys.stdout.flush()  # whoever sent these lines may wait for the answer


def _write(text: str) -> None:
    if sys.stdout.isatty():
        print(printable(text), end="")
    else:
        sys.stdout.buffer.write(text.encode(errors="backslashreplace"))


def _as_columns(source: object, result: TaggedText, tagger: "Tagger") -> str:
    from neuraltag.data.conll import conllu_column, format_sentence

    if not isinstance(source, Sentence) or tagger.tagset.has_spans:
        return format_sentence(Sentence(result.words, result.tags))
    column = conllu_column(tagger.columns.tag_column, tagger.tagset.tags)
    return format_sentence(replace(source, tags=result.tags), column)


def _as_json(result: TaggedText) -> str:
    line = json.dumps(result.to_dict(), ensure_ascii=False)
    return _LINE_BREAK.sub(lambda match: json.dumps(match[0])[1:-1], line)
