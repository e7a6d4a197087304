"""The loss on NumPy arrays: log Z less the score of a given path, and its gradient."""

import numpy as np

from neuraltag.chain.backward import expected_counts
from neuraltag.chain.compiling import kernel
from neuraltag.chain.forward import forward
from neuraltag.chain.scores import Array


@kernel
def log_partition(
    minus: Array,
    weights: Array,
    d_emissions: Array,
    emissions: Array,
    mask: Array,
    between: Array,
    start: Array,
    end: Array,
) -> tuple[Array, Array, Array, Array]:
    """The values [B], and their weighted sum's gradient for between, start and end.

    That for the emissions goes to `d_emissions`. To leave out the path, or the gradient, give an
    empty `minus`, or empty `weights`.
    """
    values, lattice = forward(emissions, mask, between, start, end)
    for b, score in enumerate(path_scores(minus, emissions, mask, between, start, end)):
        values[b] -= score
    if len(weights) < len(values):
        return values, between[:0], start[:0], end[:0]
    d_between, d_start, d_end = expected_counts(lattice, weights, d_emissions)
    _subtract_path_counts(minus, mask, weights, d_emissions, d_between, d_start, d_end)
    dtype = between.dtype  # only now, as the two counts nearly cancel
    return values, d_between.astype(dtype), d_start.astype(dtype), d_end.astype(dtype)


@kernel
def path_scores(
    tags: Array, emissions: Array, mask: Array, between: Array, start: Array, end: Array
) -> Array:
    """The score of each row of `tags`, in float64. It is NaN if a tag is out of range."""
    scores = np.zeros(len(tags))
    for b in range(len(tags)):
        score, before = 0.0, -1
        for t in range(tags.shape[1]):
            if mask[b, t]:
                tag = min(max(tags[b, t], 0), len(start) - 1)
                score += 0 if tag == tags[b, t] else np.nan
                score += start[tag] if before < 0 else between[before, tag]
                score += emissions[b, t, tag]
                before = tag
        if before >= 0:
            scores[b] = score + end[before]
    return scores


@kernel
def _subtract_path_counts(
    tags: Array,
    mask: Array,
    weights: Array,
    d_emissions: Array,
    d_between: Array,
    d_start: Array,
    d_end: Array,
) -> None:
    """Take weights[b] from the gradient of every score that path b uses."""
    for b in range(len(tags)):
        before = -1
        for t in range(tags.shape[1]):
            if mask[b, t]:
                tag = min(max(tags[b, t], 0), len(d_start) - 1)
                d_emissions[b, t, tag] -= weights[b]
                if before < 0:
                    d_start[tag] -= weights[b]
                else:
                    d_between[before, tag] -= weights[b]
                before = tag
        if before >= 0:
            d_end[before] -= weights[b]
