from itertools import chain

import numpy as np

from neuraltag.features.batching import MAX_POSITIONS, batch_by_size


def test_each_sentence_is_in_one_batch_of_similar_sizes():
    sizes = [*np.random.default_rng(0).integers(5, 60, 1000), 3000, 3000, 9000]
    first, second = (batch_by_size(sizes, 16, np.random.default_rng(seed)) for seed in (1, 2))
    assert len(first) == len(second)
    assert sorted(map(sorted, first)) != sorted(map(sorted, second))
    assert sorted(chain(*first)) == list(range(len(sizes)))
    padded = [len(batch) * max(sizes[index] for index in batch) for batch in first]
    assert sum(padded) < 1.02 * sum(sizes)
    assert sorted(padded)[-2] <= MAX_POSITIONS
    assert max(map(len, first)) == 16
