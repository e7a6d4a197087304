"""What an exported folder holds, and the Tagger that it makes."""

import json
import zlib
from pathlib import Path

from neuraltag.assembly import Encode, assemble
from neuraltag.errors import ConfigError
from neuraltag.exported.graph import Graph, runtime
from neuraltag.exported.windowed import Windowed
from neuraltag.features.base import Featurizer
from neuraltag.features.subwords import SubwordFeaturizer
from neuraltag.features.words import CharacterFeaturizer
from neuraltag.manifest import Manifest, damage_reported
from neuraltag.tagger import Tagger
from neuraltag.weights import Weights

SCORER, READER, CONTENTS = "scorer.onnx", "reader.onnx", "contents.json"

# An encoder's module imports torch, so the folder names the featurizer.
_FEATURIZERS: dict[str, type[Featurizer]] = {
    "characters": CharacterFeaturizer,
    "subwords": SubwordFeaturizer,
}


def save_beside_graphs(tagger: Tagger, folder: Path) -> None:
    """Write the rest of what `open_exported` needs."""
    names = {kind: name for name, kind in _FEATURIZERS.items()}
    tagger.featurizer.save(folder)
    tagger.weights.write(folder)
    checksums = {path.name: _checksum(path) for path in sorted(folder.iterdir())}
    contents = {"featurizer": names[type(tagger.featurizer)], "checksums": checksums}
    (folder / CONTENTS).write_text(json.dumps(contents))


def open_exported(manifest: Manifest, folder: Path, device: str) -> Tagger:
    if device not in ("auto", "cpu"):
        raise ConfigError(
            f"An exported model runs on the CPU. For {device!r}, use the model that it came from."
        )
    runtime()  # whose absence is no damage
    with damage_reported(folder / CONTENTS):
        contents = json.loads((folder / CONTENTS).read_bytes())
        kind, checksums = _FEATURIZERS[contents["featurizer"]], dict(contents["checksums"])
    _verify(folder, checksums)
    with damage_reported(folder):
        weights = Weights.read(folder, len(manifest.tags), others={})
        featurizer, scorer = kind.load(folder), Graph.read(folder / SCORER)
        encode: Encode = scorer
        if isinstance(featurizer, SubwordFeaturizer):
            encode = Windowed(featurizer, Graph.read(folder / READER), scorer)
        return assemble(manifest, featurizer, encode, weights)


def _verify(folder: Path, checksums: dict[str, int]) -> None:
    """A graph runs with whatever bytes it finds for its weights, so check them first."""
    for name, checksum in checksums.items():
        with damage_reported(path := folder / Path(name).name):
            if _checksum(path) != checksum:
                raise ValueError("it is not the file that was exported")


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum
