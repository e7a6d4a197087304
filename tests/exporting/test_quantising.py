import os
import subprocess
import sys

import numpy as np
import onnx_ir as ir
import pytest

from neuraltag.exported.graph import Graph
from neuraltag.exporting.checking import sample
from neuraltag.exporting.quantising import choose, quantise
from neuraltag.exporting.rounding import roundings
from tests.examples import SENTENCES

RANDOM = np.random.default_rng(0)
WEIGHTS = RANDOM.normal(size=(128, 64)).astype(np.float32)
PLAIN = RANDOM.normal(size=(1000, 128)).astype(np.float32)
RUN = """
import pathlib, sys, numpy
from neuraltag.exported.graph import Graph
path = pathlib.Path(sys.argv[1])
numpy.save(path / "y.npy", Graph.read(path / "g.onnx")({"x": numpy.load(path / "x.npy")}))
"""


def save_product(weights, rounding, path):
    x = ir.val("x", ir.DataType.FLOAT, ["rows", "pieces", len(weights)])
    w = ir.val("w", const_value=ir.tensor(weights, name="w"))
    node = ir.node("MatMul", [x, w])
    graph = ir.Graph([x], node.outputs, nodes=[node], initializers=[w], opset_imports={"": 20})
    ir.save(quantise(ir.Model(graph, ir_version=10), {"x": rounding}), path)


def error(found, wanted):
    return np.median(np.linalg.norm(found - wanted, axis=-1) / np.linalg.norm(wanted, axis=-1))


@pytest.mark.parametrize(
    ("outliers", "by_piece"),
    [(np.s_[:0], False), (np.s_[:, 3:5], False), (np.s_[::50], True)],
    ids=["none", "channels", "pieces"],
)
def test_outliers_are_met_by_the_quickest_rounding_that_is_accurate(tmp_path, outliers, by_piece):
    activations = PLAIN.copy()
    activations[outliers] *= 200
    [rounding] = choose({"x": roundings(activations, WEIGHTS)}, 0.06).values()
    assert rounding.by_piece == by_piece
    save_product(WEIGHTS, rounding, tmp_path / "g.onnx")
    found = Graph.read(tmp_path / "g.onnx")({"x": activations[None]})
    assert 1e-3 < error(found[0], activations @ WEIGHTS) < 0.05


def test_a_product_that_no_rounding_suits_stays_in_float32():
    assert choose({"x": roundings(PLAIN, WEIGHTS)}, 0.001) == {}


def test_a_cpu_without_vnni_does_not_saturate(tmp_path):
    weights, activations = np.sign(WEIGHTS), np.sign(PLAIN)  # every code is at an end of its range
    save_product(weights, roundings(activations, weights)[0][0], tmp_path / "g.onnx")
    np.save(tmp_path / "x.npy", activations[None])
    older = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    subprocess.run([sys.executable, "-c", RUN, tmp_path], env=older, check=True)
    assert error(np.load(tmp_path / "y.npy")[0], activations @ weights) < 0.02


def test_int8_is_small_and_right_and_the_same_in_any_batch(exported):
    (exact, large), (tagger, small) = exported("roberta softmax"), exported("roberta softmax", True)
    assert tagger.manifest.export["activations_in_int8"] == "4 of 4"
    assert (
        3 * (small / "reader.onnx.data").stat().st_size
        < (large / "reader.onnx.data").stat().st_size
    )
    assert tagger.tag(SENTENCES) == exact.tag(SENTENCES)
    sentences = [s.words for s in sample("dev")[:30]] + [["Ann", "left"] * n for n in range(8, 28)]
    for words, in_batch in zip(sentences, tagger.marginals(sentences), strict=True):
        np.testing.assert_allclose(tagger.marginals([words])[0], in_batch, atol=1e-6)
