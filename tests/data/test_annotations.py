import json
import random

import pytest

from neuraltag import DataError
from neuraltag.config.data import ReadOptions
from neuraltag.data.reading import examine
from neuraltag.tags import find_spans
from tests.examples import sentence

TEXT = "Greetings from Kenya"
SPAN = {"start": 15, "end": 20, "label": "LOC"}
RESULT = {"type": "labels", "value": {"start": 15, "end": 20, "text": "Kenya", "labels": ["LOC"]}}
TOKENS = [{"start": a, "end": b, "ws": True} for a, b in [(0, 9), (10, 14), (15, 20)]]
EXPECTED = [sentence("Greetings from Kenya/B-LOC")]


@pytest.fixture
def examined(write):
    def examined(*records, **options):
        path = write("\n".join(map(json.dumps, records)), "data.jsonl")
        return examine(path, ReadOptions(**options))

    return examined


@pytest.mark.parametrize(
    "record",
    [
        {"id": 1, "text": TEXT, "label": [[15, 20, "LOC"]], "Comments": []},
        {"data": TEXT, "label": [[14, 20, "LOC"]]},
        {"text": TEXT, "entities": [{"label": "LOC", "start_offset": 15, "end_offset": 20}]},
        {"text": TEXT, "spans": [SPAN], "tokens": TOKENS, "answer": "accept"},
        [{"data": {"body": TEXT}, "annotations": [{"result": [RESULT, {"type": "choices"}]}]}],
        [{"text": TEXT, "ner": [RESULT["value"]], "annotator": 1}],
        {"text": TEXT, "entities": [{"start": 15, "end": 20, "entity_group": "LOC"}]},
        {"text": TEXT, "entities": [{"start": 15, "end": 20, "entity": "LOC"}]},
        {"text": TEXT, "entities": [{"span": [15, 20], "type": "LOC"}]},
        {"text": TEXT, "spans": [SPAN], "tokens": [{k: f"{t[k]}.0" for k in t} for t in TOKENS]},
        [[TEXT, {"entities": [[15, 20, "LOC"]]}]],
        [TEXT, {"entities": [[15, 20, "LOC"]]}],
        {"text": TEXT, "ents": [], "spans": {"sc": [SPAN]}},
        {"classes": ["LOC"], "annotations": [[TEXT, {"entities": [[15, 20, "LOC"]]}], None]},
        {"text": TEXT, "ents": [SPAN], "sents": [{"start": 0, "end": 20}], "tokens": TOKENS},
    ],
)
def test_each_tools_export_is_read(examined, record):
    reading = examined(record)
    assert (reading.sentences, reading.findings) == (EXPECTED, [])


def test_a_text_with_no_spans_has_no_entities(examined):
    found = examined({"text": "Hi!"}, {"text": TEXT, "spans": [SPAN]}).sentences
    assert found == [sentence("Hi !"), *EXPECTED]
    assert (found[0].spaces, found[1].document) == ([False, True], 1)


def test_what_was_rejected_is_counted_and_not_trained_on(examined):
    wrong = SPAN | {"start": 0, "end": 9}
    reading = examined(
        {"text": TEXT, "spans": [wrong], "answer": "reject"},
        {"text": TEXT, "spans": [], "answer": "ignore"},
        {"text": TEXT, "spans": [wrong | {"answer": "reject"}, SPAN], "answer": "accept"},
        {"data": {"text": TEXT}, "annotations": [{"was_cancelled": True, "result": []}]},
        {"data": {"text": TEXT}, "annotations": [], "predictions": [{"result": [RESULT]}]},
        {"data": {"text": TEXT}, "annotations": [{"result": [RESULT], "ground_truth": True}, {}]},
    )
    assert reading.sentences == EXPECTED * 2
    assert [finding.kind for finding in reading.findings] == ["rejected"] * 6


def test_a_yes_to_one_span_says_nothing_of_the_other_words(examined):
    record = {"text": TEXT, "spans": [SPAN], "answer": "accept", "_view_id": "ner"}
    assert examined(record).sentences[0].tags == ["?", "?", "B-LOC"]


def test_a_span_off_the_given_tokens_is_reported_with_its_nearest_fit(examined):
    reading = examined({"text": TEXT, "tokens": TEXT.split(), "spans": [SPAN | {"end": 19}]})
    [(kind, place, message)] = reading.findings
    assert (reading.sentences, kind, place[-6:]) == (EXPECTED, "misaligned", "line 1")
    assert "(15, 19)" in message
    assert "nearest fit, (15, 20)" in message


def test_a_span_inside_a_word_that_we_made_splits_it(examined):
    reading = examined({"text": "two Kenyans", "label": [[4, 9, "LOC"]]})
    assert reading.sentences == [sentence("two Kenya/B-LOC ns")]
    assert reading.sentences[0].spaces == [True, False, True]
    assert [finding.kind for finding in reading.findings] == ["misaligned"]


def test_a_span_that_a_browser_shifted_is_found_by_its_text(examined):
    reading = examined(
        {"text": "😀 Oslo !", "label": [SPAN | {"start": 3, "end": 7, "text": "Oslo"}]}
    )
    assert (reading.sentences[0].tags, len(reading.findings)) == (["O", "B-LOC", "O"], 1)


def test_of_overlapping_spans_the_longer_wins_and_then_the_earlier(examined):
    spans = [[0, 1, "A"], [2, 5, "C"], [0, 3, "B"], [6, 7, "D"], [6, 7, "E"]]
    reading = examined({"text": "a b c d", "label": spans})
    assert reading.sentences == [sentence("a/B-B b/I-B c d/B-D")]
    assert [finding.kind for finding in reading.findings] == ["overlap"] * 3


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"text": TEXT, "label": [[25, 30, "LOC"]]}, "line 1: .*does not lie in the text"),
        ({"text": TEXT, "spans": [SPAN, {"start": 1}]}, "expected a span's start, end and label"),
        ({"text": TEXT, "spans": [SPAN], "tokens": ["Hello"]}, "'Hello' is not at its place"),
        ({"text": TEXT, "spans": [], "tokens": [TOKENS[2] | {"text": "from"}]}, "not at its place"),
        ({"text": TEXT, "spans": [SPAN], "ents": [SPAN]}, "Set tag_column"),
        ({"text": TEXT, "label": ["positive"]}, "a list of spans"),
    ],
)
def test_bad_spans_are_refused(examined, record, message):
    with pytest.raises(DataError, match=message):
        examined(record)


def test_any_spans_keep_exactly_their_characters_and_the_text_stays_whole(examined):
    chance = random.Random(0)
    pieces = ["Ann", "e\u0301", "北京", "😀", " ", " ", "\r\n", "\n\n", ". The", "n't", "-", "\xa0"]
    for _ in range(200):
        text = "".join(["x", *chance.choices(pieces, k=20)])
        edges = sorted(chance.sample(range(len(text) + 1), 8))
        spans = [[a, b, "X"] for a, b in zip(edges[::2], edges[1::2], strict=True)]
        found = examined({"text": text, "label": chance.sample(spans, 4)}).sentences
        assert "".join(s.origin.fields["text"] for s in found) == text
        assert "".join(word for s in found for word in s.words) == "".join(text.split())
        covered = ["".join(s.words[a:b]) for s in found for a, b, _ in find_spans(s.tags)]
        assert covered == [*filter(None, ("".join(text[a:b].split()) for a, b, _ in spans))]


@pytest.mark.parametrize(
    ("before", "start", "findings"),
    [("😀 😀 ", 4, 0), ("😀 😀 ", 6, 1), ("😀" * 9 + " ", 19, 1), ("a\r\nb\r\n", 4, 1)],
)
def test_offsets_may_be_counted_as_in_python_or_in_a_browser(examined, before, start, findings):
    reading = examined({"text": f"{before}Oslo", "label": [[start, start + 4, "LOC"]]})
    last = reading.sentences[-1]
    assert (last.words[-1], last.tags[-1], len(reading.findings)) == ("Oslo", "B-LOC", findings)


def test_label_studio_s_flat_export_gives_each_task_s_last_annotation(examined):
    task = {"text": TEXT, "id": 1, "annotator": 1, "annotation_id": 1}
    last = task | {"annotation_id": 2, "label": [RESULT["value"]]}
    reading = examined([task, last, {"text": "Never seen", "id": 2}, {"text": "Hi"}])
    assert (reading.sentences, len(reading.findings)) == ([*EXPECTED, sentence("Hi")], 2)


def test_a_region_with_no_label_is_left_out_and_counted(examined):
    bare = {"type": "labels", "value": {"start": 0, "end": 9}}
    reading = examined({"data": {"text": TEXT}, "annotations": [{"result": [bare, RESULT]}]})
    assert (reading.sentences, len(reading.findings)) == (EXPECTED, 1)
