"""The weights that a tagger holds as arrays: the chain's, and all of an HMM or a feature model."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import safetensors.numpy

from neuraltag.chain.scores import Array, Transitions

WEIGHTS = "weights.safetensors"

# Their names in the torch model, and so in its folder.
CHAIN = Transitions("crf.transitions", "crf.start_transitions", "crf.end_transitions")
TRIGRAMS, EMISSIONS = "encoder.trigrams", "encoder.emissions"
FEATURES, PAIR_FEATURES = "encoder.weights", "encoder.pair_weights"


class Weights(NamedTuple):
    arrays: dict[str, Array]

    @property
    def transitions(self) -> Transitions[Array]:
        """As they were learnt: between single tags, and with no constraints."""
        return Transitions(*(self.arrays[name] for name in CHAIN))

    @property
    def trigrams(self) -> Array | None:
        return self.arrays.get(TRIGRAMS)

    def write(self, folder: Path) -> None:
        (folder / WEIGHTS).write_bytes(safetensors.numpy.save(self.arrays))

    @classmethod
    def read(cls, folder: Path, K: int, others: Mapping[str, tuple[int, ...]]) -> Self:
        """Those of a chain over K tags, and others of given shapes. Kernels check no bounds."""
        arrays = safetensors.numpy.load_file(folder / WEIGHTS)
        shapes = {**dict(zip(CHAIN, [(K, K), (K,), (K,)], strict=True)), **others}
        found = {name: array.shape for name, array in arrays.items() if array.dtype == np.float32}
        for name in [*shapes, *arrays]:
            if name not in found or found[name] != shapes.get(name):
                raise ValueError(f"{name} is missing, or does not fit a model of {K} tags")
        return cls(arrays)
