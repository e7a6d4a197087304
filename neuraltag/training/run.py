"""A run from its config: all that can be checked is, before torch is imported to fit the model."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING

from neuraltag.config.models import NeuralConfig
from neuraltag.config.parsing import ConfigSource, load_config
from neuraltag.config.schema import Config
from neuraltag.data.splits import Splits, load_splits
from neuraltag.errors import ConfigError
from neuraltag.training.fingerprint import describe_changes, take_fingerprint
from neuraltag.training.ranks import ALONE, Ranks
from neuraltag.training.signals import watch_signals
from neuraltag.training.sources import check_sources
from neuraltag.training.workspace import open_workspace

if TYPE_CHECKING:
    from neuraltag.tagger import Tagger
    from neuraltag.training.fitting import Outcome

logger = logging.getLogger(__name__)


def train(
    config: ConfigSource,
    overrides: Sequence[str] = (),
    *,
    overwrite: bool = False,
    resume: bool = False,
) -> "Tagger":
    """Train the model that a YAML file or a dict describes, and write it to the config's `output`.

    Overrides are strings like `training.epochs=5`. Only `overwrite` replaces a finished model, or
    discards a checkpoint. `resume` goes on from a checkpoint, if there is one.
    """
    return run(load_config(config, overrides), overwrite, resume).tagger


def run(config: Config, overwrite: bool, resume: bool = False) -> "Outcome":
    ranks = Ranks.from_environment()
    if resume and not config.output:
        raise ConfigError("output: a run is resumed from beside its output, and there is none.")
    if ranks.count > 1 and not isinstance(config.model, NeuralConfig):
        raise ConfigError(f"type: {config.model.type} trains in one process. Leave out torchrun.")
    with ranks.joined(config.training.device):
        tags = config.model.own_tags() if config.model.type == "hmm" else []
        splits = load_splits(config.data, config.training.seed, tags)
        logger.info(
            "%s sentences for training, %s for dev, %s for test; %d %s",
            *(f"{len(split):,}" for split in (splits.train, splits.dev, splits.test)),
            len(splits.tagset),
            "span tags" if splits.tagset.has_spans else "plain labels",
        )
        return run_on(splits, config, ranks, overwrite=overwrite, resume=resume)


def run_on(
    splits: Splits,
    config: Config,
    ranks: Ranks = ALONE,
    *,
    overwrite: bool = False,
    resume: bool = False,
    checkpoints: bool = True,
) -> "Outcome":
    """As `run`, on splits that are already loaded."""
    fingerprint = take_fingerprint(config, splits)
    first, *others = ranks.gather(fingerprint)
    for rank, other in enumerate(others, 1):
        if changes := describe_changes(first, other):
            raise ConfigError(f"Processes {rank} and 0 were not given the same: {changes}.")

    with watch_signals() as signals, ExitStack() as stack:
        workspace = None
        if config.output:
            opening = open_workspace(config.output, fingerprint, overwrite, resume)
            workspace = ranks.first(lambda: stack.enter_context(opening))
            workspace.takes_checkpoints = checkpoints
        if workspace and workspace.is_finished:
            from neuraltag.training.fitting import reopen

            outcome = reopen(config, splits, workspace.stage.output, ranks)
        else:
            check_sources(config)
            from neuraltag.training.fitting import fit

            outcome = fit(config, splits, workspace, ranks, signals)
    return outcome
