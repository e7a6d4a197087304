"""All the checks, over several files."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from neuraltag.analysis.sources import reading_options
from neuraltag.audit.conflicts import find_conflicts
from neuraltag.audit.doubts import Doubt, rank_doubts
from neuraltag.audit.labels import RARE, count_labels, find_rare, find_unseen
from neuraltag.audit.repeats import find_repeats
from neuraltag.data import table
from neuraltag.data.reading import Reading, examine
from neuraltag.errors import DataError
from neuraltag.sentence import collector_paused
from neuraltag.tags import TagSet

if TYPE_CHECKING:
    from neuraltag.tagger import Tagger

KINDS = {
    **table.KINDS,
    "leaked": "Sentences that are also in the training file",
    "shared": "Sentences shared between other files",
    "duplicate": "Duplicate sentences",
    "unseen": "Words whose tag is not in the training file",
    "untrained": "Words whose tag the model lacks",
    "rare": f"Labels with under {RARE} examples in the training file",
    "conflict": "Phrases labelled otherwise than elsewhere",
}


class Note(NamedTuple):
    kind: str  # one of KINDS
    file: int
    place: str
    message: str


class Profile(NamedTuple):
    """What a file holds."""

    path: str
    summary: str  # how it was read
    sizes: dict[str, int]
    labels: Counter[str]  # of spans or, for plain labels, of words


@dataclass(frozen=True, repr=False)
class Report:
    files: list[Profile]  # the training file is first
    findings: list[Note]  # of each kind, the more serious are first
    doubts: list[Doubt] | None  # None without a model

    def to_dict(self) -> dict[str, Any]:
        result: dict[str, Any] = {"files": [file._asdict() for file in self.files]}
        paths = [file.path for file in self.files]
        result["findings"] = [note._asdict() | {"file": paths[note.file]} for note in self.findings]
        if self.doubts is not None:
            result["doubts"] = [doubt.to_dict() for doubt in self.doubts]
        return result

    def __repr__(self) -> str:
        return f"Report({dict(Counter(note.kind for note in self.findings))})"


def check(
    *files: str | PathLike[str],
    model: "Tagger | None" = None,
    split: str | None = None,
    **options: Any,
) -> Report:
    """Audit annotated files, and with a model rank likely mistakes. The options are `read`'s.

    The training file is the first with `train` in its name, or else in its path, or else the first.
    """
    if not files:
        raise DataError("Give at least one file to check.")
    checked, paths = reading_options(options, model), sorted(map(str, files), key=_unlike_training)
    with collector_paused():
        examined = (examine(path, checked, split) for path in paths)
        readings = list({each.path: each for each in examined}.values())  # seq.in and seq.out once
        tagset = TagSet.from_sentences(readings[0].sentences, checked.unknown_tag)
        for reading in readings:
            (model.tagset if model else tagset).check_comparable(reading.sentences)
        profiles = [_profile(reading, tagset) for reading in readings]
        findings = list(_find(readings, tagset, model))
    everything = [sentence for reading in readings for sentence in reading.sentences]
    return Report(profiles, findings, rank_doubts(model, everything) if model else None)


def _unlike_training(path: str) -> tuple[bool, bool]:
    return "train" not in Path(path).name.lower(), "train" not in path.lower()


def _profile(reading: Reading, tagset: TagSet) -> Profile:
    sentences, labels = reading.sentences, count_labels(reading.sentences, tagset)
    sizes = {
        "documents": len({sentence.document for sentence in sentences}),
        "sentences": len(sentences),
        "words": sum(len(sentence.words) for sentence in sentences),
        "longest sentence": max(len(sentence.words) for sentence in sentences),
        "unknown tags": sum(sentence.tags.count(tagset.unknown or "") for sentence in sentences),
        "labels": len(labels),
    }
    sizes |= {"spans": labels.total()} if tagset.has_spans else {}
    return Profile(reading.path, reading.summary, sizes, labels)


def _find(readings: Sequence[Reading], tagset: TagSet, model: "Tagger | None") -> Iterator[Note]:
    known = {"unseen": tagset.ids} | ({"untrained": model.tagset.ids} if model else {})
    for file, reading in enumerate(readings):
        yield from (Note(kind, file, place, message) for kind, place, message in reading.findings)
        for kind, seen in known.items():
            for found in find_unseen(reading.sentences, seen, tagset.unknown):
                yield Note(kind, file, *found)
    yield from (Note("rare", 0, *found) for found in find_rare(readings[0].sentences, tagset))
    for file, other, place, message in find_repeats([reading.sentences for reading in readings]):
        kind = "duplicate" if other == file else "shared" if other else "leaked"
        yield Note(kind, file, place, message)
    placed = [(file, s) for file, reading in enumerate(readings) for s in reading.sentences]
    for index, position, message in find_conflicts([s for _, s in placed], tagset):
        file, sentence = placed[index]
        yield Note("conflict", file, sentence.place(position), message)
