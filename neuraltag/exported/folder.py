"""What an exported folder holds, and the Tagger that it makes."""

import json
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

import safetensors.numpy

from neuraltag.chain.scores import Transitions
from neuraltag.errors import ConfigError
from neuraltag.exported.emitter import Emitter, feature_sums, with_states
from neuraltag.exported.graph import Graph, runtime
from neuraltag.features.base import Featurizer, Inputs
from neuraltag.features.sparse import SparseFeaturizer
from neuraltag.features.subwords import SubwordFeaturizer
from neuraltag.features.symbols import SymbolFeaturizer
from neuraltag.features.words import CharacterFeaturizer
from neuraltag.manifest import MANIFEST, Manifest, damage_reported
from neuraltag.tagger import Tagger
from neuraltag.weights import Weights

SCORER, READER = "scorer.onnx", "reader.onnx"
CHAIN, CHECKSUMS = "chain.safetensors", "checksums.json"

_FEATURIZERS: dict[str, type[Featurizer]] = {
    "hmm": SymbolFeaturizer,
    "features": SparseFeaturizer,
    "bilstm": CharacterFeaturizer,
    "transformer": SubwordFeaturizer,
}


def save_beside_graphs(tagger: Tagger, folder: Path) -> None:
    """Write the rest of what `open_exported` needs."""
    tagger.featurizer.save(folder)
    arrays = tagger.transitions._asdict() | {
        f"features_{place}": table for place, table in enumerate(tagger.weights.features)
    }
    arrays["between_tags"] = tagger.weights.transitions  # `between` may be over pairs
    (folder / CHAIN).write_bytes(safetensors.numpy.save(arrays))
    checksums = {path.name: _checksum(path) for path in folder.iterdir() if path.name != CHECKSUMS}
    (folder / CHECKSUMS).write_text(json.dumps(checksums, sort_keys=True))


def open_exported(manifest: Manifest, folder: Path, device: str) -> Tagger:
    if device not in ("auto", "cpu"):
        raise ConfigError(
            f"An exported model runs on the CPU. For {device!r}, use the model that it came from."
        )
    runtime()  # whose absence is no damage
    _verify(folder)
    kind = manifest.model.type
    with damage_reported(folder):
        tagset, featurizer = manifest.tagset(), _FEATURIZERS[kind].load(folder)
        arrays = safetensors.numpy.load_file(folder / CHAIN)
        transitions = Transitions(*map(arrays.pop, Transitions._fields))
        between = arrays.pop("between_tags")
        if len(between) != len(tagset):
            raise ValueError(f"{MANIFEST} lists {len(tagset)} tags, not {len(between)}")
        weights = Weights(between, [arrays[name] for name in sorted(arrays)], kind == "hmm")
        emit = Emitter(_first_step(kind, folder, weights), Graph.read(folder / SCORER))
    return Tagger(tagset, featurizer, emit, transitions, weights, manifest)


def _first_step(kind: str, folder: Path, weights: Weights) -> Callable[[Inputs], Inputs]:
    if kind == "transformer":
        return partial(with_states, Graph.read(folder / READER))
    return partial(feature_sums, weights.features) if kind == "features" else dict


def _verify(folder: Path) -> None:
    """A graph runs with whatever bytes it finds for its weights, so check them first."""
    with damage_reported(folder / CHECKSUMS):
        checksums = dict(json.loads((folder / CHECKSUMS).read_bytes()))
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
