"""From checked splits to a trained, scored, calibrated and saved model."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from neuraltag import storage
from neuraltag.calibration import fit_temperature
from neuraltag.config.data import DataConfig
from neuraltag.config.schema import Config
from neuraltag.data.splits import SPLITS, Splits
from neuraltag.encoders.base import NeuralEncoder
from neuraltag.errors import ModelError
from neuraltag.inference import make_tagger
from neuraltag.manifest import Manifest, public_name
from neuraltag.metrics import Scores
from neuraltag.model import Model, choose_device
from neuraltag.tagger import Tagger
from neuraltag.training.fingerprint import digest
from neuraltag.training.hmm.fitting import fit as fit_hmm
from neuraltag.training.memory import freed_memory_kept
from neuraltag.training.ranks import Ranks
from neuraltag.training.signals import Signals
from neuraltag.training.sparse.fitting import fit as fit_sparse
from neuraltag.training.start import start
from neuraltag.training.workspace import Workspace


class Outcome(NamedTuple):
    tagger: Tagger
    scores: dict[str, Scores]  # on dev and test, where there are any


def fit(
    config: Config, given: Splits, workspace: Workspace | None, ranks: Ranks, signals: Signals
) -> Outcome:
    """Without a workspace, nothing is written."""
    device, scores = choose_device(config.training.device), None
    model, splits, manifest = start(config, given, device)
    if isinstance(model.encoder, NeuralEncoder):
        from neuraltag.training import loop  # and with it Lightning, which takes seconds
        from neuraltag.training.module import TaggingModule

        with freed_memory_kept(), model.encoder.being_trained(model.config, splits.train, device):
            module = TaggingModule(model, splits, config.training, ranks)
            record, scores = loop.fit(module, device, workspace, signals)
    else:
        fit_on_cpu = fit_hmm if config.model.type == "hmm" else fit_sparse
        folder = workspace.stage.model if workspace else None
        record = fit_on_cpu(model, splits, config.training, folder)

    tagger = make_tagger(model, manifest, device, config.training.precision)
    scores = _evaluate(tagger, splits) if scores is None else scores
    record["data"] = describe_splits(config.data, given)
    record["scores"] = {name: value.to_dict() for name, value in scores.items()}
    temperature = fit_temperature(tagger, splits.dev) if splits.dev else manifest.temperature
    manifest = manifest.model_copy(update={"training": record, "temperature": temperature})
    if workspace:
        signals.are_deferred = True
        ranks.first(lambda: _save(model, manifest, workspace))
    return Outcome(replace(tagger, manifest=manifest), scores)


def reopen(config: Config, splits: Splits, folder: Path, ranks: Ranks) -> Outcome:
    """The outcome of a run that had already finished."""
    manifest = ranks.first(lambda: Manifest.read(folder))
    model = ranks.first(lambda: storage.restore(folder, manifest))
    device = choose_device(config.training.device)
    tagger = make_tagger(model, manifest, device, config.training.precision)
    return Outcome(tagger, _evaluate(tagger, splits))


def describe_splits(config: DataConfig, splits: Splits) -> dict[str, Any]:
    """Each split's size and source. A file is given by its name alone, as this may be shared."""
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


def _save(model: Model, manifest: Manifest, workspace: Workspace) -> None:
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


def _evaluate(tagger: Tagger, splits: Splits) -> dict[str, Scores]:
    held_out = {"dev": splits.dev, "test": splits.test}
    return {name: tagger.evaluate(split) for name, split in held_out.items() if split}
