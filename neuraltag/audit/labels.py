"""Labels that training has too little of."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from neuraltag.sentence import Sentence
from neuraltag.tags import TagSet, find_spans

RARE = 5  # a label with fewer examples than this

Located = tuple[str, str]  # a place, and a message


def count_labels(sentences: Sequence[Sentence], tagset: TagSet) -> Counter[str]:
    """Of spans or, for plain labels, of words."""
    return Counter(label for label, _, _ in _labels(sentences, tagset))


def find_rare(sentences: Sequence[Sentence], tagset: TagSet) -> Iterator[Located]:
    counts = count_labels(sentences, tagset)
    rare = [found for found in _labels(sentences, tagset) if counts[found[0]] < RARE]
    for label, sentence, position in sorted(rare, key=lambda found: counts[found[0]]):
        yield sentence.place(position), f"{label!r} x {counts[label]}"


def find_unseen(
    sentences: Sequence[Sentence], seen: Collection[str], unknown: str | None
) -> Iterator[Located]:
    """By tag, since a model cannot give an `I-LST` that it never saw, though it saw `B-LST`."""
    unseen = [found for found in _tags(sentences, unknown) if found[0] not in seen]
    counts = Counter(tag for tag, _, _ in unseen)
    for tag, sentence, position in sorted(unseen, key=lambda found: -counts[found[0]]):
        yield sentence.place(position), f"{tag!r} x {counts[tag]:,}"


def _labels(sentences: Sequence[Sentence], tagset: TagSet) -> Iterator[tuple[str, Sentence, int]]:
    if not tagset.has_spans:
        return _tags(sentences, tagset.unknown)
    return ((span.label, s, span.start) for s in sentences for span in find_spans(s.tags))


def _tags(
    sentences: Sequence[Sentence], unknown: str | None
) -> Iterator[tuple[str, Sentence, int]]:
    return ((tag, s, i) for s in sentences for i, tag in enumerate(s.tags) if tag != unknown)
