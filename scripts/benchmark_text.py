"""Measure what raw text costs: in score against the given words, and in time against spaCy.

Prints Markdown.
"""

import argparse
import gc
import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from timing import median_seconds

import neuraltag
from neuraltag import Sentence, Tagger
from neuraltag.config.data import DataConfig
from neuraltag.data import corpora
from neuraltag.data.splits import load_splits
from neuraltag.tagged import locate
from neuraltag.tags import find_spans
from neuraltag.text import Splitter

PARAGRAPH = 8  # sentences in a text, where a corpus marks no documents
NO_TRAIN = "uner-english-ewt"  # not a corpus that we can fetch, so it is read where tests read it
CORPORA = Path(os.environ.get("NEURALTAG_CACHE", "../shared/corpora"))

# A typist's rules, for corpora that keep no spaces. They know nothing of the splitter.
NO_SPACE = re.compile(
    r"""
      \ (?= [.,;:!?%)\]] )
    | (?<= [(\[$] )[ ]
    | (?<= \w )\ (?= [-/]\ \w ) | (?<= \w\ [-/] )\ (?= \w )
    | (?<= \d\ \. )\ (?= \d ) | (?<= \d\ , )\ (?= \d{3}\b )
    | \ (?= (?: n't | '(?:s|m|d|re|ve|ll) )\b )
    """,
    re.VERBOSE,
)


Gap = Callable[[Sentence], str]  # what stands before a sentence


class Text(NamedTuple):
    text: str
    words: set[tuple[int, int]]
    ends: set[int]  # of sentences
    answers: set[tuple[int, int, str]]  # entities or, for plain labels, tagged words


def running_texts(sentences: Sequence[Sentence], has_spans: bool, gap: Gap) -> Iterator[Text]:
    groups = [list(group) for _, group in groupby(sentences, attrgetter("document"))]
    if not 1 < len(groups) < len(sentences):
        groups = [sentences[i : i + PARAGRAPH] for i in range(0, len(sentences), PARAGRAPH)]
    for group in groups:
        text = "".join(gap(sentence) + typed(sentence) for sentence in group).lstrip()
        offsets = iter(locate((word.strip() for s in group for word in s.words), text))
        found = Text(text, set(), set(), set())
        for sentence in group:
            own = [next(offsets) for _ in sentence.words]
            words = ((t, t + 1, tag) for t, tag in enumerate(sentence.tags))
            spans = find_spans(sentence.tags) if has_spans else words
            found.words.update(own)
            found.ends.add(own[-1][1])
            found.answers.update((own[a][0], own[b - 1][1], label) for a, b, label in spans)
        yield found


def layouts(name: str, split: str) -> dict[str, Gap]:
    """UNER has lost its paragraphs, but the treebank that it was made from marks them."""
    if not name.endswith("english-ewt"):
        return {"Paragraphs": lambda _: " "}
    treebank = neuraltag.read(corpora.fetch("ud-english-ewt", split))
    firsts = {comment(s, "# sent_id") for s in treebank if comment(s, "# newpar")}
    return {
        "A sentence on each line": lambda _: "\n",
        "Paragraphs": lambda s: "\n\n" if comment(s, "# sent_id") in firsts else " ",
        "No line breaks": lambda _: " ",
    }


def comment(sentence: Sentence, start: str) -> str | None:
    return next((line for line in sentence.origin.markup if line.startswith(start)), None)


def typed(sentence: Sentence) -> str:
    if sentence.spaces is None:
        return NO_SPACE.sub("", " ".join(sentence.words))
    pairs = zip(sentence.words, sentence.spaces, strict=True)
    return "".join(word + " " * space for word, space in pairs).strip()


def f1(pairs: Sequence[tuple[set, set]]) -> float:
    return 200 * sum(len(a & b) for a, b in pairs) / sum(len(a) + len(b) for a, b in pairs)


def score(tagger: Tagger, sentences: list[Sentence], gap: Gap) -> list[float]:
    """F1 of words and of sentence ends; the score from given words, and from running text."""
    has_spans = tagger.tagset.has_spans
    texts = list(running_texts(sentences, has_spans, gap))
    words, ends, answers = [], [], []
    for gold, result in zip(texts, tagger.pipe(text.text for text in texts), strict=True):
        words.append((gold.words, set(result.offsets)))
        ends.append((gold.ends, {result.offsets[own][-1][1] for own in result.sentences}))
        entities = {(entity.start, entity.end, entity.label) for entity in result.entities}
        tagged = {(*at, tag) for at, tag in zip(result.offsets, result.tags, strict=True)}
        answers.append((gold.answers, entities if has_spans else tagged))
    given = tagger.evaluate(sentences)
    return [f1(words), f1(ends), 100 * (given.f1 if has_spans else given.accuracy), f1(answers)]


def report_scores(names: Sequence[str], split: str, model: str | None) -> None:
    print("| Corpus | Layout | Words | Sentences | From given words | From text | Difference |")
    print("|---" * 7 + "|")
    for name in names:
        if name == NO_TRAIN:  # learn from dev or, to score dev, from every other document of it
            files = (CORPORA / name / f"en_ewt-ud-{each}.iob2.gz" for each in ("dev", split))
            train, held_out = map(neuraltag.read, files)
            if split == "dev":
                train, held_out = ([s for s in train if s.document % 2 == i] for i in (0, 1))
            data = {"train": train}
        else:
            data = {"corpus": name}
            held_out = getattr(load_splits(DataConfig(corpus=name), 0), split)
        config = {"data": data, "model": {"type": "features"}}
        tagger = neuraltag.load(model) if model else neuraltag.train(config)
        for layout, gap in layouts(name, split).items():
            figures = score(tagger, held_out, gap)
            cells = [*(f"{figure:.2f}" for figure in figures), f"{figures[3] - figures[2]:+.2f}"]
            print(f"| {name} | {layout} | {' | '.join(cells)} |", flush=True)


def report_speed(name: str) -> None:
    import spacy

    splits = load_splits(DataConfig(corpus=name), 0)
    texts = [text.text for text in running_texts(splits.train, False, lambda _: " ")]
    words = [sentence.words for sentence in splits.train]
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    one, other = (Splitter.fit(splits.train) for _ in range(2))
    calls = {
        "spaCy, blank with a sentencizer": lambda: sum(1 for _ in nlp.pipe(texts)),
        "Splitting, as `pipe` does": lambda: sum(1 for _ in map(one.sentences, texts)),
        "Splitting, with every word's offsets": lambda: sum(1 for _ in map(other.split, texts)),
    }
    for kind in ("hmm", "features"):
        tagger = neuraltag.train({"data": {"corpus": name}, "model": {"type": kind}})
        tagger("Compile the kernels for Duchenne muscular dystrophy.")
        calls[f"{kind}: `tag` on given words"] = partial(tagger.tag, words)
        calls[f"{kind}: `pipe` on text"] = lambda t=tagger: sum(1 for _ in t.pipe(texts))
    gc.freeze()  # so that no row pays for collecting the corpus and the libraries
    first = []  # both splitters remember what they have seen
    for call in calls.values():
        start = perf_counter()
        call()
        first.append(perf_counter() - start)
    later = median_seconds(list(calls.values()), 0.1)
    count = sum(map(len, words))
    print(f"\n| {name}, {count:,} words | First pass, words/s | Later passes |\n|---|---|---|")
    for row, *seconds in zip(calls, first, later, strict=True):
        print(f"| {row} | {' | '.join(f'{count / each:,.0f}' for each in seconds)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["scores", "speed"])
    parser.add_argument("corpora", nargs="*")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--model", help="a model folder to score, in place of a new feature CRF")
    arguments = parser.parse_intermixed_args()
    if arguments.measure == "scores":
        names = arguments.corpora or [NO_TRAIN, "ncbi-disease"]
        report_scores(names, arguments.split, arguments.model)
    else:
        for name in arguments.corpora or ["ud-english-ewt", "ncbi-disease"]:
            report_speed(name)


if __name__ == "__main__":
    main()
