"""Tagging and scoring with a trained model. Nothing here needs torch."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice, repeat
from os import PathLike
from typing import Any, TypeVar, cast

import numpy as np

from neuraltag.chain.loss import path_scores
from neuraltag.chain.scores import Array, Transitions
from neuraltag.config.data import ReadOptions
from neuraltag.decoding import Decoded
from neuraltag.documents import NO_WORDS, to_document, to_tagged
from neuraltag.errors import ConfigError, DataError, ModelError
from neuraltag.features.base import Featurizer, Inputs, word_mask
from neuraltag.manifest import Manifest
from neuraltag.metrics import Scores
from neuraltag.sentence import Sentence, collector_paused
from neuraltag.strongest import Weight, strongest_features, strongest_transitions
from neuraltag.tagged import TaggedText
from neuraltag.tags import IGNORE, TagSet, normalise
from neuraltag.weights import Weights

READ_AHEAD = 100_000  # characters that `pipe` takes in before it sorts them into batches
MAX_N_BEST = 1000

Words = Sequence[str] | Sentence
Emit = Callable[[Inputs, Array], Array]  # from inputs and their mask to float32 emissions
Answer = TypeVar("Answer")

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Tagger:
    """A trained model, as `neuraltag.train` and `neuraltag.load` return it."""

    tagset: TagSet = field(repr=False)
    featurizer: Featurizer = field(repr=False)
    emit: Emit = field(repr=False)
    transitions: Transitions[Array] = field(repr=False)
    weights: Weights = field(repr=False)
    manifest: Manifest = field(repr=False)

    @property
    def columns(self) -> ReadOptions:
        """Where the training files had their words and tags."""
        return self.manifest.columns

    def tag(self, sentences: Iterable[Words]) -> list[list[str]]:
        """One tag for each word of each sentence. Span tags are IOB2."""
        with collector_paused(self.featurizer.is_light):
            return self._ask(_as_sentences(sentences), lambda batch: batch.tags, list)

    def marginals(self, sentences: Iterable[Words]) -> list[Array]:
        """For each sentence, the probability of each of `tagset.tags` at each word: [T, K]."""
        empty = partial(np.empty, (0, len(self.tagset)), np.float32)
        return self._ask(_as_sentences(sentences), Decoded.marginals, empty)

    def __call__(self, text: str, *, probabilities: bool = False, n_best: int = 0) -> TaggedText:
        """Split a text into sentences and words, and tag them. Options are as for `pipe`."""
        return next(self.pipe([text], probabilities=probabilities, n_best=n_best))

    def pipe(
        self, texts: Iterable[str | Sentence], *, probabilities: bool = False, n_best: int = 0
    ) -> Iterator[TaggedText]:
        """Tag texts lazily, in batches, and give them back in order. A Sentence keeps its words.

        On request, each has the probability of each word's tag, and its best few taggings.
        """
        if isinstance(texts, str):
            raise DataError("pipe takes several texts. For one, call tagger(text).")
        if not 0 <= n_best <= MAX_N_BEST:
            raise ConfigError(f"n_best must be from 0 to {MAX_N_BEST:,}, not {n_best}.")
        for some in _read_ahead(texts, READ_AHEAD // (1 + n_best // 10)):
            with collector_paused():
                results = self._tag_texts(some, probabilities, n_best)
            yield from results

    def evaluate(self, sentences: Iterable[Sentence]) -> Scores:
        """Score against gold tags. One that training never saw counts as an error."""
        if isinstance(sentences, str | PathLike):
            raise DataError("evaluate takes sentences. For a file, pass neuraltag.read(path).")
        gold = normalise(sentences, self.columns.unknown_tag)
        self.tagset.check_comparable(gold)
        scores = self.score(gold)
        if scores.unseen_tags:
            logger.warning(scores.describe_unseen())
        return scores

    def score(self, gold: Sequence[Sentence]) -> Scores:
        """`evaluate`, for sentences that `read` gave and that are known to suit the model."""
        scores = Scores.over(self.tagset)
        for sentence, tags in zip(gold, self.tag(gold), strict=True):
            scores.add(sentence.tags, tags)
        return scores

    def joint_probability(
        self, words: Sequence[str], tags: Sequence[str], *, log: bool = False
    ) -> float:
        """An HMM's P(words, tags). A word that it does not know counts as its class."""
        if self.manifest.model.type != "hmm":
            raise ModelError("Only an HMM gives words a probability. For tags alone, use n_best.")
        sentences, K = [Sentence(cast(list[str], words), cast(list[str], tags))], len(self.tagset)
        path, mask = np.array([self.tagset.encode(tags)]), word_mask(sentences)
        if not path.size or IGNORE in path:
            raise DataError(f"Give each word one of these tags: {', '.join(self.tagset.tags)}.")
        if len(self.transitions.start) > K:  # the chain is over pairs
            path += K * np.insert(path[0, :-1], 0, K)
        emissions = self.emit(self.featurizer(sentences), mask)
        [score] = path_scores(path, emissions, mask, *self.transitions)
        return float(score if log else np.exp(score))

    def strongest_features(self, tag: str, n: int = 10) -> list[Weight]:
        """The features of a feature model that speak most for a tag."""
        return strongest_features(self.weights, self.featurizer, self.tagset, tag, n)

    def strongest_transitions(self, tag: str, n: int = 10) -> list[Weight]:
        """The transitions into and out of a tag that score highest."""
        return strongest_transitions(self.weights, self.tagset, tag, n)

    def decode(self, sentences: Sequence[Sentence]) -> Iterator[tuple[list[int], Decoded]]:
        """Batches of similar length, each with its indices. Empty sentences are in none."""
        indices = [index for index, sentence in enumerate(sentences) if sentence.words]
        live = [sentences[index] for index in indices]
        for group in self.featurizer.batches(live, len(self.transitions.start)):
            batch = [live[member] for member in group]
            mask = word_mask(batch)
            emissions = self.emit(self.featurizer(batch), mask)
            temperature = self.manifest.temperature
            decoded = Decoded(self.tagset, emissions, mask, self.transitions, temperature)
            if not decoded.found.all():
                place = batch[decoded.found.argmin()].place()
                raise ModelError(f"{place}: no tagging has a probability above 0.")
            yield [indices[member] for member in group], decoded

    def _ask(
        self,
        sentences: Sequence[Sentence],
        question: Callable[[Decoded], Iterable[Answer]],
        if_empty: Callable[[], Answer],
    ) -> list[Answer]:
        """An answer for each sentence, in order."""
        answers: list[Any] = [None if sentence.words else if_empty() for sentence in sentences]
        for indices, decoded in self.decode(sentences):
            for index, answer in zip(indices, question(decoded), strict=True):
                answers[index] = answer
        return answers

    def _tag_texts(
        self, texts: list[str | Sentence], probabilities: bool, n_best: int
    ) -> list[TaggedText]:
        def question(batch: Decoded) -> Iterable[Any]:
            shares = batch.probabilities() if probabilities else repeat(())
            taggings = batch.n_best(n_best) if n_best else repeat(())
            return zip(batch.tags, batch.spans(), shares, taggings, strict=False)

        splitter, has_spans = self.manifest.splitter, self.tagset.has_spans
        documents = [to_document(text, splitter, has_spans) for text in texts]
        sentences = [sentence for document in documents for sentence in document.sentences]
        answers: Iterator[Any] = iter(self._ask(sentences, question, lambda: NO_WORDS))
        return [
            to_tagged(each, list(islice(answers, len(each.sentences))), probabilities, n_best)
            for each in documents
        ]


def _read_ahead(texts: Iterable[str | Sentence], size: int) -> Iterator[list[str | Sentence]]:
    """Groups of about so many characters."""
    waiting, room = [], size
    for text in texts:
        if not isinstance(text, (str, Sentence)):
            advice = "For several texts, call tagger.pipe; for words, tagger.tag."
            raise DataError(f"Expected a string, not {text!r:.60}. {advice}")
        waiting.append(text)
        room -= 1 + (len(text) if isinstance(text, str) else len(" ".join(text.words)))
        if room <= 0:
            yield waiting
            waiting, room = [], size
    if waiting:
        yield waiting


def _as_sentences(sentences: Iterable[Any]) -> list[Sentence]:
    if isinstance(sentences, str):
        raise DataError("Expected a list of words for each sentence. For text, call tagger(text).")
    return [s if isinstance(s, Sentence) else Sentence(s) for s in sentences]
