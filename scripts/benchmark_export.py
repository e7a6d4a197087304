"""Time exported models against the transformers pipeline and an OpenVINO int8 encoder.

Ours goes from texts to entities with probabilities, as the pipeline does. The encoder is given
pieces and gives scores. All take turns in one process, and each round is on text that is new to
them: OpenVINO compiles kernels for each shape of batch, so the same text again would be quicker.
Prints Markdown.
"""

import argparse
import random
import statistics
import time
from pathlib import Path

import export_peers as peers
from reporting import print_table

import neuraltag

SENTENCES, FOR_PIPELINE, ROUNDS = 400, 40, 4  # the first round is not counted


def rates(cache: Path, sentences: peers.Words, others: list[Path]) -> dict[str, float]:
    """Words a second, as the median of the rounds."""
    best = peers.tuned(cache, sentences[: SENTENCES // 2], sentences[:FOR_PIPELINE])
    systems = {
        "neuraltag in int8": piping(cache / "int8"),
        "OpenVINO encoder alone": peers.encoder(cache, *best["encoder"]),
        "Pipeline": peers.pipeline(*best["pipeline"]),
    } | {folder.name: piping(folder) for folder in others}
    found: dict[str, list[float]] = {name: [] for name in systems}
    for number in range(ROUNDS):
        for name, prepare in systems.items():
            own = sentences[number::ROUNDS][: FOR_PIPELINE if name == "Pipeline" else SENTENCES]
            call, start = prepare(own), time.perf_counter()
            call()
            found[name].append(sum(map(len, own)) / (time.perf_counter() - start))
    return {name: statistics.median(own[1:]) for name, own in found.items()}


def piping(folder: Path) -> peers.System:
    tagger = neuraltag.load(folder)
    return lambda sentences: lambda: list(tagger.pipe(map(" ".join, sentences)))


def shuffled(path: Path) -> peers.Words:
    sentences = [sentence.words for sentence in neuraltag.read(path)]
    return random.Random(0).sample(sentences, len(sentences))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="English text with PER, ORG, LOC and MISC tags")
    parser.add_argument("texts", type=Path, nargs="*", help="more annotated files to time on")
    parser.add_argument("--also", type=Path, nargs="+", default=[], help="more models to time")
    parser.add_argument("--cache", type=Path, default=Path("runs/export"), help="for the models")
    given = parser.parse_args()
    if not (given.cache / "int8").exists():
        facts = neuraltag.export(peers.MODEL, given.cache / "int8", int8=True, data=given.data)
        print(f"F1 in float32 {facts['f1_before']:.2%}, in int8 {facts['f1_after']:.2%}\n")
    peers.quantise(given.cache, shuffled(given.data))
    paths = [given.data, *given.texts]
    columns = [rates(given.cache, shuffled(path), given.also) for path in paths]
    ours = [column["neuraltag in int8"] for column in columns]
    rows = (
        [
            name,
            *(f"{c[name]:,.0f} ({o / c[name]:.2f}x)" for c, o in zip(columns, ours, strict=True)),
        ]
        for name in columns[0]
    )
    print_table(["System", *(path.name for path in paths)], rows)


if __name__ == "__main__":
    main()
