"""A chain over pairs of tags, for scores that look one tag further back.

State p * K + c means that the tag is c, and that the one before it is p, or K at the start.
"""

from typing import Any

import numpy as np

from neuraltag.chain.scores import Transitions
from neuraltag.errors import ConfigError

MAX_PAIRS = 2550  # 50 tags. A word costs the square of this


def trigram_shape(K: int) -> tuple[int, int, int]:
    """[before, tag, after], of scores to add to the transitions. K is the start or the end."""
    if (pairs := (K + 1) * K) > MAX_PAIRS:
        raise ConfigError(
            f"{K:,} tags make {pairs:,} pairs, and the limit is {MAX_PAIRS:,}. "
            "Leave out order: 2, or the templates that have tag@-1."
        )
    return K + 1, K, K + 1


def over_pairs(transitions: Transitions[Any], trigrams: Any) -> Transitions[Any]:
    """For arrays and tensors alike. The pair (a, b) may go on only to a pair (b, c)."""
    between, start, end = transitions
    K = len(start)
    befores, tags = np.divmod(np.arange((K + 1) * K), K)
    between, start = (between + trigrams[..., :K]).reshape(-1, K)[:, tags], start[tags]
    between[tags[:, None] != befores] = start[befores != K] = -np.inf
    return Transitions(between, start, (end + trigrams[..., K]).reshape(-1))
