import gzip
import pickle

import pytest

from neuraltag import DataError, Sentence, read
from neuraltag.config.data import ReadOptions
from neuraltag.data import files
from neuraltag.data.conll import format_sentence
from neuraltag.data.conllu import conllu_column
from neuraltag.data.reading import examine, read_file
from neuraltag.data.streaming import stream
from neuraltag.data.writing import write as write_sentences
from neuraltag.sentence import MAX_WORDS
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
        "#\tsource\t[2009]\t\n1\tAnn\tB-PER\t-\n2\tleft\tO\t-\n\n#\tx\n1\tOslo\tB-LOC\t-\n",
        "\nAnn|NNP|I-PER left|VBD|O\nOslo|NNP|I-LOC\n",
        "\tAnn/B-PER left/O\n\n\tOslo/B-LOC\n",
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


COUNTS = {  # sentences and words, and spans where the corpus's README gives them
    "ud-english-ewt/en_ewt-ud-{}.conllu": {
        "train": (12_544, 204_577),
        "dev": (2_001, 25_147),
        "test": (2_077, 25_094),
    },
    "uner-english-ewt/en_ewt-ud-{}.iob2": {
        "dev": (2_001, 25_149, 966),
        "test": (2_077, 25_097, 1_088),
    },
    "wnut17/{}": {
        "wnut17train.conll": (3_394, 62_730, 1_975),
        "emerging.dev.conll": (1_009, 15_733, 836),
        "emerging.test.annotated": (1_287, 23_394, 1_079),
    },
    "conll2000/{}.txt": {"train": (8_936, 211_727, 106_978), "test": (2_012, 47_377, 23_852)},
    "ncbi-disease/{}.tsv": {
        "train": (5_432, 136_086, 5_145),
        "devel": (923, 23_969, 787),
        "test": (940, 24_497, 960),
    },
    "ud-czech-cltt/cs_cltt-ud-{}.conllu": {
        "train": (467, 13_894),
        "dev": (316, 10_710),
        "test": (338, 11_409),
    },
    "uner-chinese-gsdsimp/zh_gsdsimp-ud-{}.iob2": {
        "train": (3_997, 98_616, 6_118),
        "dev": (500, 12_663, 753),
        "test": (500, 12_012, 763),
    },
    "snips/{}.seq.in": {"train": (13_084, 117_700), "valid": (700, 6_384), "test": (700, 6_354)},
    "wikigold/{}.conll.txt": {"wikigold": (1_696, 39_007, 3_558)},
    "broad-twitter/btc.{}": {
        "train": (6_338, 99_933, 8_779),
        "dev": (1_001, 15_027, 1_730),
        "test": (2_001, 35_428, 4_376),
    },
    "ark-twitter-pos/{}": {
        "oct27.train": (1_000, 14_619),
        "oct27.dev": (327, 4_823),
        "oct27.test": (500, 7_152),
        "daily547.conll": (547, 7_707),
    },
    "ud-english-atis/en_atis-ud-{}.conllu": {
        "train": (4_274, 48_655),
        "dev": (572, 6_644),
        "test": (586, 6_580),
    },
    "ud-italian-markit/it_markit-ud-{}.conllu": {
        "train": (611, 19_893),
        "dev": (341, 10_399),
        "test": (340, 10_196),
    },
}


@pytest.mark.parametrize("name", COUNTS)
def test_real_corpora_give_their_published_counts(corpora, name):
    for split, expected in COUNTS[name].items():
        found = read(corpora / f"{name.format(split)}.gz")
        counts = (
            len(found),
            sum(len(s.words) for s in found),
            sum(len(find_spans(s.tags)) for s in found),
        )
        assert counts[: len(expected)] == expected
        assert TagSet.from_sentences(found).has_spans == (len(expected) == 3 or "snips" in name)


def test_positional_czech_tags_are_plain_labels(corpora):
    path = corpora / "ud-czech-cltt/cs_cltt-ud-train.conllu.gz"
    tagset = TagSet.from_sentences(read(path, tag_column="xpos"))
    assert (len(tagset), tagset.has_spans) == (304, False)


def test_what_was_found_is_reported_in_one_line_and_repairs_are_counted(write, caplog):
    path = write("a NN S-X\nb NN O\n\nc NN B-X\nd NN O\ne NN S-Y\nf NN B-X\ng NN E-X\n")
    reading = examine(path, ReadOptions())
    assert reading.summary == (
        f"{path}: conll, separated by spaces, words in column 0, tags in column 2, BIOES; "
        "2 sentences, 7 words"
    )
    assert reading.findings == [
        ("repair", f"{path}, line 4", "B-X on 'c' is not BIOES; read as S-X.")
    ]
    read(path)
    assert "repaired: 1" in caplog.text


def test_the_separator_and_the_scheme_can_be_given(write):
    assert read(write("a\tb O\n"), separator="tab", tag_column=1)[0].tags == ["b O"]
    assert read(write("a PER\nb PER\nc O\n"), scheme="IO") == [sentence("a/B-PER b/I-PER c")]
    assert len(examine(write("a I-X\nb O\nc I-X\n"), ReadOptions(scheme="iob2")).findings) == 2
    with pytest.raises(DataError, match="are not BIOES"):
        read(write("a NOUN\n"), scheme="bioes")


@pytest.mark.parametrize(
    ("text", "spaces"),
    [
        ("# text = Ann's here.\nAnn\tO\n's\tO\nhere\tO\n.\tO\n", [False, True, False, True]),
        ('# text = 北京 ``x\n北\tO\n京\tO\n"\tO\nx\tO\n', [False, True, True, True]),
        (CONLLU.replace("_\n1\t", "SpaceAfter=No\n1\t"), [False, False]),
        (CLEAN, None),
    ],
)
def test_spaces_are_known_where_the_file_tells(write, text, spaces):
    assert read(write(text))[0].spaces == spaces


@pytest.mark.parametrize("size", [5, 40, 1000])
@pytest.mark.parametrize(
    "text", ["# newdoc\n\n" + CONLLU * 3 + "# newdoc\n" + CONLLU, f"-DOCSTART-\tO\n\n{CLEAN}" * 3]
)
def test_a_stream_keeps_documents_whole_and_can_be_written_back(write, monkeypatch, size, text):
    monkeypatch.setattr(files, "BURST", size)
    path = write(text)
    streamed = [s for part in stream(path, ReadOptions()) for s in part]
    whole = read_file(path, ReadOptions(), tagged=False)
    described = [[(s, s.document, s.place(), s.surroundings) for s in x] for x in (streamed, whole)]
    assert described[0] == described[1]
    for found, gold in zip(streamed, read(path), strict=True):
        found.tags = gold.tags
    assert "".join(format_sentence(s, 3) for s in streamed) == text.replace(
        "newdoc\n\n", "newdoc\n"
    )


def test_parallel_files_are_read_from_either_file_or_their_folder(write):
    write("Ann  left \n\nOslo\n", "train/seq.in")
    write("Leave\n\nName\n", "train/label")
    path = write("B-PER O\n\nB-LOC", "train/seq.out")
    assert read(path) == read(path.parent) == EXPECTED
    assert read(path)[1].origin.fields == {"label": "Name"}
    write("B-PER O\n", "train/seq.out")
    with pytest.raises(DataError, match=r"line 3: there are 1 words, .* 0 tags"):
        read(path)


def test_input_past_a_limit_is_refused(write, monkeypatch):
    path = write("a O\n" * (2 * MAX_WORDS + 1))
    with pytest.raises(DataError, match=r"line 1: .* the limit is 100,000"):
        read(path)
    with pytest.raises(DataError, match="over 100,000 words"):
        next(stream(path, ReadOptions()))
    with pytest.raises(DataError, match="2,000 columns"):
        read(write("a " * 2000))
    monkeypatch.setattr(files, "MAX_LINE", 2**20)
    with pytest.raises(DataError, match="line 2: a line may have 1,048,576"):
        read(write("a O\n" + "a" * 2**21))


@pytest.mark.parametrize("slip", ["{}.", "noun", "\uff2e\uff2f\uff35\uff2e"])
def test_a_label_spelt_two_ways_is_never_a_silent_new_class(write, slip):
    text = "a {0}NOUN\nb {0}NOUN\nc {0}" + slip.format("NOUN")
    [(kind, place, _)] = examine(write(text.format("")), ReadOptions()).findings
    assert (kind, place[-6:]) == ("spelling", "line 3")
    with pytest.raises(DataError, match=r"line 3: .*Spell both alike"):
        read(write(text.format("B-")))


def test_accents_in_tags_are_composed(write):
    assert read(write("a B-\xe9\nb I-e\u0301\n"))[0].tags == ["B-\xe9", "I-\xe9"]


def test_a_sheet_is_streamed_with_its_sentences(write):
    path = write("sentence\tword\n1\tAnn\n1\tleft\n2\tOslo\n", "data.tsv")
    found = [s.words for part in stream(path, ReadOptions()) for s in part]
    assert found == [["Ann", "left"], ["Oslo"]]


def test_an_inline_word_may_hold_the_mark_and_must_have_a_tag(write):
    assert read(write("1/2/CD of/IN\n")) == [Sentence(["1/2", "of"], ["CD", "IN"])]
    with pytest.raises(DataError, match="line 2: 'cup' lacks a tag"):
        read(write("of/IN " * 20 + "\ncup\n"))


def test_a_slip_among_suffixed_tags_is_an_error_with_its_line(write):
    with pytest.raises(DataError, match=r"line 4: .*'0'"):
        read(write("a PER-B\nb PER-I\nc O\nd 0\n"))


@pytest.mark.parametrize(
    "tags", ["B_PER I_PER O", "b-PER i-PER o", "PER-B PER-I O", "PER_B PER_E O"]
)
def test_span_tags_that_are_all_spelt_another_way_are_read_and_reported(write, tags):
    reading = examine(write("".join(f"x {tag}\n" for tag in tags.split())), ReadOptions())
    assert reading.sentences[0].tags == ["B-PER", "I-PER", "O"]
    assert [finding.kind for finding in reading.findings] == ["spelling"]


def test_a_space_may_be_a_character_with_a_tag(write):
    assert read(write("北 B-LOC\n  O\n好 O\n"))[0].words == ["北", " ", "好"]


def test_the_name_of_a_document_is_not_taken_for_the_words(write):
    path = write("".join(f"bc/00 0 {n} w{n} NN\n" for n in range(20)))
    with pytest.raises(DataError, match="Set word_column"):
        read(path)
    assert read(path, word_column=3)[0].words[0] == "w0"


def test_entities_are_read_from_misc_and_written_back_there(write, tmp_path):
    text = CONLLU.replace("case\t_\t_", "case\t_\tA=b|name=B-LOC").replace(
        "root\t_\t_", "root\t_\t{}"
    )
    found = read(write(text.format("_")), tag_column="misc.name")
    assert found[0].tags == ["B-LOC", "O"]
    assert write_sentences(found, tmp_path / "out.conllu", scheme="bioes") == []
    assert (tmp_path / "out.conllu").read_text() == text.format("name=O").replace("B-", "S-")
    with pytest.raises(DataError, match=r"Set tag_column: misc\.name"):
        read(write(text), tag_column="misc")
