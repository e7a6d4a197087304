"""Words with their labels, on one line."""

from collections.abc import Sequence

from neuraltag.tags import find_spans


def mark(words: Sequence[str], tags: Sequence[str], has_spans: bool) -> str:
    """`in [New York LOC]` or, for plain labels, `in/ADP town/NOUN`."""
    if not has_spans:
        return " ".join(f"{word}/{tag}" for word, tag in zip(words, tags, strict=True))
    marked = list(words)
    for start, end, label in find_spans(tags):
        marked[start] = f"[{marked[start]}"
        marked[end - 1] += f" {label}]" if label else "]"
    return " ".join(marked)


def continuations(tags: Sequence[str]) -> set[int]:
    """The positions that are in one span with the word before."""
    return {i for start, end, _ in find_spans(tags) for i in range(start + 1, end)}
