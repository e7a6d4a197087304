"""Dropout that is quick on a CPU."""

import torch
from torch import Tensor, nn


class Dropout(nn.Dropout):
    """Torch's draws a double for each value on a CPU. This gets four values from each draw."""

    def forward(self, values: Tensor) -> Tensor:
        if not (self.training and values.is_cpu and 0 < self.p < 1):
            return super().forward(values)
        draws = torch.empty((values.numel() + 3) // 4, dtype=torch.int64).random_(-(2**63), None)
        shorts = draws.view(torch.int16)[: values.numel()].view(values.shape)
        kept = shorts.ge_(int(self.p * 2**16) - 2**15).to(values.dtype)
        return values * kept.div_(1 - self.p)
