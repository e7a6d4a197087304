import json
import shutil

import numpy as np
import pytest
import safetensors.numpy
import torch

import neuraltag
from neuraltag import ModelError
from neuraltag.features.base import word_mask
from neuraltag.storage import restore
from neuraltag.weights import WEIGHTS
from tests.examples import SENTENCES, config_for


@pytest.mark.parametrize("name", ["hmm", "hmm order=2", "features", "features pairs memm"])
def test_the_tables_give_the_scores_of_the_torch_module(trained, name):
    folder = trained(name)[1]
    tagger, model, mask = neuraltag.load(folder), restore(folder), word_mask(SENTENCES)
    inputs = tagger.featurizer(SENTENCES)
    with torch.no_grad():
        scores = model({key: torch.from_numpy(array) for key, array in inputs.items()})
        wanted = [model.emissions(scores, torch.from_numpy(mask)), *model.transitions()]
    for array, tensor in zip([tagger.emit(inputs, mask), *tagger.transitions], wanted, strict=True):
        np.testing.assert_allclose(array, tensor.detach(), atol=1e-5)


@pytest.mark.parametrize("name", ["hmm order=2", "features pairs"])
@pytest.mark.parametrize("spoil", [lambda a: a[1:], lambda a: a.astype(np.float16), None])
def test_a_table_that_does_not_fit_is_refused_by_its_name(trained, tmp_path, name, spoil):
    path = shutil.copytree(trained(name)[1], tmp_path / "model") / WEIGHTS
    arrays = safetensors.numpy.load(path.read_bytes())
    for key, array in arrays.items():
        others = {other: value for other, value in arrays.items() if other != key}
        safetensors.numpy.save_file(others | ({key: spoil(array)} if spoil else {}), path)
        with pytest.raises(ModelError, match=key):
            neuraltag.load(path.parent)


def test_the_order_of_keys_in_json_changes_nothing(write, tmp_path):
    model = {"type": "features", "word_lists": {"cities": write("Oslo")}}
    tagger = neuraltag.train(config_for(model) | {"output": tmp_path / "model"})
    for path in (tmp_path / "model").glob("*.json"):
        path.write_text(json.dumps(json.loads(path.read_text()), sort_keys=True))
    assert neuraltag.load(tmp_path / "model")("Ann left Oslo") == tagger("Ann left Oslo")


def test_another_models_tags_are_refused(trained, tmp_path):
    path = shutil.copytree(trained("features")[1], tmp_path / "model") / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"tags": ["A", "B"]}))
    with pytest.raises(ModelError, match="a model of 2 tags"):
        neuraltag.load(path.parent)
