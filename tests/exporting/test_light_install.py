"""A virtual environment with only the packages that docs/deployment.md installs."""

import json
import re
import subprocess
import sysconfig
import venv
from http.client import HTTPConnection
from importlib.metadata import distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import neuraltag
from neuraltag.data.conll import format_sentence
from tests.examples import SENTENCES
from tests.exporting.conftest import BERT

ROOT = Path(__file__).parents[2]


def with_dependencies(requirements):
    names, waiting = set(), list(requirements)
    while waiting:
        wanted = Requirement(waiting.pop())
        if wanted.name not in names and (
            not wanted.marker or wanted.marker.evaluate({"extra": ""})
        ):
            names.add(wanted.name)
            waiting += distribution(wanted.name).requires or []
    return names


@pytest.fixture
def light(tmp_path):
    """Gives its Python and its site-packages. Packages are linked, which is quicker than pip."""
    venv.create(tmp_path / "venv", symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": tmp_path / "venv"}))
    listed = re.findall(r"^\w.*", (ROOT / "requirements-light.txt").read_text(), re.MULTILINE)
    alone = re.search(r"--no-deps \. ([\w ]+)", (ROOT / "docs/deployment.md").read_text())[1]
    for package in map(distribution, with_dependencies(listed) | set(alone.split())):
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(package.locate_file(top))
    (packages / "neuraltag").symlink_to(ROOT / "neuraltag")
    (packages / "neuraltag-0.dist-info").mkdir()
    (packages / "neuraltag-0.dist-info/METADATA").write_text("Name: neuraltag\nVersion: 0\n")
    return [tmp_path / "venv/bin/python", "-I"], packages


def run(*command):
    return subprocess.run(command, capture_output=True, text=True)


def test_it_evaluates_and_serves_without_torch(light, exported, write):
    (python, _), (tagger, folder) = light, exported(BERT)
    assert "No module named 'torch'" in run(*python, "-c", "import torch").stderr
    data = write("".join(map(format_sentence, SENTENCES)))
    scored = run(*python, "-m", "neuraltag", "evaluate", folder, data, "--json")
    assert json.loads(scored.stdout)["f1"] == tagger.evaluate(neuraltag.read(data)).f1

    command = [*python, "-m", "neuraltag", "serve", folder, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            client = HTTPConnection("127.0.0.1", int(server.stderr.readline().split(":")[-1]), 120)
            client.request("POST", "/tag", json.dumps({"texts": ["Ann left Oslo ."]}))
            [result] = json.load(client.getresponse())["results"]
        finally:
            server.kill()
    assert result["tags"] == tagger("Ann left Oslo .").tags


def test_it_tags_and_never_imports_openvinos_telemetry(light, exported):
    (python, packages), (tagger, folder) = light, exported("bilstm memm layers=2")
    (packages / "openvino_telemetry.py").write_text("raise SystemExit('telemetry was imported')")
    assert "telemetry was imported" in run(*python, "-c", "import openvino").stderr
    tagged = run(*python, "-m", "neuraltag", "tag", folder, "--text", "Ann left Oslo .")
    assert json.loads(tagged.stdout)["tags"] == tagger("Ann left Oslo .").tags


def test_a_missing_runtime_is_named_with_its_install_command(light, exported):
    python, packages = light
    (packages / "openvino").unlink()
    result = run(*python, "-m", "neuraltag", "tag", exported("hmm")[1], "--text", "Ann")
    assert (result.returncode, result.stderr.split(": ")[-1]) == (
        2,
        "pip install --no-deps openvino\n",
    )
