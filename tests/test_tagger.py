import itertools
import subprocess
import sys

import pytest

from neuraltag import DataError, Sentence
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


def test_the_tagger_module_imports_no_torch():
    code = "import sys, neuraltag.tagger; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
