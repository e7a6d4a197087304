"""From a model to an exported folder, which is written only if it gives the model's answers."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from neuraltag import lookup
from neuraltag.analysis.sources import File, read_gold, reading_options
from neuraltag.card import write_card
from neuraltag.errors import ConfigError
from neuraltag.exporting.judging import Judge
from neuraltag.hub import find_folder
from neuraltag.installing import require
from neuraltag.loading import Name, open_model
from neuraltag.manifest import Manifest
from neuraltag.sentence import Sentence
from neuraltag.staging import staging
from neuraltag.tagger import Tagger
from neuraltag.tags import survey

Data = File | Iterable[Sentence] | None

logger = logging.getLogger(__name__)


def export(
    model: Name,
    output: Name,
    *,
    int8: bool = False,
    data: Data = None,
    overwrite: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """Write a model, given by its folder or Hub id, as a folder that tags without torch.

    `data` has gold tags, and `options` are those of `read` for it. It calibrates `int8`, and the
    model is scored on it before and after. The result is the facts that the model card shows.
    """
    output = Path(output).expanduser()
    if output.resolve() == Path(model).expanduser().resolve():
        raise ConfigError(f"{output} is the model itself, which would be lost. Name a new folder.")
    origin = find_folder(model)
    with staging(output, overwrite) as folder:
        if origin and (manifest := Manifest.read(origin)).model.type in lookup.TYPES:
            source = lookup.open_lookup(manifest, origin)
            facts = _copy(source, folder, _gold(data, source, options))
        else:
            source, facts = _convert(origin or model, folder, int8, data, options)
        manifest = source.manifest.model_copy(update={"export": facts})
        write_card(manifest, folder, source.featurizer.needs_function)
        manifest.write(folder)
    return facts


def _copy(source: Tagger, folder: Path, gold: list[Sentence] | None) -> dict[str, Any]:
    logger.info("An HMM or a feature model needs no torch as it is, so this is a float32 copy")
    source.featurizer.save(folder)
    source.weights.write(folder)
    return {"precision": "float32"} | (Judge(source, gold).compare(source).facts if gold else {})


def _convert(
    name: Name, folder: Path, int8: bool, data: Data, options: dict[str, Any]
) -> tuple[Tagger, dict[str, Any]]:
    require("Exporting", "torch", "onnxscript", "openvino")
    from neuraltag.exporting.writing import write_checked
    from neuraltag.inference import make_tagger

    network, manifest = open_model(name)
    source = make_tagger(network, manifest, precision="float32")
    return source, write_checked(network, source, folder, int8, _gold(data, source, options))


def _gold(data: Data, source: Tagger, options: dict[str, Any]) -> list[Sentence] | None:
    if data is None:
        return None
    if source.featurizer.needs_function:
        raise ConfigError("A model cannot be scored without its feature function. Leave out data.")
    checked = reading_options(options, source)
    written = read_gold(data, checked, split=None)
    gold = survey(written, checked.unknown_tag, checked.scheme).sentences
    source.tagset.check_comparable(gold)
    return gold
