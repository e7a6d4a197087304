"""The keys of a config. Each is declared once, with its default and its help."""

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
    field_validator,
    model_validator,
)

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

    @model_validator(mode="after")
    def _has_training_data(self) -> Self:
        if self.train is None and self.corpus is None:
            raise ValueError("Give train (a file) or corpus (a name)")
        return self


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


class HMMConfig(Section):
    type: Literal["hmm"]
    head: ClassVar[str] = "crf"


class NeuralConfig(Section):
    head: Literal["crf", "softmax"] = "crf"
    """Train on whole sequences, or on each word alone. Both decode only well-formed spans."""


class BiLSTMConfig(NeuralConfig):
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


class TransformerConfig(NeuralConfig):
    type: Literal["transformer"]
    pretrained: str = Field("google-bert/bert-base-cased", min_length=1)
    """A model's id on the Hugging Face Hub, or its folder."""
    window: int | None = Field(None, ge=8)
    """Subwords read at once. Left out, those of the longest training sentence, within 64 to 512."""
    dropout: Share = 0.1
    """Dropout on the encoder's output."""


ModelConfig = Annotated[HMMConfig | BiLSTMConfig | TransformerConfig, Field(discriminator="type")]


class Config(Section):
    data: DataConfig
    model: ModelConfig
    training: TrainingConfig = TrainingConfig()
    output: File | None = None
    """The model folder to write."""

    @field_validator("training", mode="before")
    @classmethod
    def _may_be_empty(cls, value: Any) -> Any:
        return {} if value is None else value
