"""A task's tags as numbers, for the models."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from neuraltag.errors import DataError
from neuraltag.sentence import Sentence
from neuraltag.tags.partial import count_known
from neuraltag.tags.spans import UNKNOWN, are_span_tags, parse, span_labels, spell
from neuraltag.tags.spelling import respell_labels

IGNORE = -100  # the tag id of a position that is left out, as in torch and transformers

MANY_TAGS = 100  # so many in a file, with none that a model knows, are no chance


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


class TagSet:
    """The tags of a task in a fixed order, and what their scheme allows.

    `meanings` has the span tag that each tag stands for, where that is not the tag itself.
    """

    def __init__(
        self, tags: Iterable[str], unknown: str | None = None, meanings: Sequence[str] = ()
    ) -> None:
        self.tags = list(tags)
        self.ids = {tag: index for index, tag in enumerate(self.tags)}
        if len(self.ids) != len(self.tags):
            raise ValueError(f"tags must be distinct, got {self.tags}")
        self.unknown = unknown or (None if UNKNOWN in self.ids else UNKNOWN)
        self.has_spans = bool(meanings) or are_span_tags(self.ids)
        parsed = [parse(tag if self.has_spans else "O") for tag in meanings or self.tags]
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
        return cls(labels, meanings=[tag or "O" for tag in respell_labels(labels) or ()])

    @classmethod
    def from_sentences(cls, sentences: Iterable[Sentence], unknown: str | None = None) -> Self:
        """The tags of training sentences, which `normalise` gave."""
        written = {tag for sentence in sentences for tag in sentence.tags}
        tags = set(count_known(written, unknown))
        if not tags:
            raise DataError("Every tag in the training data is unknown.")
        if tags != written and are_span_tags(tags):  # either role may stand only where unknown
            tags |= {spell(role, label) for role in "BI" for label in span_labels(tags)}
        return cls(sorted(tags, key=lambda tag: (tag != "O", tag)), unknown)

    def __len__(self) -> int:
        return len(self.tags)

    def is_iob2(self) -> bool:
        """Whether its span tags are IOB2. True too if it has only plain labels."""
        begins, insides = ({spell(role, label) for label in self.labels} for role in "BI")
        return not self.has_spans or begins <= self.ids.keys() <= {"O", *begins, *insides}

    def check_comparable(self, sentences: Sequence[Sentence]) -> None:
        """Refuse gold tags of another task: they come from the wrong column, or the wrong file."""
        gold = Counter(tag for sentence in sentences for tag in sentence.tags)
        if gold.keys() == {self.unknown}:
            raise DataError(f"{sentences[0].place()}: every tag is unknown, so none can be scored.")
        del gold["O"], gold[self.unknown or "O"]
        unseen = gold.keys() - self.ids.keys()
        shares_none = unseen == gold.keys() and gold.total() >= MANY_TAGS
        if unseen and (shares_none or are_span_tags({*gold, "O"}) != self.has_spans):
            sentence = next(s for s in sentences if unseen.intersection(s.tags))
            raise DataError(
                f"{sentence.place()}: the tags here are like {sorted(gold)[:3]}, but those of the "
                f"training data are like {self.tags[:3]}. Is this file for the same task, and is "
                "tag_column the right column?"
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
