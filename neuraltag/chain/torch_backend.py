"""The forward algorithm and Viterbi in plain torch, for any device. Autograd does the rest.

A masked position leaves the recursion's state as it was, so its neighbours become adjacent.
"""

import torch
from torch import Tensor

from neuraltag.chain.scores import Transitions
from neuraltag.tags import IGNORE


def log_partition(
    emissions: Tensor, mask: Tensor, transitions: Transitions[Tensor], minus: Tensor | None = None
) -> Tensor:
    """log Z of each sentence, less the score of the path `minus` if one is given."""
    dtype = emissions.dtype
    emissions, transitions = _widen(emissions, mask, transitions)
    between, start, end = transitions
    B, _, K = emissions.shape

    # alpha[t, j] = emissions[t, j] + logsumexp_i (alpha[t-1, i] + between[i, j])
    alpha = emissions.new_zeros(B, K)
    for emission, live, first in _steps(emissions, mask):
        reach = torch.where(first, start, _logsumexp(alpha[:, :, None] + between, dim=1))
        alpha = torch.where(live, reach + emission, alpha)
    log_z = _logsumexp(alpha + end, dim=1)

    if minus is not None:
        log_z = log_z - _path_score(emissions, mask, transitions, minus)
    return torch.where(mask.any(1), log_z, 0).to(dtype)


def viterbi(
    emissions: Tensor, mask: Tensor, transitions: Transitions[Tensor]
) -> tuple[Tensor, Tensor]:
    """The best paths [B, T], and whether each has a finite score [B]."""
    emissions, (between, start, end) = _widen(emissions, mask, transitions)
    B, T, K = emissions.shape

    # delta[t, j] = emissions[t, j] + max_i (delta[t-1, i] + between[i, j])
    delta = emissions.new_zeros(B, K)
    same = torch.arange(K, device=emissions.device)
    pointers = []
    for emission, live, first in _steps(emissions, mask):
        best, source = (delta[:, :, None] + between).max(dim=1)
        delta = torch.where(live, torch.where(first, start, best) + emission, delta)
        pointers.append(torch.where(live, source, same))

    score, tag = (delta + end).max(dim=1)
    paths = tag.new_empty(B, T)
    for t in reversed(range(T)):
        paths[:, t] = tag
        tag = pointers[t].gather(1, tag[:, None]).squeeze(1)
    return paths.masked_fill(~mask, IGNORE), score.isfinite() | ~mask.any(1)


def previous_tags(tags: Tensor, mask: Tensor) -> Tensor:
    """[B, T + 1]: the last live tag before each position and before the end, or -1."""
    positions = torch.arange(1, mask.shape[1] + 1, device=mask.device)
    latest = torch.nn.functional.pad(positions * mask, (1, 0)).cummax(dim=1).values
    return torch.nn.functional.pad(tags, (1, 0), value=-1).gather(1, latest)


def _path_score(
    emissions: Tensor, mask: Tensor, transitions: Transitions[Tensor], tags: Tensor
) -> Tensor:
    between, start, end = transitions
    tags = tags.masked_fill(~mask, 0)
    before = previous_tags(tags, mask)
    moves = torch.cat([between, start[None]])[before[:, :-1], tags]  # row -1 is the start
    steps = moves + emissions.gather(2, tags[:, :, None]).squeeze(2)
    return torch.where(mask, steps, 0).sum(1) + end[before[:, -1]]


def _steps(emissions: Tensor, mask: Tensor) -> "zip[tuple[Tensor, Tensor, Tensor]]":
    """For each t: its emissions [B, K], where it is live, and where it is the first live one."""
    live, first = mask[:, :, None], (mask.cumsum(1) == 1)[:, :, None]
    return zip(emissions.unbind(1), live.unbind(1), first.unbind(1), strict=True)


def _widen(
    emissions: Tensor, mask: Tensor, transitions: Transitions[Tensor]
) -> tuple[Tensor, Transitions[Tensor]]:
    """Scores as precise as the device allows, with nothing left of the masked emissions."""
    dtype = torch.float32 if emissions.device.type == "mps" else torch.float64
    emissions = emissions.masked_fill(~mask[:, :, None], 0).to(dtype)
    return emissions, Transitions(*(scores.to(dtype) for scores in transitions))


def _logsumexp(scores: Tensor, dim: int) -> Tensor:
    """torch.logsumexp, but with a gradient of zero, not NaN, where all the scores are -inf."""
    empty = (scores == -torch.inf).all(dim, keepdim=True)
    total = scores.masked_fill(empty, 0).logsumexp(dim)
    return total.masked_fill(empty.squeeze(dim), -torch.inf)
