import random
from itertools import accumulate

import pytest
from transformers import AutoTokenizer

import neuraltag
from neuraltag import Sentence
from neuraltag.features.subwords import SubwordFeaturizer, windows
from tests.conftest import FAMILIES


@pytest.fixture(scope="module", params=sorted(FAMILIES.keys() - {"deberta"}))
def pair(request, tiny_encoder):
    """A real tokenizer, and our featurizer for it after saving and loading."""
    tokenizer = AutoTokenizer.from_pretrained(tiny_encoder(request.param))
    source = tokenizer.backend_tokenizer.to_str()
    ids = tokenizer.pad_token_id, tokenizer.unk_token_id
    return tokenizer, SubwordFeaturizer.from_tokenizer(source, 32, *ids)


def test_windows_ask_about_each_word_once_and_give_it_context():
    rng = random.Random(0)
    for _ in range(300):
        room, longest = rng.randint(6, 60), rng.choice([1, 3, 30])
        sizes = [rng.randint(1, min(longest, room // 2)) for _ in range(rng.randint(1, 150))]
        offsets = [0, *accumulate(sizes)]
        asked = []
        for start, first, last, stop in windows(offsets, room, range(len(sizes))):
            assert start <= first < last <= stop
            assert offsets[stop] - offsets[start] <= room
            if longest == 1:
                assert first - start == min(first, room // 4)
                assert stop - last == room // 4 or last == len(sizes)
            asked += range(first, last)
        assert asked == list(range(len(sizes)))


def test_words_get_the_pieces_that_they_have_in_running_text(pair):
    tokenizer, featurizer = pair
    pieces = featurizer([Sentence(["in", "Oslo", "Zoë", "unbelievably"])])["pieces"]
    assert pieces.tolist() == [tokenizer(" in Oslo Zoë unbelievably").input_ids]


def test_a_byte_level_model_keeps_its_pieces_after_loading(trained, tiny_encoder):
    tagger, folder = trained("roberta")
    expected = [AutoTokenizer.from_pretrained(tiny_encoder("roberta"))(" in Oslo").input_ids]
    for featurizer in (tagger.featurizer, neuraltag.load(folder).featurizer):
        assert featurizer([Sentence(["in", "Oslo"])])["pieces"].tolist() == expected


def test_every_word_is_read_at_its_own_first_piece(pair):
    tokenizer, featurizer = pair
    odd = ["\u200b", "", "\ud800", tokenizer.sep_token, tokenizer.pad_token, "a/" * 1500]
    plain = ["in", "Oslo", "unbelievably", "1234567", "cold"]
    words = random.Random(0).choices(odd + plain * 3, k=300)
    inputs = featurizer([Sentence(["short"]), Sentence(words)])

    assert inputs["pieces"].shape[1] <= 32
    firsts = inputs["first_pieces"][1].tolist()
    assert len(set(firsts)) == len(words)
    assert inputs["attention_mask"].flat[firsts].all()
    assert ((inputs["pieces"] == tokenizer.sep_token_id).sum(1) == 1).all()
    for word, piece in zip(words, inputs["pieces"].flat[firsts], strict=True):
        assert word in odd or piece == tokenizer(f" {word}").input_ids[1]
