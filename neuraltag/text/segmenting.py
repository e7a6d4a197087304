"""Words in scripts that put no space between them, such as Chinese, Japanese and Thai."""

from collections import Counter
from collections.abc import Mapping
from functools import cache
from math import inf, log

import regex

from neuraltag.text.scripts import CHARACTER

LONGEST = 16  # characters in a word
SMOOTHING = 1000  # characters
DISCOUNT = 0.5  # off each word's count

characters = regex.compile(CHARACTER, regex.VERSION1).findall


class Segmenter:
    """Finds the likeliest words under a unigram model.

    Names are mostly new words, so any stretch may be a word: it is as likely as its length is in
    the lexicon, times how likely each of its characters is at the start, middle or end of a word.
    """

    def __init__(self, lexicon: Mapping[str, int]) -> None:
        spelt = [[letter[0] for letter in characters(word)] for word in lexicon]  # less accents
        self._lengths = Counter(map(len, spelt))
        self._longest = min(max(self._lengths, default=1), LONGEST)
        self._counts = {word: count - DISCOUNT for word, count in lexicon.items()}
        self._total = sum(lexicon.values()) + len(lexicon)
        alone, first, inner, last = self._places = [Counter[str]() for _ in range(4)]
        for letters in spelt:
            if len(letters) == 1:
                alone.update(letters)
            else:
                first.update(letters[:1])
                inner.update(letters[1:-1])
                last.update(letters[-1:])
        self._sizes = [place.total() for place in self._places]
        self._shares = cache(self._shares_of)

    def __call__(self, run: str) -> list[str]:
        letters: list[str] = characters(run)
        if self._longest == 1:
            return letters
        shares = [self._shares(letter[0]) for letter in letters]
        # best[end] = max over start of best[start] + log P(letters[start:end])
        best, starts = [0.0] + [-inf] * len(letters), [0] * (len(letters) + 1)
        for start, (alone, stem, _, _) in enumerate(shares):
            word = ""
            for end in range(start + 1, min(start + self._longest, len(letters)) + 1):
                word += letters[end - 1]
                spelling = alone
                if end > start + 1:
                    _, _, inner, last = shares[end - 1]
                    spelling, stem = stem * last, stem * inner
                count = self._counts.get(word, 0) + spelling * (self._lengths[end - start] + 1)
                if (score := best[start] + log(count / self._total)) > best[end]:
                    best[end], starts[end] = score, start
        words, end = [], len(letters)
        while end:
            words.append("".join(letters[starts[end] : end]))
            end = starts[end]
        return words[::-1]

    def _shares_of(self, letter: str) -> list[float]:
        """How much of each place this character takes, drawn toward its share of all places."""
        counts = [place[letter] for place in self._places]
        prior = SMOOTHING * (sum(counts) + 0.5) / sum(self._sizes)
        return [
            (n + prior) / (size + SMOOTHING) for n, size in zip(counts, self._sizes, strict=True)
        ]
