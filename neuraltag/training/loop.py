"""Running Lightning's trainer on a neural model."""

import logging
import signal
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Trainer
from pytorch_lightning.loggers import CSVLogger
from pytorch_lightning.utilities.exceptions import SIGTERMException

from neuraltag.config.schema import TrainingConfig
from neuraltag.data.splits import Splits
from neuraltag.errors import ModelError
from neuraltag.metrics import Scores
from neuraltag.model import Model
from neuraltag.training.averaging import AverageWeights
from neuraltag.training.best import KeepBest
from neuraltag.training.module import TaggingModule
from neuraltag.training.progress import ReportProgress

logger = logging.getLogger(__name__)


def fit(
    model: Model, splits: Splits, config: TrainingConfig, device: torch.device, folder: Path | None
) -> tuple[dict[str, Any], dict[str, Scores]]:
    """Leave the model at its best epoch. Gives the settings used, and the dev and test scores."""
    module = TaggingModule(model, splits, config)
    plan = module.plan
    best = KeepBest(plan.patience)
    logger.info("Training on %s for up to %d epochs", device.type, plan.epochs)
    with _quiet():
        trainer = Trainer(
            accelerator=device.type,
            devices=1,
            max_epochs=plan.epochs,
            deterministic="warn" if device.type == "cuda" else None,  # a CPU repeats as it is
            reload_dataloaders_every_n_epochs=1,  # so that each epoch has its own order
            num_sanity_val_steps=0,
            limit_val_batches=None if splits.dev else 0,
            callbacks=[best, *[AverageWeights()] * plan.averages_weights, ReportProgress()],
            logger=CSVLogger(folder, name="", version="", flush_logs_every_n_steps=1)
            if folder
            else False,
            enable_checkpointing=False,
            enable_model_summary=False,
            enable_progress_bar=False,
        )
        try:
            trainer.fit(module)
            if splits.test:
                trainer.test(module, verbose=False)
        except FloatingPointError as error:
            raise ModelError(f"{error}. Try a lower training.learning_rate.") from None
        except SIGTERMException:  # which would exit with 0, as if there were a model
            raise SystemExit(128 + signal.SIGTERM) from None

    if best.epoch:
        logger.info("Kept epoch %d, the best on dev", best.epoch)
    for scores in module.scores.values():
        if scores.unseen_tags:
            logger.warning(scores.describe_unseen())
    if folder:
        (folder / "hparams.yaml").unlink(missing_ok=True)  # Lightning's, and empty
    used = {**plan._asdict(), "batch_size": module.batch_size, "best_epoch": best.epoch}
    return config.model_dump() | used, module.scores


@contextmanager
def _quiet() -> Iterator[None]:
    """Hold back Lightning's banners, and its advice on choices that are not the user's to make."""
    lightning = logging.getLogger("pytorch_lightning")
    level = lightning.level
    lightning.setLevel(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
            yield
    finally:
        lightning.setLevel(level)
