"""Progress: a bar, or without a terminal a line now and then; and each epoch's line and CSV row."""

import logging
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any

from pytorch_lightning import Callback
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn

from neuraltag.training.module import TaggingModule

FIRST_LINE, BETWEEN_LINES = 30, 300  # seconds

logger = logging.getLogger(__name__)


class ReportProgress(Callback):
    """Counts words, not steps, which differ tenfold in cost."""

    def __init__(self, module: TaggingModule, folder: Path | None) -> None:
        self._module, self._folder = module, folder
        self._total = module.batches["train"].words * module.plan.epochs
        console = Console(stderr=True)
        self._bar = Progress(
            "{task.description}",
            BarColumn(20),  # on a full line, the echo of Ctrl-C would wrap and strand the bar
            TaskProgressColumn(),
            "{task.fields[pace]}",
            console=console,
            transient=True,
            refresh_per_second=2,
            disable=not (console.is_terminal or console.is_jupyter),
        )
        self._task = self._bar.add_task("", total=self._total, pace="")

    def on_train_start(self, *_: Any) -> None:
        self._reported, self._words_before = self._module.epoch, self._words()
        self._started = time.perf_counter()
        self._next_line = self._started + FIRST_LINE
        self._bar.start()

    def on_train_epoch_start(self, *_: Any) -> None:
        self._report_last_epoch()

    def on_train_batch_end(self, *_: Any) -> None:
        epoch = self._name(self._module.epoch + 1)
        self._bar.update(self._task, completed=self._words(), description=epoch, pace=self._pace())
        if self._bar.disable and time.perf_counter() > self._next_line:
            self._log(f"{epoch}: {self._words() / self._total:.0%} of the run")

    def on_train_end(self, *_: Any) -> None:
        self._report_last_epoch()
        self._bar.stop()

    def on_exception(self, *_: Any) -> None:
        self._bar.stop()

    def _report_last_epoch(self) -> None:
        history, epoch = self._module.history, self._module.epoch
        if self._folder and history.rows:
            with suppress(OSError):  # a full disk is reported by whatever matters more
                history.write(self._folder)
        if epoch > self._reported:
            self._log(f"{self._name(epoch)}: {history.summary}")

    def _log(self, state: str) -> None:
        logger.info("%s, %s", state, self._pace())
        self._next_line = time.perf_counter() + BETWEEN_LINES

    def _name(self, epoch: int) -> str:
        return f"Epoch {epoch}/{self._module.plan.epochs}"

    def _words(self) -> int:
        module = self._module
        return module.epoch * module.batches["train"].words + module.position.words

    def _pace(self) -> str:
        speed = (self._words() - self._words_before) / (time.perf_counter() - self._started)
        left = round((self._total - self._words()) / speed) if speed else 0
        return f"{speed:,.0f} words/s" + f", {timedelta(seconds=left)} left" * (left > 0)
