"""From a torch model, or its folder, to a Tagger."""

from functools import partial
from os import PathLike
from pathlib import Path

import torch

from neuraltag import storage
from neuraltag.chain.scores import Array, Transitions
from neuraltag.errors import ModelError
from neuraltag.features.base import Inputs
from neuraltag.features.context import Function
from neuraltag.features.sparse import SparseFeaturizer
from neuraltag.model import Model, choose_device
from neuraltag.tagger import Tagger
from neuraltag.weights import Weights


def load(
    folder: str | PathLike[str],
    *,
    device: str | torch.device = "auto",
    function: Function | None = None,
) -> Tagger:
    """The tagger in a model folder, on a GPU if there is one.

    A folder holds no code, so a model that was trained with a feature function needs it again.
    """
    saved = storage.restore(Path(folder).expanduser())
    featurizer = saved.model.encoder.featurizer
    if isinstance(featurizer, SparseFeaturizer) and featurizer.names is not None:
        if function is None:
            raise ModelError(
                f"{folder} was trained with a Python feature function, which is not saved. "
                "Give it again: neuraltag.load(folder, function=...)."
            )
        featurizer.function = function
    elif function is not None:
        raise ModelError(f"{folder} was trained without a feature function. Leave it out.")
    return make_tagger(saved, choose_device(device))


@torch.no_grad()
def make_tagger(saved: storage.Saved, device: torch.device | str = "cpu") -> Tagger:
    model = saved.model.eval().to(device)
    transitions = Transitions(*(t.contiguous().numpy(force=True) for t in model.transitions()))
    has_features = model.config.type == "features"
    weights = Weights(
        model.crf.constrained_transitions().between.numpy(force=True),
        [p.numpy(force=True) for p in model.encoder.parameters()] if has_features else [],
        is_generative=model.config.type == "hmm",
    )
    featurizer, emit = model.encoder.featurizer, partial(_emit, model, device)
    return Tagger(model.tagset, featurizer, emit, transitions, saved.columns, weights)


def _emit(model: Model, device: torch.device | str, inputs: Inputs, mask: Array) -> Array:
    with torch.inference_mode():
        scores = model({name: torch.from_numpy(a).to(device) for name, a in inputs.items()})
        emissions = model.emissions(scores.float(), torch.from_numpy(mask).to(device))
    array: Array = emissions.contiguous().numpy(force=True)
    return array
