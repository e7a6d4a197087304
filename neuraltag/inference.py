"""From a torch model to a Tagger."""

import os
from functools import partial

import torch

from neuraltag import lookup
from neuraltag.assembly import assemble
from neuraltag.chain.scores import Array
from neuraltag.config.data import ReadOptions
from neuraltag.config.section import Precision
from neuraltag.features.base import Inputs
from neuraltag.manifest import Manifest
from neuraltag.model import Model
from neuraltag.tagger import Tagger
from neuraltag.weights import CHAIN, Weights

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
    """A neural model is moved to the device. Any model can still be saved or trained."""
    tagset, featurizer, state = model.tagset, model.encoder.featurizer, model.state_dict()
    columns = ReadOptions(unknown_tag=tagset.unknown)
    manifest = manifest or Manifest(model=model.config, tags=tagset.tags, columns=columns)
    is_lookup = model.config.type in lookup.TYPES
    weights = Weights({name: _array(state[name]) for name in (state if is_lookup else CHAIN)})
    if is_lookup:
        return lookup.lookup_tagger(manifest, featurizer, weights)
    encode = partial(_encode, model.to(device).for_tagging(precision), device)
    return assemble(manifest, featurizer, encode, weights)


@torch.inference_mode()
def _encode(model: Model, device: torch.device | str, inputs: Inputs) -> Array:
    return _array(model({name: torch.from_numpy(a).to(device) for name, a in inputs.items()}))


def _array(values: torch.Tensor) -> Array:
    array: Array = values.float().contiguous().numpy(force=True)
    return array
