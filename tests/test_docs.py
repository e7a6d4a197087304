import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def run(code):
    names = {}
    exec(code, names)
    return names


def test_the_crf_example_runs():
    names = run(examples("docs/crf.md")[0])
    assert names["paths"].shape == (2, 3, 4)
    assert names["emissions"].grad.any()


@pytest.mark.filterwarnings("ignore:'pin_memory'")
def test_the_trainer_example_learns_its_data(tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = examples("docs/crf.md")[1].replace("google-bert/bert-base-cased", tiny_encoder())
    # The tiny encoder is random, and stored in half precision.
    names = run(code.replace("5e-5", "1e-2").replace("num_labels=", "dtype='float32', num_labels="))
    assert names["predicted"] == [tags for _, tags in names["DATA"]]
    assert names["model"].crf.transitions.any()


def test_the_feature_function_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "title" in dict(
        run(examples("docs/models.md")[0])["tagger"].strongest_features("B-PER", 99)
    )


@pytest.mark.parametrize("page", ["README.md", "docs/tagging.md"])
def test_the_tagging_examples_run(page, trained, monkeypatch):
    monkeypatch.chdir(ROOT)
    code = examples(page)[0].replace("runs/quickstart/best", trained("hmm")[1].as_posix())
    assert run(code)["doc"].tags


def test_the_evaluating_example_runs(trained, monkeypatch):
    monkeypatch.chdir(ROOT)
    code = examples("docs/evaluating.md")[0]
    names = run(code.replace("runs/quickstart/best", trained("hmm")[1].as_posix()))
    assert names["analysis"].errors["missed"]
    assert names["report"].doubts
