"""Writing a model folder or a file so that it is whole or absent, whenever the writer dies."""

import ctypes
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from neuraltag.errors import ModelError
from neuraltag.manifest import MANIFEST, Manifest

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


class Stage:
    """`OUTPUT.partial`, in which the one writer of an output prepares it."""

    def __init__(self, output: Path) -> None:
        self.output, self._target = output, output.resolve()
        self.folder = self._beside("partial")
        self.model, self._earlier = self.folder / "new-model", self.folder / "earlier-model"

    def check(self, overwrite: bool) -> None:
        """Only a model that we wrote is ever replaced, and only on request."""
        output = self.output
        if not output.exists():
            return
        if not output.is_dir():
            raise ModelError(f"output: {output} is a file. Name a new folder.")
        present = {path.name for path in output.iterdir()}
        ours = set(Manifest.read(output).files) if MANIFEST in present else set()
        if ours and not overwrite:
            raise ModelError(
                f"{output} already holds a model. Name another output, or use --overwrite."
            )
        if others := sorted(present - ours):
            raise ModelError(
                f"output: {output} holds files that are no part of a model, such as "
                f"{others[0]!r}. Move them, or name a new folder."
            )

    def publish(self, overwrite: bool) -> None:
        """Make the new model the output."""
        for path in filter(Path.is_file, self.model.iterdir()):
            _flush(path)
        try:
            self.check(overwrite)  # again: training takes hours
            if not _exchange(self.model, self._target):
                if self._target.exists():
                    self._target.rename(self._earlier)
                self.model.rename(self._target)
        except (ModelError, OSError) as error:
            raise ModelError(f"{error} The new model is whole, in {self.set_aside()}.") from None

    def set_aside(self) -> Path:
        """Give the new model a name of its own, beside the output."""
        return self.model.rename(self._beside(f"new-{secrets.token_hex(3)}"))

    def tidy(self) -> None:
        """Undo a save that did not end, or clear up after one that did."""
        if self._earlier.exists() and not self._target.exists():
            self._earlier.rename(self._target)
        for folder in (self.model, self._earlier):
            shutil.rmtree(folder, ignore_errors=True)
        for draft in self.folder.glob("*.draft"):
            draft.unlink()

    def _beside(self, suffix: str) -> Path:
        return self._target.parent / f"{self._target.name}.{suffix}"


@contextmanager
def claim(output: Path) -> Iterator[Stage]:
    """Lock the output, and give its stage. That is removed afterwards, if nothing is left in it.

    The system drops the lock when a process dies, so whatever its holder finds there is abandoned.
    """
    stage = Stage(output)
    lock = FileLock(stage.folder / ".lock", blocking=False)
    try:
        stage.folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise ModelError(
            f"output: another run is writing {output}. Wait for it, or name another output."
        ) from None
    except OSError as error:
        raise ModelError(f"output: cannot write to {stage.folder}: {error.strerror}.") from None
    try:
        stage.tidy()
        stage.model.mkdir()
        yield stage
    finally:
        stage.tidy()
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()
        with suppress(OSError):
            stage.folder.rmdir()


@contextmanager
def staging(output: Path, overwrite: bool) -> Iterator[Path]:
    """A new folder beside `output`, which becomes `output` if the block ends well."""
    with claim(output) as stage:
        stage.check(overwrite)
        yield stage.model
        stage.publish(overwrite)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file, which becomes `path` if the block ends well."""
    draft = path.with_name(f"{path.name}.draft")
    try:
        with draft.open("wb") as file:
            yield file
        _flush(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _flush(path: Path) -> None:
    """Put a file on the disk itself, or a power cut could leave it renamed but empty."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders in one step, if both exist and the system can: Linux, on a local disk."""
    rename = sys.platform == "linux" and getattr(ctypes.CDLL(None), "renameat2", None)
    places = _AT_FDCWD, bytes(first), _AT_FDCWD, bytes(second)
    return bool(rename and rename(*places, _RENAME_EXCHANGE) == 0)
