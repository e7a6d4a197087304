import io
import sys

import pytest

from neuraltag.cli import main


@pytest.fixture
def run(capsys, monkeypatch):
    """Runs a command in this process, and gives its exit code, stdout and stderr."""

    def run(*arguments, stdin=b"", terminal=False):
        monkeypatch.setattr(sys, "argv", ["neuraltag", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin))))
        monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run
