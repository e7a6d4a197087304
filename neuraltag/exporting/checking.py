"""Whether an exported tagger gives the answers of its source."""

from collections.abc import Iterable
from itertools import chain, cycle, islice

import numpy as np

from neuraltag.chain.scores import Array
from neuraltag.config.data import ReadOptions
from neuraltag.data.corpora import SAMPLE
from neuraltag.data.reading import read_file
from neuraltag.errors import ModelError
from neuraltag.features.base import Featurizer, word_mask
from neuraltag.sentence import Sentence
from neuraltag.tagger import Tagger

TOLERANCE = 1e-3  # of a score's size. Rounding in float32 makes about 1e-5.
EXAMPLE = [11, 5, 7]  # the lengths in the batch that is traced
OTHERS = [[1], [2, 1], [3, 17, 4, 9, 9, 1, 13, 2, 6, 5], [200, 6]]


def sample(split: str) -> list[Sentence]:
    """English sentences that come with the package."""
    return read_file(SAMPLE / f"{split}.conll", ReadOptions())


def made_up(featurizer: Featurizer, lengths: Iterable[int]) -> list[Sentence]:
    """Sentences that a model can read, with words that it knows and words that it does not."""
    english = chain.from_iterable(sentence.words for sentence in sample("dev"))
    known = cycle(getattr(featurizer, "words", None) or ["word"])
    words = chain.from_iterable(zip(known, english, strict=False))
    return [Sentence([*islice(words, n)]) for n in lengths]


def check_same(source: Tagger, exported: Tagger) -> float:
    """The largest difference in a score, on batches of other shapes than the one traced."""
    largest = 0.0
    for lengths in OTHERS:
        batch = made_up(source.featurizer, lengths)
        wanted = emissions(source, batch)
        try:
            found = emissions(exported, batch)
            np.testing.assert_allclose(found, wanted, TOLERANCE, TOLERANCE, equal_nan=False)
        except (AssertionError, RuntimeError) as error:
            raise ModelError(
                f"The exported network does not score sentences of {lengths} words as the model "
                "does, so nothing was written. Use the model as it is."
            ) from error
        possible = np.isfinite(wanted)
        largest = max(largest, np.abs(found[possible] - wanted[possible]).max(initial=0).item())
    return largest


def emissions(tagger: Tagger, batch: list[Sentence]) -> Array:
    mask = word_mask(batch)
    live: Array = tagger.emit(tagger.featurizer(batch), mask)[mask]
    return live
