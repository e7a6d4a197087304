"""Labels that training has too little of."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from neuraltag.sentence import Sentence
from neuraltag.tags import TagSet, find_spans

RARE = 5  # a label with fewer examples than this

Located = tuple[str, str]  # a place, and a message


def count_labels(sentences: Sequence[Sentence], tagset: TagSet) -> Counter[str]:
    """Of spans or, for plain labels, of words."""
    if tagset.has_spans:
        return Counter(span.label for sentence in sentences for span in find_spans(sentence.tags))
    counts = Counter(chain.from_iterable(sentence.tags for sentence in sentences))
    del counts[tagset.unknown or ""]
    return counts


def find_rare(sentences: Sequence[Sentence], tagset: TagSet) -> Iterator[Located]:
    """Each example of a rare label, the rarest first."""
    rare = {label: n for label, n in count_labels(sentences, tagset).items() if n < RARE}
    if tagset.has_spans:
        spans = ((s, span) for s in sentences for span in find_spans(s.tags))
        found = [(label, s.place(start)) for s, (start, _, label) in spans if label in rare]
    else:
        found = _places_of(set(rare), sentences)
    for label, place in sorted(found, key=lambda pair: rare[pair[0]]):
        yield place, f"{label!r} x {rare[label]}"


def find_unseen(
    sentences: Sequence[Sentence], seen: Collection[str], unknown: str | None
) -> Iterator[Located]:
    """By tag, since a model cannot give an `I-LST` that it never saw, though it saw `B-LST`."""
    tags = set(chain.from_iterable(sentence.tags for sentence in sentences))
    found = _places_of(tags.difference(seen, [unknown]), sentences)
    counts = Counter(tag for tag, _ in found)
    for tag, place in sorted(found, key=lambda pair: -counts[pair[0]]):
        yield place, f"{tag!r} x {counts[tag]:,}"


def _places_of(tags: set[str], sentences: Sequence[Sentence]) -> list[tuple[str, str]]:
    holders = (sentence for sentence in sentences if not tags.isdisjoint(sentence.tags))
    return [(tag, s.place(i)) for s in holders for i, tag in enumerate(s.tags) if tag in tags]
