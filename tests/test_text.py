import json
import random
from collections import Counter
from dataclasses import replace
from itertools import chain

import pytest

import neuraltag
from neuraltag import Sentence
from neuraltag.text import Splitter, splitter


def fit(*lines):
    return Splitter.fit([Sentence(line.split()) for line in lines] * 5)


def shown(text, by=None):
    """With a space between words, and a bar between sentences."""
    sentences = (by or Splitter()).split(text)
    return " | ".join(" ".join(text[a:b] for a, b in words) for words in sentences)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ann left Oslo.", "Ann left Oslo ."),
        ("O'Brien's dog didn't (ever) bark...", "O'Brien 's dog did n't ( ever ) bark ..."),
        ("I CAN\u2019T, it 's Bob\u2019s", "I CA N\u2019T , it 's Bob \u2019s"),
        ("The U.S. paid $10,000.50 at 9:30", "The U.S. paid $ 10,000.50 at 9:30"),
        ("AT&T's Oslo-based unit--up 5%", "AT&T 's Oslo-based unit -- up 5 %"),
        ("Mr. J. Lee of Acme Inc., e.g.", "Mr. J. Lee of Acme Inc. , e.g."),
        ("Oslo/Rome,Bern.Then", "Oslo / Rome , Bern . Then"),
        ("@ann #Oslo (https://example.org/a?b=1).", "@ann #Oslo ( https://example.org/a?b=1 ) ."),
        ("<a.b@example.org>, ok:-) <3", "< a.b@example.org > , ok :-) <3"),
        ("Jose\u0301 👍🏽🇳🇴🇸🇪👩\u200d🔬Oslo नमस्ते", "Jose\u0301 👍🏽 🇳🇴 🇸🇪 👩\u200d🔬 Oslo नमस्ते"),
        ("在Oslo工作 ที่นี่", "在 Oslo 工 作 ที่ นี่"),
        (f"https://example.org/{'a-b.' * 750}c Oslo", f"https://example.org/{'a-b.' * 750}c Oslo"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_words_are_split_as_in_conll_2003_by_default(text, words):
    assert shown(text) == words


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ('Go! "Why?" he said. (No.) Yes', 'Go ! | " Why ? " he said . | ( No. ) Yes'),
        ("Dr. J. A. Lee met E. coli. 2 died", "Dr. J. A. Lee met E. coli . | 2 died"),
        ("the U.S. Army in the U.S. It left", "the U.S. Army in the U.S. | It left"),
        ("Take vitamin C. Then? At Acme Inc.", "Take vitamin C. Then ? | At Acme Inc ."),
        ("1. Mix it. 2. Bake", "1 . Mix it . | 2 . Bake"),
        ("\u00ab Oui. \u00bb Non", "\u00ab Oui . \u00bb | Non"),
        ("Ann Lee\r\nBob Day\nwent\n \nhome", "Ann Lee | Bob Day went | home"),
        (f"{'and ' * 15}New\nYork", f"{'and ' * 15}New York"),
        (f"{'and ' * 15}Ann\nBob{' and' * 40}", f"{'and ' * 15}Ann | Bob{' and' * 40}"),
        ("In the U.S.. Then", "In the U.S. . | Then"),
        ("他说\u300c好\u3002\u300d走\uff01", "他 说 \u300c 好 \u3002 \u300d | 走 \uff01"),
        (" \n\n ", ""),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_sentences_end_at_stops_and_at_lines_that_were_not_wrapped(text, sentences):
    assert shown(text) == sentences


@pytest.mark.parametrize(
    ("line", "text", "words"),
    [
        ("a well - known e-mail from far - off x - ray", "An up-to e-mail", "An up - to e-mail"),
        ("It was 0 . 5 in E . coli", "Dr. Li had 3.14", "Dr . Li had 3 . 14"),
        ("I don't think it's so", "We're Bob's", "We're Bob's"),
        ("I don ' t think it ' s so", "Ann's won't", "Ann ' s won ' t"),
        ("L' acqua dell' isola", "un\u2019altra l'ape", "un\u2019 altra l' ape"),
        ("Que dit -il à Saint-Denis ?", "Vient-il à Saint-Malo?", "Vient -il à Saint-Malo ?"),
        ("See # tag by @ ann", "#Oslo @bob", "# Oslo @ bob"),
        ("It is 5% or $3 !!", "10%, $20!!!", "10% , $20 !!!"),
        ("Nice : ) day", "Good :)", "Good : )"),
        ("Well, he left. ", "Ann's (dog), too. Yes", "Ann's (dog), too. | Yes"),
        ("Am 3. Mai bzw. Juni", "Der 1. Mai bzw. Juni. Ja", "Der 1. Mai bzw. Juni . | Ja"),
        ("Ik zag Jan .", "Met Jan. Hij", "Met Jan . | Hij"),
        ("We like C++ a lot", "C++, Go", "C++ , Go"),
        ("so it goes .", "he left. she came", "he left . | she came"),
        ("One came . Two left . All ran .", "Ann came. Bob left.", "Ann came . Bob left ."),
        ("在 2 0 0 9 年 去 N Y", "北京2024", "北 京 2 0 2 4"),
        ("在 2009 年 去 北 京", "北京2024", "北 京 2024"),
        ("我们 在 北京 工作", "我们在北京工作3年", "我们 在 北京 工作 3 年"),
        ("ฉัน รัก เมือง ไทย", "รักเมืองไทย", "รัก เมือง ไทย"),
    ],
)
def test_habits_are_learnt_saved_and_applied_to_new_words(line, text, words):
    fitted = fit(line)
    assert shown(text, fitted) == words
    assert shown(text, Splitter.model_validate(json.loads(fitted.model_dump_json()))) == words


def test_the_spaces_of_the_data_tell_dashes_from_hyphens_and_show_words_written_as_one():
    plain = [Sentence(["I", "can", "not", *["-", "no", "go"] * 3, "far-off"])] * 9
    spaced = [replace(s, spaces=[True, False, *[True] * 11]) for s in plain]
    assert shown("cannot up-to", Splitter.fit(plain)) == "cannot up - to"
    assert shown("cannot up-to", Splitter.fit(spaced)) == "can not up-to"


def test_a_contraction_that_changes_its_spelling_is_shown_as_its_first_word(write):
    rows = ["1-2 alla _ _", "1 a _ ADP", "2 la _ DET", "3-4 dirlo _ _", "3 dir _ VERB"]
    rows += ["4 lo _ PRON", "5-6 aroma _ _", "5 a _ ADP", "6 Roma _ PROPN"]
    block = "".join("\t".join([*row.split(), *"_" * 6]) + "\n" for row in rows)
    sentences = neuraltag.read(write(f"# text = alla dirlo aroma\n{block}\n" * 3, "it.conllu"))
    splitter = Splitter.fit(sentences)
    assert shown("ala alla dirlo", splitter) == "ala alla dir lo"
    assert splitter.respell(["Alla", "alla", "Alla", "aroma"]) == ["A", "a", "Alla", "aroma"]
    assert splitter.respell(["Alla", "Rossi"]) == ["Alla", "Rossi"]
    assert not Splitter.fit([*sentences, Sentence(["alla"] * 4)]).contractions


def test_a_link_with_no_scheme_stays_whole_and_a_unit_does_not():
    text = "pic.twitter.com/xY1, (bit.ly/1a-b) 5 mg.kg/day Ask.com/Bing"
    assert shown(text, Splitter()) == (
        "pic.twitter.com/xY1 , ( bit.ly/1a-b ) 5 mg.kg / day Ask.com / Bing"
    )


def test_words_are_respelt_as_the_data_has_them():
    words = ["Ann", "\u2019s", "(", "\u201c"]
    assert fit("play it 's `` -LRB- x").respell(words) == ["Ann", "'s", "-LRB-", "``"]
    assert fit("play some jazz").respell(words) == ["ann", *words[1:]]
    assert Splitter().respell(words) == words


def test_data_with_no_words_leaves_the_defaults():
    assert Splitter.fit([]) == Splitter.fit([Sentence([])]) == Splitter()


def test_only_white_space_is_left_out_whatever_was_learnt():
    rng = random.Random(0)
    parts = [
        *"an't.U1,#@-:)(^]\\x \r\n\t\x1c\xa0\u200b\u200d\u0301\u2019\u3002工作ก👍\0\ud800İ",
        "www.",
    ]

    def noise(most):
        return "".join(rng.choices(parts, k=rng.randrange(most)))

    for _ in range(25):
        data = [Sentence([noise(4) for _ in range(8)]) for _ in range(rng.randrange(9))] * 4
        data = [replace(s, spaces=rng.choices([True, False], k=8)) for s in data]
        fitted = Splitter.fit(data)
        for text in (noise(30) for _ in range(100)):
            offsets = list(chain.from_iterable(fitted.split(text)))
            assert "".join(text[a:b] for a, b in offsets) == "".join(text.split())
            assert all(a < b for a, b in offsets)


def test_what_is_remembered_of_past_texts_is_bounded(monkeypatch):
    monkeypatch.setattr(splitter, "MEMO_ENTRIES", 10)
    fitted = Splitter()
    fitted.split(" ".join([*map(str, range(105)), "long" * 99]))
    assert list(fitted._cut_chunk.__self__) == ["100", "101", "102", "103", "104"]


@pytest.mark.parametrize(
    ("name", "train", "dev", "least"),
    [
        ("uner-english-ewt", "en_ewt-ud-dev.iob2", "en_ewt-ud-test.iob2", 0.98),
        ("uner-chinese-gsdsimp", "zh_gsdsimp-ud-train.iob2", "zh_gsdsimp-ud-dev.iob2", 0.9),
    ],
)
def test_the_words_of_real_text_are_found(corpora, name, train, dev, least):
    fitted = Splitter.fit(neuraltag.read(corpora / name / f"{train}.gz"))
    found = total = 0
    for sentence in neuraltag.read(corpora / name / f"{dev}.gz"):
        text = sentence.origin.markup[-1].removeprefix("# text = ")
        words = Counter(word for _, words in fitted.sentences(text) for word in words)
        found += (words & Counter(sentence.words)).total()
        total += len(sentence.words)
    assert found / total > least
