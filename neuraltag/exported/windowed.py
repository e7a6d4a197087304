"""An exported transformer: one graph reads windows of pieces, and another scores the words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from neuraltag.chain.scores import Array
from neuraltag.exported.graph import Graph
from neuraltag.features.base import Inputs
from neuraltag.features.batching import batch_by_size, round_up
from neuraltag.features.subwords import SubwordFeaturizer

PIECES_AT_ONCE = 384


@dataclass(frozen=True)
class Windowed:
    featurizer: SubwordFeaturizer
    reader: Graph
    scorer: Graph

    def __call__(self, inputs: Inputs) -> Array:
        widths = [self._width(length) for length in inputs["attention_mask"].sum(1).tolist()]
        states, L = np.empty(0, np.float32), inputs["pieces"].shape[1]
        for rows, [found] in read_windows(self.reader, inputs, widths):
            if not states.size:
                states = np.zeros((len(widths), L, found.shape[2]), np.float32)
            states[rows, : found.shape[1]] = found[:, :L]
        return self.scorer(inputs | {"states": states})

    def _width(self, length: int) -> int:
        """To which a window is padded.

        There are few widths, since OpenVINO compiles kernels for each shape. And a window always
        gets the same one: padding changes the last bit of a softmax, which rounding to 8 bits would
        grow until a sentence's tags depended on its batch.
        """
        if self.featurizer.is_padding_read:
            return length
        return min(round_up(length + -length % 4, share=4), self.featurizer.window)


def read_windows(
    reader: Graph, inputs: Inputs, widths: Sequence[int]
) -> Iterator[tuple[list[int], list[Array]]]:
    """Groups of a batch's rows that have one width, each with the reader's outputs."""
    groups = batch_by_size(widths, len(widths), max_positions=PIECES_AT_ONCE, max_padding=0)
    groups.sort(key=lambda rows: -len(rows) * widths[rows[0]])  # so that the cores end together
    more = [(0, 0), (0, max(widths) - inputs["pieces"].shape[1])]
    padded = {name: np.pad(inputs[name], more) for name in ("pieces", "attention_mask")}
    batches = [{name: a[rows, : widths[rows[0]]] for name, a in padded.items()} for rows in groups]
    return zip(groups, reader.map(batches), strict=True)
