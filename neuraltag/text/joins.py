"""Which symbols a corpus keeps with their neighbours, found from the shapes of its words.

`well-known` has the shape `a-a`. Each shape is put to a vote: how often it stands inside one word,
against how often it is spread over several.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain

import regex

from neuraltag.sentence import Sentence
from neuraltag.text.habits import DEFAULT
from neuraltag.text.scripts import LETTER
from neuraltag.text.words import ADDRESS, straighten

# Where the data keeps no spaces, `a - b` may have been a dash. These are the shares of such cases
# that are taken to have had no space.
OFTEN, SELDOM = 0.5, 0.05

_SYMBOL = r"[\p{P}\p{Sc}\p{Sm}^`\xb0--_]"
_RUN = regex.compile(
    rf"""{ADDRESS} | (?<digits> \d++ ) | (?<letters> (?!\p{{M}}) [{LETTER}--\d]++ )
      | (?<symbol> {_SYMBOL} ) | .""",
    regex.VERBOSE | regex.VERSION1 | regex.DOTALL,
)
_JOIN = regex.compile(
    r"[a0][^a0x][a0] | [a0][^a0x.,!?]$ | ^[^a0x.,][a0] | [^a0x]{2}", regex.VERBOSE
)


class Shapes:
    """Sentences as one string of shapes. An x stands for what has no say, as a URL or a clitic.

    Between two words stands a space if there was one, and else a tab.
    """

    def __init__(
        self, sentences: Sequence[Sentence], words: Iterable[str], clitics: Collection[str]
    ) -> None:
        shapes = {w: "x" if straighten(w).lower() in clitics else _shape(w) for w in words}
        self._distinct, self._sentences = set(shapes.values()), len(sentences)
        self._has_spaces = all(sentence.spaces for sentence in sentences)
        self._text = " ".join(["", *(self._line(s, shapes) for s in sentences), ""])

    def joins(self) -> tuple[str, ...]:
        seen = (_JOIN.findall(shape, overlapped=True) for shape in self._distinct)
        return tuple(sorted(filter(self._wins, {*DEFAULT.joins, *chain.from_iterable(seen)})))

    def are_chunks(self) -> bool:
        """Whether words were split at white space alone."""
        inside, apart = map(sum, zip(*(self._votes(f"a{mark}") for mark in ",.!?"), strict=True))
        inside -= self._text.count("a.\t")  # abbreviations
        return bool(inside > max(apart, self._sentences / 5))

    def _line(self, sentence: Sentence, shapes: dict[str, str]) -> str:
        own = map(shapes.__getitem__, sentence.words)
        if not self._has_spaces or sentence.spaces is None:
            return "\t".join(own)
        gaps = map("\t ".__getitem__, sentence.spaces[:])
        return "".join(chain.from_iterable(zip(own, gaps, strict=True)))

    def _wins(self, join: str) -> bool:
        """A default holds until a few cases speak against it; any other join needs a few for it."""
        inside, apart = self._votes(join)
        if join not in DEFAULT.joins:
            return inside > 1 + apart * (1 if self._has_spaces else OFTEN)
        if join == "a'a" and self._votes("a'")[0] > inside:
            return False  # elision, as in l' eau
        is_mostly_spaced = len(join) == 3 and join[1] not in "-/"  # as in May 5, 1990
        share = 1 if self._has_spaces else SELDOM if is_mostly_spaced else OFTEN
        return inside > (apart - 3) * share

    def _votes(self, join: str) -> tuple[int, int]:
        """How often the shape stands inside one word, and how often it is spread over several."""
        count = self._text.count
        apart = count("\t".join(join))
        if len(join) == 2 and join[0] in "a0":
            return count(f"{join} ") + count(f"{join}\t"), apart
        if join[1] in "a0":
            return count(f" {join}") + count(f"\t{join}"), apart
        return count(join), apart


def _shape(word: str) -> str:
    if word.isascii() and word.isalpha():
        return "a"
    return "".join(
        {"digits": "0", "letters": "a", "symbol": run[0]}.get(run.lastgroup, "x")
        for run in _RUN.finditer(straighten(word.strip()))
    )
