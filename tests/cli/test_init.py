import pytest

import neuraltag
from neuraltag.config.parsing import load_config
from tests.cli.test_commands import CORPUS


@pytest.fixture
def init(run, write):
    def init(*arguments):
        code, out, _ = run("init", *arguments)
        assert code == 0
        return write(out, "elsewhere/config.yaml")

    return init


@pytest.mark.parametrize(
    ("train", "dev", "test"),
    [
        ("train.tsv", "devel.tsv", "test.tsv"),
        ("eng.train", "eng.testa", "eng.testb"),
        ("no: #1 é-Train.txt", "no: #1 é-Valid.txt", "no: #1 é-Test.txt"),
        ("train/data.txt", "dev/data.txt", "test/data.txt"),
        ("wnut17train.conll", "emerging.dev.conll", "emerging.test.annotated"),
    ],
)
def test_dev_and_test_are_found_beside_the_training_file(init, write, train, dev, test):
    paths = [write(CORPUS, name) for name in (train, dev, test)]
    write("unreadable\n", "a.test.txt")
    data = load_config(init(paths[0])).data
    assert [data.train, data.dev, data.test] == paths


def test_another_corpus_in_the_folder_lends_no_files(init, write):
    paths = [write(CORPUS, name) for name in ("a-train.txt", "b-train.txt", "b-dev.txt")]
    assert load_config(init(paths[0])).data.dev is None


@pytest.mark.parametrize("model", ["hmm", "features", "bilstm", "transformer"])
def test_the_config_has_the_model_and_the_options(init, write, model):
    config = load_config(init(write("a N O\n"), "--model", model, "--tag-column", "1"))
    assert (config.model.type, config.data.tag_column) == (model, 1)


def test_the_config_trains(init, write):
    tagger = neuraltag.train(init(write(CORPUS), "--model", "hmm"))
    assert tagger.tag([["Ann", "left", "Oslo"]]) == [["B-PER", "O", "B-LOC"]]


def test_text_that_is_not_english_gets_a_multilingual_encoder(init, write):
    config = load_config(init(write("北京\tB-LOC\n"), "--model", "transformer"))
    assert "xlm" in config.model.pretrained
