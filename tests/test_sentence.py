import pytest

from neuraltag import DataError, Entity, Sentence, TaggedText


@pytest.mark.parametrize(
    ("words", "tags", "message"),
    [
        (["a", "b"], ["O"], "2 words but 1 tags"),
        ("a b", [], "list of strings"),
        (["a"], [3], "list of strings"),
    ],
)
def test_a_sentence_checks_itself(words, tags, message):
    with pytest.raises(DataError, match=message):
        Sentence(words, tags)


def test_text_and_labels_stay_text_in_html():
    entity = Entity("<i>", 4, 7, "<script>", 1.0)
    html = TaggedText("<u> <i>", ["<u>", "<i>"], ["O", "B"], [entity], [slice(0, 2)]).to_html()
    assert "&lt;u&gt; <mark>&lt;i&gt; <small><b>&lt;script&gt;</b></small></mark>" in html
