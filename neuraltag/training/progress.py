"""Progress on stderr: a bar on a terminal, and a log line for each epoch."""

import logging
import time
from datetime import timedelta
from typing import Any

from pytorch_lightning import Callback, Trainer
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn

from neuraltag.training.batches import Batch

logger = logging.getLogger(__name__)


class ReportProgress(Callback):
    """Counts words, not batches, which differ tenfold in cost."""

    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        console = Console(stderr=True)
        self._bar = Progress(
            "{task.description}",
            BarColumn(),
            TaskProgressColumn(),
            "{task.fields[pace]}",
            console=console,
            transient=True,
            refresh_per_second=2,
            disable=not (console.is_terminal or console.is_jupyter),
        )
        self._total = module.batches["train"].words * module.plan.epochs
        self._task = self._bar.add_task("", total=self._total, pace="")
        self._words, self._started = 0, time.perf_counter()
        self._bar.start()

    def on_train_batch_end(
        self, trainer: Trainer, module: Any, outputs: Any, batch: Batch, batch_index: int
    ) -> None:
        self._words += batch.words
        self._bar.update(
            self._task, completed=self._words, description=_epoch(trainer), pace=self._pace()
        )

    def on_train_epoch_end(self, trainer: Trainer, module: Any) -> None:
        parts = [f"loss {trainer.callback_metrics['train_loss']:.4f}"]
        if "dev" in module.scores:
            name, value = module.scores["dev"].headline
            parts.append(f"dev {name} {100 * value:.2f}")
        logger.info("%s: %s, %s", _epoch(trainer), ", ".join(parts), self._pace())

    def on_train_end(self, *_: Any) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def on_exception(self, *_: Any) -> None:
        if hasattr(self, "_bar"):
            self.on_train_end()

    def _pace(self) -> str:
        speed = self._words / (time.perf_counter() - self._started)
        left = timedelta(seconds=round((self._total - self._words) / speed))
        return f"{speed:,.0f} words/s, {left} left"


def _epoch(trainer: Trainer) -> str:
    return f"Epoch {trainer.current_epoch + 1}/{trainer.max_epochs}"
