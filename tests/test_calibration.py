import random
from dataclasses import replace

import pytest

from neuraltag import Sentence
from neuraltag.calibration import fit_temperature
from tests.examples import SENTENCES
from tests.given_scores import PLAIN, SPANS, overconfident, tagger_of


def at(tagger, temperature):
    return replace(tagger, manifest=tagger.manifest.model_copy(update={"temperature": temperature}))


@pytest.mark.parametrize("tags", [SPANS, PLAIN])
@pytest.mark.parametrize("factor", [0.6, 1, 2.5])
def test_the_true_temperature_is_found_in_one_pass_of_the_encoder(tags, factor):
    tagger, dev = overconfident(tags, factor)
    assert fit_temperature(tagger, dev) == pytest.approx(factor, rel=0.06)
    assert tagger.emit.words == sum(len(sentence.words) for sentence in dev)


@pytest.mark.parametrize("tags", [SPANS, PLAIN])
def test_unknown_tags_do_not_bias_the_temperature(tags):
    tagger, dev = overconfident(tags, 2)
    rng = random.Random(0)
    dev = [replace(s, tags=[tag if rng.random() < 0.8 else "?" for tag in s.tags]) for s in dev]
    assert fit_temperature(tagger, dev) == pytest.approx(2, rel=0.08)


def test_a_tag_that_training_never_saw_counts_as_a_mistake():
    tagger = tagger_of(PLAIN, [[6, 0, 0]])
    dev = [Sentence(["0"] * 10, ["N"] * 9 + ["NEW"])] * 100
    fitted = at(tagger, fit_temperature(tagger, dev))
    assert fitted.marginals([["0"]])[0][0, 0] == pytest.approx(0.9, abs=0.015)


def test_the_temperature_is_fitted_afresh_whatever_the_model_has():
    tagger, dev = overconfident(SPANS, 2, B=50)
    assert fit_temperature(at(tagger, 5), dev) == fit_temperature(tagger, dev)


@pytest.mark.parametrize(
    ("tags", "copies", "low", "high"),
    [
        ("B-X", 0, 1, 1),
        ("?", 9, 1, 1),
        ("B-X", 1, 0.9, 1),
        ("B-X", 2000, 0.5, 1),
        ("O", 1, 1, 2),
        ("O", 2000, 8, 8),
    ],
)
def test_a_tiny_or_one_sided_dev_set_gives_a_sane_temperature(tags, copies, low, high):
    tagger = tagger_of(SPANS, [[0, 6, 0, 0, 0]])
    dev = [Sentence([]), *[Sentence(["0"], [tags])] * copies]
    assert low <= fit_temperature(tagger, dev) <= high


@pytest.mark.parametrize("name", ["hmm", "hmm order=2", "features"])
def test_a_temperature_changes_probabilities_but_no_tag(trained, name):
    tagger, rng = trained(name)[0], random.Random(0)
    jumbled = [replace(s, words=rng.sample(s.words, len(s.words))) for s in SENTENCES]
    temperature = fit_temperature(tagger, jumbled)
    assert temperature > 1.5
    before, after = (list(at(tagger, value).pipe(jumbled)) for value in (1, temperature))
    assert [doc.tags for doc in before] == [doc.tags for doc in after]
    sums = [sum(e.probability for doc in docs for e in doc.entities) for docs in (before, after)]
    assert sums[1] < 0.9 * sums[0]
