import csv
import json
import math
import random

import numpy as np
import pytest
import safetensors.torch
import torch

import neuraltag
from neuraltag import DataError, ModelError, Sentence
from neuraltag.calibration import fit_temperature
from neuraltag.config.schema import TrainingConfig
from neuraltag.data.conll import format_sentence
from neuraltag.data.splits import Splits
from neuraltag.storage import restore
from neuraltag.training.averaging import Average
from neuraltag.training.module import TaggingModule
from tests.examples import SENTENCES, config_for, sentence
from tests.training.processes import SMALL, at, gradients_in, record_gradients, train_here


def logged(folder, name):
    with (folder / "metrics.csv").open() as file:
        return [float(row[name]) for row in csv.DictReader(file) if row[name]]


@pytest.mark.parametrize("kind", ["features", "bilstm", "transformer"])
def test_a_seed_repeats_a_run_exactly(kind, tiny_encoder):
    model = {"type": kind} | ({"pretrained": tiny_encoder()} if kind == "transformer" else {})
    taggers = [neuraltag.train(config_for(model, epochs=2, seed=seed)) for seed in (1, 1, 2)]
    first, again, other = (np.concatenate(tagger.marginals(SENTENCES)) for tagger in taggers)
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


def test_training_stops_early_and_keeps_the_best_epoch(tmp_path):
    # Dev contradicts train, so the more is learnt, the worse it scores.
    train = [sentence("a/X"), sentence("b/Y")] * 20
    dev = [sentence("a/Y"), sentence("b/X")]
    config = config_for(SMALL, train, epochs=30, patience=3, warmup=0.9, batch_size=8)
    config["data"] |= {"dev": dev, "test": dev}
    neuraltag.train(config | {"output": tmp_path / "model"})

    losses = logged(tmp_path / "model", "dev_loss")
    best = json.loads((tmp_path / "model/model.json").read_text())["training"]["best_epoch"]
    assert len(losses) == best + 3 < 30
    assert logged(tmp_path / "model", "epoch") == [*range(1, best + 4), best]
    assert logged(tmp_path / "model", "test_loss") == [losses[best - 1]] != [losses[-1]]


def test_so_does_the_loop_without_lightning(tmp_path):
    given = neuraltag.read(neuraltag.data.corpora.fetch("sample", "train"))
    train = [Sentence(s.words, [tag[-3:] for tag in s.tags]) for s in given]
    dev = [
        Sentence(s.words, ["O"] * len(s.words)) for s in given
    ]  # so that learning makes it worse
    config = config_for({"type": "features"}, train, patience=2, learning_rate=0.02)
    config["data"]["dev"] = dev
    tagger = neuraltag.train(config | {"output": tmp_path / "model"})
    scores = logged(tmp_path / "model", "dev_accuracy")
    assert len(scores) < 8
    assert tagger.evaluate(dev).accuracy == scores[-3] > scores[-1]


@pytest.mark.parametrize("has_dev", [True, False])
def test_the_weights_that_are_kept_are_an_average_which_training_never_sees(tmp_path, has_dev):
    def train(averages):
        trail = []

        def note(function, module, step, _):
            module._average = module._average if averages else Average([])
            function(module, step)
            trail.append(module.model.encoder.output.weight.detach().clone())

        config = config_for(SMALL, SENTENCES[:9], epochs=3, batch_size=1)
        config["data"]["dev"] = SENTENCES if has_dev else None
        noting = at("neuraltag.training.module:TaggingModule.training_step", None, note)
        tagger = train_here(config | {"output": tmp_path / str(averages)}, noting)
        return torch.stack(trail), tagger.manifest.training["best_epoch"] if has_dev else 3

    trail, epochs = train(averages=True)
    assert torch.equal(trail, train(averages=False)[0])
    # The average takes each fourth step and each epoch's last, the nth by n (n + 1) ... (n + 7).
    taken = trail.unflatten(0, (3, 9))[:epochs, [3, 7, 8]].flatten(0, 1)
    shares = torch.tensor([float(math.prod(range(n, n + 8))) for n in range(1, len(taken) + 1)])
    kept = safetensors.torch.load_file(tmp_path / "True/weights.safetensors")
    average = torch.tensordot(shares / shares.sum(), taken, 1)
    assert torch.allclose(kept["encoder.output.weight"], average, atol=1e-6)
    assert not torch.allclose(taken[-1], average, atol=1e-5)


@pytest.mark.parametrize("length", [1, 40], ids=["short", "past a batch's positions"])
def test_accumulating_takes_the_steps_of_the_joined_batch(tmp_path, length):
    sentences = [Sentence(s.words * length, s.tags * length) for s in SENTENCES]
    model, sizes = SMALL | {"dropout": 0, "word_dropout": 0}, {}
    for size in (15, 5):

        def note(function, batches, indices, size=size):
            sizes[size] = max(sizes.get(size, 0), len(indices))
            return function(batches, indices)

        settings = {"batch_size": size, "accumulate": 15 // size, "precision": "float32"}
        noting = at("neuraltag.training.batches:Batches._collate", None, note)
        config = config_for(model, sentences, epochs=1, **settings)
        train_here(config, noting, record_gradients(tmp_path / str(size)))
    assert sizes == {15: 15, 5: 5}
    joined, accumulated = gradients_in(tmp_path / "15"), gradients_in(tmp_path / "5")
    assert torch.allclose(accumulated, joined, atol=1e-5)


@pytest.mark.parametrize("model", [{"type": "hmm"}, {"type": "features"}, SMALL])
def test_the_temperature_is_fitted_on_dev_and_saved(tmp_path, model):
    tagger = neuraltag.train(config_for(model, epochs=3) | {"output": tmp_path / "model"})
    loaded = neuraltag.load(tmp_path / "model")
    assert tagger.manifest.temperature == loaded.manifest.temperature != 1
    assert fit_temperature(loaded, SENTENCES) == loaded.manifest.temperature


def test_lightnings_scores_are_those_of_the_saved_model(tmp_path):
    config = {"data": {"corpus": "sample"}, "model": SMALL, "output": tmp_path / "model"}
    neuraltag.train(config, ["training.epochs=8", "training.batch_size=8"])
    recorded = json.loads((tmp_path / "model/model.json").read_text())["training"]["scores"]
    for split in ("dev", "test"):
        sentences = neuraltag.read(neuraltag.data.corpora.fetch("sample", split))
        scores = neuraltag.load(tmp_path / "model").evaluate(sentences)
        assert 0 < scores.f1 < 1
        assert scores.to_dict() == recorded[split]
    assert logged(tmp_path / "model", "test_f1") == [pytest.approx(scores.f1)]


def test_each_part_has_its_rate_and_all_rise_and_fall(trained):
    model = restore(trained("bert")[1])
    config = TrainingConfig(epochs=5, batch_size=1, learning_rate=1e-5, warmup=0.2)
    module = TaggingModule(model, Splits(model.tagset, SENTENCES[:2], [], []), config)
    [optimizer], [schedule] = module.configure_optimizers()
    rates = {p: group["initial_lr"] for group in optimizer.param_groups for p in group["params"]}
    assert rates.keys() == set(model.parameters())
    assert {rates[p] for p in model.encoder.network.parameters()} == {1e-5}
    assert 1e-5 < rates[model.encoder.output.weight] < rates[model.crf.transitions]
    shares = [schedule["scheduler"].lr_lambdas[0](step) for step in range(11)]
    assert shares == pytest.approx([1 / 3, 2 / 3, *np.linspace(1, 0, 9)])


def test_a_log_with_no_terminal_gives_the_pace_before_an_epoch_ends(caplog, monkeypatch):
    monkeypatch.setattr("neuraltag.training.progress.FIRST_LINE", 0)
    caplog.set_level("INFO", "neuraltag")
    neuraltag.train(config_for(SMALL, epochs=1, batch_size=8))
    assert caplog.text.count("% of the run") == 1


def test_it_trains_without_dev_and_with_unseen_test_tags(caplog):
    test = [sentence("Ann/B-CAT Lee/I-CAT left")]
    config = {"data": {"train": SENTENCES[:3], "test": test}, "model": SMALL}
    assert neuraltag.train(config).evaluate(SENTENCES[:3]).accuracy > 0.5
    assert "2 of 3 words have a tag that training never saw" in caplog.text


@pytest.mark.parametrize("marker", [None, "_"])
@pytest.mark.parametrize(
    "model",
    [
        {"type": "hmm"},
        {"type": "hmm", "order": 2},
        {"type": "features"},
        {"type": "features", "head": "memm"},
        {"type": "bilstm"},
        {"type": "bilstm", "head": "softmax"},
    ],
)
def test_partly_annotated_data_trains(write, tmp_path, model, marker):
    # Taken for O, the hidden two thirds of the entities would outvote the rest.
    shuffler = random.Random(0)
    partial = [
        Sentence(
            s.words, [t if t == "O" or shuffler.random() < 1 / 3 else marker or "?" for t in s.tags]
        )
        for s in SENTENCES * 3
    ]
    path = write("".join(map(format_sentence, partial)))
    data = {"train": path, "dev": path, "unknown_tag": marker}
    config = config_for(model, epochs=6, batch_size=8) | {"data": data, "output": tmp_path / "out"}
    neuraltag.train(config)
    tagger = neuraltag.load(tmp_path / "out")
    assert tagger.evaluate(SENTENCES).f1 == 1
    scores = tagger.evaluate(neuraltag.read(path, unknown_tag=marker))
    assert (scores.f1, scores.unseen_tags) == (1, {})


def test_data_is_checked_before_the_model_is_looked_for(write, tmp_path):
    model = {"type": "transformer", "pretrained": str(tmp_path / "none")}
    with pytest.raises(DataError, match="line 2"):
        neuraltag.train({"data": {"train": write("a O\nb\n")}, "model": model})


@pytest.mark.parametrize(
    ("name", "message"),
    [("./none", "There is no folder ./none"), ("no-such/encoder", "unset HF_HUB_OFFLINE")],
)
def test_a_wrong_encoder_is_refused_before_fitting_starts(monkeypatch, name, message):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.delattr("neuraltag.training.fitting.fit")
    with pytest.raises(ModelError, match=f"model.pretrained: .*{message}"):
        neuraltag.train(config_for({"type": "transformer", "pretrained": name}))


def test_a_diverging_run_stops_and_saves_nothing(tmp_path):
    config = config_for(SMALL, learning_rate=1e30, epochs=5) | {"output": tmp_path / "model"}
    with pytest.raises(ModelError, match="learning_rate"):
        neuraltag.train(config)
    assert not list(tmp_path.iterdir())
