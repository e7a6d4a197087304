"""What `check` shows."""

from collections import Counter
from collections.abc import Sequence

from neuraltag.audit.doubts import Doubt
from neuraltag.audit.report import KINDS, Note, Report
from neuraltag.cli.tables import show_line, show_table

LABELS, EXAMPLES, DOUBTS = 20, 4, 10  # shown unless everything is asked for


def show_report(report: Report, everything: bool) -> None:
    files = report.files
    for number, file in enumerate(files, 1):
        show_line(f"{number}. {file.summary}")
    names = [f"File {n}{' (training)' * (n == 1)}" for n in range(1, len(files) + 1)]
    show_table(["", *names], ([n, *(f.sizes[n] for f in files)] for n in files[0].sizes))

    totals = sum((file.labels for file in files), Counter[str]())
    labels = [label for label, _ in totals.most_common(None if everything else LABELS)]
    show_table(["Label", *names], ([label, *(f.labels[label] for f in files)] for label in labels))
    _show_rest(len(totals) - len(labels))

    for kind, title in KINDS.items():
        if notes := [note for note in report.findings if note.kind == kind]:
            _show_notes(title, notes, everything)
    if not report.findings:
        show_line("No repairs, repeated sentences, rare or unseen labels, or conflicts.")
    if report.doubts is not None:
        _show_doubts(report.doubts, everything)


def _show_notes(title: str, notes: Sequence[Note], everything: bool) -> None:
    counts = sorted(Counter(note.file for note in notes).items())
    show_line(f"\n{title}: {', '.join(f'{n:,} in file {file + 1}' for file, n in counts)}", "bold")
    firsts: dict[str, Note] = {}
    for note in notes:
        firsts.setdefault(note.message, note)
    shown = notes if everything else list(firsts.values())[:EXAMPLES]
    show_line("\n".join(f"  {note.place}: {note.message}" for note in shown))
    _show_rest(len(notes) - len(shown))


def _show_doubts(doubts: Sequence[Doubt], everything: bool) -> None:
    show_line(
        f"\nSentences that the model tags otherwise, least likely first: {len(doubts):,}", "bold"
    )
    shown = doubts if everything else doubts[:DOUBTS]
    for doubt in shown:
        given, suggested = doubt.excerpts()
        show_line(
            f"  {doubt.place}: the tag has probability {doubt.probability:.2g}\n"
            f"    file:  {given}\n    model: {suggested}"
        )
    _show_rest(len(doubts) - len(shown))


def _show_rest(count: int) -> None:
    if count:
        show_line(f"  and {count:,} more, which --all lists", "dim")
