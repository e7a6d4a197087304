import pytest

import neuraltag
from neuraltag.benchmark.config import load_benchmark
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
    ],
)
def test_dev_and_test_are_found_beside_the_training_file(init, write, train, dev, test):
    paths = [write(CORPUS, name) for name in (train, dev, test)]
    write("unreadable\n", "a.test.txt")
    data = load_config(init(paths[0])).data
    assert [data.train, data.dev, data.test] == paths


@pytest.mark.parametrize(
    "names", ["en_train fr_dev", "train_dev.txt dev.txt", "train.txt dev.txt.bak"]
)
def test_a_file_that_is_only_named_like_dev_is_not_used(init, write, names):
    paths = [write(CORPUS, name) for name in names.split()]
    assert load_config(init(paths[0])).data.dev is None


@pytest.mark.parametrize("model", ["hmm", "features", "bilstm", "transformer"])
def test_the_config_has_the_model_and_the_options(init, write, model):
    config = load_config(init(write("a N O\n"), "--model", model, "--tag-column", "1"))
    assert (config.model.type, config.data.tag_column) == (model, 1)


def test_the_config_trains(init, write):
    tagger = neuraltag.train(init(write(CORPUS), "--model", "hmm"))
    assert tagger.tag([["Ann", "left", "Oslo"]]) == [["B-PER", "O", "B-LOC"]]


@pytest.mark.parametrize(
    ("text", "encoder"),
    [
        ("Ann left for the coast", "bert-base-cased"),
        ("Ann is naar de kust gegaan", "xlm-roberta-base"),
        ("北京 the", "xlm-roberta-base"),
    ],
)
def test_only_english_gets_an_english_encoder(init, write, text, encoder):
    path = write("".join(f"{word}\tX\n" for word in text.split()))
    assert load_config(init(path, "--model", "transformer")).model.pretrained.endswith(encoder)
    models = load_benchmark(init(path, "--compare")).models
    assert models["bert-crf"].model.pretrained.endswith(encoder)
    assert ("multilingual" in models["minilm-crf"].model.pretrained) == ("xlm" in encoder)


def test_a_comparison_has_the_files_and_every_type_of_model(init, write):
    paths = [write(CORPUS, name) for name in ("train.txt", "dev.txt", "held-out.txt")]
    config = load_benchmark(init(paths[0], "--compare", "--test", paths[2], "--tag-column", 1))
    data, types = config.data, {entry.model.type for entry in config.models.values()}
    assert ([data.train, data.dev, data.test], data.tag_column) == (paths, 1)
    assert types == {"hmm", "features", "bilstm", "transformer"}


def test_a_given_file_serves_no_other_split(init, write):
    train, dev = (write(CORPUS, name) for name in ("train.txt", "dev.txt"))
    data = load_config(init(train, "--test", dev)).data
    assert (data.dev, data.test) == (None, dev)


def test_a_mistake_gets_one_message_and_no_config(run, write):
    train = write(CORPUS, "train.txt")
    for arguments, message in [
        ([train.parent], "The folder has: other, train.txt"),
        ([train.with_name("trian.txt")], f"Did you mean {train}?"),
        ([train, "--tag-column", 0], "counted from 0"),
        ([train, "--dev", write("a NOUN\n", "other/pos.txt")], "the right column"),
        ([train, "--compare", "--model", "hmm"], "Leave out --model"),
    ]:
        code, out, err = run("init", *arguments)
        assert (code, out, message in err) == (2, "", True)
