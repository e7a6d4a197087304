"""Forward-backward and Viterbi as Triton kernels, in logarithms. One program takes one sentence.

The [K, K] transitions stay in registers, padded to [P, P] with -inf. Each word's scores are shifted
to peak at 0, so that float32 keeps its precision however long the sentence is.
"""

import triton
import triton.language as tl

from neuraltag import tags as scheme

IGNORE = tl.constexpr(scheme.IGNORE)
NEVER = tl.constexpr(-float("inf"))


@triton.jit
def _row(scores: tl.tensor, K: tl.tensor, P: tl.constexpr) -> tl.tensor:
    tags = tl.arange(0, P)
    return tl.load(scores + tags, mask=tags < K, other=NEVER)


@triton.jit
def _matrix(between: tl.tensor, K: tl.tensor, P: tl.constexpr) -> tl.tensor:
    i, j = tl.arange(0, P)[:, None], tl.arange(0, P)[None, :]
    return tl.load(between + i * K + j, mask=(i < K) & (j < K), other=NEVER)


@triton.jit
def _peak(scores: tl.tensor) -> tl.tensor:
    """The largest score along axis 0, or 0 if all are -inf."""
    top = tl.max(scores, 0)
    return tl.where(top == NEVER, 0.0, top)


@triton.jit
def _logsumexp(scores: tl.tensor) -> tl.tensor:
    top = _peak(scores)
    return top + tl.log(tl.sum(tl.exp(scores - tl.expand_dims(top, 0)), 0))


@triton.jit
def _softmax(scores: tl.tensor) -> tl.tensor:
    weights = tl.exp(scores - tl.expand_dims(_peak(scores), 0))
    total = tl.expand_dims(tl.sum(weights, 0), 0)
    return weights / tl.where(total == 0, 1.0, total)


@triton.jit
def forward(
    emissions: tl.tensor,
    mask: tl.tensor,
    between: tl.tensor,
    start: tl.tensor,
    end: tl.tensor,
    gold: tl.tensor,
    alphas: tl.tensor,
    out: tl.tensor,
    T: tl.tensor,
    K: tl.tensor,
    P: tl.constexpr,
) -> None:
    """out[b] = log Z, less the score of the path `gold` unless that is None.

    alpha[t, j] = emissions[t, j] + logsumexp_i (alpha[t-1, i] + between[i, j])
    """
    b, tags = tl.program_id(0).to(tl.int64), tl.arange(0, P)
    moves, reach = _matrix(between, K, P), _row(start, K, P)
    alpha, total, before = tl.zeros_like(reach), tl.zeros([], tl.float64), tl.full([], -1, tl.int64)
    for t in range(T):
        place = b * T + t
        if tl.load(mask + place):
            alpha = reach + _row(emissions + place * K, K, P)
            top = _peak(alpha)
            alpha -= top
            total += top
            tl.store(alphas + place * K + tags, alpha, mask=tags < K)
            reach = _logsumexp(alpha[:, None] + moves)
            tag = tl.zeros([], tl.int64)
            if gold is not None:
                given = tl.load(gold + place)
                tag = tl.minimum(tl.maximum(given, 0), K - 1)
                total -= tl.load(emissions + place * K + tag)
                total -= tl.load(start + tag, mask=before < 0, other=0.0)
                total -= tl.load(between + before * K + tag, mask=before >= 0, other=0.0)
                total += tl.where(tag == given, 0.0, float("nan"))
            before = tag
    if before >= 0:
        total += _logsumexp(alpha + _row(end, K, P))
        if gold is not None:
            total -= tl.load(end + before)
    tl.store(out + b, total)


@triton.jit
def backward(
    alphas: tl.tensor,
    mask: tl.tensor,
    between: tl.tensor,
    end: tl.tensor,
    gold: tl.tensor,
    weights: tl.tensor,
    d_emissions: tl.tensor,
    d_moves: tl.tensor,
    T: tl.tensor,
    K: tl.tensor,
    P: tl.constexpr,
) -> None:
    """Each score's expected count, less its count on `gold`, times weights[b].

    d_moves[b] is [K + 2, K]: between, then start, then end.

        pairs[t, i, j] = marginals[t+1, j] * softmax_i (alpha[t, i] + between[i, j])
        marginals[t, i] = sum_j pairs[t, i, j]
    """
    b, tags = tl.program_id(0).to(tl.int64), tl.arange(0, P)
    moves, ends, weight = _matrix(between, K, P), _row(end, K, P), tl.load(weights + b)
    counts, is_last = tl.zeros_like(moves), tl.full([], 1, tl.int1)
    marginals, on_gold, d_end = tl.zeros_like(ends), tl.zeros_like(ends), tl.zeros_like(ends)
    for back in range(T):
        place = b * T + T - 1 - back
        gradient = tl.zeros_like(ends)
        if tl.load(mask + place):
            alpha, on_gold_after = _row(alphas + place * K, K, P), on_gold
            if gold is not None:
                on_gold = (tags == tl.load(gold + place)).to(ends.dtype)
            if is_last:
                marginals = _softmax(alpha + ends)
                d_end = marginals - on_gold
            else:
                pairs = _softmax(alpha[:, None] + moves) * marginals[None, :]
                counts += pairs - on_gold[:, None] * on_gold_after[None, :]
                marginals = tl.sum(pairs, 1)
            gradient, is_last = marginals - on_gold, tl.full([], 0, tl.int1)
        tl.store(d_emissions + place * K + tags, weight * gradient, mask=tags < K)

    out, i, j = d_moves + b * (K + 2) * K, tags[:, None], tags[None, :]
    tl.store(out + i * K + j, weight * counts, mask=(i < K) & (j < K))
    tl.store(out + K * K + tags, weight * (marginals - on_gold), mask=tags < K)
    tl.store(out + (K + 1) * K + tags, weight * d_end, mask=tags < K)


@triton.jit
def viterbi(
    emissions: tl.tensor,
    mask: tl.tensor,
    between: tl.tensor,
    start: tl.tensor,
    end: tl.tensor,
    deltas: tl.tensor,
    paths: tl.tensor,
    found: tl.tensor,
    T: tl.tensor,
    K: tl.tensor,
    P: tl.constexpr,
) -> None:
    """delta[t, j] = emissions[t, j] + max_i (delta[t-1, i] + between[i, j])"""
    b, tags = tl.program_id(0).to(tl.int64), tl.arange(0, P)
    moves, reach = _matrix(between, K, P), _row(start, K, P)
    for t in range(T):
        place = b * T + t
        if tl.load(mask + place):
            delta = reach + _row(emissions + place * K, K, P)
            delta -= _peak(delta)
            tl.store(deltas + place * K + tags, delta, mask=tags < K)
            reach = tl.max(delta[:, None] + moves, 0)
    tl.debug_barrier()  # one thread may read a delta that another stored

    onward, faults = _row(end, K, P), tl.sum((moves != moves).to(tl.int32), 0)
    for back in range(T):
        place = b * T + T - 1 - back
        tag = tl.full([], IGNORE, tl.int32)
        if tl.load(mask + place):
            scores = _row(deltas + place * K, K, P) + onward
            top, tag = tl.max(scores, 0, return_indices=True)
            faults |= (scores != scores).to(tl.int32) | (top == NEVER).to(tl.int32)
            onward = tl.load(between + tags * K + tl.minimum(tag, K - 1), tags < K, other=NEVER)
        tl.store(paths + place, tag)
    tl.store(found + b, tl.max(faults, 0) == 0)
