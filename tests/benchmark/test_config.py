import pytest

from neuraltag import ConfigError
from neuraltag.benchmark.config import load_benchmark

BASE = "data: {train: a.conll}\nmodels:\n  a:\n    model: {type: bilstm, vectors: v.txt}\n"


def test_each_run_gets_a_config_of_its_own(write, tmp_path):
    config = load_benchmark(write(BASE, "all.yaml"), ["models.a.training.epochs=2"])
    run = config.for_training("a", 7)
    assert config.seeds == [0, 1, 2]
    assert (run.training.epochs, run.training.seed) == (2, 7)
    assert run.model.vectors == tmp_path / "v.txt"
    assert run.output == tmp_path / "runs" / "all" / "a" / "seed-7"


def test_an_override_may_add_a_model_but_not_misspell_one(write):
    assert [*load_benchmark(write(BASE), ["models.b.model.type=hmm"]).models] == ["a", "b"]
    for override in ("models.aa=", "models.aa.training.epochs=2"):
        with pytest.raises(ConfigError, match=r"no model 'aa'\. Did you mean 'a'"):
            load_benchmark(write(BASE), [override])


@pytest.mark.parametrize(("text", "seeds"), [("0,1", [0, 1]), ("[0, 1]", [0, 1]), ("3", [3])])
def test_seeds_can_be_overridden(write, text, seeds):
    assert load_benchmark(write(BASE), [f"seeds={text}"]).seeds == seeds


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BASE.replace("vectors", "vector"), "models.a.model.vector: unknown key. Did you mean"),
        (BASE.replace("a:\n", "model:\n") + "    trainig:\n", "models.model.trainig: .*'training'"),
        (BASE.replace("bilstm", "lstm"), "models.a.model.type: 'lstm' is unknown"),
        (BASE + "    training: {seed: 1}\n", "models.a.training: Leave out seed"),
        (BASE + "  b: hmm\n", "models.b: expected a section"),
        (BASE + "  A: {model: {type: hmm}}\n", "the folder 'a' is taken"),
        (BASE.replace("  a:", "  best:"), "the folder 'best' is taken"),
        (BASE.replace("  a:", "  ../a:"), "'../a' names a folder"),
        (BASE + "seeds: [1, 1]\n", "seeds: A seed is repeated"),
        (BASE + "seeds: [1, x]\n", "seeds.1: .*integer"),
        (BASE + "seeds: []\n", "seeds: .*at least 1"),
        ("data: {train: a}\nmodels: [hmm]\n", "models: expected a section"),
        ("data: {train: a}\nmodel: {type: hmm}\n", "Use `neuraltag train`"),
    ],
)
def test_a_mistake_is_named(write, text, message):
    with pytest.raises(ConfigError, match=message):
        load_benchmark(write(text, "config.yaml"))
