"""The chain's definition, one path at a time, and the inputs that the layer's tests share."""

from itertools import product

import torch

IOB = ["O", "B-X", "I-X"]


class Enumeration:
    """The paths with a finite score through one sentence's emissions [T, K], best first."""

    def __init__(self, emissions, transitions):
        between, start, end = (scores.double() for scores in transitions)
        T, self.K = emissions.shape
        paths = torch.tensor(list(product(range(self.K), repeat=T)))
        scores = emissions.double()[torch.arange(T), paths].sum(1) + start[paths[:, 0]]
        scores = scores + between[paths[:, :-1], paths[:, 1:]].sum(1) + end[paths[:, -1]]
        order = scores.argsort(descending=True)[: scores.isfinite().sum()]
        self.paths, self.log_z = paths[order], scores[order].logsumexp(0)
        self.log_p = scores[order] - self.log_z
        self.p = self.log_p.exp()

    def marginals(self):
        return torch.einsum("p,ptk->tk", self.p, torch.eye(self.K).double()[self.paths])

    def entropy(self):
        return -self.p @ self.log_p


def randomised(crf, scale=1.0):
    for parameter in crf.parameters():
        torch.nn.init.normal_(parameter, std=scale)
    return crf


def gradients(value, emissions, crf):
    return torch.autograd.grad(value, [emissions, *crf.parameters()], retain_graph=True)
