from pathlib import Path

from neuraltag.manifest import Manifest
from neuraltag.tagger import Tagger


def open_exported(manifest: Manifest, folder: Path, device: str) -> Tagger:
    raise NotImplementedError
