"""Time `neuraltag serve` against `Tagger.pipe` in process, on the sentences of a data file.

Each client sends one sentence, waits for its answer, and sends the next. The two sides take turns
on the same sentences, and every answer is checked against `pipe`'s.
"""

import argparse
import asyncio
import json
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from itertools import cycle, islice
from typing import Any

import neuraltag

ROUNDS = 3

Answers = dict[int, tuple[float, dict[str, Any]]]  # for each text, the seconds and the result


async def client(port: int, texts: Iterator[tuple[int, str]], answers: Answers) -> None:
    """HTTP by hand, as a library's client would take CPU time from the server."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    for index, text in texts:
        body, start = json.dumps({"texts": [text]}).encode(), time.perf_counter()
        writer.write(
            b"POST /tag HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            b"Content-Length: %d\r\n\r\n%b" % (len(body), body)
        )
        head = await reader.readuntil(b"\r\n\r\n")
        answer = await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
        if head.split()[1] == b"200":
            answers[index] = time.perf_counter() - start, json.loads(answer)["results"][0]
    writer.close()


async def send(port: int, texts: list[str], clients: int) -> Answers:
    answers: Answers = {}
    unsent = enumerate(texts)
    await asyncio.gather(*(client(port, unsent, answers) for _ in range(clients)))
    return answers


def compare(tagger: neuraltag.Tagger, port: int, rounds: list[list[str]], clients: int) -> None:
    piped = served = words = lost = differing = 0
    waits = []
    for texts in rounds:
        start = time.perf_counter()
        expected = list(tagger.pipe(texts))
        middle = time.perf_counter()
        answers = asyncio.run(send(port, texts, clients))
        piped, served = piped + middle - start, served + time.perf_counter() - middle
        words += sum(len(doc.words) for doc in expected)
        lost += len(texts) - len(answers)
        differing += sum(result["tags"] != expected[i].tags for i, (_, result) in answers.items())
        waits += [seconds for seconds, _ in answers.values()]
    print(
        f"With {clients} clients: {words / served:,.0f} words/s, which is {piped / served:.2f} "
        f"times `pipe`, and a median wait of {1000 * statistics.median(waits):.1f} ms. Of "
        f"{len(waits) + lost:,} requests, {lost} were lost and {differing} got other tags."
    )


def compare_alone(tagger: neuraltag.Tagger, port: int, texts: list[str]) -> None:
    direct = []
    for text in texts:
        start = time.perf_counter()
        tagger(text)
        direct.append(time.perf_counter() - start)
    served = [seconds for seconds, _ in asyncio.run(send(port, texts, 1)).values()]
    print(
        f"With one client: a median of {1000 * statistics.median(served):.1f} ms, against "
        f"{1000 * statistics.median(direct):.1f} ms for a call in process."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("data")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=10, help="for the server's side, roughly")
    options = parser.parse_args()
    sentences = [" ".join(sentence.words) for sentence in neuraltag.read(options.data)]
    random.Random(0).shuffle(sentences)
    texts = cycle(sentences)

    command = [sys.executable, "-m", "neuraltag", "serve", options.model, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            tagger = neuraltag.load(options.model)
            line = next(line for line in server.stderr if line.startswith("Serving on"))
            port, trial = int(line.rpartition(":")[2]), list(islice(texts, 2 * options.clients))
            list(tagger.pipe(trial))
            start = time.perf_counter()
            asyncio.run(send(port, trial, options.clients))
            count = len(trial) * options.seconds / ROUNDS / (time.perf_counter() - start)
            rounds = [list(islice(texts, int(count))) for _ in range(ROUNDS)]
            compare(tagger, port, rounds, options.clients)
            compare_alone(tagger, port, list(islice(texts, 30)))
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
