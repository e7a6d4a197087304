"""neuraltag.CRF and its peers behind one interface, each used as its own docs advise."""

import torch
import torch_struct
import torchcrf
from torch import Tensor

import neuraltag


class Ours:
    name = "neuraltag"

    def __init__(self, crf: neuraltag.CRF) -> None:
        self.parameters = list(crf.parameters())
        self.loss, self.decode = crf.loss, crf.decode

    def floats(self, B: int, T: int, K: int, training: bool) -> int:
        """About how many a call holds at once, so that one which cannot fit is never made."""
        return 0

    def live_tags(self, paths: Tensor, mask: Tensor) -> Tensor:
        """What `decode` gave, as running tags. This is not timed."""
        return paths[mask]


class PytorchCRF:
    name = "pytorch-crf"

    def __init__(self, crf: neuraltag.CRF) -> None:
        self.peer = torchcrf.CRF(crf.num_tags, batch_first=True).to(crf.transitions.device)
        self.peer.load_state_dict(crf.state_dict())
        self.parameters = [self.peer.get_parameter(name) for name, _ in crf.named_parameters()]
        self.decode = self.peer.decode

    def loss(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        return -self.peer(emissions, tags, mask, reduction="mean")

    def floats(self, B: int, T: int, K: int, training: bool) -> int:
        return B * K * K * (2 * T if training else 4)

    def live_tags(self, paths: list[list[int]], mask: Tensor) -> Tensor:
        return torch.tensor([tag for path in paths for tag in path], device=mask.device)


class TorchStruct:
    name = "torch-struct"

    def __init__(self, crf: neuraltag.CRF) -> None:
        self.parameters = list(crf.parameters())

    def loss(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        edges = self._edges(emissions, mask)
        b, t = mask[:, 1:].nonzero(as_tuple=True)  # quicker than its `to_parts`, which loops
        gold = edges[b, t, tags[b, t + 1], tags[b, t]].sum()
        return (torch_struct.LinearChain().sum(edges, mask.sum(1)).sum() - gold) / len(tags)

    def decode(self, emissions: Tensor, mask: Tensor) -> Tensor:
        chain = torch_struct.LinearChain(torch_struct.MaxSemiring)
        edges = self._edges(emissions, mask)
        with torch.enable_grad():  # it finds the best path as a gradient
            parts = chain.marginals(edges, mask.sum(1))
        return torch.cat([parts[:, :1].sum(2), parts.sum(3)], dim=1).argmax(2)

    def floats(self, B: int, T: int, K: int, training: bool) -> int:
        return 3 * B * T * K**3

    live_tags = Ours.live_tags

    def _edges(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """[B, T - 1, K to, K from]"""
        between, start, end = self.parameters
        positions = torch.arange(mask.shape[1], device=mask.device)[:, None]
        is_last = positions == mask.sum(1)[:, None, None] - 1
        scores = emissions + (positions == 0) * start + is_last * end
        first = (positions[:-1] == 0) * scores[:, :-1]
        return (scores[:, 1:, :, None] + first[:, :, None, :] + between.T).contiguous()


Library = Ours | PytorchCRF | TorchStruct
