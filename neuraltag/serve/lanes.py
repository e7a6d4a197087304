"""One model for short and long texts at once."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import numpy as np

from neuraltag.chain.scores import Array
from neuraltag.errors import ModelError
from neuraltag.features.base import Inputs
from neuraltag.serve.batching import TURN, Batcher, Job
from neuraltag.tagger import Tagger

SAMPLE = "On 3 May, Dr. Ann Sørli-Lee didn't leave Oslo for the U.S. She was in 北京 with 1,200 others."


class Lanes:
    """A text is tagged whole, so requests with one longer than a turn have their own queue.

    The two queues' forward passes alternate on one thread, as a runtime may not allow two at once.
    """

    def __init__(self, tagger: Tagger) -> None:
        thread = ThreadPoolExecutor(1, "model")
        shared = replace(tagger, emit=lambda *batch: thread.submit(tagger.emit, *batch).result())
        warm_up(shared)
        self._short, self._long = Batcher(shared), Batcher(shared)

    @property
    def requests(self) -> int:
        return self._short.requests + self._long.requests

    def submit(self, job: Job) -> None:
        is_long = max(map(len, job.texts), default=0) > TURN
        (self._long if is_long else self._short).submit(job)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(lane.run()) for lane in (self._short, self._long)]
            yield
            for task in tasks:
                task.cancel()


def warm_up(tagger: Tagger) -> None:
    """Run each kernel once. Random scores make sure that there are entities to weigh."""

    def emit(inputs: Inputs, mask: Array) -> Array:
        real = tagger.emit(inputs, mask)
        return np.random.default_rng(0).normal(0, 10, real.shape).astype(real.dtype)

    with suppress(ModelError):  # an HMM written by hand may allow no tagging of this length
        replace(tagger, emit=emit)(SAMPLE, probabilities=True)
