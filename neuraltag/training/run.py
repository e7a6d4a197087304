"""From a config to a trained, scored and saved model."""

import logging
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from neuraltag.config.parsing import ConfigSource, load_config
from neuraltag.config.schema import Config
from neuraltag.data.splits import Splits, load_splits
from neuraltag.metrics import Scores
from neuraltag.staging import staging

if TYPE_CHECKING:
    from neuraltag.tagger import Tagger

logger = logging.getLogger(__name__)


class Outcome(NamedTuple):
    tagger: "Tagger"
    scores: dict[str, Scores]  # on dev and test, where there are any


def train(
    config: ConfigSource, overrides: Sequence[str] = (), *, overwrite: bool = False
) -> "Tagger":
    """Train the model that a YAML file or a dict describes, and write it to the config's `output`.

    Overrides are strings like `training.epochs=5`. Only `overwrite` replaces a finished model.
    """
    return run(load_config(config, overrides), overwrite).tagger


def run(config: Config, overwrite: bool) -> Outcome:
    # The data is checked before torch is imported, so that a mistake shows at once.
    tags = config.model.own_tags() if config.model.type == "hmm" else []
    splits = load_splits(config.data, config.training.seed, tags)
    logger.info(
        "%s sentences for training, %s for dev, %s for test; %d %s",
        *(f"{len(split):,}" for split in (splits.train, splits.dev, splits.test)),
        len(splits.tagset),
        "span tags" if splits.tagset.has_spans else "plain labels",
    )
    return run_on(splits, config, overwrite)


def run_on(splits: Splits, config: Config, overwrite: bool) -> Outcome:
    with staging(config.output, overwrite) if config.output else nullcontext() as folder:
        return _fit(config, splits, folder)


def _fit(config: Config, splits: Splits, folder: Path | None) -> Outcome:
    from neuraltag import storage
    from neuraltag.encoders.base import NeuralEncoder
    from neuraltag.inference import make_tagger
    from neuraltag.model import choose_device
    from neuraltag.training.start import start

    device = choose_device(config.training.device)
    model, splits, manifest = start(config, splits)

    if isinstance(model.encoder, NeuralEncoder):
        from neuraltag.training.loop import fit

        record, scores = fit(model, splits, config.training, device, folder)
    else:
        from neuraltag.training.hmm.fitting import fit as fit_hmm
        from neuraltag.training.sparse.fitting import fit as fit_sparse

        fit_on_cpu = fit_hmm if config.model.type == "hmm" else fit_sparse
        record = fit_on_cpu(model, splits, config.training, folder)
        evaluate = make_tagger(model, manifest, device).evaluate
        held_out = {"dev": splits.dev, "test": splits.test}
        scores = {name: evaluate(split) for name, split in held_out.items() if split}

    if folder:
        record["scores"] = {name: value.to_dict() for name, value in scores.items()}
        storage.save(model, manifest.model_copy(update={"training": record}), folder)
    return Outcome(make_tagger(model, manifest, device), scores)
