"""The keys of a config for training, and of its `training` section."""

from typing import Literal, Self

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from neuraltag.config.data import DataConfig
from neuraltag.config.models import HMMConfig, ModelConfig, NeuralConfig
from neuraltag.config.section import File, Precision, Section, Seed, Share, TaggerName


class TrainingConfig(Section):
    epochs: PositiveInt | None = None
    """Passes over the data, at most.

    Left out, 3 for a transformer and 20 for a BiLSTM, or on a small corpus enough to make 400
    steps, up to 50. AdaGrad makes 8. L-BFGS makes up to 100, of 10 iterations each, and Baum-Welch
    up to 50: both stop once they converge.
    """
    batch_size: PositiveInt | None = None
    """Sentences in a batch, of similar length.

    Left out, 16 for a transformer, 32 for a BiLSTM, 16 for AdaGrad and 256 for L-BFGS. There are
    fewer where they would pass 4,096 words or subwords. Under torchrun, the processes share each.
    """
    accumulate: PositiveInt = 1
    """Batches in a step: the step of one batch so many times as large, in the memory of one.

    See docs/training.md#large-steps.
    """
    learning_rate: NonNegativeFloat | None = None
    """The peak rate of the encoder.

    Left out, 5e-5 * (768 / width)² for a transformer, at most 1e-3; 4e-3 for a BiLSTM; 0.2 for
    AdaGrad.
    """
    head_learning_rate: NonNegativeFloat = 2e-3
    """The peak rate of the layer that scores the tags, and of a transformer's LSTM."""
    transition_learning_rate: NonNegativeFloat | None = None
    """The peak rate of the CRF's transition, start and end scores.

    Left out, 0.02, or in a run of under 1,000 steps 20 / steps, at most 0.5.
    """
    warmup: Share = 0.1
    """The share of steps over which all rates rise. They then fall to zero, linearly."""
    weight_decay: NonNegativeFloat = 0.01
    """AdamW's decay of the encoder's matrices."""
    clip: PositiveFloat = 1.0
    """The largest norm of a step's gradient."""
    patience: PositiveInt | None = None
    """Stop after this many epochs in which neither the dev score nor the dev loss improves.

    Left out, a neural model waits for half its epochs, at least 3, and the others run to the end.
    """
    seed: Seed = 0
    """Seeds the weights, the batches, dropout and the dev share.

    On one CPU with one thread count, a seed gives the same weights.
    """
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    """Where a neural model trains. `auto` takes one GPU if there is one."""
    precision: Precision = "auto"
    """`auto` multiplies in bfloat16, on a CPU or GPU that has it natively.

    See docs/models.md#precision.
    """
    teacher: TaggerName | None = None
    """A trained model, by folder or Hub id, whose marginals are learnt beside the gold tags.

    See docs/models.md#distillation.
    """


class Config(Section):
    data: DataConfig = DataConfig()
    """What to learn from, and what to score on. Only an HMM from tables needs none."""
    model: ModelConfig
    """The model's `type`, and the keys of that type."""
    training: TrainingConfig = TrainingConfig()
    """How to train. Every key has a default that suits the model and the size of the data."""
    output: File | None = None
    """The model folder to write.

    Left out of a file NAME.yaml, it is `runs/NAME` beside it. Left out of a dict, nothing is saved.
    """

    @model_validator(mode="after")
    def _has_what_it_learns_from(self) -> Self:
        data, model, teacher = self.data, self.model, self.training.teacher
        if teacher and not isinstance(model, NeuralConfig):
            raise ValueError("training: Only a neural model learns from a teacher")
        if isinstance(model, HMMConfig):
            _check_sources(model, data)
        elif not data.has_train:
            raise ValueError("data: Give train (a file) or corpus (a name)")
        elif data.unlabelled is not None and not teacher:
            raise ValueError("data: Unlabelled text needs training.teacher, or type: hmm")
        return self


def _check_sources(hmm: HMMConfig, data: DataConfig) -> None:
    """An HMM starts from counts, from tables or at random, and may go on with raw text."""
    sources = data.has_train + bool(hmm.tables) + bool(hmm.states)
    has_text = data.unlabelled is not None
    if not sources:
        others = ", or model.states" if has_text else ""
        raise ValueError(f"data: Give train (a file) or corpus (a name){others}")
    if sources > 1:
        raise ValueError("data: Give only one of training data, model.tables and model.states")
    if hmm.states and not has_text:
        raise ValueError("data: model.states needs unlabelled, a file of raw text")
    if hmm.states and (data.dev or data.test):
        raise ValueError("data: States have no names to score. Drop dev and test")
    if hmm.order > 1 and (has_text or not data.has_train):
        raise ValueError("data: order: 2 is counted from tags alone")
