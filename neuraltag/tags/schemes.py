"""The ways to write spans as tags."""

from collections import Counter
from collections.abc import Iterable, Sequence

from neuraltag.config.data import Scheme
from neuraltag.tags.spans import Span, find_spans, parse, spell

Move = tuple[str, str]  # a tag and the next

# The prefix of a span's first word, of its inner ones, of its last, and of a span of one word.
# Of schemes that fit some tags equally well, the earlier is named.
_PREFIXES: dict[Scheme, str] = {
    "iob2": "BIIB",
    "io": "IIII",
    "iob1": "IIII",  # but B parts a span from one of the same label
    "bioes": "BIES",
    "bilou": "BILU",
    "bmes": "BMES",
}


def to_tags(spans: Iterable[Span], length: int, scheme: Scheme = "iob2") -> list[str]:
    """The tags of `length` words, given spans that are in order and do not overlap."""
    first, inner, last, only = tuple(_PREFIXES[scheme])
    tags, before = ["O"] * length, None
    for start, end, label in spans:
        prefixes = only if end - start == 1 else first + inner * (end - start - 2) + last
        if scheme == "iob1" and before == (start, label):
            prefixes = "B" + prefixes[1:]
        tags[start:end] = [spell(prefix, label) for prefix in prefixes]
        before = end, label
    return tags


def to_scheme(tags: Sequence[str], scheme: Scheme) -> list[str]:
    """Tags of any scheme in this one."""
    return to_tags(find_spans(tags), len(tags), scheme)


def to_iob2(tags: Sequence[str]) -> list[str]:
    return to_scheme(tags, "iob2")


def is_legal(move: Move, scheme: Scheme) -> bool:
    prefixes = _PREFIXES[scheme]
    (before, old), (role, new) = map(parse, move)
    goes_on = before in "BI" and old == new
    if role != "O" and move[1][0] not in prefixes:
        return scheme == "iob1" and role == "B" and goes_on
    if "B" not in prefixes:
        return True
    if role in "IE":
        return goes_on
    return scheme == "iob2" or before not in "BI"


def find_scheme(moves: Counter[Move]) -> Scheme:
    """The scheme that the fewest moves break, so that one stray tag does not decide."""
    return min(_PREFIXES, key=lambda s: sum(n for m, n in moves.items() if not is_legal(m, s)))
