"""Getting a network and its tokenizer out of transformers, without running any code of theirs."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import torch
import transformers
from torch import nn
from transformers.initialization import no_init_weights

from neuraltag.connection import ask_hub
from neuraltag.errors import ModelError, first_line

Fetch = Callable[..., Any]

# Dropping attention weights forgoes the fused attention kernel, and does not help tagging.
_ATTENTION_DROPOUTS = ["attention_probs_dropout_prob", "attention_dropout"]


def load_pretrained(name: str, layers: int | None = None) -> tuple[Any, Any]:
    """The network, in float32, and the tokenizer of a Hub id or a folder."""
    with _explained(
        f"model.pretrained: cannot load {name!r}",
        "Give the id of an encoder on the Hugging Face Hub, or its folder.",
    ):
        config = _load_config(fetch := _fetcher(name))
        if layers:
            _keep_layers(config, layers)
        return _load(transformers.AutoModel, fetch, config)


def load_classifier(name: str) -> tuple[Any, Any, nn.Linear]:
    """A token classifier up to its last layer, its tokenizer, and that layer."""
    with _explained(
        f"Cannot tag with {name!r}", "To train an encoder, name it as model.pretrained in a config."
    ):
        config = _load_config(fetch := _fetcher(name))
        if not all("ForTokenClassification" in kind for kind in config.architectures or []):
            raise ValueError(f"it is a {config.architectures[0]}, and not a token classifier")
        network, tokenizer = _load(transformers.AutoModelForTokenClassification, fetch, config)
        return network, tokenizer, _take_last_layer(network)


def describe(network: Any) -> str:
    """The architecture, as JSON for `build`."""
    settings = _architecture(json.loads(network.config.to_json_string(use_diff=False)))
    return json.dumps(settings | {"is_classifier": network.base_model is not network}, indent=2)


def build(description: bytes) -> Any:
    """The network that `describe` gave, with its weights not yet set."""
    settings = _architecture(json.loads(description))
    is_classifier = settings.pop("is_classifier", False)
    kind: Any = (
        transformers.AutoModelForTokenClassification if is_classifier else transformers.AutoModel
    )
    config = transformers.AutoConfig.for_model(**settings)
    with _quiet(), no_init_weights():
        network = kind.from_config(config, dtype=torch.float32, trust_remote_code=False)
    if is_classifier:
        _take_last_layer(network)
    return _without_pooler(network)


def _fetcher(name: str) -> Fetch:
    """Calls the `from_pretrained` of a class. With no answer from the Hub, the cache will do."""
    is_local = Path(name).is_dir() or ask_hub(name) is not None
    return lambda kind, **options: kind.from_pretrained(
        name, trust_remote_code=False, local_files_only=is_local, **options
    )


def _load_config(fetch: Fetch) -> Any:
    config = fetch(transformers.AutoConfig)
    if config.is_encoder_decoder:
        raise ValueError("it is an encoder-decoder, and tagging needs an encoder")
    if not hasattr(config, "vocab_size"):
        raise ValueError(f"it is a {config.model_type} model, which does not read text")
    config.update({key: 0.0 for key in _ATTENTION_DROPOUTS if hasattr(config, key)})
    return config


def _load(kind: Any, fetch: Fetch, config: Any) -> tuple[Any, Any]:
    tokenizer = fetch(transformers.AutoTokenizer)
    if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError("it has no tokenizer that the tokenizers library can run")
    network, report = fetch(kind, config=config, dtype=torch.float32, output_loading_info=True)
    if missing := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise ValueError(f"it lacks {len(missing)} weights, such as {missing[0]}")
    for parameter in network.parameters():
        parameter.data = parameter.data.clone()  # some arrive as views, which cannot be saved
    return _without_pooler(network), tokenizer


def _take_last_layer(classifier: Any) -> nn.Linear:
    """The classifier then gives what that layer read."""
    layers = [pair for pair in classifier.named_modules() if isinstance(pair[1], nn.Linear)]
    name, layer = layers[-1]
    classifier.set_submodule(name, nn.Identity())
    return cast(nn.Linear, layer)


def _keep_layers(config: Any, count: int) -> None:
    if count > config.num_hidden_layers:
        raise ValueError(f"it has only {config.num_hidden_layers} layers")
    config.num_hidden_layers = count
    if getattr(config, "layer_types", None):
        config.layer_types = config.layer_types[:count]


def _architecture(settings: dict[str, Any]) -> dict[str, Any]:
    """Leave out the settings that name a path, or code or kernels to fetch."""
    return {
        key: _architecture(value) if isinstance(value, dict) else value
        for key, value in settings.items()
        if not key.endswith(("name_or_path", "auto_map", "_implementation", "_internal"))
    }


def _without_pooler(network: Any) -> Any:
    """Some networks call their pooler without looking whether they have one."""
    if getattr(network.base_model, "pooler", None) is not None:
        network.base_model.pooler = nn.Identity()
    return network


@contextmanager
def _explained(problem: str, remedy: str) -> Iterator[None]:
    try:
        with _quiet():
            yield
    except Exception as error:  # the Hub client and transformers share no base class
        raise ModelError(f"{problem}: {first_line(error)}. {remedy}") from error


@contextmanager
def _quiet() -> Iterator[None]:
    """Hold back transformers' loading bar, and its table of the weights that go unused."""
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    hook = transformers.logging.set_tqdm_hook(
        lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True})
    )
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)
        transformers.logging.set_tqdm_hook(hook)
