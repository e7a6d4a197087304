import pickle
from pathlib import Path

import pytest

from neuraltag import ConfigError
from neuraltag.benchmark.config import load_benchmark
from neuraltag.config.parsing import load_config
from neuraltag.data.corpora import CORPORA

EXAMPLES = sorted((Path(__file__).parents[2] / "configs").glob("*.yaml"))
TYPES = {"hmm", "features", "bilstm", "transformer"}
BASE = "data:\n  train: a.conll\nmodel:\n  type: transformer\n"


def test_the_examples_are_valid_and_cover_every_model():
    configs = [load_config(path) for path in EXAMPLES if "\nmodels:" not in path.read_text()]
    for path in EXAMPLES:
        if "\nmodels:" in path.read_text():
            benchmark = load_benchmark(path)
            types = {benchmark.for_training(name, 0).model.type for name in benchmark.models}
            assert types == ({"transformer"} if path.stem == "heads" else TYPES)
    assert {config.model.type for config in configs} == TYPES
    assert all(config.data.corpus in [*CORPORA, "sample", None] for config in configs)


def test_paths_in_a_file_are_relative_to_it_and_overrides_are_not(write, tmp_path):
    (tmp_path / "bert").mkdir()
    path = write(BASE + "  pretrained: bert\n", "ner.yaml")
    config = load_config(path, ["data.dev=b.conll", "training.epochs=7"])
    assert (config.data.train, config.data.dev) == (tmp_path / "a.conll", Path("b.conll"))
    assert config.model.pretrained == str(tmp_path / "bert")
    assert config.output == tmp_path / "runs" / "ner"
    assert config.training.epochs == 7


def test_raw_text_and_word_lists_are_relative_to_the_file_too(write, tmp_path):
    path = write("data: {unlabelled: raw.txt}\nmodel: {type: hmm, states: 2}\n")
    assert load_config(path).data.unlabelled == tmp_path / "raw.txt"
    path = write(BASE.replace("transformer", "features\n  word_lists: {cities: cities.txt}"))
    assert load_config(path).model.word_lists == {"cities": tmp_path / "cities.txt"}


def test_a_path_that_two_models_share_by_an_alias_is_resolved_once(write, tmp_path, monkeypatch):
    models = "models:\n  a: &a {model: {type: bilstm, vectors: v.txt}}\n  b: *a\n"
    write("data: {corpus: sample}\n" + models, "configs/all.yaml")
    monkeypatch.chdir(tmp_path)
    assert load_benchmark("configs/all.yaml").models["b"].model.vectors == Path("configs/v.txt")


def test_a_checked_config_keeps_nothing_of_the_loader(write):
    path = write(
        "data: {dataset: a/b, name: en, tag_column: ner, tag_names: [O, X], scheme: io}\n"
        "model: {type: features, head: memm, columns: {pos: xpos}, templates: [pos]}\n"
    )
    assert b"Scalar" not in pickle.dumps(load_config(path))


def test_a_hub_id_is_not_taken_for_a_path(write):
    assert load_config(write(BASE + "  pretrained: a/b\n")).model.pretrained == "a/b"


def test_an_empty_override_unsets_a_key_and_leaves_the_dict_alone():
    values = {"data": {"corpus": "wnut17"}, "model": {"type": "hmm"}}
    assert load_config(values, ["data.corpus=", "data.train=a"]).data.corpus is None
    assert values["data"] == {"corpus": "wnut17"}


def test_an_empty_override_restores_the_default(write):
    config = load_config(write(BASE + "  pretrained: a/b\n"), ["model.pretrained="])
    assert config == load_config(write(BASE))


def test_a_tilde_is_the_home_folder():
    values = {"data": {"train": "~/a"}, "model": {"type": "hmm"}}
    config = load_config(values, "output=~/b")
    assert (config.data.train, config.output) == (Path.home() / "a", Path.home() / "b")


def test_scalars_mean_what_they_say(write):
    path = write(BASE + "training:\n  learning_rate: 2e-5\n  seed: 010\noutput: no\n")
    config = load_config(path)
    assert (config.training.learning_rate, config.training.seed) == (2e-5, 10)
    assert config.output.name == "no"


def test_any_word_may_be_a_key(write):
    tables = (
        "{start: {A: 1}, transitions: {A: {A: 1}}, emissions: {A: {null: .1, no: .1, 1.0: .1}}}"
    )
    config = load_config(write(f"model: {{type: hmm, tables: {tables}}}"))
    assert [*config.model.tables.emissions["A"]] == ["null", "no", "1.0"]


def test_a_file_saved_on_windows_reads_the_same(write):
    expected = load_config(write(BASE))
    assert load_config(write("\ufeff" + BASE.replace("\n", "\r\n"))) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BASE + "training:\n  epoch: 3\n", "training.epoch: unknown key. Did you mean 'epochs'"),
        (BASE + "  pretrain: x\n", "model.pretrain: unknown key. Did you mean 'pretrained'"),
        (BASE + "ouput: x\n", "ouput: unknown key. Did you mean 'output'"),
        (BASE + "  type: hmm\n", "line 5: .*'type' is repeated"),
        (BASE.replace("transformer", "lstm"), "model.type: 'lstm' .* Did you mean 'bilstm'"),
        (BASE.replace("type", "head"), "model.type: missing. Choose from: hmm, features"),
        (BASE + "training:\n  epochs: 0\n  clip: x\n", "(?s)training.epochs: .*training.clip: "),
        (BASE.replace(" transformer", ""), "model.type: missing. Choose from"),
        (BASE.replace("type: ", "type:"), "model: got 'type:transformer'. Put an ordinary space"),
        (BASE.replace("train: ", "train:\xa0"), "data: .* Put an ordinary space"),
        (BASE.replace("\n  type:", ""), "model: expected a section. Put the model's type under it"),
        (BASE + "training: 3\n", "training: expected a section"),
        (BASE.replace("train", "dev"), "data: Give train"),
        (BASE.replace("a.conll", "[a, b]"), "data.train: Expected the path of one file"),
        (BASE.replace("  type", "\ttype"), "line 4: not valid YAML"),
        (BASE + "output: !!python/name:os.getcwd\n", "line 5: not valid YAML"),
        (BASE.replace("model", "models"), "Use `neuraltag benchmark`"),
        ("", "not a config"),
        (b"output: caf\xe9\n", "UTF-8"),
    ],
)
def test_a_mistake_is_named(write, text, message):
    with pytest.raises(ConfigError, match=message):
        load_config(write(text, "config.yaml"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# long\n" * 200_000, "over 1 MiB"),
        ("model: " + "[" * 5000, "32 levels"),
        ("model: &a [*a]", "32 levels"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99)), "32 levels"),
        (
            "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(20)),
            "1,000,000 values",
        ),
        ("model: !!int x", "does not fit"),
    ],
    ids=["size", "nesting", "cycle", "nested aliases", "multiplied aliases", "type"],
)
def test_a_config_past_a_limit_is_refused(write, text, message):
    with pytest.raises(ConfigError, match=message):
        load_config(write(text, "config.yaml"))
