"""The chain's definition: every path, one at a time."""

from itertools import pairwise, product

import torch


def path_scores(emissions, transitions):
    """A dict from each path through one sentence's emissions [T, K] to its score, in float64."""
    between, start, end = (scores.double() for scores in transitions)
    T, K = emissions.shape
    return {
        path: start[path[0]]
        + emissions.double()[range(T), path].sum()
        + sum(between[move] for move in pairwise(path))
        + end[path[-1]]
        for path in product(range(K), repeat=T)
    }


def log_partition(scores):
    return torch.stack(list(scores.values())).logsumexp(0)
