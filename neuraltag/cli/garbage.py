"""Tuning Python's garbage collector, which a command may do and a library may not."""

import gc


def collect_less() -> None:
    """By default it searches all of torch's and Lightning's objects many times as they load.

    `gc.freeze` would spare the last search too, but Triton then reports leaks at exit.
    """
    gc.set_threshold(20_000)
