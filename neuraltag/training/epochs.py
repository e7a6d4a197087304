"""The loop around the optimisers that need no Lightning: it logs, and keeps the best epoch."""

import logging
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from neuraltag.errors import ModelError
from neuraltag.inference import make_tagger
from neuraltag.model import Model
from neuraltag.sentence import Sentence
from neuraltag.training.history import History

logger = logging.getLogger(__name__)


def run_epochs(
    model: Model,
    losses: Iterable[float],
    epochs: int,
    dev: Sequence[Sentence],
    patience: int | None,
    folder: Path | None,
    *,
    keep_last: bool = False,
) -> dict[str, Any]:
    """Each loss comes with the model at that epoch's weights."""
    history = History(patience)
    for epoch, loss in enumerate(losses, 1):
        if not math.isfinite(loss):
            raise ModelError(f"The loss became {loss}. Try a lower training.learning_rate.")
        row, score = {"train_loss": loss}, 0.0
        if dev:
            name, score = make_tagger(model).score(dev).headline
            row[f"dev_{name}"] = score
        history.add(row, 0 if keep_last else score, model.state_dict())
        logger.info("Epoch %d/%d: %s", epoch, epochs, history.describe_last())
        if history.is_out_of_patience:
            break
    model.load_state_dict(history.best_tensors)
    if dev and not keep_last:
        logger.info("Kept epoch %d, the best on dev", history.best_epoch)
    if folder:
        history.write(folder)
    return {"epochs": epochs, "best_epoch": history.best_epoch}
