import gc
import itertools
import subprocess
import sys
from math import prod

import pytest

import neuraltag
from neuraltag import DataError, Sentence
from neuraltag.documents import best_together
from neuraltag.metrics import Matches
from neuraltag.tagged import Tagging
from neuraltag.tags import find_spans
from neuraltag.text import Splitter
from tests.examples import SENTENCES, config_for, sentence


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


def test_a_text_is_tagged_sentence_by_sentence_with_offsets_into_the_whole(tagger):
    text = "  \N{THUMBS UP SIGN} e\u0301\r\n\r\nAnn left New York.\r\nBob Lee left Rome."
    result = tagger(text)
    sentences = [result.words[own] for own in result.sentences]
    assert list(map(len, sentences)) == [2, 5, 5]
    assert [result.tags[own] for own in result.sentences] == tagger.tag(sentences)
    assert [text[a:b] for a, b in result.offsets] == result.words
    found = [text[entity.start : entity.end] for entity in result.entities]
    assert found[-4:] == ["Ann", "New York", "Bob Lee", "Rome"]


def test_a_sentence_has_the_rest_of_its_own_text_around_it(tagger, monkeypatch):
    seen, decode = [], type(tagger).decode
    monkeypatch.setattr(type(tagger), "decode", lambda t, s: seen.extend(s) or decode(t, s))
    list(tagger.pipe(["Ann left. Bob", "Eva"]))
    first = [["Ann", "left", "."], ["Bob"]]
    assert [s.surroundings for s in seen] == [(first, 0), (first, 1), ([["Eva"]], 0)]


def test_a_model_of_lower_case_data_reads_any_case_after_it_is_loaded(tmp_path):
    lowered = [Sentence([word.lower() for word in s.words], s.tags) for s in SENTENCES]
    neuraltag.train(config_for({"type": "features"}, lowered) | {"output": tmp_path / "model"})
    tagger = neuraltag.load(tmp_path / "model")
    result, lower = tagger("ROME is where Bob Lee"), tagger("rome is where bob lee")
    assert [entity.text for entity in result.entities] == ["ROME", "Bob Lee"]
    assert [e.probability for e in result.entities] == [e.probability for e in lower.entities]


@pytest.mark.parametrize("n", [1, 7, 1000])
def test_the_n_best_of_a_text_are_the_best_of_all_its_sentences_choices(tagger, n):
    parts = ["Lee met", "Zork York", "New"]
    choices = itertools.product(*(tagger(part, n_best=1000).n_best for part in parts))
    every = {
        tuple(tag for part in choice for tag in part.tags): prod(p.probability for p in choice)
        for choice in choices
    }
    best = tagger("\n\n".join(parts), n_best=n).n_best
    shares = [tagging.probability for tagging in best]
    assert shares == pytest.approx(sorted(every.values(), reverse=True)[:n], rel=1e-4, abs=0)
    assert shares == pytest.approx([every.pop(tuple(t.tags)) for t in best], rel=1e-4, abs=0)


def test_the_n_best_keep_their_order_where_their_probabilities_round_to_zero():
    sure = [Tagging(["a"], 0.5), Tagging(["b"], 0.1)]
    unsure = [Tagging(["a"], 0.5), Tagging(["b"], 0.4)]
    first, second = best_together([*[sure] * 1500, unsure, sure], 2)
    assert (first.probability, set(first.tags), second.tags.index("b")) == (0, {"a"}, 1500)


def test_less_probable_entities_are_left_out_with_their_tags(tagger):
    result = tagger("Ann left Oslo. Zork Lee(New York)")
    for least in sorted(entity.probability for entity in result.entities):
        kept = result.at_least(least)
        assert kept.entities == [e for e in result.entities if e.probability >= least]
        assert [kept.offsets[span.start][0] for span in find_spans(kept.tags)] == [
            entity.start for entity in kept.entities
        ]
    assert len(kept.entities) < len(result.entities)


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


def test_punctuation_that_the_data_lacks_is_kept_from_the_model():
    spoken = [sentence for sentence in SENTENCES if "." not in sentence.words]
    tagger = neuraltag.train(config_for({"type": "features"}, spoken))
    options = {"probabilities": True, "n_best": 2}
    typed = tagger('we met "Bob, Lee" in Oslo?\n\n!', **options)
    plain = tagger("we met Bob Lee in Oslo", **options)
    assert " ".join(typed.tags) == "O O O B-PER I-PER I-PER O O B-LOC O O"
    assert [entity.text for entity in typed.entities] == ["Bob, Lee", "Oslo"]
    we, met, bob, lee, within, oslo = plain.probabilities
    assert typed.probabilities == [we, met, 1, bob, lee, lee, 1, within, oslo, 1, 1]
    assert typed.n_best[0].tags == typed.tags
    assert [t.probability for t in typed.n_best] == [t.probability for t in plain.n_best]
    assert not Splitter.fit(SENTENCES).hidden


def test_data_that_shares_no_label_with_the_model_is_refused(tagger):
    with pytest.raises(DataError, match="same task"):
        tagger.evaluate([Sentence(["in", "Oslo"], ["O", "B-CITY"])] * 100)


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
