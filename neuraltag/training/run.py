"""From a config to a trained, scored and saved model."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from neuraltag.config.data import DataConfig
from neuraltag.config.parsing import ConfigSource, load_config
from neuraltag.config.schema import Config
from neuraltag.data.splits import SPLITS, Splits, load_splits
from neuraltag.errors import ConfigError, ModelError
from neuraltag.manifest import Manifest, public_name
from neuraltag.metrics import Scores
from neuraltag.training.fingerprint import describe_changes, digest, take_fingerprint
from neuraltag.training.ranks import ALONE, Ranks
from neuraltag.training.signals import Signals, watch_signals
from neuraltag.training.workspace import Workspace, open_workspace

if TYPE_CHECKING:
    from neuraltag.model import Model
    from neuraltag.tagger import Tagger

logger = logging.getLogger(__name__)


class Outcome(NamedTuple):
    tagger: "Tagger"
    scores: dict[str, Scores]  # on dev and test, where there are any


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


def run(config: Config, overwrite: bool, resume: bool = False) -> Outcome:
    ranks = Ranks.from_environment()
    if resume and not config.output:
        raise ConfigError("output: a run is resumed from beside its output, and there is none.")
    if ranks.count > 1 and config.model.type in ("hmm", "features"):
        raise ConfigError(f"type: {config.model.type} trains in one process. Leave out torchrun.")
    with ranks.joined(config.training.device):
        # One process checks the data before it imports torch, so that a mistake shows at once.
        tags = config.model.own_tags() if config.model.type == "hmm" else []
        splits = load_splits(config.data, config.training.seed, tags)
        logger.info(
            "%s sentences for training, %s for dev, %s for test; %d %s",
            *(f"{len(split):,}" for split in (splits.train, splits.dev, splits.test)),
            len(splits.tagset),
            "span tags" if splits.tagset.has_spans else "plain labels",
        )
        return run_on(splits, config, overwrite, resume, ranks)


def run_on(
    splits: Splits, config: Config, overwrite: bool, resume: bool = False, ranks: Ranks = ALONE
) -> Outcome:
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
        if workspace and workspace.is_finished:
            outcome = _reopen(config, splits, workspace, ranks)
        else:
            outcome = _fit(config, splits, workspace, ranks, signals)
    return outcome


def _fit(
    config: Config, given: Splits, workspace: Workspace | None, ranks: Ranks, signals: Signals
) -> Outcome:
    from neuraltag.calibration import fit_temperature
    from neuraltag.encoders.base import NeuralEncoder
    from neuraltag.inference import make_tagger
    from neuraltag.model import choose_device
    from neuraltag.training.start import start

    device, scores = choose_device(config.training.device), None
    model, splits, manifest = start(config, given)
    if isinstance(model.encoder, NeuralEncoder):
        from neuraltag.training.loop import fit
        from neuraltag.training.memory import freed_memory_kept
        from neuraltag.training.module import TaggingModule

        with freed_memory_kept(), model.encoder.being_trained(model.config, splits.train, device):
            module = TaggingModule(model, splits, config.training, ranks)
            record, scores = fit(module, device, workspace, signals)
    else:
        from neuraltag.training.hmm.fitting import fit as fit_hmm
        from neuraltag.training.sparse.fitting import fit as fit_sparse

        fit_on_cpu = fit_hmm if config.model.type == "hmm" else fit_sparse
        folder = workspace.stage.model if workspace else None
        record = fit_on_cpu(model, splits, config.training, folder)

    tagger = make_tagger(model, manifest, device, config.training.precision)
    scores = _evaluate(tagger, splits) if scores is None else scores
    record["data"] = _describe_data(config.data, given)
    record["scores"] = {name: value.to_dict() for name, value in scores.items()}
    temperature = fit_temperature(tagger, splits.dev) if splits.dev else manifest.temperature
    manifest = manifest.model_copy(update={"training": record, "temperature": temperature})
    if workspace:
        signals.are_deferred = True
        ranks.first(lambda: _save(model, manifest, workspace))
    return Outcome(replace(tagger, manifest=manifest), scores)


def _describe_data(config: DataConfig, splits: Splits) -> dict[str, Any]:
    """For the model card. A file is given by its name alone, as a model may be shared."""
    described = {}
    for name in SPLITS:
        if sentences := getattr(splits, name):
            supplier = config.corpus or config.dataset
            origin = sentences[0].origin
            source = Path(origin.path).name if origin else None
            if getattr(config, name) is None and isinstance(supplier, str):
                source = public_name(supplier)
            words = sum(len(sentence.words) for sentence in sentences)
            described[name] = {"source": source, "sentences": len(sentences), "words": words}
    return described


def _save(model: "Model", manifest: Manifest, workspace: Workspace) -> None:
    from neuraltag import storage

    if not (failure := manifest.training.get("failure")):
        manifest.training["fingerprint"] = digest(workspace.fingerprint)
    try:
        storage.save(model, manifest, workspace.stage.model)
    except ModelError as error:
        advice = " Mend that, and use --resume." if workspace.checkpoint.exists() else ""
        raise ModelError(f"{error}{advice}") from None
    folder = workspace.publish(is_complete=not failure)
    if failure:
        epoch = manifest.training["best_epoch"]
        raise ModelError(f"{failure} Epoch {epoch}, the best so far, is saved in {folder}.")


def _reopen(config: Config, splits: Splits, workspace: Workspace, ranks: Ranks) -> Outcome:
    from neuraltag import storage
    from neuraltag.inference import make_tagger
    from neuraltag.model import choose_device

    folder = workspace.stage.output
    model, manifest = ranks.first(lambda: (storage.restore(folder), Manifest.read(folder)))
    tagger = make_tagger(
        model, manifest, choose_device(config.training.device), config.training.precision
    )
    return Outcome(tagger, _evaluate(tagger, splits))


def _evaluate(tagger: "Tagger", splits: Splits) -> dict[str, Scores]:
    held_out = {"dev": splits.dev, "test": splits.test}
    return {name: tagger.evaluate(split) for name, split in held_out.items() if split}
