import pytest

from neuraltag import DataError
from neuraltag.data import vectors


@pytest.mark.parametrize(
    "text",
    [
        "the 1 2\n. . . 3 -4e0\n",
        "2 2\nthe 1 2 \n. . . 3 -4 \n",
        "\ufeff2 2\r\nthe\t1 2\r\n. . .\t3 -4\r\n\r\n",
    ],
)
def test_glove_word2vec_and_fasttext_read_alike(write, text):
    found = vectors.read_vectors(write(text), set())
    assert {word: v.tolist() for word, v in found.items()} == {"the": [1, 2], ". . .": [3, -4]}


def test_past_the_most_frequent_only_wanted_words_are_kept(write, monkeypatch):
    monkeypatch.setattr(vectors, "MOST_FREQUENT", 1)
    assert list(vectors.read_vectors(write("a 1\nb 2\nc 3\n"), {"c"})) == ["a", "c"]


@pytest.mark.parametrize("line", ["b 1", "b 1 x", "b 1 nan", "b 1 2 3"])
def test_a_damaged_row_is_named(write, line):
    with pytest.raises(DataError, match="line 2: expected a word and then 2 numbers"):
        vectors.read_vectors(write(f"a 1 2\n{line}\n"), set())
