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
    """The likeliest first: those named as the training file or its folder is, but for the split.

    Then, if the folder has no other training file, any with the split in its name.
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
    if sum(bool(_TRAIN.search(path.name)) for path in beside) == 1 and part == train:
        words = ((path, re.findall("[a-z]+", path.name.lower())) for path in beside)
        found += [path for path, own in words if path.is_file() and set(own) & set(names)]
    paths = (path / train.relative_to(part) for path in dict.fromkeys(found))
    yield from filter(Path.exists, paths)
