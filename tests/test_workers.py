import datasets
import pytest
import torch

from tests.examples import SENTENCES


@pytest.mark.parametrize("name", ["features", "bilstm", "bert"])
def test_a_tagger_that_has_run_works_in_the_processes_of_datasets_map(trained, name):
    tagger, _ = trained(name)
    torch.ones(2**20).exp()  # starts OpenMP's threads, which a fork leaves behind
    rows = datasets.Dataset.from_dict({"words": [s.words for s in SENTENCES] * 20})
    tagged = rows.map(lambda batch: {"tags": tagger.tag(batch["words"])}, batched=True, num_proc=2)
    assert list(tagged["tags"]) == [s.tags for s in SENTENCES] * 20
