"""How every kernel is compiled."""

import hashlib
import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

logger = logging.getLogger(__name__)

_KERNELS: set[object] = set()


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the result on disk for later processes.

    Kernels are serial: Numba's `parallel` brings a second thread pool that fights torch's and
    kills forked children. `fastmath` is off because it assumes that there are no infinities.
    """
    compiled = numba.njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError, AttributeError):  # no folder is writable, or NUMBA_DISABLE_JIT
        compiled.enable_caching()
        # Numba looks for changes only in the kernel's own file, and its cache outlives an upgrade.
        index = compiled._cache._cache_file
        index._source_stamp = index._source_stamp, _compiled_code()
    _KERNELS.add(compiled)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A step of a kernel's inner loop, where a call would cost more than the step."""
    return cast(Function, numba.njit(function, forceinline=True, error_model="numpy"))


@cache
def _compiled_code() -> bytes:
    """A digest of every file of the package that has something for a kernel to call."""
    sources = map(Path.read_bytes, sorted(Path(__file__).parents[1].rglob("*.py")))
    compiled = (text for text in sources if b"compiling import" in text or b"from numba" in text)
    return hashlib.sha256(b"".join(compiled)).digest()


@cache
def _explain_pause(is_kept: bool) -> None:
    if not is_kept:
        logger.warning(
            "Compiling for this CPU, as every run must while there is nowhere to keep the result. "
            "Set NUMBA_CACHE_DIR to a writable folder."
        )
    elif sys.stderr and sys.stderr.isatty():
        logger.info("Compiling for this CPU. Later runs will start sooner.")


class _Compilations(event.Listener):
    def on_start(self, start: Any) -> None:
        if (compiled := start.data["dispatcher"]) in _KERNELS:
            _explain_pause(compiled.stats.cache_path is not None)

    def on_end(self, end: Any) -> None:
        pass


event.register("numba:compile", _Compilations())
