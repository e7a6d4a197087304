"""From a featurizer's arrays to scores, through an exported model's graphs."""

from collections.abc import Iterator

import numpy as np

from neuraltag.chain.scores import Array
from neuraltag.exported.graph import Graph
from neuraltag.features.base import Inputs
from neuraltag.features.batching import batch_by_size

PIECES_AT_ONCE = 512


def encode(reader: Graph | None, scorer: Graph, inputs: Inputs) -> Array:
    """Only a transformer has a reader."""
    return scorer(inputs | {"states": _states(reader, inputs)} if reader else inputs)[0]


def _states(reader: Graph, inputs: Inputs) -> Array:
    """A transformer's state for each piece: [R, L, width]."""
    states = np.empty(0, np.float32)
    for rows, [found] in read_windows(reader, inputs):
        if not states.size:
            states = np.zeros((*inputs["pieces"].shape, found.shape[2]), np.float32)
        states[rows, : found.shape[1]] = found
    return states


def read_windows(reader: Graph, inputs: Inputs) -> Iterator[tuple[list[int], list[Array]]]:
    """Groups of a batch's rows, each with the reader's outputs.

    Only rows of one length go together. Padding would change the last bit of a softmax, and
    rounding to 8 bits would grow that until a sentence's tags depended on its neighbours.
    """
    lengths = inputs["attention_mask"].sum(1).tolist()
    groups = batch_by_size(lengths, len(lengths), max_positions=PIECES_AT_ONCE, max_padding=0)
    groups.sort(key=lambda rows: -len(rows) * lengths[rows[0]])  # so that the cores end together
    batches = [{"pieces": inputs["pieces"][rows, : lengths[rows[0]]]} for rows in groups]
    return zip(groups, reader.map(batches), strict=True)
