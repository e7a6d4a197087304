"""Forward-backward on one sentence in float64 logarithms: exact for any scores, at K^2 exp a word.

`emissions` here are [T, K], with no masked positions.
"""

import numpy as np

from neuraltag.chain.compiling import inlined, kernel
from neuraltag.chain.scores import Array


@inlined
def _log_dot(a: Array, b: Array) -> float:
    """log sum_i exp(a[i] + b[i])"""
    top = -np.inf
    for i in range(len(a)):
        top = max(top, a[i] + b[i])
    shift = top if top > -np.inf else 0.0
    total = 0.0
    for i in range(len(a)):
        if a[i] + b[i] != -np.inf:
            total += np.exp(a[i] + b[i] - shift)
    return shift + np.log(total)  # type: ignore[no-any-return]


@kernel
def forward_backward(
    emissions: Array, between: Array, start: Array, end: Array
) -> tuple[Array, Array, float]:
    """Log alpha and log beta, [T, K] each, and log Z. Alpha includes the word's own emission."""
    T, K = emissions.shape
    alpha, beta, ahead = np.empty((T, K)), np.empty((T, K)), np.empty(K)
    for j in range(K):
        alpha[0, j] = np.float64(start[j]) + emissions[0, j]
        beta[T - 1, j] = end[j]
    for t in range(1, T):
        for j in range(K):
            alpha[t, j] = _log_dot(alpha[t - 1], between[:, j]) + emissions[t, j]
    for t in range(T - 1, 0, -1):
        for j in range(K):
            ahead[j] = beta[t, j] + emissions[t, j]
        for i in range(K):
            beta[t - 1, i] = _log_dot(ahead, between[i])
    return alpha, beta, _log_dot(alpha[T - 1], beta[T - 1])


@kernel
def expected_counts(
    emissions: Array, between: Array, start: Array, end: Array
) -> tuple[Array, Array]:
    """The marginals [T, K] and the expected number of each move [K, K]; zero with no path."""
    T, K = emissions.shape
    alpha, beta, log_z = forward_backward(emissions, between, start, end)
    marginals, moves = np.zeros((T, K)), np.zeros((K, K))
    for t in range(T if log_z != -np.inf else 0):
        for j in range(K):
            marginals[t, j] = np.exp(alpha[t, j] + beta[t, j] - log_z)
            ahead = beta[t, j] + emissions[t, j] - log_z
            for i in range(K if t else 0):
                moves[i, j] += np.exp(alpha[t - 1, i] + between[i, j] + ahead)
    return marginals, moves


@kernel
def span_probabilities(
    emissions: Array, between: Array, start: Array, end: Array, path: Array, spans: Array
) -> Array:
    """The probability that each span has its tags in `path` and then stops.

    A row of `spans` is the first word, one past the last, and the tag that would carry it on.
    """
    T, K = emissions.shape
    alpha, beta, log_z = forward_backward(emissions, between, start, end)
    probabilities, ahead = np.empty(len(spans)), np.empty(K)
    for s in range(len(spans)):
        first, stop, inside = spans[s, 0], spans[s, 1], spans[s, 2]
        score = alpha[first, path[first]]
        for t in range(first + 1, stop):
            score = score + between[path[t - 1], path[t]] + emissions[t, path[t]]
        if stop == T:
            score += end[path[T - 1]]
        else:
            for j in range(K):
                ahead[j] = -np.inf if j == inside else beta[stop, j] + emissions[stop, j]
            score += _log_dot(ahead, between[path[stop - 1]])
        probabilities[s] = min(np.exp(score - log_z), 1.0)
    return probabilities
