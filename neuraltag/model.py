"""An encoder with its head."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, embedding, pad

from neuraltag.chain import memm
from neuraltag.chain.distribution import Chain
from neuraltag.chain.layer import CRF
from neuraltag.chain.pairs import over_pairs
from neuraltag.chain.scores import Transitions
from neuraltag.config.models import ModelConfig
from neuraltag.config.section import Precision
from neuraltag.encoders.base import Encoder
from neuraltag.encoders.bfloat16 import has_bfloat16
from neuraltag.errors import ConfigError
from neuraltag.tags import IGNORE, TagSet


class Model(nn.Module):
    """Every head decodes as a chain. Under `softmax` its transition scores stay zero."""

    def __init__(self, config: ModelConfig, tagset: TagSet, encoder: Encoder) -> None:
        super().__init__()
        self.config = config
        self.tagset = tagset
        self.encoder = encoder
        self.crf = CRF.from_labels(tagset)
        self.crf.requires_grad_(config.head != "softmax")
        self.crf.end_transitions.requires_grad_(config.head == "crf")

    def forward(self, inputs: Mapping[str, Tensor]) -> Tensor:
        """The encoder's scores: [B, T, K], or [B, T, (K + 1) * K] for pairs of tags."""
        scores: Tensor = self.encoder(**inputs)
        return scores

    def for_tagging(self, precision: Precision) -> Self:
        """A quicker copy, which shares what weights it can, and cannot be trained or saved."""
        featurizer, device = self.encoder.featurizer, self.crf.transitions.device
        shared = [*self.parameters(), *self.buffers(), featurizer, self.tagset, self.config]
        model = deepcopy(self, {id(part): part for part in shared}).eval()
        model.encoder.prepare_to_tag(device, self.uses_bfloat16(precision))
        return model

    def uses_bfloat16(self, precision: Precision) -> bool:
        device = self.crf.transitions.device
        return precision == "auto" and self.encoder.allows_bfloat16 and has_bfloat16(device)

    def transitions(self) -> Transitions[Tensor]:
        transitions, trigrams = self.crf.constrained_transitions(), self.encoder.trigrams
        return transitions if trigrams is None else over_pairs(transitions, trigrams)

    def emissions(self, scores: Tensor, mask: Tensor) -> Tensor:
        """What the chain decodes. For a MEMM it has no gradient."""
        if self.config.head != "memm":
            return scores
        own = self.crf.transitions, self.crf.start_transitions, self.crf.end_transitions
        learnt = Transitions(*(weights.numpy(force=True) for weights in own))
        folded = memm.fold(scores.numpy(force=True), mask.numpy(force=True), learnt)
        return torch.from_numpy(folded).to(scores.device)

    def loss(self, scores: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """The negative log-likelihood, summed. Padding and unknown tags are IGNORE."""
        K, has_pairs = len(self.tagset), self.encoder.trigrams is not None
        if self.config.head == "crf":
            if has_pairs or (mask & (tags == IGNORE)).any():
                tag_of_state = torch.arange(scores.shape[2], device=tags.device) % K
                tags = (tags[:, :, None] == IGNORE) | (tags[:, :, None] == tag_of_state)
            return Chain(scores, mask, self.transitions()).loss(tags, "sum")
        if self.config.head == "memm":
            before = pad(tags[:, :-1], (1, 0), value=K)
            tags, before = tags.masked_fill(before == IGNORE, IGNORE), before.clamp(min=0)
            if has_pairs:
                scores = scores.gather(
                    2, K * before[:, :, None] + torch.arange(K, device=tags.device)
                )
            moves = torch.vstack([self.crf.transitions, self.crf.start_transitions])
            scores = scores + embedding(before, moves)
        return cross_entropy(
            scores.flatten(0, 1).float(), tags.flatten(), ignore_index=IGNORE, reduction="sum"
        )


def choose_device(wanted: str | torch.device) -> torch.device:
    """The device of that name, or for `auto` a GPU if there is one."""
    gpu = torch.accelerator.current_accelerator(check_available=True)
    available = ["cpu", gpu.type] if gpu and gpu.type in ("cuda", "mps") else ["cpu"]
    numbered = [f"{available[-1]}:{n}" for n in range(torch.accelerator.device_count())]
    if (name := str(wanted)) not in ["auto", *available, *numbered]:
        raise ConfigError(
            f"There is no device {name!r} here. Use auto or {' or '.join(available)}."
        )
    return torch.device(available[-1] if name == "auto" else name)
