"""Sequence tagging in PyTorch. Each name is imported on first use, so that start-up stays quick."""

from importlib import import_module
from typing import TYPE_CHECKING

from neuraltag import telemetry
from neuraltag.errors import ConfigError, DataError, ModelError, NeuralTagError
from neuraltag.sentence import Sentence
from neuraltag.tagged import Entity, TaggedText, Tagging
from neuraltag.version import __version__

if TYPE_CHECKING:
    from neuraltag.analysis.comparing import analyse
    from neuraltag.audit.report import check
    from neuraltag.chain.layer import CRF
    from neuraltag.data.reading import read
    from neuraltag.data.writing import write
    from neuraltag.exporting.run import export
    from neuraltag.loading import load
    from neuraltag.metrics import Scores
    from neuraltag.tagger import Tagger
    from neuraltag.training.run import train

__all__ = [
    "CRF",
    "ConfigError",
    "DataError",
    "Entity",
    "ModelError",
    "NeuralTagError",
    "Scores",
    "Sentence",
    "TaggedText",
    "Tagger",
    "Tagging",
    "__version__",
    "analyse",
    "check",
    "export",
    "load",
    "read",
    "train",
    "write",
]

telemetry.turn_off()

_MODULES = {
    "CRF": "chain.layer",
    "Scores": "metrics",
    "Tagger": "tagger",
    "analyse": "analysis.comparing",
    "check": "audit.report",
    "export": "exporting.run",
    "load": "loading",
    "read": "data.reading",
    "train": "training.run",
    "write": "data.writing",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'neuraltag' has no attribute {name!r}")
    return getattr(import_module(f"neuraltag.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
