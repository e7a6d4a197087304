"""Concurrent requests, tagged together in turns."""

import asyncio
import json
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from dataclasses import replace

from neuraltag.tagged import TaggedText
from neuraltag.tagger import Tagger

TURN = 8000  # characters: enough for a transformer's full speed, and about a second of its time
PATIENCE, MAX_PAUSE = 0.1, 0.05  # between turns: a share of the last one's time, and seconds


class Job:
    """One request. Its answer is the JSON of each text, and cancelling that drops the job."""

    def __init__(self, texts: list[str], probabilities: bool) -> None:
        self.texts, self.probabilities = texts, probabilities
        self.size = sum(map(len, texts)) + len(texts)
        # By length, so that the texts of a turn need little padding.
        self.untagged = sorted(range(len(texts)), key=lambda index: -len(texts[index]))
        self.results = [b""] * len(texts)
        self.error: Exception | None = None
        self.answer: asyncio.Future[list[bytes]] = asyncio.Future()

    def keep(self, index: int, tagged: TaggedText) -> None:
        if tagged.probabilities is not None and not self.probabilities:  # another job asked
            tagged = replace(tagged, probabilities=None)
        self.results[index] = json.dumps(tagged.to_dict(), ensure_ascii=False).encode()


Turn = dict[Job, list[int]]  # which texts of which jobs


class Batcher:
    """A queue of jobs. It lives on the event loop, and tags in the given thread or a new one."""

    def __init__(self, tagger: Tagger, thread: ThreadPoolExecutor | None = None) -> None:
        self._tagger, self._thread = tagger, thread
        self._jobs: deque[Job] = deque()  # in the order in which they are next served
        self._arrival = asyncio.Event()

    def submit(self, job: Job) -> None:
        self._jobs.append(job)
        self._arrival.set()

    async def run(self) -> None:
        while True:
            await self._wait_for(1)
            start = time.monotonic()
            answered = await self._serve(self._take_turn())
            # Clients that were just answered may be about to send again. Going on with the first
            # of them would pay for a whole forward pass while the others wait.
            with suppress(TimeoutError):
                async with asyncio.timeout(min(PATIENCE * (time.monotonic() - start), MAX_PAUSE)):
                    await self._wait_for(len(self._jobs) + answered)

    async def _wait_for(self, jobs: int) -> None:
        while len(self._jobs) < jobs:
            self._arrival.clear()
            await self._arrival.wait()

    def _take_turn(self) -> Turn:
        """A text from each job, round and round, so that a large job holds up no small one."""
        turn: Turn = {}
        size = 0
        while self._jobs and size < TURN:
            job = self._jobs.popleft()
            if job.answer.done():  # it failed, or its client left
                continue
            taken = turn.setdefault(job, [])
            if job.untagged:
                taken.append(job.untagged.pop())
                size += len(job.texts[taken[-1]]) + 1
            if job.untagged:
                self._jobs.append(job)
        return turn

    async def _serve(self, turn: Turn) -> int:
        """Tag a turn's texts, answer the jobs that this ends, and give their number."""
        with nullcontext(self._thread) if self._thread else ThreadPoolExecutor(1) as thread:
            await asyncio.wrap_future(thread.submit(self._tag, turn))
        ended = [job for job in turn if (job.error or not job.untagged) and not job.answer.done()]
        for job in ended:
            if job.error:
                job.answer.set_exception(job.error)
            else:
                job.answer.set_result(job.results)
        return len(ended)

    def _tag(self, turn: Turn) -> None:
        """A batch that fails is tried again job by job, so that only the one at fault fails."""
        places = [(job, index) for job, indices in turn.items() for index in indices]
        texts = [job.texts[index] for job, index in places]
        try:
            results = self._tagger.pipe(texts, probabilities=any(j.probabilities for j in turn))
            for (job, index), tagged in zip(places, results, strict=True):
                job.keep(index, tagged)
        except Exception as error:
            for job, indices in turn.items():
                if len(turn) == 1:
                    job.error = error
                else:
                    self._tag({job: indices})
