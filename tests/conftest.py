import functools
import os
import shutil
import zipfile
from pathlib import Path

import pytest
import torch

import neuraltag
from tests.examples import SENTENCES, config_for

ROOT = Path(__file__).parents[1]
CORPORA = ROOT.parent / "shared" / "corpora"
FAMILIES = {
    "bert": "google-bert/bert-base-cased",
    "distilbert": "distilbert/distilbert-base-uncased",
    "roberta": "FacebookAI/roberta-base",
    "xlm-roberta": "FacebookAI/xlm-roberta-base",
    "modernbert": "answerdotai/ModernBERT-base",
    "deberta": "FacebookAI/roberta-base",  # for its tokenizer alone
}

if not torch.cuda.is_available():
    os.environ["TRITON_INTERPRET"] = "1"  # Triton reads this as it is imported


def pytest_addoption(parser):
    parser.addoption("--require-corpora", action="store_true", help="fail without the corpora")


@pytest.fixture(scope="session")
def corpora(request):
    """The folder of real corpora, which is kept outside the project."""
    if not CORPORA.is_dir():
        stop = pytest.fail if request.config.getoption("--require-corpora") else pytest.skip
        stop(f"no corpora in {CORPORA}")
    return CORPORA


@pytest.fixture
def filled_cache(corpora, tmp_path, monkeypatch):
    cache = shutil.copytree(corpora, tmp_path / "cache", copy_function=shutil.copyfile)
    monkeypatch.setenv("NEURALTAG_CACHE", str(cache))
    return cache


@pytest.fixture(scope="session")
def wheel(tmp_path_factory):
    """The folder into which a wheel of the project is unpacked."""
    from hatchling.builders.wheel import WheelBuilder

    folder = tmp_path_factory.mktemp("wheel")
    [built] = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(built) as archive:
        archive.extractall(folder / "unpacked")
    return folder / "unpacked"


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes to a file, exactly as given."""

    def write(content, name="data.conll"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """Gives the folder of a small random network of a family, with that family's real tokenizer."""

    @functools.cache
    def make(family="bert"):
        from transformers import AutoConfig, AutoModel, AutoTokenizer

        folder = tmp_path_factory.mktemp(family)
        config = AutoConfig.from_pretrained(FAMILIES[family])
        if family == "deberta":
            relative = {"relative_attention": True, "pos_att_type": ["p2c", "c2p"]}
            config = AutoConfig.for_model("deberta-v2", position_buckets=16, **relative)
            config.vocab_size, config.pad_token_id = 50265, 1
        sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
        config.update(sizes | {"intermediate_size": 32, "hidden_dim": 32})
        if family == "modernbert":  # whose layers see far and near by turns
            config.update({"num_hidden_layers": 2, "local_attention": 8})
            config.layer_types = config.layer_types[:2]
        config.max_position_embeddings = 66
        torch.manual_seed(0)
        AutoModel.from_config(config).half().save_pretrained(folder)
        AutoTokenizer.from_pretrained(FAMILIES[family]).save_pretrained(folder)
        return str(folder)

    return make


@pytest.fixture(scope="session")
def trained(tmp_path_factory, tiny_encoder):
    """Gives (tagger, folder) for a model such as "hmm order=2" or "roberta softmax"."""

    @functools.cache
    def train(name):
        kind, *options = name.split()
        model = {"type": kind}
        if kind in FAMILIES:
            model = {"type": "transformer", "pretrained": tiny_encoder(kind)}
        for option in options:
            if option == "pairs":
                model["templates"] = ["default", "shape tag@-1"]
            else:
                model.update([option.split("=") if "=" in option else ("head", option)])
        folder = tmp_path_factory.mktemp("trained") / "model"
        rate = {"learning_rate": 0.01} if kind in FAMILIES else {}
        if "lstm_size" in model:
            rate["head_learning_rate"] = 0.03
        config = config_for(model, epochs=8, batch_size=8, **rate)
        config["data"]["test"] = SENTENCES
        return neuraltag.train(config | {"output": folder}), folder

    return train
