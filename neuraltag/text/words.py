"""From a chunk, which is all that stands between two spaces, to its words."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

import regex

from neuraltag.text.habits import Habits
from neuraltag.text.scripts import CHARACTER, LETTER, UNSPACED
from neuraltag.text.segmenting import Segmenter, characters

MOST_PIECES = 7  # that one exception may stand for

_IN_URL = rf"[^\s<>\x22\u201c\u201d\u3001-\u303f\uff00-\uff65[{UNSPACED}]]"
# A link with no scheme is in lower case, unlike the names in Booking.com/Expedia.
_DOMAINS = "com|org|net|edu|gov|info|io|co|ly|gl|me|be|tv|uk|de|fr|it|es|nl|ru"
_BARE_HOST = rf"(?: [-a-z0-9]{{1,63}}+ \. ){{1,4}}+ (?: {_DOMAINS} ) /"
ADDRESS = rf"""(?:
    (?: (?i: https?:// | ftp:// | www\. ) | {_BARE_HOST} )
    {_IN_URL}* [{_IN_URL}--[.,;:!?)\]}}'\u2026]]
  | [a-zA-Z0-9] [-.+_a-zA-Z0-9]{{0,63}}+ @ [-a-zA-Z0-9]{{1,63}}+ (?: \.[-a-zA-Z0-9]++ )++
)"""
_INITIALS = r"(?: \p{Lu} | (?: \p{L}{1,2}\. ){1,6} \p{L}{1,2} )"  # J. and U.S., less the last dot
_EMOTICON = r"(?: [:;=] [-']? (?: [()]++ | [DPpO/] ) | <3++ | [-^T]_++[-^T] ) (?= [.,!?]{0,3}$ )"
_MISSING_SPACE = r"(?<=\p{Ll}) \. \p{Lu}\p{Ll}"  # as in Oslo.Then
_SIDES = {"a": r"[\p{L}\p{M}_]", "0": r"\d"}
_is_initials = regex.compile(_INITIALS, regex.VERBOSE).fullmatch


def is_abbreviation(stem: str, listed: frozenset[str]) -> bool:
    if stem.isdecimal():
        return len(stem) <= 2 and "0" in listed
    if len(stem) == 1 or "." in stem:
        return bool(_is_initials(stem))
    return stem in listed or stem.lower() in listed


def straighten(text: str) -> str:
    """The same length of text, with one kind of apostrophe."""
    return text.replace("\u2019", "'")


class WordCutter:
    def __init__(self, habits: Habits) -> None:
        self._unit, self._dotted = habits.unit, habits.dotted
        self._abbreviations = frozenset(habits.abbreviations)
        self._exceptions = {entry.replace(" ", ""): entry.split() for entry in habits.exceptions}
        self._segment = Segmenter(habits.lexicon)
        self._find = _word_pattern(habits).finditer

    def __call__(self, chunk: str) -> list[str]:
        if self._unit != "word":
            return characters(chunk) if self._unit == "character" else [chunk]
        if chunk.isascii() and chunk.isalnum():  # most chunks, quickly
            return self._exceptions.get(chunk) or [chunk]
        plain = straighten(chunk)
        words = self._pieces(plain)
        if self._exceptions:
            words = list(self._with_exceptions(words))
        if plain != chunk:
            return [chunk[a:b] for a, b in pairwise(accumulate(map(len, words), initial=0))]
        return words

    def _pieces(self, chunk: str) -> list[str]:
        pieces: list[str] = []
        for match in self._find(chunk):
            piece = match[0]
            if match.lastgroup == "unspaced":
                pieces += self._segment(piece)
            elif piece in (".", "..") and pieces and self._keeps_dot(pieces[-1]):
                pieces[-1:] = pieces[-1] + ".", *piece[1:]
            else:
                pieces.append(piece)
        return pieces

    def _keeps_dot(self, stem: str) -> bool:
        return self._dotted and is_abbreviation(stem, self._abbreviations)

    def _with_exceptions(self, pieces: list[str]) -> Iterator[str]:
        """The longest exceptions, from the left, in place of the pieces that spell them."""
        start = 0
        while start < len(pieces):
            words, stop = pieces[start : start + 1], start + 1
            for end, text in enumerate(accumulate(pieces[start : start + MOST_PIECES]), start + 1):
                if text in self._exceptions:
                    words, stop = self._exceptions[text], end
            yield from words
            start = stop


def _word_pattern(habits: Habits) -> regex.Pattern:
    """Letters with the symbols that the habits join to them, or else symbols alone."""
    inner, before, after, following = (list[str]() for _ in range(4))
    for join in habits.joins:
        first, second, *third = (_SIDES.get(c) or regex.escape(c) for c in join)
        if third:
            inner.append(rf"(?<={first}) {second} (?={third[0]})")
        elif join[1] in _SIDES:
            before.append(rf"{first} (?={second})")
        else:
            (after if join[0] in _SIDES else following).append(rf"(?<={first}) {second}")
    clitic = rf"(?i: {_either(map(regex.escape, habits.clitics))} ) (?!{LETTER})"
    letters = rf"(?: {LETTER}+? (?={clitic}) | {LETTER}++ )"
    return regex.compile(
        rf"""
          {ADDRESS} | {_either([_EMOTICON] if ":)" in habits.joins else [])} | {clitic}
        | (?: (?<!{LETTER}) {_either(before)} )?+ {letters}
          (?: (?! {clitic} | {_MISSING_SPACE} ) {_either(inner)} {letters} )*+
          (?: (?!{clitic}) {_either(after)} )?+
        | (?<unspaced> (?: {UNSPACED} \p{{M}}*+ )++ )
        | {CHARACTER} (?: {_either(following)} \p{{M}}*+ )*+
        """,
        regex.VERBOSE | regex.VERSION1,
    )


def _either(patterns: Iterable[str]) -> str:
    return f"(?: {' | '.join(patterns) or '(?!)'} )"
