import numpy as np
import pytest
import torch

from neuraltag import CRF
from neuraltag.chain.log_space import span_probabilities
from neuraltag.tags import TagSet, find_spans
from tests.chain import brute_force


@pytest.mark.parametrize("seed", range(4))
def test_a_span_is_as_probable_as_all_the_paths_that_hold_it(seed):
    torch.manual_seed(seed)
    tagset = TagSet(["O", "B-X", "I-X", "B-Y"])
    crf = CRF.from_labels(tagset.tags).requires_grad_(False)
    for parameter in crf.parameters():
        parameter.normal_()
    emissions, transitions = torch.randn(4, 4), crf.constrained_transitions()
    scores = brute_force.path_scores(emissions, transitions)
    log_z = brute_force.log_partition(scores)
    spans_of = {path: find_spans(tagset.decode(path)) for path in scores}

    for path in [(1, 2, 1, 3), (0, 1, 2, 2), (3, 0, 1, 0)]:
        spans = spans_of[path]
        expected = [
            sum((scores[other] - log_z).exp().item() for other in scores if span in spans_of[other])
            for span in spans
        ]
        table = np.array([(start, end, tagset.inside(label)) for start, end, label in spans])
        arrays = [tensor.numpy() for tensor in (emissions, *transitions)]
        assert span_probabilities(*arrays, np.array(path), table) == pytest.approx(expected)
