"""The scores of given paths on NumPy arrays, and their gradient."""

import numpy as np

from neuraltag.chain.compiling import kernel
from neuraltag.chain.scores import Array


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
def subtract_path_counts(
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
                tag = tags[b, t]
                d_emissions[b, t, tag] -= weights[b]
                if before < 0:
                    d_start[tag] -= weights[b]
                else:
                    d_between[before, tag] -= weights[b]
                before = tag
        if before >= 0:
            d_end[before] -= weights[b]
