"""L-BFGS on CRFsuite's objective: the summed loss, plus l2 times the squares of the weights."""

import math
from collections.abc import Iterator

import torch
from torch import Tensor

from neuraltag.chain.compiling import kernel
from neuraltag.chain.scores import Array
from neuraltag.chain.simd import LANES, load_scores, store_within
from neuraltag.training.sparse.objective import Objective

EPOCHS, BATCH_SIZE = 100, 256
ITERATIONS = 10  # in an epoch
CONVERGED = 1e-5  # the share of the objective that an epoch must gain


def iterate(objective: Objective, l2: float) -> Iterator[float]:
    """Yield the objective after each epoch, until it converges."""
    sizes = [math.prod(shape) for shape in objective.shapes]

    def as_tables(flat: Tensor) -> list[Array]:
        parts = zip(flat.split(sizes), objective.shapes, strict=True)
        return [part.numpy().reshape(shape) for part, shape in parts]

    weights = torch.zeros(sum(sizes))
    tables, penalties = as_tables(weights), torch.full_like(weights, l2)
    as_tables(penalties)[1] /= objective.scales**2

    def evaluate() -> float:
        weights.grad = 2 * penalties * weights
        total, d_tables = (weights.grad * weights).sum().item() / 2, as_tables(weights.grad)
        for batch in objective.batches:
            loss, gradients = objective(tables, batch)
            for d_table, gradient, bags in zip(d_tables, gradients, batch.bags, strict=True):
                _spread(d_table, gradient, *bags)
            total += loss
        return total

    optimizer = torch.optim.LBFGS(
        [weights], max_iter=ITERATIONS, max_eval=25, history_size=6, line_search_fn="strong_wolfe"
    )
    last, value = math.inf, evaluate()
    while last - value > CONVERGED * value:
        optimizer.step(evaluate)
        last, value = value, evaluate()
        objective.install(tables)
        yield value


@kernel
def _spread(d_table: Array, gradient: Array, starts: Array, ids: Array, strengths: Array) -> None:
    for n in range(len(gradient)):
        for j in range(0, d_table.shape[1], LANES):
            shared = load_scores(gradient, n, j)
            for k in range(starts[n], starts[n + 1]):
                total = shared * strengths[k] + load_scores(d_table, ids[k], j)
                store_within(d_table, ids[k], j, total)
