"""From a featurizer's arrays to emissions, through an exported model's graphs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from neuraltag.chain.compiling import kernel
from neuraltag.chain.scores import Array
from neuraltag.exported.graph import Graph
from neuraltag.features.base import Inputs
from neuraltag.features.batching import batch_by_size

PIECES_AT_ONCE = 512


@dataclass(frozen=True)
class Emitter:
    prepare: Callable[[Inputs], Inputs]  # what one graph cannot do well, if there is any such step
    scorer: Graph

    def __call__(self, inputs: Inputs, mask: Array) -> Array:
        return self.scorer(self.prepare(inputs) | {"mask": mask})[0]


def with_states(reader: Graph, inputs: Inputs) -> Inputs:
    """Adds a transformer's state for each piece: [R, L, width]."""
    states = np.empty(0, np.float32)
    for rows, [found] in read_windows(reader, inputs):
        if not states.size:
            states = np.zeros((*inputs["pieces"].shape, found.shape[2]), np.float32)
        states[rows, : found.shape[1]] = found
    return inputs | {"states": states}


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


def feature_sums(tables: Sequence[Array], inputs: Inputs) -> Inputs:
    """Each word's weights, added up. In ONNX that would take a row for each of its features."""
    sums = {}
    for prefix, table in zip(["", "pair_"], tables, strict=True):
        if prefix + "ids" in inputs:
            bags = (inputs[prefix + name] for name in ("starts", "ids", "strengths"))
            sums[prefix + "sums"] = _add_up(table, *bags).reshape(*inputs["mask"].shape, -1)
    return sums


@kernel
def _add_up(table: Array, starts: Array, ids: Array, strengths: Array) -> Array:
    sums = np.zeros((len(starts) - 1, table.shape[1]), np.float32)
    for word in range(len(sums)):
        for place in range(starts[word], starts[word + 1]):
            for tag in range(table.shape[1]):
                sums[word, tag] += strengths[place] * table[ids[place], tag]
    return sums
