import functools

import pytest

import neuraltag
from neuraltag.exporting.run import export

BERT = "bert pooling=mean lstm_size=8 context=4"


@pytest.fixture(scope="session")
def exported(trained, tmp_path_factory):
    """Gives (tagger, folder) for the export of a model, which is named as for `trained`."""

    @functools.cache
    def make(name, int8=False):
        folder = tmp_path_factory.mktemp("exported") / "model"
        export(trained(name)[1], folder, int8=int8)
        return neuraltag.load(folder), folder

    return make
