"""What can be read off a word alone, in any script."""

import unicodedata
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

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


@lru_cache(maxsize=2**14)
def _collapse(classes: str) -> str:
    return "".join(map(itemgetter(0), groupby(classes)))


def spell(attribute: str, words: list[str], lowered: list[str]) -> list[str]:
    """Each word's value of one of the attributes in `config.templates.SPELLING`."""
    match attribute:
        case "bias":
            return [""] * len(words)
        case "word":
            return words
        case "lower":
            return lowered
        case "shape":
            return list(map(shape, words))
    size = int(attribute[-1])
    part = slice(size) if attribute.startswith("prefix") else slice(-size, None)
    return list(map(itemgetter(part), lowered))
