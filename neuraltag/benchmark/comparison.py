"""From each model's trials to its figures, and to its standing against the best."""

from dataclasses import dataclass
from statistics import mean, median, stdev
from typing import Any

import numpy as np

from neuraltag.benchmark.answers import find_mistakes, judge, matches_by, span_texts
from neuraltag.benchmark.statistics import bootstrap_interval, holm, permutation_test, seed_scores
from neuraltag.benchmark.trial import Trial
from neuraltag.data.splits import Splits
from neuraltag.metrics import Matches, Scores


class Result:
    """A model's figures. Scores are means over its seeds, and costs are medians."""

    def __init__(self, name: str, trials: list[Trial], splits: Splits) -> None:
        self.name, self.trials = name, trials
        self.kept = max(trials, key=lambda trial: trial.dev_score or 0)  # never chosen on test
        self.p_value: float | None = None  # against the best model, corrected

        self.scores = [Scores.over(splits.tagset) for _ in trials]
        answers = []  # for each seed, for each sentence
        for trial, scores in zip(trials, self.scores, strict=True):
            pairs = zip(splits.test or splits.dev, trial.predictions, strict=True)
            answers.append([judge(sentence, tags, scores) for sentence, tags in pairs])

        self.counts = np.stack([[a.counts() for a in seed] for seed in answers], 1, dtype=float)
        by_seed = seed_scores(self.counts).tolist()
        self.score: float = mean(by_seed)
        self.spread: float | None = stdev(by_seed) if len(trials) > 1 else None
        on_dev = [trial.dev_score for trial in trials if trial.dev_score is not None]
        self.dev_score = mean(on_dev) if on_dev else None
        self.interval = bootstrap_interval(self.counts)

        in_train = span_texts(splits.train, splits.tagset)
        by_novelty = _mean_f1([matches_by(lambda text, _: text in in_train, a) for a in answers])
        self.seen, self.unseen = by_novelty.get(True), by_novelty.get(False)
        self.per_type = _mean_f1([matches_by(lambda _, label: label, a) for a in answers])
        self.mistakes = find_mistakes(answers[trials.index(self.kept)])

        self.train_seconds = median(trial.train_seconds for trial in trials)
        self.words_per_second = median(trial.words_per_second for trial in trials)
        self.size_bytes = median(trial.size_bytes for trial in trials)

    def to_dict(self) -> dict[str, Any]:
        names = [
            "score",
            "spread",
            "interval",
            "p_value",
            "dev_score",
            "seen",
            "unseen",
            "per_type",
        ]
        costs = ["train_seconds", "words_per_second", "size_bytes"]
        return {name: getattr(self, name) for name in names + costs} | {
            "best_seed": self.kept.seed,
            "confusions": [
                confusion._asdict() | {"count": len(mistakes)}
                for confusion, mistakes in self.mistakes.items()
            ],
            "runs": [
                trial.model_dump(exclude={"predictions"}) | {"scores": scores.to_dict()}
                for trial, scores in zip(self.trials, self.scores, strict=True)
            ],
        }


@dataclass(frozen=True)
class Comparison:
    results: list[Result]  # the best first
    failures: dict[str, str]  # why, by the model's name
    seeds: list[int]
    has_spans: bool
    split: str  # that was scored
    data: dict[str, dict[str, Any]]  # each split's source, size and hash

    @property
    def metric(self) -> str:
        return "F1" if self.has_spans else "Accuracy"

    def to_dict(self) -> dict[str, Any]:
        models = {result.name: result.to_dict() for result in self.results}
        return {
            "metric": self.metric.lower(),
            "split": self.split,
            "best": self.results[0].name if self.results else None,
            "data": self.data,
            "models": models | {name: {"error": why} for name, why in self.failures.items()},
        }


def rank(results: list[Result]) -> list[Result]:
    """The best first, and each of the others tested against it."""
    ranked = sorted(results, key=lambda result: -result.score)
    p_values = holm([permutation_test(ranked[0].counts, other.counts) for other in ranked[1:]])
    for other, p_value in zip(ranked[1:], p_values, strict=True):
        other.p_value = p_value
    return ranked


def _mean_f1(seeds: list[dict[Any, Matches]]) -> dict[Any, dict[str, float]]:
    """The score and the support of each group that has gold spans, the largest first."""
    supports = sorted((-matches.support, group) for group, matches in seeds[0].items())
    return {
        group: {
            "score": mean(seed[group].f1 if group in seed else 0.0 for seed in seeds),
            "support": seeds[0][group].support,
        }
        for _, group in supports
        if seeds[0][group].support
    }
