"""A MEMM as a chain: each local normaliser is folded into the emissions of the word before."""

import numpy as np

from neuraltag.chain.scores import Array, Transitions


def fold(scores: Array, mask: Array, learnt: Transitions[Array]) -> Array:
    """Emissions that, with the learnt transitions, give the product of the local probabilities."""
    K = len(learnt.start)
    if scores.shape[2] > K:  # over pairs, each of which knows the tag before it
        local = scores.reshape(*mask.shape, K + 1, K)
        normalisers = _log_sum(local + np.vstack([learnt.between, learnt.start]))
        folded: Array = (local - normalisers).reshape(scores.shape)
        return folded

    # log sum_j exp(scores[t, j] + between[i, j]), with no [B, T, K, K] array. What is the same
    # for every i cancels in the chain's probabilities.
    following, totals = scores[:, 1:], _log_sum(learnt.between)
    shares = np.exp(following - _log_sum(following)) @ np.exp(learnt.between - totals).T
    folded = scores.copy()
    folded[:, :-1] -= (np.log(shares.clip(min=1e-37)) + totals.T) * mask[:, 1:, None]
    return folded


def _log_sum(scores: Array) -> Array:
    top = scores.max(-1, keepdims=True)
    total: Array = top + np.log(np.exp(scores - top).sum(-1, keepdims=True))
    return total
