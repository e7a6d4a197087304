import json
import logging
import pickle
import re
import shutil
import signal
from pathlib import Path
from signal import SIGINT, SIGKILL, SIGTERM

import pytest

import neuraltag
from neuraltag import ConfigError, ModelError, staging
from neuraltag.training import signals
from tests.examples import SENTENCES, config_for, sentence
from tests.training.processes import (
    LOSS,
    SCORE,
    STEP,
    at,
    die_writing,
    files_in,
    fill_the_disk,
    give_nan,
    give_nan_gradient,
    save_at_every_step,
    send,
    train,
    train_here,
    write_config,
)

SETTINGS = {"epochs": 4, "batch_size": 8}  # 5 steps in an epoch, and 5 in dev and in test


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    config = write_config(tmp_path_factory.mktemp("unbroken"), **SETTINGS)
    neuraltag.train(config)
    return files_in(config.parent / "model")


@pytest.fixture
def config(tmp_path):
    return write_config(tmp_path, **SETTINGS)


@pytest.fixture
def earlier(config, tmp_path):
    neuraltag.train(config, ["model.type=hmm", "model.hidden_size=", "model.character_filters="])
    return files_in(tmp_path / "model")


def interrupt(config, target=STEP, call=13, **options):
    with pytest.raises(KeyboardInterrupt):
        train_here(config, at(target, call, send(SIGINT)), **options)


def outputs(folder):
    return sorted(path.name for path in folder.glob("model*"))


@pytest.mark.parametrize("number", [SIGINT, SIGTERM])
def test_a_run_stopped_in_the_third_epoch_ends_as_an_unbroken_one(
    config, tmp_path, unbroken, number
):
    status, output = train(config, faults=[at(STEP, 13, send(number))])
    assert status == 128 + number
    assert "--resume" in output
    assert "Traceback" not in output
    status, output = train(config, "--resume")
    assert status == 0
    assert "Resuming after step 13 of 20" in output
    assert re.findall(r"Epoch (\d)/4", output) == ["3", "4"]
    assert files_in(tmp_path / "model") == unbroken
    assert outputs(tmp_path) == ["model"]


def test_a_run_may_be_stopped_again_and_again_in_training_dev_and_test(config, tmp_path, unbroken):
    handlers = signal.getsignal(SIGINT), signal.getsignal(SIGTERM)
    # Step 1; the epoch's last; dev's first and last batches; the run's last step; test, twice
    for place in [(STEP, 1), (STEP, 4), (SCORE, 1), (SCORE, 5), (STEP, 15), (SCORE, 6), (SCORE, 1)]:
        interrupt(config, *place, resume=True)
    neuraltag.train(config, resume=True)
    assert files_in(tmp_path / "model") == unbroken
    assert handlers == (signal.getsignal(SIGINT), signal.getsignal(SIGTERM))


def test_a_transformer_resumes_with_its_best_epoch_and_its_patience(tmp_path, tiny_encoder):
    # Dev contradicts train, so the more is learnt, the worse it scores.
    data = {"train": [sentence("a/X"), sentence("b/Y")] * 8, "dev": [sentence("a/Y")]}
    data["test"] = data["dev"]
    model = {"type": "transformer", "pretrained": tiny_encoder()}
    settings = {"epochs": 30, "patience": 3, "batch_size": 4, "accumulate": 2}
    whole, broken = (write_config(tmp_path / name, model, data, **settings) for name in "ab")
    neuraltag.train(whole)
    expected = files_in(tmp_path / "a/model")
    best = json.loads(expected["model.json"])["training"]["best_epoch"]
    assert best < 20
    interrupt(broken, call=2 * (best + 1) + 1)
    neuraltag.train(broken, resume=True)
    assert files_in(tmp_path / "b/model") == expected


def without_exchange():
    staging._exchange = lambda *_: False


@pytest.mark.parametrize(
    ("faults", "left"),
    [
        ([at(STEP, 2, send(SIGKILL))], "earlier"),  # before any checkpoint
        ([save_at_every_step, at("torch.save", 13, die_writing)], "earlier"),
        (
            [save_at_every_step, at("neuraltag.manifest:Manifest.write", 1, send(SIGKILL))],
            "earlier",
        ),
        ([save_at_every_step, without_exchange, at("os.rename", 2, send(SIGKILL))], "aside"),
        ([at("neuraltag.staging:Stage.tidy", 2, send(SIGKILL))], "new"),
    ],
    ids=["early", "in a checkpoint", "in the save", "between renames", "after the renames"],
)
def test_a_kill_at_any_moment_loses_neither_model(
    config, tmp_path, unbroken, earlier, faults, left
):
    assert train(config, "--overwrite", faults=faults).status == -SIGKILL
    folder = tmp_path / ("model.partial/earlier-model" if left == "aside" else "model")
    assert files_in(folder) == (unbroken if left == "new" else earlier)
    assert (tmp_path / "model.partial/checkpoint.pt").exists() == (save_at_every_step in faults)
    neuraltag.train(config, resume=True)
    assert files_in(tmp_path / "model") == unbroken
    assert outputs(tmp_path) == ["model"]


def test_a_full_disk_leaves_the_earlier_model_and_checkpoint(config, tmp_path, unbroken, earlier):
    interrupt(config, overwrite=True)
    kept = files_in(tmp_path / "model.partial")
    status, output = train(config, "--resume", faults=[save_at_every_step, fill_the_disk])
    assert status == 2
    assert re.search("Cannot save a checkpoint .*too large", output)
    assert re.search("Epoch 4/4.*Error: Cannot save the model.*--resume", output, re.DOTALL)
    assert files_in(tmp_path / "model") == earlier
    assert files_in(tmp_path / "model.partial") == kept
    neuraltag.train(config, resume=True)
    assert files_in(tmp_path / "model") == unbroken


def test_a_second_ctrl_c_stops_at_once(config, tmp_path, monkeypatch):
    monkeypatch.setattr(signals, "ECHO", -1)
    interrupt(config)
    assert outputs(tmp_path) == []


def test_a_changed_config_or_changed_data_is_refused_by_name(config, tmp_path, unbroken):
    interrupt(config)
    with pytest.raises(ModelError, match=r"hidden_size is 8, not 16; training.epochs is 5, not 4"):
        neuraltag.train(config, ["training.epochs=5", "model.hidden_size=8"], resume=True)
    write_config(tmp_path, data={"dev": SENTENCES[1:]}, **SETTINGS)
    with pytest.raises(ModelError, match=r": data\.dev differs\. "):
        neuraltag.train(config, resume=True, overwrite=True)
    write_config(tmp_path, **SETTINGS)
    moved = shutil.copytree(tmp_path, tmp_path / "moved")
    neuraltag.train(moved / "config.yaml", resume=True)
    assert files_in(moved / "model") == unbroken


def test_a_checkpoint_is_discarded_only_on_request(config, tmp_path, caplog):
    interrupt(config)
    kept = files_in(tmp_path / "model.partial")
    with pytest.raises(ModelError, match=r"--resume.*--overwrite"):
        neuraltag.train(config)
    assert files_in(tmp_path / "model.partial") == kept
    neuraltag.train(config, ["training.epochs=1"], overwrite=True)
    assert "Discarding the checkpoint" in caplog.text
    assert outputs(tmp_path) == ["model"]


def test_a_checkpoint_runs_no_code(config, tmp_path):
    class LeavesAMark:
        def __reduce__(self):
            return Path.touch, (tmp_path / "opened",)

    interrupt(config, call=1)
    (tmp_path / "model.partial/checkpoint.pt").write_bytes(pickle.dumps(LeavesAMark(), 2))
    with pytest.raises(ModelError, match="damaged"):
        neuraltag.train(config, resume=True)
    assert not (tmp_path / "opened").exists()


@pytest.mark.parametrize("kind", ["hmm", "features", "bilstm"])
def test_resume_starts_a_new_run_and_leaves_a_finished_one(tmp_path, kind, caplog):
    caplog.set_level(logging.INFO, "neuraltag")
    config = config_for({"type": kind}, epochs=2) | {"output": tmp_path / "model"}
    first = neuraltag.train(config, resume=True)
    assert "starts afresh" in caplog.text
    written = (tmp_path / "model/model.json").stat().st_mtime_ns
    again = neuraltag.train(config, resume=True)
    assert again.tag(SENTENCES) == first.tag(SENTENCES)
    with pytest.raises(ModelError, match="already holds a model"):
        neuraltag.train(config, ["training.seed=1"], resume=True)
    assert (tmp_path / "model/model.json").stat().st_mtime_ns == written
    assert outputs(tmp_path) == ["model"]


def test_resuming_needs_an_output():
    with pytest.raises(ConfigError, match="output"):
        neuraltag.train(config_for({"type": "hmm"}), resume=True)


@pytest.mark.parametrize(("effect", "what"), [(give_nan, "loss"), (give_nan_gradient, "gradient")])
def test_a_nan_names_its_lines_and_keeps_the_best_epoch(config, tmp_path, effect, what):
    seen = []

    def note(function, batches, indices):
        seen[:] = [batches.sentences[index].origin.line_numbers for index in sorted(indices)]
        return function(batches, indices)

    noting = at("neuraltag.training.batches:Batches._collate", None, note)
    with pytest.raises(ModelError, match=f"The {what} became nan in epoch 3") as caught:
        train_here(config, noting, at(LOSS, 23, effect))
    lines = ", ".join(f"{numbers[0]}-{numbers[-1]}" for numbers in seen)
    assert f"{tmp_path / 'train.conll'}, lines {lines}. " in str(caught.value)
    tagger = neuraltag.load(tmp_path / "model")
    record = tagger.manifest.training
    assert f"Epoch {record['best_epoch']}, the best so far, is saved" in str(caught.value)
    assert tagger.evaluate(SENTENCES).to_dict() == record["scores"]["dev"]
    with pytest.raises(ModelError, match="already holds a model"):
        neuraltag.train(config, resume=True)  # it does not pass for a finished run


def test_a_diverged_run_replaces_no_finished_model(config, tmp_path, earlier):
    with pytest.raises(ModelError, match="dev sentences") as caught:
        train_here(config, at(LOSS, 17, give_nan), overwrite=True)
    [aside] = tmp_path.glob("model.new-*")
    assert str(aside) in str(caught.value)
    assert neuraltag.load(aside).manifest.training["best_epoch"] == 1
    assert files_in(tmp_path / "model") == earlier
