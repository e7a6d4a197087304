"""Every quantity against enumeration, on seeded batches with masks, constraints and -inf."""

import math
from itertools import combinations

import pytest
import torch
from torch.testing import assert_close

from neuraltag import CRF
from neuraltag.tags import find_spans
from tests.chain.brute_force import IOB, Enumeration, gradients, randomised

B, T = 6, 4
LABELS = {
    "one": ["A"],
    "plain": ["A", "B"],
    "io": ["O", "I-X", "I-Y"],
    "iob": [*IOB, "B-Y", "I-Y"],
    "bioes": [*IOB, "E-X", "S-X"],
}
pytestmark = pytest.mark.parametrize(
    ("scale", "dtype"),
    [(scale, torch.float32) for scale in (0.1, 3, 30, 1000)]
    + [(scale, torch.float64) for scale in (3, 1000)],
)
every_scheme = pytest.mark.parametrize("scheme", LABELS)


class Case:
    def __init__(self, backend, scheme, scale, dtype):
        torch.manual_seed(len(scheme))
        self.labels, K = LABELS[scheme], len(LABELS[scheme])
        self.crf = randomised(CRF.from_labels(self.labels, backend=backend), scale).to(dtype)
        self.emissions = scale * torch.randn(B, T, K, dtype=dtype)
        self.emissions[:, :, 1:][torch.rand(B, T, K - 1) < 0.1] = -math.inf
        self.mask = torch.rand(B, T) < 0.7
        self.mask[range(B), torch.randint(T, (B,))] = True
        self.mask[0], self.mask[1] = True, torch.arange(T) == 2  # every word, and one word
        self.chain = self.crf(self.emissions.requires_grad_(), self.mask)
        self.truths = [
            Enumeration(scores[live], self.crf.constrained_transitions())
            for scores, live in zip(self.emissions, self.mask, strict=True)
        ]
        self.tolerance = {"atol": 2e-5, "rtol": 2e-5} if dtype == torch.float32 else {}
        if self.tolerance and backend == "triton":  # it adds scores in their own precision
            self.tolerance["atol"] += T * scale * torch.finfo(dtype).eps

    def padded(self, rows, fill=-100):
        """The values of each sentence's live positions, laid out as [B, T, ...]."""
        values = torch.cat(rows)
        result = values.new_full((B, T, *values.shape[1:]), fill)
        result[self.mask] = values
        return result

    def check(self, ours, expected, *, with_gradients=True):
        expected = (torch.stack(expected) if isinstance(expected, list) else expected).to(ours)
        assert ours.dtype == self.emissions.dtype
        assert_close(ours, expected, **self.tolerance)
        if with_gradients:
            weights = torch.randn_like(ours)
            found, wanted = (
                gradients((values * weights).sum(), self.emissions, self.crf)
                for values in (ours, expected)
            )
            assert_close(found, wanted, **self.tolerance)


@pytest.fixture
def case(backend, scheme, scale, dtype):
    return Case(backend, scheme, scale, dtype)


@every_scheme
def test_log_z_and_the_loss(case):
    case.check(case.chain.log_partition(), [truth.log_z for truth in case.truths])
    picks = [(truth, torch.randint(len(truth.paths), ())) for truth in case.truths]
    gold = case.padded([truth.paths[pick] for truth, pick in picks])
    case.check(case.chain.log_prob(gold), [truth.log_p[pick] for truth, pick in picks])


@every_scheme
def test_the_loss_sums_over_the_allowed_tags(case):
    allowed, expected = [], []
    for truth in case.truths:
        length, one = truth.paths.shape[1], truth.paths[torch.randint(len(truth.paths), ())]
        allowed.append((torch.rand(length, truth.K) < 0.4) | torch.eye(truth.K).bool()[one])
        expected.append(truth.log_p[allowed[-1][range(length), truth.paths].all(1)].logsumexp(0))
    case.check(case.chain.log_prob(case.padded(allowed, False)), expected)


@every_scheme
def test_marginals(case):
    expected = case.padded([truth.marginals() for truth in case.truths], 0)
    case.check(case.chain.marginals(), expected)
    with torch.inference_mode():
        case.check(case.crf(case.emissions, case.mask).marginals(), expected, with_gradients=False)


@every_scheme
def test_entropy(case):
    case.check(case.chain.entropy(), [truth.entropy() for truth in case.truths])


@every_scheme
def test_the_best_paths(case):
    assert torch.equal(case.chain.viterbi(), case.padded([t.paths[0] for t in case.truths]))
    paths, probabilities = case.chain.top_k(12)
    assert (paths.transpose(1, 2)[~case.mask] == -100).all()
    for b, truth in enumerate(case.truths):
        count, found = min(len(truth.paths), 12), paths[b][:, case.mask[b]]
        ranks = (found[:count, None] == truth.paths).all(2).nonzero()[:, 1]
        assert len(ranks.unique()) == count
        assert_close(truth.log_p[ranks], truth.log_p[:count], **case.tolerance)  # ties may swap
        case.check(probabilities[b, :count], truth.p[:count], with_gradients=False)
        assert (found[count:] == -100).all()
        assert not probabilities[b, count:].any()


@every_scheme
def test_samples_come_as_often_as_their_probabilities(case):
    samples = case.chain.sample(4000)
    assert (samples.transpose(1, 2)[~case.mask] == -100).all()
    for b, truth in enumerate(case.truths):
        counts = (samples[b][:, None, case.mask[b]] == truth.paths).all(2).sum(0)
        assert counts.sum() == 4000
        assert ((counts - 4000 * truth.p).abs() < 5 * (4000 * truth.p).sqrt() + 2).all()


@pytest.mark.parametrize("scheme", ["io", "iob", "bioes"])
def test_span_probabilities(case):
    spans, expected = [], []
    for b, truth in enumerate(case.truths):
        live = case.mask[b].nonzero()[:, 0].tolist()
        marked = [find_spans([case.labels[tag] for tag in path]) for path in truth.paths.tolist()]
        for start, end in combinations(range(len(live) + 1), 2):
            spans.append((b, live[start], live[end - 1] + 1, "X"))
            expected.append(truth.p[[(start, end, "X") in found for found in marked]].sum())
    case.check(case.chain.span_probability(spans), expected, with_gradients=False)
