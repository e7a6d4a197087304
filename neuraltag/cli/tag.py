import json
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from rich.console import Console

from neuraltag.cli.display import highlight, printable
from neuraltag.cli.options import Device, Encoding, ModelFolder, WordColumn
from neuraltag.errors import DataError
from neuraltag.sentence import Sentence, TaggedText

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
    word_column: WordColumn = None,
    encoding: Encoding = "utf-8",
    device: Device = "auto",
) -> None:
    """Tag raw text, or the words of a CoNLL or CoNLL-U file."""
    from neuraltag.config.schema import ReadOptions
    from neuraltag.data.files import STDIN, read_lines
    from neuraltag.data.reading import read_file
    from neuraltag.loading import load

    if text is not None and file is not None:
        raise DataError("Give a file or --text, not both.")
    file = file or STDIN
    tagger = load(model, device=device)

    sentences: list[Sentence] = []
    results: Iterable[TaggedText]
    if text is not None:
        results = [tagger(text)]
    elif input == "conll" or (input is None and COLUMN_SUFFIXES & {*file.suffixes}):
        options = ReadOptions(word_column=word_column, encoding=encoding)
        sentences = read_file(file, options, tagged=False)
        results = tagger.pipe(sentences)
    elif file == STDIN and sys.stdin.isatty():
        results = map(tagger, read_lines(file, encoding))  # answer each line as it is typed
    else:
        results = tagger.pipe(read_lines(file, encoding))

    if format is None and sys.stdout.isatty():
        console = Console(soft_wrap=True)
        for result in results:
            console.print(highlight(result))
        return
    for chunk in _render(results, format, iter(sentences), tagger):
        if sys.stdout.isatty():
            print(printable(chunk), end="", flush=True)
        else:
            sys.stdout.buffer.write(chunk.encode(errors="backslashreplace"))


def _render(
    results: Iterable[TaggedText], format: str | None, sources: Iterator[Sentence], tagger: "Tagger"
) -> Iterator[str]:
    from neuraltag.data.conll import conllu_column, format_sentence

    if format == "html":
        yield '<!doctype html>\n<meta charset="utf-8">\n<title>Tagged text</title>\n'
        yield from (f"{result.to_html()}\n" for result in results)
    elif format == "conll":
        column = None if tagger.tagset.has_spans else conllu_column(tagger.columns.tag_column)
        for result in results:
            sentence = replace(next(sources, Sentence(result.words)), tags=result.tags)
            yield format_sentence(sentence, column)
    else:
        for result in results:
            line = json.dumps(result.to_dict(), ensure_ascii=False)
            yield _LINE_BREAK.sub(lambda match: json.dumps(match[0])[1:-1], line) + "\n"
