"""From a text to its sentences."""

import re
from math import inf

import regex

from neuraltag.text.habits import Habits
from neuraltag.text.words import is_abbreviation

STOPS = ".!?\u2026\u0589\u061f\u06d4\u0964\u0965\u1362\u104b\u17d4"  # a space follows these
WIDE_STOPS = "\u3002\uff01\uff1f\uff61"
NARROWEST, WIDEST = 40, 120  # characters in the lines of a text that was wrapped to fit a page

_BREAKS = "\n\r\v\f\x85\u2028\u2029"
_CLOSERS = r")\]}\xbb\u201d\u300d\u300f\uff09"
_POSSIBLE_END = re.compile(
    rf"""[{STOPS}{WIDE_STOPS}{_BREAKS}] (?:
        (?<=[{STOPS}]) (?: [ \xa0]?[{_CLOSERS}] | ["'\u2019\u201c\xab] )* (?=\s)
      | (?<=[{WIDE_STOPS}]) [{WIDE_STOPS}{_CLOSERS}\u2019]*
      | (?<=[{_BREAKS}])
    ) \s*""",
    re.VERBOSE,
)
_GOES_ON = frozenset(f"{STOPS},;:)]")
_last_word = regex.compile(r"[\w.]{0,20}", regex.REVERSE).match
_first_word = regex.compile(r"\w{0,20}+\.?").match


class SentenceCutter:
    def __init__(self, habits: Habits) -> None:
        self._stops, self._capitals = habits.stops, habits.capitals
        self._abbreviations = frozenset(habits.abbreviations)
        self._openers = frozenset(habits.openers)

    def __call__(self, text: str) -> list[int]:
        """Where each sentence starts, and where the last ends. One may be only white space."""
        bounds, line, wrapped = [0], 0, None
        for match in _POSSIBLE_END.finditer(text):
            mark, end = match.span()
            if end == len(text):
                break
            ends = False
            if not match[0].isprintable() and (breaks := len(f"{match[0]}.".splitlines()) - 1):
                wrapped = wrapped or _shortest_wrapped_line(text)
                # Lower case after a break shows wrapping, but not after a stop or among long lines.
                may_wrap = self._capitals and wrapped < inf and text[mark] in _BREAKS
                goes_on = mark - line >= wrapped or (may_wrap and text[end].islower())
                ends = breaks > 1 or not goes_on
                line = end
            if ends or self._is_stop(text, bounds[-1], mark, end):
                bounds.append(end)
        return [*bounds, len(text)]

    def _is_stop(self, text: str, start: int, mark: int, end: int) -> bool:
        """Whether the mark ends the sentence that began at `start`, given what stands at `end`."""
        stop, following = text[mark], text[end]
        if not self._stops or stop in _BREAKS or following in _GOES_ON:
            return False
        if following.islower() and stop not in WIDE_STOPS:
            trails_off = text.endswith(("..", "\u2026"), 0, mark + 1)
            if self._capitals or trails_off or not text[mark + 1].isspace():
                return False
        if stop != ".":
            return True
        stem = _last_word(text, start, mark)[0]
        if is_abbreviation(stem, self._abbreviations):
            return _first_word(text, end)[0] in self._openers
        return not (stem.isdecimal() and start + len(stem) == mark)  # the number of a list's item


def _shortest_wrapped_line(text: str) -> float:
    """A line that nearly fills the page was broken for want of room, perhaps inside a name."""
    lengths = sorted(len(line) for line in text.splitlines() if line)
    width = lengths[len(lengths) * 9 // 10]  # a table or a URL may stick out
    return max(NARROWEST, 0.75 * width) if width <= WIDEST else inf
