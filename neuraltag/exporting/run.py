"""From a model to an exported folder, which is written only if it gives the model's answers."""

from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from neuraltag.analysis.sources import File, read_gold, reading_options
from neuraltag.errors import ConfigError, ModelError
from neuraltag.loading import Name, open_model
from neuraltag.sentence import Sentence
from neuraltag.tagger import Tagger
from neuraltag.tags import survey


def export(
    model: Name,
    output: Name,
    *,
    int8: bool = False,
    data: File | Iterable[Sentence] | None = None,
    overwrite: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """Write a model, given by its folder or Hub id, as a folder that tags without torch.

    `data` has gold tags, and `options` are those of `read` for it. It calibrates `int8`, and the
    model is scored on it before and after. The result is the facts that the model card shows.
    """
    if not all(map(find_spec, ["torch", "onnxscript", "openvino"])):
        raise ModelError('Exporting needs an extra. In a clone, run: pip install ".[export]"')
    from neuraltag.card import write_card
    from neuraltag.exporting.writing import write_checked
    from neuraltag.inference import make_tagger
    from neuraltag.staging import staging

    output = Path(output).expanduser()
    if output.resolve() == Path(model).expanduser().resolve():
        raise ConfigError(f"{output} is the model itself, which would be lost. Name a new folder.")
    with staging(output, overwrite) as folder:
        network, manifest = open_model(model)
        source = make_tagger(network, manifest, precision="float32")
        gold = None if data is None else _gold(data, source, options)
        facts = write_checked(network, source, folder, int8, gold)
        manifest = manifest.model_copy(update={"export": facts})
        write_card(manifest, folder, _needs_function(source))
        manifest.write(folder)
    return facts


def _needs_function(tagger: Tagger) -> bool:
    return getattr(tagger.featurizer, "names", None) is not None


def _gold(data: File | Iterable[Sentence], source: Tagger, options: Any) -> list[Sentence]:
    if _needs_function(source):
        raise ConfigError("A model cannot be scored without its feature function. Leave out data.")
    checked = reading_options(options, source)
    written = read_gold(data, checked, split=None)
    gold = survey(written, checked.unknown_tag, checked.scheme).sentences
    source.tagset.check_comparable(gold)
    return gold
