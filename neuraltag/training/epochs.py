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
    """Drawing a loss trains the model for an epoch. Gives a record of the run."""
    history = History(patience, keep_last)
    for epoch, loss in enumerate(losses, 1):
        if not math.isfinite(loss):
            raise ModelError(f"The loss became {loss}. Try a lower training.learning_rate.")
        history.add(model.state_dict(), loss, make_tagger(model).score(dev) if dev else None)
        logger.info("Epoch %d/%d: %s", epoch, epochs, history.summary)
        if history.is_out_of_patience:
            break
    model.load_state_dict(history.best_tensors)
    history.log_choice()
    if folder:
        history.write(folder)
    return {"epochs": epochs, "best_epoch": history.best_epoch}
