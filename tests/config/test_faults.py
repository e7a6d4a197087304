import pytest

from neuraltag import ConfigError
from neuraltag.benchmark.config import load_benchmark
from neuraltag.config.parsing import load_config

TRAIN = "data:\n  train: a.conll\nmodel:\n  type: bilstm\n"
BENCHMARK = "data:\n  train: a.conll\nmodels:\n  a:\n    model: {type: bilstm}\n"


def faults(load, path, overrides=""):
    with pytest.raises(ConfigError) as error:
        load(path, overrides.split())
    first, *listed = str(error.value).split("\n  ")
    return listed or [first]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("  epochs: 5", "model.epochs: unknown key here. Did you mean 'training.epochs'?"),
        ("epochs: 5", "epochs: unknown key here. Did you mean 'training.epochs'?"),
        ("seeds: [0, 1]", "seeds: unknown key here. Did you mean 'training.seed'?"),
        ("training: {head: crf}", "training.head: unknown key here. Did you mean 'model.head'?"),
        ("  output: x", "model.output: unknown key here. Did you mean 'output', at the top level?"),
        ("train: a.conll", "train: unknown key here. Did you mean 'data.train'?"),
        ("train: {epochs: 5}", "train: unknown key. Did you mean 'training'?"),
        ("  window: 64", "model.window: not a key of type: bilstm. 'window' is for type: trans"),
        ("  hiden_size: 8", "model.hiden_size: unknown key. Did you mean 'hidden_size'?"),
        ("training: {lr: 1}", "training.lr: unknown key. Choose from: epochs, batch_size"),
    ],
)
def test_a_stray_key_is_told_where_it_belongs(write, more, message):
    [fault] = faults(load_config, write(TRAIN + more))
    assert fault.startswith(message)


@pytest.mark.parametrize(
    ("load", "text", "overrides", "advice"),
    [
        (load_config, TRAIN, "epochs=5", "Did you mean 'training.epochs'?"),
        (load_config, TRAIN, "--epochs 5", "There is no option --epochs. Write training.epochs=5."),
        (load_config, TRAIN, "--batch-size=8", "Write training.batch_size=8."),
        (load_config, TRAIN, "--training.seed 1", "Write training.seed=1."),
        (load_config, TRAIN, "--resum", "There is no option --resum. See --help."),
        (load_config, TRAIN, "model=hmm", "Put the model's type under it, as model.type."),
        (load_config, TRAIN, "model.type=hmm model.head=crf", "features or bilstm or transformer."),
        (load_benchmark, BENCHMARK, "--epochs 5", "Write models.NAME.training.epochs=5."),
        (load_benchmark, BENCHMARK, "training.epochs=5", "Did you mean 'models.NAME.training'?"),
        (load_benchmark, BENCHMARK, "seed=1", "Did you mean 'seeds'?"),
        (load_benchmark, BENCHMARK, "models.a.head=crf", "Did you mean 'models.NAME.model.head'?"),
    ],
)
def test_a_mistaken_override_is_told_how_to_be_written(write, load, text, overrides, advice):
    [fault] = faults(load, write(text), overrides)
    assert fault.endswith(advice)


def test_a_fault_is_not_laid_on_the_file_alone_if_there_are_overrides(write):
    with pytest.raises(ConfigError, match=r"ner\.yaml, with its overrides:"):
        load_config(write(TRAIN, "ner.yaml"), ["epochs=5"])


def test_a_file_of_nothing_but_faults_gets_a_short_message(write):
    assert len(faults(load_config, write("".join(f"key{n}: 1\n" for n in range(500))))) == 20
