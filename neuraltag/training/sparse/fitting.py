"""Running the optimiser that a config names."""

from itertools import islice
from pathlib import Path
from typing import Any, cast

from neuraltag.config.models import FeaturesConfig
from neuraltag.config.schema import TrainingConfig
from neuraltag.data.splits import Splits
from neuraltag.encoders.features import Features
from neuraltag.features.batching import batch_by_size
from neuraltag.model import Model
from neuraltag.training.epochs import run_epochs
from neuraltag.training.sparse import adagrad, lbfgs
from neuraltag.training.sparse.objective import Objective


def fit(
    model: Model, splits: Splits, config: TrainingConfig, folder: Path | None
) -> dict[str, Any]:
    settings = cast(FeaturesConfig, model.config)
    is_exact = settings.optimizer == "lbfgs"
    defaults = lbfgs if is_exact else adagrad
    sizes = model.encoder.featurizer.sizes(splits.train)
    groups = batch_by_size(sizes, config.batch_size or defaults.BATCH_SIZE)
    objective = Objective(model, ([splits.train[index] for index in group] for group in groups))
    if is_exact:
        totals = lbfgs.iterate(objective, settings.l2 or FeaturesConfig.DEFAULT_L2)
    else:
        rate = adagrad.RATE if config.learning_rate is None else config.learning_rate
        totals = adagrad.iterate(objective, rate, settings.l1, config.seed)

    epochs, words = config.epochs or defaults.EPOCHS, sum(sizes)
    losses = (total / words for total in islice(totals, epochs))
    record = run_epochs(
        model, losses, epochs, splits.dev, config.patience, folder, keep_last=is_exact
    )
    for parameter in model.parameters():
        parameter.data = parameter.data.clone()  # views of one table cannot be saved
    if settings.l1:
        model.encoder = _pruned(objective.encoder)
    return record


def _pruned(encoder: Features) -> Features:
    """Without the features whose weights are all 0."""
    kept = [weights.any(1).numpy() for weights in encoder.parameters()]
    small = Features(encoder.featurizer.keeping(*kept), encoder.weights.shape[1])
    for new, old, rows in zip(small.parameters(), encoder.parameters(), kept, strict=True):
        new.data = old.data[rows]
    return small
