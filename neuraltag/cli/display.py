"""What the commands show on a terminal."""

import logging
import re
import sys
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from neuraltag.tagged import TaggedText

if TYPE_CHECKING:
    from neuraltag.metrics import Scores

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with control characters spelt out, so that it cannot drive the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


class StderrHandler(logging.Handler):
    """Looks up `sys.stderr` each time, because a progress bar replaces it while it runs."""

    def emit(self, record: logging.LogRecord) -> None:
        print(printable(record.getMessage()), file=sys.stderr)


def show_scores(title: str, scores: "Scores") -> None:
    console = Console(highlight=False)
    summary = f"{title}: accuracy {100 * scores.accuracy:.2f} on {scores.words:,} words"
    console.print(Text(printable(summary)), soft_wrap=True)
    if not scores.has_spans:
        return
    table = Table("Type", box=box.SIMPLE_HEAD)
    for heading in ("Precision", "Recall", "F1", "Support"):
        table.add_column(heading, justify="right")
    rows = [(Text(printable(label)), matches) for label, matches in scores.per_type.items()]
    for label, matches in [*rows, (Text("all", "bold"), scores.overall)]:
        shares = (f"{100 * share:.2f}" for share in (matches.precision, matches.recall, matches.f1))
        table.add_row(label, *shares, f"{matches.support:,}")
    console.print(table)


def highlight(tagged: TaggedText) -> Text:
    line = Text()
    for text, label in tagged.segments():
        if label is None:
            line.append(printable(text))
        else:
            line.append(f"[{printable(text)} ", "bold cyan")
            line.append(printable(label), "magenta")
            line.append("]", "bold cyan")
    if tagged.probabilities:
        for word, tag, share in zip(tagged.words, tagged.tags, tagged.probabilities, strict=True):
            line.append(printable(f"\n  {share:.4f}  {word}  {tag}"), "dim")
    for tagging in tagged.n_best or ():
        line.append(printable(f"\n  {tagging.probability:.4f}  {' '.join(tagging.tags)}"), "dim")
    return line
