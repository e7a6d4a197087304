"""What a batch's chain says about each of its sentences."""

from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from neuraltag.chain.posterior import Posterior
from neuraltag.chain.scores import Array, Transitions
from neuraltag.chain.viterbi import viterbi
from neuraltag.tagged import Tagging
from neuraltag.tags import Span, TagSet, find_spans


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

    @cached_property
    def _posterior(self) -> Posterior:
        emissions, transitions = self._scores
        cooled = Transitions(*(scores / self._temperature for scores in transitions))
        return Posterior(emissions / self._temperature, self._mask, cooled)

    def marginals(self) -> list[Array]:
        return self._split(self._running_marginals())

    def probabilities(self) -> list[list[float]]:
        """Of each word's tag."""
        chosen = self._running_marginals()[np.arange(len(self._ids)), self._ids]
        return self._split(chosen.clip(0, 1).tolist())

    def n_best(self, n: int) -> list[list[Tagging]]:
        paths, shares = (array.tolist() for array in self._posterior.top_k(n))
        every = (
            map(Tagging, map(self._tagset.decode, own_paths), own_shares)
            for own_paths, own_shares in zip(paths, shares, strict=True)
        )
        return [[tagging for tagging in taggings if tagging.tags] for taggings in every]

    def spans(self) -> list[list[tuple[Span, float]]]:
        """Those of the best path, with their probabilities."""
        spans = [find_spans(tags) if self._tagset.has_spans else [] for tags in self.tags]
        placed = [(b, *span) for b, own in enumerate(spans) for span in own]
        found = self._posterior.span_probabilities(placed, self._tagset).tolist() if placed else []
        probabilities = iter(found)
        return [[(span, next(probabilities)) for span in own] for own in spans]

    def _running_marginals(self) -> Array:
        by_state = self._posterior.marginals[self._mask]
        by_tag: Array = by_state.reshape(len(by_state), -1, len(self._tagset)).sum(1)
        return by_tag

    def _split(self, running: Any) -> list[Any]:
        bounds = [0, *self._mask.sum(1).cumsum().tolist()]
        return [running[start:stop] for start, stop in pairwise(bounds)]
