"""Words as a transformer's pieces, in windows that it can hold."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, islice
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from neuraltag.features.base import Featurizer, Inputs, distinct_words, pad, word_mask
from neuraltag.features.batching import batch_by_size
from neuraltag.sentence import Sentence

TAGGED_AT_ONCE = 8192  # pieces


class Window(NamedTuple):
    """The encoder reads words `start` to `stop`, and is asked about `first` to `last`."""

    start: int
    first: int
    last: int  # exclusive, as is `stop`
    stop: int


def windows(offsets: Sequence[int], room: int, asked: range) -> Iterator[Window]:
    """Cover the asked words with windows of at most `room` pieces. Words begin at `offsets`.

    Each word is asked about once, in a window that has up to a quarter of its room as context on
    either side. No word may have more than half the room.
    """
    words, context = len(offsets) - 1, room // 4
    first = asked.start
    while first < asked.stop:
        start = 0 if offsets[-1] <= room else bisect_left(offsets, offsets[first] - context)
        last = stop = bisect_right(offsets, offsets[start] + room) - 1
        if stop < words:
            last = max(first + 1, bisect_left(offsets, offsets[stop] - context))
        yield Window(start, first, min(last, asked.stop), stop)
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
    context: int = 0  # words on either side of a sentence
    is_padding_read: bool = False  # by the network, which must then be given none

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
        return [sum(map(len, pieces)) + controls for pieces, _ in self._split(sentences)]

    def batches(self, sentences: Sequence[Sentence], states: int) -> list[list[int]]:
        return batch_by_size(self.sizes(sentences), TAGGED_AT_ONCE, max_positions=TAGGED_AT_ONCE)

    def group_windows(self, attention_mask: NDArray[np.int64]) -> Iterator[tuple[list[int], int]]:
        """The rows that a CPU should read together, and their width.

        A call costs as much as a few dozen pieces do, so that much padding is worth having.
        """
        lengths, padding = attention_mask.sum(1).tolist(), 0 if self.is_padding_read else 24
        for rows in batch_by_size(lengths, len(lengths), max_positions=1024, max_padding=padding):
            yield rows, lengths[rows[-1]]

    def pieces_in(self, sentences: Sequence[Sentence]) -> list[int]:
        """The distinct pieces that the encoder meets in reading these sentences."""
        words = (word for pieces, _ in self._split(sentences) for word in pieces)
        return sorted({*self.opening, *self.closing, *chain.from_iterable(words)})

    def unknown_share(self, sentences: Sequence[Sentence]) -> float:
        """Of the words, that which the tokenizer cannot spell at all."""
        words = [word for pieces, _ in self._split(sentences) for word in pieces]
        return sum(pieces[0] == self.unknown for pieces in words) / len(words)

    def __call__(self, sentences: Sequence[Sentence]) -> Inputs:
        rows: list[list[int]] = []
        word_rows: list[int] = []
        word_columns: list[int] = []
        counts: list[int] = []
        for pieces, own in self._split(sentences):
            offsets = [0, *accumulate(map(len, pieces))]
            counts += map(len, pieces[own.start : own.stop])
            for start, first, last, stop in windows(offsets, self._room, own):
                shift = len(self.opening) - offsets[start]
                word_rows += [len(rows)] * (last - first)
                word_columns += [offset + shift for offset in offsets[first:last]]
                rows.append([*self.opening, *chain(*pieces[start:stop]), *self.closing])

        lengths = np.array([len(row) for row in rows])
        live = np.arange(lengths.max()) < lengths[:, None]
        firsts = np.array(word_rows) * live.shape[1] + word_columns
        mask = word_mask(sentences)
        return {
            "pieces": pad(list(chain(*rows)), live, self.padding),  # [R windows, L pieces]
            "attention_mask": live.astype(np.int64),  # [R, L]
            "first_pieces": pad(firsts, mask),  # [B, T] indices into R * L
            "piece_counts": pad(counts, mask),  # [B, T]
        }

    def _split(self, sentences: Sequence[Sentence]) -> Iterator[tuple[list[list[int]], range]]:
        """For each sentence in its context, the pieces of each word, and which are its own."""
        framed = [_in_context(sentence, self.context) for sentence in sentences]
        words, places = distinct_words([sentence for sentence, _ in framed])
        # A lone surrogate, which the tokenizer would refuse, becomes "?".
        texts = [self.space + word.encode(errors="replace").decode() for word in words]
        encodings = self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        pieces = [self._fit(encoding.ids) for encoding in encodings]
        running = map(pieces.__getitem__, places.tolist())
        return ((list(islice(running, len(sentence.words))), own) for sentence, own in framed)

    def _fit(self, pieces: list[int]) -> list[int]:
        """At least one piece, no control token, and room left in the window for context."""
        if not self._controls.isdisjoint(pieces):
            pieces = [self.unknown if piece in self._controls else piece for piece in pieces]
        return pieces[: self._room // 2] or [self.unknown]


def _in_context(sentence: Sentence, reach: int) -> tuple[Sentence, range]:
    if not (reach and sentence.surroundings):
        return sentence, range(len(sentence.words))
    document, place = sentence.surroundings
    before = [*chain(*document[max(0, place - reach) : place])][-reach:]
    after = [*chain(*document[place + 1 : place + 1 + reach])][:reach]
    own = range(len(before), len(before) + len(sentence.words))
    return Sentence(before + sentence.words + after), own


def _plain_tokenizer(source: str) -> Tokenizer:
    """One that cuts nothing, pads nothing, and reads a typed `[SEP]` as ordinary text."""
    tokenizer: Tokenizer = Tokenizer.from_str(source)
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True
    return tokenizer
