"""Tagging and scoring with a trained model. Nothing here needs torch."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import NamedTuple, cast

import numpy as np

from neuraltag.chain.posterior import Posterior
from neuraltag.chain.scores import Array, Transitions
from neuraltag.chain.viterbi import viterbi
from neuraltag.config.schema import ReadOptions
from neuraltag.errors import ConfigError, DataError, ModelError
from neuraltag.features.base import Featurizer, Inputs, word_mask
from neuraltag.features.batching import batch_by_size
from neuraltag.metrics import Scores
from neuraltag.sentence import Entity, Sentence, TaggedText, Tagging
from neuraltag.tags import TagSet, find_spans, normalise
from neuraltag.text import join_words, split_words

BATCH_SIZE = 64
READ_AHEAD = 100_000  # characters that `pipe` takes in before it sorts them into batches
MAX_N_BEST = 1000

Words = Sequence[str] | Sentence

logger = logging.getLogger(__name__)


class _Batch(NamedTuple):
    indices: list[int]  # [B] where each sentence stood in the input
    emissions: Array  # [B, T, K]
    mask: Array  # [B, T]
    paths: Array  # [B, T]


@dataclass(frozen=True, eq=False)
class Tagger:
    """A trained model, as `neuraltag.train` and `neuraltag.load` return it."""

    tagset: TagSet = field(repr=False)
    featurizer: Featurizer = field(repr=False)
    emit: Callable[[Inputs], Array] = field(repr=False)  # to float32 emissions [B, T, K]
    transitions: Transitions[Array] = field(repr=False)
    columns: ReadOptions = field(repr=False)  # where the training files had their words and tags

    def tag(self, sentences: Iterable[Words]) -> list[list[str]]:
        """One tag for each word of each sentence. Span tags are IOB2."""
        given = _as_sentences(sentences)
        tags: list[list[str]] = [[] for _ in given]
        for batch in self._decode(given):
            for index, path in zip(batch.indices, batch.paths.tolist(), strict=True):
                tags[index] = self.tagset.decode(path)
        return tags

    def marginals(self, sentences: Iterable[Words]) -> list[Array]:
        """For each sentence, the probability of each of `tagset.tags` at each word: [T, K]."""
        given = _as_sentences(sentences)
        tables = [np.empty((0, len(self.tagset)), np.float32) for _ in given]
        for batch in self._decode(given):
            marginals = Posterior(batch.emissions, batch.mask, self.transitions).marginals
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
        waiting: list[TaggedText] = []
        size = 0
        for text in texts:
            waiting.append(_untagged(text, probabilities, n_best))
            size += (len(waiting[-1].text) + 1) * (1 + n_best // 10)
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
        scores = Scores.over(self.tagset)
        for sentence, tags in zip(gold, self.tag(gold), strict=True):
            scores.add(sentence.tags, tags)
        if scores.unseen_tags:
            logger.warning(scores.describe_unseen())
        return scores

    def _decode(self, sentences: Sequence[Sentence]) -> Iterator[_Batch]:
        """The sentences that have words, in batches of similar length."""
        indices = [index for index, sentence in enumerate(sentences) if sentence.words]
        sentences = [sentences[index] for index in indices]
        for members in batch_by_size(self.featurizer.sizes(sentences), BATCH_SIZE):
            batch = [sentences[member] for member in members]
            emissions, mask = self.emit(self.featurizer(batch)), word_mask(batch)
            paths, found = viterbi(emissions, mask, *self.transitions)
            if not found.all():
                raise ModelError(f"{batch[found.argmin()].place()}: the model's scores are NaN.")
            yield _Batch([indices[member] for member in members], emissions, mask, paths)

    def _fill_in(
        self, results: list[TaggedText], probabilities: bool, n_best: int
    ) -> list[TaggedText]:
        for batch in self._decode([Sentence(result.words) for result in results]):
            members = [results[index] for index in batch.indices]
            for result, path in zip(members, batch.paths.tolist(), strict=True):
                result.tags.extend(self.tagset.decode(path))
            posterior = Posterior(batch.emissions, batch.mask, self.transitions)
            if self.tagset.has_spans:
                self._add_entities(members, posterior)
            if probabilities:
                chosen = np.take_along_axis(posterior.marginals, batch.paths.clip(0)[..., None], 2)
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


def _as_sentences(sentences: Iterable[Words]) -> list[Sentence]:
    return [s if isinstance(s, Sentence) else Sentence(cast(list[str], s)) for s in sentences]


def _untagged(source: str | Sentence, probabilities: bool, n_best: int) -> TaggedText:
    """A result to fill in. If it has no words, it is complete."""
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
    return TaggedText(text, words, [], [], offsets, [] if probabilities else None, taggings)
