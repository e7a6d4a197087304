"""Each template has a range of keys, in which each of its parts is a digit."""

import math
from collections.abc import Collection, Sequence
from itertools import accumulate

import numpy as np

from neuraltag.chain.scores import Array
from neuraltag.config.templates import PREVIOUS_TAG, parse
from neuraltag.errors import ConfigError
from neuraltag.features.base import number
from neuraltag.features.keys import make_keys
from neuraltag.features.vocabulary import FIRST_ID

MAX_DIRECT = 2**19  # a template with more possible keys than this is hashed


def attributes_of(templates: Sequence[str], names: Collection[str]) -> set[str]:
    parts = {part for template in templates for part in parse(template, names)}
    return {part.attribute for part in parts - {PREVIOUS_TAG}}


class Layout:
    """The previous tag is no part of a key: a feature that sees it has weights for each."""

    def __init__(self, templates: Sequence[str], values: dict[str, list[str]], first: int) -> None:
        parsed = [parse(template, values) for template in templates]
        self._values, self._sees_tag = values, [PREVIOUS_TAG in parts for parts in parsed]
        self._parts = [[part for part in parts if part != PREVIOUS_TAG] for parts in parsed]
        places, terms, spans = number(list(values)), [], []
        for template, parts in enumerate(self._parts):
            sizes = [FIRST_ID + len(values[part.attribute]) for part in parts]
            for p, (attribute, offset) in enumerate(parts):
                terms.append((template, places[attribute], offset, math.prod(sizes[:p])))
            spans.append(math.prod(sizes))
        bounds = list(accumulate(spans, initial=first))
        if bounds[-1] >= 2**63:
            widest = templates[spans.index(max(spans))]
            raise ConfigError(f"model.templates: {widest!r} has too many combinations.")
        self.direct = bounds[next((n for n, span in enumerate(spans) if span > MAX_DIRECT), -1)]
        self._bases = np.array(bounds[:-1], np.int64)
        self._terms = np.array(terms, np.int64).reshape(-1, 4)

    def keys(self, values: Array, bounds: Array) -> Array:
        """[N, templates], from each word's values and where each sentence starts."""
        return make_keys(values, bounds, self._bases, self._terms)

    def collect(self, values: Array, bounds: Array, *, with_tag: bool) -> Array:
        """The distinct keys of one kind of template, less joined ones that occur only once."""
        found = [np.empty(0, np.int64)]
        for template, parts in enumerate(self._parts):  # one at a time, to save memory
            if self._sees_tag[template] == with_tag:
                terms = self._terms[self._terms[:, 0] == template] - [template, 0, 0, 0]
                keys = make_keys(values, bounds, self._bases[[template]], terms)
                keys, counts = np.unique(keys, return_counts=True)
                found.append(keys[counts >= min(len(parts), 2)])
        return np.concatenate(found)

    def describe(self, key: int) -> str:
        """Such as `lower@-1=in shape=Xx`."""
        template = int(np.searchsorted(self._bases, key, side="right")) - 1
        rest, texts = key - int(self._bases[template]), []
        for part in self._parts[template]:
            known = self._values[part.attribute]
            rest, digit = divmod(rest, FIRST_ID + len(known))
            value = known[digit - FIRST_ID] if digit >= FIRST_ID else "<edge>"
            texts.append("bias" if part.attribute == "bias" else f"{part}={value}")
        return " ".join(texts)
