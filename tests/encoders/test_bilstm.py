import pickle

import numpy as np
import pytest
import torch

import neuraltag
from neuraltag import Sentence, inference
from neuraltag.config.models import BiLSTMConfig
from neuraltag.encoders.bilstm import BiLSTM, BothWays
from neuraltag.features.base import word_mask
from neuraltag.features.batching import MAX_POSITIONS
from neuraltag.features.words import MAX_PADDING, NGRAM, fold
from neuraltag.storage import restore
from tests.examples import SENTENCES, config_for, sentence


@pytest.fixture
def encoder():
    torch.manual_seed(0)
    config = BiLSTMConfig(type="bilstm", word_size=3, character_filters=7, hidden_size=4)
    return BiLSTM.create(config, SENTENCES, 3).eval()


def word_by_word(encoder, words):
    """One sentence's emissions, with nothing shared between its words."""

    def index(items, item):
        return items.index(item) + 1 if item in items else 0

    rows, featurizer = [], encoder.featurizer
    for word in words:
        ids = [index(featurizer.characters, character) for character in f"  {word or ' '}  "]
        ngrams = encoder.characters(torch.tensor(ids).unfold(0, NGRAM, 1)).flatten(1)
        own = encoder.words.weight[index(featurizer.words, fold(word))]
        rows.append(torch.cat([own, encoder.filters(ngrams).max(0).values]))
    return encoder.output(encoder.layers[0](torch.stack(rows)[None], torch.tensor([len(rows)])))[0]


def test_a_batch_has_the_emissions_and_gradients_of_its_words_one_by_one(encoder):
    batch = [Sentence(["Oslo", "", "a" * 41, "Oslo", "R2D2é"]), *SENTENCES[::7]]
    inputs = {name: torch.from_numpy(a) for name, a in encoder.featurizer(batch).items()}
    distinct = {word for s in batch for word in s.words}
    assert len(inputs["ngrams"]) > sum(len(word) or 1 for word in distinct)  # some come twice

    actual = encoder(**inputs)[torch.from_numpy(word_mask(batch))]
    expected = torch.cat([word_by_word(encoder, s.words) for s in batch])
    torch.testing.assert_close(actual, expected)
    weights, slopes = list(encoder.parameters()), torch.randn_like(actual)
    torch.testing.assert_close(
        torch.autograd.grad(actual, weights, slopes), torch.autograd.grad(expected, weights, slopes)
    )


def test_counts_of_ngrams_recur_and_waste_at_most_an_eighth(encoder):
    counts = {n: len(encoder.featurizer([Sentence(["a" * n])])["ngrams"]) for n in range(1, 1025)}
    assert all(n <= count <= n * 9 / 8 for n, count in counts.items())
    assert len(set(counts.values())) == 64


def test_batches_for_tagging_are_bounded_by_positions_and_padding(encoder):
    sizes = np.array([1] * 5000 + [*range(2, 200)] + [5000])
    groups = encoder.featurizer.batches([Sentence(["a"] * size) for size in sizes], 3)
    assert sorted(index for group in groups for index in group) == list(range(len(sizes)))
    assert (len(groups[0]), len(groups[-1])) == (MAX_POSITIONS, 1)
    for group in groups[:-1]:
        assert len(group) * sizes[group].max() <= min(
            MAX_POSITIONS, sizes[group].sum() + MAX_PADDING
        )


def test_bfloat16_gives_the_same_tags_can_be_pickled_and_spares_the_model(trained, monkeypatch):
    monkeypatch.setattr("neuraltag.model.has_bfloat16", lambda device: True)
    model = restore(trained("bilstm")[1])
    narrow = inference.make_tagger(model)
    assert {weights.dtype for weights in model.state_dict().values()} <= {torch.float32, torch.bool}

    exact, copy = (
        inference.make_tagger(model, precision="float32"),
        pickle.loads(pickle.dumps(narrow)),
    )
    mask = word_mask(SENTENCES)
    rounded, copied, expected = (
        tagger.emit(tagger.featurizer(SENTENCES), mask)[mask] for tagger in (narrow, copy, exact)
    )
    assert 0 < np.abs(rounded - expected).max() < 0.02 * np.abs(expected).max()
    assert np.array_equal(copied, rounded)
    assert narrow.tag(SENTENCES) == exact.tag(SENTENCES)


def test_both_ways_equals_a_packed_bidirectional_lstm():
    torch.manual_seed(0)
    ours, packed = BothWays(3, 4), torch.nn.LSTM(3, 4, batch_first=True, bidirectional=True)
    reverse = {f"{key}_reverse": value for key, value in ours.back.state_dict().items()}
    packed.load_state_dict(ours.ahead.state_dict() | reverse)
    states, lengths = torch.randn(3, 5, 3), torch.tensor([5, 3, 1])
    rnn = torch.nn.utils.rnn
    expected = rnn.unpack_sequence(packed(rnn.pack_padded_sequence(states, lengths, True))[0])
    torch.testing.assert_close(rnn.unpad_sequence(ours(states, lengths), lengths, True), expected)


def test_vectors_carry_over_to_unseen_words_and_are_saved_with_the_model(write, tmp_path):
    # The words all fold to "00", and their characters say nothing of their tags.
    tags = {f"{n:02}": "AB"[bin(n).count("1") % 2] for n in range(100)}
    rows = [f"{word} {'1 -1' if tag == 'A' else '-1 1'}\n" for word, tag in tags.items()]
    vectors = write("".join(rows), "vectors.txt")
    sentences = [sentence(f"{word}/{tag}") for word, tag in tags.items()]
    model = {"type": "bilstm", "vectors": vectors, "character_filters": 1, "layers": 2}
    config = config_for(model | {"dropout": 0}, sentences[:80], epochs=10)
    neuraltag.train(config | {"output": tmp_path / "model"})
    vectors.unlink()
    assert neuraltag.load(tmp_path / "model").evaluate(sentences[80:]).accuracy == 1
