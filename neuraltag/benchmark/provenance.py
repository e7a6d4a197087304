"""What a figure depends on: the settings, the data, the software and the machine."""

import hashlib
import json
import os
import platform
import re
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch

from neuraltag.config.schema import Config
from neuraltag.data.splits import Splits
from neuraltag.errors import ConfigError

PACKAGES = ["neuraltag", "numba", "numpy", "pytorch-lightning", "torch", "transformers"]


def digest(value: Any) -> str:
    """The SHA-256 of a value as JSON. A path stands for its content, wherever that lies."""
    return hashlib.sha256(json.dumps(value, default=_content).encode()).hexdigest()


def fingerprint(config: Config, data: dict[str, Any]) -> str:
    """Equal for two runs that would train the same model, but for their seeds."""
    settings = config.model_dump(exclude={"output": True, "training": {"seed"}})
    pretrained = settings["model"].get("pretrained")
    if pretrained and Path(pretrained).is_dir():  # or else it is a Hub id
        settings["model"]["pretrained"] = Path(pretrained)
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


def _content(path: Path) -> str | dict[str, Path]:
    if path.is_dir():
        return {file.name: file for file in sorted(path.iterdir()) if file.is_file()}
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from None
