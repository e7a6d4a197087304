"""Follows docs/new-encoder.md, in a copy of the project."""

import shlex
import shutil
import sys
from importlib import import_module

import pytest
from typer.testing import CliRunner

from tests.pages import NEW_ENCODER, ROOT, blocks, commands

OURS = ("neuraltag", "scripts", "tests")


def loaded():
    return [name for name in sys.modules if name.partition(".")[0] in OURS]


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The copy is imported in place of the original. A new process would wait for Lightning."""
    for folder in (*OURS, "docs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for name in loaded():
        monkeypatch.delitem(sys.modules, name)
    yield tmp_path
    for name in loaded():
        del sys.modules[name]


def test_a_config_class_and_a_file_make_a_model_that_keeps_the_contract(project, capsys):
    config_class, encoder = (text for _, text in blocks("python", [NEW_ENCODER]))
    models, union = project / "neuraltag/config/models.py", "ModelConfig = Annotated[\n"
    models.write_text(models.read_text().replace(union, f"{config_class}\n{union}CNNConfig |"))
    (project / "neuraltag/encoders/cnn.py").write_text(encoder)
    (project / "cnn.yaml").write_text(blocks("yaml", [NEW_ENCODER])[0].text)

    app = import_module("neuraltag.cli").app
    for _, text in commands([NEW_ENCODER]):
        result = CliRunner().invoke(app, shlex.split(text), catch_exceptions=False)
        assert result.exit_code == 0, result.output
    assert '"words": ["Ann", "left", "Oslo", "."]' in result.stdout
    starter = CliRunner().invoke(app, ["init", "neuraltag/sample/dev.conll", "--model", "cnn"])
    assert "type: cnn" in starter.stdout

    assert pytest.main(["tests/encoders/test_contract.py", "-vk", "cnn", "--basetemp=tmp"]) == 0
    assert "test_it_learns[cnn memm] PASSED" in capsys.readouterr().out

    reference = import_module("scripts.config_reference")
    assert "### cnn\n" in reference.updated(reference.PAGE.read_text("utf-8"))
