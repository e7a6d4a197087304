"""The labels of other people's classifiers, which spell span tags in many ways."""

import re
from collections.abc import Sequence

from neuraltag.tags.spans import are_span_tags, spell

_PREFIXED = re.compile(r"(?P<role>[BIMELSU])[-_](?P<label>[^-].*)", re.IGNORECASE)
_SUFFIXED = re.compile(r"(?P<label>.+)[-_](?P<role>[BIMELSU])")
_CONTROL = re.compile(r"<.*>|\[.*\]|PAD|X|_|", re.IGNORECASE)  # padding, or a word's later pieces


def respell_labels(labels: Sequence[str], o_is_outside: bool) -> list[str | None] | None:
    """Each label as a span tag, or None where it stands for no word. None for plain labels.

    `o_is_outside` tells `O, PER, LOC` from parts of speech of which one is called O.
    """
    if are_span_tags(labels):
        return list(labels)
    real = {label for label in labels if not _CONTROL.fullmatch(label)}
    if real <= {"O"}:
        real = set(labels)
    elif are_span_tags(real):
        return [label if label in real else None for label in labels]
    for form in (_PREFIXED, _SUFFIXED):
        found = {label: match for label in real if (match := form.fullmatch(label))}
        tags = {label: spell(m["role"].upper(), m["label"]) for label, m in found.items()}
        tags |= dict.fromkeys(real & {"O", "o"}, "O")
        if len(found) > 1 and (tags.keys() == real or "O" in tags.values()):
            break
    else:
        if not o_is_outside:
            return None
        tags = {"O": "O"}
    return [tags.get(label, spell("I", label)) if label in real else None for label in labels]
