"""Writing a model folder at once, so that it is whole or absent."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from neuraltag.errors import ModelError
from neuraltag.manifest import MANIFEST, Manifest


@contextmanager
def staging(output: Path, overwrite: bool) -> Iterator[Path]:
    """A new folder beside `output`, which becomes `output` if the block ends well."""
    _check_replaceable(output, overwrite)
    target = output.resolve()
    folder = target.with_name(f"{target.name}.partial-{secrets.token_hex(3)}")
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        raise ModelError(f"output: cannot write to {target.parent}: {error.strerror}.") from None
    try:
        yield folder
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise

    earlier = folder.with_suffix(".earlier" + folder.suffix)
    try:
        _check_replaceable(output, overwrite)  # again: training takes hours
        if target.exists():
            target.rename(earlier)
        folder.rename(target)
    except (ModelError, OSError) as error:
        raise ModelError(f"{error} The new model is whole, in {folder}.") from None
    shutil.rmtree(earlier, ignore_errors=True)


def _check_replaceable(output: Path, overwrite: bool) -> None:
    """Only a model that we wrote is ever replaced, and only on request."""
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
            f"output: {output} holds files that are no part of a model, such as {others[0]!r}. "
            "Move them, or name a new folder."
        )
