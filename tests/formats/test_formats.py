"""A model that a released version saved must open, whole, in every later one."""

import json
from pathlib import Path

import pytest

import neuraltag
from neuraltag.manifest import FORMAT_VERSION, MANIFEST, Manifest
from tests.examples import config_for
from tests.formats.make import describe

HERE = Path(__file__).parent
SAVED = {
    f"{version}/{name}": expected
    for version in range(1, FORMAT_VERSION + 1)
    for name, expected in json.loads((HERE / f"{version}/expected.json").read_bytes()).items()
}


def apart(result):
    """All that must be equal, and the probabilities, which must be close."""
    shares = [*result["probabilities"], *(entity["probability"] for entity in result["entities"])]
    entities = [entity | {"probability": None} for entity in result["entities"]]
    return result | {"entities": entities, "probabilities": None}, shares


@pytest.mark.parametrize("name", SAVED)
def test_it_gives_the_answers_that_it_gave_then(name):
    found, shares = apart(describe(HERE / name, SAVED[name]["text"]))
    wanted, wanted_shares = apart(SAVED[name])
    assert found == wanted
    assert shares == pytest.approx(wanted_shares, abs=0.1 if "int8" in name else 2e-4)


@pytest.mark.parametrize("name", [name for name in SAVED if name.endswith(("/bilstm", "/bert"))])
def test_a_neural_model_can_be_trained_further(name):
    model = {"type": Manifest.read(HERE / name).model.type, "start_from": str(HERE / name)}
    rates = {f"{part}learning_rate": 0 for part in ("", "head_", "transition_")}
    tagger = neuraltag.train(config_for(model, epochs=1, precision="float32", **rates))
    assert tagger(SAVED[name]["text"]).tags == SAVED[name]["tags"]


@pytest.mark.parametrize("name", ["hmm", "features", "bilstm", "bert"])
def test_the_format_does_not_change_under_one_version(trained, name):
    """An older neuraltag would call a folder with a new key damaged, and not ask for an upgrade."""

    def keys(folder):
        files = {path.name: json.loads(path.read_bytes()) for path in folder.glob("*.json")}
        manifest = files[MANIFEST]
        sections = [manifest[key] for key in ("model", "columns", "splitter")]
        return [sorted(each) for each in (files, manifest, *sections, files["featurizer.json"])]

    assert keys(trained(name)[1]) == keys(HERE / str(FORMAT_VERSION) / name)
