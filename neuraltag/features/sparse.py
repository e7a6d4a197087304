"""Words as sparse features, from templates and from the user's function.

Each attribute's values are numbered, and a template joins those numbers into a key. The attributes
of the training words are worked out once, so tagging touches strings only for words that are new.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Self

import numpy as np

from neuraltag.chain.scores import Array
from neuraltag.config.templates import SPELLING
from neuraltag.errors import DataError
from neuraltag.features import base, context
from neuraltag.features.base import Featurizer, Inputs, number, word_mask
from neuraltag.features.keys import NO_KEY, look_up, make_index
from neuraltag.features.layout import Layout, attributes_of
from neuraltag.features.spelling import spell
from neuraltag.features.vocabulary import Slices, Vocabulary
from neuraltag.sentence import Sentence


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
        # Keys depend on this order, so it must not be that of a JSON object.
        in_order = sorted(self.values, key=lambda name: (not SPELLING.fullmatch(name), name))
        self.values = {name: self.values[name] for name in in_order}
        self._vocabularies = {name: Vocabulary(values) for name, values in self.values.items()}
        self._name_ids, self._word_ids = number(self.names or []), number(self.words)
        self._lists = {name: context.WordList(lines) for name, lines in self.word_lists.items()}
        self._spelt = self._spell(self.words)
        self._layout = Layout(self.templates, self.values, first=len(self._name_ids))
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
        words = [word for word, _ in base.count_words(sentences).most_common()]
        given = sorted(given, key=lambda template: len(template.split()))  # small keys first
        used = attributes_of(given, [*columns, *word_lists])
        spelt = sorted(filter(SPELLING.fullmatch, used))
        values = dict(zip(spelt, map(Slices.distinct, spell(spelt, words)), strict=True))
        values |= {name: [*"BIO"] for name in word_lists if name in used}
        for name in sorted(columns):
            cells = (context.column_of(sentence, columns[name]) for sentence in sentences)
            values[name] = list(dict.fromkeys(chain.from_iterable(cells)))
        names = None
        if function:
            called = (context.call(function, s, columns.values()) for s in sentences)
            names = list(dict.fromkeys(chain.from_iterable(chain.from_iterable(called))))

        none = np.empty(0, np.int64)
        featurizer = cls(given, columns, word_lists, words, values, names, none, none)
        featurizer.function = function
        collect = partial(featurizer._layout.collect, *featurizer._values(sentences))
        keys = np.concatenate([np.arange(len(names or [])), collect(with_tag=False)])
        featurizer._know(keys, collect(with_tag=True))
        return featurizer

    @property
    def needs_function(self) -> bool:
        return self.names is not None

    def __call__(self, sentences: Sequence[Sentence]) -> Inputs:
        mask = word_mask(sentences)
        keys = self._layout.keys(*self._values(sentences))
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
        names = self.names or []
        return names[key] if key < len(names) else self._layout.describe(key)

    def _know(self, keys: Array, pair_keys: Array) -> None:
        self.keys, self.pair_keys = keys, pair_keys
        self._index = make_index(keys, self._layout.direct)
        self._pair_index = make_index(pair_keys, 0)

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
            if len(values) >= 5 and len(self.values[name]) < 1000 and not values[:, place].any():
                raise DataError(
                    f"{sentences[0].place()}: the model's {name!r} has values like "
                    f"{self.values[name][:3]}, and none is here. Are the columns as in training?"
                )
        return values, base.sentence_bounds(sentences)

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
