import gc
import itertools
import subprocess
import sys

import pytest

from neuraltag import DataError, Sentence
from neuraltag.metrics import Matches
from neuraltag.tags import find_spans
from tests.examples import sentence


@pytest.fixture
def tagger(trained):
    return trained("hmm")[0]


def test_pipe_is_lazy_and_keeps_the_order(tagger):
    texts = (f"{'and ' * (n % 7)}Ann left Oslo {n}" for n in itertools.count())
    results = itertools.islice(tagger.pipe(texts), 6000)
    assert [result.words[-1] for result in results] == [str(n) for n in range(6000)]


def test_pipe_keeps_the_words_of_a_sentence(tagger):
    [result] = tagger.pipe([Sentence(["it's", "", "in", "New", "York"])])
    assert result.words == ["it's", "", "in", "New", "York"]
    assert result.entities[-1].text == "New York"


@pytest.mark.parametrize(
    "model", ["hmm", "hmm order=2", "features pairs", "bilstm memm", "bert softmax"]
)
def test_words_and_entities_have_the_probabilities_that_all_taggings_add_up_to(trained, model):
    tagger = trained(model)[0]
    texts = ["Lee met New Zork", "", "York"]
    results = list(tagger.pipe(texts, probabilities=True, n_best=1000))
    assert results[0].entities
    for result, table in zip(results, tagger.marginals(r.words for r in results), strict=True):
        shares = [tagging.probability for tagging in result.n_best]
        assert result.n_best[0].tags == result.tags
        assert shares == sorted(shares, reverse=True)
        assert sum(shares) == pytest.approx(1, abs=1e-5)
        for t, tag in enumerate(result.tags):
            total = sum(each.probability for each in result.n_best if each.tags[t] == tag)
            assert result.probabilities[t] == pytest.approx(total, abs=1e-5)
            assert table[t, tagger.tagset.ids[tag]] == pytest.approx(total, abs=1e-5)
        for entity, span in zip(result.entities, find_spans(result.tags), strict=True):
            total = sum(each.probability for each in result.n_best if span in find_spans(each.tags))
            assert entity.probability == pytest.approx(total, abs=1e-5)


def test_unknown_gold_tags_are_not_scored(tagger):
    gold = ["Ann/? left/? New/? York/I-LOC", "Bob/B-PER Lee/? left Oslo/B-PER ./?"]
    scores = tagger.evaluate(map(sentence, gold))
    assert (scores.words, scores.correct_words, scores.unseen_tags) == (4, 3, {})
    assert scores.overall == Matches(support=3, predicted=3, correct=2)


def test_a_tag_that_training_never_saw_is_an_error_and_is_reported(tagger, caplog):
    scores = tagger.evaluate([sentence("Ann/B-PER left Oslo/B-CITY .")])
    assert (scores.accuracy, scores.precision, scores.recall) == (0.75, 0.5, 0.5)
    assert scores.unseen_tags == {"B-CITY": 1}
    assert "'B-CITY'" in caplog.text


def test_input_of_the_wrong_kind_is_refused(tagger):
    for call in [
        lambda: tagger.tag(["Ann", "left"]),
        lambda: tagger(["Ann", "left"]),
        lambda: list(tagger.pipe("Ann left")),
        lambda: tagger.evaluate([Sentence(["Ann"])]),
        lambda: tagger.evaluate([sentence("Ann/NOUN")]),
    ]:
        with pytest.raises(DataError):
            call()
    assert gc.isenabled()  # `tag` pauses it


def test_the_tagger_module_imports_no_torch():
    code = "import sys, neuraltag.tagger; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
