import json

import pytest

from neuraltag import DataError, read
from neuraltag.config.data import ReadOptions
from neuraltag.data.reading import read_file
from tests.examples import sentence

RECORDS = [
    {"id": 7, "tokens": ["Ann", "left"], "pos": ["N", "V"], "ner_tags": ["U-PER", "O"]},
    {"id": 8, "tokens": ["Oslo"], "pos": ["N"], "ner_tags": ["U-LOC"]},
]
LINES = "".join(f"{json.dumps(record)}\n" for record in RECORDS)
EXPECTED = [sentence("Ann/B-PER left"), sentence("Oslo/B-LOC")]


@pytest.mark.parametrize("name", ["data.json", "data.jsonl", "data.txt"])
@pytest.mark.parametrize(
    "text",
    [
        LINES,
        "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
        LINES.replace("tokens", "Words").replace("ner_tags", "gold"),
        LINES + '{"tokens": [], "ner_tags": []}',
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        json.dumps({"version": 1, "data": RECORDS}),
        json.dumps({key: [record[key] for record in RECORDS] for key in RECORDS[0]}),
    ],
)
def test_json_in_its_usual_shapes_reads_alike(write, text, name):
    assert read(write(text, name)) == EXPECTED


def test_tokens_may_carry_their_own_tags(write):
    tokens = [
        [{"orth": w, "ner": t} for w, t in zip(s.words, s.tags, strict=True)] for s in EXPECTED
    ]
    sentences = [{"tokens": each} for each in tokens]
    assert read(write(json.dumps(sentences))) == EXPECTED
    assert read(write(json.dumps([{"paragraphs": [{"sentences": sentences}]}]))) == EXPECTED


def test_other_columns_and_fields_are_kept(write):
    path = write(LINES)
    first = read(path)[0]
    assert (first.columns["pos"], first.origin.fields) == (["N", "V"], {"id": 7})
    assert read(path, tag_column="pos")[0].tags == ["N", "V"]
    assert [s.tags for s in read_file(path, ReadOptions(), tagged=False)] == [[], []]


def test_a_record_of_docstart_is_a_boundary(write):
    marker = '{"tokens": ["-DOCSTART-"], "pos": ["-X-"], "ner_tags": ["O"]}\n'
    found = read(write(marker + LINES + marker + LINES))
    assert (found, [s.document for s in found]) == (EXPECTED * 2, [0, 0, 1, 1])


def test_numbered_tags_need_their_names(write):
    path = write('{"tokens": ["Ann", "left", "it"], "tags": [1, 0, -100]}')
    assert read(path, tag_names="O, B-PER") == [sentence("Ann/B-PER left it/?")]
    with pytest.raises(DataError, match="Set tag_names"):
        read(path)
    with pytest.raises(DataError, match="the tag 1 has no name"):
        read(path, tag_names=["O"])
    with pytest.raises(DataError, match="set unknown_tag"):
        read(path, tag_names=["VERB", "NOUN"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LINES + '{"tokens": ["a", "b"], "ner_tags": ["O"]}', "line 3: there are 2 words, but"),
        (LINES + '{"tokens": ["a"], "pos": ["N"]}', "line 3: .*'ner_tags' has no list"),
        (LINES + '{"tokens": [], "ner_tags": ["O"]}', "line 3: there are no words"),
        (LINES + '{"tokens": "a"}', "line 3: expected a list of words"),
        (LINES + '{"tokens": ["a"', "line 3: not valid JSON"),
        (LINES + "[" * 100_000, "line 3: .*nested too deeply"),
        (LINES.replace("Oslo", r"\ud83d"), "line 2: .*half a character"),
        (LINES.replace('"Oslo"', "null"), "line 2: a word is null"),
        (json.dumps([*RECORDS, 3]), "record 3: expected an object"),
        ('{"title": "Ann left"}', "Set word_column and tag_column .*title"),
    ],
    ids=range(10),
)
def test_bad_json_is_refused_with_its_place_and_cause(write, text, message):
    with pytest.raises(DataError, match=message):
        read(write(text, "data.jsonl"))
