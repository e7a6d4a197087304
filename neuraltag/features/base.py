"""What every featurizer does, and the steps that they share."""

import json
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import chain, count, repeat
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from neuraltag.features.batching import batch_by_size
from neuraltag.sentence import Sentence

Inputs = dict[str, NDArray[Any]]  # named as the arguments of the encoder's `forward`
UNKNOWN = 0
BATCH_SIZE = 64
LIGHT_BATCH = 2**19  # scores in a batch, for an encoder that holds little else


@dataclass
class Featurizer:
    """A featurizer's fields are all that it knows, and are saved as JSON or safetensors."""

    is_light: ClassVar[bool] = False  # its encoder holds little for each word, so batches are large

    @property
    def needs_function(self) -> bool:
        """Whether it was fitted with a Python feature function, which is never saved."""
        return False

    def __call__(self, sentences: Sequence[Sentence]) -> Inputs:
        """The inputs for a batch of sentences, none of them empty."""
        raise NotImplementedError

    def sizes(self, sentences: Sequence[Sentence]) -> list[int]:
        """How many positions the encoder spends on each sentence."""
        return [len(sentence.words) for sentence in sentences]

    def batches(self, sentences: Sequence[Sentence], states: int) -> list[list[int]]:
        """Groups in which to tag the sentences, for a chain with so many states."""
        if self.is_light:
            most = LIGHT_BATCH // max(states, 16)
            return batch_by_size(self.sizes(sentences), most, max_positions=most)
        return batch_by_size(self.sizes(sentences), BATCH_SIZE)

    def save(self, folder: Path) -> None:
        state = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays = {name: value for name, value in state.items() if isinstance(value, np.ndarray)}
        (folder / "featurizer.json").write_text(json.dumps(state | dict.fromkeys(arrays)))
        if arrays:
            (folder / "featurizer.safetensors").write_bytes(safetensors.numpy.save(arrays))

    @classmethod
    def load(cls, folder: Path) -> Self:
        state = json.loads((folder / "featurizer.json").read_bytes())
        path = folder / "featurizer.safetensors"
        return cls(**state | (safetensors.numpy.load(path.read_bytes()) if path.exists() else {}))


def clean(word: str) -> str:
    """A word as models see it: stray spaces and the way an accent is encoded do not count."""
    return unicodedata.normalize("NFC", word.strip())


def distinct_words(sentences: Sequence[Sentence]) -> tuple[list[str], NDArray[np.int64]]:
    """The distinct words, cleaned, and the place among them of each running word."""
    return _number_distinct(chain.from_iterable([sentence.words for sentence in sentences]), 0)


def _number_distinct(words: Iterable[str], first: int) -> tuple[list[str], NDArray[np.int64]]:
    ids: dict[str, int] = defaultdict(count(first).__next__)
    places = np.fromiter(map(ids.__getitem__, words), np.int64)
    return list(map(clean, ids)), places


def split_known(
    sentences: Sequence[Sentence], ids: dict[str, int], first_new: int
) -> tuple[NDArray[np.int64], list[str]]:
    """Each running word's id, where the others get ids from `first_new`; and those, cleaned."""
    running = list(chain.from_iterable([sentence.words for sentence in sentences]))
    found = look_up(ids, running, missing=first_new)
    places = np.flatnonzero(found == first_new)
    new, found[places] = _number_distinct(map(running.__getitem__, places.tolist()), first_new)
    return found, new


def count_words(sentences: Sequence[Sentence]) -> Counter[str]:
    words, places = distinct_words(sentences)
    counts: Counter[str] = Counter()
    for word, times in zip(words, np.bincount(places).tolist(), strict=True):
        counts[word] += times
    return counts


def look_up(ids: dict[str, int], items: Sequence[str], missing: int = UNKNOWN) -> NDArray[np.int64]:
    return np.fromiter(map(ids.get, items, repeat(missing)), np.int64, len(items))


def number(items: Sequence[str], first: int = 0) -> dict[str, int]:
    return dict(zip(items, range(first, first + len(items)), strict=True))


def sentence_bounds(sentences: Sequence[Sentence]) -> NDArray[np.int64]:
    """[B + 1]: where each sentence starts among the running words, and where the last ends."""
    return np.cumsum([0, *(len(sentence.words) for sentence in sentences)])


def word_mask(sentences: Sequence[Sentence]) -> NDArray[np.bool_]:
    """[B, T]: true where there is a word."""
    lengths = np.array([len(sentence.words) for sentence in sentences])
    return np.arange(lengths.max()) < lengths[:, None]


def pad(values: Any, mask: NDArray[np.bool_], fill: int = 0) -> NDArray[np.int64]:
    """Running values laid out where the mask is true."""
    padded = np.full(mask.shape, fill)
    padded[mask] = values
    return padded
