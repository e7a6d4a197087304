import datasets
import pytest

from neuraltag import ConfigError, DataError, read
from neuraltag.config.data import DataConfig
from neuraltag.config.parsing import load_config
from neuraltag.data.splits import load_splits
from tests.examples import sentence

EXPECTED = [sentence("Ann/B-PER left"), sentence("Oslo/B-LOC")]


def dataset(tags=([1, 0], [2])):
    features = {
        "tokens": datasets.List(datasets.Value("string")),
        "pos_tags": datasets.List(datasets.ClassLabel(names=["N", "V"])),
        "ner_tags": datasets.List(datasets.ClassLabel(names=["O", "B-PER", "B-LOC"])),
    }
    columns = {"tokens": [["Ann", "left"], ["Oslo"]], "pos_tags": [[0, 1], [0]], "ner_tags": tags}
    return datasets.Dataset.from_dict(columns, datasets.Features(features))


@pytest.fixture
def splits():
    withheld = dataset([[-1, -1], [-1]])
    return datasets.DatasetDict(train=dataset(), validation=dataset().select([1]), test=withheld)


def test_class_numbers_become_names_wherever_the_dataset_is(tmp_path):
    dataset().to_parquet(tmp_path / "data.parquet")
    dataset().save_to_disk(tmp_path / "saved")
    sources = [dataset(), dataset().with_format("numpy"), dataset().to_iterable_dataset()]
    for source in [*sources, tmp_path / "data.parquet", tmp_path / "saved"]:
        found = read(source)
        assert (found, found[0].columns["pos_tags"]) == (EXPECTED, ["N", "V"])
    assert read(dataset(), tag_column="pos_tags")[0].tags == ["N", "V"]


def test_a_split_is_picked_by_name(splits):
    assert (read(splits), read(splits, split="dev")) == (EXPECTED, EXPECTED[1:])
    with pytest.raises(DataError, match="Did you mean 'test'"):
        read(splits, split="tests")


def test_a_dataset_supplies_a_configs_splits_but_not_one_with_no_tags(splits, write, tmp_path):
    splits.save_to_disk(tmp_path / "saved")
    in_file = load_config(write("data: {dataset: saved}\nmodel: {type: hmm}", "config.yaml")).data
    given = DataConfig(train=splits["train"], dev=splits["validation"])
    for config in [in_file, given, DataConfig(dataset=splits)]:
        found = load_splits(config, 0)
        assert (found.train, found.dev, found.test) == (EXPECTED, EXPECTED[1:], [])


def test_a_hub_id_is_loaded_with_its_name_and_revision(splits, monkeypatch):
    calls = []
    monkeypatch.setattr(datasets, "load_dataset", lambda *a, **k: calls.append((a, k)) or splits)
    config = DataConfig(dataset="owner/corpus", name="en", revision="v2")
    assert load_splits(config, 0).train == EXPECTED
    assert read("owner/corpus", name="en", revision="v2", split="train") == EXPECTED
    with pytest.raises(DataError, match="No such file"):
        read("owner/mistyped")
    assert calls == [(("owner/corpus", "en"), {"revision": "v2"})] * 2


def test_what_is_no_dataset_is_our_error(write):
    with pytest.raises(DataError, match=r"Cannot read .* as a dataset"):
        read(write("PAR1", "data.parquet"))
    with pytest.raises(ConfigError, match="not both"):
        load_config({"data": {"corpus": "sample", "dataset": "a/b"}, "model": {"type": "hmm"}})
