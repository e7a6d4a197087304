import json
import pickle
import shutil
from pathlib import Path

import pytest
import safetensors.torch

import neuraltag
from neuraltag import ModelError, storage
from neuraltag.manifest import MANIFEST
from neuraltag.staging import staging
from tests.examples import config_for, sentence


@pytest.fixture
def folder(trained, tmp_path):
    return shutil.copytree(trained("hmm")[1], tmp_path / "model")


def retrain(output, **options):
    config = config_for({"type": "hmm"}, [sentence("a/NEW")])
    return neuraltag.train(config | {"output": output}, **options)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("name", ["hmm", "features", "bilstm", "bert"])
@pytest.mark.parametrize("damage", ["truncate", "delete"])
def test_a_folder_with_any_file_damaged_is_refused(trained, tmp_path, name, damage):
    folder = shutil.copytree(trained(name)[1], tmp_path / "model")
    for path, content in contents(folder).items():
        if path.suffix not in (".csv", ".md"):
            path.unlink() if damage == "delete" else path.write_bytes(content[:-10])
            with pytest.raises(ModelError):
                neuraltag.load(folder)
            path.write_bytes(content)


def test_missing_transitions_are_refused(folder):
    weights = safetensors.torch.load((folder / storage.WEIGHTS).read_bytes())
    del weights["crf.transitions"]
    safetensors.torch.save_file(weights, folder / storage.WEIGHTS)
    with pytest.raises(ModelError, match=r"crf\.transitions"):
        neuraltag.load(folder)


@pytest.mark.parametrize("name", [storage.WEIGHTS, "pytorch_model.bin"])
def test_a_pickle_is_refused_and_never_opened(folder, tmp_path, name):
    class LeavesAMark:
        def __reduce__(self):
            return Path.touch, (tmp_path / "opened",)

    (folder / storage.WEIGHTS).unlink()
    (folder / name).write_bytes(pickle.dumps(LeavesAMark()))
    with pytest.raises(ModelError):
        neuraltag.load(folder)
    assert not (tmp_path / "opened").exists()


def test_a_newer_format_is_refused(folder):
    manifest = json.loads((folder / MANIFEST).read_text())
    (folder / MANIFEST).write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(ModelError, match=r"version 99.*Upgrade"):
        neuraltag.load(folder)


def test_a_finished_model_is_replaced_only_on_request(folder, tmp_path):
    before = contents(tmp_path)
    with pytest.raises(ModelError, match="--overwrite"):
        retrain(folder)
    assert contents(tmp_path) == before
    retrain(folder, overwrite=True)
    assert neuraltag.load(folder).tagset.tags == ["NEW"]
    assert list(tmp_path.iterdir()) == [folder]


def test_files_that_are_not_ours_are_never_replaced(folder, tmp_path):
    (folder / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    for output in (folder, tmp_path, folder / "notes.txt"):
        with pytest.raises(ModelError, match="output: "):
            retrain(output, overwrite=True)
    assert contents(tmp_path) == before


def test_a_failed_save_leaves_the_earlier_model_whole(folder, tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    before = contents(tmp_path)
    monkeypatch.setattr(safetensors.torch, "save_model", full_disk)
    with pytest.raises(ModelError, match="No space left"):
        retrain(folder, overwrite=True)
    assert contents(tmp_path) == before


def test_a_second_run_to_the_same_output_is_refused_at_once(folder, tmp_path):
    source = shutil.move(folder, tmp_path / "source")
    with staging(folder, overwrite=False) as staged:
        shutil.copytree(source, staged, dirs_exist_ok=True)
        with pytest.raises(ModelError, match="another run is writing"):
            retrain(folder, overwrite=True)
    assert neuraltag.load(folder).tagset.tags == neuraltag.load(source).tagset.tags
    assert sorted(tmp_path.iterdir()) == [folder, source]


def test_files_that_reach_the_output_meanwhile_cost_neither_them_nor_the_model(tmp_path):
    def finish_late():
        with staging(tmp_path / "model", overwrite=True) as staged:
            (staged / "file").write_text("ours")
            (tmp_path / "model").mkdir()
            (tmp_path / "model/file").write_text("theirs")

    with pytest.raises(ModelError, match=r"The new model is whole, in .*model\.new-"):
        finish_late()
    assert [path.read_text() for path in sorted(tmp_path.glob("*/file"))] == ["theirs", "ours"]
