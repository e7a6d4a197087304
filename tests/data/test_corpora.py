import csv
import gzip
import hashlib

import pytest

from neuraltag import ConfigError, DataError, read
from neuraltag.data import corpora as catalogue
from neuraltag.tags import find_spans

SPLITS = ["train", "dev", "test"]


@pytest.fixture
def source(tmp_path, monkeypatch):
    """The one file of a corpus "toy", whose source is a local folder."""
    file = tmp_path / "owner" / "abc123" / "train.conll"
    file.parent.mkdir(parents=True)
    file.write_text("Oslo\tB-LOC\n")
    pin = {"path": file.name, "sha256": hashlib.sha256(file.read_bytes()).hexdigest()}
    toy = {"repository": "owner", "commit": "abc123", "licence": "", "credit": "", "train": pin}
    monkeypatch.setitem(catalogue.CORPORA, "toy", toy)
    monkeypatch.setattr(catalogue, "SOURCE", tmp_path.as_uri() + "/{repository}/{commit}/{path}")
    monkeypatch.setenv("NEURALTAG_CACHE", str(tmp_path / "cache"))
    return file


def test_a_corpus_is_downloaded_once(source, tmp_path):
    path = catalogue.fetch("toy", "train")
    assert path == tmp_path / "cache" / "toy" / "train.conll.gz"
    source.unlink()
    assert read(catalogue.fetch("toy", "train"))[0].words == ["Oslo"]


def test_a_changed_download_is_not_kept(source, tmp_path):
    source.write_text("Rome\tB-LOC\n")
    with pytest.raises(DataError, match="checksum"):
        catalogue.fetch("toy", "train")
    assert not (tmp_path / "cache").exists()


@pytest.mark.usefixtures("source")
def test_a_changed_cache_is_refused():
    catalogue.fetch("toy", "train").write_bytes(gzip.compress(b"Rome\tB-LOC\n"))
    with pytest.raises(DataError, match="Delete it"):
        catalogue.fetch("toy", "train")


def test_a_failed_download_says_where_to_put_the_file(source):
    source.unlink()
    with pytest.raises(DataError, match=r"Cannot download .*train\.conll\.gz"):
        catalogue.fetch("toy", "train")


def test_an_unknown_name_gets_the_nearest():
    with pytest.raises(ConfigError, match="Did you mean 'ncbi-disease'"):
        catalogue.fetch("ncbi_disease", "train")


def test_every_pin_matches_its_source_and_its_file(filled_cache):
    with (filled_cache / "sources.tsv").open() as file:
        sources = {name: rest for name, *rest in csv.reader(file, delimiter="\t")}
    for name, corpus in catalogue.CORPORA.items():
        for split in corpus.keys() & SPLITS:
            first = catalogue.fetch(name, split).name
            files = {first: corpus[split]}
            files |= {f"{file['kept_as']}.gz": file for file in corpus[split].get("beside", [])}
            for kept, file in files.items():
                pin = [corpus["repository"], corpus["commit"], file["path"], file["sha256"]]
                assert pin == sources[f"{name}/{kept}"]


def test_most_names_in_the_samples_dev_and_test_are_new():
    train, *held_out = (
        {
            tuple(sentence.words[start:end])
            for sentence in read(catalogue.fetch("sample", split))
            for start, end, _ in find_spans(sentence.tags)
        }
        for split in SPLITS
    )
    assert all(len(names - train) > 0.7 * len(names) for names in held_out)
