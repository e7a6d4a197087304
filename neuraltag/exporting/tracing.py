"""A torch model's own code, as ONNX graphs for batches of any size."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import onnx_ir as ir
import torch
from onnx_ir.passes.common import ClearMetadataAndDocStringPass
from torch import Tensor, nn

from neuraltag.errors import ModelError, first_line
from neuraltag.exported.folder import READER, SCORER
from neuraltag.exporting.operators import StandIns
from neuraltag.model import Model
from neuraltag.sentence import Sentence

OPSET = 20  # the first with GELU
Tensors = dict[str, Tensor]


@torch.no_grad()
def trace(model: Model, example: list[Sentence]) -> dict[str, ir.Model]:
    """The graphs of an exported folder, by file name. The example's sizes must be above 1."""
    encoder: Any = model.eval().encoder
    tensors = {name: torch.from_numpy(a) for name, a in encoder.featurizer(example).items()}
    if model.config.type != "transformer":
        return {SCORER: _graph(model, encoder, tensors)}
    windows = {name: tensors.pop(name) for name in ("pieces", "attention_mask")}
    tensors["states"] = encoder.read(**windows)
    encoder.network.config._attn_implementation = "eager"  # the form that OpenVINO fuses
    reader = _graph(model, encoder.read, windows)
    return {READER: reader, SCORER: _graph(model, encoder.score, tensors)}


class _Part(nn.Module):
    """The exporter wants a module that owns the weights."""

    def __init__(self, model: Model, function: Callable[..., Tensor]) -> None:
        super().__init__()
        self.model, self.function = model, function

    def forward(self, given: Tensors) -> Tensor:
        with StandIns():
            return self.function(**given)


def _graph(model: Model, function: Callable[..., Tensor], example: Tensors) -> ir.Model:
    sizes = {name: [torch.export.Dim.AUTO] * tensor.ndim for name, tensor in example.items()}
    try:
        with _quiet():
            part = _Part(model, function).eval()
            program = torch.export.export(part, (example,), dynamic_shapes=(sizes,))
            converted = torch.onnx.export(
                program, input_names=list(example), opset_version=OPSET, verbose=False
            )
    except Exception as error:  # torch and its exporter share no base class
        reason = first_line(error.__cause__ or error)
        raise ModelError(
            f"torch cannot write this network as ONNX: {reason}. Use the model as it is."
        ) from error
    assert converted is not None
    return ClearMetadataAndDocStringPass()(converted.model).model  # which holds local paths


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter warns of its own insides, and of packages that it does not need."""
    before = logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)
