"""An HMM's parameters before they are normalised."""

from typing import NamedTuple

import torch
from torch import Tensor

from neuraltag.model import Model


class Counts(NamedTuple):
    emitted: Tensor  # [symbols, K]
    moved: Tensor  # [K + 1 from, K + 1 to], where K is the start or the end

    def log_probabilities(self) -> "Counts":
        emitted, moved = self
        return Counts((emitted / emitted.sum(0)).log(), (moved / moved.sum(1, keepdim=True)).log())

    @torch.no_grad()
    def install(self, model: Model) -> None:
        """If no tag has a count for the end, the model has no end state."""
        emissions, moves = self.log_probabilities()
        model.encoder.get_buffer("emissions").copy_(emissions)
        model.crf.transitions.copy_(moves[:-1, :-1])
        model.crf.start_transitions.copy_(moves[-1, :-1])
        if self.moved[:, -1].any():
            model.crf.end_transitions.copy_(moves[:-1, -1])
