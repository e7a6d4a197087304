import math

import pytest
import torch
import torchcrf
from torch.testing import assert_close

from neuraltag import CRF
from tests.chain.brute_force import IOB, gradients, randomised


@pytest.mark.parametrize("scale", [1, 8, 15, 40])
@pytest.mark.parametrize("types", [1, 4, 8, 20])
@pytest.mark.parametrize("B", [1, 3, 21])
def test_kernels_equal_torch_on_long_sentences_near_underflow(B, types, scale):
    torch.manual_seed(types)
    labels = ["O", *(f"{role}-{label}" for label in range(types) for role in "BI")]
    fast, plain = CRF.from_labels(labels), CRF.from_labels(labels, backend="torch")
    plain.load_state_dict(randomised(fast, scale / 4).state_dict())
    emissions = (scale * torch.randn(B, 70, len(labels))).requires_grad_()
    mask = torch.rand(B, 70) < 0.8
    tags = plain.decode(torch.randn_like(emissions), mask)

    losses = [crf.loss(emissions, tags, mask) for crf in (fast, plain)]
    assert_close(*losses)
    assert_close(
        gradients(losses[0], emissions, fast),
        gradients(losses[1], emissions, plain),
        atol=2e-5,
        rtol=2e-5,
    )
    assert_close(fast(emissions, mask).marginals(), plain(emissions, mask).marginals())
    assert_close(fast(emissions, mask).entropy(), plain(emissions, mask).entropy())
    assert torch.equal(fast.decode(emissions, mask), plain.decode(emissions, mask))


def test_first_and_second_derivatives_pass_gradcheck(backend):
    torch.manual_seed(0)
    crf = randomised(CRF.from_labels(IOB, backend=backend)).double()
    emissions = torch.randn(3, 3, 3, dtype=torch.float64, requires_grad=True)
    tags = torch.tensor([[1, 2, 0], [1, -100, 2], [-100, -100, -100]])

    def loss(emissions, *_):  # gradcheck moves the parameters in place
        return crf.loss(emissions, tags, reduction="none")

    inputs, options = (emissions, *crf.parameters()), {"fast_mode": backend == "triton"}
    assert torch.autograd.gradcheck(loss, inputs, **options)
    assert torch.autograd.gradgradcheck(loss, inputs, **options)


@pytest.mark.parametrize("reduction", ["none", "sum", "mean", "token_mean"])
def test_a_pytorch_crf_state_dict_loads_and_gives_its_results(backend, reduction):
    torch.manual_seed(0)
    peer = torchcrf.CRF(11, batch_first=True)
    crf = CRF.from_labels(list("abcdefghijk"), backend=backend)
    crf.load_state_dict(peer.state_dict())
    emissions, tags = torch.randn(4, 9, 11), torch.randint(11, (4, 9))
    mask = torch.arange(9) < torch.tensor([[9], [1], [4], [7]])
    assert_close(
        crf.loss(emissions, tags, mask, reduction), -peer(emissions, tags, mask, reduction)
    )
    paths = [[tag for tag in row if tag != -100] for row in crf.decode(emissions, mask).tolist()]
    assert paths == peer.decode(emissions, mask)


def test_a_masked_position_in_the_middle_is_left_out(backend):
    crf = CRF(2, backend=backend)
    crf.transitions.data = torch.tensor([[0.0, 2], [0, 0]])
    emissions, mask = torch.tensor([[[1.0, 0], [9, -9], [0, 1]]]), torch.tensor([[1, 0, 1]])
    loss = crf.loss(emissions, torch.tensor([[0, 1, 1]]), mask)
    assert loss.item() == pytest.approx(0.1114, abs=1e-4)
    assert crf.decode(emissions, mask).tolist() == [[0, -100, 1]]


def test_a_mask_may_start_with_zero_or_be_all_zero(backend):
    torch.manual_seed(0)
    crf = randomised(CRF(3, backend=backend))
    emissions, tags = torch.randn(2, 3, 3), torch.tensor([[0, 1, 2], [0, 1, 2]])
    mask = torch.tensor([[0, 1, 1], [0, 0, 0]])
    alone = crf.loss(emissions[:1, 1:], tags[:1, 1:]).item()
    assert crf.loss(emissions, tags, mask, "none").tolist() == pytest.approx([alone, 0])
    path = crf.decode(emissions[:1, 1:])[0].tolist()
    assert crf.decode(emissions, mask).tolist() == [[-100, *path], [-100] * 3]


@pytest.mark.parametrize("num_tags", [3, 200])
def test_positions_tagged_minus_100_are_left_out(backend, num_tags):
    torch.manual_seed(0)
    crf = randomised(CRF(num_tags, backend=backend))
    emissions = torch.randn(1, 4, num_tags)
    assert_close(
        crf.loss(emissions, torch.tensor([[-100, 1, -100, 2]])),
        crf.loss(emissions[:, 1::2], torch.tensor([[1, 2]])),
    )


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
@pytest.mark.parametrize("way", ["emissions", "autocast", "layer"])
def test_half_precision_gives_the_exact_loss(backend, way, dtype):
    crf = CRF(9, backend=backend).to(dtype if way == "layer" else torch.float32)
    emissions = torch.full((1, 512, 9), 20, dtype=dtype, requires_grad=True)
    with torch.autocast(emissions.device.type, dtype, enabled=way == "autocast"):
        loss = crf.loss(emissions, torch.zeros(1, 512, dtype=torch.long))
    loss.backward()
    assert loss.item() == pytest.approx(1124.98, abs=0.005)
    assert emissions.grad[0, 7].tolist() == pytest.approx([-8 / 9] + [1 / 9] * 8, abs=0.01)


def test_constraints_hold_in_decoding_and_in_the_loss(backend):
    crf = CRF.from_labels(IOB, backend=backend)
    assert crf.decode(torch.tensor([[[5.0, 0, 0], [0, 1, 2]]])).tolist() == [[0, 1]]
    loss = crf.loss(torch.zeros(1, 2, 3), torch.tensor([[1, 2]]))
    assert loss.item() == pytest.approx(math.log(5))


def test_scores_that_underflow_as_probabilities_stay_exact(backend):
    crf = CRF.from_labels(IOB, backend=backend)
    emissions = torch.tensor([[[200.0, 0, 0], [0, 0, 500]]], requires_grad=True)
    chain = crf(emissions)
    assert chain.log_partition().item() == 500
    assert chain.viterbi().tolist() == [[1, 2]]
    found = gradients(chain.log_partition(), emissions, crf)
    assert_close(found[0], torch.tensor([[[0.0, 1, 0], [0, 0, 1]]]))
    assert all(gradient.isfinite().all() for gradient in found)


def test_nothing_in_a_masked_position_has_any_effect(backend):
    torch.manual_seed(0)
    crf = randomised(CRF.from_labels(IOB, backend=backend))
    clean, mask = torch.randn(1, 4, 3), torch.tensor([[True, False, True, False]])
    dirty = clean.masked_fill(~mask[:, :, None], math.nan)
    results = []
    for emissions, tags in [(clean, [[0, 0, 1, 0]]), (dirty, [[0, 2, 1, 99]])]:
        loss = crf.loss(emissions.requires_grad_(), torch.tensor(tags), mask)
        results.append((loss, gradients(loss, emissions, crf), crf.decode(emissions, mask)))
    assert_close(*results, atol=0, rtol=0)


@pytest.mark.parametrize("position", range(3))
@pytest.mark.parametrize("tag", range(3))
def test_nan_in_a_live_position_is_never_hidden(backend, position, tag):
    crf, emissions = CRF(3, backend=backend), torch.zeros(2, 3, 3)
    emissions[1, position, tag] = math.nan
    losses = crf.loss(emissions, torch.zeros(2, 3, dtype=torch.long), reduction="none")
    assert losses.isnan().tolist() == [False, True]
    with pytest.raises(ValueError, match="sentence 1 has no path"):
        crf.decode(emissions)


def test_a_sentence_with_no_path_has_log_z_of_minus_infinity(backend):
    crf, emissions = CRF(2, backend=backend), torch.zeros(1, 3, 2)
    emissions[0, 1] = -math.inf
    assert crf(emissions).log_partition().item() == -math.inf
    with pytest.raises(ValueError, match="no path"):
        crf.decode(emissions)


@pytest.mark.parametrize(
    ("tags", "message"),
    [
        ([0, -100, 2], "position 2: tag 2 may not follow tag 0"),
        ([-100, 2, 3], "position 1: tag 2 may not start"),
        ([0, 1, -100], "position 1: tag 1 may not end"),
        ([0, 4, 0], "from 0 to 3, got 4 in sentence 1, position 1"),
        ([0, 0, -1], "got -1 in sentence 1, position 2"),
    ],
)
def test_impossible_gold_tags_are_an_error_that_names_the_position(backend, tags, message):
    crf = CRF.from_labels([*IOB, "E-X"], backend=backend)
    with pytest.raises(ValueError, match=message):
        crf.loss(torch.zeros(2, 3, 4), torch.tensor([[0, 0, 0], tags]))


@pytest.mark.parametrize("shape", [(0, 4), (2, 0)])
def test_an_empty_batch_has_no_loss(backend, shape):
    crf, emissions = CRF(3, backend=backend), torch.zeros(*shape, 3, requires_grad=True)
    loss = crf.loss(emissions, torch.zeros(shape, dtype=torch.long))
    loss.backward()
    assert loss.item() == 0
    assert crf.decode(emissions).shape == shape


def test_a_padding_label_leaves_the_constraints_in_force():
    crf = CRF.from_labels(["<pad>", "[CLS]", "[SEP]", "X", *IOB])
    assert crf.decode(torch.tensor([[[0.0, 0, 0, 0, 0, 1, 2]]])).tolist() == [[5]]


def test_wrong_shapes_are_named():
    crf, emissions = CRF(3), torch.zeros(2, 4, 3)
    with pytest.raises(ValueError, match=r"\[B, T, 3\], got \[2, 4, 5\]"):
        crf.decode(torch.zeros(2, 4, 5))
    with pytest.raises(ValueError, match=r"mask of shape \[2, 4\], got \[4, 2\]"):
        crf.decode(emissions, torch.ones(4, 2))
    with pytest.raises(ValueError, match=r"tags of shape \[2, 4\], got \[2, 3\]"):
        crf.loss(emissions, torch.zeros(2, 3, dtype=torch.long))


def test_strided_tensors_and_inference_mode_work(backend):
    torch.manual_seed(0)
    crf = randomised(CRF(3, backend=backend))
    emissions, tags = torch.randn(5, 2, 3).transpose(0, 1), torch.randint(3, (5, 2)).T.int()
    expected = crf.loss(emissions.contiguous(), tags.long().contiguous())
    with torch.inference_mode():
        assert_close(crf.loss(emissions, tags), expected.detach())
