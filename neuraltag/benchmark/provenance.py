"""What a figure depends on: the settings, the data, the software and the machine."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from neuraltag.config.data import DataConfig
from neuraltag.config.schema import Config
from neuraltag.data.splits import Splits
from neuraltag.training.fingerprint import describe_settings, digest
from neuraltag.training.fitting import describe_splits
from neuraltag.version import __version__

PACKAGES = ["neuraltag", "numba", "numpy", "pytorch-lightning", "torch", "transformers"]


def fingerprint(config: Config, data: dict[str, Any]) -> str:
    """Equal for two runs that would train the same model, but for their seeds and files' names."""
    settings = describe_settings(config) | {"training.seed": None}
    content = {name: {k: v for k, v in data[name].items() if k != "source"} for name in data}
    return digest([settings, content, __version__])


def describe_data(config: DataConfig, splits: Splits) -> dict[str, dict[str, Any]]:
    return {
        name: facts | {"sha256": digest([(s.words, s.tags) for s in getattr(splits, name)])}
        for name, facts in describe_splits(config, splits).items()
    }


def describe_software() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in PACKAGES}


def describe_hardware() -> dict[str, Any]:
    cpuinfo = Path("/proc/cpuinfo")  # on Linux, `platform` does not know the processor's name
    named = cpuinfo.exists() and re.search(r"model name\s*: (.*)", cpuinfo.read_text())
    return {
        "system": platform.platform(),
        "cpu": named[1] if named else platform.processor() or platform.machine(),
        "cores": os.cpu_count(),
        "threads": torch.get_num_threads(),
        "gpu": torch.cuda.get_device_name() if torch.cuda.is_available() else None,
    }
