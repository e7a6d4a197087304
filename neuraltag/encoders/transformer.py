"""A pretrained transformer, whose pieces are pooled into words."""

import logging
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from neuraltag.config.models import TransformerConfig
from neuraltag.encoders import packing, pretrained
from neuraltag.encoders.base import NeuralEncoder, Recipe
from neuraltag.encoders.bfloat16 import NarrowLinear
from neuraltag.encoders.dropout import Dropout
from neuraltag.encoders.fine_tuning import checkpoint_gradients, freeze, only_rows_trained
from neuraltag.encoders.recurrent import BothWays
from neuraltag.encoders.relabelling import Relabel
from neuraltag.errors import ConfigError
from neuraltag.features.subwords import TAGGED_AT_ONCE, SubwordFeaturizer
from neuraltag.sentence import Sentence

SMALLEST_WINDOW, LARGEST_WINDOW = 64, 512  # unless the config gives one

logger = logging.getLogger(__name__)


class Transformer(NeuralEncoder):
    featurizer: SubwordFeaturizer

    def __init__(
        self, config: TransformerConfig, featurizer: SubwordFeaturizer, network: Any, num_tags: int
    ) -> None:
        super().__init__()
        self.pooling = config.pooling
        self.featurizer = featurizer
        self.is_narrow = False
        # The first DeBERTa masks with float32's least value, which overflows.
        self.allows_bfloat16 = network.config.model_type != "deberta"
        self._usual_attention = network.config._attn_implementation
        self.network = network
        width = network.config.hidden_size
        self.dropout = Dropout(config.dropout)
        self.lstm = BothWays(width, config.lstm_size) if config.lstm_size else None
        self.output = nn.Linear(2 * config.lstm_size if config.lstm_size else width, num_tags)
        self.relabel: Relabel | None = None  # for a classifier from elsewhere
        _replace_modules(network, nn.Dropout, lambda dropout: Dropout(dropout.p))
        # Narrow encoders need larger steps: 5e-5 for BERT-base, and 2e-4 at half its width.
        rate = min(5e-5 * (768 / width) ** 2, 1e-3)
        self.recipe = Recipe(epochs=3, batch_size=16, learning_rate=rate)

    @classmethod
    def create(
        cls, config: TransformerConfig, sentences: Sequence[Sentence], num_tags: int
    ) -> Self:
        network, tokenizer = pretrained.load_pretrained(config.pretrained, config.layers)
        featurizer = featurizer_for(network, tokenizer, config)
        if (share := featurizer.unknown_share(sentences[:1000])) > 0.2:
            logger.warning(
                f"model.pretrained: the vocabulary of {config.pretrained} lacks {share:.0%} of the "
                "training words. Use an encoder for this language, or a multilingual one."
            )
        if not config.window:
            # Tagging then uses only positions that fine-tuning reached.
            needed = max(SMALLEST_WINDOW, *featurizer.sizes(sentences))
            featurizer = replace(featurizer, window=min(featurizer.window, needed))
        return cls(config, featurizer, network, num_tags)

    @classmethod
    def restore(cls, config: TransformerConfig, folder: Path, num_tags: int) -> Self:
        network = pretrained.build((folder / "encoder.json").read_bytes())
        return cls(config, SubwordFeaturizer.load(folder), network, num_tags)

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / "encoder.json").write_text(pretrained.describe(self.network))

    def forward(
        self, pieces: Tensor, attention_mask: Tensor, first_pieces: Tensor, piece_counts: Tensor
    ) -> Tensor:
        if self.network.config._attn_implementation == packing.ATTENTION:
            states = self._read_packed(pieces, attention_mask.bool())
        elif self.featurizer.is_padding_read or (pieces.is_cpu and not self.training):
            states = torch.zeros(
                *pieces.shape, self.network.config.hidden_size, device=pieces.device
            )
            for rows, width in self.featurizer.group_windows(attention_mask.numpy(force=True)):
                group = pieces[rows, :width], attention_mask[rows, :width]
                states[rows, :width] = self.read(*group)
        else:
            most = max(1, TAGGED_AT_ONCE // pieces.shape[1])  # a long text has many windows
            states = torch.cat([*map(self.read, pieces.split(most), attention_mask.split(most))])
        return self.score(states, first_pieces, piece_counts)

    def _read_packed(self, pieces: Tensor, live: Tensor) -> Tensor:
        states = torch.zeros(*pieces.shape, self.network.config.hidden_size)
        first = _first_position(self.network.base_model)
        states[live] = packing.read_packed(self.read, pieces[live], live.sum(1).tolist(), first)
        return states

    def read(self, pieces: Tensor, attention_mask: Tensor | None, **others: Any) -> Tensor:
        """The state of each piece: [R, L, width]."""
        with (
            torch.autocast(pieces.device.type, torch.bfloat16) if self.is_narrow else nullcontext()
        ):
            states: Tensor = self.network(
                input_ids=pieces, attention_mask=attention_mask, **others
            )[0]
        return states.float()

    def score(self, states: Tensor, first_pieces: Tensor, piece_counts: Tensor) -> Tensor:
        """From the states of the pieces to the emissions of the words."""
        words = embedding(first_pieces, states.flatten(0, 1))
        if self.pooling == "mean":
            sums, counts = states.cumsum(1).flatten(0, 1), piece_counts.clamp(min=1)
            others = embedding(first_pieces + counts - 1, sums) - embedding(first_pieces, sums)
            words = (words + others) / counts[:, :, None]
        if self.lstm:
            words = self.lstm(self.dropout(words), (piece_counts > 0).sum(1))
        emissions: Tensor = self.output(self.dropout(words))
        return self.relabel(emissions) if self.relabel else emissions

    def head(self) -> list[nn.Parameter]:
        return super().head() + (list(self.lstm.parameters()) if self.lstm else [])

    def take_output(self) -> tuple[Tensor, Tensor]:
        weight, bias = super().take_output()
        rows = self.relabel.sources() if self.relabel else slice(None)
        self.relabel = None
        return weight[rows], bias[rows]

    def prepare_to_tag(self, device: torch.device, bfloat16: bool) -> None:
        config = self.network.config
        may_pack = device.type == "cpu" and config.model_type in packing.FAMILIES
        is_packed = may_pack and not getattr(config, "is_decoder", False)
        config._attn_implementation = packing.ATTENTION if is_packed else self._usual_attention
        if bfloat16:
            self.is_narrow = True
            _replace_modules(self.network, nn.Linear, NarrowLinear)

    def being_trained(
        self, config: TransformerConfig, sentences: Sequence[Sentence], device: torch.device
    ) -> AbstractContextManager[None]:
        network = self.network
        if device.type == "cpu":  # where the fused kernel's gradient is five times as slow in bf16
            network.config._attn_implementation = "eager"
        if config.gradient_checkpointing:
            checkpoint_gradients(network)
        if config.frozen_layers is not None:
            freeze(network, config.frozen_layers)
        elif type(table := network.get_input_embeddings()) is nn.Embedding:
            return only_rows_trained(table, self.featurizer.pieces_in(sentences))
        return nullcontext()


def featurizer_for(network: Any, tokenizer: Any, config: TransformerConfig) -> SubwordFeaturizer:
    limit = min(tokenizer.model_max_length, _positions(network.base_model))
    if config.window and config.window > limit:
        raise ConfigError(f"model.window: {config.pretrained} reads at most {limit} subwords.")
    featurizer = SubwordFeaturizer.from_tokenizer(
        tokenizer.backend_tokenizer.to_str(),
        config.window or min(limit, LARGEST_WINDOW),
        tokenizer.pad_token_id,
        tokenizer.unk_token_id,
    )
    is_padding_read = _reads_padding(network, featurizer)
    return replace(featurizer, context=config.context, is_padding_read=is_padding_read)


@torch.no_grad()
def _reads_padding(network: Any, featurizer: SubwordFeaturizer) -> bool:
    """ConvBERT and FNet do, whatever the mask says."""
    inputs = featurizer([Sentence(["in", "Oslo"]), Sentence(["in", "Oslo"] * 8)])
    pieces, mask = (torch.from_numpy(inputs[name][:1]) for name in ("pieces", "attention_mask"))
    length = int(mask.sum())
    padded = network.eval()(input_ids=pieces, attention_mask=mask)[0][:, :length]
    alone = network(input_ids=pieces[:, :length], attention_mask=mask[:, :length])[0]
    return not torch.allclose(padded, alone, rtol=1e-3, atol=1e-3)


def _replace_modules(
    network: nn.Module, kind: type[nn.Module], replacement: Callable[[Any], nn.Module]
) -> None:
    for name, module in list(network.named_modules()):
        if type(module) is kind:  # a subclass may do something else
            network.set_submodule(name, replacement(module).train(module.training))


def _positions(network: Any) -> int:
    """How many pieces the network can place."""
    positions = getattr(network.config, "max_position_embeddings", 0)
    return int(positions - _first_position(network)) if positions > 0 else 2**31


def _first_position(network: Any) -> int:
    """RoBERTa counts from after its padding id."""
    table = getattr(getattr(network, "embeddings", None), "position_embeddings", None)
    padding: int | None = getattr(table, "padding_idx", None)
    return 0 if padding is None else padding + 1


ENCODER = Transformer
