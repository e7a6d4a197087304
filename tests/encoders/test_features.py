import json
import math
import random

import pycrfsuite
import pytest

import neuraltag
from neuraltag import ConfigError, DataError, ModelError, Sentence
from neuraltag.data.corpora import fetch
from neuraltag.features.context import WordList
from tests.examples import SENTENCES, config_for, sentence


def train(sentences=SENTENCES, output=None, **model):
    return neuraltag.train(
        config_for({"type": "features", **model}, sentences) | {"output": output}
    )


def features_of(tagger, words):
    inputs = tagger.featurizer([Sentence(words)])
    names = [tagger.featurizer.describe(key) for key in tagger.featurizer.keys[inputs["ids"]]]
    return [set(names[a:b]) for a, b in zip(inputs["starts"], inputs["starts"][1:], strict=False)]


def test_templates_give_the_features_that_they_spell():
    templates = ["bias", "word", "prefix2", "suffix9@1", "shape@-1 lower"]
    tagger = train([sentence("İ/X Ölé/Y 3.14/X")] * 2, templates=templates)
    assert features_of(tagger, ["İ", "O\u0308lé", "Öl"]) == [
        {"bias", "word=İ", "prefix2=i̇", "suffix9@1=ölé", "shape@-1=<edge> lower=i̇"},
        {"bias", "word=Ölé", "prefix2=öl", "shape@-1=X lower=ölé"},
        {"bias", "prefix2=öl", "suffix9@1=<edge>"},
    ]


@pytest.mark.parametrize("head", ["crf", "memm"])
@pytest.mark.parametrize("optimizer", ["adagrad", "lbfgs"])
def test_only_a_template_with_the_previous_tag_learns_parity(head, optimizer):
    shuffler, sentences = random.Random(0), []
    for _ in range(150):
        words = shuffler.choices(["keep", "flip"], k=6)
        tags = [["EVEN", "ODD"][words[: t + 1].count("flip") % 2] for t in range(6)]
        sentences.append(Sentence(words, tags))
    plain, paired = (
        train(sentences, head=head, optimizer=optimizer, templates=[template])
        for template in ("word", "word tag@-1")
    )
    assert plain.evaluate(sentences).accuracy < 0.8
    assert paired.tag([["flip"] * 21 + ["keep"]])[0][-3:] == ["EVEN", "ODD", "ODD"]
    assert "tag@-1=EVEN word=flip" in [name for name, _ in paired.strongest_features("ODD", 3)]


def test_label_bias_defeats_the_memm_and_not_the_crf():
    # After the first letter, each tag has one successor, so a MEMM can no longer heed the words.
    sentences = [sentence("r/R1 i/I b/B")] * 45 + [sentence("r/R2 o/OH b/B")] * 5
    crf, memm = (
        train(sentences, head=h, templates=["word"], optimizer="lbfgs") for h in ("crf", "memm")
    )
    assert crf.tag([list("rib"), list("rob")]) == [["R1", "I", "B"], ["R2", "OH", "B"]]
    assert memm.tag([list("rob")])[0][0] == "R1"


def word_features(words, i):
    word = words[i][0]
    return {
        "word": word.lower(),
        "title": word.istitle(),
        "length": math.log(len(word) + 1),
        "first": i == 0,  # these two stand for the start and end scores, which CRFsuite lacks
        "last": i == len(words) - 1,
    }


def test_lbfgs_reaches_crfsuites_objective_and_its_probabilities(tmp_path):
    given = neuraltag.read(fetch("sample", "train"))[:150]
    sentences = [Sentence(s.words, [tag[-3:] for tag in s.tags]) for s in given]
    settings = {"feature.possible_states": True, "feature.possible_transitions": True}
    peer = pycrfsuite.Trainer("lbfgs", settings | {"c2": 0.5, "epsilon": 1e-7}, verbose=False)
    for s in sentences:
        features = [word_features([*zip(s.words)], i) for i in range(len(s.words))]
        # Two weights for one feature cost what one does for a feature that is √2 times as strong.
        peer.append([f | {k: 2**0.5 * f[k] for k in ("first", "last")} for f in features], s.tags)
    peer.train(str(tmp_path / "peer"))

    train(sentences, tmp_path / "ours", function=word_features, optimizer="lbfgs", l2=0.5)
    last_row = (tmp_path / "ours/metrics.csv").read_text().split()[-1].split(",")
    objective = float(last_row[1]) * sum(len(s.words) for s in sentences)
    assert objective == pytest.approx(peer.logparser.last_iteration["loss"], rel=1e-4)


def test_a_function_is_not_saved_and_must_be_given_again(tmp_path, trained):
    tagger = train(output=tmp_path / "out", function=word_features)
    assert features_of(tagger, ["left", "Oslo"])[1] == {"word=oslo", "title", "length", "last"}
    assert "function" not in json.loads((tmp_path / "out/model.json").read_text())["model"]
    loaded = neuraltag.load(tmp_path / "out", function=word_features)
    assert loaded("Ann left Oslo") == tagger("Ann left Oslo")
    with pytest.raises(ModelError, match="Give it again"):
        neuraltag.load(tmp_path / "out")
    with pytest.raises(ModelError, match="without a feature function"):
        neuraltag.load(trained("features")[1], function=word_features)


@pytest.mark.parametrize("optimizer", ["adagrad", "lbfgs"])
def test_a_large_number_does_not_swamp_the_other_features(optimizer):
    def with_large(words, i):
        return word_features(words, i) | {"place": 1e4 * (i + 1)}

    assert train(function=with_large, optimizer=optimizer).evaluate(SENTENCES).f1 == 1


@pytest.mark.parametrize("result", [["a"], {"a": None}, {"a": math.nan}, {"a": 1e39}])
def test_a_function_that_gives_no_features_is_named(result):
    with pytest.raises(DataError, match=r"model\.function"):
        train(function=lambda words, i: result)


@pytest.mark.parametrize("function", [None, lambda rows, i: {"pos": rows[i][1]}])
def test_other_columns_are_features(write, tmp_path, function):
    path = write("word pos tag\n" + "a NN B-NP\nb VB O\n\na VB O\nb NN B-NP\n\n" * 4)
    model = {"type": "features", "columns": {"pos": "POS"}, "function": function}
    neuraltag.train({"data": {"train": path}, "model": model, "output": tmp_path / "out"})
    tagger = neuraltag.load(tmp_path / "out", function=function)
    assert tagger.evaluate(neuraltag.read(path)).f1 == 1
    [result] = tagger.pipe([Sentence(["z", "z"], columns={"POS": ["VB", "NN"]})])
    assert result.tags == ["O", "B-NP"]
    with pytest.raises(DataError, match="column 'POS'"):
        tagger("a b")
    with pytest.raises(DataError, match="columns as in training"):
        tagger.tag([Sentence(["a"] * 9, columns={"POS": ["O"] * 9})])
    with pytest.raises(DataError, match="holds the tags"):
        neuraltag.train({"data": {"train": path}, "model": model | {"columns": {"pos": 2}}})


def test_a_word_list_finds_what_training_lacks_and_is_saved(write, tmp_path):
    path = write("Oslo\nRome\nnew york\n\nLa Paz\n", "places.txt")
    sentences = [*SENTENCES, sentence("La Scala")]
    train(sentences, tmp_path / "out", word_lists={"places": path}, templates=["bias", "places"])
    path.unlink()
    assert neuraltag.load(tmp_path / "out")("to LA PAZ").tags == ["O", "B-LOC", "I-LOC"]


def test_a_word_list_takes_the_longest_match_however_it_is_split():
    marks = WordList(["New York", "New York City", "St. Ives", "北京"]).mark
    assert (
        "".join(marks(["New", "York", "City", "New", "York", "New", "St", ".", "Ives", "北", "京"]))
        == "BIIBIOBIIBI"
    )


def test_l1_makes_a_much_smaller_model_that_is_nearly_as_good(tmp_path):
    sentences, sizes, scores = neuraltag.read(fetch("sample", "train")), [], []
    for l1 in (0, 0.5):
        train(sentences, tmp_path / str(l1), l1=l1)
        sizes.append((tmp_path / str(l1) / "weights.safetensors").stat().st_size)
        tagger = neuraltag.load(tmp_path / str(l1))
        scores.append(tagger.evaluate(neuraltag.read(fetch("sample", "dev"))).accuracy)
    assert sizes[1] < sizes[0] / 4
    assert scores[1] > scores[0] - 0.01


def test_the_strongest_features_and_transitions_are_listed(trained):
    tagger = train(templates=["word"])
    assert [name for name, _ in tagger.strongest_features("I-LOC", 1)] == ["word=York"]
    names = [name for name, _ in tagger.strongest_transitions("I-LOC", 99)]
    assert names.index("B-LOC -> I-LOC") < names.index("I-LOC -> I-LOC")
    assert "O -> I-LOC" not in names
    with pytest.raises(ConfigError, match="Did you mean 'B-LOC'"):
        tagger.strongest_features("b-loc")
    with pytest.raises(ModelError, match="type: features"):
        trained("hmm")[0].strongest_features("O")


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"templates": ["sufix3"]}, "Did you mean 'suffix3'"),
        ({"templates": ["word[-1]"]}, "is no template"),
        ({"templates": ["tag@-2"]}, "unknown part 'tag@-2'"),
        ({"templates": []}, "at least one"),
        ({"templates": [" ".join(["word"] * 20)]}, "too many combinations"),
        ({"templates": ["tag@-1"], "head": "softmax"}, "does not see"),
        ({"columns": {"word": 1}}, "'word' is taken"),
        ({"l1": 1, "optimizer": "lbfgs"}, "l1 goes with"),
        ({"columns": {"my-pos": 1}}, "only letters"),
        ({"l2": 1}, "l2 with"),
        ({"function": "os.getcwd"}, "callable"),
    ],
)
def test_a_mistake_is_named(model, message):
    with pytest.raises(ConfigError, match=message):
        train(**model)


@pytest.mark.usefixtures("filled_cache")
def test_it_tags_a_named_corpus_well(corpora):
    tagger = neuraltag.train({"data": {"corpus": "ud-english-ewt"}, "model": {"type": "features"}})
    dev = neuraltag.read(corpora / "ud-english-ewt/en_ewt-ud-dev.conllu.gz")
    assert tagger.evaluate(dev).accuracy > 0.951
