"""Partial annotation: tags that are not known, and what they leave open."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from neuraltag.config.data import Scheme
from neuraltag.tags.schemes import to_scheme
from neuraltag.tags.spans import UNKNOWN, parse, spell
from neuraltag.tags.spelling import are_meant_as_span_tags


def count_known(tags: Iterable[str], unknown: str | None) -> Counter[str]:
    """The tags less the marker of unknown ones. Unless it is given, `?` marks only among spans."""
    counts = Counter(tags)
    known = counts.copy()
    del known[unknown or UNKNOWN]
    has_spans = known.keys() - {"O"} and are_meant_as_span_tags(known)
    return known if unknown or has_spans else counts


def is_settled(edges: tuple[int, int], tags: Sequence[str], unknown: str | None) -> bool:
    """Whether the tags say which spans these words hold. An unknown neighbour may join one."""
    start, end = edges
    return unknown not in tags[max(start - 1, 0) : end + 1]


def to_partial_scheme(tags: list[str], scheme: Scheme, marker: str) -> list[str]:
    """IOB2 tags in a scheme. A span that goes on after an unknown tag does not open there."""
    opened = [
        spell("B", parse(after)[1]) if tag == marker and parse(after)[0] == "I" else tag
        for tag, after in pairwise([*tags, "O"])
    ]
    pairs = zip(tags, to_scheme(opened, scheme), strict=True)
    return [marker if old == marker else new for old, new in pairs]


def fill_unknown(gold: Sequence[str], predicted: Sequence[str], unknown: set[int]) -> list[str]:
    """IOB2 gold tags, with the predicted ones at the unknown positions as far as they fit."""
    filled = [predicted[i] if i in unknown else tag for i, tag in enumerate(gold)]
    last_known = list(accumulate((0 if i in unknown else i for i in range(len(gold))), max))
    for i in sorted(unknown - {len(gold) - 1}, reverse=True):
        role, label = parse(filled[i + 1])
        inside = spell("B", label), spell("I", label)
        if role == "I" and filled[i] not in inside:
            filled[i] = inside[gold[last_known[i]] in inside]
    return filled
