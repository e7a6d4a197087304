import json

DATA = "# id = 1\nAnn\tN\tB-PER\nBob\tN\tB-PER\n\n"


def test_the_scheme_changes_and_all_else_stays(run, write, tmp_path):
    code, out, err = run("convert", write(DATA), tmp_path / "out.conll", "--scheme", "BILOU")
    assert (code, out) == (0, "")
    assert "tags in column 2, IOB2" in err
    assert (tmp_path / "out.conll").read_text() == DATA.replace("B-", "U-")


def test_the_format_goes_by_the_suffix_unless_given(run, write, tmp_path):
    out = tmp_path / "out.jsonl"
    run("convert", write(DATA), out, "--bare")
    assert json.loads(out.read_text()) == {"tokens": ["Ann", "Bob"], "tags": ["B-PER", "B-PER"]}
    run("convert", write(DATA), out, "--to", "spans", "--overwrite")
    record = json.loads(out.read_text())
    assert [record["text"][span["start"] : span["end"]] for span in record["spans"]] == [
        "Ann",
        "Bob",
    ]


def test_what_is_lost_is_said(run, write, tmp_path):
    code, _, err = run("convert", write(DATA), tmp_path / "out.conll", "--scheme", "io")
    assert code == 0
    assert "cannot hold some tags" in err


def test_a_mistake_exits_2_and_changes_no_file(run, write, tmp_path):
    path, out = write(DATA), tmp_path / "out.conll"
    for arguments, message in [
        ([path], "--overwrite"),
        ([out.with_suffix(".xlsx")], "Save it as CSV"),
        ([out, "--scheme", "iob3"], "'bioes'"),
        ([out, "--tag-column", "1", "--scheme", "bioes"], "plain labels"),
    ]:
        code, _, err = run("convert", path, *arguments)
        assert (code, message in err) == (2, True)
    assert (path.read_text(), out.exists()) == (DATA, False)


def test_a_dash_is_not_taken_for_a_file_s_name(run, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "should name a file" in run("convert", write(DATA), "-")[2]


def test_a_dataset_s_split_can_be_chosen(run, tmp_path):
    from datasets import Dataset, DatasetDict

    rows = {name: {"tokens": [[name]], "tags": [["B-X"]]} for name in ("train", "test")}
    DatasetDict({name: Dataset.from_dict(own) for name, own in rows.items()}).save_to_disk(tmp_path)
    run("convert", tmp_path, tmp_path / "out", "--split", "test", "--to", "inline")
    assert (tmp_path / "out").read_text() == "test|B-X\n"
