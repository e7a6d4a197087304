"""Token classifiers of the transformers library, in each way that they write spans."""

import functools
import shutil
from pathlib import Path

import huggingface_hub
import pytest
import torch
from transformers import AutoModelForSequenceClassification as ForSequences
from transformers import AutoModelForTokenClassification as ForTokens
from transformers import AutoTokenizer

import neuraltag
from neuraltag import ModelError, Sentence
from neuraltag.classifiers import PROBE, PROBE_SENTENCES
from neuraltag.encoders.relabelling import Relabel
from neuraltag.loading import open_model
from neuraltag.tags import TagSet, to_iob2, to_scheme
from neuraltag.tags.spelling import respell_labels
from tests import examples
from tests.examples import config_for

DATA = [*neuraltag.read(PROBE)[:PROBE_SENTENCES], examples.sentence("Ann/B-PER Bob/B-PER left")]
SPELLINGS = {
    **{name: functools.partial(to_scheme, scheme=name) for name in ("iob2", "iob1", "io", "bilou")},
    "bare": lambda tags: [tag[2:] or tag for tag in tags],
}


def argmax(folder, sentences):
    model, tokenizer = ForTokens.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    for words in (sentence.words for sentence in sentences):
        encoded = tokenizer(words, is_split_into_words=True, return_tensors="pt")
        best = model(**encoded).logits[0].argmax(1).tolist()
        firsts = map(encoded.word_ids().index, range(len(words)))
        yield [model.config.id2label[best[first]] for first in firsts]


@pytest.fixture(scope="module")
def classifier(tiny_encoder, tmp_path_factory):
    """Gives the folder of one that transformers alone trained to know DATA by heart."""

    @functools.cache
    def train(spelling, family="bert"):
        gold = [SPELLINGS[spelling](sentence.tags) for sentence in DATA]
        labels = sorted({tag for tags in gold for tag in tags})
        tokenizer = AutoTokenizer.from_pretrained(tiny_encoder(family))
        torch.manual_seed(0)
        model = ForTokens.from_pretrained(
            tiny_encoder(family), id2label=dict(enumerate(labels)), dtype=torch.float32
        )
        model.get_input_embeddings().requires_grad_(False).weight.normal_()
        batch = tokenizer([" ".join(s.words) for s in DATA], padding=True, return_tensors="pt")
        wanted = torch.full_like(batch.input_ids, -100)
        for row, (sentence, tags) in enumerate(zip(DATA, gold, strict=True)):
            for place, tag in enumerate(tags):
                start = len(" ".join([*sentence.words[:place], ""]))
                wanted[row, batch.char_to_token(row, start)] = labels.index(tag)
        optimizer = torch.optim.Adam(model.parameters(), 0.01)
        for _ in range(1000):
            optimizer.zero_grad()
            result = model(**batch, labels=wanted)
            shares = result.logits.softmax(2)[wanted >= 0].gather(1, wanted[wanted >= 0][:, None])
            if shares.min() > 0.97:
                break
            result.loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
            optimizer.step()
        folder = tmp_path_factory.mktemp(spelling)
        model.save_pretrained(folder), tokenizer.save_pretrained(folder)
        return folder

    return train


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_way_to_write_spans_comes_out_as_iob2(classifier, spelling):
    tagger = neuraltag.load(classifier(spelling))
    keeps_neighbours_apart = spelling not in ("io", "bare")
    expected = [
        s.tags if keeps_neighbours_apart else to_iob2(to_scheme(s.tags, "io")) for s in DATA
    ]
    assert tagger.tag(DATA) == expected
    [doc] = tagger.pipe(DATA[:1])
    assert [(e.text, e.probability > 0.9) for e in doc.entities] == [("Adewale Johnson", True)]


@pytest.mark.parametrize("spelling", ["iob1", "io"])
def test_where_an_i_may_open_a_span_the_tags_are_the_argmax(classifier, spelling):
    unseen = neuraltag.read(PROBE)[PROBE_SENTENCES:]
    found = neuraltag.load(classifier(spelling), precision="float32").tag(unseen)
    assert found == [to_iob2(tags) for tags in argmax(classifier(spelling), unseen)]


def test_only_a_model_that_opens_spans_with_b_is_held_to_it(classifier):
    for spelling, is_held in [("iob2", True), ("bilou", True), ("iob1", False)]:
        assert open_model(classifier(spelling))[0].encoder.relabel.may_open.any() != is_held


@pytest.mark.parametrize(
    ("labels", "o_is_outside", "expected"),
    [
        ("O B_PER I_PER", True, "O B-PER I-PER"),
        ("O PER-B PER-I", False, "O B-PER I-PER"),
        ("o b-per i-per", False, "O B-per I-per"),
        ("[PAD] O B I X", True, "None O B I None"),
        ("O B-PER I-PER DATE", False, "O B-PER I-PER I-DATE"),
        ("PAD O PER LOC", True, "None O I-PER I-LOC"),
        ("O N V X", False, None),
        ("NOUN B-NOUN I-NOUN X", False, None),
        ("LABEL_0 LABEL_1", False, None),
    ],
)
def test_other_spellings_of_span_tags_are_understood(labels, o_is_outside, expected):
    spelt = respell_labels(labels.split(), o_is_outside)
    assert (spelt and " ".join(map(str, spelt))) == expected


def test_a_span_is_not_split_after_a_doubtful_first_word():
    tagset = TagSet(["O", "B-PER", "I-PER", "B-LOC", "I-LOC"])
    relabel = Relabel([None, "O", "I-PER", "I-LOC"], tagset, i_may_open=False)
    shares = torch.tensor([[[0.01, 0.3, 0.44, 0.25], [0.01, 0.03, 0.94, 0.02]]])
    paths = neuraltag.CRF.from_labels(tagset.tags).decode(relabel(shares.log()))
    assert tagset.decode(paths[0].tolist()) == ["B-PER", "I-PER"]
    assert relabel.sources().tolist() == [1, 2, 2, 3, 3]


def test_a_text_of_any_length_is_tagged(classifier):
    assert len(neuraltag.load(classifier("iob2")).tag([DATA[0].words * 100])[0]) == 1100


@pytest.mark.parametrize(("spelling", "family"), [("io", "bert"), ("iob2", "modernbert")])
def test_it_trains_further_and_is_saved_whole(classifier, tmp_path, spelling, family):
    new = [Sentence([*s.words, "Monday"], ["O"] * len(s.words) + ["B-DATE"]) for s in DATA]
    model = {"type": "transformer", "start_from": str(classifier(spelling, family))}
    neuraltag.train(config_for(model, new, epochs=15) | {"output": tmp_path / "out"})
    old = neuraltag.load(model["start_from"]).tag(new)
    wanted = [Sentence(s.words, [*tags[:-1], "B-DATE"]) for s, tags in zip(new, old, strict=True)]
    scores = neuraltag.load(tmp_path / "out").evaluate(wanted).per_type
    assert min(scores[label].f1 for label in ("DATE", "LOC", "PER")) > 0.8


def test_other_models_are_refused(tiny_encoder, tmp_path):
    folder = shutil.copytree(tiny_encoder(), tmp_path / "sequences")
    ForSequences.from_pretrained(folder).save_pretrained(folder)
    for name in (folder, tiny_encoder()):
        with pytest.raises(ModelError, match="not a token classifier"):
            neuraltag.load(name)


def test_a_model_of_ours_loads_by_its_hub_id(trained, tmp_path, monkeypatch):
    """From the Hub client's own cache, laid out as a download leaves it."""
    tagger, folder = trained("hmm")
    repository, commit = tmp_path / "models--someone--tagger", "a" * 40
    shutil.copytree(folder, repository / "snapshots" / commit)
    Path.mkdir(repository / "refs"), (repository / "refs" / "main").write_text(commit)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    assert neuraltag.load("someone/tagger")("Ann left Oslo") == tagger("Ann left Oslo")
    with pytest.raises(ModelError, match="unset HF_HUB_OFFLINE"):
        neuraltag.load("someone/else")
    monkeypatch.chdir(tmp_path)
    Path("someone").mkdir()
    with pytest.raises(ModelError, match=r"There is no folder"):
        neuraltag.load("someone/tagger")
