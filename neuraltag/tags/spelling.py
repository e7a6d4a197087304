"""Span tags that are not spelt as `B-PER`: by a slip, by a file's habit, or in someone's model."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from unicodedata import normalize

from neuraltag.tags.spans import SPAN_TAG, UNKNOWN, are_span_tags, parse, spell

_BARE_SLIPS = {"b", "i", "o", "0"}
_PREFIXED = re.compile(r"(?P<role>[BIMELSU])[-_](?P<label>[^-].*)", re.IGNORECASE | re.DOTALL)
_SUFFIXED = re.compile(r"(?P<label>.+)[-_](?P<role>[BIMELSU])")
_CONTROL = re.compile(r"<.*>|\[.*\]|PAD|X|_|", re.IGNORECASE)  # padding, or a word's later pieces


def resembles_span_tag(text: str) -> bool:
    return text == "O" or bool(_PREFIXED.match(text))


def are_meant_as_span_tags(counts: Counter[str]) -> bool:
    """Whether tags mark spans but for slips, which must not turn them all into plain labels."""
    if are_span_tags(counts) or _are_bare_but_for_slips(counts) or _suffixed_but_for_slips(counts):
        return True
    near = sum(count for tag, count in counts.items() if _PREFIXED.match(tag))
    return near > 0 and 2 * (near + counts["O"] + counts["o"] + counts["0"]) > counts.total()


def _are_bare_but_for_slips(counts: Counter[str]) -> bool:
    return counts.keys() - _BARE_SLIPS == {"B", "I", "O"}


def _suffixed_but_for_slips(counts: Counter[str]) -> set[str]:
    """The slips, in a file that is otherwise written as `PER-B`, `PER-I` and `O`."""
    roles = {tag: match["role"] for tag in counts if (match := _SUFFIXED.fullmatch(tag))}
    slips = counts.keys() - roles.keys() - {"O", UNKNOWN}
    are_few = sum(counts[tag] for tag in slips) < sum(counts[tag] for tag in roles)
    return slips if "O" in counts and {"B", "I"} <= {*roles.values()} and are_few else set()


def find_slips(counts: Counter[str]) -> dict[str, str]:
    """What is wrong with each tag that would otherwise become a class of its own."""
    if _are_bare_but_for_slips(counts):
        slips = _BARE_SLIPS & counts.keys()
        return dict.fromkeys(slips, "is not B, I or O, unlike the others here.")
    if not are_span_tags(counts):
        if slips := _suffixed_but_for_slips(counts):
            return dict.fromkeys(slips, "is neither O nor like PER-B, unlike the others here.")
        advice = "is not a span tag, unlike most here. Write O, or a form like B-PER or I-PER."
        return {tag: advice for tag in counts if not SPAN_TAG.fullmatch(tag)}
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


def usual_spellings(tags: Collection[str]) -> dict[str, str]:
    """A file's tags as `B-PER`, if it writes all of them as `B_PER`, `b-per` or `PER-B`."""
    inside = set(tags) - {"O", "o", UNKNOWN}
    for spelt in [] if are_span_tags(inside) else _respellings(inside):
        has_slips = any(tag == usual for tag, usual in spelt.items())  # some are right already
        roles = {usual[0] for usual in spelt.values()}
        if spelt.keys() == inside and are_span_tags(roles) and not has_slips:
            return spelt | {"o": "O"}
    return {}


def respell_labels(labels: Sequence[str], o_is_outside: bool = False) -> list[str | None] | None:
    """A model's labels as span tags, with None for one like `<pad>`. None for plain labels.

    `o_is_outside` tells `O, PER, LOC` from parts of speech of which one is called O.
    """
    real = {label for label in labels if not _CONTROL.fullmatch(label)}
    if real <= {"O"}:
        real = set(labels)
    if are_span_tags(real):
        return [label if label in real else None for label in labels]
    outside = dict.fromkeys(real & {"O", "o"}, "O")
    fitting = (s for s in _respellings(real) if len(s) > 1 and (outside or s.keys() == real))
    if not (spelt := next(fitting, {})) and not o_is_outside:
        return None
    spelt |= outside
    return [spelt.get(label, spell("I", label)) if label in real else None for label in labels]


def _respellings(tags: Collection[str]) -> list[dict[str, str]]:
    """The usual spelling of those tags that start with a role, and of those that end in one."""
    return [
        {m[0]: spell(m["role"].upper(), m["label"]) for m in map(form.fullmatch, tags) if m}
        for form in (_PREFIXED, _SUFFIXED)
    ]
