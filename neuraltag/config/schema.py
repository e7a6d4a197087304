"""The keys of a config. Each is declared once, with its default and its help."""

from typing import Any, Literal

from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    field_validator,
)

from neuraltag.config.data import DataConfig
from neuraltag.config.models import HMMConfig, ModelConfig, NeuralConfig
from neuraltag.config.section import File, Precision, Section, Share


class TrainingConfig(Section):
    """What is left as None gets its default from the model and the size of the data."""

    epochs: PositiveInt | None = None
    """Passes over the data, at most."""
    batch_size: PositiveInt | None = None
    """Sentences in a batch. Under torchrun, the processes share each batch."""
    accumulate: PositiveInt = 1
    """Batches in a step: the step of one batch so many times as large, in the memory of one."""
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
    precision: Precision = "auto"
    """`auto` multiplies in bfloat16, on a CPU or GPU that has it natively."""
    teacher: str | None = Field(default=None, min_length=1)
    """A trained model, by folder or Hub id, whose marginals are learnt beside the gold tags."""


class Config(Section):
    model: ModelConfig
    training: TrainingConfig = TrainingConfig()
    data: DataConfig = Field(default=DataConfig(), validate_default=True)
    output: File | None = None
    """The model folder to write."""

    @field_validator("data")
    @classmethod
    def _suits_the_model(cls, data: DataConfig, info: ValidationInfo) -> DataConfig:
        model, has_train = info.data.get("model"), data.has_train
        training = info.data.get("training")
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
            (
                has_text and hmm is not model and training and not training.teacher,
                "Unlabelled text needs training.teacher, or type: hmm",
            ),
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

    @field_validator("training")
    @classmethod
    def _has_a_student(cls, training: TrainingConfig, info: ValidationInfo) -> TrainingConfig:
        model = info.data.get("model")
        if training.teacher and model and not isinstance(model, NeuralConfig):
            raise ValueError("Only a bilstm or a transformer learns from a teacher")
        return training

    @field_validator("data", "training", mode="before")
    @classmethod
    def _may_be_empty(cls, value: Any) -> Any:
        return {} if value is None else value
