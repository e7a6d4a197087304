"""What a batch's chain says about each of its sentences."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, Self

import numpy as np

from neuraltag.chain.posterior import Posterior
from neuraltag.chain.scores import Array, Transitions
from neuraltag.chain.viterbi import viterbi
from neuraltag.tagged import Tagging
from neuraltag.tags import Span, TagSet, find_spans
from neuraltag.tags.partial import is_settled


class Decoded:
    """The chain may be over tags, or over pairs of them. Every answer is in tags."""

    def __init__(
        self,
        tagset: TagSet,
        emissions: Array,
        mask: Array,
        transitions: Transitions[Array],
        temperature: float = 1.0,
    ) -> None:
        self._tagset, self._mask = tagset, mask
        self._scores, self._temperature = (emissions, transitions), temperature
        paths, self.found = viterbi(emissions, mask, *transitions)
        self._ids = paths[mask] % len(tagset)
        self.tags: list[list[str]] = self._split(np.array(tagset.tags, object)[self._ids].tolist())

    def at(self, temperature: float) -> Self:
        """The same tags, with the probabilities of another temperature."""
        other = copy(self)
        other._temperature = temperature
        vars(other).pop("_posterior", None)
        return other

    @cached_property
    def _posterior(self) -> Posterior:
        emissions, transitions = self._scores
        cooled = Transitions(*(scores / self._temperature for scores in transitions))
        return Posterior(emissions / self._temperature, self._mask, cooled)

    def marginals(self) -> list[Array]:
        return self._split(self._running_marginals())

    def probabilities(self) -> list[list[float]]:
        """Of each word's tag."""
        return self._split(self._word_probabilities().tolist())

    def confidences(self) -> Array:
        """The probability of each of the batch's spans in turn or, for plain labels, each tag."""
        return self._span_probabilities() if self._tagset.has_spans else self._word_probabilities()

    def verdicts(self, gold: Sequence[Sequence[str]], unknown: str | None) -> tuple[Array, Array]:
        """Which of the `confidences` the gold tags prove right, and which wrong.

        A span is neither unless its words and their neighbours are known. To count those that the
        known words alone decide would favour one of the two verdicts.
        """
        if not self._tagset.has_spans:
            wanted = np.array(list(chain.from_iterable(gold)), object)
            right, is_known = np.equal(self._tagset.encode(wanted), self._ids), wanted != unknown
        else:
            found = []
            for tags, spans in zip(gold, self.bare_spans, strict=True):
                truth = set(find_spans(tags)) if spans else ()
                found += [(s in truth, is_settled(s[:2], tags, unknown)) for s in spans]
            right, is_known = np.array(found, bool).reshape(-1, 2).T
        return right & is_known, ~right & is_known

    def n_best(self, n: int) -> list[list[Tagging]]:
        paths, shares = (array.tolist() for array in self._posterior.top_k(n))
        every = (
            map(Tagging, map(self._tagset.decode, own_paths), own_shares)
            for own_paths, own_shares in zip(paths, shares, strict=True)
        )
        return [[tagging for tagging in taggings if tagging.tags] for taggings in every]

    def spans(self) -> list[list[tuple[Span, float]]]:
        """Those of the best path, with their probabilities."""
        probabilities = iter(self._span_probabilities().tolist())
        return [[(span, next(probabilities)) for span in own] for own in self.bare_spans]

    @cached_property
    def bare_spans(self) -> list[list[Span]]:
        return [find_spans(tags) if self._tagset.has_spans else [] for tags in self.tags]

    def _span_probabilities(self) -> Array:
        placed = [(b, *span) for b, own in enumerate(self.bare_spans) for span in own]
        return self._posterior.span_probabilities(placed, self._tagset) if placed else np.empty(0)

    def _word_probabilities(self) -> Array:
        chosen: Array = self._running_marginals()[np.arange(len(self._ids)), self._ids]
        return chosen.clip(0, 1)

    def _running_marginals(self) -> Array:
        by_state = self._posterior.marginals[self._mask]
        by_tag: Array = by_state.reshape(len(by_state), -1, len(self._tagset)).sum(1)
        return by_tag

    def _split(self, running: Any) -> list[Any]:
        bounds = [0, *self._mask.sum(1).cumsum().tolist()]
        return [running[start:stop] for start, stop in pairwise(bounds)]
