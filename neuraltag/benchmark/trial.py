"""One model with one seed: trained, timed, and recorded beside its folder."""

import csv
import gc
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar, cast

from numba.core.event import install_timer
from pydantic import BaseModel, Field

from neuraltag.benchmark.folder import model_files, write_atomically
from neuraltag.config.schema import Config
from neuraltag.data.splits import Splits
from neuraltag.errors import DataError
from neuraltag.model import choose_device
from neuraltag.tags import find_spans, to_tags
from neuraltag.training.fingerprint import digest
from neuraltag.training.run import run_on

WARM_UP = 64  # sentences

Value = TypeVar("Value")
Curve = list[tuple[float, float]]  # (epoch from 1, value)


class Trial(BaseModel):
    """What `NAME/seed-N.json` holds."""

    fingerprint: str
    model_sha256: str
    seed: int
    device: str
    dev_score: float | None
    train_seconds: float
    words_per_second: float
    size_bytes: int
    curves: dict[str, Curve]
    predictions: list[list[str]] = Field(repr=False)  # on test, or for want of it on dev


def find_finished(config: Config, fingerprint: str) -> Trial | None:
    """An earlier trial of the same settings and data, if its model is as it was left."""
    folder = cast(Path, config.output)
    with suppress(OSError, ValueError, KeyError, DataError):  # missing or damaged
        trial = Trial.model_validate_json(folder.with_suffix(".json").read_bytes())
        if trial.fingerprint == fingerprint and trial.model_sha256 == digest(model_files(folder)):
            return trial
    return None


def rehearse(splits: Splits, config: Config) -> None:
    """Train on a few sentences, so that no trial pays for imports, downloads or a GPU's start."""
    few = replace(
        splits, train=splits.train[:WARM_UP], dev=splits.dev[:WARM_UP], test=[], unlabelled=[]
    )
    training = config.training.model_copy(update={"epochs": 1})
    logging.disable(logging.WARNING)
    try:
        with suppress(Exception):  # a fault that is not due to the few sentences will come again
            run_on(few, config.model_copy(update={"training": training, "output": None}))
    finally:
        logging.disable(logging.NOTSET)


def run_trial(splits: Splits, config: Config, fingerprint: str) -> Trial:
    folder, scored = cast(Path, config.output), splits.test or splits.dev
    without_test = replace(splits, test=[])  # scoring it is no part of the training time
    # A resumed run would have no training time to report, so a trial takes no checkpoints.
    train = partial(run_on, without_test, config, overwrite=True, checkpoints=False)
    (tagger, scores), train_seconds = _timed(train)
    tagger.tag(splits.train[:WARM_UP])
    predictions, tag_seconds = _timed(lambda: tagger.tag(scored))
    if others := {*tagger.tagset.labels} - {*splits.tagset.labels}:
        # A model that was trained further also knows labels of which this data says nothing.
        predictions = [
            to_tags([span for span in find_spans(tags) if span.label not in others], len(tags))
            for tags in predictions
        ]
    files = model_files(folder)
    trial = Trial(
        fingerprint=fingerprint,
        model_sha256=digest(files),
        seed=config.training.seed,
        device=choose_device(config.training.device).type,
        dev_score=scores["dev"].headline[1] if "dev" in scores else None,
        train_seconds=train_seconds,
        words_per_second=sum(map(len, predictions)) / tag_seconds,
        size_bytes=sum(path.stat().st_size for path in files),
        curves=read_curves(folder / "metrics.csv"),
        predictions=predictions,
    )
    write_atomically(folder.with_suffix(".json"), trial.model_dump_json())
    return trial


def read_curves(path: Path) -> dict[str, Curve]:
    rows = list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []
    curves = {
        name: [(float(row["epoch"]), float(row[name])) for row in rows if row.get(name)]
        for name in ("dev_f1", "dev_accuracy", "train_loss")
    }
    return {"dev_score": curves["dev_f1"] or curves["dev_accuracy"], "loss": curves["train_loss"]}


def _timed(work: Callable[[], Value]) -> tuple[Value, float]:
    """A result, and its seconds less those in which Numba compiled or loaded kernels."""
    gc.collect()  # or else one model might pay for another's garbage
    compiling: list[float] = []
    with install_timer("numba:compiler_lock", compiling.append):
        started = time.perf_counter()
        result = work()
        seconds = time.perf_counter() - started
    return result, seconds - sum(compiling)
