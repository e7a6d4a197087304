"""What partial annotation leaves open."""

from collections.abc import Sequence


def is_settled(edges: tuple[int, int], tags: Sequence[str], unknown: str | None) -> bool:
    """Whether the tags say which spans these words hold. An unknown neighbour may join one."""
    start, end = edges
    return unknown not in tags[max(start - 1, 0) : end + 1]
