"""Learning from a teacher's marginals (after Hinton, Vinyals and Dean, 2015)."""

import logging
from dataclasses import dataclass, field, fields, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from neuraltag.chain.scores import Array
from neuraltag.config.section import Precision
from neuraltag.data.splits import Splits
from neuraltag.errors import ConfigError
from neuraltag.loading import load
from neuraltag.sentence import Sentence

SOFTNESS = 3.0  # a temperature, as a teacher is sure of nearly all its own training data

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class Lesson(Sentence):
    """A sentence with what the teacher thinks of each word."""

    marginals: Array = field(kw_only=True, repr=False, compare=False)  # [T, K]


def teach(name: str, splits: Splits, device: str, precision: Precision = "auto") -> Splits:
    """The splits with train as Lessons. Unlabelled text joins it, with the teacher's tags."""
    teacher, tagset = load(name, device=device, precision=precision), splits.tagset
    if lacking := [tag for tag in tagset.tags if tag not in teacher.tagset.ids]:
        raise ConfigError(
            f"training.teacher: {name} has no tag {lacking[0]!r}, which the data has. "
            "Train the teacher on data with the same labels."
        )
    # [the teacher's tags, ours]. A span label that we lack counts as O.
    outside = tagset.ids.get("O") if tagset.has_spans else None
    merges = np.zeros((len(teacher.tagset), len(tagset)), np.float32)
    for row, tag in enumerate(teacher.tagset.tags):
        if (column := tagset.ids.get(tag, outside)) is not None:
            merges[row, column] = 1

    sentences = splits.train + splits.unlabelled
    logger.info("The teacher tags %s sentences", f"{len(sentences):,}")
    lessons: dict[int, Sentence] = {}
    for indices, decoded in teacher.decode(sentences):
        answers = zip(indices, decoded.tags, decoded.at(SOFTNESS).marginals(), strict=True)
        for index, tags, marginals in answers:
            own = {key.name: getattr(sentences[index], key.name) for key in fields(Sentence)}
            own["tags"] = own["tags"] or [
                t if t in tagset.ids or outside is None else "O" for t in tags
            ]
            lessons[index] = Lesson(**own, marginals=marginals @ merges)
    return replace(splits, train=[lessons[index] for index in range(len(sentences))])


def padded_marginals(sentences: list[Sentence]) -> Tensor | None:
    """[B, T, K], zero at padding; or None if these are not lessons."""
    rows = [torch.from_numpy(s.marginals) for s in sentences if isinstance(s, Lesson)]
    return pad_sequence(rows, batch_first=True) if rows else None


def distillation_loss(emissions: Tensor, marginals: Tensor) -> Tensor:
    """The KL divergence from the teacher, summed. The factor restores its gradient's size."""
    softened = (emissions.float() / SOFTNESS).log_softmax(2)
    return SOFTNESS**2 * torch.nn.functional.kl_div(softened, marginals, reduction="sum")
