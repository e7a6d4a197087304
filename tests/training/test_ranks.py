"""Two real processes, as two nodes on the loopback. Each has a folder of its own."""

import json
import os
import socket
import subprocess
import sys
from signal import SIGKILL, SIGTERM

import pytest
import safetensors.torch
import torch

import neuraltag
from neuraltag import ConfigError
from tests.examples import SENTENCES, config_for, sentence
from tests.training.processes import (
    LOSS,
    SMALL,
    STEP,
    TIMEOUT,
    at,
    files_in,
    give_nan,
    gradients_in,
    record_gradients,
    save_at_every_step,
    send,
    train_here,
    train_on_nodes,
    write_config,
)

STEADY = SMALL | {"dropout": 0, "word_dropout": 0}  # for comparison with one process


def write_configs(folder, *arguments, **settings):
    folder.mkdir(exist_ok=True)
    return [write_config(folder / name, *arguments, **settings) for name in ("first", "second")]


def test_under_torchrun_each_sentence_counts_once_and_one_process_writes(tmp_path):
    test = [sentence("Ann/B-PER left"), sentence("we met Eva/B-PER"), sentence("in Rome/B-PER")]
    dev = [*test[:2], sentence("in Rome/B-LOC")]
    data = {"train": dev * 10, "dev": dev, "test": test}
    configs = write_configs(tmp_path, SMALL, data, epochs=15, batch_size=7)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nnodes=2", "--nproc-per-node=1"]
    torchrun += ["--master-addr=127.0.0.1", f"--master-port={port}"]
    nodes = [
        subprocess.Popen(
            [*torchrun, f"--node-rank={rank}", "-m", "neuraltag", "train", config],
            env=os.environ | {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        for rank, config in enumerate(configs)
    ]
    try:
        first, second = (node.communicate(timeout=TIMEOUT)[0] for node in nodes)
    finally:
        for node in nodes:
            node.terminate()
    assert [node.returncode for node in nodes] == [0, 0], first + second
    assert "Warning" not in first
    for line in ("2 processes", "Epoch 1/15", "test: accuracy", "The model is in"):
        assert (first.count(line), second.count(line)) == (1, 0)
    assert [str(path.relative_to(tmp_path)) for path in tmp_path.glob("*/model*")] == [
        "first/model"
    ]
    tagger = neuraltag.load(tmp_path / "first/model")
    scores = tagger.manifest.training["scores"]
    assert (scores["test"]["support"], scores["test"]["f1"]) == (3, pytest.approx(2 / 3))
    assert scores["dev"] == tagger.evaluate(dev).to_dict()


@pytest.mark.parametrize(("batch_size", "accumulate"), [(7, 1), (1, 5)])
def test_two_processes_take_the_steps_of_one_on_the_joined_batch(tmp_path, batch_size, accumulate):
    # Of 36 sentences, one step has a single one. So has dev.
    data, common = {"dev": SENTENCES[:1]}, {"epochs": 2, "precision": "float32"}
    alone = write_config(tmp_path, STEADY, data, batch_size=batch_size * accumulate, **common)
    train_here(alone, record_gradients(tmp_path / "alone"))
    configs = write_configs(
        tmp_path, STEADY, data, batch_size=batch_size, accumulate=accumulate, **common
    )
    endings = train_on_nodes(configs, faults=[[record_gradients(tmp_path / n)] for n in "01"])
    assert [ending.status for ending in endings] == [0, 0], endings
    assert torch.equal(gradients_in(tmp_path / "0"), gradients_in(tmp_path / "1"))
    assert torch.allclose(gradients_in(tmp_path / "0"), gradients_in(tmp_path / "alone"), atol=1e-5)
    one, two = (files_in(tmp_path / name) for name in ("model", "first/model"))
    weights = [safetensors.torch.load(files["weights.safetensors"]) for files in (one, two)]
    torch.testing.assert_close(*weights, atol=1e-4, rtol=0)
    scores = [json.loads(files["model.json"])["training"]["scores"] for files in (one, two)]
    assert scores[0] == scores[1]


def test_a_signal_or_a_kill_to_one_process_stops_both_and_they_resume(tmp_path):
    whole, broken = (write_configs(tmp_path / name, epochs=4, batch_size=7) for name in "ab")
    train_on_nodes(whole)

    endings = train_on_nodes(broken, faults=[[], [at(STEP, 8, send(SIGTERM))]])
    assert [ending.status for ending in endings] == [128 + SIGTERM] * 2
    for status, output in train_on_nodes(broken):
        assert (status, "--resume" in output) == (2, True)
    faults = [[save_at_every_step], [at(STEP, 7, send(SIGKILL))]]
    first, second = train_on_nodes(broken, "--resume", faults=faults)
    assert (first.status, second.status) == (2, -SIGKILL)
    assert "Lost touch" in first.output
    first, _ = train_on_nodes(broken, "--resume")
    assert "Resuming after step 14 of 24" in first.output
    assert files_in(tmp_path / "b/first/model") == files_in(tmp_path / "a/first/model")
    assert [ending.status for ending in train_on_nodes(broken, "--resume")] == [0, 0]
    assert not list(tmp_path.glob("*/second/model*"))


def test_a_nan_in_one_process_stops_both_and_keeps_the_best_epoch(tmp_path):
    configs = write_configs(tmp_path, epochs=4, batch_size=6)  # 6 steps, and 3 of dev
    for status, output in train_on_nodes(configs, faults=[[], [at(LOSS, 11, give_nan)]]):
        assert status == 2
        assert "The loss became nan in epoch 2" in output
    assert neuraltag.load(tmp_path / "first/model").manifest.training["best_epoch"] == 1


def test_nodes_with_different_data_are_refused(tmp_path):
    configs = write_configs(tmp_path)
    write_config(tmp_path / "second", data={"train": SENTENCES[1:]})
    for status, output in train_on_nodes(configs):
        assert (status, "data.train differs" in output) == (2, True)


def test_a_model_without_gradient_steps_is_not_trained_twice(monkeypatch):
    for name in ("TORCHELASTIC_RUN_ID", "RANK", "LOCAL_RANK", "LOCAL_WORLD_SIZE"):
        monkeypatch.setenv(name, "1")
    monkeypatch.setenv("WORLD_SIZE", "2")
    with pytest.raises(ConfigError, match="one process"):
        neuraltag.train(config_for({"type": "hmm"}))
