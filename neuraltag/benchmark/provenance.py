"""What a figure depends on: the settings, the data, the software and the machine."""

import os
import platform
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from neuraltag.config.schema import Config
from neuraltag.data.splits import Splits
from neuraltag.training.fingerprint import describe_settings, digest

PACKAGES = ["neuraltag", "numba", "numpy", "pytorch-lightning", "torch", "transformers"]


def fingerprint(config: Config, data: dict[str, Any]) -> str:
    """Equal for two runs that would train the same model, but for their seeds."""
    settings = describe_settings(config) | {"training.seed": None}
    return digest([settings, data, version("neuraltag")])


def describe_data(splits: Splits) -> dict[str, dict[str, Any]]:
    named = {"train": splits.train, "dev": splits.dev, "test": splits.test}
    return {
        name: {
            "sentences": len(split),
            "words": sum(len(sentence.words) for sentence in split),
            "sha256": digest([(sentence.words, sentence.tags) for sentence in split]),
        }
        for name, split in named.items()
        if split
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
