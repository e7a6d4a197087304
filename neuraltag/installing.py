"""How to get a package that is missing.

A command names the packages themselves, and never `neuraltag[extra]`, which an index could answer
with someone else's project. So it holds alike for a wheel, a git URL and a clone.
"""

import re
import sys
from importlib.util import find_spec

from neuraltag.errors import ModelError

_EXTRAS = ("export", "serve")


def require(job: str, *modules: str) -> None:
    """Refuse a job at its start, unless all of these can be imported."""
    if missing := [module for module in modules if not find_spec(module)]:
        raise ModelError(f"{job} needs {', '.join(missing)}. Run: {command_for(*missing)}")


def command_for(*modules: str) -> str:
    """Installs these, with what else is missing of their extras or of the full install."""
    from importlib.metadata import distributions

    groups = {extra: _requirements(extra) for extra in (None, *_EXTRAS)}
    wanted: dict[str, str] = {}
    for module in modules:
        wanted |= next((group for group in groups.values() if module in group), groups[None])
    absent = [line for name, line in wanted.items() if not any(distributions(name=name))]
    # If all are there, then one of them lacks a package of its own, which pip will see.
    return install_command(*absent or wanted.values() or modules)


def install_command(*arguments: str) -> str:
    """For the Python that is running, whose environment need not be the shell's."""
    if find_spec("pip"):
        words = [sys.executable, "-m", "pip", "install", *arguments]
    else:
        words = ["uv", "pip", "install", "--python", sys.executable, *arguments]
    return " ".join(f'"{word}"' if re.search("[ <>]", word) else word for word in words)


def _requirements(extra: str | None) -> dict[str, str]:
    """Each package that an extra adds, or else that the full install has, with its versions."""
    from importlib.metadata import distributions

    found = {}
    for project in distributions(name="neuraltag"):  # none in a clone that was never installed
        for line in project.requires or ():
            requirement, _, marker = line.partition(";")
            if (extra in marker) if extra else not marker:
                found[re.split("[<>=]", requirement)[0]] = requirement.strip()
    return found
