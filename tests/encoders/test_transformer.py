import copy
import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import safetensors.torch
import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

import neuraltag
from neuraltag import ConfigError, ModelError, Sentence
from neuraltag.config.models import TransformerConfig
from neuraltag.encoders import packing, pretrained
from neuraltag.encoders.dropout import Dropout
from neuraltag.encoders.transformer import Transformer
from neuraltag.features.base import word_mask
from neuraltag.storage import restore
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


@pytest.mark.parametrize(
    "family", ["squeezebert", "layoutlm", "albert", "nomic_bert", "convbert", "deberta"]
)
def test_networks_with_other_habits_train_and_load(tiny_encoder, tmp_path, family):
    folder = shutil.copytree(tiny_encoder(), tmp_path / family)
    sizes = {"hidden_size": 32, "embedding_size": 32, "intermediate_size": 32}
    config = AutoConfig.for_model(family, num_hidden_layers=1, num_attention_heads=2, **sizes)
    AutoModel.from_config(config).save_pretrained(folder)
    model = {"type": "transformer", "pretrained": str(folder)}
    tagger = neuraltag.train(config_for(model, epochs=1) | {"output": tmp_path / "out"})
    assert neuraltag.load(tmp_path / "out")("Ann left Oslo") == tagger("Ann left Oslo")
    exact = neuraltag.load(tmp_path / "out", precision="float32")
    together, [alone] = exact.marginals([["Oslo"], ["in", "Oslo"]]), exact.marginals([["Oslo"]])
    assert together[0] == pytest.approx(alone, abs=1e-5)
    assert exact.featurizer.is_padding_read == (family == "convbert")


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


def emissions(encoder, sentences):
    return encoder(**{key: torch.from_numpy(a) for key, a in encoder.featurizer(sentences).items()})


@pytest.mark.parametrize("family", sorted(packing.FAMILIES))
def test_packed_windows_score_as_padded_ones_do(tiny_encoder, family, monkeypatch):
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = AutoConfig.for_model(family, vocab_size=29_000, initializer_range=0.5, **sizes)
    settings = TransformerConfig(type="transformer")
    featurizer = create(tiny_encoder()).featurizer
    encoder = Transformer(settings, featurizer, AutoModel.from_config(config), num_tags=3).eval()
    batch = [*SENTENCES[::2], Sentence(["Oslo"]), Sentence(["in", "unbelievably"] * 90)]
    live = torch.from_numpy(word_mask(batch))
    padded = emissions(encoder, batch)[live]
    encoder.prepare_to_tag(torch.device("cpu"), bfloat16=False)
    monkeypatch.setattr(packing, "SMALLEST_SHARE", 1)
    monkeypatch.setattr(packing, "LARGEST_SHARE", 50)
    threads = torch.get_num_threads()
    assert encoder.network.config._attn_implementation == packing.ATTENTION
    torch.testing.assert_close(emissions(encoder, batch)[live], padded, atol=1e-3, rtol=0)
    assert torch.get_num_threads() == ThreadPoolExecutor().submit(torch.get_num_threads).result()
    assert torch.get_num_threads() == threads


def test_mean_pooling_is_the_mean_of_a_words_pieces(tiny_encoder):
    encoder = create(tiny_encoder(), pooling="mean").eval()
    words = ["unbelievably", "in", "Zxqvy"]
    encoded = AutoTokenizer.from_pretrained(tiny_encoder())(words, is_split_into_words=True)
    [states] = encoder.network(torch.tensor([encoded.input_ids]))[0]
    means = [states[[word == n for word in encoded.word_ids()]].mean(0) for n in range(3)]
    found = emissions(encoder, [Sentence(words), SENTENCES[-1]])[0, :3]
    torch.testing.assert_close(found, encoder.output(torch.stack(means)), atol=1e-5, rtol=0)


def test_context_comes_from_the_document_and_never_from_the_batch(tiny_encoder, write):
    encoder = create(tiny_encoder(), context=3).eval()
    text = "far O||-DOCSTART- O||we O|left O||so O||Ann O|came O||to O|us O|in O|June O|"
    sentences = neuraltag.read(write(text.replace("|", "\n")))
    for index, whole, own in [
        (3, "we left so Ann came to us in", 3),
        (1, "we left so Ann came", 0),
    ]:
        expected = emissions(encoder, [Sentence(whole.split())])[0, own : own + 2]
        for batch in ([sentences[index]], [sentences[index], *SENTENCES[:3]]):
            torch.testing.assert_close(emissions(encoder, batch)[0, :2], expected)


@pytest.mark.parametrize("family", ["bert", "modernbert"])
def test_frozen_layers_stay_as_they_were(tiny_encoder, tmp_path, family):
    model = {"type": "transformer", "pretrained": tiny_encoder(family), "frozen_layers": 1}
    neuraltag.train(config_for(model, epochs=1) | {"output": tmp_path / "out"})
    before = create(tiny_encoder(family)).network.state_dict()
    after = restore(tmp_path / "out").encoder.network.state_dict()
    changed = {key for key in before if not torch.equal(before[key], after[key])}
    assert changed == {key for key in before if key.startswith(("layers.1.", "final_norm"))}
    with pytest.raises(ConfigError, match="frozen_layers"):
        neuraltag.train(config_for(model | {"frozen_layers": 3}))


def test_only_the_lowest_layers_can_be_kept(tiny_encoder):
    assert len(create(tiny_encoder("modernbert"), layers=1).network.layers) == 1
    with pytest.raises(ModelError, match="only 2 layers"):
        create(tiny_encoder("modernbert"), layers=3)


@pytest.mark.parametrize(
    ("family", "checkpointing"), [("bert", True), ("modernbert", False), ("deberta", False)]
)
def test_the_quick_form_takes_the_same_step_as_the_plain_one(tiny_encoder, family, checkpointing):
    plain = create(tiny_encoder(family)).train()
    quick = copy.deepcopy(plain)

    def step(encoder):
        torch.manual_seed(0)
        words = emissions(encoder, SENTENCES)[torch.from_numpy(word_mask(SENTENCES))]
        words.square().mean().backward()
        torch.optim.SGD(encoder.parameters(), 0.1).step()

    step(plain)
    config = TransformerConfig(type="transformer", gradient_checkpointing=checkpointing)
    with quick.being_trained(config, SENTENCES, torch.device("cpu")):
        step(quick)
    torch.testing.assert_close(quick.state_dict(), plain.state_dict(), atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("rate", [0.1, 0.5])
def test_dropout_drops_its_share_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    dropped = Dropout(rate)(torch.ones(100_001, 4))
    assert dropped.eq(0).float().mean(0).tolist() == pytest.approx([rate] * 4, abs=0.006)
    assert dropped.mean().item() == pytest.approx(1, abs=0.006)
