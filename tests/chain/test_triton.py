"""The other tests of the layer run these kernels too, on small inputs."""

import os
import subprocess
import sys

import pytest
import torch
from torch.testing import assert_close

from neuraltag import CRF
from tests.chain.brute_force import gradients, randomised

triton = pytest.importorskip("triton")


@pytest.mark.parametrize("backend", ["triton"], indirect=True)
@pytest.mark.parametrize("types", [4, 24, 63, 64])
def test_the_kernels_equal_torch_up_to_their_limit_and_hand_over_past_it(
    backend, types, monkeypatch
):
    from neuraltag.chain import triton_backend

    launched, launch = [], triton_backend._launch
    monkeypatch.setattr(triton_backend, "_launch", lambda *a: launched.append(launch(*a)))
    torch.manual_seed(types)
    labels = ["O", *(f"{role}-{label}" for label in range(types) for role in "BI")]
    fast, plain = (CRF.from_labels(labels, backend=name) for name in (backend, "torch"))
    plain.load_state_dict(randomised(fast, 2).state_dict())
    emissions, mask = (
        (8 * torch.randn(2, 30, len(labels))).requires_grad_(),
        torch.rand(2, 30) < 0.8,
    )
    tags = plain.decode(torch.randn_like(emissions), mask)

    results = []
    for crf in (fast, plain):
        loss = crf.loss(emissions, tags, mask)
        results.append((loss, gradients(loss, emissions, crf), crf.decode(emissions, mask)))
    assert_close(*results, atol=2e-5, rtol=2e-5)
    assert len(launched) == (3 if len(labels) <= triton_backend.MAX_TAGS else 0)


@pytest.mark.parametrize("architecture", [80, 90])
def test_the_kernels_compile(architecture, tmp_path):
    environment = os.environ | {"TRITON_INTERPRET": "0", "TRITON_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-m", "tests.chain.compile_triton", str(architecture)]
    output = subprocess.check_output(command, env=environment, text=True)
    assert output.count(f".target sm_{architecture}") == 9
