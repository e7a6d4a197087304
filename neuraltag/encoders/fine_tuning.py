"""Changes to a pretrained network that save time or memory in training it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from neuraltag.errors import ConfigError


def freeze(network: Any, count: int) -> None:
    """Stop training the embeddings and the lowest layers."""
    depth = network.config.num_hidden_layers
    lists = (module for module in network.modules() if isinstance(module, nn.ModuleList))
    layers = next((module for module in lists if len(module) == depth), nn.ModuleList())
    if count > len(layers):
        raise ConfigError(f"model.frozen_layers: the encoder has {len(layers)} separate layers.")
    layers[:count].requires_grad_(False)
    getattr(network.base_model, "embeddings", network.get_input_embeddings()).requires_grad_(False)


def checkpoint_gradients(network: Any) -> None:
    if not network.supports_gradient_checkpointing:
        raise ConfigError("model.gradient_checkpointing: this encoder does not support it.")
    network.config.use_cache = False
    network.activation_checkpointing_enable()
    network.disable_input_require_grads()  # which would send gradients through frozen layers


@contextmanager
def only_rows_trained(table: nn.Embedding, ids: Sequence[int]) -> Iterator[None]:
    """Learn changes to just these rows of an embedding, and add them to it at the end.

    The other rows would get a gradient of zero, at full price. They are most of XLM-R's weights.
    """
    rows = torch.tensor(ids)
    places = torch.zeros(table.num_embeddings, dtype=torch.int64)
    places[rows] = torch.arange(1, len(rows) + 1)

    def add_changes(table: Any, inputs: tuple[Tensor], embedded: Tensor) -> Tensor:
        changes = nn.functional.embedding(table.places[inputs[0]], table.changes, padding_idx=0)
        return embedded + changes

    table.weight.requires_grad_(False)
    table.changes = nn.Parameter(table.weight.new_zeros(len(rows) + 1, table.embedding_dim))
    table.register_buffer("places", places.to(table.weight.device), persistent=False)
    try:
        with table.register_forward_hook(add_changes):
            yield
    finally:
        table.weight.data[rows] += table.changes.data[1:]
        table.weight.requires_grad_(True)
        del table.changes, table.places
