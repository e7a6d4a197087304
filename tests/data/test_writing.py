import csv
import json
import random
from functools import partial

import pytest

import neuraltag
from neuraltag import DataError, Sentence, read
from neuraltag.tags import to_iob2
from tests.data.test_reading import CONLLU
from tests.examples import sentence

write_sentences = partial(neuraltag.write, overwrite=True)

TARGETS = {
    "conll": "out.conll.gz",
    "conllu": "out.conllu",
    "csv": "out.csv",
    "tsv": "out.tsv",
    "json": "out.json",
    "jsonl": "out.jsonl",
    "spans": "spans.jsonl",
    "parallel": "out.seq.in",
    "parquet": "out.parquet",
}
WORDS = ["Ann", "#", "#Oslo", '"', '"a"', ",", ";", "NA", "1", "1.0", "=1+1", "'=", "-", "@a", "_"]
WORDS += ["10\xa0000", "a\u2028b", "a\x85b", "北京", "😀", "O", "B-X", "{", "\\"]


def random_sentences(chance, format):
    words = WORDS + ["New York"] * (format != "parallel")
    sentences, document = [], 0
    for size in chance.choices(range(1, 6), k=8):
        tags = to_iob2(chance.choices(["O", "B-X", "I-X", "I-creative-work"], k=size))
        sentences.append(Sentence(chance.choices(words, k=size), tags, document))
        document += format != "parallel" and chance.random() < 0.3
    return sentences


@pytest.mark.parametrize("format", TARGETS)
def test_any_sentences_survive_a_round_trip_in_any_scheme(tmp_path, format):
    chance, path = random.Random(0), tmp_path / TARGETS[format]
    for scheme in ["iob1", "iob2", "bioes", "bilou", "bmes"] * 5:
        sentences = random_sentences(chance, format)
        assert write_sentences(sentences, path, format=format, scheme=scheme) == []
        found = read(path)
        assert found == sentences
        assert [s.document for s in found] == [s.document for s in sentences]


@pytest.mark.parametrize("format", [format for format in TARGETS if format != "parquet"])
def test_a_damaged_file_only_ever_raises_our_own_error(tmp_path, format):
    chance, path = random.Random(0), tmp_path / TARGETS[format].removesuffix(".gz")
    write_sentences(random_sentences(chance, format), path, format=format)
    clean, refused = path.read_bytes(), 0
    insertions = [
        b"",
        b"\xff",
        b"null",
        b"-1",
        b"1e999",
        b"[]",
        b"{}",
        *b'\t|\n|"|,|#| |0'.split(b"|"),
    ]
    for _ in range(300):
        damaged = bytearray(clean)
        for at in chance.choices(range(len(clean)), k=chance.randint(1, 3)):
            damaged[at : at + chance.choice([0, 1, 5, 50])] = chance.choice(insertions)
        path.write_bytes(damaged)
        try:
            assert all(len(s.words) == len(s.tags) for s in read(path))
        except DataError:
            refused += 1
    assert 0 < refused < 300


def test_a_record_with_any_value_in_any_place_only_ever_raises_our_own_error(write):
    chance = random.Random(0)
    span = {"start": 0, "end": 1, "labels": ["X"], "text": "a"}
    token = {"start": 0, "end": 1, "ws": True}
    records = [
        {"tokens": ["a"], "tags": ["B-X"], "spaces": [True], "document": 1, "text": "a"},
        {"text": "a b", "spans": [span], "tokens": [token], "sents": [token], "answer": "accept"},
        {"paragraphs": [{"sentences": [{"tokens": [{"orth": "a", "ner": "O"}] * 2}]}]},
        {"text": "a b", "label": [[0, 1, "X"]], "tokens": ["a", "b"]},
        {"data": {"text": "a"}, "annotations": [{"result": [{"type": "labels", "value": span}]}]},
    ]

    def damaged(value):
        if chance.random() < 0.08:
            return chance.choice([None, True, -1, 0.5, 9**99, "", "a", [], {}, [[]], [{}], [0, 1]])
        if isinstance(value, dict):
            return {key: damaged(item) for key, item in value.items() if chance.random() > 0.03}
        return list(map(damaged, value)) if isinstance(value, list) else value

    refused = 0
    for record in records * 200:
        try:
            read(write(json.dumps(damaged([record] * chance.randint(1, 2))), "data.json"))
        except DataError:
            refused += 1
    assert 0 < refused < 1000


@pytest.mark.parametrize("format", ["conll", "conllu", "csv", "tsv", "json", "jsonl"])
@pytest.mark.parametrize(
    "text",
    [
        "# newdoc id = a\n" + CONLLU + "# newdoc id = b\n" + CONLLU.replace("= 1", "= x"),
        "-DOCSTART-\t-X-\tO\n\n# id = 5\nAnn\tN\tB-PER\n\n-DOCSTART-\t-X-\tO\n\nran\tV\tO\n\n",
    ],
    ids=["conllu", "conll"],
)
def test_columns_comments_and_documents_come_back_unless_reported(write, tmp_path, format, text):
    source = write(text, "in.conllu" if "newdoc" in text else "in.conll")
    losses = write_sentences(read(source), tmp_path / TARGETS[format])
    if (format, source.suffix) == ("conllu", ".conll"):
        assert [loss.partition(" (")[0] for loss in losses] == ["the column 'column_1'"]
    else:
        assert losses == write_sentences(read(tmp_path / TARGETS[format]), source) == []
        assert sorted(source.read_text().split("\n")) == sorted(text.split("\n"))


@pytest.mark.parametrize("between", ["spans", "jsonl", "csv", "parquet"])
def test_a_text_comes_back_with_its_spaces_spans_and_fields(write, tmp_path, between):
    record = {
        "id": 3,
        "text": " Ann's  here.\n\nIn Oslo. ",
        "label": [[1, 4, "PER"], [18, 22, "LOC"]],
    }
    path = write(json.dumps(record), "in.jsonl")
    write_sentences(read(path), tmp_path / TARGETS[between], format=between)
    write_sentences(read(tmp_path / TARGETS[between]), path, format="spans")
    back = json.loads(path.read_text())
    assert (back["id"], back["text"]) == (3, record["text"])
    assert [[s["start"], s["end"], s["label"]] for s in back["spans"]] == record["label"]


def test_what_a_scheme_or_a_format_cannot_hold_is_said(write, tmp_path, caplog):
    touching = [sentence("Ann/B-PER Bob/B-PER")]
    [loss] = write_sentences(touching, tmp_path / "out.conll", scheme="io")
    assert "spans that touch" in loss
    assert loss in caplog.text
    losses = write_sentences(read(write(CONLLU)), tmp_path / "seq.in")
    assert "the column 'xpos' (sentences: 1; the first: " in "".join(losses)


def test_unknown_tags_keep_their_meaning_in_another_scheme(tmp_path):
    partial, path = [sentence("a/? b/I-X c/B-X d/? e")], tmp_path / "out.conll"
    assert write_sentences(partial, path, scheme="bioes") == []
    assert path.read_text().split()[1::2] == ["?", "E-X", "S-X", "?", "O"]


def test_no_cell_of_a_csv_file_can_run_as_a_formula(tmp_path):
    words, path = ["=1+1", "+1", "-", "@a", " =1", "\t=1", "'=1"], tmp_path / "out.csv"
    write_sentences([Sentence(words, ["=X"] * 7, columns={"@note": words})], path)
    with path.open(encoding="utf-8-sig") as file:
        assert not any(cell.strip()[0] in "=+-@" for row in csv.reader(file) for cell in row)
    assert read(path)[0].words == words


@pytest.mark.parametrize(
    ("word", "name"),
    [("a\tb", "out.conll"), ("-DOCSTART-", "out.conll"), ("a b", "seq.in"), ("a\nb", "out.csv")],
)
def test_a_word_that_a_format_would_change_is_refused_and_nothing_is_written(tmp_path, word, name):
    with pytest.raises(DataError, match="Write JSON Lines"):
        write_sentences([Sentence(["x", word], ["O", "O"])], tmp_path / name)
    assert not any(tmp_path.iterdir())
