import random
from collections import Counter

import pytest
from seqeval import scheme as seqeval_schemes
from seqeval.metrics import classification_report

from neuraltag import ConfigError, DataError, Sentence
from neuraltag.analysis.comparing import analyse
from neuraltag.tags import find_spans, to_scheme
from tests.examples import SENTENCES
from tests.given_scores import PLAIN, SPANS, overconfident, tagger_of


def tagged(*rows):
    rows = [row.split() if isinstance(row, str) else row for row in rows]
    return [Sentence([f"w{i}" for i in range(len(row))], row) for row in rows]


def compare(gold, predicted, **options):
    return analyse(tagged(gold), predictions=[predicted.split()], **options)


def counts(analysis):
    overall = analysis.scores.overall
    return overall.support, overall.predicted, overall.correct


def noisy(scheme, prefixes):
    """Gold and predicted tags in a scheme, each with slips of its own."""
    rng = random.Random(0)
    tags = ["O", *(f"{prefix}-{label}" for prefix in prefixes for label in ["X", "a-b"])]
    clean = [to_scheme(rng.choices(tags, k=rng.randint(1, 8)), scheme) for _ in range(200)]
    return [
        [[tag if rng.random() > share else rng.choice(tags) for tag in row] for row in clean]
        for share in (0.03, 0.15)
    ]


@pytest.mark.parametrize(
    ("scheme", "prefixes", "name"),
    [
        ("iob2", "BI", "IOB2"),
        ("bioes", "BIES", "IOBES"),
        ("bilou", "BILU", "BILOU"),
        ("bmes", "BMES", "IOBES"),
    ],
)
def test_strict_scores_equal_those_of_seqeval(scheme, prefixes, name):
    gold, predicted = noisy(scheme, prefixes)
    analysis = analyse(tagged(*gold), predictions=predicted, strict=True)
    sides = ([[t.replace("M-", "I-") for t in row] for row in side] for side in (gold, predicted))
    theirs = getattr(seqeval_schemes, name)
    report = classification_report(*sides, mode="strict", scheme=theirs, output_dict=True)
    scores = analysis.scores
    for label, matches in [*scores.per_type.items(), ("micro avg", scores.overall)]:
        assert list(matches.to_dict().values()) == pytest.approx(list(report[label].values()))
    assert (analysis.mode, analysis.scheme) == ("strict", scheme)
    assert counts(analysis) != counts(analyse(tagged(*gold), predictions=predicted))


@pytest.mark.parametrize(
    ("gold", "predicted", "lenient", "strict"),
    [
        ("B-X I-X O B-Y", "I-X I-X O I-Y", (2, 2, 2), (2, 0, 0)),  # poor IOB2 is not good IO
        ("I-X I-X O I-Y", "B-X I-X O B-Y", (2, 2, 2), (2, 2, 2)),
        ("I-X B-X O I-Y", "I-X B-X O B-Y", (3, 3, 3), (3, 2, 2)),
        ("U-X U-X B-Y L-Y", "B-X B-X B-Y I-Y", (3, 3, 3), (3, 3, 3)),
        ("B-X B-X B-Y I-Y", "B-X B-X B-Y E-Y", (3, 3, 3), (3, 2, 2)),
        ("B I O B", "B I O I", (2, 2, 2), (2, 1, 1)),
        ("B I O B", "B O O B", (2, 2, 1), (2, 2, 1)),
        ("B-X ? I-Y O", "B-X B-Y I-Y O", (2, 2, 2), (2, 2, 2)),
    ],
)
def test_each_side_is_held_to_its_scheme(gold, predicted, lenient, strict):
    assert counts(compare(gold, predicted)) == lenient
    assert counts(compare(gold, predicted, strict=True)) == strict


def test_tags_of_two_schemes_are_compared_as_iob2():
    assert compare("S-X B-Y E-Y", "B-X B-Y I-Y").scores.accuracy == 1
    assert compare("X X O", "B-X I-X O", scheme="io").scores.accuracy == 1


def test_strict_mode_says_which_gold_spans_it_leaves_out(write, caplog):
    tagger = tagger_of(SPANS, [[9, 0, 0, 0, 0], [0, 9, 0, 0, 0]])
    path = write("1 B-X\n1 B-X\n0 O\n1 I-X\n")
    assert counts(analyse(path, model=tagger)) == (3, 3, 3)
    assert counts(analyse(path, model=tagger, strict=True)) == (2, 3, 2)
    assert f"1 gold spans that are not IOB2. The first: {path}, line 4" in caplog.text


@pytest.mark.parametrize(
    ("gold", "predicted", "kinds"),
    [
        ("B-X I-X O", "B-X I-X O", {}),
        ("B-X I-X O", "B-X B-X O", {"boundary": 1}),
        ("B-X I-X O", "O B-Y I-Y", {"boundary": 1}),
        ("B-X O B-X", "B-X I-X I-X", {"boundary": 2}),
        ("B-X I-X O", "B-Y I-Y O", {"type": 1}),
        ("B-X I-X O", "O O B-X", {"missed": 1, "spurious": 1}),
        ("B-X O ?", "B-X O B-X", {}),
    ],
)
def test_errors_are_sorted_by_kind(gold, predicted, kinds):
    assert +Counter(compare(gold, predicted).to_dict()["errors"]) == kinds


def test_every_gold_span_is_right_or_has_one_kind_of_error():
    gold, predicted = noisy("iob2", "BI")
    analysis = analyse(tagged(*gold), predictions=predicted)
    support, _, correct = counts(analysis)
    assert sum(len(analysis.errors[k]) for k in ("boundary", "type", "missed")) == support - correct


def test_plain_labels_have_a_confusion_matrix_and_no_spans():
    result = compare("NOUN NOUN VERB ?", "NOUN VERB VERB NOUN", unknown_tag="?").to_dict()
    assert (result["accuracy"], result["mode"]) == (2 / 3, "accuracy")
    assert result["confusion"] == {"NOUN": {"NOUN": 1, "VERB": 1}, "VERB": {"VERB": 1}}
    assert result.keys().isdisjoint({"f1", "errors"})


def test_conlleval_s_own_example_needs_no_model(corpora):
    result = analyse(predictions=corpora / "conlleval-example" / "output.txt.gz").to_dict()
    figures = [round(100 * result[key], 2) for key in ("accuracy", "precision", "recall", "f1")]
    assert figures == [84.08, 68.83, 80.83, 74.35]
    assert result["calibration_error"] is None


@pytest.mark.parametrize("tags", [SPANS, PLAIN])
def test_the_calibration_error_is_that_of_the_probabilities_that_users_see(tags):
    tagger, gold = overconfident(tags, 3, B=200)
    analysis = analyse(gold, model=tagger)
    assert tagger.emit.words == 200 * 6
    assert analysis.scores == tagger.evaluate(gold)

    gaps = Counter()
    for sentence, doc in zip(gold, tagger.pipe(gold, probabilities=True), strict=True):
        found, truth = list(enumerate(doc.tags)), list(enumerate(sentence.tags))
        shares = doc.probabilities
        if tags is SPANS:
            found, truth = find_spans(doc.tags), find_spans(sentence.tags)
            shares = [entity.probability for entity in doc.entities]
        for prediction, share in zip(found, shares, strict=True):
            gaps[min(int(10 * share), 9)] += share - (prediction in truth)
    size = sum(own.predictions for own in analysis.reliability.bins)
    assert size == (analysis.scores.overall.predicted or 200 * 6)
    assert analysis.calibration_error == pytest.approx(sum(map(abs, gaps.values())) / size)
    assert analysis.calibration_error > 0.05


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        ("a B-X\nB O\n\nc O\n", r"p, line 2 has 'B', but .*g, line 2 has 'b'"),
        ("a B-X\n\nb O\nc O\n", r"p, line 1 ends a sentence, but .*g, line 2 has 'b'"),
        ("a B-X\nb O\n", r"predictions end too soon, before .*g, line 4"),
        ("a B-X\nb O\n\nc O\n\nd O\n", "gold tags end too soon, after 2 sentences"),
        ("a DET\nb NOUN\n\nc VERB\n", "Set tag_column or predicted_column"),
        ("a B-X\nb ?\n\nc O\n", "line 2: a prediction cannot be unknown"),
        ("", "no sentences"),
    ],
)
def test_predictions_that_do_not_match_the_gold_file_are_refused(write, predicted, message):
    with pytest.raises(DataError, match=message):
        analyse(write("a B-X\nb O\n\nc O\n", "g"), predictions=write(predicted, "p"))


@pytest.mark.parametrize("text", ["a B-X\nb O\n", "a DT B-X\nb NN O\n", "a\nb\n"])
def test_a_file_with_one_column_of_tags_is_not_taken_for_conlleval_s_layout(write, text):
    with pytest.raises(DataError, match=r"gold tag and then|Set tag_column or predicted_column"):
        analyse(predictions=write(text))


def test_a_wrong_call_says_how_to_mend_it():
    with pytest.raises(ConfigError, match="Give data and a model"):
        analyse(SENTENCES)
    with pytest.raises(ConfigError, match=r"neuraltag\.load"):
        analyse(SENTENCES, model="runs/ner")
    with pytest.raises(ConfigError, match="plain labels"):
        compare("N V", "N V", strict=True)
    with pytest.raises(DataError, match="list of Sentence"):
        analyse([["O"]], predictions=[["O"]])
