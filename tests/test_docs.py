"""Every example in the README and the docs works, and every link leads somewhere."""

import json
import re
import shlex
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import typer
import yaml
from typer.testing import CliRunner

import neuraltag
from neuraltag.benchmark.config import load_benchmark
from neuraltag.cli import app
from neuraltag.config.parsing import load_config
from tests.examples import SENTENCES
from tests.pages import NEW_ENCODER, PAGES, ROOT, anchors, blocks, commands, links

RUN_HERE = [page for page in PAGES if page != NEW_ENCODER]
SLOW = {"benchmark", "export", "serve"}  # whose arguments are checked, and no more
ANNOTATED = (".conll", ".conllu", ".csv", ".tsv", ".json", ".jsonl")
CONTENTS = {  # of the other files that examples name: by name, or else by suffix
    "output.txt": "Ann B-PER B-PER\nleft O O\nOslo B-LOC O\n",
    "posts.jsonl": json.dumps({"body": "Ann left Oslo."}),
    ".txt": "Ann left Oslo.\n",
    ".yaml": "data: {corpus: sample}\nmodel: {type: features}\n",
}


def each(examples):
    examples = list(examples)
    assert examples
    return pytest.mark.parametrize("text", [pytest.param(text, id=at) for at, text in examples])


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def supply_file(name):
    """The project's file of that name, or one made up to suit it. Other words are passed over."""
    path = Path(name)
    content = CONTENTS.get(path.name, CONTENTS.get(path.suffix))
    if path.is_absolute() or path.exists() or not (content or path.suffix in ANNOTATED):
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    if (ROOT / path).is_file():
        shutil.copy(ROOT / path, path)
    elif content:
        path.write_text(content)
    else:
        neuraltag.write(SENTENCES, path)


@pytest.fixture
def supply_model(trained):
    return lambda name: shutil.copytree(trained("features")[1], name, dirs_exist_ok=True)


@each(blocks("python", RUN_HERE))
@pytest.mark.filterwarnings("ignore:'pin_memory'")
def test_python_runs(text, supply_model, tiny_encoder):
    for name in re.findall(r'"([\w./-]+)"', text):
        if f'load("{name}"' in text and text.count(name) == 1:  # so the example does not train it
            supply_model(name)
        elif not re.search(rf'write\(.*"{name}"', text):
            supply_file(name)
    if is_trainer := "transformers.Trainer" in text:
        # The tiny encoder is random, and stored in half precision.
        text = text.replace("google-bert/bert-base-cased", tiny_encoder()).replace("5e-5", "1e-2")
        text = text.replace("num_labels=", "dtype='float32', num_labels=")
    exec(text, names := {})
    if is_trainer:
        assert names["predicted"] == [tags for _, tags in names["DATA"]]
        assert names["model"].crf.transitions.any()


@each(blocks("yaml", RUN_HERE))
def test_yaml_is_a_valid_config(text, write):
    """An example may show only some of the sections."""
    sections = yaml.safe_load(text)
    text += "" if "data" in sections else "data: {corpus: sample}\n"
    text += "" if {"model", "models"} & {*sections} else "model: {type: transformer}\n"
    (load_benchmark if "models" in sections else load_config)(write(text, "example.yaml"))


@each(commands(RUN_HERE))
def test_a_command_runs_or_if_it_is_slow_has_valid_arguments(text, supply_model):
    name, *arguments = shlex.split(text)
    if "--help" not in text:
        given = typer.main.get_command(app).commands[name].make_context(name, [*arguments]).params
        for word in arguments:
            if word != str(given.get("target")) and "=" not in word:
                supply_file(word)
        if config := given.get("config"):
            is_real = (ROOT / config).exists()  # and so has a real corpus, or a real encoder
            if name == "benchmark" and not is_real:
                config = ROOT / "configs" / "compare.yaml"
            load = load_benchmark if name == "benchmark" else load_config
            load(Path(config), given["overrides"] or ())
        if name in SLOW or (config and is_real):
            return
        for model in [given.get("model"), *(given.get("arguments") or [])[:-1]]:
            if model and name != "init":
                supply_model(model)
    result = CliRunner().invoke(app, [name, *arguments], "Ann left.\n", catch_exceptions=False)
    assert result.exit_code == 0, result.output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_relative_link_leads_to_a_file_and_a_heading(page):
    broken = []
    for link in map(urlsplit, links(page)):
        target = (page.parent / link.path).resolve() if link.path else page
        if not link.scheme and not (
            target.exists() and (not link.fragment or link.fragment in anchors(target))
        ):
            broken.append(link.geturl())
    assert not broken


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_example_goes_unchecked_for_the_name_of_its_language(page):
    named = set(re.findall(r"^ *```(\w+)", page.read_text("utf-8"), re.MULTILINE))
    assert named <= {"python", "yaml", "sh", "json", "text"}
