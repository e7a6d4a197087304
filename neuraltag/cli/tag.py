import os
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from rich.console import Console

from neuraltag.cli.display import highlight, printable
from neuraltag.cli.options import Device, Encoding, Model
from neuraltag.data.json_records import json_line
from neuraltag.errors import ConfigError, DataError
from neuraltag.sentence import Sentence
from neuraltag.tagged import TaggedText

if TYPE_CHECKING:
    from neuraltag.cli.tag_input import Item
    from neuraltag.tagger import Tagger


def tag(
    model: Model,
    file: Annotated[
        Path | None, typer.Argument(help="The input; - or nothing for stdin.", show_default=False)
    ] = None,
    text: Annotated[str | None, typer.Option(help="Tag this text instead of a file.")] = None,
    format: Annotated[
        Literal["jsonl", "conll", "html"] | None,
        typer.Option(help="Left out: highlighted text on a terminal, JSON Lines in a pipe."),
    ] = None,
    input: Annotated[
        Literal["text", "jsonl", "conll"] | None,
        typer.Option(help="What each line holds. Left out: by the file's name or first lines."),
    ] = None,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Add the probability of each word's tag.")
    ] = False,
    n_best: Annotated[int, typer.Option(metavar="N", help="Add the N best taggings.")] = 0,
    min_probability: Annotated[
        float, typer.Option(metavar="P", help="Leave out entities that are less probable.")
    ] = 0,
    word_column: Annotated[
        str | None, typer.Option(help="The words' column, or the JSON field to tag.")
    ] = None,
    encoding: Encoding = "utf-8",
    device: Device = "auto",
    precision: Annotated[
        Literal["auto", "float32"], typer.Option(help="auto lowers it where that is quicker.")
    ] = "auto",
) -> None:
    """Tag raw text, the texts of JSON or CSV records, or the words of annotated data."""
    from neuraltag.cli.tag_input import read_items
    from neuraltag.data.files import STDIN
    from neuraltag.loading import load

    if text is not None and file is not None:
        raise DataError("Give a file or --text, not both.")
    if file and " " in str(file) and not os.path.exists(file):  # noqa: PTH110, for a long one
        raise DataError(f"There is no file {str(file)!r:.80}. To tag it as text, put --text first.")
    if (probabilities or n_best) and format not in (None, "jsonl"):
        raise ConfigError(f"--format {format} cannot hold probabilities or n-best. Use jsonl.")
    if not 0 <= min_probability <= 1:
        raise ConfigError(f"--min-probability must be from 0 to 1, not {min_probability:g}.")
    if min_probability and probabilities:
        raise ConfigError("--min-probability changes tags, so it cannot go with --probabilities.")
    tagger = load(model, device=device, precision=precision)
    if min_probability and not tagger.tagset.has_spans:
        raise ConfigError(f"{model} finds no entities to filter. Use --probabilities instead.")

    bursts: Iterable[Sequence[Item]]
    if text is None:
        bursts = read_items(file or STDIN, input, encoding, word_column, tagger.columns.word_column)
    else:
        bursts = [[(text, {})]]
    try:
        show = _start_output(format, tagger)
        for burst in bursts:
            sources = (source for source, _ in burst)
            results = tagger.pipe(sources, probabilities=probabilities, n_best=n_best)
            for item, result in zip(burst, results, strict=True):
                show(item, result.at_least(min_probability) if min_probability else result)
            sys.stdout.flush()  # whoever sent these lines may wait for the answer
    except BrokenPipeError:  # the reader has had enough, and Python must not flush at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _start_output(format: str | None, tagger: "Tagger") -> Callable[["Item", TaggedText], object]:
    is_terminal = sys.stdout.isatty()

    def write(text: str) -> None:
        if is_terminal:
            sys.stdout.write(printable(text))
        else:
            sys.stdout.buffer.write(text.encode(errors="backslashreplace"))

    if format == "html":
        write('<!doctype html>\n<meta charset="utf-8">\n<title>Tagged text</title>\n')
        return lambda _, result: write(f"{result.to_html()}\n")
    if format == "conll":
        as_columns = _column_formatter(tagger)
        return lambda item, result: write(as_columns(item[0], result))
    if format is None and is_terminal:
        terminal = Console(soft_wrap=True)
        return lambda _, result: terminal.print(highlight(result))
    return lambda item, result: write(_as_json(item[1], result))


def _column_formatter(tagger: "Tagger") -> Callable[[str | Sentence, TaggedText], str]:
    from neuraltag.data.conll import format_sentence
    from neuraltag.data.conllu import conllu_column, entity_attribute

    tagset, learnt_from = tagger.tagset, tagger.columns.tag_column
    attribute = entity_attribute(learnt_from) if tagset.has_spans else None
    column = attribute or conllu_column(learnt_from, tagset.tags)

    def as_columns(source: str | Sentence, result: TaggedText) -> str:
        words, tags = result.words, result.tags
        if isinstance(source, str):
            blocks = (Sentence(words[own], tags[own]) for own in result.sentences)
            return "".join(map(format_sentence, blocks))
        return format_sentence(replace(source, tags=tags), column)

    return as_columns


def _as_json(record: dict[str, Any], result: TaggedText) -> str:
    """The record's own fields come first. One that ours would replace is renamed."""
    ours, kept = result.to_dict(), {}
    for name, value in record.items():
        if name in ours and not (name in ("text", "words") and value == ours[name]):
            while name in ours or name in record or name in kept:
                name = f"input_{name}"
        kept[name] = value
    return f"{json_line(kept | ours if kept else ours)}\n"
