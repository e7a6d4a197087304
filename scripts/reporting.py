"""What the benchmarks print: the tables of the docs."""

from collections.abc import Iterable, Sequence


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Markdown, a row at a time as they are measured."""
    print("|", " | ".join(headings), "|\n" + "|---" * len(headings) + "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()
