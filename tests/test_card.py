import re
import shutil

import pytest
from huggingface_hub import ModelCard
from markdown_it import MarkdownIt

from neuraltag.card import write_card
from neuraltag.manifest import Manifest

MATCHES = {"precision": 0.5, "recall": 0.25, "f1": 1 / 3, "support": 1200}
SCORES = {"accuracy": 0.98765, "per_type": {"PER": MATCHES, "LOC": MATCHES}} | MATCHES
TRAINING = {
    "epochs": 3,
    "data": {"test": {"source": "owner/news", "sentences": 1000, "words": 25000}},
    "scores": {"test": SCORES},
}
BERT = {"type": "transformer", "pretrained": "google-bert/bert-base-cased"}
AWKWARD = [
    "<script>alert(1)</script>",
    "[a](https://example.org)",
    "a|b",
    "a\\|b",
    "`",
    "``x` *y*",
    "$x$ :smile: &amp; Sørli",
]


@pytest.fixture
def card(tmp_path):
    def card(model=BERT, tags=("O", "B-PER", "I-PER", "B-LOC"), training=TRAINING, **fields):
        manifest = Manifest(model=model, tags=tags, training=training, **fields)
        write_card(manifest, tmp_path, needs_function="function" in model)
        return ModelCard.load(tmp_path / "README.md")

    return card


def tokens(card):
    blocks = MarkdownIt("commonmark").enable("table").parse(card.text)
    return [token for block in blocks for token in block.children or [block]]


def test_the_hub_reads_the_front_matter(card):
    data = card().data
    assert (data.library_name, data.pipeline_tag) == ("neuraltag", "token-classification")
    assert data.base_model == BERT["pretrained"]
    found = {(r.dataset_type, r.dataset_split, r.metric_type): r for r in data.eval_results}
    assert found["owner/news", "test", "f1"].metric_value == 0.3333


def test_it_shows_labels_data_scores_and_settings(card):
    lines = card().text.splitlines()
    assert "`LOC`, `PER`" in lines
    assert "| test | `owner/news` | 1,000 | 25,000 |" in lines
    assert "| test | 98.77 | 50.00 | 25.00 | 33.33 | 1,200 |" in lines
    assert "| `PER` | 50.00 | 25.00 | 33.33 | 1,200 |" in lines
    assert "| `epochs` | `3` |" in lines


def test_plain_labels_have_only_an_accuracy(card):
    made = card({"type": "hmm"}, ["NOUN", "VERB"], {"scores": {"dev": {"accuracy": 0.9}}})
    assert "| dev | 90.00 |" in made.text.splitlines()
    assert "F1" not in made.text
    assert made.data.base_model is None


def test_a_model_with_no_record_has_no_empty_sections(card):
    assert re.findall("## (.*)", card(training={}).text) == ["Labels", "Usage", "Settings"]


def test_an_export_shows_its_facts_and_does_not_claim_the_scores(card):
    made = card(export={"int8": True, "agreement": 0.998123})
    assert "| `agreement` | `0.9981` |" in made.text
    assert "before it was exported" in made.text
    assert not made.data.eval_results


def test_labels_stay_text(card):
    scores = {"test": SCORES | {"per_type": dict.fromkeys(AWKWARD, MATCHES)}}
    found = tokens(card(tags=["O", *(f"B-{x}" for x in AWKWARD)], training={"scores": scores}))
    spans = [token.content for token in found if token.type == "code_inline"]
    assert [spans.count(label) for label in AWKWARD] == [2] * len(AWKWARD)
    assert not {"html_inline", "html_block", "link_open", "em_open"} & {t.type for t in found}


def test_a_name_cannot_break_out_of_the_front_matter_or_its_row(card):
    name = "x\n---\nlicense: mit\n# Big \udcff"
    made = card(training=TRAINING | {"data": {"test": TRAINING["data"]["test"] | {"source": name}}})
    assert made.data.license is None
    assert made.data.eval_results[0].dataset_name == name
    assert r"| test | `x\n---\nlicense: mit\n# Big \udcff` | 1,000 | 25,000 |" in made.text


@pytest.mark.parametrize("path", ["/home/secret/x", "secret/x", "~/secret/x", r"C:\secret\x"])
def test_no_local_path_gets_in(card, path, tmp_path, monkeypatch):
    (tmp_path / "secret" / "x").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    data = {"test": TRAINING["data"]["test"] | {"source": path}}
    cards = [
        card(BERT | {"pretrained": path}, training=TRAINING | {"teacher": path, "data": data}),
        card({"type": "bilstm", "vectors": path}, export={"data": path}),
        card({"type": "features", "word_lists": {"names": path}}),
    ]
    assert not any("secret" in made.content or made.data.base_model for made in cards)


def test_a_model_that_needs_more_than_text_says_so(card):
    assert "function=" in card({"type": "features", "function": len}).text
    assert "`pos`" in card({"type": "features", "columns": {"pos": 1}}).text


def test_the_python_example_runs(trained, tmp_path, capsys):
    folder = shutil.copytree(trained("hmm")[1], tmp_path / "model")
    write_card(Manifest.read(folder), folder)
    [code] = re.findall("```python\n(.*?)```", (folder / "README.md").read_text("utf-8"), re.S)
    exec(code.replace("MODEL", folder.as_posix()).replace("Your text goes here", "Ann left"), {})
    assert "Ann PER" in capsys.readouterr().out
