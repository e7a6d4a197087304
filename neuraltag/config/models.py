"""The keys of the `model` section, for each type."""

import math
import re
from collections.abc import Callable
from itertools import chain
from typing import Annotated, Any, ClassVar, Literal, Self, get_args

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from neuraltag.config import templates
from neuraltag.config.section import Column, File, FolderOrHubId, Section, Share, TaggerName
from neuraltag.errors import suggest

Probability = Annotated[float, Field(ge=0, le=1)]


class Tables(Section):
    """An HMM's probabilities, written by hand. What is left out is 0."""

    start: dict[str, Probability]
    """Of starting with each tag. They must add up to 1."""
    transitions: dict[str, dict[str, Probability]]
    """From each tag, to each tag. A tag's row and its `end` must add up to 1."""
    emissions: dict[str, dict[str, Probability]]
    """From each tag, to each word. What a row lacks of 1 belongs to the words that no row lists."""
    end: dict[str, Probability] | None = None
    """Of ending after each tag. Left out, there is no end state."""

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        end = self.end or {}
        for tag in chain(self.start, end, self.transitions, *self.transitions.values()):
            if tag not in self.emissions:
                advice = suggest(tag, self.emissions).rstrip(".")
                raise ValueError(f"{tag!r} has no row in emissions. {advice}")
        sums = {"start": sum(self.start.values())}
        for tag, row in self.emissions.items():
            onward = sum(self.transitions.get(tag, {}).values()) + end.get(tag, 0)
            sums[f"transitions.{tag}" + (f" with end.{tag}" if end else "")] = onward
            sums[f"emissions.{tag}"] = max(sum(row.values()), 1)
        for name, total in sums.items():
            if not math.isclose(total, 1, abs_tol=2e-3):  # thirds are typed as 0.333
                raise ValueError(f"{name} adds up to {total:g}, not 1")
        return self


class HMMConfig(Section):
    """A hidden Markov model. See docs/models.md#hmm."""

    title: ClassVar[str] = "Hidden Markov model"  # of its card
    head: ClassVar[str] = "crf"

    type: Literal["hmm"]
    order: int = Field(default=1, ge=1, le=2)
    """How many tags back a transition looks.

    2 needs tagged data, and takes no raw text. See docs/models.md#pairs-of-tags.
    """
    tables: Tables | None = None
    """Probabilities written by hand, in place of training data."""
    states: int | None = Field(default=None, ge=1, le=1000)
    """How many tags to find in `data.unlabelled`, in place of training data.

    They are named from `0`.
    """

    def own_tags(self) -> list[str]:
        """The tags, if they do not come from data."""
        return [*self.tables.emissions] if self.tables else [*map(str, range(self.states or 0))]


class TrainableConfig(Section):
    head: Literal["crf", "softmax", "memm"] = "crf"
    """Train on whole sequences, on each word alone, or on each word given the tag before it.

    See docs/models.md#heads.
    """


class FeaturesConfig(TrainableConfig):
    """A weight for each feature and tag, as in CRFsuite. See docs/models.md#features."""

    title: ClassVar[str] = "Feature-based tagger"
    DEFAULT_L2: ClassVar[float] = 0.1

    type: Literal["features"]
    templates: list[str] | None = None
    """The features, where `default` stands for the built-in ones.

    Left out, `default`, and each column and word list at offsets -1, 0 and 1. See
    docs/models.md#templates.
    """
    columns: dict[str, Column] = Field(default_factory=dict)
    """Names under which templates may use other columns, such as `{pos: 1}` or `{pos: xpos}`."""
    word_lists: dict[str, File] = Field(default_factory=dict)
    """Names under which templates may use files that have a phrase on each line.

    The phrases are saved in the model.
    """
    function: Callable[..., Any] | None = Field(default=None, exclude=True)
    """From Python only: takes a tuple for each word and a position, and gives a dict of features.

    See docs/models.md#features-from-python.
    """
    optimizer: Literal["adagrad", "lbfgs"] = "adagrad"
    """`lbfgs` finds the optimum of CRFsuite's objective, and is several times slower."""
    l1: NonNegativeFloat = 0
    """For `adagrad`: the penalty that drops features, for a small model. 0.5 drops most."""
    l2: PositiveFloat | None = None
    """For `lbfgs`: the penalty on the squares of the weights, as CRFsuite's `c2`. Left out, 0.1."""

    def all_templates(self) -> list[str]:
        given = self.templates
        if given is None:  # a function stands alone, and columns and lists are there to be used
            around = [
                f"{n}@{offset}" for n in [*self.columns, *self.word_lists] for offset in (-1, 0, 1)
            ]
            given = [*self.word_lists] if self.function else ["default", *around]
        expanded = (
            templates.DEFAULT if template == "default" else [template] for template in given
        )
        return list(dict.fromkeys(template for group in expanded for template in group))

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        names = [*self.columns, *self.word_lists]
        for name in names:
            if not re.fullmatch(r"\w+", name):
                raise ValueError(f"The name {name!r} may hold only letters, digits and _")
            if (
                names.count(name) > 1
                or name in ("tag", "default")
                or templates.SPELLING.fullmatch(name)
            ):
                raise ValueError(f"The name {name!r} is taken. Give the column or list another")
        parts = [part for text in self.all_templates() for part in templates.parse(text, names)]
        if not (parts or self.function):
            raise ValueError("Give at least one template")
        if self.head == "softmax" and templates.PREVIOUS_TAG in parts:
            raise ValueError("The softmax head does not see tag@-1. Use crf or memm")
        if self.l1 if self.optimizer == "lbfgs" else self.l2:
            raise ValueError("l1 goes with optimizer: adagrad, and l2 with optimizer: lbfgs")
        return self


class NeuralConfig(TrainableConfig):
    title: ClassVar[str] = "Neural tagger"

    start_from: TaggerName | None = None
    """A trained model of this type, by folder or Hub id, to go on from.

    See docs/models.md#training-further.
    """


class BiLSTMConfig(NeuralConfig):
    """A bidirectional LSTM over words and their characters. See docs/models.md#bilstm."""

    title: ClassVar[str] = "BiLSTM tagger"

    type: Literal["bilstm"]
    word_size: PositiveInt = 100
    """The size of the learnt embeddings of words, which are lower-cased and have digits as 0."""
    character_filters: PositiveInt = 200
    """The number of filters over five characters at a time, which are max-pooled over the word."""
    hidden_size: PositiveInt = 200
    """The LSTM's size in each direction."""
    layers: PositiveInt = 1
    """The number of BiLSTM layers."""
    dropout: Share = 0.5
    """Dropout on the LSTM's input and output."""
    word_dropout: NonNegativeFloat = 4.0
    """At a value of a, training hides a word seen n times with probability a / (a + n)."""
    vectors: File | None = None
    """A text file of GloVe, word2vec or fastText vectors, plain or gzipped, as fixed inputs."""


class TransformerConfig(NeuralConfig):
    """A pretrained encoder, such as BERT, fine-tuned. See docs/models.md#transformer."""

    title: ClassVar[str] = "Transformer tagger"

    type: Literal["transformer"]
    pretrained: FolderOrHubId = "google-bert/bert-base-cased"
    """A model's id on the Hugging Face Hub, or its folder.

    It needs a fast tokenizer, and no code of its own.
    """
    window: int | None = Field(default=None, ge=8)
    """Subwords read at once, up to the network's own limit.

    Left out, those of the longest training sentence, within 64 to 512.
    """
    dropout: Share = 0.1
    """Dropout on the encoder's output. Attention dropout is off."""
    pooling: Literal["first", "mean"] = "first"
    """Read a word at its first subword, or as the mean of them all."""
    context: int = Field(default=0, ge=0, le=256)
    """How many words to read on either side of a sentence, from its own document."""
    layers: PositiveInt | None = None
    """Keep only so many of the encoder's layers, from the bottom. Left out, all."""
    frozen_layers: int | None = Field(default=None, ge=0)
    """Leave the embeddings, and so many layers from the bottom, as they are.

    0 freezes the embeddings alone. Left out, nothing is frozen.
    """
    lstm_size: PositiveInt | None = None
    """Put a BiLSTM over the words, of this size in each direction."""
    gradient_checkpointing: bool = False
    """Recompute each layer in the backward pass: less memory, for about a third more time."""


ModelConfig = Annotated[
    HMMConfig | FeaturesConfig | BiLSTMConfig | TransformerConfig, Field(discriminator="type")
]
MODEL_TYPES: dict[str, type[Section]] = {
    get_args(section.model_fields["type"].annotation)[0]: section
    for section in get_args(get_args(ModelConfig)[0])
}
