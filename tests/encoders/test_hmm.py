import math

import pytest
import torch

import neuraltag
from neuraltag import CRF, Sentence
from neuraltag.encoders.hmm import HMM
from neuraltag.features.words import WordFeaturizer
from neuraltag.storage import restore
from tests.examples import sentence


def test_an_unknown_word_is_tagged_from_its_neighbours():
    train = [sentence("the/DET dog/NOUN runs/VERB"), sentence("a/DET cat/NOUN sleeps/VERB")]
    tagger = neuraltag.train({"data": {"train": train}, "model": {"type": "hmm"}})
    assert tagger.tag([["the", "wug", "runs"]]) == [["DET", "NOUN", "VERB"]]


def test_a_long_sequence_does_not_underflow():
    hmm, crf = HMM(WordFeaturizer(["a", "b"]), num_tags=2), CRF(2)
    for table in (hmm.emissions, crf.transitions.data, crf.start_transitions.data):
        table.fill_(math.log(0.5))
    words = torch.from_numpy(hmm.featurizer([Sentence(["a", "b"] * 5000)])["words"])
    assert crf(hmm(words)).log_partition().item() == pytest.approx(-6931.47, abs=0.005)


def test_the_probabilities_of_all_sentences_of_one_length_sum_to_one(trained):
    model = restore(trained("hmm")[1]).model
    words = torch.cartesian_prod(*[torch.arange(len(model.encoder.emissions))] * 3)
    log_p = model.crf(model({"words": words})).log_partition()
    assert log_p.isfinite().all()
    assert log_p.exp().sum().item() == pytest.approx(1, abs=1e-5)


@pytest.mark.usefixtures("filled_cache")
def test_it_tags_a_named_corpus_well(corpora):
    tagger = neuraltag.train({"data": {"corpus": "ud-english-ewt"}, "model": {"type": "hmm"}})
    dev = neuraltag.read(corpora / "ud-english-ewt/en_ewt-ud-dev.conllu.gz")
    assert tagger.evaluate(dev).accuracy > 0.895
