"""The corpora that the benchmarks are given."""

from pathlib import Path

from neuraltag.data.corpora import fetch, has_split
from neuraltag.data.splits import SPLITS

HELP = "a corpus's name, or a folder of files whose names start with train, test and maybe dev"


def files(corpus: str) -> dict[str, str]:
    """The `data` section of a config."""
    if (folder := Path(corpus)).is_dir():
        return {s: str(path.resolve()) for s in SPLITS for path in folder.glob(f"{s}*")}
    return {split: str(fetch(corpus, split)) for split in SPLITS if has_split(corpus, split)}
