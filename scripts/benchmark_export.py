"""Time exported models against the transformers pipeline and an OpenVINO int8 encoder.

Ours goes from texts to entities with probabilities, as the pipeline does. The encoder is given
pieces and gives scores. All take turns in one warm process. Prints Markdown.
"""

import argparse
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import export_peers as peers

import neuraltag
from neuraltag.exporting.run import export
from neuraltag.manifest import Manifest

SENTENCES, FOR_PIPELINE, ROUNDS = 400, 40, 4


def take_turns(calls: dict[str, peers.Call], rounds: int) -> dict[str, list[float]]:
    """The seconds of each call in each round."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(rounds):
        for name, call in calls.items():
            start = time.perf_counter()
            call()
            times[name].append(time.perf_counter() - start)
    return times


def piping(folder: Path, sentences: peers.Words) -> peers.Call:
    tagger, texts = neuraltag.load(folder), [" ".join(words) for words in sentences]
    return lambda: list(tagger.pipe(texts))


def speed(cache: Path, sentences: peers.Words, students: list[Path]) -> None:
    few = sentences[:: len(sentences) // FOR_PIPELINE or 1]
    best = peers.tuned(cache, sentences[::2], few)
    pipeline, encoder = f"pipeline {best['pipeline']}", f"OpenVINO encoder {best['encoder']}"
    calls = {
        pipeline: peers.pipeline(few, *best["pipeline"]),
        encoder: peers.encoder(cache, sentences, *best["encoder"]),
        "neuraltag int8": piping(cache / "int8", sentences),
    } | {student.name: piping(student, sentences) for student in students}
    first = take_turns(calls, 1)
    # Each of OpenVINO's streams compiles kernels for each shape of batch, when it first meets it.
    take_turns({name: call for name, call in calls.items() if name != pipeline}, 2)
    words = {name: sum(map(len, few if name == pipeline else sentences)) for name in calls}
    rates = {
        name: [words[name] / turn for turn in first[name] + turns]
        for name, turns in take_turns(calls, ROUNDS).items()
    }
    warm = {name: statistics.median(turns[1:]) for name, turns in rates.items()}
    print("| System | Words/s | In the first pass | Against the pipeline | Against the encoder |")
    print("|---|---|---|---|---|")
    for name, rate in warm.items():
        ratios = f"{rate / warm[pipeline]:.1f}x | {rate / warm[encoder]:.2f}x"
        print(f"| {name} | {rate:,.0f} | {rates[name][0]:,.0f} | {ratios} |")


def start_up(folder: Path) -> None:
    text = "Mutations in this gene cause breast cancer."
    commands = {
        "neuraltag.load, and one text": [
            "-c",
            f"import neuraltag; neuraltag.load({str(folder)!r})({text!r})",
        ],
        "neuraltag tag --text": ["-m", "neuraltag", "tag", folder, "--text", text],
        "import torch": ["-c", "import torch"],
        "import torch, transformers": ["-c", "import torch, transformers"],
    }
    run = partial(subprocess.run, check=True, capture_output=True)
    calls = {name: partial(run, [sys.executable, *rest]) for name, rest in commands.items()}
    print("| A whole process | Seconds |\n|---|---|")
    for name, turns in take_turns(calls, 1 + ROUNDS).items():
        print(f"| {name} | {statistics.median(turns[1:]):.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="English text with PER, ORG, LOC and MISC tags")
    parser.add_argument("--cache", type=Path, default=Path("runs/export"), help="for the models")
    parser.add_argument("--text", type=Path, help="a tagged file to time on, in place of --data")
    parser.add_argument("--student", type=Path, nargs="+", default=[], help="more models to time")
    parser.add_argument("--start-up", type=Path, help="an exported folder to time from the start")
    parser.add_argument("--prepare", action="store_true", help="fill the cache, and time nothing")
    given = parser.parse_args()
    if given.data:
        everything = [sentence.words for sentence in neuraltag.read(given.text or given.data)]
        sentences = everything[:: len(everything) // SENTENCES or 1][:SENTENCES]
        if not (given.cache / "int8").exists():
            export(peers.MODEL, given.cache / "int8", int8=True, data=given.data)
        peers.quantise(given.cache, sentences)
        facts = Manifest.read(given.cache / "int8").export
        print(f"F1 in float32 {facts['f1_before']:.2%}, in int8 {facts['f1_after']:.2%}\n")
        if not given.prepare:
            speed(given.cache, sentences, given.student)
    if given.start_up:
        start_up(given.start_up)


if __name__ == "__main__":
    main()
