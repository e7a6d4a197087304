"""A virtual environment with only the packages that docs/deployment.md installs."""

import json
import re
import shlex
import subprocess
import sysconfig
import tomllib
import venv
from http.client import HTTPConnection
from importlib.metadata import distribution
from itertools import chain
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import neuraltag
from neuraltag.data.conll import format_sentence
from tests.examples import SENTENCES
from tests.exporting.conftest import BERT

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]
SECTION = (ROOT / "docs/deployment.md").read_text().split("## The light install")[1]
*LISTED, ALONE = (
    re.findall('"(.+?)"', line) for line in re.findall("pip install.*", SECTION.split("```")[1])
)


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
def light(wheel, tmp_path):
    """Gives its Python and its site-packages. Packages are linked, which is quicker than pip."""
    venv.create(tmp_path / "venv", symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": tmp_path / "venv"}))
    names = with_dependencies(chain(*LISTED)) | {Requirement(line).name for line in ALONE}
    for package in map(distribution, names):
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (packages / top).exists():
                (packages / top).symlink_to(package.locate_file(top))
    (packages / "neuraltag").symlink_to(ROOT / "neuraltag")  # whose kernels are compiled
    [metadata] = wheel.glob("*.dist-info")
    (packages / metadata.name).symlink_to(metadata)
    return [str(tmp_path / "venv/bin/python"), "-I"], packages


def run(*command):
    return subprocess.run(command, capture_output=True, text=True)


def advice(python, *arguments):
    """The words of the command that a refusal gives."""
    result = run(*python, "-m", "neuraltag", *arguments)
    assert result.returncode == 2
    return shlex.split(result.stderr.split("Run: ")[1])


def remove(packages, name):
    for path in packages.glob(f"{name}*"):
        path.unlink()


def test_it_asks_for_the_versions_that_the_project_does():
    assert {*chain(*LISTED, ALONE)} <= {*chain(PROJECT["dependencies"], *EXTRAS.values())}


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
    result = run(*python, "-m", "neuraltag", "tag", exported(BERT)[1], "--text", "Ann")
    assert (result.returncode, result.stderr.split()[-2:]) == (2, ["--no-deps", "openvino"])


def test_a_missing_extra_is_named_with_a_command_for_this_python(light):
    python, packages = light
    remove(packages, "uvicorn")
    uvicorn = "uvicorn<1,>=0.59"
    assert advice(python, "serve", "m") == ["uv", "pip", "install", "--python", python[0], uvicorn]
    (packages / "pip.py").touch()
    assert advice(python, "serve", "m") == [python[0], "-m", "pip", "install", uvicorn]


def test_training_asks_for_what_the_full_install_adds(light):
    command = advice(light[0], "train", ROOT / "configs/hmm-dog.yaml")
    asked = {Requirement(line).name for line in command[5:]}
    assert asked == {"datasets", "jinja2", "pyarrow", "pytorch-lightning", "torch", "transformers"}
