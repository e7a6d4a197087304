import gzip
import pickle

import pytest

from neuraltag import DataError, Sentence, read
from neuraltag.data import files
from neuraltag.data.conll import conllu_column, format_sentence
from neuraltag.tags import TagSet, find_spans
from tests.examples import sentence

CLEAN = "Ann\tB-PER\nleft\tO\n\nOslo\tB-LOC\n\n"
EXPECTED = [sentence("Ann/B-PER left"), sentence("Oslo/B-LOC")]
CONLLU = (
    "# sent_id = 1\n# text = del\n"
    "1-2\tdel\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "1\tde\tde\tADP\tSP\t_\t2\tcase\t_\t_\n"
    "2\tel\tel\tDET\tDA\t_\t0\troot\t_\t_\n"
    "2.1\tes\tser\tAUX\tVS\t_\t_\t_\t_\t_\n\n"
)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        CLEAN.replace("\n\n", "\n\t\n"),
        CLEAN.replace("\n", " \t\n"),
        "\n\n" + CLEAN.replace("\n\n", "\n\n\n"),
        CLEAN.replace("\t", " "),
        CLEAN.replace("\t", "   ").replace("left", " left"),
        "Token\tLabel\n" + CLEAN,
        "# made by hand\n" + CLEAN,
        "# sent_id = 1\n" + CLEAN.replace("\t", " x x "),
        "word\ttag\n" + CLEAN.replace("Oslo", "word\ttag\nOslo"),
        "# comment\n#\n" + CLEAN.replace("\t", " "),
        "B-PER Ann\nO left\n\nB-LOC Oslo\n",
        "Ann NNP B-NP I-PER\nleft VBD B-VP O\n\nOslo NNP B-NP I-LOC\n",
        "1\tAnn\tS-PER\t-\n2\tleft\tO\t-\n\n1\tOslo\tS-LOC\t-\n",
    ],
)
def test_files_as_people_save_them_read_as_the_clean_one(write, text):
    assert read(write(text)) == EXPECTED


def test_gzip_and_other_encodings_are_read(write):
    assert read(write(gzip.compress(CLEAN.encode()), "data.gz")) == EXPECTED
    assert read(write(b"caf\xe9 O\n"), encoding="cp1252")[0].words == ["café"]


@pytest.mark.parametrize("separator", ["\t", " "])
def test_a_hashtag_is_a_word_and_a_comment_is_not(write, separator):
    path = write(f"#Oslo{separator}B-LOC\n#{separator}O\n# sent_id = 1\n")
    assert read(path) == [sentence("#Oslo/B-LOC #")]


@pytest.mark.parametrize("marker", ["-DOCSTART-", "-DOCSTART- -X- -X- O", "-DOCSTART-\tO"])
@pytest.mark.parametrize(
    "layout", ["{0}\n\n{1}\n{0}\n\n{2}", "{0}\n{1}{0}\n{2}", "{1}\n{0}\n\n{2}\n{0}\n"]
)
def test_docstart_is_a_boundary_and_never_a_word(write, marker, layout):
    sentences = read(write(layout.format(marker, "Ann\tB-PER\nleft\tO\n", "Oslo\tB-LOC\n")))
    assert sentences == EXPECTED
    assert [s.document for s in sentences] == [0, 1]


@pytest.mark.parametrize(
    ("word", "separator"),
    [("New York", "\t"), ("", "\t"), ("10\xa0000", " "), ("a\x85b", " "), ("a\u2028b", " ")],
)
def test_odd_spaces_stay_inside_their_word(write, word, separator):
    assert read(write(f"{word}{separator}B-LOC\n")) == [Sentence([word], ["B-LOC"])]


def test_conllu_has_only_its_words_and_is_written_back_whole(write):
    [found] = read(write(CONLLU))
    assert found == sentence("de/ADP el/DET")
    assert read(write(CONLLU), tag_column="xpos")[0].tags == ["SP", "DA"]
    found.tags = ["X", "DET"]
    assert format_sentence(found, 3) == CONLLU.replace("ADP", "X")


def test_a_comment_among_plain_labels_is_no_word(write):
    assert read(write("# note\n# SYM\n1 NUM\n# #\n")) == [sentence("#/SYM 1/NUM #/#")]


@pytest.mark.parametrize("size", [1, 2, 3, 7])
def test_a_burst_may_end_anywhere(write, monkeypatch, size):
    monkeypatch.setattr(files, "BURST", size)
    path = write("\ufeffé\r\n\r\n北京\rb\n\ufeffc\r")
    assert list(files.read_lines(path)) == ["é", "", "北京", "b", "c"]
    with pytest.raises(DataError, match="line 3"):
        list(files.read_lines(write(b"a\r\n\ncaf\xe9")))


def test_a_column_of_mostly_unknown_span_tags_is_found(write):
    assert read(write("a ? x\nb ? x\nc B-X x\n")) == [sentence("a/? b/? c/B-X")]


@pytest.mark.parametrize(
    ("tag_column", "label", "expected"),
    [
        (None, "NOUN", 3),
        (None, "NN", 4),
        (1, "NN", 4),
        ("pos", "NN", 4),
        (7, "obj", 7),
        ("feats", "X", 5),
    ],
)
def test_labels_go_to_the_conllu_column_that_fits_them(tag_column, label, expected):
    assert conllu_column(tag_column, [label]) == expected


def test_a_pickled_sentence_keeps_its_columns_and_leaves_the_file_behind(write):
    data = pickle.dumps(read(write("".join(f"w{n} NN O\n-DOCSTART-\n" for n in range(999))))[0])
    assert len(data) < 999
    assert pickle.loads(data).columns[-2] == ["NN"]


def test_columns_can_be_chosen(write):
    path = write("NOUN dog B-NP\nVERB runs B-VP\n")
    assert read(path, word_column=1, tag_column=0) == [sentence("dog/NOUN runs/VERB")]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (CLEAN + "Rome\n", {}, "data.conll, line 6: expected 2 columns.*tag missing"),
        (CLEAN + "Rome\t\n", {}, "line 6: .*tag missing"),
        (CLEAN + "#Rome\n", {}, "line 6: .*tag missing"),
        (CLEAN + "#Rome B-LOC\n", {}, "line 6: .*space typed for a tab"),
        (CLEAN + "# O\n", {}, "line 6: .*space typed for a tab"),
        (CLEAN + "in\tO\n#\n", {}, "line 7: .*tag missing"),
        ("".join(f"NOUN w{n}\n" for n in range(60)), {}, "may hold the words"),
        (CLEAN + "Rome B-LOC\n", {}, "line 6: .*space typed for a tab"),
        ("a O\nb O\nNew York B-LOC\n", {}, "line 3: .*separate with tabs"),
        (CLEAN + "Bob\tB_PER\n", {}, "line 6: the tag 'B_PER'"),
        ("1\ta\tB-LOC\tO\n2\tb\tB-ORG\tB-LOC\n", {}, "columns 2 and 3 .*tag_column"),
        ("a\nb\n", {}, "only one column"),
        (CLEAN, {"tag_column": 2}, "from 0 to 1"),
        (CLEAN, {"tag_column": 0}, "holds the words"),
        (CONLLU, {"tag_column": "xpo"}, "Did you mean 'xpos'"),
        (CONLLU, {"tag_column": "feats"}, "all '_'"),
        (b"a O\ncaf\xe9 O\n", {}, "line 2: .*encoding"),
        (CLEAN.encode("utf-16"), {}, "line 1: .*encoding"),
        (CLEAN, {"encoding": "utf-9"}, "unknown"),
    ],
)
def test_bad_input_is_refused_with_its_place_and_cause(write, content, options, message):
    with pytest.raises(DataError, match=message):
        read(write(content), **options)


def test_a_missing_or_truncated_file_is_our_error(write, tmp_path):
    for path in [tmp_path / "none", tmp_path, write(gzip.compress(CLEAN.encode())[:-9], "a.gz")]:
        with pytest.raises(DataError, match="Cannot read"):
            read(path)


@pytest.mark.parametrize(
    ("name", "sentences", "words", "spans"),
    [
        ("ud-english-ewt/en_ewt-ud-train.conllu", 12_544, 204_577, None),
        ("uner-english-ewt/en_ewt-ud-test.iob2", 2_077, 25_097, 1_088),
        ("wnut17/wnut17train.conll", 3_394, 62_730, 1_975),
        ("conll2000/test.txt", 2_012, 47_377, 23_852),
        ("ncbi-disease/train.tsv", 5_432, 136_086, 5_145),
        ("ud-czech-cltt/cs_cltt-ud-train.conllu", 467, 13_894, None),
        ("uner-chinese-gsdsimp/zh_gsdsimp-ud-dev.iob2", 500, 12_663, 753),
        ("wikigold/wikigold.conll.txt", 1_696, 39_007, 3_558),
        ("broad-twitter/btc.train", 6_338, 99_933, 8_779),
        ("broad-twitter/btc.test", 2_001, 35_428, 4_376),
        ("ark-twitter-pos/oct27.train", 1_000, 14_619, None),
        ("ud-italian-markit/it_markit-ud-train.conllu", 611, 19_893, None),
    ],
)
def test_real_corpora_give_their_published_counts(corpora, name, sentences, words, spans):
    found = read(corpora / f"{name}.gz")
    assert (len(found), sum(len(s.words) for s in found)) == (sentences, words)
    has_spans = TagSet.from_sentences(found).has_spans
    assert (sum(len(find_spans(s.tags)) for s in found) if has_spans else None) == spans


def test_positional_czech_tags_are_plain_labels(corpora):
    path = corpora / "ud-czech-cltt/cs_cltt-ud-train.conllu.gz"
    tagset = TagSet.from_sentences(read(path, tag_column="xpos"))
    assert (len(tagset), tagset.has_spans) == (304, False)
