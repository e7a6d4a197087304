import gzip
import random
import re

import pytest
from seqeval.metrics import accuracy_score, classification_report

import neuraltag
from neuraltag import Scores


def score(gold, predicted, has_spans=True):
    scores = Scores(has_spans)
    for pair in zip(gold, predicted, strict=True):
        scores.add(*pair)
    return scores


@pytest.mark.parametrize("roles", ["BI", "BIES"])
def test_scores_equal_seqeval_on_ill_formed_tags(roles):
    rng = random.Random(0)
    tags = ["O", "O", *(f"{role}-{label}" for role in roles for label in ["X", "a-b"])]
    gold = [rng.choices(tags, k=rng.randint(1, 8)) for _ in range(300)]
    predicted = [[rng.choice([tag, tag, rng.choice(tags)]) for tag in row] for row in gold]
    scores, report = (
        score(gold, predicted),
        classification_report(gold, predicted, output_dict=True),
    )
    assert scores.accuracy == accuracy_score(gold, predicted)
    assert set(scores.per_type) == {"X", "a-b"}
    for label, matches in [*scores.per_type.items(), ("micro avg", scores.overall)]:
        assert list(matches.to_dict().values()) == pytest.approx(list(report[label].values()))


def test_scores_equal_conlleval_on_its_own_example(corpora):
    folder = corpora / "conlleval-example"
    gold, predicted = (
        [sentence.tags for sentence in neuraltag.read(folder / "output.txt.gz", tag_column=column)]
        for column in (2, 3)
    )
    scores = score(gold, predicted)
    report = gzip.decompress((folder / "result.txt.gz").read_bytes()).decode()
    pattern = r"(\S+) precision: +([\d.]+)%; recall: +([\d.]+)%; FB1: +([\d.]+)"
    ours = [
        tuple(f"{100 * value:.2f}" for value in (m.precision, m.recall, m.f1))
        for m in [scores.overall, *scores.per_type.values()]
    ]
    assert ours == [row[1:] for row in re.findall(pattern, report)]
    assert ours[0] == ("68.83", "80.83", "74.35")


def test_plain_labels_have_accuracy_and_no_span_scores():
    scores = score([["NOUN", "NOUN", "VERB"]], [["NOUN", "VERB", "VERB"]], has_spans=False)
    assert scores.f1 is None
    assert scores.to_dict() == {"accuracy": 2 / 3, "words": 3, "unseen_tags": {}}


@pytest.mark.parametrize(
    ("gold", "predicted", "counts"),
    [
        ("O ? I-X", "O B-X I-X", (1, 1, 1)),
        ("O ? I-X", "O O B-X", (1, 1, 0)),
        ("B-X ? ? I-X", "O O O O", (1, 0, 0)),
        ("B-X ? ? I-X", "B-X O B-X I-X", (2, 2, 2)),
        ("O ? ?", "O B-X I-X", (0, 0, 0)),
        ("O ? ?", "B-X I-X O", (0, 1, 0)),
    ],
)
def test_a_span_is_judged_on_its_known_words(gold, predicted, counts):
    scores = Scores(has_spans=True, unknown="?")
    scores.add(gold.split(), predicted.split())
    assert (scores.overall.support, scores.overall.predicted, scores.overall.correct) == counts
