import io
import json
import os
import signal
import subprocess
import sys
import threading

import pytest

from neuraltag.cli import main
from neuraltag.data.conll import format_sentence
from tests.data.test_reading import CONLLU
from tests.examples import SENTENCES

CORPUS = "".join(map(format_sentence, SENTENCES))
COMMAND = [sys.executable, "-m", "neuraltag"]


@pytest.fixture
def run(capsys, monkeypatch):
    """Runs a command in this process, and gives its exit code, stdout and stderr."""

    def run(*arguments, stdin=b"", terminal=False):
        monkeypatch.setattr(sys, "argv", ["neuraltag", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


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
        (["evaluate", "none", config], "none is not a folder"),
        (["evaluate", model, write("", "empty")], "no sentences"),
        (["tag", model, "a.txt", "--text", "a"], "not both"),
        (["tag", model, "--text", "a", "--device", "tpu"], "no device 'tpu'"),
        (["tag", model, "--text", "a", "--device", "cpu:x"], "no device 'cpu:x'"),
        (["tag", model, "--text", "a", "--n-best", "-1"], "from 0 to 1,000"),
        (["tag", model, "--n-best", "2", "--format", "conll"], "Use jsonl"),
    ]:
        code, out, err = run(*arguments)
        assert (code, out, err.count("\n")) == (2, "", 1)
        assert message in err


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"torch", "numpy"}),
        (["train", "{config}", "model.type=hmm"], {"pytorch_lightning", "transformers"}),
        (["train", "{config}", "model.type=features"], {"pytorch_lightning", "transformers"}),
    ],
)
def test_a_command_imports_only_what_it_needs(config, arguments, unwanted):
    command = [*COMMAND, *(argument.format(config=config) for argument in arguments)]
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    report = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in report.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & unwanted


def test_a_terminated_run_does_not_claim_success(config, tmp_path):
    command = [*COMMAND, "train", config, "training.epochs=9999"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Epoch"))
        process.terminate()
        process.communicate()
    assert process.returncode == 128 + signal.SIGTERM
    assert not list(tmp_path.glob("out*"))
