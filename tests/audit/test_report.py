import pytest

from neuraltag import DataError, Sentence
from neuraltag.audit.doubts import rank_doubts
from neuraltag.audit.report import check
from tests.examples import sentence
from tests.given_scores import PLAIN, SPANS, tagger_of


@pytest.fixture
def file(write, tmp_path, monkeypatch):
    """Writes sentences like `Ann/B-PER left`, and gives the file's name."""
    monkeypatch.chdir(tmp_path)

    def file(name, *texts):
        rows = (zip(s.words, s.tags, strict=True) for s in map(sentence, texts))
        write("\n".join("".join(f"{word}\t{tag}\n" for word, tag in own) for own in rows), name)
        return name

    return file


def found(report, kind):
    return [(note.place, note.message) for note in report.findings if note.kind == kind]


def places(report, kind):
    return [place for place, _ in found(report, kind)]


def test_sizes_labels_and_repairs(file):
    report = check(file("a", "Ann/B-PER Lee/I-PER left x/?", "to Oslo/I-LOC Bob/B-PER Eva/B-PER"))
    [profile] = report.files
    wanted = {"sentences": 2, "words": 8, "spans": 4, "unknown tags": 1, "longest sentence": 4}
    assert wanted.items() <= profile.sizes.items()
    assert profile.labels == {"PER": 3, "LOC": 1}
    assert places(report, "repair") == ["a, line 7"]


def test_repeats_are_told_apart_and_the_training_file_is_found_by_name(file):
    dev = file("dev", "a/B-X b", "c", "e")
    report = check(dev, file("test", "c", "e", "e"), file("train", "c", "a b/B-X", "c"))
    assert [profile.path for profile in report.files] == ["train", "dev", "test"]
    assert found(report, "leaked") == [
        ("dev, line 1", "'a b' is also in train, line 3, with other tags"),
        ("dev, line 4", "'c' is also in train, line 1"),
        ("test, line 1", "'c' is also in train, line 1"),
    ]
    assert places(report, "shared") == ["test, line 3", "test, line 5"]
    assert places(report, "duplicate") == ["train, line 6", "test, line 5"]


def test_rare_labels_and_unseen_tags(file):
    train = file("train", "a/B-X " * 5, "b/B-Y")
    report = check(train, file("test", "c/B-X d/I-X e/? f/B-Z"))
    assert found(report, "rare") == [("train, line 7", "'Y' x 1")]
    assert found(report, "unseen") == [("test, line 2", "'I-X' x 1"), ("test, line 4", "'B-Z' x 1")]


def test_a_phrase_conflicts_by_type_by_edges_and_by_omission(file):
    usual = ["New/B-LOC York/I-LOC"] * 3
    unusual = ["New/B-ORG York/I-ORG", "New York", "New York", "New/B-X York"]
    harmless = ["New/B-ORG York/I-ORG Times/I-ORG", "New/? York/?", "in/B-Y New/I-Y York"]
    report = check(file("a", *usual, *unusual, *harmless))
    there = "but '[New York LOC]' x 3, as in a, line 1"
    assert [pair for pair in found(report, "conflict") if "York" in pair[1]] == [
        ("a, line 10", f"'[New York ORG]' x 1, {there}"),
        ("a, line 19", f"'[New X] York' x 1, {there}"),
        ("a, line 13", f"'New York' x 2, {there}"),
        ("a, line 16", f"'New York' x 2, {there}"),
    ]


def test_a_plain_label_conflicts_only_between_the_same_words(file):
    texts = ["we/P run/V on/A"] * 2 + ["a/D run/N on/A", "we/P run/N on/A"]
    assert found(check(file("a", *texts)), "conflict") == [
        ("a, line 14", "'we run/N on' x 1, but 'we run/V on' x 2, as in a, line 2")
    ]


def test_doubts_are_ranked_by_the_least_likely_tag():
    tagger = tagger_of(PLAIN, [[2, 0, 0], [0, 5, 0]])
    rows = ["N V", "V V", "V N", "? NEW"]
    sentences = [Sentence([]), *(Sentence(["0", "1"], row.split()) for row in rows)]
    first, second = rank_doubts(tagger, sentences)
    assert (first.sentence, first.position, second.sentence) == (sentences[3], 1, sentences[2])
    assert first.probability == pytest.approx(0.00665, abs=1e-5)
    assert first.excerpts() == ["0/V 1/N", "0/N 1/V"]


def test_an_excerpt_never_cuts_a_span():
    tagger = tagger_of(SPANS, [[9, 0, 0, 0, 0], [0, 9, 0, 0, 0], [0, 0, 9, 0, 0]])
    given = Sentence([*"0122222200000"], ["O", "B-X", *["I-X"] * 5, *["O"] * 6])
    [doubt] = rank_doubts(tagger, [given])
    assert doubt.excerpts() == ["[1 2 2 2 2 2 X] 2 0 0 0 0", "[1 2 2 2 2 2 2 X] 0 0 0 0"]


def test_files_that_cannot_be_compared_are_refused(file):
    with pytest.raises(DataError, match="right column"):
        check(file("train", "a/B-X b"), file("test", "a/DET b/NOUN"))
    with pytest.raises(DataError, match="empty has no sentences"):
        check("train", file("empty"))


def test_the_czech_test_set_has_its_184_unseen_tags(corpora):
    files = [corpora / f"ud-czech-cltt/cs_cltt-ud-{name}.conllu.gz" for name in ("test", "train")]
    unseen = found(check(*files, tag_column="xpos"), "unseen")
    assert (len(unseen), len({message for _, message in unseen})) == (184, 99)


def test_snips_has_26_test_sentences_in_train(corpora):
    report = check(*(corpora / "snips" / f"{name}.seq.in.gz" for name in ("test", "train")))
    assert len(found(report, "leaked")) == 26


def test_parallel_files_count_once(write):
    report = check(write("Ann left\n", "seq.in"), write("B-PER O\n", "seq.out"))
    assert (len(report.files), [note.kind for note in report.findings]) == (1, ["rare"])
