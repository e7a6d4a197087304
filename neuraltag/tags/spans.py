"""Which tags mark spans, and the spans that they mark.

Every scheme is read through one vocabulary of roles: B begins a span, I is inside one, E ends one,
S is a span of one word, and O is outside. BILOU and BMES only spell those roles differently.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

UNKNOWN = "?"  # stands for a tag that is not known, unless the data options name another marker
MAX_TAGS = 5000

_ROLES = {"B": "B", "I": "I", "M": "I", "E": "E", "L": "E", "S": "S", "U": "S"}
_SPAN_TAG = re.compile(r"O|[BIMELSU]-[^\s,]([^,]*\S)?")
_NEARLY_SPAN_TAG = re.compile(r"[BIMELSU][-_][^-]", re.IGNORECASE)
_OTHER_STYLES = [
    re.compile(r"(?P<role>[BIMELSU])_(?P<label>.+)"),
    re.compile(r"(?P<role>[bimelsu])[-_](?P<label>.+)"),
    re.compile(r"(?P<label>.+)[-_](?P<role>[BIMELSU])"),
]
_BARE_SLIPS = {"b", "i", "o", "0"}


class Span(NamedTuple):
    start: int
    end: int  # one past the last word
    label: str


@lru_cache(maxsize=MAX_TAGS)
def parse(tag: str) -> tuple[str, str]:
    """A span tag's role and label."""
    prefix, _, label = tag.partition("-")
    return _ROLES.get(prefix, "O"), label


def spell(role: str, label: str) -> str:
    return f"{role}-{label}" if label else role


def are_span_tags(tags: Collection[str]) -> bool:
    """Whether these distinct tags mark spans, as `B-PER` or a bare `B`, `I`, `O` do."""
    if all(tag == "O" or tag in _ROLES for tag in tags):
        return set(tags) == {"O"} or ("B" in tags and not {"I", "M", "E"}.isdisjoint(tags))
    return all(_SPAN_TAG.fullmatch(tag) for tag in tags)


def are_meant_as_span_tags(counts: Counter[str]) -> bool:
    """Whether tags mark spans but for slips, which must not turn them all into plain labels."""
    if are_span_tags(counts) or _are_bare_but_for_slips(counts):
        return True
    near = sum(count for tag, count in counts.items() if _NEARLY_SPAN_TAG.match(tag))
    return near > 0 and 2 * (near + counts["O"] + counts["o"] + counts["0"]) > counts.total()


def _are_bare_but_for_slips(counts: Counter[str]) -> bool:
    return counts.keys() - _BARE_SLIPS == {"B", "I", "O"}


def resembles_span_tag(text: str) -> bool:
    return text == "O" or bool(_NEARLY_SPAN_TAG.match(text))


def usual_spellings(tags: Collection[str]) -> dict[str, str]:
    """As `B-PER`, for distinct span tags that are all written as `B_PER`, `b-per` or `PER-B`."""
    inside = [tag for tag in tags if tag not in ("O", "o", UNKNOWN)]
    for style in [] if are_span_tags(inside) else _OTHER_STYLES:
        found = list(filter(None, map(style.fullmatch, inside)))
        roles = {match["role"].upper() for match in found}
        if len(found) == len(inside) and are_span_tags(roles):
            return {m[0]: spell(m["role"].upper(), m["label"]) for m in found} | {"o": "O"}
    return {}


def count_known(tags: Iterable[str], unknown: str | None) -> Counter[str]:
    """The tags less the marker of unknown ones. Unless it is given, `?` marks only among spans."""
    counts = Counter(tags)
    known = counts.copy()
    del known[unknown or UNKNOWN]
    has_spans = known.keys() - {"O"} and are_meant_as_span_tags(known)
    return known if unknown or has_spans else counts


def span_labels(tags: Iterable[str]) -> set[str]:
    return {parse(tag)[1] for tag in tags if tag != "O"}


def find_spans(tags: Sequence[str]) -> list[Span]:
    """The spans in tags of any scheme. As in conlleval, a stray `I-` opens a span."""
    spans = []
    start, current = 0, None
    for position, tag in enumerate(tags):
        if current is None and tag == "O":
            continue
        role, label = parse(tag)
        if current is not None and (role not in "IE" or label != current):
            spans.append(Span(start, position, current))
            current = None
        if current is None and role != "O":
            start, current = position, label
        if role in "ES":
            spans.append(Span(start, position + 1, label))
            current = None
    if current is not None:
        spans.append(Span(start, len(tags), current))
    return spans


def find_slips(counts: Counter[str]) -> dict[str, str]:
    """What is wrong with each tag that would otherwise become a class of its own."""
    if not are_span_tags(counts):
        if _are_bare_but_for_slips(counts):
            return dict.fromkeys(_BARE_SLIPS, "is not B, I or O, unlike the others here.")
        advice = "is not a span tag, unlike most here. Write O, or a form like B-PER or I-PER."
        return {tag: advice for tag in counts if not _SPAN_TAG.fullmatch(tag)}
    labels: Counter[str] = Counter()
    for tag, count in counts.items():
        labels[parse(tag)[1]] += count
    usual = find_misspelt(labels)
    return {
        tag: f"differs only in case or form from the label {usual[label]!r}. Spell both alike."
        for tag in counts
        if (label := parse(tag)[1]) in usual
    }


def find_misspelt(counts: Counter[str]) -> dict[str, str]:
    """Each label that is a commoner one in another case or width, or with a full stop."""
    usual: dict[str, str] = {}
    spellings = {
        label: usual.setdefault(normalize("NFKC", label).casefold().rstrip(".") or label, label)
        for label, _ in counts.most_common()
    }
    return {label: spelling for label, spelling in spellings.items() if spelling != label}
