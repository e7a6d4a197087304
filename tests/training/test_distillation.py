import numpy as np
import pytest

import neuraltag
from neuraltag import ConfigError, Sentence
from neuraltag.config.data import DataConfig
from neuraltag.data.splits import load_splits
from neuraltag.training.distillation import SOFTNESS, teach
from tests.examples import SENTENCES, config_for

FEW = [s for s in SENTENCES if s.words[0] == "Bob" and "York" in s.words]
TEXTS = [" ".join(s.words) for s in SENTENCES]


@pytest.mark.parametrize("kind", ["bilstm", "transformer"])
def test_a_student_learns_from_text_what_its_own_data_lacks(trained, tiny_encoder, kind):
    extra = {"pretrained": tiny_encoder(), "head": "softmax"} if kind == "transformer" else {}
    settings = {"epochs": 12, "batch_size": 8, "learning_rate": 0.01}
    config = config_for({"type": kind, **extra}, FEW, **settings)
    assert neuraltag.train(config).evaluate(SENTENCES).f1 < 0.9
    config["data"]["unlabelled"] = TEXTS
    config["training"]["teacher"] = str(trained("features")[1])
    assert neuraltag.train(config).evaluate(SENTENCES).f1 == 1


def test_lessons_hold_the_softened_marginals_in_the_students_tags(trained):
    teacher, folder = trained("hmm")
    people = [Sentence(s.words, [t if "PER" in t else "O" for t in s.tags]) for s in SENTENCES]
    splits = load_splits(DataConfig(train=people, dev=people, unlabelled=["Eva left Rome"]), 0)
    first, *_, unlabelled = teach(str(folder), splits, "cpu").train
    assert (first.tags, unlabelled.tags) == (people[0].tags, ["B-PER", "O", "O"])
    [(_, decoded)] = teacher.decode(people[:1])
    expected = decoded.at(SOFTNESS).marginals()[0][:, teacher.tagset.encode(["B-PER", "I-PER"])]
    np.testing.assert_allclose(first.marginals[:, 1:], expected, atol=1e-6)
    np.testing.assert_allclose(first.marginals.sum(1), 1, atol=1e-5)


def test_what_cannot_be_taught_is_refused(trained):
    teacher = str(trained("hmm")[1])
    with pytest.raises(ConfigError, match="no tag 'B-DATE'"):
        neuraltag.train(
            config_for({"type": "bilstm"}, [Sentence(["May"], ["B-DATE"])], teacher=teacher)
        )
    with pytest.raises(ConfigError, match="Only a neural model"):
        neuraltag.train(config_for({"type": "features"}, teacher=teacher))
