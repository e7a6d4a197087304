"""From a benchmark config to trained models and their reports."""

import json
import logging
import re
from typing import Any, NamedTuple

from neuraltag.benchmark import folder, provenance, table
from neuraltag.benchmark.comparison import Comparison, Result, rank
from neuraltag.benchmark.config import BEST, BenchmarkConfig
from neuraltag.benchmark.page import render_page
from neuraltag.benchmark.trial import Trial, find_finished, rehearse, run_trial
from neuraltag.config.schema import Config
from neuraltag.data.splits import Splits, load_splits
from neuraltag.errors import DataError, ModelError, NeuralTagError
from neuraltag.manifest import MANIFEST
from neuraltag.model import choose_device
from neuraltag.training.sources import check_sources

logger = logging.getLogger(__name__)


class Task(NamedTuple):
    """One model's runs, a seed each, and the trials that an earlier benchmark left of them."""

    name: str
    runs: list[Config]
    finished: list[Trial | None]
    fingerprint: str


def run_benchmark(config: BenchmarkConfig) -> Comparison:
    """Check everything, train what is not yet trained, and write the reports."""
    runs = {name: [config.for_training(name, s) for s in config.seeds] for name in config.models}
    splits = load_splits(config.data, seed=0)  # so that other seeds do not move the dev share
    if not splits.test and not splits.dev:
        raise DataError("data: train is too small to spare sentences for scoring. Give data.test.")
    data = provenance.describe_data(config.data, splits)
    tasks = [_checked_task(name, runs[name], data) for name in config.models]
    folder.claim(config.output, config.models)

    results, failures = [], {}
    for task in tasks:
        try:
            results.append(Result(task.name, _trials(task, splits), splits))
        except Exception as error:  # whatever it is, it must not lose the other models
            is_explained = isinstance(error, NeuralTagError | OSError)
            reason = str(error) if is_explained else f"{type(error).__name__}: {error}"
            failures[task.name] = re.sub(r"[\s\0-\x1f\x7f-\x9f]+", " ", reason)
            logger.error("%s failed: %s", task.name, failures[task.name])

    has_spans, split = splits.tagset.has_spans, "test" if splits.test else "dev"
    comparison = Comparison(rank(results), failures, config.seeds, has_spans, split, data)
    _write_reports(config, comparison)
    return comparison


def copy_best(config: BenchmarkConfig, comparison: Comparison) -> None:
    target = config.output / BEST
    if best := next(iter(comparison.results), None):
        folder.copy_model(config.folder_of(best.name, best.kept.seed), target)
    elif (target / MANIFEST).exists():  # an earlier run's winner would pass for this one's
        for path in folder.model_files(target):
            path.unlink(missing_ok=True)


def _checked_task(name: str, runs: list[Config], data: dict[str, Any]) -> Task:
    choose_device(runs[0].training.device)
    fingerprint = provenance.fingerprint(runs[0], data)
    finished = [find_finished(run, fingerprint) for run in runs]
    try:
        if not all(finished):
            check_sources(runs[0])
    except ModelError as error:
        raise ModelError(f"models.{name}.{error} To leave it out, add: models.{name}=") from None
    return Task(name, runs, finished, fingerprint)


def _trials(task: Task, splits: Splits) -> list[Trial]:
    trials, is_warm = [], False
    for run, trial in zip(task.runs, task.finished, strict=True):
        state = "already trained" if trial else "training"
        logger.info("%s, seed %d: %s", task.name, run.training.seed, state)
        if not trial and not is_warm:
            rehearse(splits, run)
            is_warm = True
        trials.append(trial or run_trial(splits, run, task.fingerprint))
    return trials


def _write_reports(config: BenchmarkConfig, comparison: Comparison) -> None:
    setting = {
        "verdict": table.verdict(comparison),
        "config": config.model_dump(),
        "versions": provenance.describe_software(),
        "hardware": provenance.describe_hardware(),
    }
    record = json.dumps(setting | comparison.to_dict(), indent=2, default=str)
    folder.write_atomically(config.output / folder.RESULTS, record + "\n")
    folder.write_atomically(config.output / folder.MARKDOWN, table.markdown(comparison))
    folder.write_atomically(config.output / folder.PAGE, render_page(comparison, setting))
