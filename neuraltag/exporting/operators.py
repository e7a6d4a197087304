"""The torch operations that the exporter refuses or turns into loops, said in another way."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode


class StandIns(TorchFunctionMode):
    """While a model is traced, stands in for those operations."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        return _STAND_INS.get(func, func)(*args, **kwargs or {})


def _lstm(
    inputs: Tensor, state: Sequence[Tensor], weights: Sequence[Tensor], *_: Any
) -> tuple[Tensor, ...]:
    """One layer in one direction, batch first, from a state of zeros: as `BothWays` has it."""

    def regated(tensor: Tensor) -> Tensor:
        entry, forget, cell, output = tensor[None].chunk(4, dim=1)
        return torch.cat([entry, output, forget, cell], dim=1)

    of_input, of_state, *biases = map(regated, weights)
    (B, T, _size), H = inputs.shape, of_state.shape[2]
    states = torch.onnx.ops.symbolic(
        "LSTM",
        [inputs.transpose(0, 1), of_input, of_state, torch.cat(biases, dim=1)],
        {"hidden_size": H},
        dtype=inputs.dtype,
        shape=(T, 1, B, H),
    )
    return states[:, 0].transpose(0, 1), *state  # nothing reads the last state


def _remainder(values: Tensor, divisor: Any) -> Tensor:
    """The exporter cannot divide by a size until that is a tensor."""
    return torch.remainder(values, torch.zeros_like(values) + divisor)


_STAND_INS: dict[Any, Callable[..., Any]] = {
    torch.lstm: _lstm,
    Tensor.remainder: _remainder,
}
