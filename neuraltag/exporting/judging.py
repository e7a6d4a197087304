"""What a model scores before and after it is exported, and whether it lost too much."""

import logging
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from neuraltag.exporting.checking import emissions, sample
from neuraltag.sentence import Sentence
from neuraltag.tagger import Tagger

# Near ties fall either way, so two taggers that are equally good disagree more than they differ.
LOSS_OF_SCORE, LOSS_OF_AGREEMENT = 0.005, 0.04
GRACE = 2  # spans or words, which a small file cannot tell from chance
FEW = 50
ERROR_OF_SCORES = 0.25

logger = logging.getLogger(__name__)


class Verdict(NamedTuple):
    facts: dict[str, Any]
    complaint: str | None


class Judge:
    """Without gold tags, the model's own tags for the sample stand for them."""

    def __init__(self, before: Tagger, gold: list[Sentence] | None) -> None:
        self._has_gold = gold is not None
        if gold is None:
            text = sample("dev") + sample("test")
            gold = [replace(s, tags=tags) for s, tags in zip(text, before.tag(text), strict=True)]
        self._tagger = before
        self._gold, self._before = gold, before.score(gold)
        self._count = self._before.overall.support if self._before.has_spans else self._before.words
        if self._count < FEW:
            logger.warning(
                f"The {'data' if self._has_gold else 'built-in sample'} has only {self._count} "
                "spans or words to compare for this model, which says little. "
                "Give --data with more text like the model's own."
            )

    def compare(self, after: Tagger) -> Verdict:
        scores = after.score(self._gold)
        name = self._before.headline[0] if self._count else "accuracy"  # F1 needs some spans
        was, now = getattr(self._before, name), getattr(scores, name)
        if self._has_gold:
            facts = {f"{name}_before": was, f"{name}_after": now}
            change = f"{name} on the data falls from {100 * was:.2f} to {100 * now:.2f}"
            allowed = LOSS_OF_SCORE
        else:
            facts = {"agreement": scores.accuracy}
            change = f"{name} against the tags of float32 is {100 * now:.2f}"
            allowed = LOSS_OF_AGREEMENT
        is_worse = was - now > allowed + GRACE / (self._count or scores.words or 1)
        if self._count < FEW and not is_worse:  # too few tags to go by, so the scores must be close
            facts["error_of_scores"] = error = _error_of_scores(self._tagger, after, self._gold)
            change, is_worse = f"the scores move by {error:.0%}", error > ERROR_OF_SCORES
        return Verdict(facts | {"words_compared": scores.words}, change if is_worse else None)


def _error_of_scores(before: Tagger, after: Tagger, sentences: list[Sentence]) -> float:
    """How far the words' scores move, as a share of how much they differ from word to word."""
    batch = [sentence for sentence in sentences if sentence.words][:FEW]
    was, now = (emissions(tagger, batch) for tagger in (before, after))
    possible = np.isfinite(was).all(0)
    was, now = was[:, possible], now[:, possible]
    return float(np.sqrt(np.square(now - was).mean() / (was.var(0).mean() + 1e-12)))
