"""Averaged AdaGrad (Duchi, Hazan and Singer, 2011), with a margin and dropout of features."""

from collections.abc import Iterator

import numpy as np

from neuraltag.chain.compiling import kernel
from neuraltag.chain.scores import Array
from neuraltag.chain.simd import LANES, bits, load_scores, sqrt, store_within
from neuraltag.training.sparse.objective import Objective

EPOCHS, BATCH_SIZE, RATE = 8, 16, 0.2
MARGIN = 2.0  # by which each gold tag must win (softmax-margin; Gimpel and Smith, 2010)
DROPOUT = 0.1
FIRST_SQUARE = 0.1  # keeps a rare feature's first steps small
WARMUP = 50  # steps; at first a common feature moves once for every word of the batch
NEGLIGIBLE = 1e-2  # a word with no larger gradient is skipped, as most soon are


def iterate(objective: Objective, rate: float, l1: float, seed: int) -> Iterator[float]:
    """Yield each epoch's loss, with the average of all the weights so far in the model."""
    shuffler, batches = np.random.default_rng(seed), objective.batches
    tables = [np.zeros(shape, np.float32) for shape in objective.shapes]
    squares = [np.full_like(table, FIRST_SQUARE) for table in tables]
    lags = [np.zeros_like(table) for table in tables]  # steps * (the weights - their average)
    most = max(len(bags.ids) for batch in batches for bags in batch.bags)
    kept = (shuffler.random(2 * most + 2**16, np.float32) >= DROPOUT) / np.float32(1 - DROPOUT)
    steps, warmup = 0, min(WARMUP, len(batches))
    while True:
        total = 0.0
        starts = shuffler.integers(len(kept) - most, size=len(batches)).tolist()
        for index, start in zip(shuffler.permutation(len(batches)).tolist(), starts, strict=True):
            own, *others = batches[index].bags
            thinned = [
                b._replace(strengths=b.strengths * kept[start : start + len(b.ids)]) for b in others
            ]
            batch = batches[index]._replace(bags=[own, *thinned])
            loss, gradients = objective(tables, batch, MARGIN)
            now = rate * min((steps + 1) / warmup, 1)
            for n, bags in enumerate(batch.bags):
                _step(now, steps, tables[n], squares[n], lags[n], gradients[n], *bags)
            total, steps = total + loss, steps + 1

        averages = [lag * np.float32(-1 / steps) for lag in lags]
        for n, (table, average) in enumerate(zip(tables, averages, strict=True)):
            average += table
            if l1 and n:  # one proximal step an epoch, on all but the transitions
                limit = l1 * rate / np.sqrt(squares[n])
                change = table.clip(-limit, limit)
                table -= change
                lags[n] -= steps * change
                average[table == 0] = 0
        objective.install(averages)
        yield total


@kernel
def _step(
    rate: float,
    steps: int,
    table: Array,
    squares: Array,
    lags: Array,
    gradient: Array,
    starts: Array,
    ids: Array,
    strengths: Array,
) -> None:
    for n in range(len(gradient)):
        for j in range(0, table.shape[1], LANES):
            shared = load_scores(gradient, n, j)
            if not bits(shared * shared > NEGLIGIBLE**2) & bits(shared > -np.inf):
                continue
            for k in range(starts[n], starts[n + 1]):
                row, own = ids[k], shared * strengths[k]
                square = own * own + load_scores(squares, row, j)
                change = own * -rate / sqrt(square)
                store_within(squares, row, j, square)
                store_within(table, row, j, load_scores(table, row, j) + change)
                store_within(lags, row, j, change * steps + load_scores(lags, row, j))
