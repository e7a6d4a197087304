"""Word vectors in the text format that GloVe, word2vec and fastText share."""

import re
from collections.abc import Container
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from neuraltag.data.files import read_lines
from neuraltag.errors import DataError

MOST_FREQUENT = 200_000
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]?\d+)?")


def read_vectors(path: Path, wanted: Container[str]) -> dict[str, NDArray[np.float32]]:
    """The first MOST_FREQUENT vectors of a file, and any later ones whose words are wanted."""
    vectors: dict[str, NDArray[np.float32]] = {}
    size = 0
    for number, line in enumerate(read_lines(path), 1):
        if len(vectors) >= MOST_FREQUENT and line.partition(" ")[0] not in wanted:
            continue
        fields = line.replace("\t", " ").rstrip(" ").split(" ")
        is_header = number == 1 and len(fields) == 2 and "".join(fields).isdecimal()
        if is_header or fields == [""]:
            continue
        size = size or len(fields) - 1
        word = fields[:-size]  # a few GloVe words hold spaces
        try:
            vector = np.array(fields[-size:], np.float32)
            has_extra_number = len(word) > 1 and _NUMBER.fullmatch(word[-1])
            if not word or has_extra_number or not np.isfinite(vector).all():
                raise ValueError
        except ValueError:
            raise DataError(
                f"{path}, line {number}: expected a word and then {size or 'its'} numbers. "
                "model.vectors takes the text format, not the binary one."
            ) from None
        vectors.setdefault(" ".join(word), vector)
    if not vectors:
        raise DataError(f"{path} has no vectors.")
    return vectors
