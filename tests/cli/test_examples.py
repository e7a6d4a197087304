from pathlib import Path


def test_the_copies_train_and_evaluate_where_they_land(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code, out, _ = run("examples")
    assert code == 0
    assert {*map(Path, out.splitlines())} == {*Path().glob("*/*")}
    assert run("train", "configs/hmm.yaml", "data.corpus=", "data.train=sample/train.conll")[0] == 0
    assert "accuracy" in run("evaluate", "runs/hmm", "sample/test.conll")[1]


def test_a_changed_file_is_kept_and_a_lost_one_comes_back(run, tmp_path):
    run("examples", tmp_path)
    changed, lost = tmp_path / "configs/hmm.yaml", tmp_path / "sample/dev.conll"
    changed.write_text("mine")
    lost.unlink()
    code, out, err = run("examples", tmp_path)
    assert (code, out, changed.read_text()) == (0, f"{lost}\n", "mine")
    assert err.count("Kept") == 1
    assert f"Kept {changed}" in err
