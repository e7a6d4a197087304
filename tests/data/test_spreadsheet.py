import csv
import io
import json

import numpy as np
import pytest

from neuraltag import DataError, Sentence, read
from tests.examples import sentence

CLEAN = "sentence_id,word,tag\n1,Ann,B-PER\n1,left,O\n2,Oslo,B-LOC\n"
EXPECTED = [sentence("Ann/B-PER left"), sentence("Oslo/B-LOC")]


@pytest.mark.parametrize("name", ["data.csv", "data.tsv", "data.txt"])
@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n,,\n"),
        "sep=,\nBatch 4,,\n\n" + CLEAN,
        CLEAN.replace("1,left", ",left"),
        CLEAN.replace("2,", "sentence_id,word,tag\n2,"),
        CLEAN.replace("sentence_id", "line"),
        "Sentence #,Word,POS,Tag\nSentence: 1,Ann,NNP,B-PER\n,left,VBD,O\nSentence: 2,Oslo,N,B-LOC",
        '"NER Tag","Token","sent"\n"B-PER","Ann","a"\n"O","left","a"\n"B-LOC","Oslo","b"\n',
        ",doc_id,sentence,word,tag\n0,a,1,Ann,B-PER\n1,a,1,left,O\n2,b,1,Oslo,B-LOC\n",
        "word,tag\nAnn,B-PER\nleft,O\n,\nOslo,B-LOC\n",
        "Ann;B-PER\nleft;O\n\nOslo;B-LOC\n",
        '"Ann"\t"B-PER"\n"left"\t"O"\n\n"Oslo"\t"B-LOC"\n',
        "doc,sent,word,tag\na,1,Ann,B-PER\na,1,left,O\nb,1,Oslo,B-LOC\n",
        "text_id,text,token,tag\n1,Ann left,Ann,B-PER\n1,Ann left,left,O\n2,Oslo,Oslo,B-LOC\n",
        "1\tAnn\tB-PER\n1\tleft\tO\n2\tOslo\tB-LOC\n",
    ],
)
def test_sheets_as_people_save_them_read_as_the_clean_one(write, text, name):
    assert read(write(text, name)) == EXPECTED


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("header", [[], [["id", "word", "tag"]], [["Satz", "Wort", "Etikett"]]])
def test_each_word_is_read_as_typed(write, separator, header):
    words = ["NA", "null", "1.0", ",", '"', "#", " a", "'-", "="]
    text = io.StringIO()
    rows = [[n if word == "NA" else "", word, "O"] for n in (1, 2) for word in words]
    csv.writer(text, delimiter=separator).writerows(header + rows)
    assert read(write(text.getvalue(), "data.csv")) == [Sentence(words, ["O"] * 9)] * 2


def test_quotes_in_tsv_that_no_spreadsheet_wrote_are_words(write):
    path = write('sent\tword\ttag\n1\t"\tO\n1\t"hi"\tO\n1\t"\tO\n')
    assert read(path)[0].words == ['"', '"hi"', '"']


def test_documents_and_other_columns_are_kept(write):
    path = write("doc_id,s,word,pos,ner\na,x,Ann,N,B-X\na,y,ran,V,O\nb,y,Bo,N,B-X\n", "data.csv")
    found = read(path, sentence_column="s")
    assert [(s.document, s.columns["POS"]) for s in found] == [(0, ["N"]), (0, ["V"]), (1, ["N"])]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "2,Rome\n", "line 5: the tag is missing"),
        (CLEAN + "2,,,O\n", "line 5: .*needs quotes"),
        (CLEAN + '2,",O\n2,a,O\n', "line 5: .*quote"),
        (CLEAN + '2,",O\n2,a,O\n2,",O\n', "line 5: .*quote"),
        ("sentence,word,tag\n1,,O\n1,,O\n", "column 'word' is empty"),
        ("tokens,tags\n['a'],O\n['b'],O\n[\u2019c\u2019],O\n", "line 4: expected a list of words"),
        ("Ann left,B-PER O\nin Oslo,O B-LOC\n", "whole sentence"),
        ("text,labels\nAnn left,B-PER O\nin Oslo,O\n", "line 3: there are 2 words"),
    ],
)
def test_a_bad_sheet_is_refused_with_its_place_and_cause(write, text, message):
    with pytest.raises(DataError, match=message):
        read(write(text, "data.csv"))


@pytest.mark.parametrize(
    "text",
    [
        "sep=;\nSatz;Wort;Etikett\n1;Ann;B-PER\n1;left;O\n2;Oslo;B-LOC\n",
        "id,word,tag\n1,Ann,B-PER\n2,left,O\n1,Oslo,B-LOC\n",
    ],
)
def test_excel_s_separator_line_and_numbered_words_are_understood(write, text):
    assert read(write(text, "data.csv")) == EXPECTED


LOC = {"start": 8, "end": 12, "labels": ["LOC"]}


@pytest.mark.parametrize("name", ["data.csv", "data.tsv"])
@pytest.mark.parametrize(
    "row",
    [
        {"id": 0, "tokens": ["it's", "in", "Oslo"], "ner_tags": ["O", "O", "B-LOC"]},
        {"tokens": np.array(["it's", "in", "Oslo"]), "ner_tags": np.array(["O", "O", "B-LOC"])},
        {"Sentence #": "Sentence: 1", "Sentence": "it's in Oslo", "Tag": ["O", "O", "B-LOC"]},
        {"tokens": """ ["it's", 'in', 'Oslo'] """, "labels": "O O B-LOC"},
        {"text": "it's in Oslo", "labels": "O O B-LOC"},
        {"tokens": "it's in Oslo", "labels": "O O B-LOC"},
        {"text": "its  in Oslo", "label": json.dumps([LOC])},
    ],
)
def test_a_row_may_hold_a_whole_text(write, row, name):
    text = io.StringIO()
    csv.writer(text, delimiter="," if "csv" in name else "\t").writerows([row, *[row.values()] * 2])
    found = read(write(text.getvalue(), name))
    assert [(s.words[1:], s.tags) for s in found] == [(["in", "Oslo"], ["O", "O", "B-LOC"])] * 2
