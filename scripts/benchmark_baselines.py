"""Time the HMM and the feature CRF against NLTK's TnT and CRFsuite, in one warm process.

Each side goes from a training file to a saved model, and from words to tags, features included.
Both read with neuraltag, and learn from the same sentences. Prints Markdown.
"""

import argparse
import gc
import pickle
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import corpora
import pycrfsuite
from nltk.tag.tnt import TnT
from reporting import print_table
from timing import median_seconds

import neuraltag
from neuraltag.config.data import DataConfig
from neuraltag.data.splits import load_splits
from neuraltag.metrics import Scores

Tag = Callable[[list[list[str]]], list[list[str]]]
Data = dict[str, str]


class Ours:
    def __init__(self, kind: str) -> None:
        self.kind = kind

    def train(self, data: Data, path: Path) -> None:
        neuraltag.train(
            {"data": data, "model": {"type": self.kind}, "output": path}, overwrite=True
        )

    def load(self, path: Path) -> Tag:
        return neuraltag.load(path, device="cpu").tag


class CRFsuite:
    def __init__(self, algorithm: str, **settings: float) -> None:
        self.algorithm, self.settings = algorithm, settings

    def train(self, data: Data, path: Path) -> None:
        trainer = pycrfsuite.Trainer(self.algorithm, self.settings, verbose=False)
        for sentence in load_splits(DataConfig(**data), 0).train:
            trainer.append(features(sentence.words), sentence.tags)
        trainer.train(str(path))

    def load(self, path: Path) -> Tag:
        tagger = pycrfsuite.Tagger()
        tagger.open(str(path))
        return lambda sentences: [tagger.tag(features(words)) for words in sentences]


class NLTK:
    def train(self, data: Data, path: Path) -> None:
        tagger, sentences = TnT(), load_splits(DataConfig(**data), 0).train
        tagger.train([list(zip(s.words, s.tags, strict=True)) for s in sentences])
        path.write_bytes(pickle.dumps(tagger))

    def load(self, path: Path) -> Tag:
        tagger = pickle.loads(path.read_bytes())
        return lambda sentences: [[tag for _, tag in tagger.tag(words)] for words in sentences]


SYSTEMS: dict[str, Ours | CRFsuite | NLTK] = {
    "neuraltag features": Ours("features"),
    "CRFsuite L-BFGS": CRFsuite("lbfgs", c1=0.1, c2=0.1, max_iterations=100),
    "CRFsuite passive-aggressive": CRFsuite("pa", max_iterations=10),
    "CRFsuite averaged perceptron": CRFsuite("ap", max_iterations=10),
    "neuraltag hmm": Ours("hmm"),
    "NLTK TnT": NLTK(),
}
_CLASSES = str.maketrans(
    {
        c: "X" if c.isupper() else "x" if c.islower() else "d"
        for c in map(chr, range(592))
        if c.isalnum()
    }
)
_RUN = re.compile(r"(.)\1+")


def features(words: list[str]) -> list[list[str]]:
    """The usual features for CRFsuite, in the form that it takes quickest."""
    low = ["<s>", "<s>", *map(str.lower, words), "</s>", "</s>"]
    shapes = ["<s>", "<s>", *(_RUN.sub(r"\1", w.translate(_CLASSES)) for w in words), "</s>"]
    return [
        [
            *("bias", "w=" + w, "h=" + shapes[i], "p1=" + w[:1], "p2=" + w[:2], "p3=" + w[:3]),
            *("s1=" + w[-1:], "s2=" + w[-2:], "s3=" + w[-3:], "s4=" + w[-4:]),
            *("-2=" + low[i - 2], "-1=" + low[i - 1], "+1=" + low[i + 1], "+2=" + low[i + 2]),
            *("-h=" + shapes[i - 1], "+h=" + shapes[i + 1]),
            *("-s=" + low[i - 1][-3:], "+s=" + low[i + 1][-3:]),
        ]
        for i, w in enumerate(low[2:-2], 2)
    ]


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    gc.collect()
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def training_seconds(name: str, data: Data, path: Path) -> float:
    system = SYSTEMS[name]
    system.train({"corpus": "sample"}, path)  # to load the code of both steps
    system.load(path)([["Oslo", "Zork"]])
    seconds: list[float] = []
    while len(seconds) < 3 and sum(seconds) < 8:
        seconds.append(timed(partial(system.train, data, path))[0])
    return statistics.median(seconds)


def first_pass(tag: Tag, test: list[neuraltag.Sentence]) -> tuple[float, float]:
    """The score, and the seconds."""
    seconds, predicted = timed(partial(tag, [sentence.words for sentence in test]))
    scores = Scores(has_spans=any("O" in sentence.tags for sentence in test))
    for sentence, tags in zip(test, predicted, strict=True):
        scores.add(sentence.tags, tags)
    return scores.headline[1], seconds


class Result(NamedTuple):
    score: float
    training: float  # seconds
    first_pass: float  # words a second
    tagging: float


def measure(files: Data) -> dict[str, Result]:
    test, found, passes = neuraltag.read(files.pop("test")), [], []
    words = [sentence.words for sentence in test]
    count = sum(map(len, words))
    for name, system in SYSTEMS.items():
        with tempfile.TemporaryDirectory() as folder:
            seconds = training_seconds(name, files, model := Path(folder, "model"))
            score, first = first_pass(tag := system.load(model), test)
        passes.append(partial(tag, words))
        found.append((score, seconds, count / first))
    later = zip(SYSTEMS, found, median_seconds(passes, 0.2), strict=True)
    return {name: Result(*own, count / seconds) for name, own, seconds in later}


def ratios(results: dict[str, Result]) -> dict[str, float]:
    ours, theirs = results["neuraltag features"], [r for n, r in results.items() if "CRFs" in n]
    return {
        "Feature CRF training, against L-BFGS": results["CRFsuite L-BFGS"].training / ours.training,
        "The same, against the quickest trainer": min(r.training for r in theirs) / ours.training,
        "Feature CRF tagging": ours.tagging / max(r.tagging for r in theirs),
        "HMM tagging, against TnT": results["neuraltag hmm"].tagging / results["NLTK TnT"].tagging,
    }


def cells(result: Result) -> list[str]:
    rates = (f"{round(rate, -3):,.0f}" for rate in (result.first_pass, result.tagging))
    return [f"{100 * result.score:.2f}", f"{result.training:.2f}", *rates]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", help=corpora.HELP)
    results = {Path(c).name: measure(corpora.files(c)) for c in parser.parse_args().corpora}
    columns = list(map(ratios, results.values()))
    rows = {name: [column[name] for column in columns] for name in columns[0]}
    print_table(
        ["How many times as fast", *results, "Geometric mean"],
        (
            [name, *(f"{ratio:.1f}x" for ratio in [*row, statistics.geometric_mean(row)])]
            for name, row in rows.items()
        ),
    )
    print_table(
        ["Corpus", "System", "Score", "Training, s", "First pass, words/s", "Tagging, words/s"],
        (
            ["" if place else corpus, name, *cells(result)]
            for corpus, own in results.items()
            for place, (name, result) in enumerate(own.items())
        ),
    )


if __name__ == "__main__":
    main()
