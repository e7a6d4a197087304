"""Rewriting a float32 graph to hold its weights, and to multiply, in 8 bits."""

from collections import defaultdict
from typing import Any

import numpy as np
import onnx_ir as ir
from onnx_ir.passes.common import NameFixPass, RemoveUnusedNodesPass

from neuraltag.chain.scores import Array
from neuraltag.exported.graph import Graph
from neuraltag.exported.windowed import read_windows
from neuraltag.exporting.rounding import TINY, Rounding, round_rows, roundings
from neuraltag.features.base import Inputs

Ways = dict[str, list[tuple[Rounding, float]]]  # by the name of an activation


def calibrate(model: ir.Model, reader: Graph, inputs: Inputs) -> Ways:
    """The ways to round each activation that meets weights, from its values in one batch."""
    products = _products(model)
    lengths = inputs["attention_mask"].sum(1).tolist()  # padding must not count
    seen = [outputs for _, outputs in read_windows(reader.showing(list(products)), inputs, lengths)]
    ways = {}
    for (name, nodes), parts in zip(products.items(), zip(*seen, strict=True), strict=True):
        activations = np.concatenate([part.reshape(-1, part.shape[-1]) for part in parts])
        ways[name] = roundings(activations, np.hstack([_array(node.inputs[1]) for node in nodes]))
    return ways


def choose(ways: Ways, tolerance: float) -> dict[str, Rounding]:
    """The quickest way whose error is tolerable. An activation with none stays in float32."""
    good = {name: [way for way, error in own if error <= tolerance] for name, own in ways.items()}
    return {name: own[0] for name, own in good.items() if own}


def quantise(model: ir.Model, chosen: dict[str, Rounding]) -> ir.Model:
    """A copy with those products in 8 bits, and with its embeddings stored so."""
    model = model.clone()
    for name, nodes in _products(model).items():
        if name in chosen:
            _multiply_in_8_bits(nodes, chosen[name])
    for node in list(model.graph):
        if node.op_type == "Gather" and _is_matrix(node.inputs[0]):
            _store_in_8_bits(node)
    RemoveUnusedNodesPass()(model)
    return NameFixPass()(model).model


def _products(model: ir.Model) -> dict[str, list[ir.Node]]:
    """The products of an activation and weights, by the activation's name."""
    found: dict[Any, list[ir.Node]] = defaultdict(list)
    for node in model.graph:
        if node.op_type == "MatMul" and node.inputs[0] and _is_matrix(node.inputs[1]):
            found[node.inputs[0].name].append(node)
    return found


def _multiply_in_8_bits(products: list[ir.Node], rounding: Rounding) -> None:
    """Rounding and at once restoring each side is ONNX's way to ask for an integer product."""
    add = _Inserter(products[0])
    centred = add("Sub", products[0].inputs[0], rounding.centre)
    scaled = add("Mul", centred, 1 / rounding.spread)
    if rounding.by_piece:
        high, low = (add(end, scaled, np.array([-1])) for end in ("ReduceMax", "ReduceMin"))
        largest = add("Max", high, add("Neg", low), np.float32(TINY))  # Abs would copy them all
        unit = add("Mul", largest, np.float32(1 / 127))
        scaled = add("Div", scaled, unit)
    grid = np.float32(1), np.uint8(rounding.zero)
    rounded = add("DequantizeLinear", add("QuantizeLinear", scaled, *grid), *grid)
    for node in products:
        add, weights = _Inserter(node), _array(node.inputs[1])
        restored = add("DequantizeLinear", *rounding.round_weights(weights), axis=1)
        product = add("MatMul", rounded, restored)
        if rounding.by_piece:
            product = add("Mul", product, unit)
        result = add("Add", product, rounding.centre @ weights)
        node.outputs[0].replace_all_uses_with(result, replace_graph_outputs=True)


def _store_in_8_bits(lookup: ir.Node) -> None:
    add, (codes, steps) = _Inserter(lookup), round_rows(_array(lookup.inputs[0]))
    lookup.replace_input_with(0, add("Mul", add("Cast", codes, to=ir.DataType.FLOAT), steps))


class _Inserter:
    """Adds nodes before a given one. An input that is an array becomes a constant."""

    def __init__(self, place: ir.Node) -> None:
        assert place.graph is not None
        self._place, self._graph = place, place.graph

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> ir.Value:
        values = [given if isinstance(given, ir.Value) else self._hold(given) for given in inputs]
        node = ir.node(operator, values, attributes)
        self._place.prepend(node)
        return node.outputs[0]

    def _hold(self, array: Array) -> ir.Value:
        name = f"rounded_{len(self._graph.initializers)}"
        value = ir.val(name, const_value=ir.tensor(np.asarray(array), name=name))
        self._graph.register_initializer(value)
        return value


def _is_matrix(value: ir.Value | None) -> bool:
    tensor = value.const_value if value else None
    return tensor is not None and tensor.dtype == ir.DataType.FLOAT and len(tensor.shape) == 2


def _array(value: Any) -> Array:
    array: Array = value.const_value.numpy()
    return array
