import torch

import neuraltag
from neuraltag.encoders.bilstm import BothWays
from tests.examples import config_for, sentence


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
