"""Timing side by side on a noisy machine."""

import statistics
import time
from collections.abc import Callable, Sequence
from itertools import product

ROUNDS, ENOUGH_SECONDS = 9, 2.0


def median_seconds(calls: Sequence[Callable[[], object]], turn_seconds: float) -> list[float]:
    """The calls take turns, so that noise falls on all alike. A slow one takes fewer turns."""
    times: list[list[float]] = [[] for _ in calls]
    for _, (call, samples) in product(range(ROUNDS), zip(calls, times, strict=True)):
        if sum(samples) < ENOUGH_SECONDS:
            count, start = 0, time.perf_counter()
            while (elapsed := time.perf_counter() - start) < turn_seconds:
                call()
                count += 1
            samples.append(elapsed / count)
    return [statistics.median(samples) for samples in times]
