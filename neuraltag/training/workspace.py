"""What a run keeps in `OUTPUT.partial`, and what the next run makes of it."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from neuraltag.errors import ModelError
from neuraltag.manifest import MANIFEST, Manifest, damage_reported
from neuraltag.staging import Stage, claim, replacing
from neuraltag.training.fingerprint import Fingerprint, describe_changes, digest

logger = logging.getLogger(__name__)


class Workspace:
    """The stage, the checkpoint, and `run.json`: what the run trains, and what it may replace."""

    def __init__(self, stage: Stage, fingerprint: Fingerprint, overwrite: bool) -> None:
        self.stage, self.fingerprint, self.overwrite = stage, fingerprint, overwrite
        self.is_finished = False  # the output already holds this run's model
        self.takes_checkpoints = True
        self.checkpoint = stage.folder / "checkpoint.pt"
        self._record = stage.folder / "run.json"

    def begin(self, resume: bool) -> None:
        """Refuse, start afresh, go on or find the work done, as docs/training.md tabulates."""
        output = self.stage.output
        replaces = digest(output / MANIFEST) if (output / MANIFEST).exists() else None
        record = {"fingerprint": self.fingerprint, "replaces": replaces}
        earlier = None
        if resume and self._record.exists():
            with damage_reported(self._record):
                earlier = json.loads(self._record.read_bytes())
        changes = describe_changes(earlier["fingerprint"], self.fingerprint) if earlier else ""

        if self.checkpoint.exists() and not resume and not self.overwrite:
            raise ModelError(
                f"{self.stage.folder} holds the checkpoint of an unfinished run. "
                "Use --resume to go on from it, or --overwrite to discard it and start again."
            )
        if self.checkpoint.exists() and resume and (changes or not earlier):
            raise ModelError(
                f"Cannot resume from {self.stage.folder}: {changes or 'run.json is missing'}. "
                "Undo that, or start again with --overwrite in place of --resume."
            )
        if earlier == record:  # it was allowed to replace this same model when it began
            self.overwrite = True
        elif resume and self._holds_the_result():
            logger.info("Nothing to resume: this run has finished")
            self.is_finished = True
            self.checkpoint.unlink(missing_ok=True)
            return
        self.stage.check(self.overwrite)

        if resume and not self.checkpoint.exists():
            logger.info("There is no checkpoint to resume from, so training starts afresh")
        elif not resume and self.checkpoint.exists():
            logger.warning(
                "Discarding the checkpoint of an unfinished run in %s", self.stage.folder
            )
            self.checkpoint.unlink()
        if earlier != record:
            with replacing(self._record) as file:
                file.write(json.dumps(record).encode())

    def publish(self, is_complete: bool) -> Path:
        """Move the staged model, and say where to. One that diverged replaces no finished model."""
        if is_complete or not (self.stage.output / MANIFEST).exists():
            self.stage.publish(self.overwrite)
            folder = self.stage.output
        else:
            folder = self.stage.set_aside()
        self.checkpoint.unlink(missing_ok=True)
        return folder

    def tidy(self) -> None:
        if not self.checkpoint.exists():
            self._record.unlink(missing_ok=True)

    def _holds_the_result(self) -> bool:
        output = self.stage.output
        if self.fingerprint.get("model.function") or not (output / MANIFEST).exists():
            return False  # there is no telling whether a Python function has changed
        return Manifest.read(output).training.get("fingerprint") == digest(self.fingerprint)


@contextmanager
def open_workspace(
    output: Path, fingerprint: Fingerprint, overwrite: bool, resume: bool
) -> Iterator[Workspace]:
    """Lock the output for one run. Within the block, any checkpoint is that run's own."""
    with claim(output) as stage:
        workspace = Workspace(stage, fingerprint, overwrite)
        try:
            workspace.begin(resume)
            yield workspace
        finally:
            workspace.tidy()
