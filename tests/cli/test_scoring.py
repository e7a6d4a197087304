import json

import pytest

from tests.examples import SENTENCES

CORPUS = "".join(
    "".join(f"{word}\t{tag}\n" for word, tag in zip(s.words, s.tags, strict=True)) + "\n"
    for s in SENTENCES
)
WRONG = CORPUS.replace("Oslo\tB-LOC", "Oslo\tB-PER", 1)


@pytest.fixture
def model(trained):
    return trained("hmm")[1]


def test_evaluate_shows_its_mode_errors_confusions_and_calibration(run, model, write):
    path = write(WRONG)
    out = run("evaluate", model, path, "--strict", "--precision", "float32")[1]
    assert out.startswith("Mode: strict")
    assert f"'Oslo' in {path}, line 3" in out
    assert ["B-PER", "1", "36", ".", ".", "."] in map(str.split, out.splitlines())
    result = json.loads(run("evaluate", model, path, "--json")[1])
    assert (result["mode"], result["errors"]["type"]) == ("conlleval", 1)
    assert f"Calibration error: {result['calibration_error']:.4f}" in out


@pytest.mark.parametrize("format", ["conll", "jsonl"])
def test_what_tag_writes_scores_as_the_model_does(run, model, write, format):
    gold = write(WRONG)
    predictions = write(run("tag", model, gold, "--format", format)[1], f"out.{format}")
    direct = json.loads(run("evaluate", model, gold, "--json")[1])
    later = json.loads(run("evaluate", gold, "--predictions", predictions, "--json")[1])
    assert later == direct | {"calibration_error": None, "calibration": []}


def test_evaluate_takes_the_reading_options(run, model, write):
    path = write("S-PER x Ann\n- x é\n".encode("cp1252"))
    options = "--word-column 2 --tag-column 0 --encoding cp1252 --unknown-tag - --scheme bioes"
    result = json.loads(run("evaluate", model, path, "--json", *options.split())[1])
    assert (result["words"], result["f1"], result["scheme"]) == (1, 1, "bioes")


def test_evaluate_scores_a_dataset_s_test_split_unless_told_otherwise(run, model, tmp_path):
    from datasets import Dataset, DatasetDict

    tags = {"train": "O", "validation": "B-PER", "test": "B-LOC"}
    rows = {name: {"tokens": [["in", "Oslo"]], "tags": [["O", tag]]} for name, tag in tags.items()}
    DatasetDict({name: Dataset.from_dict(own) for name, own in rows.items()}).save_to_disk(tmp_path)
    for options, tag in [([], "B-LOC"), (["--split", "dev"], "B-PER")]:
        assert (
            tag in json.loads(run("evaluate", model, tmp_path, "--json", *options)[1])["confusion"]
        )
    assert "no split 'tset'" in run("evaluate", model, tmp_path, "--split", "tset")[2]


def test_many_tags_give_the_commonest_confusions(run, write):
    rows = [f"w{i} T{i} T{i + i % 2}\n" for i in [*range(400), 7, 7]]
    lines = run("evaluate", "--predictions", write("".join(rows)))[1].splitlines()
    assert len(lines) < 30
    assert next(line for line in lines if "%" in line).split() == ["T7", "T8", "3", "100%"]


def test_check_is_short_unless_asked_for_everything(run, model, write):
    files = write(CORPUS, "train.conll"), write(WRONG, "dev.conll")
    out = run("check", *files, "--model", model)[1]
    assert "also in the training file: 36 in file 2" in out
    assert "file:  [Ann PER] left [Oslo PER] .\n    model: [Ann PER] left [Oslo LOC] ." in out
    assert out.count("is also in") == 4
    assert run("check", *files, "--all")[1].count("is also in") == 36
    [doubt] = json.loads(run("check", *files, "--model", model, "--json")[1])["doubts"]
    assert (doubt["place"], doubt["suggested"]) == (f"{files[1]}, line 3", SENTENCES[0].tags)


def test_text_stays_text_in_both_commands(run, write):
    path = write("\x1b[2J [red]\x1b[1m [/b]\n\n\x1b[2J [/b] [/b]\n")
    for out in run("check", path, "--tag-column", 1)[1], run("evaluate", "--predictions", path)[1]:
        assert "[red]\\x1b[1m" in out
        assert "\x1b" not in out


def test_a_wrong_form_of_evaluate_names_the_right_ones(run, model, write):
    path = write(CORPUS)
    for arguments in [], [path], [path, path], [model, path, "--predictions", path]:
        code, out, err = run("evaluate", *arguments)
        assert (code, out) == (2, "")
        assert "DATA --predictions FILE" in err


def test_gold_tags_on_a_pipe_get_their_warnings(run, model):
    code, _, err = run("evaluate", model, "-", stdin=f"Bob\tI-PER\n\n{CORPUS}".encode())
    assert (code, "Ill-formed spans repaired: 1" in err) == (0, True)


def test_check_lists_labels_that_may_be_misspelt(run, write):
    assert "line 3: 'noun' is taken as" in run("check", write("a NOUN\nb NOUN\nc noun\n"))[1]


@pytest.mark.parametrize(
    "name", ["gold.jsonl", "gold.json", "gold.csv", "gold.tsv", "gold.parquet"]
)
def test_tag_takes_the_formats_that_evaluate_does(run, model, write, tmp_path, name):
    run("convert", write(WRONG), gold := tmp_path / name)
    predictions = write(run("tag", model, gold)[1], "out.jsonl")
    direct = json.loads(run("evaluate", model, gold, "--json")[1])
    later = json.loads(run("evaluate", gold, "--predictions", predictions, "--json")[1])
    assert later["f1"] == direct["f1"] < 1


def test_entities_that_tag_adds_to_conllu_can_be_scored(run, model, write, tmp_path):
    run("convert", gold := write(CORPUS), tmp_path / "in.conllu")
    out = write(run("tag", model, tmp_path / "in.conllu", "--format", "conll")[1], "out.conllu")
    assert json.loads(run("evaluate", gold, "--predictions", out, "--json")[1])["f1"] == 1


@pytest.mark.parametrize(
    ("header", "columns"),
    [("", "word_column: 1, tag_column: 2"), ("text\ttoken\tner\n", "tag_column: ner")],
)
def test_a_model_s_columns_give_way_in_another_layout(run, write, tmp_path, header, columns):
    write(header + "".join(f"x\t{x}" if x.strip() else x for x in CORPUS.splitlines(True)), "a")
    config = f"data: {{train: a, {columns}}}\nmodel: {{type: hmm}}\noutput: out"
    run("train", write(config, "c.yaml"))
    model, plain = tmp_path / "out", write(CORPUS)
    assert json.loads(run("evaluate", model, plain, "--json")[1])["f1"] == 1
    assert run("tag", model, plain, "--format", "conll")[1] == CORPUS
    assert run("evaluate", model, plain, "--tag-column", "ner")[0] == 2
