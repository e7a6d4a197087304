"""What the layer says about input that it cannot use."""

from collections.abc import Sequence

import torch
from torch import Tensor

from neuraltag.chain.scores import Transitions


def check_shape(name: str, tensor: Tensor, expected: Sequence[int]) -> None:
    if tensor.shape != expected:
        raise ValueError(f"expected {name} of shape {[*expected]}, got {[*tensor.shape]}")


def check_found(found: list[bool]) -> None:
    if not all(found):
        raise ValueError(
            f"sentence {found.index(False)} has no path with a finite score: "
            "its scores hold NaN or inf, or forbid every path"
        )


def check_tags(tags: Tensor, mask: Tensor, transitions: Transitions[Tensor]) -> None:
    """Find why a loss is not finite, if its tags are why. They are [B, T] or [B, T, K]."""
    between, start, end = (scores.cpu() != -torch.inf for scores in transitions)
    tags, mask, K = tags.cpu(), mask.cpu(), len(start)
    if tags.dim() == 2:
        for b, t in (((tags < 0) | (tags >= K)) & mask).nonzero()[:1].tolist():
            raise ValueError(
                f"expected tags from 0 to {K - 1}, got {tags[b, t]} in sentence {b}, position {t}"
            )
        tags = tags[:, :, None] == torch.arange(K, device="cpu")

    for b in range(len(tags)):
        positions = mask[b].nonzero()[:, 0].tolist()
        reachable, problem = start, "start a sentence"
        for t in positions:
            place, possible = f"sentence {b}, position {t}", tags[b, t] & reachable
            if not tags[b, t].any():
                raise ValueError(f"{place}: no tag is allowed; allow them all if it is unknown")
            if not possible.any():
                raise ValueError(f"{place}: {_name(tags[b, t])} may not {problem}")
            if t == positions[-1] and not (possible & end).any():
                raise ValueError(f"{place}: {_name(possible)} may not end a sentence")
            reachable, problem = between[possible].any(0), f"follow {_name(possible)}"


def _name(tags: Tensor) -> str:
    ids = tags.nonzero()[:, 0].tolist()
    return f"tag {ids[0]}" if len(ids) == 1 else f"tags {ids}"
