"""From training sentences to the habits by which they were split."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, compress, pairwise
from operator import not_
from typing import Literal

import regex

from neuraltag.sentence import Sentence
from neuraltag.text.habits import DEFAULT, Habits
from neuraltag.text.joins import Shapes
from neuraltag.text.scripts import UNSPACED
from neuraltag.text.segmenting import characters
from neuraltag.text.sentences import STOPS, WIDE_STOPS, SentenceCutter
from neuraltag.text.words import WordCutter, straighten

SAMPLE = 25_000  # words that are looked at closely, or up to twice as many
LONGEST_ABBREVIATION = 6

_SPELLINGS = {
    "\u2018": ["`", "'"],
    "\u2019": ["'"],
    "\u201c": ["``", '"'],
    "\u201d": ["''", '"'],
    '"': ["''"],
    "\u2014": ["--"],
    "\u2026": ["..."],
    "(": ["-LRB-"],
    ")": ["-RRB-"],
}
_MARKS = f"{STOPS}{WIDE_STOPS},;:()[]'\"\u2018\u2019\u201c\u201d\xab\xbb\xa1\xbf\uff0c"
_FUNCTION_WORDS = {"ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"}  # as UPOS has them
_RANGE = re.compile(r"(\d{1,6})-(\d{1,6})\t([^\t]+)")
_is_unspaced = regex.compile(rf"(?:{UNSPACED}\p{{M}}*+)++", regex.VERSION1).fullmatch
_may_be_clitic = regex.compile(r"'\p{L}{1,3}|(?:-t)?-\p{L}{2,5}").fullmatch  # 's, -t-il


def learn(sentences: Sequence[Sentence]) -> Habits:
    counts = Counter(chain.from_iterable(sentence.words for sentence in sentences))
    if not counts:
        return DEFAULT
    filled = [sentence for sentence in sentences if sentence.words]
    sample = _Sample(filled[:: max(counts.total() // SAMPLE, 1)])
    clitics, dotted = sample.clitics(), sample.is_dotted()
    shapes = Shapes(sample.sentences, sample.counts, clitics)
    habits = Habits(
        unit=_unit(sample.counts, shapes),
        joins=shapes.joins(),
        clitics=clitics,
        abbreviations=sample.abbreviations(counts if dotted else sample.counts, dotted),
        dotted=dotted,
        openers=sample.openers(),
        capitals=20 * sum(line[:1].islower() for line in sample.lines) < len(sample.lines),
        lower_case=sample.is_lower_case(),
        spellings=sample.spellings(),
        contractions=sample.contractions(),
        hidden=_hidden(counts, len(filled)),
        lexicon=_lexicon(counts),
    )
    # These two depend on what the other habits make of the data.
    exceptions = {*sample.kept_whole(WordCutter(habits)), *sample.cut_apart()}
    inner_stops = sum(len(bounds) - 2 for bounds in map(SentenceCutter(habits), sample.lines))
    stops = inner_stops < len(sample.lines)
    return habits.model_copy(update={"exceptions": tuple(sorted(exceptions)), "stops": stops})


def _unit(counts: Counter[str], shapes: Shapes) -> Literal["word", "chunk", "character"]:
    letters = sum(n for word, n in counts.items() if len(word) == 1 and word.isalpha())
    longer = sum(n for word, n in counts.items() if len(word) > 1 and word.isalnum())
    return "character" if letters and not longer else "chunk" if shapes.are_chunks() else "word"


def _hidden(counts: Counter[str], sentences: int) -> str:
    """Voice queries have no punctuation, and a model would take a full stop for part of a name."""
    if 100 * sum(counts[stop] for stop in STOPS + WIDE_STOPS) > sentences:
        return ""
    return "".join(mark for mark in _MARKS if 1000 * counts[mark] < sentences)


def _lexicon(counts: Counter[str]) -> dict[str, int]:
    """The words of unspaced scripts. Empty if they are all one character long, or only strays."""
    lexicon = {word: n for word, n in counts.items() if not word.isascii() and _is_unspaced(word)}
    has_words = any(len(characters(word)) > 1 for word in lexicon)
    return lexicon if has_words and 20 * len(lexicon) > len(counts) else {}


class _Sample:
    """Some of the training sentences. Each method finds one of the habits in them."""

    def __init__(self, sentences: list[Sentence]) -> None:
        self.sentences = sentences
        self.lines = [" ".join(sentence.words) for sentence in sentences]
        self.text = " \n".join([*self.lines, ""])
        self.counts = Counter(chain.from_iterable(s.words for s in sentences))
        # The last word is left out, so that a pair with a dot does not end its sentence.
        self.pairs = Counter(chain.from_iterable(pairwise(s.words[:-1]) for s in sentences))
        self.last_pairs = Counter(tuple(sentence.words[-2:]) for sentence in sentences)

    def clitics(self) -> tuple[str, ...]:
        """Endings that mostly stand alone. A default that is never seen goes as the others do."""
        text = straighten(self.text).lower()
        seen = {straighten(word).lower() for word, n in self.counts.items() if n > 2}
        leads = {}
        for clitic in {*DEFAULT.clitics, *filter(_may_be_clitic, seen)}:
            alone, ending = text.count(f" {clitic} "), text.count(f"{clitic} ")
            shattered = text.count(regex.sub(r"\W", r" \g<0> ", clitic) + " ")
            leads[clitic] = alone - (ending - alone) - shattered
        usual = sum(leads[clitic] for clitic in DEFAULT.clitics)
        return tuple(sorted(clitic for clitic, lead in leads.items() if (lead or usual) >= 0))

    def is_dotted(self) -> bool:
        stems = [*DEFAULT.abbreviations, *(word for word in self.counts if len(word) == 1)]
        letters = list(filter(str.isalpha, stems))
        return sum(self.counts[f"{stem}."] - self.pairs[stem, "."] for stem in letters) >= 0

    def abbreviations(self, counts: Counter[str], dotted: bool) -> tuple[str, ...]:
        """Short words that mostly have a dot after them, and not at the end of a sentence."""
        if dotted:
            inner = Counter({w[:-1]: n for w, n in counts.items() if w.endswith(".")})
        else:
            inner = Counter({a: n for (a, b), n in self.pairs.items() if b == "."})
        found = {
            stem
            for stem, n in inner.items()
            if 1 < len(stem) <= LONGEST_ABBREVIATION and stem.isalpha()
            if n > 1 + (counts[stem] if dotted else 1 + 2 * (counts[stem] - n))
        }
        found |= {a for a in DEFAULT.abbreviations if inner[a] or self.last_pairs[a, "."] < 2}
        dots = re.findall(r" \d\d?( ?\.)? (?=[^\W\d])", self.text)  # after small numbers
        if sum(map(bool, dots)) > 2 + len(dots) / 8:
            found.add("0")
        return tuple(sorted(found))

    def openers(self) -> tuple[str, ...]:
        """Common words that take a capital only because they begin a sentence."""
        firsts = Counter(sentence.words[0] for sentence in self.sentences)
        found = {
            word
            for word, n in firsts.items()
            if n > 2 and word.istitle() and self.counts[word.lower()] > 2 * (self.counts[word] - n)
        }
        return tuple(sorted({*DEFAULT.openers, *found}))

    def is_lower_case(self) -> bool:
        capitals = sum(n for word, n in self.counts.items() if word != word.lower())
        return 1000 * capitals < sum(n for word, n in self.counts.items() if word.islower())

    def spellings(self) -> dict[str, str]:
        found = {}
        for character, choices in _SPELLINGS.items():
            usual = max(choices, key=lambda choice: self.counts[choice])
            if self.text.count(usual) > 2 + 10 * self.text.count(character):
                found[character] = usual
        return found

    def contractions(self) -> dict[str, str]:
        """Those that cannot be cut into their words, unless they are more often a word."""
        found = Counter(chain.from_iterable(map(_contractions, self.sentences)))
        usual = {
            word: first for (word, first), n in found.most_common()[::-1] if n > self.counts[word]
        }
        return dict(sorted(usual.items()))

    def kept_whole(self, cut: WordCutter) -> Iterator[str]:
        """Words that the rules would cut, and that the data mostly does not."""
        for word, n in self.counts.items():
            if n > 1 and not word.isalnum() and not word.endswith(".") and [word] == word.split():
                pairs = list(pairwise(cut(word)))
                if pairs and n > min(self.pairs[pair] + self.last_pairs[pair] for pair in pairs):
                    yield straighten(word)

    def cut_apart(self) -> Iterator[str]:
        """Pairs of words that are mostly written as one, such as `cannot`."""
        found = Counter(chain.from_iterable(map(_written_as_one, self.sentences)))
        return (f"{a} {b}" for (a, b), n in found.items() if n > max(1, self.counts[a + b]))


def _contractions(sentence: Sentence) -> Iterator[tuple[str, str]]:
    """Each CoNLL-U range that its words do not spell, with its first word, in lower case.

    The model will not see its other words, so they must be mere function words.
    """
    lines = sentence.origin.conllu_lines if sentence.origin else ()
    for place, line in enumerate(lines):
        if match := _RANGE.match(line):
            count, written = int(match[2]) - int(match[1]) + 1, match[3]
            rows = [f"{row}\t\t\t".split("\t") for row in lines[place + 1 : place + 1 + count]]
            words, kinds = [row[1] for row in rows], {row[3] for row in rows[1:]}
            if kinds and kinds <= _FUNCTION_WORDS and "".join(words) != written:
                yield straighten(written).lower(), words[0].lower()


def _written_as_one(sentence: Sentence) -> Iterator[tuple[str, str]]:
    """Neighbours with no space between them. Not `a la`, which CoNLL-U makes of Italian `alla`."""
    lines = sentence.origin.conllu_lines if sentence.origin else ()
    for a, b in compress(pairwise(sentence.words), map(not_, (sentence.spaces or [])[:])):
        if not (a.isalpha() and b.isalpha()) or _is_unspaced(a) or _is_unspaced(b):
            continue
        if not lines or f"\t{a}{b}\t" in "".join(lines):
            yield a, b
