"""Tagging and scoring with a trained model. Nothing here needs torch."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from neuraltag.chain.log_space import span_probabilities
from neuraltag.chain.scores import Array, Transitions
from neuraltag.chain.viterbi import viterbi
from neuraltag.config.schema import ReadOptions
from neuraltag.errors import DataError, ModelError
from neuraltag.features.base import Featurizer, Inputs, word_mask
from neuraltag.features.batching import batch_by_size
from neuraltag.metrics import Scores
from neuraltag.sentence import Entity, Sentence, TaggedText
from neuraltag.tags import TagSet, find_spans, normalise
from neuraltag.text import join_words, split_words

BATCH_SIZE = 64
READ_AHEAD = 100_000  # characters that `pipe` takes in before it sorts them into batches

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Tagger:
    """A trained model, as `neuraltag.train` and `neuraltag.load` return it."""

    tagset: TagSet = field(repr=False)
    featurizer: Featurizer = field(repr=False)
    emit: Callable[[Inputs], Array] = field(repr=False)  # to float32 emissions [B, T, K]
    transitions: Transitions[Array] = field(repr=False)
    columns: ReadOptions = field(repr=False)  # where the training files had their words and tags

    def tag(self, sentences: Iterable[Sequence[str] | Sentence]) -> list[list[str]]:
        """One tag for each word of each sentence. Span tags are IOB2."""
        batch = [s if isinstance(s, Sentence) else Sentence(s) for s in sentences]  # type: ignore[arg-type]
        tags: list[list[str]] = [[] for _ in batch]
        for index, path, _ in self._decode(batch):
            tags[index] = self.tagset.decode(path.tolist())
        return tags

    def __call__(self, text: str) -> TaggedText:
        """Split a text into words and tag them."""
        return next(self.pipe([text]))

    def pipe(self, texts: Iterable[str | Sentence]) -> Iterator[TaggedText]:
        """Tag texts lazily, in batches, and give them back in order. A Sentence keeps its words."""
        if isinstance(texts, str):
            raise DataError("pipe takes several texts. For one, call tagger(text).")
        waiting: list[TaggedText] = []
        size = 0
        for text in texts:
            waiting.append(_untagged(text))
            size += len(waiting[-1].text) + 1
            if size >= READ_AHEAD:
                yield from self._fill_in(waiting)
                waiting, size = [], 0
        yield from self._fill_in(waiting)

    def evaluate(self, sentences: Iterable[Sentence]) -> Scores:
        """Score against gold tags. One that training never saw counts as an error."""
        gold = normalise(sentences)
        self.tagset.check_comparable(gold)
        scores = Scores(self.tagset.has_spans, self.tagset.ids)
        for sentence, tags in zip(gold, self.tag(gold), strict=True):
            scores.add(sentence.tags, tags)
        if scores.unseen_tags:
            logger.warning(scores.describe_unseen())
        return scores

    def _decode(self, sentences: Sequence[Sentence]) -> Iterator[tuple[int, Array, Array]]:
        """The index, best path [T] and emissions [T, K] of each sentence that has words."""
        indices = [index for index, sentence in enumerate(sentences) if sentence.words]
        sentences = [sentences[index] for index in indices]
        for members in batch_by_size(self.featurizer.sizes(sentences), BATCH_SIZE):
            batch = [sentences[member] for member in members]
            emissions = self.emit(self.featurizer(batch))
            paths, found = viterbi(emissions, word_mask(batch), *self.transitions)
            if not found.all():
                raise ModelError(f"{batch[found.argmin()].place()}: the model's scores are NaN.")
            for row, member in enumerate(members):
                length = len(batch[row].words)
                yield indices[member], paths[row, :length], emissions[row, :length]

    def _fill_in(self, results: list[TaggedText]) -> list[TaggedText]:
        for index, path, emissions in self._decode([Sentence(r.words) for r in results]):
            result = results[index]
            result.tags.extend(self.tagset.decode(path.tolist()))
            result.entities.extend(self._entities(result, path, emissions))
        return results

    def _entities(self, result: TaggedText, path: Array, emissions: Array) -> Iterator[Entity]:
        if not (spans := find_spans(result.tags) if self.tagset.has_spans else []):
            return
        table = np.array([(start, end, self.tagset.inside(label)) for start, end, label in spans])
        probabilities = span_probabilities(emissions, *self.transitions, path, table)
        for span, probability in zip(spans, probabilities.tolist(), strict=True):
            start, end = result.offsets[span.start][0], result.offsets[span.end - 1][1]
            yield Entity(result.text[start:end], start, end, span.label, probability)


def _untagged(source: str | Sentence) -> TaggedText:
    if isinstance(source, Sentence):
        text, offsets = join_words(source.words)
    elif isinstance(source, str):
        text, offsets = source, split_words(source)
    else:
        raise DataError(
            f"Expected a string, not {source!r:.60}. Give lists of words to tagger.tag."
        )
    return TaggedText(text, [text[start:end] for start, end in offsets], [], [], offsets)
