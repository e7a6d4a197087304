"""Words as sparse features, from templates and from the user's function.

Each attribute's values are numbered, and a template joins those numbers into a key. The attributes
of the training words are worked out once, so tagging touches strings only for words that are new.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, chain
from typing import Self

import numpy as np

from neuraltag.chain.scores import Array
from neuraltag.config import templates
from neuraltag.config.templates import PREVIOUS_TAG, SPELLING
from neuraltag.errors import ConfigError
from neuraltag.features import base, context
from neuraltag.features.base import Featurizer, Inputs, number, word_mask
from neuraltag.features.keys import NO_KEY, look_up, make_index, make_keys
from neuraltag.features.spelling import spell
from neuraltag.features.vocabulary import FIRST_ID, Slices, Vocabulary
from neuraltag.sentence import Sentence

DIRECT = 2**19  # a template with more possible keys than this is hashed


@dataclass
class SparseFeaturizer(Featurizer):
    templates: list[str]
    columns: dict[str, int | str]
    word_lists: dict[str, list[str]]
    words: list[str]
    values: dict[str, list[str]]  # of each attribute, numbered from FIRST_ID
    names: list[str] | None  # of the function's features, whose keys come before the templates'
    keys: Array  # of the known features
    pair_keys: Array  # of those that have weights for each previous tag

    is_light = True

    def __post_init__(self) -> None:
        self.function: context.Function | None = None  # is never saved
        self._parts = _parse(self.templates, [*self.columns, *self.word_lists])
        self._vocabularies = {name: Vocabulary(values) for name, values in self.values.items()}
        self._name_ids, self._word_ids = number(self.names or []), number(self.words)
        self._lists = {name: context.WordList(lines) for name, lines in self.word_lists.items()}
        self._spelt = self._spell(self.words)
        self._lay_out_keys()
        self._know(self.keys, self.pair_keys)

    @classmethod
    def fit(
        cls,
        sentences: Sequence[Sentence],
        given: list[str],
        columns: dict[str, int | str],
        word_lists: dict[str, list[str]],
        function: context.Function | None,
    ) -> Self:
        """Know the features of these sentences, but for joined ones that occur only once."""
        words = [word for word, _ in base.count_words(sentences).most_common()]
        given = sorted(given, key=lambda template: len(template.split()))  # small keys first
        used = {part.attribute for part in chain(*_parse(given, [*columns, *word_lists]))}
        spelt = sorted(filter(SPELLING.fullmatch, used))
        values = dict(zip(spelt, map(Slices.distinct, spell(spelt, words)), strict=True))
        values |= {name: [*"BIO"] for name in word_lists if name in used}
        for name in sorted(columns.keys() & used):
            cells = (context.column_of(sentence, columns[name]) for sentence in sentences)
            values[name] = list(dict.fromkeys(chain.from_iterable(cells)))
        names = None
        if function:
            called = (context.call(function, s, columns.values()) for s in sentences)
            names = list(dict.fromkeys(chain.from_iterable(chain.from_iterable(called))))

        none = np.empty(0, np.int64)
        featurizer = cls(given, columns, word_lists, words, values, names, none, none)
        featurizer.function = function
        featurizer._learn_keys(sentences)
        return featurizer

    def __call__(self, sentences: Sequence[Sentence]) -> Inputs:
        mask = word_mask(sentences)
        keys = make_keys(*self._values(sentences), self._bases, self._terms)
        strengths = np.empty((len(keys), 0), np.float32)
        if self.function:
            named, strengths = self._call(self.function, sentences)
            keys = np.concatenate([keys, named], axis=1)
        starts, ids, found = look_up(*self._index, mask, keys, strengths)
        inputs = {"mask": mask, "starts": starts, "ids": ids, "strengths": found}
        if len(self.pair_keys):
            pairs = look_up(*self._pair_index, mask, keys, strengths)._asdict()
            inputs |= {f"pair_{name}": array for name, array in pairs.items()}
        return inputs

    def keeping(self, kept: Array, kept_pairs: Array) -> Self:
        featurizer = replace(self, keys=self.keys[kept], pair_keys=self.pair_keys[kept_pairs])
        featurizer.function = self.function
        return featurizer

    def describe(self, key: int) -> str:
        """A feature as `lower@-1=in shape=Xx`, less any `tag@-1`."""
        if self.names and key < len(self.names):
            return self.names[key]
        template = int(np.searchsorted(self._bases, key, side="right")) - 1
        rest, texts = key - int(self._bases[template]), []
        for part in self._parts[template]:
            values = ["", "<edge>", *self.values[part.attribute]]
            rest, value = divmod(rest, len(values))
            texts.append("bias" if part.attribute == "bias" else f"{part}={values[value]}")
        return " ".join(texts)

    def _lay_out_keys(self) -> None:
        """Give each template a range of keys, with a digit for each of its parts."""
        places, terms, spans = number(list(self.values)), [], []
        for template, parts in enumerate(self._parts):
            sizes = [FIRST_ID + len(self.values[part.attribute]) for part in parts]
            for p, (attribute, offset) in enumerate(parts):
                terms.append((template, places[attribute], offset, math.prod(sizes[:p])))
            spans.append(math.prod(sizes))
        *bases, end = accumulate(spans, initial=len(self._name_ids))
        if end >= 2**63:
            widest = self.templates[spans.index(max(spans))]
            raise ConfigError(
                f"model.templates: {widest!r} has too many combinations. Drop a part."
            )
        self._direct = min(
            [b for b, span in zip(bases, spans, strict=True) if span > DIRECT] + [end]
        )
        self._bases, self._terms = (
            np.array(bases, np.int64),
            np.array(terms, np.int64).reshape(-1, 4),
        )

    def _learn_keys(self, sentences: Sequence[Sentence]) -> None:
        values, bounds = self._values(sentences)
        alone, paired = [np.arange(len(self._name_ids))], [np.empty(0, np.int64)]
        for template, parts in enumerate(self._parts):  # one at a time, to save memory
            terms = self._terms[self._terms[:, 0] == template] - [template, 0, 0, 0]
            keys = make_keys(values, bounds, self._bases[[template]], terms)
            keys, counts = np.unique(keys, return_counts=True)
            is_pair = PREVIOUS_TAG in templates.parse(self.templates[template], self.values)
            (paired if is_pair else alone).append(keys[counts >= min(len(parts), 2)])
        self._know(np.concatenate(alone), np.concatenate(paired))

    def _know(self, keys: Array, pair_keys: Array) -> None:
        self.keys, self.pair_keys = keys, pair_keys
        self._index, self._pair_index = make_index(keys, self._direct), make_index(pair_keys, 0)

    def _values(self, sentences: Sequence[Sentence]) -> tuple[Array, Array]:
        """[N words, attributes], and where each sentence starts among the words [B + 1]."""
        rows, new = base.split_known(sentences, self._word_ids, len(self.words))
        values = self._spelt.take(rows, axis=0, mode="clip")
        if new:
            is_new = rows >= len(self.words)
            values[is_new] = self._spell(new)[rows[is_new] - len(self.words)]
        for place, (name, vocabulary) in enumerate(self._vocabularies.items()):
            if name in self.columns:
                cells = (context.column_of(s, self.columns[name]) for s in sentences)
            elif name in self._lists:
                cells = (self._lists[name].mark(s.words) for s in sentences)
            else:
                continue
            values[:, place] = vocabulary.ids(Slices.of(list(chain.from_iterable(cells))))
        return values, np.cumsum([0, *(len(sentence.words) for sentence in sentences)])

    def _spell(self, words: list[str]) -> Array:
        table = np.zeros((len(words), len(self.values)), np.int32)
        spelt = list(filter(SPELLING.fullmatch, self.values))  # which come first
        for place, slices in enumerate(spell(spelt, words)):
            table[:, place] = self._vocabularies[spelt[place]].ids(slices)
        return table

    def _call(
        self, function: context.Function, sentences: Sequence[Sentence]
    ) -> tuple[Array, Array]:
        """The function's keys and strengths, [N, the most that a word has]."""
        called = [f for s in sentences for f in context.call(function, s, self.columns.values())]
        counts = np.array([len(features) for features in called])
        filled = np.arange(counts.max()) < counts[:, None]
        keys = [self._name_ids.get(name, NO_KEY) for features in called for name in features]
        strengths = np.zeros(filled.shape, np.float32)
        strengths[filled] = [strength for features in called for strength in features.values()]
        return base.pad(keys, filled, NO_KEY), strengths


def _parse(given: list[str], names: list[str]) -> list[list[templates.Part]]:
    """The parts of each template, less the previous tag, which is no part of a key."""
    return [[part for part in templates.parse(t, names) if part != PREVIOUS_TAG] for t in given]
