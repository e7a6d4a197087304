import json
import shutil

import pytest
import safetensors.torch
from transformers import AutoConfig, AutoModel

import neuraltag
from neuraltag import ConfigError, ModelError, Sentence
from neuraltag.config.models import TransformerConfig
from neuraltag.encoders import pretrained
from neuraltag.encoders.transformer import Transformer
from tests.examples import SENTENCES, config_for


def create(folder, sentences=SENTENCES, **settings):
    config = TransformerConfig(type="transformer", pretrained=str(folder), **settings)
    return Transformer.create(config, sentences, num_tags=3)


def test_the_defaults_learn_what_only_transitions_can_tell(tiny_encoder):
    sentences = [Sentence(["x"] * n, list("AB" * n)[:n]) for n in range(2, 10)]
    model = {"type": "transformer", "pretrained": tiny_encoder()}
    tagger = neuraltag.train(config_for(model, sentences))
    assert tagger.tag([["x"] * 40]) == [["A", "B"] * 20]


@pytest.mark.parametrize(("family", "limit"), [("bert", 66), ("roberta", 64)])
def test_the_window_grows_with_the_data_up_to_the_networks_limit(tiny_encoder, family, limit):
    assert create(tiny_encoder(family)).featurizer.window == 64
    assert create(tiny_encoder(family), [Sentence(["a"] * 99)]).featurizer.window == limit
    with pytest.raises(ConfigError, match=f"at most {limit}"):
        create(tiny_encoder(family), window=limit + 1)


@pytest.mark.parametrize("family", ["squeezebert", "layoutlm", "albert", "nomic_bert"])
def test_networks_with_other_habits_train_and_load(tiny_encoder, tmp_path, family):
    folder = shutil.copytree(tiny_encoder(), tmp_path / family)
    sizes = {"hidden_size": 32, "embedding_size": 32, "intermediate_size": 32}
    config = AutoConfig.for_model(family, num_hidden_layers=1, num_attention_heads=2, **sizes)
    AutoModel.from_config(config).save_pretrained(folder)
    model = {"type": "transformer", "pretrained": str(folder)}
    tagger = neuraltag.train(config_for(model, epochs=1) | {"output": tmp_path / "out"})
    assert neuraltag.load(tmp_path / "out")("Ann left Oslo") == tagger("Ann left Oslo")


def test_an_encoder_for_another_script_is_pointed_out(tiny_encoder, caplog):
    create(tiny_encoder())
    assert not caplog.text
    create(tiny_encoder(), [Sentence(["警察", "抵达", "。"])])
    assert "lacks 67% of the training words" in caplog.text


def test_weights_that_would_be_left_random_are_refused(tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder(), tmp_path / "bert")
    weights = safetensors.torch.load_file(folder / "model.safetensors")
    del weights["embeddings.word_embeddings.weight"]
    safetensors.torch.save_file(weights, folder / "model.safetensors", {"format": "pt"})
    with pytest.raises(ModelError, match="lacks 1 weights"):
        create(folder)


def test_a_folder_without_its_tokenizer_is_refused(tiny_encoder, tmp_path):
    ignore = shutil.ignore_patterns("tokenizer*", "vocab*")
    with pytest.raises(ModelError, match="no tokenizer"):
        create(shutil.copytree(tiny_encoder(), tmp_path / "bert", ignore=ignore))


def test_a_saved_architecture_cannot_name_code_to_run(tiny_encoder):
    settings = json.loads(pretrained.describe(create(tiny_encoder()).network))
    settings |= {"auto_map": {"AutoModel": "mine.Model"}, "attn_implementation": "no such thing"}
    assert type(pretrained.build(json.dumps(settings).encode())).__name__ == "BertModel"
