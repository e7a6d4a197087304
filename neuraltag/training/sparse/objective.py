"""The feature model's loss on a batch, and its gradient for the sums of features.

The weights are three tables: of the transitions, of features, and of features that see the previous
tag. Each position has a bag of rows from a table. A transition's bag is its own row.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, cast

import numpy as np
import torch

from neuraltag.chain.compiling import kernel
from neuraltag.chain.loss import log_partition
from neuraltag.chain.scores import Array
from neuraltag.encoders.features import Features, join
from neuraltag.features.base import pad
from neuraltag.features.keys import Bags, add_up
from neuraltag.model import Model
from neuraltag.sentence import Sentence
from neuraltag.tags import IGNORE


class Batch(NamedTuple):
    bags: list[Bags]  # for each table
    tags: Array  # [B, T]
    mask: Array  # [B, T]
    is_plain: bool  # a first-order CRF with every tag known


class Objective:
    """The loss over prepared batches. A function's features are scaled to at most 1, so that a
    large one cannot swamp the rest."""

    def __init__(self, model: Model, groups: Iterable[Sequence[Sentence]]) -> None:
        self.model, self.encoder, K = model, cast(Features, model.encoder), len(model.tagset)
        model.requires_grad_()  # what a head does not use has a gradient of 0
        self.shapes = [(K + 2, K), tuple(self.encoder.weights.shape)]
        if self.encoder.trigrams is not None:
            self.shapes.append(tuple(self.encoder.pair_weights.shape))
        forbidden = np.vstack(model.tagset.forbidden_moves())
        self._penalties = np.where(forbidden, -np.inf, 0).astype(np.float32)
        rows = np.arange(K + 3, dtype=np.int32)
        self._own_rows = Bags(rows, rows[:-1], np.ones(K + 2, np.float32))
        self.batches = list(map(self._prepare, groups))
        self.scales = np.ones((len(self.encoder.weights), 1), np.float32)
        if self.encoder.featurizer.function:
            for _, ids, strengths in (batch.bags[1] for batch in self.batches):
                np.maximum.at(self.scales[:, 0], ids, abs(strengths))
            for _, ids, strengths in (batch.bags[1] for batch in self.batches):
                strengths /= self.scales[ids, 0]

    def _prepare(self, sentences: Sequence[Sentence]) -> Batch:
        inputs = self.encoder.featurizer(sentences)
        ids = self.model.tagset.encode(tag for sentence in sentences for tag in sentence.tags)
        prefixes = ["", "pair_"][: len(self.shapes) - 1]
        bags = [Bags(*(inputs[prefix + name] for name in Bags._fields)) for prefix in prefixes]
        is_plain = self.model.config.head == "crf" and len(bags) == 1 and IGNORE not in ids
        mask = inputs["mask"]
        return Batch([self._own_rows, *bags], pad(ids, mask, IGNORE), mask, is_plain)

    def install(self, tables: Sequence[Array]) -> None:
        """Make these tables the model's weights."""
        moves, alone, *paired = tables
        self._set_transitions(moves)
        tables = [alone / self.scales if self.encoder.featurizer.function else alone, *paired]
        for parameter, table in zip(self.encoder.parameters(), tables, strict=False):
            parameter.data = torch.from_numpy(table)

    def _set_transitions(self, moves: Array) -> None:
        for parameter, rows in zip(
            self.model.crf.parameters(), [moves[:-2], *moves[-2:]], strict=True
        ):
            parameter.data = torch.from_numpy(rows)

    def __call__(
        self, tables: Sequence[Array], batch: Batch, margin: float = 0
    ) -> tuple[float, list[Array]]:
        """The summed loss, and a row of gradient for each bag. Gold must win by the margin."""
        sums = [
            add_up(table, *bags).reshape(*batch.tags.shape, -1)
            for table, bags in zip(tables[1:], batch.bags[1:], strict=True)
        ]
        if margin:
            _handicap(sums[0], batch.tags, margin)
        if batch.is_plain:  # autograd would take longer than the kernel
            moves, d_sums = tables[0] + self._penalties, np.empty_like(sums[0])
            weights = np.ones(len(batch.tags), np.float32)
            losses, *d_moves = log_partition(
                batch.tags, weights, d_sums, sums[0], batch.mask, moves[:-2], moves[-2], moves[-1]
            )
            return float(losses.sum()), [np.vstack(d_moves), d_sums.reshape(batch.tags.size, -1)]

        self._set_transitions(tables[0])
        leaves = [torch.from_numpy(array).requires_grad_() for array in sums]
        emissions = join(*leaves) if len(leaves) > 1 else leaves[0]
        loss = self.model.loss(
            emissions, torch.from_numpy(batch.tags), torch.from_numpy(batch.mask)
        )
        found = torch.autograd.grad(
            loss, [*self.model.crf.parameters(), *leaves], materialize_grads=True
        )
        gradients = [torch.vstack(found[:3]), *(gradient.flatten(0, 1) for gradient in found[3:])]
        return loss.item(), [gradient.contiguous().numpy() for gradient in gradients]


@kernel
def _handicap(emissions: Array, tags: Array, margin: float) -> None:
    for b, t in np.ndindex(tags.shape):
        if tags[b, t] != IGNORE:
            emissions[b, t, tags[b, t]] -= margin
