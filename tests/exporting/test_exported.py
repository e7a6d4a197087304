import ctypes
import json
import multiprocessing
import pickle
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import neuraltag
from neuraltag import ConfigError, ModelError
from tests.examples import SENTENCES, config_for
from tests.exporting.conftest import BERT

WORDS = [sentence.words for sentence in SENTENCES]


@pytest.fixture
def folder(exported, tmp_path):
    return shutil.copytree(exported(BERT)[1], tmp_path / "moved")


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[: len(data) // 2], lambda data: data[:-1] + b"?", pickle.dumps, None],
    ids=["truncated", "altered", "pickle", "missing"],
)
def test_damage_to_any_file_is_refused_by_its_name(folder, damage):
    for path in set(folder.iterdir()) - {folder / "README.md"}:
        whole = path.read_bytes()
        path.write_bytes(damage(whole)) if damage else path.unlink()
        with pytest.raises(ModelError, match=path.name):
            neuraltag.load(folder)
        path.write_bytes(whole)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 99}, "Upgrade"), ({"tags": ["O", "B-PER", "I-PER"]}, "a model of 3 tags")],
)
def test_a_manifest_that_does_not_fit_is_refused(folder, change, message):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ModelError, match=message):
        neuraltag.load(folder)


def test_a_gpu_is_refused(folder):
    with pytest.raises(ConfigError, match="runs on the CPU"):
        neuraltag.load(folder, device="cuda")


def test_a_tagger_outlives_its_folder_and_can_be_pickled(exported, folder):
    tagger = neuraltag.load(folder)
    shutil.rmtree(folder)
    assert pickle.loads(pickle.dumps(tagger)).tag(WORDS) == exported(BERT)[0].tag(WORDS)


def test_threads_can_share_a_tagger(exported):
    tagger, batches = exported(BERT)[0], [WORDS[start:] for start in range(0, 36, 3)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(tagger.tag, batches)) == list(map(tagger.tag, batches))


def test_a_tagger_that_has_run_works_in_a_forked_process(exported):
    tagger, _ = exported(BERT)
    expected = tagger.tag(WORDS)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(tagger.tag(WORDS) != expected), daemon=True
    )
    child.start()
    child.join(200)
    assert child.exitcode == 0


def test_a_folder_of_links_as_in_the_hubs_cache_opens(exported, tmp_path):
    tagger, folder = exported(BERT)
    for path in folder.iterdir():
        (tmp_path / path.name).symlink_to(path)
    assert neuraltag.load(tmp_path)("Ann left Oslo") == tagger("Ann left Oslo")


def test_no_file_names_a_folder_of_this_machine(exported, trained, write, tmp_path_factory):
    model = {"type": "features", "word_lists": {"towns": write("Oslo")}}
    student = config_for({"type": "bilstm"}, epochs=1, teacher=str(trained("hmm")[1]))
    folders = [trained(BERT)[1], exported(BERT)[1]]
    for config in (config_for(model), student):
        folders.append(tmp_path_factory.mktemp("named"))
        neuraltag.train(config | {"output": folders[-1]})
    root = bytes(tmp_path_factory.getbasetemp())
    assert not [path for each in folders for path in each.iterdir() if root in path.read_bytes()]


@pytest.mark.skipif(sys.platform != "linux", reason="OpenVINO installs one only there")
def test_loading_a_model_leaves_the_stack_for_signal_handlers_alone(exported):
    def signal_stack():
        description = (ctypes.c_size_t * 3)()
        ctypes.CDLL(None).sigaltstack(None, description)
        return list(description)

    _, folder = exported(BERT)
    before, tagger = signal_stack(), neuraltag.load(folder)
    assert tagger("Ann left").tags
    assert signal_stack() == before
