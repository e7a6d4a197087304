"""An average of the recent weights, to be scored and kept in their place."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

RECENCY = 8  # the average reaches back over about a tenth of the steps so far
EVERY = 4  # steps between updates


class Average:
    """At a high rate an epoch's last weights are noisy, and the best on dev is merely the luckiest.

    This is polynomial-decay averaging (Shamir and Zhang, 2013).
    """

    def __init__(self, weights: Iterable[Tensor]) -> None:
        self._weights = list(weights)
        self._others = [w.detach().clone() for w in self._weights]  # whichever the model lacks
        self._updates, self._is_in_model = 0, False

    @torch.no_grad()
    def update(self) -> None:
        self._updates += 1
        for weights, average in zip(self._weights, self._others, strict=True):
            average.lerp_(weights, (RECENCY + 1) / (RECENCY + self._updates))

    @torch.no_grad()
    def put_in_model(self, is_in_model: bool) -> None:
        """Put the average in the model, or the weights back. Asking twice changes nothing."""
        if is_in_model != self._is_in_model:
            for weights, other in zip(self._weights, self._others, strict=True):
                held = weights.clone()
                weights.copy_(other)
                other.copy_(held)
            self._is_in_model = is_in_model

    def state_dict(self) -> dict[str, Any]:
        """Valid only with the model's weights as they are now, since the two change places."""
        return {"others": self._others, "updates": self._updates, "in_model": self._is_in_model}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for other, saved in zip(self._others, state["others"], strict=True):
            other.copy_(saved)
        self._updates, self._is_in_model = state["updates"], state["in_model"]
