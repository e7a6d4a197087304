import random
import re
from html import unescape

import pytest

from neuraltag import Sentence
from neuraltag.benchmark import table
from neuraltag.benchmark.answers import Confusion
from neuraltag.benchmark.comparison import Comparison, Result, rank
from neuraltag.benchmark.page import render_page
from neuraltag.benchmark.provenance import describe_data
from neuraltag.benchmark.trial import Trial, read_curves
from neuraltag.config.data import DataConfig
from neuraltag.data.splits import Splits
from neuraltag.tags import TagSet
from tests.examples import sentence


def splits_of(train, test):
    return Splits(TagSet.from_sentences(train), train, [], test)


def trial(predictions, seed=0, dev_score=0.5, curve=()):
    costs = {"train_seconds": 1234.5, "words_per_second": 1e6, "size_bytes": 4e8}
    curves = {"dev_score": curve, "loss": curve}
    known = {"fingerprint": "", "model_sha256": "", "device": "cpu", "curves": curves, **costs}
    return Trial(seed=seed, dev_score=dev_score, predictions=predictions, **known)


def compare(splits, failures=None, **predictions):
    results = rank([Result(name, [trial(tags)], splits) for name, tags in predictions.items()])
    spans, data = splits.tagset.has_spans, describe_data(DataConfig(), splits)
    return Comparison(results, failures or {}, [0], spans, "test", data)


def page(comparison):
    return render_page(comparison, {"hardware": {}, "versions": {}})


@pytest.mark.parametrize("tags", [["O", "B-X", "I-X", "B-Y", "I-Y"], ["NOUN", "VERB"]])
def test_the_score_is_that_of_evaluate_even_with_unknown_tags(tags):
    choose = random.Random(0).choices
    test = [Sentence(list("abcdef"), choose([*tags, "?"], k=6)) for _ in range(100)]
    splits = splits_of([Sentence(tags, tags)], test)
    result = Result("m", [trial([choose(tags, k=6) for _ in test])], splits)
    assert result.score == pytest.approx(result.scores[0].headline[1])


def test_an_entity_is_seen_if_its_whole_text_is_an_entity_in_train():
    train = [sentence("Ann/B-PER Lee/I-PER met Bob/B-PER in May")]
    test = [sentence("Bob/B-PER met Ann/B-PER and May/B-PER")]
    result = Result("m", [trial([["B-PER", "O", "B-PER", "O", "O"]])], splits_of(train, test))
    assert result.seen == {"score": 1, "support": 1}
    assert result.unseen == {"score": pytest.approx(2 / 3), "support": 2}


def test_plain_labels_have_an_accuracy_on_seen_and_on_unseen_words():
    splits = splits_of([sentence("a/DET dog/NOUN")], [sentence("a/DET cat/NOUN sat/VERB")])
    result = Result("m", [trial([["DET", "NOUN", "NOUN"]])], splits)
    assert (result.seen["score"], result.unseen["score"]) == (1, 0.5)
    assert list(result.mistakes) == [Confusion("VERB", "NOUN", False)]


def test_each_kind_of_mistake_is_told_apart():
    gold = [sentence("a/B-X b/B-X c/I-X d/B-Y e")]
    result = Result("m", [trial([["B-Y", "B-X", "O", "O", "B-X"]])], splits_of(gold, gold))
    kinds = [("X", "Y", False), ("X", "X", True), ("Y", None, False), (None, "X", False)]
    assert list(result.mistakes) == kinds


def test_the_seed_to_keep_is_chosen_on_dev_and_not_on_test():
    gold = [sentence("a/B-X")]
    trials = [trial([["B-X"]], seed=0, dev_score=0.1), trial([["O"]], seed=1, dev_score=0.2)]
    result = Result("m", trials, splits_of(gold, gold))
    assert (result.kept.seed, result.score) == (1, 0.5)


def test_the_verdict_parts_real_differences_from_doubtful_ones():
    gold, right, wrong = [sentence("a/B-X")] * 30, [["B-X"]], [["O"]]
    models = {"poor": wrong * 30, "good": right * 30, "near": right * 29 + wrong}
    comparison = compare(splits_of(gold, gold), **models)
    assert re.fullmatch(
        r"good scores highest\. Its lead over poor is real for this one seed.* "
        r"cannot tell it from near, which does not show that they are equally good\.",
        table.verdict(comparison),
    )
    assert "seed noise is not measured" in table.markdown(comparison)


def test_the_users_text_stays_text():
    word, label = "<script>alert(1)</script>", '"><img>'
    gold = [Sentence([word, "b"], [f"B-{label}", "O"])]
    comparison = compare(splits_of(gold, gold), {"bad": "<b>[a](b)|"}, m=[["O", f"B-{label}"]])
    html = page(comparison)
    assert not re.search("<script|<img|<b>|https?:", html)
    assert word in unescape(html)
    assert label in unescape(html)
    assert r"\<b>\[a\](b)\|" in table.markdown(comparison)


def test_the_page_stays_short_with_hundreds_of_tags():
    tags = [f"T{n}" for n in range(300)]
    gold = [Sentence(tags, tags)]
    assert page(compare(splits_of(gold, gold), m=[tags[::-1]])).count('<td class="examples">') == 12


@pytest.mark.parametrize(("curve", "charts"), [([], 1), ([(1, 0.5)], 1), ([(1, 0), (2, 0)], 3)])
def test_learning_curves_need_two_epochs(curve, charts):
    gold = [sentence("a/B-X")]
    splits = splits_of(gold, gold)
    results = [Result("m", [trial([["O"]], curve=curve)], splits)]
    html = page(Comparison(results, {}, [0], True, "test", describe_data(DataConfig(), splits)))
    assert html.count("<svg") == charts


def test_curves_are_read_from_the_cells_that_are_filled(write, tmp_path):
    path = write("dev_accuracy,dev_f1,epoch,train_loss\n0.9,0.5,1,\n,,1,2.0\n", "metrics.csv")
    assert read_curves(path) == {"dev_score": [(1, 0.5)], "loss": [(1, 2.0)]}
    assert read_curves(tmp_path / "none.csv") == {"dev_score": [], "loss": []}
