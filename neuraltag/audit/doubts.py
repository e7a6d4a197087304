"""The sentences whose labels a model finds least likely."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from neuraltag.audit.marking import continuations, mark
from neuraltag.sentence import Sentence
from neuraltag.tags import IGNORE

if TYPE_CHECKING:
    from neuraltag.tagger import Tagger

CONTEXT = 4  # words shown on each side


@dataclass(frozen=True)
class Doubt:
    """A sentence that the model would tag otherwise, and the word where it disagrees most."""

    sentence: Sentence
    suggested: list[str]
    position: int
    probability: float  # of that word's given tag
    has_spans: bool

    @property
    def place(self) -> str:
        return self.sentence.place(self.position)

    def excerpts(self) -> list[str]:
        """The words around that one: as they are labelled, and as the model would label them."""
        words, versions = self.sentence.words, (self.sentence.tags, self.suggested)
        start, end = max(self.position - CONTEXT, 0), self.position + CONTEXT + 1
        inside = {i for tags in versions if self.has_spans for i in continuations(tags)}
        while start in inside:
            start -= 1
        while end in inside:
            end += 1
        return [mark(words[start:end], tags[start:end], self.has_spans) for tags in versions]

    def to_dict(self) -> dict[str, Any]:
        given = {"words": self.sentence.words, "tags": self.sentence.tags}
        own = {name: getattr(self, name) for name in ("place", "position", "probability")}
        return own | given | {"suggested": self.suggested}


def rank_doubts(tagger: "Tagger", sentences: Sequence[Sentence]) -> list[Doubt]:
    """By the least likely tag of each sentence, which ranks better than the whole path does.

    A tag that is unknown, or that the model does not have, gives no ground for doubt.
    """
    tagset, doubts = tagger.tagset, []
    for indices, decoded in tagger.decode(sentences):
        for index, best, marginals in zip(indices, decoded.tags, decoded.marginals(), strict=True):
            sentence = sentences[index]
            disputed = [
                (float(marginals[position, tag]), position)
                for position, tag in enumerate(tagset.encode(sentence.tags))
                if tag != IGNORE and sentence.tags[position] != best[position]
            ]
            if disputed:
                probability, position = min(disputed)
                doubts.append(Doubt(sentence, best, position, probability, tagset.has_spans))
    return sorted(doubts, key=attrgetter("probability"))
