"""From a torch model to a Tagger."""

from functools import partial

import torch

from neuraltag.chain.scores import Array, Transitions
from neuraltag.features.base import Inputs
from neuraltag.manifest import Manifest
from neuraltag.model import Model
from neuraltag.tagger import Tagger
from neuraltag.weights import Weights


@torch.no_grad()
def make_tagger(
    model: Model, manifest: Manifest | None = None, device: torch.device | str = "cpu"
) -> Tagger:
    manifest = manifest or Manifest(model=model.config, tags=model.tagset.tags)
    model.eval().to(device)
    transitions = Transitions(*(t.contiguous().numpy(force=True) for t in model.transitions()))
    has_features = model.config.type == "features"
    weights = Weights(
        model.crf.constrained_transitions().between.numpy(force=True),
        [p.numpy(force=True) for p in model.encoder.parameters()] if has_features else [],
        is_generative=model.config.type == "hmm",
    )
    featurizer, emit = model.encoder.featurizer, partial(_emit, model, device)
    return Tagger(model.tagset, featurizer, emit, transitions, weights, manifest)


def _emit(model: Model, device: torch.device | str, inputs: Inputs, mask: Array) -> Array:
    with torch.inference_mode():
        scores = model({name: torch.from_numpy(a).to(device) for name, a in inputs.items()})
        emissions = model.emissions(scores.float(), torch.from_numpy(mask).to(device))
    array: Array = emissions.contiguous().numpy(force=True)
    return array
