"""The layer inside threads, forks, torch.compile, from_pretrained and DistributedDataParallel."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import transformers
from torch import distributed, nn
from torch.testing import assert_close
from torch.utils.data import DataLoader

from neuraltag import CRF
from neuraltag.chain import numba_backend
from tests.chain.brute_force import IOB, gradients, randomised


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.scores, self.crf = nn.Linear(5, 3), randomised(CRF.from_labels(IOB))
        self.inputs, self.tags = torch.randn(4, 6, 5), torch.randint(2, (4, 6))

    def forward(self, inputs, tags):
        chain = self.crf(self.scores(inputs).tanh())
        return chain.loss(tags) + chain.entropy().mean(), chain.viterbi()


@pytest.fixture
def step():
    """Gives the losses, gradients and paths of one batch."""
    torch.manual_seed(0)
    crf, mask = randomised(CRF.from_labels(IOB)), torch.rand(37, 20) < 0.8
    emissions, tags = torch.randn(37, 20, 3, requires_grad=True), torch.randint(2, (37, 20))

    def step(_=None):
        losses = crf.loss(emissions, tags, mask, "none")
        found = gradients(losses @ torch.linspace(0, 1, 37), emissions, crf)
        return losses.detach(), found, crf.decode(emissions, mask)

    return step


def share_out(monkeypatch):
    monkeypatch.setattr(numba_backend, "WORK_PER_THREAD", 1)
    monkeypatch.setattr(numba_backend, "WORK_PER_PART", 1)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)


def test_many_threads_may_call_at_once_and_each_use_several_cores(step, monkeypatch):
    expected = step()
    share_out(monkeypatch)
    with ThreadPoolExecutor(4) as pool:
        assert_close(list(pool.map(step, range(40))), [expected] * 40)


def test_forked_workers_may_call_after_their_parent_has(step, monkeypatch):
    share_out(monkeypatch)
    expected = step()
    options = {"num_workers": 2, "multiprocessing_context": "fork", "timeout": 60}
    assert_close(list(DataLoader(range(4), None, collate_fn=step, **options)), [expected] * 4)


def test_a_second_process_compiles_nothing(step):
    step()
    code = (
        "import torch, neuraltag; crf, x = neuraltag.CRF(3), torch.zeros(1, 2, 3);"
        "crf.loss(x, crf.decode(x)).backward()"
    )
    environment = os.environ | {"NUMBA_DEBUG_CACHE": "1"}
    log = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True)
    assert "data loaded" in log
    assert "data saved" not in log


def test_torch_compile_gives_the_same_results():
    network = Network()
    results = []
    for module in (network, torch.compile(network, backend="aot_eager")):
        for length in (6, 4):
            loss, paths = module(network.inputs[:, :length], network.tags[:, :length])
            results.append((loss, paths, torch.autograd.grad(loss, [*network.parameters()])))
    assert_close(results[2:], results[:2])


def test_from_pretrained_keeps_the_constraints_and_the_weights(tiny_encoder, tmp_path):
    class BertCRF(transformers.BertPreTrainedModel):
        def __init__(self, config):
            super().__init__(config)
            self.bert, self.crf = transformers.BertModel(config), CRF.from_labels(IOB)
            self.post_init()

        def _init_weights(self, module):
            super()._init_weights(module)
            if isinstance(module, CRF):
                module.reset_parameters()

    model = BertCRF.from_pretrained(tiny_encoder(), dtype="float32")
    assert_close(
        model.crf.constrained_transitions(), CRF.from_labels(IOB).constrained_transitions()
    )
    randomised(model.crf)
    model.save_pretrained(tmp_path)
    loaded = BertCRF.from_pretrained(tmp_path)
    assert_close(loaded.crf.constrained_transitions(), model.crf.constrained_transitions())


def train_on_half(rank, folder):
    distributed.init_process_group("gloo", f"file://{folder}/store", rank=rank, world_size=2)
    network = Network()
    parallel = nn.parallel.DistributedDataParallel(network)
    for _ in range(2):  # a parameter that went unused would fail the second step
        network.zero_grad()
        parallel(network.inputs[rank::2], network.tags[rank::2])[0].backward()
    torch.save([parameter.grad for parameter in network.parameters()], folder / f"{rank}.pt")
    distributed.destroy_process_group()


def test_two_ranks_find_the_gradient_of_the_whole_batch(tmp_path):
    network = Network()
    expected = torch.autograd.grad(
        network(network.inputs, network.tags)[0], [*network.parameters()]
    )
    torch.multiprocessing.spawn(train_on_half, (tmp_path,), nprocs=2)
    assert_close([torch.load(tmp_path / f"{rank}.pt") for rank in (0, 1)], [expected] * 2)
