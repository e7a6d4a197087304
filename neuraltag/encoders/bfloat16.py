"""Multiplying in bfloat16, on hardware that has it."""

from typing import Any

import torch
from torch import Tensor, nn


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies in bfloat16. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class NarrowLinear(nn.Module):
    """A linear layer for tagging. Its weights are rounded once and, on a CPU, laid out once."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight = _laid_out(linear.weight.detach().bfloat16())
        self.bias = None if linear.bias is None else linear.bias.detach().bfloat16()

    def forward(self, values: Tensor) -> Tensor:
        if not self.weight.is_mkldnn:
            return nn.functional.linear(values.bfloat16(), self.weight, self.bias)
        multiply = torch.ops.mkldnn._linear_pointwise
        result: Tensor = multiply(values.bfloat16(), self.weight, self.bias, "none", [], "")
        return result

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"weight": self.weight.to_dense()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, weight=_laid_out(state["weight"]))


def _laid_out(weight: Tensor) -> Tensor:
    """In the blocks that oneDNN multiplies, which it would otherwise make at every call."""
    if not (weight.is_cpu and torch.backends.mkldnn.is_available()):
        return weight
    blocks: Tensor = torch.ops.mkldnn._reorder_linear_weight(weight)
    return blocks
