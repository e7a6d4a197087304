"""The dev and test files that lie beside a training file."""

import re
from collections.abc import Iterator
from pathlib import Path

_TRAIN = re.compile("train(ing)?", re.IGNORECASE)
_NAMES = {
    "dev": ["dev", "devel", "development", "valid", "validation", "val", "testa"],
    "test": ["test", "testing", "testb"],
}


def find_siblings(train: Path, split: str) -> Iterator[Path]:
    """Those named as the training file or its folder is, but for the split.

    A looser guess might score a model on another language, or on its own training data.
    """
    if (train / "dataset_dict.json").exists():
        yield train
        return
    part = train if _TRAIN.search(train.name) else train.parent
    if not _TRAIN.search(part.name):
        return
    names, beside = _NAMES[split], sorted(part.parent.iterdir())
    start, _, end = _TRAIN.split(part.name, 1)
    twins = [f"{start}{name}{end}".lower() for name in names]
    found = [path for twin in twins for path in beside if path.name.lower() == twin]
    paths = (path / train.relative_to(part) for path in found)
    yield from filter(Path.exists, paths)
