"""Saving a run's state between steps, on a signal and every so often, and going on from it."""

import logging
import time
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback

from neuraltag.errors import ModelError
from neuraltag.staging import replacing
from neuraltag.training.history import History
from neuraltag.training.module import Position, TaggingModule
from neuraltag.training.signals import Signals, Stopped
from neuraltag.training.workspace import Workspace

SHORTEST_GAP, LONGEST_GAP = 5, 600  # seconds. Between them, a tenth of the time so far
COST = 0.02  # the share of the time that saving may take, which on a slow disk widens any gap
SLOW_DISK = 200e6  # bytes a second, assumed until a save has been timed

logger = logging.getLogger(__name__)


class Checkpoints(Callback):
    def __init__(
        self, module: TaggingModule, workspace: Workspace | None, signals: Signals
    ) -> None:
        self._module, self._workspace, self._signals = module, workspace, signals
        self._saved_parts: dict[str, Any] = {}
        self._started = self._saved_at = time.monotonic()
        # A checkpoint holds the weights, the best epoch's, and Adam's two moments.
        self._save_time = 4 * sum(weights.nbytes for weights in module.parameters()) / SLOW_DISK

    def restore(self) -> None:
        module, workspace = self._module, self._workspace
        if workspace and (state := module.ranks.first(lambda: _read(workspace.checkpoint))):
            module.history = History(**state["history"])
            module.position = Position(**state["position"])
            module.model.load_state_dict(state["model"])
            self._saved_parts = state["parts"]
            done = module.epoch * module.steps_per_epoch + module.position.steps
            logger.info(f"Resuming after step {done:,} of {module.plan.steps:,}")

    def on_fit_start(self, *_: Any) -> None:
        while self._saved_parts:  # these exist only once the model is on its device
            name, state = self._saved_parts.popitem()
            self._module.parts[name].load_state_dict(state)

    def on_train_batch_start(self, *_: Any) -> None:
        self._stop_if_told()
        now = time.monotonic()
        gap = min((now - self._started) / 10, LONGEST_GAP)
        if now - self._saved_at >= max(gap, SHORTEST_GAP, self._save_time / COST):
            self.save()

    def on_validation_batch_start(self, *_: Any) -> None:
        self._stop_if_told()

    def on_test_batch_start(self, *_: Any) -> None:
        self._stop_if_told()

    def save(self) -> bool:
        """Says whether it saved. A failure is only logged: the disk may have room by the end."""
        module, workspace, started = self._module, self._workspace, time.monotonic()
        if not (workspace and workspace.takes_checkpoints and module.ranks.is_first):
            return False
        state = {
            "history": vars(module.history),
            "position": vars(module.position),
            "model": module.model.state_dict(),
            "parts": {name: part.state_dict() for name, part in module.parts.items()},
        }
        try:
            with replacing(workspace.checkpoint) as file:
                torch.save(state, file)
        except (OSError, RuntimeError) as error:  # torch may raise its own, on top of the system's
            cause = error.__context__ if isinstance(error.__context__, OSError) else error
            logger.warning("Cannot save a checkpoint in %s: %s", workspace.stage.folder, cause)
            return False
        finally:
            self._saved_at = time.monotonic()
        self._save_time = self._saved_at - started
        return True

    def _stop_if_told(self) -> None:
        """A signal to any process stops them all, at the same step."""
        ranks, signals = self._module.ranks, self._signals
        if ranks.sum([signals.received]).any():
            signals.received = max(ranks.gather(signals.received))
            logger.info("Stopping")
            # The others wait, as torchrun kills all of a run once one process has left.
            if ranks.first(self.save):
                logger.info("Saved a checkpoint. To go on, run the same command with --resume")
            raise Stopped


def _read(path: Path) -> dict[str, Any] | None:
    if not path.exists():
        return None
    try:
        state: dict[str, Any] = torch.load(path, "cpu", weights_only=True)  # which runs no code
    except Exception as error:  # zip, pickle and torch each have their own
        raise ModelError(f"{path} is damaged. Start again, with --overwrite alone.") from error
    return state
