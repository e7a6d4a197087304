"""Raw text to words, as offsets into the caller's own string."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Self

import regex

from neuraltag.config.section import Section
from neuraltag.sentence import Sentence

_WORD = regex.compile(
    r"""
      [A-Za-z]++(?!\S)                                  # most words, quickly
    | https?://\S*[^\s.,;:!?)\]}>"'\u201d\u2019]        # a URL, less the punctuation after it
    | [\p{Han}\p{Hiragana}\p{Katakana}]\p{M}*           # unspaced scripts go by character
    | (?:\p{Lu}\.){2,}                                  # U.S.
    | \d+(?:[.,:]\d+)+                                  # 3.14, 10,000, 12:30
    | (?<=\w)(?&clitic)
    | (?:(?<!\w)[@\#])? (?&letter)+ (?:(?!(?&clitic))['\u2019](?&letter)+)*   # @ann, O'Brien
    | \.{2,} | -{2,}
    | (?=\S)\X                                          # any other symbol, with its modifiers
    (?(DEFINE)
        (?<clitic> (?i: n['\u2019]t | ['\u2019](?:s|m|d|re|ve|ll) ) (?!\w) )
        (?<letter> (?!(?<=\w)(?&clitic)) [[\w\xad]--[\p{Han}\p{Hiragana}\p{Katakana}]] )
    )
    """,
    regex.VERBOSE | regex.VERSION1,
)


class Splitter(Section):
    """How a model's raw text is split. Its fields are saved with the model."""

    @classmethod
    def fit(cls, sentences: Sequence[Sentence]) -> Self:
        """The splitter that best matches these training sentences."""
        return cls()

    def split(self, text: str) -> list[list[tuple[int, int]]]:
        """For each sentence, the (start, end) of each word."""
        return [words] if (words := split_words(text)) else []


def split_words(text: str) -> list[tuple[int, int]]:
    """The (start, end) of each word. Only white space is left out."""
    return [match.span() for match in _WORD.finditer(text)]


def join_words(words: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
    """The words with spaces between them, and the (start, end) of each."""
    starts = accumulate((len(word) + 1 for word in words), initial=0)
    return " ".join(words), [(start, following - 1) for start, following in pairwise(starts)]
