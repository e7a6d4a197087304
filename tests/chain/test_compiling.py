"""Real processes, on two small kernels and a copy of `compiling`."""

import os
import shutil
import subprocess
import sys

import pytest

from neuraltag.chain import compiling

INNER = "from chain.compiling import kernel\n@kernel\ndef inner(): return {}"
OUTER = "from inner import *\n@kernel\ndef outer(): return inner()\nprint(outer())"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "chain").mkdir()
    shutil.copy(compiling.__file__, tmp_path / "chain")
    (tmp_path / "outer.py").write_text(OUTER)

    def run(result, **environment):
        (tmp_path / "inner.py").write_text(INNER.format(result))
        command = [sys.executable, "-B", tmp_path / "outer.py"]
        return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)

    return run


def test_a_kept_kernel_does_not_outlive_a_change_in_a_file_that_it_calls(run):
    assert [run(1).stdout, run(2).stdout] == ["1\n", "2\n"]


def test_with_nowhere_to_keep_them_kernels_run_and_say_so_once(run, tmp_path):
    blocked = tmp_path / "__pycache__"
    blocked.touch()  # a file, in which not even root can write another
    ended = run(1, **dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked)))
    assert (ended.stdout, ended.stderr.count("Set NUMBA_CACHE_DIR")) == ("1\n", 1)
