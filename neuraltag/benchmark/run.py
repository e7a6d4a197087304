"""From a benchmark config to trained models and their reports."""

import json
import logging
import re

from neuraltag.benchmark import folder, provenance, table
from neuraltag.benchmark.comparison import Comparison, Result, rank
from neuraltag.benchmark.config import BEST, BenchmarkConfig
from neuraltag.benchmark.page import render_page
from neuraltag.benchmark.trial import Trial, find_finished, rehearse, run_trial
from neuraltag.config.schema import Config
from neuraltag.data.splits import Splits, load_splits
from neuraltag.errors import DataError, NeuralTagError
from neuraltag.manifest import MANIFEST
from neuraltag.model import choose_device

logger = logging.getLogger(__name__)


def run_benchmark(config: BenchmarkConfig) -> Comparison:
    """Check everything, train what is not yet trained, and write the reports."""
    plans = {name: [config.for_training(name, s) for s in config.seeds] for name in config.models}
    for first, *_ in plans.values():
        choose_device(first.training.device)
    splits = load_splits(config.data, seed=0)  # so that other seeds do not move the dev share
    if not splits.test and not splits.dev:
        raise DataError("data: train is too small to spare sentences for scoring. Give data.test.")
    data = provenance.describe_data(splits)
    fingerprints = {name: provenance.fingerprint(runs[0], data) for name, runs in plans.items()}
    folder.claim(config.output, config.models)

    results, failures = [], {}
    for name, runs in plans.items():
        try:
            results.append(Result(name, _trials(name, splits, runs, fingerprints[name]), splits))
        except Exception as error:  # whatever it is, it must not lose the other models
            is_explained = isinstance(error, NeuralTagError | OSError)
            reason = str(error) if is_explained else f"{type(error).__name__}: {error}"
            failures[name] = re.sub(r"[\s\0-\x1f\x7f-\x9f]+", " ", reason)
            logger.error("%s failed: %s", name, failures[name])

    split = "test" if splits.test else "dev"
    has_spans = splits.tagset.has_spans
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


def _trials(name: str, splits: Splits, runs: list[Config], fingerprint: str) -> list[Trial]:
    trials, is_warm = [], False
    for run in runs:
        trial = find_finished(run, fingerprint)
        logger.info("%s, seed %d: %s", name, run.training.seed, "kept" if trial else "training")
        if not trial and not is_warm:
            rehearse(splits, run)
            is_warm = True
        trials.append(trial or run_trial(splits, run, fingerprint))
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
