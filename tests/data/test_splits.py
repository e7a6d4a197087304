import pytest

from neuraltag import DataError
from neuraltag.config.data import DataConfig
from neuraltag.data.splits import load_splits
from tests.examples import SENTENCES, sentence


def test_dev_is_a_seeded_tenth_of_train():
    config = DataConfig(train=SENTENCES)
    splits = load_splits(config, seed=1)
    assert len(splits.dev) == 3
    assert sorted(map(repr, splits.train + splits.dev)) == sorted(map(repr, SENTENCES))
    assert splits.dev == load_splits(config, seed=1).dev != load_splits(config, seed=2).dev


def test_sentences_from_python_become_iob2_and_the_originals_stay():
    given = [sentence("Ann/U-PER left")]
    assert load_splits(DataConfig(train=given), 0).train == [sentence("Ann/B-PER left")]
    assert given == [sentence("Ann/U-PER left")]


def test_a_split_with_another_kind_of_tags_is_refused():
    with pytest.raises(DataError, match="tag_column"):
        load_splits(DataConfig(train=SENTENCES, test=[sentence("Ann/NOUN")]), 0)


def test_an_empty_file_is_refused(write):
    with pytest.raises(DataError, match=r"data\.dev: .* has no sentences"):
        load_splits(DataConfig(train=SENTENCES, dev=write("\n")), 0)
