"""From a torch model to a Tagger."""

import os
from functools import partial

import torch

from neuraltag.chain.scores import Array, Transitions
from neuraltag.config.section import Precision
from neuraltag.features.base import Inputs
from neuraltag.manifest import Manifest
from neuraltag.model import Model
from neuraltag.tagger import Tagger
from neuraltag.weights import Weights

# A forked worker has none of OpenMP's threads, and would wait for them for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=partial(torch.set_num_threads, 1))


@torch.no_grad()
def make_tagger(
    model: Model,
    manifest: Manifest | None = None,
    device: torch.device | str = "cpu",
    precision: Precision = "auto",
) -> Tagger:
    """The model is moved to the device, and can still be saved or trained."""
    manifest = manifest or Manifest(model=model.config, tags=model.tagset.tags)
    model = model.to(device).for_tagging(precision)
    transitions = Transitions(*(t.contiguous().numpy(force=True) for t in model.transitions()))
    has_features = model.config.type == "features"
    weights = Weights(
        model.crf.constrained_transitions().between.numpy(force=True),
        [p.numpy(force=True) for p in model.encoder.parameters()] if has_features else [],
        is_generative=model.config.type == "hmm",
    )
    emit = partial(_emit, model, device)
    return Tagger(model.tagset, model.encoder.featurizer, emit, transitions, weights, manifest)


def _emit(model: Model, device: torch.device | str, inputs: Inputs, mask: Array) -> Array:
    with torch.inference_mode():
        scores = model({name: torch.from_numpy(a).to(device) for name, a in inputs.items()})
        emissions = model.emissions(scores.float(), torch.from_numpy(mask).to(device))
    array: Array = emissions.contiguous().numpy(force=True)
    return array
