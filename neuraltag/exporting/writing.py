"""The graphs of an exported folder: first in float32, and then in 8 bits if that loses little."""

import logging
from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import Any

import onnx_ir as ir

from neuraltag.errors import ModelError
from neuraltag.exported.folder import READER, SCORER, open_exported, save_beside_graphs
from neuraltag.exported.graph import Graph
from neuraltag.exporting.checking import EXAMPLE, check_same, made_up, sample
from neuraltag.exporting.judging import Judge
from neuraltag.exporting.quantising import calibrate, choose, quantise
from neuraltag.exporting.tracing import trace
from neuraltag.features.base import Featurizer
from neuraltag.model import Model
from neuraltag.sentence import Sentence
from neuraltag.tagger import Tagger

Graphs = dict[str, ir.Model]  # by file name
Facts = dict[str, Any]

TOLERANCES = [0.06, 0.04, 0.02]  # for the error of one product, each tried if the last loses much
CALIBRATION_PIECES = 2048

logger = logging.getLogger(__name__)


def write_checked(
    model: Model, source: Tagger, folder: Path, int8: bool, gold: list[Sentence] | None
) -> Facts:
    """Write all but the manifest and the card, or raise a ModelError."""
    logger.info("Writing the model as ONNX")
    graphs = trace(model, made_up(source.featurizer, EXAMPLE))
    exact = _write(graphs, source, folder)
    facts: Facts = {"precision": "float32", "largest_change_in_a_score": check_same(source, exact)}
    if not int8:
        return facts | (Judge(source, gold).compare(exact).facts if gold else {})

    judge = Judge(exact, gold)
    for rounded, shares in _quantised(graphs, folder, source.featurizer, gold or sample("train")):
        verdict = judge.compare(_write(rounded, source, folder))
        if not verdict.complaint:
            return {"precision": "int8"} | shares | verdict.facts
        logger.info("In int8, %s", verdict.complaint)
    remedy = "" if gold else ", or give --data with text like the model's own"
    raise ModelError(f"In int8, {verdict.complaint}, so nothing was written. Drop --int8{remedy}.")


def _write(graphs: Graphs, source: Tagger, folder: Path) -> Tagger:
    """The Tagger is read back, so that what is checked is what was written."""
    for path in folder.iterdir():
        path.unlink()
    for name, graph in graphs.items():
        ir.save(graph, folder / name, external_data=f"{name}.data")  # ONNX alone holds only 2 GB
    save_beside_graphs(source, folder)
    try:
        return open_exported(source.manifest, folder, "cpu")
    except ModelError as error:
        raise ModelError("OpenVINO cannot read this network. Use the model as it is.") from error


def _quantised(
    graphs: Graphs, folder: Path, featurizer: Featurizer, sentences: list[Sentence]
) -> Iterator[tuple[Graphs, Facts]]:
    """Ever more careful versions of the float32 graphs, which the folder holds at first."""
    if READER not in graphs:  # OpenVINO has no quicker LSTM, so only the embeddings shrink
        yield {SCORER: quantise(graphs[SCORER], {})}, {}
        return
    logger.info("Calibrating")
    inputs = featurizer(_drawn(sentences, featurizer))
    ways = calibrate(graphs[READER], Graph.read(folder / READER), inputs)
    for tolerance in TOLERANCES:
        chosen = choose(ways, tolerance)
        facts = {"activations_in_int8": f"{len(chosen)} of {len(ways)}"}
        yield graphs | {READER: quantise(graphs[READER], chosen)}, facts


def _drawn(sentences: list[Sentence], featurizer: Featurizer) -> list[Sentence]:
    """Sentences from all over the data, just enough to calibrate on."""
    live = [sentence for sentence in sentences if sentence.words]
    drawn = Random(0).sample(live, min(len(live), CALIBRATION_PIECES))
    drawn = [replace(sentence, words=sentence.words[:512], tags=[]) for sentence in drawn]
    return drawn[: 1 + bisect([*accumulate(featurizer.sizes(drawn))], CALIBRATION_PIECES)]
