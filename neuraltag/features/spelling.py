"""What can be read off a word alone, in any script."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

import numpy as np

from neuraltag.features.vocabulary import Slices

_CLASSES = {"Lu": "X", "Lt": "X", "Ll": "x", "Lm": "o", "Lo": "o", "Nd": "d", "Nl": "d", "No": "d"}


class _CharacterClasses(dict[int, str]):
    def __missing__(self, code: int) -> str:
        category = unicodedata.category(chr(code))
        self[code] = "" if category[0] == "M" else _CLASSES.get(category, chr(code))
        return self[code]


_classes = _CharacterClasses()


def shape(word: str) -> str:
    """`Xx` for Oslo and `d.d` for 3.14. A run of letters that have no case is `o`."""
    classes = word.translate(_classes)
    return _collapse(classes) if len(classes) < 40 else _collapse.__wrapped__(classes)


def outline(word: str) -> str:
    """A coarser shape: each kind of character once, with all punctuation but hyphens as a dot."""
    return _kinds(shape(word)[:40])


@lru_cache(maxsize=2**14)
def _kinds(form: str) -> str:
    return "".join(dict.fromkeys(kind if kind in "Xxod-" else "." for kind in form))


@lru_cache(maxsize=2**14)
def _collapse(classes: str) -> str:
    return "".join(map(itemgetter(0), groupby(classes)))


def spell(attributes: Iterable[str], words: list[str]) -> Iterator[Slices]:
    """The words' values of each attribute, as `config.templates.SPELLING` names them."""
    lowered = Slices.of(list(map(str.lower, words)))
    starts, ends = lowered.starts, lowered.ends
    for attribute in attributes:
        match attribute.rstrip("123456789"):
            case "bias":
                yield lowered._replace(ends=starts)
            case "word":
                yield Slices.of(words)
            case "lower":
                yield lowered
            case "shape":
                yield Slices.of(list(map(shape, words)))
            case "prefix":
                yield lowered._replace(ends=np.minimum(starts + int(attribute[-1]), ends))
            case "suffix":
                yield lowered._replace(starts=np.maximum(ends - int(attribute[-1]), starts))
