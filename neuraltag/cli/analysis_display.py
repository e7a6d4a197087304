"""What `evaluate` shows."""

from collections import Counter

from rich.cells import cell_len
from rich.console import Console

from neuraltag.analysis.result import KINDS, Analysis
from neuraltag.cli.display import show_scores
from neuraltag.cli.tables import show_line, show_table

PAIRS = 15  # confusions listed, where the matrix is too wide for the terminal
MODES = {
    "conlleval": "conlleval. Spans must match exactly, and ill-formed ones are repaired.",
    "strict": "strict, by seqeval. Spans must match exactly, and ill-formed ones do not count.",
    "accuracy": "accuracy. The tags are plain labels, and mark no spans.",
}


def show_analysis(title: str, analysis: Analysis) -> None:
    show_line(f"Mode: {MODES[analysis.mode]}")
    show_scores(title, analysis.scores)
    if analysis.scores.has_spans:
        show_line("Errors by kind", "bold")
        for kind, mistakes in analysis.errors.items():
            example = f", as {mistakes[0].text!r:.60} in {mistakes[0].place}" if mistakes else ""
            show_line(f"  {kind:8} {len(mistakes):7,}  {KINDS[kind]}{example}")
    show_line("")
    _show_confusion(analysis.confusion)
    if (error := analysis.calibration_error) is not None:
        unit = "Entities" if analysis.scores.has_spans else "Words"
        show_line(f"Calibration error: {error:.4f}", "bold")
        rows = [
            (f"{low:.1f} to {high:.1f}", count, f"{probability:.3f}", f"{right:.3f}")
            for low, high, count, probability, right in analysis.reliability.bins
        ]
        show_table(["Probability", unit, "Mean", "Right"], rows)


def _show_confusion(confusion: Counter[tuple[str, str]]) -> None:
    """The whole matrix if it fits, if need be with numbered columns; or else its largest errors."""
    tags = sorted({tag for pair in confusion for tag in pair})
    digits = dict.fromkeys(tags, 1)
    for (_, predicted), count in confusion.items():
        digits[predicted] = max(digits[predicted], len(str(count)))
    numbers = [str(number) for number in range(1, len(tags) + 1)]
    numbered = [f"{number:>2} {tag}" for number, tag in zip(numbers, tags, strict=True)]
    for names, headings in [(tags, tags), (numbered, numbers)]:
        widths = map(max, map(cell_len, headings), digits.values())
        if 2 + max(map(cell_len, names)) + sum(width + 1 for width in widths) <= _room():
            show_line("Confusion matrix: a row for each gold tag, a column for each predicted")
            cells = ([str(confusion[gold, tag] or ".") for tag in tags] for gold in tags)
            show_table(["", *headings], ([n, *row] for n, row in zip(names, cells, strict=True)))
            return

    support: Counter[str] = Counter()
    for (gold, _), count in confusion.items():
        support[gold] += count
    wrong = [(*pair, count) for pair, count in confusion.most_common() if pair[0] != pair[1]]
    show_line(f"Commonest of {len(wrong):,} confusions among {len(tags):,} tags; --json has all")
    rows = [(*row, f"{row[2] / support[row[0]]:.0%}") for row in wrong[:PAIRS]]
    show_table(["Gold", "Predicted", "Words", "Of the gold tag"], rows, left=2)


def _room() -> int:
    console = Console()
    return console.width if console.is_terminal else 120
