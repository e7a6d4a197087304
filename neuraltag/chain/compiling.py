"""How every kernel is compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the result on disk for later processes.

    Kernels are serial: Numba's `parallel` brings a second thread pool that fights torch's and
    kills forked children. `fastmath` is off because it assumes that there are no infinities.
    """
    compiled = numba.njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # no cache folder is writable
        compiled.enable_caching()
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A step of a kernel's inner loop, where a call would cost more than the step."""
    return cast(Function, numba.njit(function, forceinline=True, error_model="numpy"))
