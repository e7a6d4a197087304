"""The peers' side of benchmark_bilstm.py: a job on stdin, and words a second on stdout, as JSON.

Flair needs transformers 4, so this runs under an interpreter that need not have neuraltag.
Each peer trains in a bare loop, on examples that were made beforehand.
"""

import json
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from typing import Any

from timing import median_seconds

Job = dict[str, Any]
Words = list[list[str]]
Batch = list[tuple[list[str], list[str]]]  # each sentence's words and tags

BATCH_SIZES = (32, 128, 512)  # for tagging: the quickest counts


class Flair:
    """At our sizes. Its character LSTM gives as many values as our filters do."""

    def __init__(self, job: Job) -> None:
        import flair
        import torch
        from flair.embeddings import CharacterEmbeddings, OneHotEmbeddings, StackedEmbeddings

        def dictionary(items: list[str], add_unk: bool = True) -> Any:
            made = flair.data.Dictionary(add_unk)
            for item in items:
                made.add_item(item)
            return made

        flair.device = torch.device("cpu")
        words = OneHotEmbeddings(dictionary(job["words"]), embedding_length=job["word_size"])
        characters = CharacterEmbeddings(
            dictionary(job["characters"]), job["character_size"], job["character_filters"] // 2
        )
        self.model = flair.models.SequenceTagger(
            StackedEmbeddings([words, characters]),
            dictionary(job["tags"], add_unk=False),
            "tag",
            tag_format="BIO",
            hidden_size=job["hidden_size"],
            reproject_embeddings=False,  # a layer that we lack
        )
        self.optimizer = torch.optim.SGD(self.model.parameters(), lr=0.1)  # as its trainer has
        self.clip = partial(torch.nn.utils.clip_grad_norm_, list(self.model.parameters()), 5.0)
        self.sentence, self.spans = flair.data.Sentence, flair.data.get_spans_from_bio

    def example(self, words: list[str], tags: list[str]) -> Any:
        sentence = self.sentence(words)
        if self.model.predict_spans:
            for places, _, label in self.spans(tags):
                sentence[places[0] : places[-1] + 1].add_label("tag", label)
        else:
            for token, tag in zip(sentence, tags, strict=True):
                token.add_label("tag", tag)
        return sentence

    def step(self, examples: list[Any]) -> None:
        self.model.train().zero_grad()
        loss, count = self.model.forward_loss(examples)
        (loss / count).backward()
        self.clip()
        self.optimizer.step()
        for sentence in examples:
            sentence.clear_embeddings()

    def tag(self, words: Words, batch_size: int) -> Words:
        sentences = list(map(self.sentence, words))
        self.model.eval().predict(sentences, batch_size, force_token_predictions=True)  # it sorts
        return [[token.get_label("tag").value for token in sentence] for sentence in sentences]


class Spacy:
    """The `ner` component as it comes."""

    def __init__(self, job: Job) -> None:
        import spacy

        self.nlp = spacy.blank("en")
        ner = self.nlp.add_pipe("ner")
        for label in {tag[2:] for tag in job["tags"] if tag != "O"}:
            ner.add_label(label)
        self.optimizer = self.nlp.initialize()
        self.doc = partial(spacy.tokens.Doc, self.nlp.vocab)
        self.pair = spacy.training.Example

    def example(self, words: list[str], tags: list[str]) -> Any:
        return self.pair(self.doc(words), self.doc(words, ents=tags))

    def step(self, examples: list[Any]) -> None:
        self.nlp.update(examples, drop=0.1, sgd=self.optimizer)

    def tag(self, words: Words, batch_size: int) -> Words:
        docs = self.nlp.pipe(map(self.doc, words), batch_size=batch_size)
        return [[token.ent_iob_ + token.ent_type_ for token in doc] for doc in docs]


PEERS: dict[str, Callable[[Job], Flair | Spacy]] = {"Flair": Flair, "spaCy": Spacy}


def words_a_second(words: Words, call: Callable[[], object]) -> float:
    return sum(map(len, words)) / median_seconds([call], 0.2)[0]


def measure(job: Job) -> dict[str, float]:
    peer = PEERS[job["peer"]](job)
    batches: list[Batch] = job["batches"]
    examples = [[peer.example(*sentence) for sentence in batch] for batch in batches]
    for batch in examples[:2]:
        peer.step(batch)
    start = time.perf_counter()
    for batch in examples:
        peer.step(batch)
    seconds = time.perf_counter() - start

    test, short = job["test"], [job["short"]]
    peer.tag(test, BATCH_SIZES[0])
    return {
        "training": sum(len(words) for batch in batches for words, _ in batch) / seconds,
        "tagging": max(words_a_second(test, partial(peer.tag, test, n)) for n in BATCH_SIZES),
        "short": words_a_second(short, partial(peer.tag, short, 1)),
    }


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):  # Flair logs to stdout
        rates = measure(json.load(sys.stdin))
    print(json.dumps(rates))
