"""One model for short and long texts at once."""

import asyncio
from bisect import bisect_left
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

LONGEST = (TURN, 8 * TURN, 64 * TURN)  # the texts of each lane but the last, in characters
MAX_REQUESTS, MAX_CHARACTERS = 1000, 16 * 2**20  # waiting, in all lanes together
SAMPLE = (
    "On 3 May, Dr. Ann Sørli-Lee didn't leave Oslo for the U.S. She was in 北京 with 1,200 others."
)


class Lanes:
    """A text is tagged whole, so a request queues only with those whose texts are about as long.

    The lanes run side by side. Only the first keeps its thread: each thread that has computed
    holds its own OpenMP workers, and a second set doubles the time of a short text.
    """

    def __init__(self, tagger: Tagger) -> None:
        thread = ThreadPoolExecutor(1)
        thread.submit(_warm_up, tagger).result()
        self._lanes = [Batcher(tagger, thread), *(Batcher(tagger) for _ in LONGEST)]
        self.requests = self._characters = 0

    def submit(self, job: Job) -> None:
        if self.requests >= MAX_REQUESTS or self._characters + job.size > MAX_CHARACTERS:
            raise asyncio.QueueFull
        self._count(job, 1)
        job.answer.add_done_callback(lambda _: self._count(job, -1))
        self._lanes[bisect_left(LONGEST, max(map(len, job.texts), default=0))].submit(job)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(lane.run()) for lane in self._lanes]
            yield
            for task in tasks:
                task.cancel()

    def _count(self, job: Job, sign: int) -> None:
        self.requests += sign
        self._characters += sign * job.size


def _warm_up(tagger: Tagger) -> None:
    """Run each kernel once. Random scores make sure that there are entities to weigh."""

    def emit(inputs: Inputs, mask: Array) -> Array:
        real = tagger.emit(inputs, mask)
        return np.random.default_rng(0).normal(0, 10, real.shape).astype(real.dtype)

    with suppress(ModelError):  # an HMM written by hand may allow no tagging of this length
        replace(tagger, emit=emit)(SAMPLE, probabilities=True)
