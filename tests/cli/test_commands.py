import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import neuraltag
from neuraltag.cli import tag
from neuraltag.data.conll import format_sentence
from tests.data.test_reading import CONLLU
from tests.examples import SENTENCES

CORPUS = "".join(map(format_sentence, SENTENCES))
COMMAND = [sys.executable, "-m", "neuraltag"]


@pytest.fixture
def model(trained):
    return trained("hmm")[1]


@pytest.fixture
def config(write):
    write(CORPUS)
    return write("data: {train: data.conll}\nmodel: {type: bilstm}\noutput: out\n", "ner.yaml")


def test_train_then_evaluate(run, config, tmp_path):
    code, out, err = run("train", config, "training.epochs=6", "training.batch_size=4")
    assert code == 0
    assert out.startswith("dev: accuracy")
    assert "Epoch 6/6" in err
    assert "words/s" in err

    scores = json.loads(run("evaluate", tmp_path / "out", tmp_path / "data.conll", "--json")[1])
    assert [scores[key] for key in ("accuracy", "precision", "recall", "f1")] == [1, 1, 1, 1]
    assert scores["per_type"]["LOC"] == {"precision": 1, "recall": 1, "f1": 1, "support": 36}

    assert run("train", config, "model.type=hmm")[0] == 2
    assert run("train", config, "model.type=hmm", "--overwrite")[0] == 0


def test_a_model_remembers_its_column_and_fills_it_in(run, config, write, tmp_path):
    path = write(CONLLU, "ud.conllu")
    run("train", config, "model.type=hmm", f"data.train={path}", "data.tag_column=xpos")
    assert json.loads(run("evaluate", tmp_path / "out", path, "--json")[1])["accuracy"] == 1
    blank = write(CONLLU.replace("SP", "_").replace("DA", "_"), "blank.conllu")
    assert run("tag", tmp_path / "out", blank, "--format", "conll")[1] == CONLLU


def test_tag_gives_one_json_line_for_each_line_of_input(run, model, trained):
    texts = ["Ann left Oslo.", "", "in Rome\u2028é"]
    out = run("tag", model, "-", stdin="\r\n".join(texts).encode())[1]
    assert [json.loads(line) for line in out.splitlines()] == [
        trained("hmm")[0](text).to_dict() for text in texts
    ]


def test_tag_reads_and_writes_columns(run, model, write):
    assert run("tag", model, write(CORPUS), "--format", "conll")[1] == CORPUS
    out = run("tag", model, "--input", "conll", "--format", "conll", stdin=b"in\nOslo\n")[1]
    assert out == "in\tO\nOslo\tB-LOC\n\n"


def test_tag_finds_the_words_of_untagged_columns(run, config, model, write, tmp_path):
    out = run("tag", model, write("1\tin\n2\tOslo\n", "A.TSV"), "--format", "conll")[1]
    assert out == "in\tO\nOslo\tB-LOC\n\n"
    write("".join(f"x\t{line}" if line.strip() else line for line in CORPUS.splitlines(True)))
    run("train", config, "model.type=hmm", "data.word_column=1")
    assert run("tag", tmp_path / "out", tmp_path / "data.conll", "--format", "conll")[1] == CORPUS


def test_tag_writes_a_block_for_each_sentence(run, model):
    out = run("tag", model, "--text", "in Oslo. Ann left", "--format", "conll")[1]
    assert out == "in\tO\nOslo\tB-LOC\n.\tO\n\nAnn\tB-PER\nleft\tO\n\n"


def test_tag_keeps_document_boundaries(run, model, write):
    corpus = "-DOCSTART-\tO\n\nin\tO\nOslo\tB-LOC\n\n" * 2
    assert run("tag", model, write(corpus), "--format", "conll")[1] == corpus


def test_tag_adds_entities_to_the_last_column_of_conllu(run, model):
    block = "# sent_id = 1\n1\tin\tx\tADP\t_\t_\t2\tcase\t_\t{}\n2\tOslo" + "\t_" * 7 + "\t{}\n\n"
    given = block.format("_", "NER=O|SpaceAfter=No").encode()
    out = run("tag", model, "--format", "conll", stdin=given)[1]
    assert out == block.format("NER=O", "SpaceAfter=No|NER=B-LOC")


def test_tag_keeps_every_field_of_json_lines(run, model, trained, write):
    records = [
        {"id": 7, "text": "in  Oslo", "meta": {"a": [None]}, "tokens": 2},
        {"tokens": ["it's", "New", "York"], "tags": [0, 1, 2], "input_tags": "x"},
        {"text": " it's  Oslo!", "words": ["it's", "Oslo", "!"]},
        {"text": "in OSLO", "tokens": ["in", "Oslo"]},
    ]
    lines = "\r\n\r\n".join(map(json.dumps, records))
    out = run("tag", model, write(lines, "a.jsonl"))[1]
    assert run("tag", model, stdin=lines.encode("utf-8-sig"))[1] == out
    plain, given, both, differing = map(json.loads, out.splitlines())
    assert plain == records[0] | trained("hmm")[0]("in  Oslo").to_dict()
    assert given["words"] == given["tokens"]
    assert (given["input_input_tags"], given["input_tags"]) == ([0, 1, 2], "x")
    assert (both["text"], both["entities"][-1]["start"]) == (records[2]["text"], 7)
    assert (differing["input_text"], differing["text"]) == ("in OSLO", "in Oslo")

    out = run("tag", model, "--word-column", "body", stdin=b'{"body": "in Oslo"}')[1]
    assert json.loads(out)["tags"] == ["O", "B-LOC"]


def test_tag_knows_columns_by_their_first_lines_unless_it_is_told(run, model, write):
    path = write(CORPUS, "test.txt")
    assert run("tag", model, path, "--format", "conll")[1] == CORPUS
    assert run("tag", model, path, "--input", "text")[1].count("\n") == CORPUS.count("\n")


def test_tag_leaves_out_less_probable_entities(run, model, trained):
    text = "Ann left Oslo"
    unsure, sure = sorted(trained("hmm")[0](text).entities, key=lambda entity: entity.probability)
    least = (sure.probability + unsure.probability) / 2
    result = json.loads(run("tag", model, "--text", text, "--min-probability", least)[1])
    assert [entity["text"] for entity in result["entities"]] == [sure.text]
    assert [tag for tag in result["tags"] if tag != "O"] == [f"B-{sure.label}"]


@pytest.mark.parametrize("unit", ["in Oslo\n", '{"text": "in Oslo"}\n', "in O\nOslo O\n\n"])
def test_tag_writes_before_its_input_ends(run, model, monkeypatch, unit):
    places = set()  # in the input, at each write
    monkeypatch.setattr("neuraltag.data.files.BURST", 64)
    monkeypatch.setattr(tag, "_as_json", lambda *_: places.add(sys.stdin.buffer.tell()) or "\n")
    assert run("tag", model, stdin=unit.encode() * 50)[1] == "\n" * 50
    assert len(places) > 5


def test_tag_ends_quietly_when_its_reader_leaves(model, write):
    command = [*COMMAND, "tag", model, write("Ann left Oslo.\n" * 20_000, "a.txt")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_tag_gives_probabilities_and_the_n_best(run, model, trained):
    arguments = ["tag", model, "--text", "in Oslo", "--probabilities", "--n-best", 2]
    result = json.loads(run(*arguments)[1])
    assert result == trained("hmm")[0]("in Oslo", probabilities=True, n_best=2).to_dict()
    assert len(result["n_best"]) == len(result["probabilities"]) == 2
    assert f"{result['n_best'][0]['probability']:.4f}  O B-LOC" in run(*arguments, terminal=True)[1]


def test_tag_answers_each_line_of_a_pipe_that_stays_open(model):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "tag", model], text=True, **pipes) as process:
        watchdog = threading.Timer(120, process.kill)
        watchdog.start()
        for text in ["in Oslo", "Ann left"]:
            print(text, file=process.stdin, flush=True)
            assert json.loads(process.stdout.readline())["text"] == text
        watchdog.cancel()


def test_inspect_lists_transitions_and_features(run, model, trained):
    assert run("inspect", model, "I-LOC", "--top", 1)[1].endswith("  I-LOC -> O\n")
    lines = run("inspect", trained("features")[1], "I-LOC", "--top", 2)[1].splitlines()
    assert (len(lines), lines[3]) == (6, "Features")


def test_text_stays_text_on_a_terminal_and_in_a_page(run, model):
    out = run("tag", model, "--text", "\x1b[2J [red] in Oslo", terminal=True)[1]
    assert "\\x1b" in out
    assert "\x1b[2J" not in out
    assert "Oslo" in out
    assert "<script>" not in run("tag", model, "--text", "<script>", "--format", "html")[1]


def test_a_mistake_exits_2_with_one_message(run, model, config, write):
    for arguments, message in [
        (["train", "none.yaml"], "none.yaml"),
        (["train", config, "epochs"], "not an override"),
        (["train", config, "data.dev=none.conll"], "none.conll"),
        (["evaluate", "none", config], "There is no folder none"),
        (["evaluate", model, write("", "empty")], "no sentences"),
        (["tag", model, "a.txt", "--text", "a"], "not both"),
        (["tag", model, "--text", "a", "--device", "tpu"], "no device 'tpu'"),
        (["tag", model, "--text", "a", "--device", "cpu:x"], "no device 'cpu:x'"),
        (["tag", model, "--text", "a", "--n-best", "-1"], "from 0 to 1,000"),
        (["tag", model, "--min-probability", "90"], "from 0 to 1"),
        (["tag", model, write('\n{"text": "a', "a.jsonl")], "line 2: this is not JSON"),
        (["tag", model, write('{"text": null}', "b.jsonl")], "line 1: expected an object"),
        (["tag", model, write("[" * 99_999, "c.json")], "line 1: the JSON is nested"),
        (["tag", model, write("id,review\n1,in Oslo", "d.csv")], "--word-column"),
        (["tag", model, write("", "d.xlsx")], "Save it as CSV"),
        (["tag", model, "--n-best", "2", "--format", "conll"], "Use jsonl"),
    ]:
        code, out, err = run(*arguments)
        assert (code, out, err.count("Error: ")) == (2, "", 1)
        assert message in err.splitlines()[-1]


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"torch", "numpy"}),
        (["train", "{config}", "model.type=hmm"], {"pytorch_lightning", "transformers"}),
        (["train", "{config}", "model.type=features"], {"pytorch_lightning", "transformers"}),
        (["tag", "hmm", "--text", "Oslo"], {"torch"}),
        (["tag", "features pairs memm", "--text", "Oslo"], {"torch"}),
        (["tag", "bilstm", "--text", "Oslo"], {"pytorch_lightning", "transformers"}),
    ],
)
def test_a_command_imports_only_what_it_needs(config, trained, arguments, unwanted):
    command = [*COMMAND, *(argument.format(config=config) for argument in arguments)]
    if arguments[0] == "tag":
        command[-3] = trained(arguments[1])[1]
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    report = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in report.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & unwanted


@pytest.mark.skipif(sys.platform != "linux", reason="for /dev/full")
def test_buffered_output_is_written_or_its_loss_is_reported():
    buffered = {"env": os.environ | {"PYTHONUNBUFFERED": ""}, "text": True}
    assert neuraltag.__version__ in subprocess.check_output([*COMMAND, "--version"], **buffered)
    with Path("/dev/full").open("w") as full:
        ended = subprocess.run(
            [*COMMAND, "--version"], stdout=full, stderr=subprocess.PIPE, **buffered
        )
    assert (ended.returncode, ended.stderr) == (2, "Error: [Errno 28] No space left on device\n")


def test_a_terminated_run_does_not_claim_success(config, tmp_path):
    command = [*COMMAND, "train", config, "training.epochs=9999"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Epoch"))
        process.terminate()
        process.communicate()
    assert process.returncode == 128 + signal.SIGTERM
    assert [path.name for path in tmp_path.glob("out*")] == ["out.partial"]


@pytest.mark.parametrize(("name", "mark"), [("a.csv", ","), ("a.tsv", "\t")])
def test_tag_takes_the_texts_of_a_sheet_and_keeps_its_other_cells(run, model, write, name, mark):
    out = run("tag", model, write(f"id{mark}text\n007{mark}in Oslo\n", name))[1]
    assert (json.loads(out)["id"], json.loads(out)["tags"]) == ("007", ["O", "B-LOC"])
