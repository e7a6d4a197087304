"""Tags and their schemes. No other module looks inside a tag.

Every scheme is read through one vocabulary of roles: B begins a span, I is inside one, E ends one,
S is a span of one word, and O is outside. BILOU and BMES only spell those roles differently.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, pairwise, repeat
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from neuraltag.errors import DataError
from neuraltag.sentence import Sentence

IGNORE = -100  # the tag id of a position that is left out, as in torch and transformers
UNKNOWN = "?"  # stands for a tag that is not known, unless the data options name another marker
MAX_TAGS = 5000

_ROLES = {"B": "B", "I": "I", "M": "I", "E": "E", "L": "E", "S": "S", "U": "S"}
_SPAN_TAG = re.compile(r"O|[BIMELSU]-[^\s,]([^,]*\S)?")
_NEARLY_SPAN_TAG = re.compile(r"[BIMELSU][-_][^-]", re.IGNORECASE)
_BARE_SLIPS = {"b", "i", "o", "0"}


class Span(NamedTuple):
    start: int
    end: int  # one past the last word
    label: str


class Moves(NamedTuple):
    """Which moves a scheme forbids."""

    transitions: NDArray[np.bool_]  # [K from, K to]
    start: NDArray[np.bool_]  # [K]
    end: NDArray[np.bool_]  # [K]


class Roles(NamedTuple):
    """Two neighbours are in one span if they share a label, one is open and the next continues."""

    labels: NDArray[np.int64]  # [K] indices into `TagSet.labels`; -1 outside any span
    is_open: NDArray[np.bool_]  # [K]
    continues: NDArray[np.bool_]  # [K]


@lru_cache(maxsize=MAX_TAGS)
def _parse(tag: str) -> tuple[str, str]:
    """A span tag's role and label."""
    prefix, _, label = tag.partition("-")
    return _ROLES.get(prefix, "O"), label


def _spell(role: str, label: str) -> str:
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


def count_known(tags: Iterable[str], unknown: str | None) -> Counter[str]:
    """The tags less the marker of unknown ones. Unless it is given, `?` marks only among spans."""
    counts = Counter(tags)
    known = counts.copy()
    del known[unknown or UNKNOWN]
    has_spans = known.keys() - {"O"} and are_meant_as_span_tags(known)
    return known if unknown or has_spans else counts


def span_labels(tags: Iterable[str]) -> set[str]:
    return {_parse(tag)[1] for tag in tags if tag != "O"}


def find_spans(tags: Sequence[str]) -> list[Span]:
    """The spans in tags of any scheme. As in conlleval, a stray `I-` opens a span."""
    spans = []
    start, current = 0, None
    for position, tag in enumerate(tags):
        if current is None and tag == "O":
            continue
        role, label = _parse(tag)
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


def to_iob2(tags: Sequence[str]) -> list[str]:
    result = ["O"] * len(tags)
    for start, end, label in find_spans(tags):
        result[start:end] = [_spell("B", label)] + [_spell("I", label)] * (end - start - 1)
    return result


def normalise(sentences: Iterable[Sentence], unknown: str | None = None) -> list[Sentence]:
    """The sentences with span tags as IOB2, and plain labels and unknown tags as they are."""
    sentences = list(sentences)
    for sentence in sentences:
        if not isinstance(sentence, Sentence) or len(sentence.tags) != len(sentence.words):
            raise DataError(f"Expected a Sentence with words and tags, not {sentence!r:.80}.")
    counts = count_known((tag for sentence in sentences for tag in sentence.tags), unknown)
    if not are_meant_as_span_tags(counts):
        return sentences
    if slips := _find_slips(counts):
        sentence = next(s for s in sentences if not slips.keys().isdisjoint(s.tags))
        position, tag = next((i, tag) for i, tag in enumerate(sentence.tags) if tag in slips)
        raise DataError(f"{sentence.place(position)}: the tag {tag!r} {slips[tag]}")
    moves = set(pairwise(chain.from_iterable(["O", *sentence.tags] for sentence in sentences)))
    if all(to_iob2([before, tag])[1] == tag for before, tag in moves):
        return sentences
    marker = unknown or UNKNOWN
    i_may_open = any(marker in s.tags for s in sentences) and _spans_open_with_i(sentences, marker)
    return [replace(s, tags=_to_partial_iob2(s.tags, marker, i_may_open)) for s in sentences]


def _to_partial_iob2(tags: list[str], marker: str, i_may_open: bool) -> list[str]:
    """An `I-` after an unknown tag goes on with a span, unless the scheme lets it open one too."""
    if marker not in tags:
        return to_iob2(tags)
    result = to_iob2(["O" if tag == marker else tag for tag in tags])
    for position, (before, tag) in enumerate(pairwise(["O", *tags])):
        role, label = _parse(tag)
        if tag == marker or (before == marker and role in "IE"):
            result[position] = marker if tag == marker or i_may_open else _spell("I", label)
    return result


def fill_unknown(gold: Sequence[str], predicted: Sequence[str], unknown: set[int]) -> list[str]:
    """IOB2 gold tags, with the predicted ones at the unknown positions as far as they fit."""
    filled = [predicted[i] if i in unknown else tag for i, tag in enumerate(gold)]
    last_known = np.maximum.accumulate([0 if i in unknown else i for i in range(len(gold))])
    for i in sorted(unknown - {len(gold) - 1}, reverse=True):
        role, label = _parse(filled[i + 1])
        inside = _spell("B", label), _spell("I", label)
        if role == "I" and filled[i] not in inside:
            filled[i] = inside[gold[last_known[i]] in inside]
    return filled


def _spans_open_with_i(sentences: Sequence[Sentence], marker: str) -> bool:
    """Whether the scheme is IO or IOB1."""
    pairs = (pair for sentence in sentences for pair in pairwise(["O", *sentence.tags]))
    roles = Counter(_parse(tag)[0] for before, tag in pairs if before == "O" and tag != marker)
    return roles["I"] > roles["B"] + roles["S"]


def _find_slips(counts: Counter[str]) -> dict[str, str]:
    """What is wrong with each tag that would otherwise become a class of its own."""
    if not are_span_tags(counts):
        if _are_bare_but_for_slips(counts):
            return dict.fromkeys(_BARE_SLIPS, "is not B, I or O, unlike the others here.")
        advice = "is not a span tag, unlike most here. Write O, or a form like B-PER or I-PER."
        return {tag: advice for tag in counts if not _SPAN_TAG.fullmatch(tag)}
    slips = {}
    usual: dict[str, str] = {}
    for tag, _ in counts.most_common():
        label = _parse(tag)[1]
        if (spelling := usual.setdefault(label.casefold(), label)) != label:
            slips[tag] = f"differs only in case from the label {spelling!r}. Spell both alike."
    return slips


class TagSet:
    """The tags of a task in a fixed order, and what their scheme allows."""

    def __init__(
        self, tags: Iterable[str], unknown: str | None = None, has_spans: bool = False
    ) -> None:
        self.tags = list(tags)
        self.ids = {tag: index for index, tag in enumerate(self.tags)}
        if len(self.ids) != len(self.tags):
            raise ValueError(f"tags must be distinct, got {self.tags}")
        self.unknown = unknown or (None if UNKNOWN in self.ids else UNKNOWN)
        self.has_spans = has_spans or are_span_tags(self.ids)
        parsed = [_parse(tag) if self.has_spans else ("O", "") for tag in self.tags]
        self._roles = np.array([role for role, _ in parsed])
        self.labels = sorted({label for role, label in parsed if role != "O"})
        self.roles = Roles(
            np.array([-1 if role == "O" else self.labels.index(label) for role, label in parsed]),
            np.isin(self._roles, ["B", "I"]),
            np.isin(self._roles, ["I", "E"]),
        )

    @classmethod
    def from_labels(cls, labels: Sequence[str]) -> Self:
        """Someone else's list. Beside span tags, a label such as `<pad>` is outside any span."""
        parsed = {_parse(label) for label in labels if "-" in label}
        has_spans = any(role in "IE" and ("B", label) in parsed for role, label in parsed)
        return cls(labels, has_spans=has_spans)

    @classmethod
    def from_sentences(cls, sentences: Iterable[Sentence], unknown: str | None = None) -> Self:
        """The tags of training sentences, which `normalise` gave."""
        written = {tag for sentence in sentences for tag in sentence.tags}
        tags = set(count_known(written, unknown))
        if not tags:
            raise DataError("Every tag in the training data is unknown.")
        if tags != written and are_span_tags(tags):  # either role may stand only where unknown
            tags |= {_spell(role, label) for role in "BI" for label in span_labels(tags)}
        if len(tags) > MAX_TAGS:
            raise DataError(
                f"The training data has {len(tags):,} distinct tags, and the limit is "
                f"{MAX_TAGS:,}. Is data.tag_column the right column?"
            )
        return cls(sorted(tags, key=lambda tag: (tag != "O", tag)), unknown)

    def __len__(self) -> int:
        return len(self.tags)

    def is_iob2(self) -> bool:
        """Or else has no spans."""
        begins, insides = ({_spell(role, label) for label in self.labels} for role in "BI")
        return not self.has_spans or begins <= self.ids.keys() <= {"O", *begins, *insides}

    def check_comparable(self, sentences: Sequence[Sentence]) -> None:
        """Refuse gold tags of another kind than these: they come from the wrong column."""
        gold = {tag for sentence in sentences for tag in sentence.tags}
        if gold == {self.unknown}:
            raise DataError(f"{sentences[0].place()}: every tag is unknown, so none can be scored.")
        gold -= {"O", self.unknown}
        if gold - self.ids.keys() and are_span_tags(gold | {"O"}) != self.has_spans:
            sentence = next(s for s in sentences if gold.intersection(s.tags) - self.ids.keys())
            raise DataError(
                f"{sentence.place()}: the tags here are like {sorted(gold)[:3]}, but those of the "
                f"training data are like {self.tags[:3]}. Is tag_column the right column?"
            )

    def encode(self, tags: Iterable[str]) -> list[int]:
        """Ids of the tags, with IGNORE for one that is unknown or not in the set."""
        return list(map(self.ids.get, tags, repeat(IGNORE)))

    def decode(self, ids: Iterable[int]) -> list[str]:
        """Tags of the ids, leaving out IGNORE. The id of a pair of tags gives the second."""
        return [self.tags[index % len(self.tags)] for index in ids if index != IGNORE]

    def forbidden_moves(self) -> Moves:
        """The moves that would break a span. Plain labels and IO have none."""
        labels, is_open, continues = self.roles
        # A label needs its B only if it has one, and likewise its E.
        must_follow = continues & np.isin(labels, labels[self._roles == "B"])
        must_go_on = is_open & np.isin(labels, labels[self._roles == "E"])
        goes_on = is_open[:, None] & continues & (labels[:, None] == labels)
        return Moves((must_go_on[:, None] | must_follow) & ~goes_on, must_follow, must_go_on)
