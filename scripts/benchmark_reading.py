"""Reading speed beside NLTK and the `conllu` package, and how it scales. Prints Markdown.

python scripts/benchmark_reading.py peers
python scripts/benchmark_reading.py scaling
"""

import argparse
import gzip
import json
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from reporting import print_table
from timing import median_seconds

from neuraltag import read
from neuraltag.data.corpora import fetch
from neuraltag.data.writing import write

SIZES = [250_000, 2_000_000]  # words, roughly
FORMATS = {
    "conll": "CoNLL",
    "conllu": "CoNLL-U",
    "csv": "CSV",
    "jsonl": "JSON Lines, tokens and tags",
    "spans": "JSON Lines, texts and spans",
}


def unpacked(corpus: str, folder: Path) -> Path:
    """So that no reader is timed on gzip."""
    source = fetch(corpus, "train")
    path = folder / source.stem
    path.write_bytes(gzip.decompress(source.read_bytes()))
    return path


def beside_peers(folder: Path) -> Iterator[list[str]]:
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

    for corpus, name, peer in [
        ("ncbi-disease", "NLTK's `ConllCorpusReader`", with_nltk),
        ("wikigold", "NLTK's `ConllCorpusReader`", with_nltk),
        ("ud-english-ewt", "`conllu`", with_conllu),
        ("ud-czech-cltt", "`conllu`", with_conllu),
    ]:
        path = unpacked(corpus, folder)
        words = sum(len(sentence.words) for sentence in read(path))
        theirs, ours = median_seconds([lambda f=f, p=path: f(p) for f in (peer, read)], 0.05)
        rates = (f"{round(words / seconds, -3):,.0f}" for seconds in (theirs, ours))
        yield [f"`{corpus}`", name, *rates, f"{theirs / ours:.1f}"]


def sample(format: str, folder: Path) -> tuple[str, int]:
    """NCBI-disease's dev file in a format, and its number of words."""
    sentences, path = read(fetch("ncbi-disease", "dev")), folder / "sample"
    write(sentences, path, format=format, overwrite=True)
    text = path.read_text("utf-8")
    if format == "spans":  # as doccano has them, with no tokens
        records = map(json.loads, text.splitlines())
        text = "".join(json.dumps({"text": r["text"], "label": r["spans"]}) + "\n" for r in records)
    return text, sum(len(sentence.words) for sentence in sentences)


def scaling(folder: Path) -> Iterator[list[str]]:
    for format, name in FORMATS.items():
        text, words = sample(format, folder)
        figures = []
        for size in SIZES:
            with (folder / "data").open("w", encoding="utf-8") as file:
                file.writelines([text] * round(size / words))
            command = [sys.executable, __file__, "one", file.name]
            figures.append(subprocess.check_output(command, text=True).split())
        yield [name, *(speed for speed, _ in figures), f"{figures[-1][1]} MB"]


def measure_one(path: str) -> None:
    """In a process of its own, whose peak memory is then the reader's."""
    start = time.perf_counter()
    words = sum(len(sentence.words) for sentence in read(path))
    seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{1e6 * seconds / words:.1f} {round(megabytes, -1):,.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["peers", "scaling", "one"])
    parser.add_argument("file", nargs="?", help="for `one`, which `scaling` runs")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        if arguments.what == "peers":
            headings = ["Corpus", "Peer", "Its words/s", "neuraltag's", "Ratio"]
            print_table(headings, beside_peers(Path(folder)))
        elif arguments.what == "scaling":
            speeds = [f"µs a word, of {size:,}" for size in SIZES]
            print_table(
                ["Format", *speeds, f"Peak memory for {SIZES[-1]:,}"], scaling(Path(folder))
            )
        else:
            measure_one(arguments.file)


if __name__ == "__main__":
    main()
