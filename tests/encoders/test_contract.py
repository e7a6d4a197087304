"""What must hold for every encoder and head. A new type of model is found from its config."""

import pickle
import shutil

import numpy as np
import pytest
import torch

import neuraltag
from neuraltag import Sentence
from neuraltag.config.models import MODEL_TYPES, NeuralConfig
from neuraltag.features.base import word_mask
from neuraltag.inference import make_tagger
from neuraltag.storage import restore
from neuraltag.training.batches import Batches
from tests.conftest import FAMILIES
from tests.examples import SENTENCES, config_for


def with_each_head(kind):
    heads = ["softmax", "memm"] if "head" in MODEL_TYPES[kind].model_fields else []
    name = "bert" if kind == "transformer" else kind  # which stands for a tiny one
    return [name, *(f"{name} {head}" for head in heads)]


NEURAL = [family for family in FAMILIES if family != "bert"]
NEURAL += ["bert pooling=mean lstm_size=16 context=4 gradient_checkpointing=true"]
OTHERS = [f"features {keys}" for keys in ("optimizer=lbfgs", "pairs", "pairs memm", "l1=0.1")]
OTHERS += ["hmm order=2"]
for kind, section in MODEL_TYPES.items():
    (NEURAL if issubclass(section, NeuralConfig) else OTHERS).extend(with_each_head(kind))


@pytest.fixture(params=OTHERS + NEURAL)
def name(request):
    return request.param


@pytest.fixture
def tagger(trained, name):
    return trained(name)[0]


def emissions(tagger, sentences):
    return tagger.emit(tagger.featurizer(sentences), word_mask(sentences))


def test_it_learns(tagger):
    assert tagger.evaluate(SENTENCES).f1 == 1


def test_a_moved_folder_gives_the_same_scores(trained, name, tmp_path):
    tagger, folder = trained(name)
    loaded = neuraltag.load(shutil.copytree(folder, tmp_path / "moved"))
    assert {path.suffix for path in folder.iterdir()} <= {".json", ".csv", ".md", ".safetensors"}
    assert np.array_equal(emissions(loaded, SENTENCES), emissions(tagger, SENTENCES))
    assert loaded("Bob Lee left Rome") == tagger("Bob Lee left Rome")


def test_the_rest_of_the_batch_changes_nothing(trained, name):
    tagger = neuraltag.load(trained(name)[1], precision="float32")
    batch = [*SENTENCES[::5], Sentence(["x" * 300, "Ann"] * 30), Sentence(["Oslo"])]
    together = emissions(tagger, batch)
    for sentence, scores, tags in zip(batch, together, tagger.tag(batch), strict=True):
        alone = emissions(tagger, [sentence])[0]
        np.testing.assert_allclose(scores[: len(alone)], alone, atol=1e-4)
        assert tagger.tag([sentence.words]) == [tags]


def test_the_default_precision_gives_the_tags_of_float32(trained, name, tagger):
    exact = neuraltag.load(trained(name)[1], precision="float32")
    assert tagger.tag(SENTENCES) == exact.tag(SENTENCES)
    np.testing.assert_allclose(
        *(np.vstack(each.marginals(SENTENCES)) for each in (tagger, exact)), atol=0.03
    )


def test_a_pickled_tagger_gives_the_same_results(tagger):
    assert pickle.loads(pickle.dumps(tagger))("Bob Lee left Rome") == tagger("Bob Lee left Rome")


@pytest.mark.parametrize("odd", [["\u200b", "", "[SEP]"], ["https://" + "a1/" * 1000], ["\ud800"]])
def test_odd_words_each_get_a_tag_and_shift_no_other(tagger, odd):
    [tags] = tagger.tag([["Ann", *odd, "in", "Oslo"]])
    assert len(tags) == len(odd) + 3
    assert (tags[0], tags[-1]) == ("B-PER", "B-LOC")


def test_each_name_in_five_thousand_words_is_found_once(tagger):
    # The period is odd, so names fall on every place in a window, edges included.
    found = tagger("we and they came to New York " * 714 + "in Oslo")
    assert len(found.tags) == 5000
    assert [entity.text for entity in found.entities] == ["New York"] * 714 + ["Oslo"]


def test_offsets_index_the_callers_text(tagger):
    text = "  👍 and\r\nwe\u0301 met Bob  Lee in Oslo"
    entities = tagger(text).entities
    assert [text[entity.start : entity.end] for entity in entities[-2:]] == ["Bob  Lee", "Oslo"]
    assert all(0 < entity.probability <= 1 for entity in entities)


def test_empty_input_gives_empty_results(tagger):
    assert tagger.tag([]) == list(tagger.pipe([])) == []
    assert tagger.tag([[], ["in", "Oslo"], []]) == [[], ["O", "B-LOC"], []]
    assert tagger("").to_dict() == {"text": "", "words": [], "tags": [], "entities": []}


@pytest.mark.parametrize(
    "name", ["features memm", "features pairs memm", "features pairs", "bilstm memm"]
)
def test_the_probabilities_in_tagging_are_those_of_the_loss(name, tmp_path, trained):
    plain = [Sentence(s.words, [tag[-3:] for tag in s.tags]) for s in SENTENCES]  # no constraints
    model = restore(trained(name)[1]).config
    neuraltag.train(config_for(model, plain, epochs=1) | {"output": tmp_path / "out"})
    model, words = restore(tmp_path / "out").eval(), ["in", "New", "Oslo"]
    tagger = make_tagger(model, precision="float32")  # with no temperature
    taggings = next(tagger.pipe([Sentence(words), plain[-1]], n_best=27)).n_best
    inputs = {key: torch.from_numpy(a) for key, a in tagger.featurizer([Sentence(words)]).items()}
    for tagging in taggings:
        tags = torch.tensor([tagger.tagset.encode(tagging.tags)])
        loss = model.loss(model(inputs), tags, tags >= 0)
        assert tagging.probability == pytest.approx(loss.neg().exp().item(), rel=1e-4)
    assert len(taggings) == 27


@pytest.mark.parametrize("name", NEURAL)
def test_every_trainable_parameter_gets_a_gradient(trained, name):
    model = restore(trained(name)[1]).train()
    batch = Batches(model, SENTENCES, 36)._collate([*range(36)])
    model.loss(model(batch.inputs), batch.tags, batch.mask).backward()
    for key, parameter in model.named_parameters():
        assert parameter.dtype == torch.float32
        if ("softmax" in name and "crf." in key) or ("memm" in name and "crf.end" in key):
            assert not parameter.any()
        else:
            assert parameter.grad is not None, key
