"""Sentences that occur more than once."""

from collections.abc import Iterator, Sequence

from neuraltag.sentence import Sentence


def find_repeats(files: Sequence[Sequence[Sentence]]) -> Iterator[tuple[int, int, str, str]]:
    """For each repeat: the index of its file, that of the earlier copy's, a place and a message.

    A sentence may be both a duplicate within its file, and shared with an earlier file.
    """
    earlier: dict[tuple[str, ...], tuple[int, Sentence]] = {}
    for index, sentences in enumerate(files):
        own: dict[tuple[str, ...], tuple[int, Sentence]] = {}
        found = []
        for sentence in sentences:
            words = tuple(sentence.words)
            found += [(*seen[words], sentence) for seen in (earlier, own) if words in seen]
            own.setdefault(words, (index, sentence))
        earlier.update({words: first for words, first in own.items() if words not in earlier})
        # Copies that disagree matter most, and then long ones, which are no coincidence.
        found.sort(key=lambda pair: (pair[1].tags == pair[2].tags, -len(pair[2].words)))
        for file, first, repeat in found:
            how = "" if first.tags == repeat.tags else ", with other tags"
            yield index, file, repeat.place(), f"{_start(repeat)!r} is also in {first.place()}{how}"


def _start(sentence: Sentence) -> str:
    return " ".join(sentence.words[:8]) + " ..." * (len(sentence.words) > 8)
