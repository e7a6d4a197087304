"""Tagging and scoring with a trained model. Nothing here needs torch."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from os import PathLike
from typing import Any, NamedTuple, cast

import numpy as np

from neuraltag.chain.loss import path_scores
from neuraltag.chain.posterior import Posterior
from neuraltag.chain.scores import Array, Transitions
from neuraltag.chain.viterbi import viterbi
from neuraltag.config.schema import ReadOptions
from neuraltag.errors import ConfigError, DataError, ModelError
from neuraltag.features.base import Featurizer, Inputs, word_mask
from neuraltag.features.batching import MAX_POSITIONS, batch_by_size
from neuraltag.metrics import Scores
from neuraltag.sentence import Entity, Sentence, TaggedText, Tagging
from neuraltag.tags import IGNORE, TagSet, find_spans, normalise
from neuraltag.text import join_words, split_words
from neuraltag.weights import Weight, Weights

BATCH_SIZE = 64
LIGHT_BATCH = 2**19  # scores in a batch, for an encoder that holds little else
READ_AHEAD = 100_000  # characters that `pipe` takes in before it sorts them into batches
MAX_N_BEST = 1000

Words = Sequence[str] | Sentence

logger = logging.getLogger(__name__)


class _Batch(NamedTuple):
    indices: list[int]  # [B] where each sentence stood in the input
    emissions: Array  # [B, T, K], or for pairs of tags [B, T, (K + 1) * K]
    mask: Array  # [B, T]
    tags: Array  # [B, T] ids


@dataclass(frozen=True, eq=False)
class Tagger:
    """A trained model, as `neuraltag.train` and `neuraltag.load` return it."""

    tagset: TagSet = field(repr=False)
    featurizer: Featurizer = field(repr=False)
    emit: Callable[[Inputs, Array], Array] = field(
        repr=False
    )  # with the mask, to float32 emissions
    transitions: Transitions[Array] = field(repr=False)
    columns: ReadOptions = field(repr=False)  # where the training files had their words and tags
    weights: Weights = field(repr=False)

    def tag(self, sentences: Iterable[Words]) -> list[list[str]]:
        """One tag for each word of each sentence. Span tags are IOB2."""
        given = _as_sentences(sentences)
        tags: list[Any] = [None if sentence.words else [] for sentence in given]
        for batch in self._decode(given):
            for index, path in zip(batch.indices, self._names(batch), strict=True):
                tags[index] = path
        return tags

    def marginals(self, sentences: Iterable[Words]) -> list[Array]:
        """For each sentence, the probability of each of `tagset.tags` at each word: [T, K]."""
        given = _as_sentences(sentences)
        tables = [np.empty((0, len(self.tagset)), np.float32) for _ in given]
        for batch in self._decode(given):
            marginals = self._by_tag(Posterior(batch.emissions, batch.mask, self.transitions))
            for index, table, live in zip(batch.indices, marginals, batch.mask, strict=True):
                tables[index] = table[live]
        return tables

    def __call__(self, text: str, *, probabilities: bool = False, n_best: int = 0) -> TaggedText:
        """Split a text into words and tag them. The options are those of `pipe`."""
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
        waiting: list[tuple[Sentence, TaggedText]] = []
        size = 0
        for text in texts:
            waiting.append(_untagged(text, probabilities, n_best))
            size += (len(waiting[-1][1].text) + 1) * (1 + n_best // 10)
            if size >= READ_AHEAD:
                yield from self._fill_in(waiting, probabilities, n_best)
                waiting, size = [], 0
        yield from self._fill_in(waiting, probabilities, n_best)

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
        if not self.weights.is_generative:
            raise ModelError(
                "Only an HMM gives words a probability. For P(tags | words), use n_best."
            )
        sentences, K = [Sentence(cast(list[str], words), cast(list[str], tags))], len(self.tagset)
        path = np.array([self.tagset.encode(tags)])
        if not path.size or IGNORE in path:
            raise DataError(
                f"Give each word one of the model's tags: {', '.join(self.tagset.tags)}."
            )
        if len(self.transitions.start) > K:
            path += K * np.insert(path[0, :-1], 0, K)
        mask = word_mask(sentences)
        [score] = path_scores(
            path, self.emit(self.featurizer(sentences), mask), mask, *self.transitions
        )
        return float(score if log else np.exp(score))

    def strongest_features(self, tag: str, n: int = 10) -> list[Weight]:
        """The features of a feature model that speak most for a tag."""
        return self.weights.strongest_features(self.tagset, self.featurizer, tag, n)

    def strongest_transitions(self, tag: str, n: int = 10) -> list[Weight]:
        """The transitions into and out of a tag that score highest."""
        return self.weights.strongest_transitions(self.tagset, tag, n)

    def _decode(self, sentences: Sequence[Sentence]) -> Iterator[_Batch]:
        """The sentences that have words, in batches of similar length."""
        indices = [index for index, sentence in enumerate(sentences) if sentence.words]
        sentences = [sentences[index] for index in indices]
        limits = BATCH_SIZE, None, MAX_POSITIONS
        if self.featurizer.is_light:
            limits = LIGHT_BATCH, None, LIGHT_BATCH // max(len(self.transitions.start), 16)
        for members in batch_by_size(self.featurizer.sizes(sentences), *limits):
            batch = [sentences[member] for member in members]
            mask = word_mask(batch)
            emissions = self.emit(self.featurizer(batch), mask)
            paths, found = viterbi(emissions, mask, *self.transitions)
            if not found.all():
                raise ModelError(
                    f"{batch[found.argmin()].place()}: no tagging has a probability above 0."
                )
            tags = paths % len(self.tagset)
            yield _Batch([indices[member] for member in members], emissions, mask, tags)

    def _names(self, batch: _Batch) -> list[list[str]]:
        running = np.array(self.tagset.tags, object)[batch.tags[batch.mask]].tolist()
        return [running[a:b] for a, b in pairwise([0, *batch.mask.sum(1).cumsum().tolist()])]

    def _by_tag(self, posterior: Posterior) -> Array:
        """The marginals [B, T, K], summed over the previous tag if the chain is over pairs."""
        marginals = posterior.marginals
        return marginals.reshape(*marginals.shape[:2], -1, len(self.tagset)).sum(2)  # type: ignore[no-any-return]

    def _fill_in(
        self, waiting: list[tuple[Sentence, TaggedText]], probabilities: bool, n_best: int
    ) -> list[TaggedText]:
        results = [result for _, result in waiting]
        for batch in self._decode([sentence for sentence, _ in waiting]):
            members = [results[index] for index in batch.indices]
            for result, path in zip(members, self._names(batch), strict=True):
                result.tags.extend(path)
            posterior = Posterior(batch.emissions, batch.mask, self.transitions)
            if self.tagset.has_spans:
                self._add_entities(members, posterior)
            if probabilities:
                chosen = np.take_along_axis(self._by_tag(posterior), batch.tags[..., None], 2)
                for result, row in zip(members, chosen[..., 0].clip(0, 1).tolist(), strict=True):
                    cast(list[float], result.probabilities).extend(row[: len(result.words)])
            if n_best:
                for result, paths, shares in zip(members, *posterior.top_k(n_best), strict=True):
                    taggings = map(
                        Tagging, map(self.tagset.decode, paths.tolist()), shares.tolist()
                    )
                    cast(list[Tagging], result.n_best)[:] = [t for t in taggings if t.tags]
        return results

    def _add_entities(self, results: list[TaggedText], posterior: Posterior) -> None:
        spans = [(b, *span) for b, result in enumerate(results) for span in find_spans(result.tags)]
        probabilities = posterior.span_probabilities(spans, self.tagset).tolist() if spans else []
        for (b, first, stop, label), probability in zip(spans, probabilities, strict=True):
            result = results[b]
            start, end = result.offsets[first][0], result.offsets[stop - 1][1]
            result.entities.append(Entity(result.text[start:end], start, end, label, probability))


def _as_sentences(sentences: Iterable[Any]) -> list[Sentence]:
    return [s if isinstance(s, Sentence) else Sentence(s) for s in sentences]


def _untagged(
    source: str | Sentence, probabilities: bool, n_best: int
) -> tuple[Sentence, TaggedText]:
    """The words, and a result to fill in. If it has no words, it is complete."""
    if isinstance(source, Sentence):
        text, offsets = join_words(source.words)
    elif isinstance(source, str):
        text, offsets = source, split_words(source)
    else:
        raise DataError(
            f"Expected a string, not {source!r:.60}. Give lists of words to tagger.tag."
        )
    words = [text[start:end] for start, end in offsets]
    taggings = [Tagging([], 1.0)] if n_best else None
    result = TaggedText(text, words, [], [], offsets, [] if probabilities else None, taggings)
    return source if isinstance(source, Sentence) else Sentence(words), result
