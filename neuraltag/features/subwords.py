"""Words as a transformer's pieces, in windows that it can hold."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, islice
from typing import NamedTuple, Self

import numpy as np
from tokenizers import Tokenizer

from neuraltag.features.base import Featurizer, Inputs, distinct_words, pad, word_mask
from neuraltag.sentence import Sentence


class Window(NamedTuple):
    """The encoder reads words `start` to `stop`, and is asked about `first` to `last`."""

    start: int
    first: int
    last: int  # exclusive, as is `stop`
    stop: int


def windows(offsets: Sequence[int], room: int) -> Iterator[Window]:
    """Cover the words, whose pieces begin at `offsets`, with windows of at most `room` pieces.

    Each word is asked about once, in a window that has up to a quarter of its room as context on
    either side. No word may have more than half the room.
    """
    words, context = len(offsets) - 1, room // 4
    first = 0
    while first < words:
        start = bisect_left(offsets, offsets[first] - context)
        last = stop = bisect_right(offsets, offsets[start] + room) - 1
        if stop < words:
            last = max(first + 1, bisect_left(offsets, offsets[stop] - context))
        yield Window(start, first, last, stop)
        first = last


@dataclass
class SubwordFeaturizer(Featurizer):
    """Splits each distinct word on its own, into the pieces that it has in running text."""

    tokenizer: str  # as `tokenizers` writes it
    window: int  # the most pieces in a row, control tokens included
    space: str  # what must precede a word to mark its start
    opening: list[int]  # control tokens, such as [CLS]
    closing: list[int]
    padding: int
    unknown: int

    def __post_init__(self) -> None:
        self._tokenizer = _plain_tokenizer(self.tokenizer)
        added = self._tokenizer.get_added_tokens_decoder()
        self._controls = {piece for piece, token in added.items() if token.special}
        self._room = self.window - len(self.opening) - len(self.closing)

    @classmethod
    def from_tokenizer(
        cls, source: str, window: int, padding: int | None, unknown: int | None
    ) -> Self:
        """Find a tokenizer's habits by trying it: its flags do not always tell them."""
        tokenizer = _plain_tokenizer(source)

        def split(text: str) -> list[int]:
            return list(tokenizer.encode(text, add_special_tokens=False).ids)

        framed = tokenizer.encode("in")
        first = framed.special_tokens_mask.index(0)
        return cls(
            source,
            window,
            space="" if split("in") + split("Oslo") == split("in Oslo") else " ",
            opening=framed.ids[:first],
            closing=framed.ids[first + len(split("in")) :],
            padding=padding or 0,
            unknown=split("_")[-1] if unknown is None else unknown,
        )

    def sizes(self, sentences: Sequence[Sentence]) -> list[int]:
        controls = self.window - self._room
        return [sum(map(len, pieces)) + controls for pieces in self._split(sentences)]

    def unknown_share(self, sentences: Sequence[Sentence]) -> float:
        """Of the words, that which the tokenizer cannot spell at all."""
        words = list(chain.from_iterable(self._split(sentences)))
        return sum(pieces[0] == self.unknown for pieces in words) / len(words)

    def __call__(self, sentences: Sequence[Sentence]) -> Inputs:
        rows: list[list[int]] = []
        word_rows: list[int] = []
        word_columns: list[int] = []
        for pieces in self._split(sentences):
            offsets = [0, *accumulate(map(len, pieces))]
            for start, first, last, stop in windows(offsets, self._room):
                shift = len(self.opening) - offsets[start]
                word_rows += [len(rows)] * (last - first)
                word_columns += [offset + shift for offset in offsets[first:last]]
                rows.append([*self.opening, *chain(*pieces[start:stop]), *self.closing])

        lengths = np.array([len(row) for row in rows])
        live = np.arange(lengths.max()) < lengths[:, None]
        firsts = np.array(word_rows) * live.shape[1] + word_columns
        return {
            "pieces": pad(list(chain(*rows)), live, self.padding),  # [R windows, L pieces]
            "attention_mask": live.astype(np.int64),  # [R, L]
            "first_pieces": pad(firsts, word_mask(sentences)),  # [B, T] indices into R * L
        }

    def _split(self, sentences: Sequence[Sentence]) -> Iterator[list[list[int]]]:
        """For each sentence, the pieces of each word."""
        words, places = distinct_words(sentences)
        # A lone surrogate, which the tokenizer would refuse, becomes "?".
        texts = [self.space + word.encode(errors="replace").decode() for word in words]
        encodings = self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        pieces = [self._fit(encoding.ids) for encoding in encodings]
        running = map(pieces.__getitem__, places.tolist())
        return (list(islice(running, len(sentence.words))) for sentence in sentences)

    def _fit(self, pieces: list[int]) -> list[int]:
        """At least one piece, no control token, and room left in the window for context."""
        if not self._controls.isdisjoint(pieces):
            pieces = [self.unknown if piece in self._controls else piece for piece in pieces]
        return pieces[: self._room // 2] or [self.unknown]


def _plain_tokenizer(source: str) -> Tokenizer:
    """One that cuts nothing, pads nothing, and reads a typed `[SEP]` as ordinary text."""
    tokenizer: Tokenizer = Tokenizer.from_str(source)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True
    return tokenizer
