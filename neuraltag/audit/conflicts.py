"""Phrases that are labelled one way here and another way there."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Any

from neuraltag.audit.marking import continuations, mark
from neuraltag.sentence import Sentence
from neuraltag.tags import TagSet, find_spans
from neuraltag.tags.partial import is_settled

Strings = tuple[str, ...]
Mention = tuple[Strings, Strings, int, int]  # words, their tags, the sentence, the position

Conflict = tuple[int, int, str]  # the sentence, the position, and a message


def find_conflicts(sentences: Sequence[Sentence], tagset: TagSet) -> list[Conflict]:
    """Each place where a phrase lacks its commonest labelling, the most lopsided first."""
    mentions = _phrases if tagset.has_spans else _words_in_context
    counts = Counter((words, tags) for words, tags, _, _ in mentions(sentences, tagset.unknown))
    ways = Counter(words for words, _ in counts)
    disputed: dict[Strings, dict[Strings, list[tuple[int, int]]]] = defaultdict(dict)
    for words, tags, index, position in mentions(sentences, tagset.unknown):
        if ways[words] > 1:
            disputed[words].setdefault(tags, []).append((index, position))

    conflicts: list[tuple[float, Conflict]] = []
    for words, labellings in disputed.items():
        (usual, many), *others = sorted(labellings.items(), key=lambda item: -len(item[1]))
        example = sentences[many[0][0]].place(many[0][1])
        for tags, few in others:
            here, there = _show(words, tags, tagset), _show(words, usual, tagset)
            message = f"{here} x {len(few):,}, but {there} x {len(many):,}, as in {example}"
            conflicts += [(len(few) / len(many), (*place, message)) for place in few]
    return [conflict for _, conflict in sorted(conflicts, key=itemgetter(0))]


def _phrases(sentences: Sequence[Sentence], unknown: str | None) -> Iterator[Mention]:
    """Wherever the words of some span stand, except as a part of a longer span."""
    trie: dict[str | None, Any] = {}  # None leads to the phrase that ends at a node
    for sentence in sentences:
        for start, end, _ in find_spans(sentence.tags):
            node = trie
            for word in sentence.words[start:end]:
                node = node.setdefault(word, {})
            node[None] = tuple(sentence.words[start:end])

    for index, sentence in enumerate(sentences):
        words, tags, inside = sentence.words, sentence.tags, continuations(sentence.tags)
        for start in range(len(words)):
            node, end = trie, start
            while start not in inside and end < len(words) and words[end] in node:
                node, end = node[words[end]], end + 1
                if None in node and end not in inside and is_settled((start, end), tags, unknown):
                    yield node[None], tuple(tags[start:end]), index, start


def _words_in_context(sentences: Sequence[Sentence], unknown: str | None) -> Iterator[Mention]:
    """A word may rightly have several plain labels, but seldom between the same two words."""
    for index, sentence in enumerate(sentences):
        padded = ("", *sentence.words, "")
        for position, tag in enumerate(sentence.tags):
            if tag != unknown:
                yield padded[position : position + 3], (tag,), index, position


def _show(words: Strings, tags: Strings, tagset: TagSet) -> str:
    if tagset.has_spans:
        return repr(mark(words, tags, True))
    before, word, after = words
    return repr(f"{before} {mark([word], tags, False)} {after}".strip())
