"""Ctrl-C and SIGTERM, put off until the work can be saved."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

ECHO = 1.0  # seconds. A wrapper that passes Ctrl-C on makes it arrive twice


class Stopped(BaseException):
    """Unwinds a run. Lightning would turn a KeyboardInterrupt into `sys.exit`."""


class Signals:
    """A signal raises Stopped. Once `are_deferred` it is only noted, but for a second Ctrl-C."""

    def __init__(self) -> None:
        self.received = 0  # the signal's number
        self.are_deferred = False
        self._received_at = 0.0

    def handle(self, number: int, _: object) -> None:
        if not self.received:
            self.received, self._received_at = number, time.monotonic()
        insists = number == signal.SIGINT and time.monotonic() - self._received_at > ECHO
        if insists or not self.are_deferred:
            raise Stopped


@contextmanager
def watch_signals() -> Iterator[Signals]:
    """After Ctrl-C the block ends in KeyboardInterrupt, and after SIGTERM in SystemExit(143)."""
    signals = Signals()
    is_main = threading.current_thread() is threading.main_thread()  # no other may have handlers
    numbers = [signal.SIGINT, signal.SIGTERM] if is_main else []
    earlier = {number: signal.signal(number, signals.handle) for number in numbers}
    try:
        yield signals
    except Stopped:
        pass
    finally:
        for number, handler in earlier.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
    if signals.received == signal.SIGINT:
        raise KeyboardInterrupt
    if signals.received:
        raise SystemExit(128 + signals.received)
