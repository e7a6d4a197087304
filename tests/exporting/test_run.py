import dataclasses
import json
import shutil

import numpy as np
import pytest
from transformers import AutoModelForTokenClassification, AutoTokenizer

import neuraltag
from neuraltag import ConfigError, ModelError, Sentence
from neuraltag.data.conll import format_sentence
from neuraltag.encoders.bilstm import BiLSTM
from neuraltag.exporting import judging
from neuraltag.exporting.run import export
from tests.cli.conftest import run as command  # noqa: F401
from tests.examples import SENTENCES, config_for
from tests.exporting.conftest import BERT

AWKWARD = [
    ["Ann", "\u200b", "", "[SEP]", "Oslo"],
    ["https://example.org/" + "x" * 3000, "Oslo"],
    [],
    ["we", "met", "Bob", "Lee", "in", "Rome"] * 900,
    *(sentence.words for sentence in SENTENCES[::5]),
]


def assert_same(source, tagger, sentences):
    assert tagger.tag(sentences) == source.tag(sentences)
    for found, wanted in zip(tagger.marginals(sentences), source.marginals(sentences), strict=True):
        np.testing.assert_allclose(found, wanted, atol=1e-4)


@pytest.mark.parametrize(
    "name",
    ["hmm", "hmm order=2", "features memm pairs", "bilstm memm layers=2", "roberta softmax", BERT],
)
def test_an_exported_model_gives_its_sources_answers(trained, exported, name):
    source, (tagger, folder) = neuraltag.load(trained(name)[1], precision="float32"), exported(name)
    assert_same(source, tagger, AWKWARD)
    text = "  \U0001f600 e\u0301\r\nAnn left New York ."
    assert [e[:4] for e in map(dataclasses.astuple, tagger(text).entities)] == [
        e[:4] for e in map(dataclasses.astuple, source(text).entities)
    ]
    assert tagger.tag([]) == tagger("").tags == []
    assert tagger.manifest.temperature == source.manifest.temperature
    assert tagger.strongest_transitions("O") == source.strongest_transitions("O")
    assert "## Export" in (folder / "README.md").read_text()
    assert not any(b"site-packages" in path.read_bytes() for path in folder.iterdir())


@pytest.mark.parametrize("family", ["distilbert", "modernbert", "deberta"])
def test_a_token_classifier_of_each_family_exports(tiny_encoder, tmp_path, family):
    labels = dict(enumerate(["O", "B-PER", "I-PER", "E-PER", "S-PER"]))
    network = AutoModelForTokenClassification.from_pretrained(tiny_encoder(family), id2label=labels)
    network.save_pretrained(tmp_path / "in")
    AutoTokenizer.from_pretrained(tiny_encoder(family)).save_pretrained(tmp_path / "in")
    export(tmp_path / "in", tmp_path / "out")
    source = neuraltag.load(tmp_path / "in", precision="float32")
    [found], [wanted] = (
        t.marginals([["Oslo"] * 99]) for t in (neuraltag.load(tmp_path / "out"), source)
    )
    np.testing.assert_allclose(found, wanted, atol=1e-4)


def test_a_feature_model_keeps_its_columns_function_and_readable_weights(tmp_path):
    def function(rows, place):
        return {"word": rows[place][0], "length": len(rows[place][0]) / 4}

    data = [Sentence(s.words, s.tags, columns={1: [w[0] for w in s.words]}) for s in SENTENCES]
    model = {"type": "features", "function": function, "columns": {"initial": 1}}
    source = neuraltag.train(config_for(model, data) | {"output": tmp_path / "in"})
    assert export(tmp_path / "in", tmp_path / "out", int8=True)["precision"] == "float32"
    tagger = neuraltag.load(tmp_path / "out", function=function)
    assert_same(source, tagger, data)
    assert tagger.strongest_features("B-PER") == source.strongest_features("B-PER")
    with pytest.raises(ConfigError, match="without its feature function"):
        export(tmp_path / "in", tmp_path / "scored", data=data)


def test_an_hmm_with_impossible_words_keeps_its_probabilities(tmp_path):
    tables = {
        "start": {"COW": 1},
        "transitions": {"COW": {"COW": 0.5, "DUCK": 0.3}, "DUCK": {"DUCK": 0.5, "COW": 0.3}},
        "end": {"COW": 0.2, "DUCK": 0.2},
        "emissions": {"COW": {"moo": 0.9, "hello": 0.1}, "DUCK": {"hello": 0.4, "quack": 0.6}},
    }
    neuraltag.train({"model": {"type": "hmm", "tables": tables}, "output": tmp_path / "in"})
    export(tmp_path / "in", tmp_path / "out")
    probability = neuraltag.load(tmp_path / "out").joint_probability
    assert probability(["moo", "hello", "quack"], ["COW", "DUCK", "DUCK"]) == pytest.approx(0.00648)
    assert probability(["quack"], ["COW"]) == 0


def test_a_graph_that_holds_only_for_the_traced_size_is_refused(trained, tmp_path, monkeypatch):
    folder, forward = trained("bilstm")[1], BiLSTM.forward

    def by_size(self, **inputs):
        return forward(self, **inputs) * (2 if inputs["places"].shape[1] > 100 else 1)

    monkeypatch.setattr(BiLSTM, "forward", by_size)
    with pytest.raises(ModelError, match=r"sentences of \[200, 6\] words"):
        export(folder, tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_the_command_reports_scores_before_and_after(command, trained, write, tmp_path):  # noqa: F811
    data = write("".join(map(format_sentence, SENTENCES)))
    arguments = "export", trained("bilstm memm layers=2")[1], tmp_path / "out", "--int8"
    code, out, _ = command(*arguments, "--data", data)
    facts = json.loads((tmp_path / "out" / "model.json").read_text())["export"]
    assert (code, facts["precision"]) == (0, "int8")
    assert facts["f1_after"] == neuraltag.load(tmp_path / "out").evaluate(SENTENCES).f1
    assert f"f1 before: {100 * facts['f1_before']:.2f}\nf1 after: " in out
    code, _, error = command(*arguments)
    assert (code, "--overwrite" in error) == (2, True)


def test_an_int8_model_that_is_much_worse_is_not_written(exported, trained, tmp_path, monkeypatch):
    tagger, _ = exported("hmm")
    blind = dataclasses.replace(tagger, emit=lambda *batch: 0 * tagger.emit(*batch))
    assert judging.Judge(tagger, None).compare(tagger) == (
        {"agreement": 1, "error_of_scores": 0, "words_compared": 1792},
        None,
    )
    assert "against the tags of float32" in judging.Judge(tagger, None).compare(blind).complaint

    monkeypatch.setattr(
        judging.Judge, "compare", lambda self, _, was=judging.Judge.compare: was(self, blind)
    )
    with pytest.raises(ModelError, match=r"f1 on the data falls from .* nothing was written"):
        export(trained("bilstm")[1], tmp_path / "out", int8=True, data=SENTENCES)
    assert not list(tmp_path.iterdir())


def test_the_source_is_never_replaced_and_an_export_is_no_source(trained, exported, tmp_path):
    folder = shutil.copytree(trained("hmm")[1], tmp_path / "model")
    with pytest.raises(ConfigError, match="the model itself"):
        export(folder, folder, overwrite=True)
    with pytest.raises(ModelError, match="is an exported model"):
        export(exported(BERT)[1], tmp_path / "again")


def test_a_missing_package_is_named_with_its_install_command(trained, monkeypatch, tmp_path):
    monkeypatch.setattr("neuraltag.installing.find_spec", lambda name: name != "onnxscript")
    with pytest.raises(ModelError, match=r"needs onnxscript\. Run: .*pip install .*onnxscript"):
        export(trained("bilstm")[1], tmp_path / "out")


def test_where_the_sample_has_few_spans_the_scores_must_stay_close(trained):
    tagger, _ = trained("features")
    doubled = dataclasses.replace(tagger, emit=lambda *batch: 2 * tagger.emit(*batch))
    judge = judging.Judge(tagger, SENTENCES[:2])
    assert doubled.tag(SENTENCES[:2]) == tagger.tag(SENTENCES[:2])
    assert "the scores move by" in judge.compare(doubled).complaint
