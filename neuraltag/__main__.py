"""The command line as a process, which may be tuned in ways that a library may not."""

import atexit
import gc
import os

from neuraltag.cli import main


def run() -> None:
    gc.set_threshold(20_000)  # or it searches all of torch's objects many times as they load
    status = 1

    @atexit.register  # first, so that it runs after the handlers of every library
    def leave() -> None:
        """Python would free each module's objects in turn: a fifth of a short run."""
        os._exit(status)  # `main` has flushed stdout, and stderr keeps no whole line back

    try:
        main()
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else int(ending.code is not None)
        raise


if __name__ == "__main__":
    run()
