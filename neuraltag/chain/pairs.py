"""A chain over pairs of tags, for scores that look one tag further back.

State p * K + c means that the tag is c, and that the one before it is p, or K at the start.
"""

import torch
from torch import Tensor
from torch.nn.functional import pad

from neuraltag.chain.scores import Transitions
from neuraltag.errors import ConfigError

MAX_PAIRS = 2550  # 50 tags. A word costs the square of this


def empty_trigrams(K: int) -> Tensor:
    """[K + 1 before, K, K + 1 after]: scores to add to the transitions. K is the start or end."""
    if (pairs := (K + 1) * K) > MAX_PAIRS:
        raise ConfigError(
            f"{K:,} tags make {pairs:,} pairs, and the limit is {MAX_PAIRS:,}. "
            "Leave out order: 2, or the templates that have tag@-1."
        )
    return torch.zeros(K + 1, K, K + 1)


def over_pairs(transitions: Transitions[Tensor], trigrams: Tensor) -> Transitions[Tensor]:
    """The pair (a, b) may go on only to a pair (b, c)."""
    between, start, end = transitions
    K = len(start)
    onward = torch.cat([between, end[:, None]], dim=1) + trigrams
    agrees = torch.eye(K, K + 1, dtype=torch.bool, device=start.device)[:, :, None]
    lifted = torch.where(agrees, onward[:, :, None, :K], -torch.inf).reshape((K + 1) * K, -1)
    return Transitions(lifted, pad(start, (K * K, 0), value=-torch.inf), onward[..., K].flatten())
