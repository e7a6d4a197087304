"""Keeping Hugging Face's libraries from reporting on their use. A user's own setting stands."""

import os
import sys

# Each flag is read from the environment as its module is imported, and may have been already.
_FLAGS = [
    ("huggingface_hub.constants", "HF_HUB_DISABLE_TELEMETRY", True),
    ("datasets.config", "HF_UPDATE_DOWNLOAD_COUNTS", False),
]


def turn_off() -> None:
    for module, name, value in _FLAGS:
        if name not in os.environ:
            os.environ[name] = str(int(value))
            if module in sys.modules:
                setattr(sys.modules[module], name, value)
