"""How well `neuraltag check --model` finds wrong labels that were put into a dev set on purpose.

    python scripts/benchmark_check.py scores DEV_FILE MODEL   # ways to rank, with one model
    python scripts/benchmark_check.py corpora [NAME ...]      # check's way, with feature CRFs

A twentieth of the entities are dropped, given another type, or made a word longer or shorter. The
corpus's own mistakes count as false alarms, so the figures are lower bounds. Prints Markdown.
"""

import argparse
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np
from reporting import print_table

import neuraltag
from neuraltag import Sentence, Tagger
from neuraltag.audit.doubts import rank_doubts
from neuraltag.chain.loss import path_scores
from neuraltag.chain.posterior import Posterior
from neuraltag.chain.scores import Array, Transitions
from neuraltag.data.corpora import fetch
from neuraltag.features.base import Inputs, pad, word_mask
from neuraltag.tags import Span, find_spans

SHARE, SEEDS = 0.05, 20
CORPORA = ["ncbi-disease", "snips", "uner-chinese-gsdsimp", "wnut17"]
FIGURES = ["Precision at 10", "Precision at k", "Average precision"]


def corrupt(dev: Sequence[Sentence], labels: list[str], rng: random.Random) -> list[Sentence]:
    copies = [replace(sentence, tags=list(sentence.tags)) for sentence in dev]
    entities = [(s.tags, span) for s in copies for span in find_spans(s.tags)]
    for tags, (start, end, label) in rng.sample(entities, round(SHARE * len(entities))):
        tags[start:end] = ["O"] * (end - start)
        edges = [(start - 1, end), (start + 1, end), (start, end - 1), (start, end + 1)]
        free = [(a, b) for a, b in edges if 0 <= a < b <= len(tags) and set(tags[a:b]) == {"O"}]
        moved = [Span(a, b, label) for a, b in free]
        retyped = [Span(start, end, other) for other in labels if other != label]
        kind = rng.choice([kind for kind in (moved, retyped) if kind] + [[]])
        if kind:
            start, end, label = rng.choice(kind)
            tags[start:end] = [f"B-{label}"] + [f"I-{label}"] * (end - start - 1)
    return copies


def rankings(tagger: Tagger, sentences: Sequence[Sentence]) -> Iterator[tuple[str, Array]]:
    """For each score, the sentences from the most doubtful down."""
    places = {id(sentence): index for index, sentence in enumerate(sentences)}
    doubted = [places[id(doubt.sentence)] for doubt in rank_doubts(tagger, sentences)]
    yield (
        "Least likely tag, as in `check`",
        np.array([*dict.fromkeys([*doubted, *places.values()])]),
    )

    scores: dict[str, Array] = defaultdict(lambda: np.zeros(len(sentences)))
    temperature = tagger.manifest.temperature
    moves = Transitions(*(part / temperature for part in tagger.transitions))
    for indices, decoded in tagger.decode(sentences):
        batch = [sentences[index] for index in indices]
        mask = word_mask(batch)
        emissions = tagger.emit(tagger.featurizer(batch), mask) / temperature
        posterior = Posterior(emissions, mask, moves)
        given, best = (
            pad([i for tags in rows for i in tagger.tagset.encode(tags)], mask)
            for rows in ([sentence.tags for sentence in batch], decoded.tags)
        )
        score, top = (path_scores(path, emissions, mask, *moves) for path in (given, best))
        shares = np.take_along_axis(posterior.marginals, given.clip(0)[..., None], 2)[..., 0]
        scores["Probability of the path"][indices] = score - posterior.log_z
        scores["The same, for each word"][indices] = (score - posterior.log_z) / mask.sum(1)
        scores["Gap to the best path"][indices] = score - top
        scores["Product of the tags' marginals"][indices] = np.log(shares + ~mask + 1e-30).sum(1)
    yield from ((name, np.argsort(values, kind="stable")) for name, values in scores.items())


def remembering(tagger: Tagger) -> Tagger:
    """Only the tags change between seeds, so the encoder need run only once."""
    seen: dict[bytes, Array] = {}

    def emit(inputs: Inputs, mask: Array) -> Array:
        key = b"".join(array.tobytes() for array in inputs.values())
        if key not in seen:
            seen[key] = tagger.emit(inputs, mask)
        return seen[key]

    return replace(tagger, emit=emit)


def measure(tagger: Tagger, dev: list[Sentence], ways: int | None = None) -> list[list[str]]:
    """A row of figures for each of the first so many rankings, and then one for chance."""
    tagger, figures, chances = remembering(tagger), defaultdict(list), []
    for seed in range(SEEDS):
        corrupted = corrupt(dev, tagger.tagset.labels, random.Random(seed))
        is_wrong = np.array([a.tags != b.tags for a, b in zip(dev, corrupted, strict=True)])
        chances.append([is_wrong.mean()] * len(FIGURES))
        for name, order in islice(rankings(tagger, corrupted), ways):
            hits = is_wrong[order]
            precision = hits.cumsum() / np.arange(1, len(hits) + 1)
            figures[name].append([precision[9], precision[hits.sum() - 1], precision[hits].mean()])
    figures["Chance"] = chances
    return [[name, *(f"{x:.2f}" for x in np.mean(rows, 0))] for name, rows in figures.items()]


def measure_corpus(name: str) -> list[str]:
    tagger = neuraltag.train({"data": {"corpus": name}, "model": {"type": "features"}})
    (_, *figures), (_, chance, *_) = measure(tagger, neuraltag.read(fetch(name, "dev")), ways=1)
    return [f"`{name}`", *figures, chance]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["scores", "corpora"])
    parser.add_argument("names", nargs="*", default=CORPORA)
    arguments = parser.parse_args()
    if arguments.table == "scores":
        path, model = arguments.names
        print_table(["Score", *FIGURES], measure(neuraltag.load(model), neuraltag.read(path)))
    else:
        print_table(["Corpus", *FIGURES, "Chance"], map(measure_corpus, arguments.names))
