import pytest

import neuraltag
from neuraltag import ConfigError, DataError, Sentence
from tests.examples import SENTENCES, config_for

ALL_MARKED = [
    Sentence([*s.words, "on", day], [*s.tags, "O", "B-DATE"])
    for s, day in zip(SENTENCES, ["Monday", "Friday"] * 18, strict=True)
]
DATES_MARKED = [Sentence(s.words, ["O"] * (len(s.tags) - 1) + ["B-DATE"]) for s in ALL_MARKED]


@pytest.mark.parametrize(("name", "kind"), [("bert", "transformer"), ("bilstm", "bilstm")])
def test_a_new_label_is_learnt_and_the_old_ones_are_kept(trained, tmp_path, name, kind):
    model = {"type": kind, "start_from": str(trained(name)[1])}
    config = config_for(model, DATES_MARKED, epochs=10, batch_size=8)
    config["data"]["test"] = DATES_MARKED
    neuraltag.train(config | {"output": tmp_path / "out"})
    tagger = neuraltag.load(tmp_path / "out")
    scores = tagger.evaluate(ALL_MARKED).per_type
    before = trained(name)[0].evaluate(ALL_MARKED).per_type
    assert scores["DATE"].f1 > 0.8
    assert all(scores[label].f1 >= before[label].f1 - 0.05 > 0.5 for label in ("LOC", "PER"))
    test = tagger.manifest.training["scores"]["test"]  # which says nothing of the old labels
    assert test["support"] == test["per_type"]["DATE"]["support"]
    assert test["precision"] > 0.8


def test_old_labels_are_filled_in_even_where_dev_marks_them(trained):
    config = config_for({"type": "bilstm", "start_from": str(trained("bilstm")[1])}, DATES_MARKED)
    config["data"]["dev"] = ALL_MARKED
    config["training"] = {"epochs": 10, "batch_size": 8}
    assert neuraltag.train(config).evaluate(ALL_MARKED).f1 > 0.8


def test_what_cannot_go_on_from_the_old_model_is_refused(trained):
    model = {"type": "bilstm", "start_from": str(trained("bilstm")[1])}
    for change in ({"hidden_size": 7}, {"type": "transformer"}):
        with pytest.raises(ConfigError, match=f"model.{next(iter(change))} is"):
            neuraltag.train(config_for(model | change))
    with pytest.raises(DataError, match="tag_column"):
        neuraltag.train(config_for(model, [Sentence(["a", "b"], ["DET", "NOUN"])]))
