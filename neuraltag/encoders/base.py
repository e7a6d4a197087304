"""What every encoder does."""

from collections import Counter
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor, nn

from neuraltag.features.base import Featurizer, count_words
from neuraltag.features.words import CharacterFeaturizer, fold, known_characters
from neuraltag.sentence import Sentence


class Encoder(nn.Module):
    """`forward` takes the featurizer's inputs as tensors, and gives emissions [B, T, K]."""

    featurizer: Featurizer
    allows_bfloat16 = True
    trigrams: Tensor | None  # with these, emissions are for pairs of tags: see chain.pairs

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("trigrams", None)

    @classmethod
    def create(cls, config: Any, sentences: Sequence[Sentence], num_tags: int) -> Self:
        """An encoder that is ready to be trained on these sentences."""
        raise NotImplementedError

    @classmethod
    def restore(cls, config: Any, folder: Path, num_tags: int) -> Self:
        """An encoder of the shape that `save` described, ready for its weights."""
        raise NotImplementedError

    def save(self, folder: Path) -> None:
        """Write all that `restore` needs, which is all but the weights."""
        self.featurizer.save(folder)

    def prepare_to_tag(self, device: torch.device, bfloat16: bool) -> None:
        """Trade the power to be trained or saved for speed.

        This is called on a copy that shares its weights, so replace them: do not write to them.
        """


class Recipe(NamedTuple):
    """An encoder's defaults for training."""

    epochs: int
    batch_size: int
    learning_rate: float
    averages_weights: bool = False


class NeuralEncoder(Encoder):
    """An encoder that is trained by gradient descent. docs/new-encoder.md has an example.

    Unless it has its own `create` and `restore`, it reads words and their characters, and is made
    as `cls(config, featurizer, num_tags)`.
    """

    output: nn.Linear  # scores the tags
    recipe: Recipe

    @classmethod
    def create(cls, config: Any, sentences: Sequence[Sentence], num_tags: int) -> Self:
        written = count_words(sentences)
        folded = Counter(map(fold, written.elements()))
        words = [word for word in folded if folded[word] > 1]  # the others train the unknown one
        featurizer = CharacterFeaturizer(words, known_characters(written), [])
        return cls(config, featurizer, num_tags)  # type: ignore[call-arg]

    @classmethod
    def restore(cls, config: Any, folder: Path, num_tags: int) -> Self:
        return cls(config, CharacterFeaturizer.load(folder), num_tags)  # type: ignore[call-arg]

    def being_trained(
        self, config: Any, sentences: Sequence[Sentence], device: torch.device
    ) -> AbstractContextManager[None]:
        """Holds the encoder in the form that trains quickest on these sentences."""
        return nullcontext()

    def head(self) -> list[nn.Parameter]:
        """The weights that learn at the head's rate."""
        return list(self.output.parameters())

    def take_output(self) -> tuple[Tensor, Tensor]:
        """The weight [K, size] and bias [K] of each tag, for an `output` that replaces this one."""
        weight, bias = self.output.weight, self.output.bias
        return weight, torch.zeros(len(weight)) if bias is None else bias


def encoder_class(name: str) -> type[Encoder]:
    """Import an encoder only when it is wanted: transformers alone takes seconds."""
    encoder: type[Encoder] = import_module(f"neuraltag.encoders.{name}").ENCODER
    return encoder
