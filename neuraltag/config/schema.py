"""The keys of a config. Each is declared once, with its default and its help."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    InstanceOf,
    NonNegativeFloat,
    PlainValidator,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from neuraltag.config import templates
from neuraltag.errors import suggest
from neuraltag.sentence import Sentence


def _column(value: Any) -> int | str:
    if isinstance(value, str):
        return int(value) if value.removeprefix("-").isdecimal() else value
    if isinstance(value, int):
        return value
    raise ValueError("Expected a column's name, or its number counted from 0")


def _split(value: Any) -> Path | list[Sentence]:
    if isinstance(value, str | Path):
        return Path(value).expanduser()
    if isinstance(value, list | tuple) and all(isinstance(item, Sentence) for item in value):
        return list(value)
    raise ValueError("Expected the path of one file or, from Python, a list of Sentence")


def _text(value: Any) -> Path | list[str | Sentence]:
    if isinstance(value, str | Path):
        return Path(value).expanduser()
    if isinstance(value, list | tuple) and all(isinstance(item, str | Sentence) for item in value):
        return list(value)
    raise ValueError("Expected the path of one file or, from Python, a list of strings")


Text = Annotated[Path | list[str | InstanceOf[Sentence]], PlainValidator(_text)]
Probability = Annotated[float, Field(ge=0, le=1)]
Column = Annotated[int | str, PlainValidator(_column)]
Split = Annotated[Path | list[InstanceOf[Sentence]], PlainValidator(_split)]
File = Annotated[Path, AfterValidator(Path.expanduser)]
Share = Annotated[float, Field(ge=0, lt=1)]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )


class ReadOptions(Section):
    """How to read a file. What is not given is found from the file."""

    tag_column: Column | None = None
    """The column of the tags: its name, or its number counted from 0."""
    word_column: Column | None = None
    """The column of the words."""
    format: Literal["conll", "conllu"] | None = None
    """CoNLL columns or CoNLL-U."""
    encoding: str = "utf-8"
    """The text encoding."""
    unknown_tag: str | None = Field(default=None, min_length=1)
    """What stands for a tag that is not known. Left out, `?`, unless that is a plain label."""


class DataConfig(ReadOptions):
    train: Split | None = None
    """The training file."""
    dev: Split | None = None
    """The file on which the best epoch is chosen. Left out, a seeded tenth of train."""
    test: Split | None = None
    """A file to score once, at the end."""
    corpus: str | None = None
    """The name of a public corpus, which supplies the splits that are not given."""
    unlabelled: Text | None = None
    """Raw text with a sentence on each line, from which an HMM learns by Baum-Welch."""


class TrainingConfig(Section):
    """What is left as None gets its default from the model and the size of the data."""

    epochs: PositiveInt | None = None
    """Passes over the data, at most."""
    batch_size: PositiveInt | None = None
    """Sentences in a step."""
    learning_rate: NonNegativeFloat | None = None
    """The peak rate of the encoder."""
    head_learning_rate: NonNegativeFloat = 2e-3
    """The peak rate of the layer that scores the tags."""
    transition_learning_rate: NonNegativeFloat | None = None
    """The peak rate of the CRF's transition, start and end scores."""
    warmup: Share = 0.1
    """The share of steps over which the rates rise. They then fall to zero, linearly."""
    weight_decay: NonNegativeFloat = 0.01
    """AdamW's decay of the encoder's matrices."""
    clip: PositiveFloat = 1.0
    """The largest norm of a step's gradient."""
    patience: PositiveInt | None = None
    """Stop after this many epochs in which neither the dev score nor the dev loss improves."""
    seed: int = Field(default=0, ge=0, lt=2**32)
    """Seeds the weights, the batches, dropout and the dev share."""
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    """`auto` is a GPU if there is one."""
    precision: Literal["auto", "float32"] = "auto"
    """`auto` multiplies in bfloat16 while training, on a CPU or GPU that has it natively."""


class Tables(Section):
    """An HMM's probabilities, written by hand. What is left out is 0."""

    start: dict[str, Probability]
    transitions: dict[str, dict[str, Probability]]
    """From each tag, to each tag."""
    emissions: dict[str, dict[str, Probability]]
    """Of each tag. What a row lacks of 1 belongs to the words that no row lists."""
    end: dict[str, Probability] | None = None
    """Of ending after each tag. Left out, there is no end state."""

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        end = self.end or {}
        for row in (self.start, end, self.transitions, *self.transitions.values()):
            for tag in sorted(row.keys() - self.emissions.keys()):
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
    type: Literal["hmm"]
    head: ClassVar[str] = "crf"
    order: int = Field(default=1, ge=1, le=2)
    """How many tags back a transition looks."""
    tables: Tables | None = None
    """Probabilities written by hand, in place of training data."""
    states: int | None = Field(default=None, ge=1, le=1000)
    """How many tags to find in `data.unlabelled`, in place of training data."""

    def own_tags(self) -> list[str]:
        """The tags, if they do not come from data."""
        return [*self.tables.emissions] if self.tables else [*map(str, range(self.states or 0))]


class TrainableConfig(Section):
    head: Literal["crf", "softmax", "memm"] = "crf"
    """Train on whole sequences, on each word alone, or on each word given the tag before it."""


class FeaturesConfig(TrainableConfig):
    DEFAULT_L2: ClassVar[float] = 0.1

    type: Literal["features"]
    templates: list[str] | None = None
    """The features. `default` stands for the built-in ones, which are used if this is left out."""
    columns: dict[str, Column] = {}
    """Names under which templates may use other columns of the data."""
    word_lists: dict[str, File] = {}
    """Names under which templates may use files that have a phrase on each line."""
    function: Callable[..., Any] | None = Field(default=None, exclude=True)
    """From Python: takes the words and a position, and gives a dict of features."""
    optimizer: Literal["adagrad", "lbfgs"] = "adagrad"
    l1: NonNegativeFloat = 0
    """For `adagrad`: the penalty that drops features, and so makes a small model."""
    l2: PositiveFloat | None = None
    """For `lbfgs`: the penalty on the squares of the weights, as CRFsuite's `c2`."""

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


class BiLSTMConfig(TrainableConfig):
    type: Literal["bilstm"]
    word_size: PositiveInt = 100
    """The size of the learnt word embeddings."""
    character_filters: PositiveInt = 200
    """The number of filters over a word's characters."""
    hidden_size: PositiveInt = 200
    """The LSTM's size in each direction."""
    layers: PositiveInt = 1
    """The number of BiLSTM layers."""
    dropout: Share = 0.5
    """Dropout on the LSTM's input and output."""
    word_dropout: NonNegativeFloat = 1.0
    """At a value of a, training hides a word seen n times with probability a / (a + n)."""
    vectors: File | None = None
    """A text file of GloVe, word2vec or fastText vectors, which are added as fixed inputs."""


class TransformerConfig(TrainableConfig):
    type: Literal["transformer"]
    pretrained: str = Field("google-bert/bert-base-cased", min_length=1)
    """A model's id on the Hugging Face Hub, or its folder."""
    window: int | None = Field(None, ge=8)
    """Subwords read at once. Left out, those of the longest training sentence, within 64 to 512."""
    dropout: Share = 0.1
    """Dropout on the encoder's output."""


ModelConfig = Annotated[
    HMMConfig | FeaturesConfig | BiLSTMConfig | TransformerConfig, Field(discriminator="type")
]


class Config(Section):
    model: ModelConfig
    data: DataConfig = Field(default=DataConfig(), validate_default=True)
    training: TrainingConfig = TrainingConfig()
    output: File | None = None
    """The model folder to write."""

    @field_validator("data")
    @classmethod
    def _suits_the_model(cls, data: DataConfig, info: ValidationInfo) -> DataConfig:
        model, has_train = info.data.get("model"), data.train is not None or data.corpus is not None
        hmm = model if isinstance(model, HMMConfig) else HMMConfig(type="hmm")
        sources, has_text = (
            has_train + bool(hmm.tables) + bool(hmm.states),
            data.unlabelled is not None,
        )
        for is_wrong, message in [
            (
                not sources,
                "Give train (a file) or corpus (a name)" + ", or model.states" * has_text,
            ),
            (sources > 1, "Give only one of training data, model.tables and model.states"),
            (has_text and hmm is not model, "Only type: hmm learns from unlabelled text"),
            (hmm.states and not has_text, "model.states needs unlabelled, a file of raw text"),
            (
                hmm.states and (data.dev or data.test),
                "States have no names to score. Drop dev and test",
            ),
            (hmm.order > 1 and (has_text or not has_train), "order: 2 is counted from tags alone"),
        ]:
            if is_wrong and model:
                raise ValueError(message)
        return data

    @field_validator("data", "training", mode="before")
    @classmethod
    def _may_be_empty(cls, value: Any) -> Any:
        return {} if value is None else value
