"""What every featurizer does, and the steps that they share."""

import json
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from neuraltag.sentence import Sentence

Inputs = dict[str, NDArray[Any]]  # named as the arguments of the encoder's `forward`


@dataclass
class Featurizer:
    """A featurizer's fields are all that it knows, and are saved as JSON."""

    def __call__(self, sentences: Sequence[Sentence]) -> Inputs:
        """The inputs for a batch of sentences, none of them empty."""
        raise NotImplementedError

    def sizes(self, sentences: Sequence[Sentence]) -> list[int]:
        """How many positions the encoder spends on each sentence."""
        return [len(sentence.words) for sentence in sentences]

    def save(self, folder: Path) -> None:
        state = {field.name: getattr(self, field.name) for field in fields(self)}
        (folder / "featurizer.json").write_text(json.dumps(state))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**json.loads((folder / "featurizer.json").read_bytes()))


def clean(word: str) -> str:
    """A word as models see it: stray spaces and the way an accent is encoded do not count."""
    return unicodedata.normalize("NFC", word.strip())


def distinct_words(sentences: Sequence[Sentence]) -> tuple[list[str], NDArray[np.int64]]:
    """The distinct words, cleaned, and the place among them of each running word."""
    running = list(chain.from_iterable(sentence.words for sentence in sentences))
    places = number(list(dict.fromkeys(running)))
    return list(map(clean, places)), np.fromiter(map(places.get, running), np.int64, len(running))


def number(items: Sequence[str], first: int = 0) -> dict[str, int]:
    return dict(zip(items, range(first, first + len(items)), strict=True))


def word_mask(sentences: Sequence[Sentence]) -> NDArray[np.bool_]:
    """[B, T]: true where there is a word."""
    lengths = np.array([len(sentence.words) for sentence in sentences])
    return np.arange(lengths.max()) < lengths[:, None]


def pad(values: Any, mask: NDArray[np.bool_], fill: int = 0) -> NDArray[np.int64]:
    """Running values laid out where the mask is true."""
    padded = np.full(mask.shape, fill)
    padded[mask] = values
    return padded
