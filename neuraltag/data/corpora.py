"""Public corpora by name, fetched from their sources at a pinned commit and checked."""

import gzip
import hashlib
import logging
import os
import tomllib
import zlib
from http.client import HTTPException
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from neuraltag.errors import ConfigError, DataError, suggest

SOURCE = "https://raw.githubusercontent.com/{repository}/{commit}/{path}"
CACHE_VARIABLE = "NEURALTAG_CACHE"
SAMPLE = Path(__file__).parents[1] / "sample"
CORPORA: dict[str, Any] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))

logger = logging.getLogger(__name__)


def has_split(name: str, split: str) -> bool:
    """An unknown corpus is left for `fetch` to refuse."""
    return name not in CORPORA or split in CORPORA[name]


def fetch(name: str, split: str) -> Path:
    """The path of a corpus's train, dev or test file, which is downloaded on first use."""
    if name == "sample":
        return SAMPLE / f"{split}.conll"
    if name not in CORPORA:
        raise ConfigError(
            f"data.corpus: {name!r} is unknown. {suggest(name, [*CORPORA, 'sample'])}"
        )
    file = CORPORA[name][split]
    for companion in file.get("beside", []):
        _fetch_file(name, companion)
    return _fetch_file(name, file)


def _fetch_file(name: str, file: dict[str, Any]) -> Path:
    corpus = CORPORA[name]
    cache = Path(os.environ.get(CACHE_VARIABLE) or "~/.cache/neuraltag").expanduser()
    path = cache / name / f"{file.get('kept_as', Path(file['path']).name)}.gz"

    if not path.exists():
        url = SOURCE.format(**corpus, path=file["path"])
        logger.info("Downloading %s (%s; %s)", url, corpus["licence"], corpus["credit"])
        _download(url, path, file["sha256"])
    elif not _is_intact(path, file["sha256"]):
        raise DataError(f"{path} does not match its checksum. Delete it to download it again.")
    return path


def _is_intact(path: Path, sha256: str) -> bool:
    try:
        return hashlib.sha256(gzip.decompress(path.read_bytes())).hexdigest() == sha256
    except (OSError, EOFError, zlib.error):
        return False


def _download(url: str, path: Path, sha256: str) -> None:
    try:
        with urlopen(url, timeout=60) as response:
            content = response.read()
        if hashlib.sha256(content).hexdigest() != sha256:
            raise DataError(f"{url} does not match its pinned checksum, so it was not kept.")
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_bytes(gzip.compress(content, compresslevel=6))
        partial.replace(path)
    except (OSError, HTTPException) as error:
        raise DataError(
            f"Cannot download {url}: {error}. Put it, gzipped, at {path}, "
            f"or move the cache with {CACHE_VARIABLE}."
        ) from None
