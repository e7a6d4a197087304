import json
import signal
import subprocess
import sys

import pytest

import neuraltag
from neuraltag.benchmark import run as benchmark_run
from neuraltag.cli import main
from neuraltag.data.conll import format_sentence
from tests.examples import SENTENCES
from tests.training.processes import STEP, at, send

CORPUS = "".join(map(format_sentence, SENTENCES))
CONFIG = """
data: {train: train.conll, test: test.conll}
models:
  hmm: {model: {type: hmm}}
seeds: [0, 1]
output: out
"""
TINY = {"type": "bilstm", "hidden_size": 4, "word_size": 4, "character_filters": 4}
BILSTM = [f"models.lstm.model.{key}={value}" for key, value in TINY.items()]
BILSTM += ["models.lstm.training.epochs=2"]


@pytest.fixture
def config(write):
    write(CORPUS, "train.conll")
    write(CORPUS, "test.conll")
    return write(CONFIG, "all.yaml")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def benchmark(config, capsys, monkeypatch):
    """Runs the command in this process, and gives its exit code, stdout and stderr."""

    def run(*overrides):
        monkeypatch.setattr(sys, "argv", ["neuraltag", "benchmark", str(config), *overrides])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def results(out):
    return json.loads((out / "results.json").read_text())


def test_a_comparison_leaves_models_reports_and_the_winner(benchmark, out, tmp_path):
    code, shown, _ = benchmark(*BILSTM)
    record = results(out)
    assert (code, record["best"], record["split"]) == (0, "hmm", "test")
    assert "hmm scores highest" in shown
    assert shown.startswith("test.conll: F1 on test")
    assert record["config"]["data"]["test"] == str(tmp_path / "test.conll")
    assert record["verdict"] in (out / "report.md").read_text("utf-8")
    assert "Learning curves" in (out / "report.html").read_text("utf-8")

    first, second = record["models"]["lstm"]["runs"]
    assert first["model_sha256"] != second["model_sha256"]
    assert second["scores"] == neuraltag.load(out / "lstm/seed-1").evaluate(SENTENCES).to_dict()
    best = neuraltag.load(out / "best").evaluate(SENTENCES)
    assert best.f1 == pytest.approx(record["models"]["hmm"]["score"])


def test_a_run_of_counted_models_imports_neither_lightning_nor_transformers(config):
    command = [sys.executable, "-X", "importtime", "-m", "neuraltag", "benchmark", config]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "torch" in imported
    assert not imported & {"pytorch_lightning", "transformers"}


def test_after_an_interruption_only_the_rest_is_trained(benchmark, monkeypatch):
    run_trial = benchmark_run.run_trial

    def interrupt_the_second(splits, config, fingerprint):
        if config.training.seed == 1:
            raise KeyboardInterrupt
        return run_trial(splits, config, fingerprint)

    with monkeypatch.context() as patch:
        patch.setattr(benchmark_run, "run_trial", interrupt_the_second)
        assert benchmark()[0] == 130
    assert "hmm, seed 0: already trained\nhmm, seed 1: training" in benchmark()[2]


def test_a_rerun_gives_the_same_results(benchmark, out):
    benchmark()
    before = results(out)
    assert benchmark()[2].count(": already trained") == 2
    assert results(out) == before


@pytest.mark.parametrize(
    ("path", "content", "kept"),
    [
        ("train.conll", CORPUS + "Hi\tO\n", 0),
        ("test.conll", CORPUS + "Hi\tO\n", 0),
        ("out/hmm/seed-0.json", "{", 1),
        ("out/hmm/seed-0/weights.safetensors", "", 1),
    ],
    ids=["train", "test", "record", "weights"],
)
def test_what_changed_or_was_damaged_is_trained_again(benchmark, write, path, content, kept):
    benchmark()
    write(content, path)
    code, _, log = benchmark()
    assert (code, log.count(": already trained")) == (0, kept)


def test_a_model_is_trained_again_if_its_settings_or_its_files_changed(benchmark, write):
    settings = [*BILSTM, "seeds=0", f"models.lstm.model.vectors={write('Ann 1 2', 'v.txt')}"]
    expected = "hmm, seed 0: already trained\nlstm, seed 0: training"
    benchmark(*settings)
    assert "lstm, seed 0: already trained" in benchmark(*settings)[2]
    write("Ann 3 4", "v.txt")
    assert expected in benchmark(*settings)[2]
    assert expected in benchmark(*settings, "models.lstm.training.epochs=1")[2]


def test_one_failed_model_does_not_lose_the_others(benchmark, write, out):
    vectors = write("Ann 1 2\nBob 1\n", "[red]\x9b.txt")
    code, shown, log = benchmark(*BILSTM, "seeds=0", f"models.lstm.model.vectors={vectors}")
    assert code == 1
    assert "lstm failed" in shown
    assert "[red]" in shown.replace("\n", "")
    assert "\x9b" not in shown + log
    assert "line 2" in results(out)["models"]["lstm"]["error"]
    assert neuraltag.load(out / "best")


def test_the_reports_are_written_even_if_every_model_fails(benchmark, out, monkeypatch):
    monkeypatch.setattr(benchmark_run, "run_trial", lambda *_: 1 / 0)
    assert benchmark()[0] == 1
    assert results(out)["best"] is None
    assert "ZeroDivisionError" in (out / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "mistake",
    [
        "model.vectors=none.txt",
        "training.epochs=0",
        "model.start_from=./none",
        "training.teacher=.",
    ],
)
def test_a_mistake_in_the_last_model_stops_the_first_from_training(benchmark, out, mistake):
    assert benchmark(*BILSTM, f"models.lstm.{mistake}")[0] == 2
    assert not out.exists()


def test_a_file_in_the_way_of_the_winner_is_found_before_training(benchmark, write, out):
    write("", "out/.neuraltag-benchmark")
    write("mine", "out/best/notes.txt")
    code, _, log = benchmark()
    assert (code, "notes.txt" in log, (out / "hmm").exists()) == (2, True, False)


def test_an_interrupted_trial_leaves_no_checkpoint_to_resume(benchmark, out, monkeypatch):
    at(STEP, 2, send(signal.SIGINT))(monkeypatch.setattr)
    monkeypatch.setattr(benchmark_run, "rehearse", lambda *_: None)
    code, _, log = benchmark(*BILSTM, "models.hmm=")
    assert (code, "--resume" in log, "run the same command again" in log) == (130, False, True)
    assert not list((out / "lstm").iterdir())


def test_a_report_that_is_not_ours_is_not_replaced(benchmark, write):
    mine = write("mine", "out/report.md")
    code, _, log = benchmark()
    assert (code, mine.read_text()) == (2, "mine")
    assert "which no benchmark wrote" in log


def test_a_file_put_in_a_model_folder_is_left_alone(benchmark, write, out):
    benchmark()
    mine = write("mine", "out/hmm/seed-0/notes.txt")
    assert benchmark()[2].count(": already trained") == 2
    assert not (out / "best/notes.txt").exists()
    assert benchmark("data.test=")[0] == 1
    assert mine.exists()


def test_without_a_test_file_the_table_warns(benchmark, out):
    assert "optimistic" in benchmark("data.test=", "seeds=0")[1]
    assert results(out)["split"] == "dev"


@pytest.mark.parametrize("columns", ["40", "80"])
def test_a_long_name_cuts_no_figure_short(benchmark, out, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", columns)
    shown = benchmark(f"models.{'x' * 40}.model.type=hmm", "models.hmm=")[1]
    assert max(map(len, shown.splitlines())) <= 80
    row = (out / "report.md").read_text("utf-8").splitlines()[4]
    assert all(cell.strip() in shown for cell in row.split("|")[2:])
