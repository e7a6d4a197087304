"""The textbook recursions in plain torch, for any device, and differentiable to any order.

A masked position leaves the recursion's state as it was, so its neighbours become adjacent.
"""

import torch
from torch import Tensor
from torch.nn.functional import pad

from neuraltag.chain.scores import Transitions
from neuraltag.tags import IGNORE


def log_partition(
    emissions: Tensor, mask: Tensor, transitions: Transitions[Tensor], minus: Tensor | None = None
) -> Tensor:
    """log Z of each sentence, less the score of the path `minus` if one is given."""
    emissions, transitions = _widen(emissions, mask, transitions)
    _, log_z = _forward(emissions, mask, transitions)
    if minus is not None:
        log_z = log_z - _path_score(emissions, mask, transitions, minus)
    return torch.where(mask.any(1), log_z, 0)


def marginals(emissions: Tensor, mask: Tensor, transitions: Transitions[Tensor]) -> Tensor:
    """[B, T, K], by forward-backward. The backward pass is the forward pass, read from the end."""
    emissions, (between, start, end) = _widen(emissions, mask, transitions)
    before, log_z = _forward(emissions, mask, Transitions(between, start, end))
    after, _ = _forward(emissions.flip(1), mask.flip(1), Transitions(between.T, end, start))
    through = (before + emissions + after.flip(1)).masked_fill(~mask[:, :, None], -torch.inf)
    return (through - log_z.masked_fill(log_z == -torch.inf, 0)[:, None, None]).exp()


def entropy(emissions: Tensor, mask: Tensor, transitions: Transitions[Tensor]) -> Tensor:
    """[B], by the chain rule (Hernando, Crespi and Cybenko, 2005)."""
    emissions, transitions = _widen(emissions, mask, transitions)
    alphas = _forward(emissions, mask, transitions)[0] + emissions

    # doubt[t, j] is the entropy of the tags before t, given tag j at t.
    alpha = doubt = emissions.new_zeros(len(mask), emissions.shape[2])
    for reached, live, first in _steps(alphas, mask):
        onward = _choice_entropy(alpha[:, :, None] + transitions.between, doubt[:, :, None])
        doubt = torch.where(live & ~first, onward, doubt)
        alpha = torch.where(live, reached, alpha)
    return torch.where(mask.any(1), _choice_entropy(alpha + transitions.end, doubt), 0)


@torch.no_grad()
def viterbi(
    emissions: Tensor, mask: Tensor, transitions: Transitions[Tensor]
) -> tuple[Tensor, list[bool]]:
    """The best paths [B, T], and whether each has a finite score."""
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
    return paths.masked_fill(~mask, IGNORE), (score.isfinite() | ~mask.any(1)).tolist()


def _forward(
    emissions: Tensor, mask: Tensor, transitions: Transitions[Tensor]
) -> tuple[Tensor, Tensor]:
    """Log alpha before each position's own emission [B, T, K], and log Z [B]."""
    between, start, end = transitions
    B, _, K = emissions.shape

    # alpha[t, j] = emissions[t, j] + logsumexp_i (alpha[t-1, i] + between[i, j])
    alpha = emissions.new_zeros(B, K)
    reaches = [emissions[:, :0]]
    for emission, live, first in _steps(emissions, mask):
        reach = torch.where(first, start, _logsumexp(alpha[:, :, None] + between))
        alpha = torch.where(live, reach + emission, alpha)
        reaches.append(reach[:, None])
    return torch.cat(reaches, dim=1), _logsumexp(alpha + end)


def _path_score(
    emissions: Tensor, mask: Tensor, transitions: Transitions[Tensor], given: Tensor
) -> Tensor:
    """[B], and NaN where a tag is out of range."""
    between, start, end = transitions
    tags = given.clamp(0, len(start) - 1)
    positions = torch.arange(1, mask.shape[1] + 1, device=mask.device)
    latest = pad(positions * mask, (1, 0)).cummax(dim=1).values
    before = pad(tags, (1, 0), value=-1).gather(1, latest)  # [B, T + 1] the last live tag, or -1
    moves = torch.cat([between, start[None]])[before[:, :-1], tags]  # row -1 is the start
    steps = moves + emissions.gather(2, tags[:, :, None]).squeeze(2)
    steps = steps.masked_fill(tags != given, torch.nan)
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


def _logsumexp(scores: Tensor) -> Tensor:
    """Over dimension 1. Where all the scores are -inf, torch's would have a gradient of NaN."""
    empty = (scores == -torch.inf).all(1, keepdim=True)
    return scores.masked_fill(empty, 0).logsumexp(1).masked_fill(empty.squeeze(1), -torch.inf)


def _choice_entropy(scores: Tensor, doubts: Tensor) -> Tensor:
    """The entropy of a choice along dimension 1, and of what then remains in doubt."""
    impossible = scores == -torch.inf
    log_p = (scores - _logsumexp(scores).unsqueeze(1)).masked_fill(impossible, 0)
    return (log_p.exp() * (doubts - log_p)).masked_fill(impossible, 0).sum(1)
