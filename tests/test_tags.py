from itertools import pairwise, product

import pytest
from seqeval.scheme import BILOU, IOB2, IOBES, Entities

from neuraltag import DataError, Sentence
from neuraltag.tags import MAX_TAGS, TagSet, find_spans, normalise, survey, to_scheme


def normalised(tags, unknown=None):
    return " ".join(normalise([Sentence(tags.split(), tags.split())], unknown)[0].tags)


@pytest.mark.parametrize(
    "tags",
    [
        "B-X I-X I-X B-X O B-Y",
        "I-X I-X I-X B-X O I-Y",
        "B-X I-X E-X S-X O S-Y",
        "B-X I-X L-X U-X O U-Y",
        "B-X M-X E-X S-X O S-Y",
    ],
)
def test_every_scheme_becomes_iob2(tags):
    assert normalised(tags) == "B-X I-X I-X B-X O B-Y"


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("B-X ? I-X O ? ? ? ? ? ? B-Y ?", "B-X ? I-X O ? ? ? ? ? ? B-Y ?"),
        ("S-X ? E-X O ? S-X", "B-X ? I-X O ? B-X"),
        ("I-X O ? I-X I-X ? B-X", "B-X O ? ? I-X ? B-X"),  # in IOB1, that I- may open a span
    ],
)
@pytest.mark.parametrize("marker", ["?", "U"])
def test_unknown_tags_stay_unknown_and_open_no_span(tags, expected, marker):
    given = None if marker == "?" else marker
    assert normalised(tags.replace("?", marker), given) == expected.replace("?", marker)


@pytest.mark.parametrize(
    ("tags", "marker", "expected", "unknown"),
    [
        ("O ? I-X", None, "O B-X I-X", "?"),
        ("O . ?", None, "O . ?", None),
        ("N V ?", "?", "N V", "?"),
        ("N _ ?", "_", "? N", "_"),
    ],
)
def test_the_marker_is_no_tag_unless_it_is_a_plain_label(tags, marker, expected, unknown):
    tagset = TagSet.from_sentences([Sentence(tags.split(), tags.split())], marker)
    assert (tagset.tags, tagset.unknown) == (expected.split(), unknown)


def test_bare_prefixes_are_spans_without_a_label():
    assert normalised("I I O B") == "B I O B"


def test_unit_tags_are_separate_entities_and_a_label_may_hold_hyphens():
    assert find_spans(["U-PER", "U-PER"]) == [(0, 1, "PER"), (1, 2, "PER")]
    assert find_spans(["B-creative-work"]) == [(0, 1, "creative-work")]


@pytest.mark.parametrize(
    "tags", ["O # B", "O N V", "A B A B", "AAIP6----1A---- B-------------- Z:-------------", "B O"]
)
def test_plain_labels_stay_as_they_are(tags):
    assert normalised(tags) == tags
    tagset = TagSet(set(tags.split()))
    assert not tagset.has_spans
    assert not any(moves.any() for moves in tagset.forbidden_moves())


@pytest.mark.parametrize("slip", ["B_PER", "b-per", "B-per", "0", "o", "PER", "B-", "B-PER,O"])
def test_a_slip_never_becomes_a_class(slip):
    with pytest.raises(DataError, match=repr(slip)):
        normalised(f"B-PER O B-PER O {slip}")


@pytest.mark.parametrize("slip", ["o", "0", "b"])
def test_nor_does_a_slip_among_bare_prefixes(slip):
    with pytest.raises(DataError, match=repr(slip)):
        normalised(f"B I O {slip}")


@pytest.mark.parametrize(("scheme", "roles"), [(IOB2, "BI"), (IOBES, "BIES"), (BILOU, "BILU")])
def test_the_allowed_paths_are_those_that_strict_seqeval_reads_whole(scheme, roles):
    tagset = TagSet(["O", *(f"{role}-{label}" for role in roles for label in "XY")])
    between, start, end = tagset.forbidden_moves()
    for path in product(range(len(tagset)), repeat=3):
        tags = tagset.decode(path)
        covered = sum(e.end - e.start for e in Entities([tags], scheme).entities[0])
        forbidden = start[path[0]] or end[path[-1]] or any(between[m] for m in pairwise(path))
        assert forbidden == (covered != 3 - tags.count("O")), tags


def test_a_label_with_no_b_tag_may_start_with_i():
    assert TagSet(["O", "I-X", "B-Y", "I-Y"]).forbidden_moves().start.tolist() == [0, 0, 0, 1]


def test_too_many_tags_point_to_the_column():
    words = [f"w{index}" for index in range(MAX_TAGS + 1)]
    with pytest.raises(DataError, match="tag_column"):
        normalise([Sentence(words, words)])


@pytest.mark.parametrize(
    ("scheme", "tags"),
    [
        ("iob2", "B-X I-X I-X B-X O B-Y"),
        ("iob1", "I-X I-X I-X B-X O I-Y"),
        ("io", "I-X I-X I-X I-X O I-Y"),
        ("bioes", "B-X I-X E-X S-X O S-Y"),
        ("bilou", "B-X I-X L-X U-X O U-Y"),
        ("bmes", "B-X M-X E-X S-X O S-Y"),
    ],
)
def test_each_scheme_is_written_and_recognised(scheme, tags):
    assert to_scheme(["B-X", "I-X", "I-X", "B-X", "O", "B-Y"], scheme) == tags.split()
    assert survey([Sentence(tags.split(), tags.split())])[1:] == (scheme, [])


@pytest.mark.parametrize("scheme", ["io", "iob1", "iob2", "bioes", "bilou", "bmes"])
def test_tags_need_repair_exactly_if_writing_their_spans_changes_them(scheme):
    for tags in product(["O", "B-X", "I-X", "E-X", "S-X", "M-X", "L-X", "U-X", "I-Y"], repeat=3):
        repairs = survey([Sentence(tags, tags)], scheme=scheme).repairs
        assert bool(repairs) == (to_scheme(tags, scheme) != list(tags))


def test_one_stray_tag_does_not_decide_the_scheme():
    tags = ["B-X", "I-X", "O"] * 5 + ["B-X", "E-X"]
    _, scheme, repairs = survey([Sentence(tags, tags)])
    assert (scheme, len(repairs)) == ("iob2", 1)


@pytest.mark.parametrize("labels", ["<pad> O B-X I-X", "START O B-X I-X", "[CLS] o X_B X_I"])
def test_someone_else_s_labels_have_their_scheme_s_constraints(labels):
    assert TagSet.from_labels(labels.split()).forbidden_moves().start.tolist() == [0, 0, 0, 1]
