from itertools import product

import numpy as np
import pytest

from neuraltag.benchmark import statistics
from neuraltag.benchmark.statistics import bootstrap_interval, holm, permutation_test


def simulate(random, accuracies, sentences=200, words=20):
    """The counts of a model whose seeds have these accuracies."""
    correct = random.binomial(words, accuracies, (sentences, len(accuracies)))
    return np.stack([correct, np.full_like(correct, words)], -1).astype(float)


def test_holm_on_a_worked_example():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.7]) == [1, 1]
    assert holm([]) == []


def test_with_one_seed_the_p_value_is_that_of_trying_every_swap():
    first = np.array([[2, 2], [4, 4], [2, 3], [0, 1], [6, 6], [2, 4], [0, 0], [2, 2]], float)
    second = np.array([[0, 2], [2, 3], [2, 2], [0, 2], [4, 7], [0, 3], [0, 1], [2, 2]], float)

    def gap(swapped):
        swapped = np.array(swapped)[:, None]
        a, b = np.where(swapped, second, first).sum(0), np.where(swapped, first, second).sum(0)
        return round(abs(a[0] / a[1] - b[0] / b[1]), 9)

    gaps = np.array([gap(swapped) for swapped in product([False, True], repeat=len(first))])
    exact = np.mean(gaps >= gaps[0])
    assert permutation_test(first[:, None], second[:, None]) == pytest.approx(exact, abs=0.01)


@pytest.mark.parametrize(("seeds", "noise", "least"), [(1, 0, 0.02), (3, 0, 0), (3, 0.03, 0)])
def test_equal_models_are_seldom_told_apart(seeds, noise, least, monkeypatch):
    monkeypatch.setattr(statistics, "ROUNDS", 500)
    random = np.random.default_rng(0)
    pairs = ([simulate(random, random.normal(0.8, noise, seeds)) for _ in "ab"] for _ in range(500))
    assert least <= np.mean([permutation_test(*pair) < 0.05 for pair in pairs]) <= 0.07


def test_a_lead_is_real_unless_it_rests_on_a_lucky_seed():
    random = np.random.default_rng(0)
    baseline = simulate(random, [0.8, 0.8, 0.8])
    assert permutation_test(simulate(random, [0.85, 0.85, 0.85]), baseline) < 0.05
    assert permutation_test(simulate(random, [0.95, 0.8, 0.8]), baseline) > 0.2
    assert permutation_test(baseline, baseline) == 1


def test_the_interval_is_the_binomial_one_for_sentences_of_one_word():
    counts = np.array([[[1, 1]]] * 700 + [[[0, 1]]] * 300, float)
    margin = 1.96 * np.sqrt(0.7 * 0.3 / 1000)
    assert bootstrap_interval(counts) == pytest.approx((0.7 - margin, 0.7 + margin), abs=0.002)


def test_the_figures_repeat_whatever_the_size_of_a_chunk(monkeypatch):
    random = np.random.default_rng(0)
    first, second = simulate(random, [0.8, 0.81]), simulate(random, [0.8, 0.79])
    expected = (*bootstrap_interval(first), permutation_test(first, second))
    monkeypatch.setattr(statistics, "MAX_CELLS", 1400)
    assert (*bootstrap_interval(first), permutation_test(first, second)) == pytest.approx(expected)
