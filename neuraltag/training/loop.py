"""Running Lightning's trainer on a neural model."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from lightning_fabric.plugins.environments.lightning import LightningEnvironment
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.strategies import DDPStrategy

from neuraltag.errors import ModelError
from neuraltag.metrics import Scores
from neuraltag.training.checkpoint import Checkpoints
from neuraltag.training.module import Diverged, TaggingModule
from neuraltag.training.progress import ReportProgress
from neuraltag.training.signals import Signals
from neuraltag.training.workspace import Workspace

logger = logging.getLogger(__name__)


def fit(
    module: TaggingModule, device: torch.device, workspace: Workspace | None, signals: Signals
) -> tuple[dict[str, Any], dict[str, Scores]]:
    """Leave the model at its best epoch. Gives a record of the run, and the dev and test scores.

    If the run diverged after an epoch that is worth saving, the record's `failure` says how.
    """
    ranks, plan, folder = module.ranks, module.plan, workspace.stage.model if workspace else None
    checkpoints = Checkpoints(module, workspace, signals)
    checkpoints.restore()
    where = f"{ranks.count} processes on {device.type}" if ranks.count > 1 else device.type
    logger.info("Training on %s for up to %d epoch%s", where, plan.epochs, "s" * (plan.epochs > 1))
    progress = [ReportProgress(module, folder)] if ranks.is_first else []
    record = module.config.model_dump() | plan._asdict() | {"batch_size": module.batch_size}
    signals.are_deferred = True
    with _lightning_contained():
        trainer = _trainer(module, device, [checkpoints, *progress])
        try:
            if not module.is_over:
                trainer.fit(module)
            module.keep_best()
            if module.batches["test"].words:
                trainer.test(module, verbose=False)
        except Diverged as error:
            if not (workspace and module.history.best_epoch):
                raise ModelError(str(error)) from None
            record["failure"] = str(error)
            module.scorings.clear()
            module.keep_best()

    history, scores = module.history, {name: s.scores() for name, s in module.scorings.items()}
    history.log_choice()
    for value in scores.values():
        if value.unseen_tags:
            logger.warning(value.describe_unseen())
    if test := module.scorings.get("test"):
        history.add_test(scores["test"], test.loss)
    if folder:
        ranks.first(lambda: history.write(folder))
    return record | {"best_epoch": history.best_epoch}, scores


def _trainer(module: TaggingModule, device: torch.device, callbacks: list[Callback]) -> Trainer:
    ranks = module.ranks
    # Some networks have weights that they never use, and a process may have no share of a step.
    ddp = DDPStrategy(find_unused_parameters=True, broadcast_buffers=False)
    trainer = Trainer(
        accelerator=device.type,
        strategy=ddp if ranks.count > 1 else "auto",
        devices=ranks.local_count,
        num_nodes=ranks.count // ranks.local_count,
        plugins=None if ranks.count > 1 else [LightningEnvironment()],  # even in a SLURM job
        use_distributed_sampler=False,
        max_epochs=module.plan.epochs,
        deterministic="warn" if device.type == "cuda" else None,  # a CPU repeats as it is
        reload_dataloaders_every_n_epochs=1,  # so that each epoch has its own order
        num_sanity_val_steps=0,
        limit_val_batches=None if module.batches["dev"].words else 0,
        callbacks=callbacks,
        logger=False,
        enable_checkpointing=False,
        enable_model_summary=False,
        enable_progress_bar=False,
    )
    # Its handler of SIGTERM exits with 0, and hangs a run in which only one process was signalled.
    trainer._signal_connector.register_signal_handlers = lambda: None  # type: ignore[method-assign]
    return trainer


@contextmanager
def _lightning_contained() -> Iterator[None]:
    """Hold back its banners, and its advice on choices that are not the user's to make.

    It would also leave deterministic algorithms on for the rest of the process.
    """
    lightning = logging.getLogger("pytorch_lightning")
    level, was_on = lightning.level, torch.are_deterministic_algorithms_enabled()
    only_warned = torch.is_deterministic_algorithms_warn_only_enabled()
    lightning.setLevel(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
            yield
    finally:
        lightning.setLevel(level)
        torch.use_deterministic_algorithms(was_on, warn_only=only_warned)
