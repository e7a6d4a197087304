"""Time the HMM and the feature CRF against NLTK's TnT and CRFsuite, in one warm process.

Each side goes from a training file to a saved model, and from words to tags, features included.
Both read with neuraltag, and learn from the same sentences. Prints Markdown.
"""

import argparse
import gc
import pickle
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pycrfsuite
from nltk.tag.tnt import TnT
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


def whole_process(*arguments: Any) -> str:
    command = [sys.executable, "-m", "neuraltag", *map(str, arguments)]
    run = partial(subprocess.run, command, check=True, capture_output=True)
    return f"{min(timed(run)[0] for _ in range(2)):.1f}"  # the first may compile kernels


def rate(words: int, seconds: float) -> str:
    return f"{round(words / seconds, -3):,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--dev", type=Path, help="left out, both sides hold out a tenth of train")
    parser.add_argument("--systems", nargs="+", default=[*SYSTEMS], choices=SYSTEMS)
    options = parser.parse_args()
    data = {name: str(path.resolve()) for name in ("train", "dev") if (path := vars(options)[name])}

    test, rows, passes = neuraltag.read(options.test), [], []
    words = [sentence.words for sentence in test]
    count = sum(map(len, words))
    for name in options.systems:
        with tempfile.TemporaryDirectory() as folder:
            model, config, whole = Path(folder, "model"), Path(folder, "config.yaml"), ["", ""]
            seconds, tag = training_seconds(name, data, model), SYSTEMS[name].load(model)
            score, first = first_pass(tag, test)
            if isinstance(system := SYSTEMS[name], Ours):
                config.write_text(f"data: {data}\nmodel: {{type: {system.kind}}}\noutput: model\n")
                whole = [
                    whole_process("train", config, "--overwrite"),
                    whole_process("tag", model, options.test, "--input=conll", "--format=conll"),
                ]
        passes.append(partial(tag, words))
        rows.append([name, f"{100 * score:.2f}", f"{seconds:.2f}", *whole, rate(count, first)])

    print("| System | Score | Training, s | `train`, s | `tag`, s |", end=" ")
    print("First pass, words/s | Tagging, words/s |\n" + "|---" * 7 + "|")
    for row, seconds in zip(rows, median_seconds(passes, 0.2), strict=True):
        print("|", " | ".join([*row, rate(count, seconds)]), "|")


if __name__ == "__main__":
    main()
