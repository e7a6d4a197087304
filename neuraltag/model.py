"""An encoder with its head."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from neuraltag.chain.layer import CRF
from neuraltag.config.schema import ModelConfig
from neuraltag.encoders.base import Encoder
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
        self.crf.requires_grad_(config.head == "crf")

    def forward(self, inputs: Mapping[str, Tensor]) -> Tensor:
        """Emissions, [B, T, K]."""
        emissions: Tensor = self.encoder(**inputs)
        return emissions

    def loss(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """The negative log-likelihood, summed. Padding and unknown tags are IGNORE."""
        if self.config.head == "crf":
            if (unknown := mask & (tags == IGNORE)).any():
                every_tag = torch.arange(len(self.tagset), device=tags.device)
                tags = unknown[:, :, None] | (tags[:, :, None] == every_tag)
            return self.crf.loss(emissions, tags, mask, reduction="sum")
        return nn.functional.cross_entropy(
            emissions.flatten(0, 1).float(), tags.flatten(), ignore_index=IGNORE, reduction="sum"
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


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware multiplies in bfloat16. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
