"""The loop around the optimisers that need no Lightning: it logs, and keeps the best epoch."""

import csv
import logging
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from neuraltag.errors import ModelError
from neuraltag.inference import make_tagger
from neuraltag.model import Model
from neuraltag.sentence import Sentence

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
    """Each loss comes with the model at that epoch's weights. A tie goes to the later epoch."""
    rows: list[dict[str, float]] = []
    best_score, best_epoch, weights = -1.0, 0, {}
    for epoch, loss in enumerate(losses, 1):
        if not math.isfinite(loss):
            raise ModelError(f"The loss became {loss}. Try a lower training.learning_rate.")
        rows.append({"epoch": epoch - 1, "train_loss": loss})
        score, report = 0.0, ""
        if dev:
            name, score = make_tagger(model).score(dev).headline
            rows[-1][f"dev_{name}"], report = score, f", dev {name} {100 * score:.2f}"
        logger.info("Epoch %d/%d: loss %.4f%s", epoch, epochs, loss, report)
        if score >= best_score or keep_last:
            best_score, best_epoch = score, epoch
            weights = {name: tensor.clone() for name, tensor in model.state_dict().items()}
        elif patience and epoch - best_epoch >= patience:
            break
    model.load_state_dict(weights)
    if dev and not keep_last:
        logger.info("Kept epoch %d, the best on dev", best_epoch)
    if folder:
        with (folder / "metrics.csv").open("w", newline="") as file:
            csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    return {"epochs": epochs, "best_epoch": best_epoch}
