"""Worked examples of the chain's probabilities, and what it refuses."""

import math

import pytest
import torch
from torch.testing import assert_close

from neuraltag import CRF
from tests.chain.brute_force import IOB, gradients, randomised


def test_two_words_have_five_equally_likely_taggings(backend):
    chain = CRF.from_labels(IOB, backend=backend)(torch.zeros(1, 2, 3))
    assert chain.log_partition().item() == pytest.approx(math.log(5))
    assert chain.entropy().item() == pytest.approx(math.log(5))
    assert chain.marginals()[0, 0].tolist() == pytest.approx([2 / 5, 3 / 5, 0])
    spans = [(0, 0, 1, "X"), (0, 0, 2, "X")]
    assert chain.span_probability(spans).tolist() == pytest.approx([2 / 5, 1 / 5])


def test_an_unknown_tag_is_summed_over(backend):
    crf, emissions = CRF.from_labels(IOB, backend=backend), torch.zeros(1, 2, 3, requires_grad=True)
    allowed = torch.ones(1, 2, 3, dtype=torch.bool)
    loss = crf.loss(emissions, allowed)
    assert loss.item() == 0
    assert not any(gradient.any() for gradient in gradients(loss, emissions, crf))
    allowed[0, 0] = torch.tensor([False, True, False])
    assert crf.loss(emissions, allowed).item() == pytest.approx(0.5108, abs=1e-4)


def test_the_two_best_paths(backend):
    crf = CRF(2, backend=backend)
    crf.transitions.data = torch.tensor([[0.0, -4], [-4, 0]])
    paths, probabilities = crf(torch.tensor([[[1.0, 0], [0, 6]]])).top_k(2)
    assert paths.tolist() == [[[1, 1], [0, 1]]]
    assert probabilities[0].tolist() == pytest.approx([0.9465, 0.0471], abs=1e-4)


@pytest.mark.parametrize(("B", "T"), [(0, 4), (2, 0), (2, 3)])
def test_a_batch_with_no_live_position_has_one_empty_path(backend, B, T):
    chain = CRF.from_labels(IOB, backend=backend)(torch.ones(B, T, 3), torch.zeros(B, T))
    assert torch.equal(chain.marginals(), torch.zeros(B, T, 3))
    assert torch.equal(chain.entropy(), torch.zeros(B))
    assert torch.equal(chain.log_prob(torch.ones(B, T, 3, dtype=torch.bool)), torch.zeros(B))
    assert torch.equal(chain.sample(5), torch.full((B, 5, T), -100))
    paths, probabilities = chain.top_k(2)
    assert torch.equal(paths, torch.full((B, 2, T), -100))
    assert probabilities.tolist() == [[1, 0]] * B
    assert chain.span_probability([]).shape == (0,)


def test_a_seed_repeats_the_samples():
    chain, draws = CRF(3)(torch.zeros(2, 20, 3)), []
    for seed in (0, 0, 1):
        torch.manual_seed(seed)
        draws.append(chain.sample(2).tolist())
    assert draws[0] == draws[1] != draws[2]


def test_a_very_long_sentence_keeps_its_precision():
    torch.manual_seed(0)
    crf, emissions = CRF(9), 5 * torch.randn(1, 100_000, 9)
    chain, alone = crf(emissions), emissions.double().log_softmax(2)  # as transitions are zero
    assert_close(chain.marginals(), alone.exp().float())
    assert_close(chain.entropy(), -(alone.exp() * alone).sum((1, 2)).float())
    assert_close(chain.log_prob(chain.viterbi()), alone.amax(2).sum(1).float())


def test_so_does_its_gradient_where_the_counts_nearly_cancel():
    torch.manual_seed(0)
    emissions, tags = torch.randn(3, 100_000, 9), torch.zeros(3, 100_000, dtype=torch.long)
    emissions[:, :, 0] += 12
    layers = CRF(9), CRF(9).double()
    for crf in layers:
        crf.loss(emissions.to(crf.transitions), tags).backward()
    assert_close(*(crf.transitions.grad.float() for crf in layers), atol=0, rtol=2e-3)


def test_a_large_loss_scale_does_not_overflow(backend):
    torch.manual_seed(0)
    crf = randomised(CRF.from_labels(IOB, backend=backend))
    emissions = (15 * torch.randn(4, 9, 3)).requires_grad_()
    loss = crf.loss(emissions, torch.zeros(4, 9, dtype=torch.long))
    scaled = [gradient / 2**60 for gradient in gradients(loss * 2**60, emissions, crf)]
    assert_close(scaled, gradients(loss, emissions, crf))


@pytest.mark.parametrize("reduction", ["mean", "none"])
def test_a_backward_pass_may_be_scaled_and_repeated(backend, reduction):
    torch.manual_seed(0)
    crf, emissions = randomised(CRF(3, backend=backend)), torch.randn(4, 5, 3, requires_grad=True)
    loss = crf.loss(emissions, torch.randint(3, (4, 5)), reduction=reduction).sum()
    first = gradients(-3 * loss, emissions, crf)
    assert_close(first, [-3 * gradient for gradient in gradients(loss, emissions, crf)])


def test_what_cannot_be_answered_is_refused(backend):
    crf, emissions = CRF.from_labels(IOB, backend=backend), torch.zeros(1, 2, 3)
    chain, only = crf(emissions), torch.eye(3, dtype=torch.bool)
    for call, message in [
        (lambda: chain.top_k(0), "k of at least 1"),
        (lambda: chain.sample(-1), "n of at least 0"),
        (lambda: chain.span_probability([(0, 0, 1, "Y")]), r"one of \['X'\]"),
        (lambda: chain.span_probability([(0, 1, 3, "X")]), "live positions"),
        (lambda: CRF(3)(emissions).span_probability([(0, 0, 1, "X")]), "from_labels"),
        (lambda: chain.loss(only[None, [0, 2]]), "position 1: tag 2 may not follow tag 0"),
        (lambda: chain.loss(emissions.bool()), "position 0: no tag is allowed"),
        (lambda: crf(emissions * math.nan).top_k(2), "no path"),
        (lambda: crf(emissions - math.inf).sample(2), "no path"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
