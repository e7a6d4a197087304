import csv
import math
import random
from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.testing import assert_close

import neuraltag
from neuraltag import ConfigError, DataError, ModelError, Sentence
from neuraltag.chain.distribution import Chain
from neuraltag.storage import restore
from tests.examples import sentence

CONFIGS = Path(__file__).parents[2] / "configs"
COIN = {"start": {"A": 1}, "transitions": {"A": {"A": 1}}, "emissions": {"A": {"a": 0.5, "b": 0.5}}}


def train(model=None, output=None, **data):
    return neuraltag.train(
        {"data": data, "model": {"type": "hmm", **(model or {})}, "output": output}
    )


def losses(folder):
    with (folder / "metrics.csv").open() as file:
        return [float(row["train_loss"]) for row in csv.DictReader(file)]


@pytest.mark.parametrize(
    ("name", "text", "tags", "probability"),
    [
        ("dog", "the dog runs", "DET NOUN VERB", 0.169344),
        ("dog", "the wug", "DET NOUN", 0.7 * 0.9 * 0.8 * 0.1),
        ("fish", "fish sleep", "NOUN VERB", 0.21504),
        ("cow", "moo hello quack", "COW DUCK DUCK", 0.00648),
    ],
)
def test_the_textbook_tables(tmp_path, name, text, tags, probability):
    neuraltag.train(CONFIGS / f"hmm-{name}.yaml", [f"output={tmp_path / 'out'}"])
    tagger = neuraltag.load(tmp_path / "out")
    assert tagger(text).tags == tags.split()
    assert tagger.joint_probability(text.split(), tags.split()) == pytest.approx(probability)


def test_words_that_the_tables_rule_out_are_an_error():
    with pytest.raises(ModelError, match="no tagging"):
        train({"tables": COIN}).tag([["c"]])
    with pytest.raises(DataError, match="probability of 0"):
        train({"tables": COIN}, unlabelled=["a b", "a c"])


def test_a_long_sequence_does_not_underflow():
    log_p = train({"tables": COIN}).joint_probability(["a", "b"] * 5000, ["A"] * 10_000, log=True)
    assert log_p == pytest.approx(-6931.47, abs=0.005)


@pytest.mark.parametrize("order", [1, 2])
def test_an_unknown_word_is_tagged_from_its_neighbours(order):
    sentences = [sentence("the/DET dog/NOUN runs/VERB"), sentence("a/DET cat/NOUN sleeps/VERB")]
    tagger = train({"order": order}, train=sentences)
    assert tagger.tag([["the", "wug", "runs"]]) == [["DET", "NOUN", "VERB"]]


def test_and_from_its_suffix_its_shape_and_its_other_cases():
    words = (
        "slowly/ADV badly/ADV walking/VERB eating/VERB 12/NUM 7/NUM Oslo/NAME Rome/NAME sky/NOUN"
    )
    sentences = [sentence(word) for word in words.split()] * 3
    tagger = train(train=sentences, dev=sentences)
    new = [["oddly"], ["hiking"], ["365"], ["Bergen"], ["SKY"]]
    assert tagger.tag(new) == [["ADV"], ["VERB"], ["NUM"], ["NAME"], ["NOUN"]]


def test_only_the_second_order_sees_two_tags_back():
    sentences = [sentence("a/A x/X y/C"), sentence("b/B x/X y/D")] * 5
    scores = [train({"order": n}, train=sentences).evaluate(sentences).accuracy for n in (1, 2)]
    assert scores == [pytest.approx(5 / 6), 1]


@pytest.mark.parametrize("name", ["hmm", "hmm order=2"])
def test_the_probabilities_of_all_sentences_sum_to_one(trained, name):
    model = restore(trained(name)[1])
    any_word = model({"symbols": torch.arange(len(model.encoder.emissions))}).logsumexp(0)
    mask = torch.ones(300, 300).tril().bool()  # a sentence of each length
    log_p = Chain(any_word.expand(300, 300, -1), mask, model.transitions()).log_partition()
    assert log_p.exp().sum().item() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("name", ["hmm", "hmm order=2"])
def test_the_joint_probabilities_are_in_proportion_to_those_of_the_taggings(trained, name):
    tagger, words = trained(name)[0], ["Bob", "left", "Zork"]
    joints = {t: tagger.joint_probability(words, t) for t in product(tagger.tagset.tags, repeat=3)}
    joints = {tags: joint ** (1 / tagger.manifest.temperature) for tags, joint in joints.items()}
    for tagging in tagger(" ".join(words), n_best=5).n_best:
        expected = joints[tuple(tagging.tags)] / sum(joints.values())
        assert tagging.probability == pytest.approx(expected, rel=1e-4)
    with pytest.raises(ModelError, match="Only an HMM"):
        trained("features")[0].joint_probability(words, ["O"] * 3)


def test_baum_welch_with_more_states_than_symbols_stays_a_distribution(tmp_path):
    shuffler = random.Random(0)
    texts = [" ".join(shuffler.choices(["a b", "a a b"], k=9)) for _ in range(30)]
    train({"states": 5}, tmp_path / "out", unlabelled=texts)
    model, curve = restore(tmp_path / "out"), losses(tmp_path / "out")
    assert all(later <= earlier for earlier, later in pairwise(curve))
    assert curve[-1] < 0.5 < math.log(2) < curve[0]
    between, start, end = model.transitions()
    for table in (model.encoder.emissions.T, torch.cat([between, end[:, None]], 1), start[None]):
        assert table.isfinite().all()
        assert_close(table.exp().sum(1), torch.ones(len(table)))


def test_a_step_of_baum_welch_gives_the_expected_counts_of_enumeration(tmp_path):
    words, config = ["fish", "sleep", "fish"], CONFIGS / "hmm-fish.yaml"
    (tmp_path / "raw.txt").write_text("fish sleep fish\n" * 100)
    before = neuraltag.train(config, [f"output={tmp_path / 'start'}"])
    counts = np.zeros((2, 3))
    for path in product(range(2), repeat=3):
        for move in pairwise([*path, 2]):
            counts[move] += before.joint_probability(words, before.tagset.decode(path))
    overrides = [f"data.unlabelled={tmp_path / 'raw.txt'}", "training.epochs=2"]
    between, _, end = neuraltag.train(
        config, [*overrides, f"output={tmp_path / 'out'}"]
    ).transitions
    expected = counts / counts.sum(1, keepdims=True)
    np.testing.assert_allclose(np.exp(np.column_stack([between, end])), expected, atol=1e-4)


def test_raw_text_shares_out_what_the_tables_leave_to_other_words():
    tables = COIN | {"emissions": {"A": {"a": 0.5}}}
    tagger = train({"tables": tables}, unlabelled=["a b b b"] * 50)
    found = [tagger.joint_probability([word], ["A"]) for word in "abc"]
    assert found == pytest.approx([0.25, 0.75, 0], abs=1e-4)


def all_alike(*tags):
    row = dict.fromkeys(tags, 1 / len(tags))
    return {
        "start": row,
        "transitions": dict.fromkeys(tags, row),
        "emissions": {t: {} for t in tags},
    }


def test_raw_text_teaches_a_supervised_start_new_words():
    sentences = [sentence("the/DET dog/NOUN runs/VERB"), sentence("dogs/NOUN run/VERB")] * 2
    sentences += [sentence("run/VERB")] * 3
    assert train(train=sentences).tag([["wug"]]) == [["VERB"]]
    tagger = train(train=sentences, unlabelled=["the wug runs"] * 50)
    assert tagger.marginals([["wug"]])[0][0, tagger.tagset.ids["NOUN"]] > 0.5


@pytest.mark.parametrize(
    ("model", "data", "message"),
    [
        ({"tables": COIN | {"start": {"A": 0.5}}}, {}, "start adds up to 0.5"),
        ({"tables": COIN | {"end": {"A": 0.5}}}, {}, "transitions.A with end.A adds up to 1.5"),
        ({"tables": COIN | {"emissions": {"A": {"a": 1, "b": 1}}}}, {}, "emissions.A adds up to 2"),
        ({"tables": COIN | {"start": {"a": 1}}}, {}, "'a' has no row.*Did you mean 'A'"),
        ({"tables": COIN}, {"corpus": "sample"}, "only one of"),
        ({"tables": all_alike("O", "B-X", "I-X")}, {}, "must be IOB2"),
        ({"tables": all_alike("O", "I-X")}, {}, "must be IOB2"),
        ({"states": 3}, {}, "needs unlabelled"),
        ({}, {"unlabelled": ["a"]}, "or model.states"),
        ({"order": 2, "states": 2}, {"unlabelled": ["a"]}, "from tags alone"),
        ({"type": "bilstm"}, {"corpus": "sample", "unlabelled": ["a"]}, "or type: hmm"),
        ({"order": 2}, {"train": [Sentence(["a"] * 51, [*map(str, range(51))])]}, "limit is 2,550"),
    ],
)
def test_a_mistake_is_named(model, data, message):
    with pytest.raises(ConfigError, match=message):
        train(model, **data)


@pytest.mark.usefixtures("filled_cache")
def test_it_tags_a_named_corpus_well(corpora):
    dev = neuraltag.read(corpora / "ud-english-ewt/en_ewt-ud-dev.conllu.gz")
    assert train(corpus="ud-english-ewt").evaluate(dev).accuracy > 0.923
