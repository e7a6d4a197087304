import random

import pytest

from neuraltag.text import split_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ann left Oslo.", "Ann left Oslo ."),
        ("O'Brien's dog didn't (ever) bark...", "O'Brien 's dog did n't ( ever ) bark ..."),
        ("The U.S. paid 10,000.50 for e-mail", "The U.S. paid 10,000.50 for e - mail"),
        ("@ann #Oslo https://example.org/a?b=1.", "@ann #Oslo https://example.org/a?b=1 ."),
        ("Jose\u0301 👍🏽🇳🇴 नमस्ते", "Jose\u0301 👍🏽 🇳🇴 नमस्ते"),
        ("在Oslo工作", "在 Oslo 工 作"),
    ],
)
def test_words_are_split_from_punctuation_and_clitics(text, words):
    assert [text[start:end] for start, end in split_words(text)] == words.split()


def test_only_white_space_is_left_out():
    rng = random.Random(0)
    for _ in range(500):
        text = "".join(rng.choices("an't.U1,#@- \r\n\xa0\u200b\u200d\u0301工👍\0\ud800", k=12))
        offsets = split_words(text)
        assert "".join(text[start:end] for start, end in offsets) == "".join(text.split())
