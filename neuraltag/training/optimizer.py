"""A neural model's optimiser, and the schedule of its rates."""

from collections.abc import Callable
from typing import Any, cast

import torch
from torch.optim.lr_scheduler import LambdaLR

from neuraltag.config.schema import TrainingConfig
from neuraltag.encoders.base import NeuralEncoder
from neuraltag.model import Model
from neuraltag.training.plan import Plan


class ClippedAdamW(torch.optim.AdamW):
    """`step` clips the gradient. One that is not finite raises FloatingPointError, and no weight
    changes: the training loop relies on that, to spare a second pass over the gradient."""

    def __init__(self, groups: list[dict[str, Any]], rate: float, clip: float) -> None:
        super().__init__(groups, rate, weight_decay=0, fused=True)
        self._clip = clip

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        loss = closure() if closure else None
        parameters = [parameter for group in self.param_groups for parameter in group["params"]]
        if parameters[0].is_cpu:
            # A dot product takes half the time of a norm, and the fused kernel divides for free.
            gradients = [p.grad.flatten() for p in parameters if p.grad is not None]
            norm = torch.stack([gradient @ gradient for gradient in gradients]).sum().sqrt()
            self.grad_scale = (norm / self._clip).clamp(min=1)
        else:
            norm = torch.nn.utils.clip_grad_norm_(parameters, self._clip)
        if not norm.isfinite():
            raise FloatingPointError(f"The gradient became {norm.item()}")
        super().step()
        return loss


def make_optimizer(
    model: Model, config: TrainingConfig, plan: Plan
) -> tuple[torch.optim.Optimizer, LambdaLR]:
    """The schedule advances once for each step of the optimiser."""
    encoder = cast(NeuralEncoder, model.encoder)
    head = set(encoder.head())
    body = [parameter for parameter in encoder.parameters() if parameter not in head]
    groups: list[dict[str, Any]] = [
        {"params": [p for p in body if p.dim() > 1], "weight_decay": config.weight_decay},
        {"params": [p for p in body if p.dim() <= 1]},
        {"params": encoder.head(), "lr": config.head_learning_rate},
        {"params": model.crf.parameters(), "lr": plan.transition_learning_rate},
    ]
    optimizer = ClippedAdamW(groups, plan.learning_rate, config.clip)
    steps, rising = plan.steps, int(plan.steps * config.warmup)
    return optimizer, LambdaLR(
        optimizer, lambda step: min((step + 1) / (rising + 1), (steps - step) / (steps - rising))
    )
