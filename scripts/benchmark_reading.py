"""Reading speed beside NLTK's CoNLL reader and the `conllu` package, and how it scales.

python scripts/benchmark_reading.py peers
python scripts/benchmark_reading.py scaling [FORMAT ...]
"""

import argparse
import gzip
import json
import resource
import shutil
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import median_seconds

from neuraltag import read
from neuraltag.data.corpora import fetch
from neuraltag.data.writing import write

SIZES = [250_000, 2_000_000]  # words, roughly
FORMATS = ["conll", "conllu", "csv", "jsonl", "doccano"]


def unpacked(corpus: str, folder: Path) -> Path:
    """So that no reader is timed on gzip."""
    source = fetch(corpus, "train")
    path = folder / source.stem
    with gzip.open(source) as packed, path.open("wb") as file:
        shutil.copyfileobj(packed, file)
    return path


def compare_with_peers(folder: Path) -> None:
    import conllu
    import nltk
    from nltk.corpus.reader import ConllCorpusReader

    nltk.data.path.append(str(folder))  # it reads only from the folders on this list

    def with_nltk(path: Path) -> list:
        # `sents` and `tagged_sents` are lazy; iter() keeps list() from reading twice for a length.
        return list(
            iter(ConllCorpusReader(str(folder), path.name, ["words", "pos"]).tagged_sents())
        )

    def with_conllu(path: Path) -> list:
        return conllu.parse(path.read_text("utf-8"))

    print("| Corpus | Peer | Its words/s | neuraltag's | Ratio |\n|---|---|--:|--:|--:|")
    for corpus, name, peer in [
        ("ncbi-disease", "NLTK", with_nltk),
        ("wikigold", "NLTK", with_nltk),
        ("ud-english-ewt", "conllu", with_conllu),
        ("ud-czech-cltt", "conllu", with_conllu),
    ]:
        path = unpacked(corpus, folder)
        words = sum(len(sentence.words) for sentence in read(path))
        theirs, ours = median_seconds([lambda f=f, p=path: f(p) for f in (peer, read)], 0.05)
        rates = f"{words / theirs:,.0f} | {words / ours:,.0f} | {theirs / ours:.1f}"
        print(f"| {corpus} | {name} | {rates} |", flush=True)


def sample(format: str, folder: Path) -> tuple[list[str], int]:
    """The lines of NCBI-disease's dev file in a format, and its number of words."""
    sentences, path = read(fetch("ncbi-disease", "dev")), folder / "sample"
    write(sentences, path, format="spans" if format == "doccano" else format)
    lines = path.read_text("utf-8").splitlines(keepends=True)
    if format == "doccano":
        records = map(json.loads, lines)
        lines = [json.dumps({"text": r["text"], "entities": r["spans"]}) + "\n" for r in records]
    return lines, sum(len(sentence.words) for sentence in sentences)


def measure_scaling(formats: list[str], folder: Path) -> None:
    print("| Format | Words | Seconds | µs a word | Peak bytes a word |\n|---|--:|--:|--:|--:|")
    for format in formats:
        lines, words = sample(format, folder)
        for size in SIZES:
            path = folder / "data"
            with path.open("w", encoding="utf-8") as file:
                file.writelines(islice(cycle(lines), len(lines) * -(-size // words)))
            print(f"| {format} ", end="", flush=True)
            subprocess.run([sys.executable, __file__, "one", str(path)], check=True)


def measure_one(path: str) -> None:
    """In a process of its own, whose peak memory is then the reader's."""

    def peak() -> int:
        scale = 1 if sys.platform == "darwin" else 1024
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * scale

    before, start = peak(), time.perf_counter()
    words = sum(len(sentence.words) for sentence in read(path))
    seconds, size = time.perf_counter() - start, peak() - before
    print(f"| {words:,} | {seconds:.2f} | {1e6 * seconds / words:.2f} | {size / words:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["peers", "scaling", "one"])
    parser.add_argument("names", nargs="*", default=FORMATS)
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        if arguments.what == "peers":
            compare_with_peers(Path(folder))
        elif arguments.what == "scaling":
            measure_scaling(arguments.names, Path(folder))
        else:
            measure_one(*arguments.names)


if __name__ == "__main__":
    main()
