"""From a torch model, or its folder, to a Tagger."""

from functools import partial
from os import PathLike
from pathlib import Path

import torch

from neuraltag import storage
from neuraltag.chain.scores import Array, Transitions
from neuraltag.features.base import Inputs
from neuraltag.model import Model, choose_device
from neuraltag.tagger import Tagger


def load(folder: str | PathLike[str], *, device: str | torch.device = "auto") -> Tagger:
    """The tagger in a model folder, on a GPU if there is one."""
    return make_tagger(storage.restore(Path(folder).expanduser()), choose_device(device))


def make_tagger(saved: storage.Saved, device: torch.device) -> Tagger:
    model = saved.model.eval().to(device)
    transitions = Transitions(*(t.numpy(force=True) for t in model.crf.constrained_transitions()))
    emit = partial(_emit, model, device)
    return Tagger(model.tagset, model.encoder.featurizer, emit, transitions, saved.columns)


def _emit(model: Model, device: torch.device, inputs: Inputs) -> Array:
    with torch.inference_mode():
        emissions = model({name: torch.from_numpy(a).to(device) for name, a in inputs.items()})
    array: Array = emissions.float().numpy(force=True)
    return array
