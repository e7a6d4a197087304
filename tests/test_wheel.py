import ast
import re
import subprocess
import sys
from importlib.metadata import Distribution, packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]


def files_in(folder):
    paths = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path.relative_to(folder) for path in paths if path.is_file()}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


def test_it_holds_the_package_and_the_configs_and_nothing_else(wheel):
    configs = {"configs" / path for path in files_in(ROOT / "configs")}
    assert files_in(wheel / "neuraltag") == files_in(ROOT / "neuraltag") | configs
    tops = sorted(re.sub(r"-.*\.", ".", path.name) for path in wheel.iterdir())
    assert tops == ["neuraltag", "neuraltag.dist-info"]


def test_it_gives_the_examples_away_from_a_clone(wheel, tmp_path):
    command = [sys.executable, "-Bm", "neuraltag", "examples", tmp_path]
    subprocess.run(command, cwd=wheel, check=True, capture_output=True)
    assert files_in(tmp_path / "configs") == files_in(ROOT / "configs")
    assert files_in(tmp_path / "sample") == files_in(ROOT / "neuraltag/sample")


def test_every_package_that_it_imports_is_declared(wheel):
    declared = {
        canonicalize_name(wanted.name)
        for wanted in map(Requirement, Distribution.at(next(wheel.glob("*.dist-info"))).requires)
        if not wanted.marker or re.search("export|serve", str(wanted.marker))
    }
    imported = {name.split(".")[0] for path in wheel.rglob("*.py") for name in imports_of(path)}
    imported -= {*sys.stdlib_module_names, "neuraltag", "triton"}  # a CUDA torch brings triton
    owners = packages_distributions()
    assert {canonicalize_name(owners[name][0]) for name in imported} <= declared
