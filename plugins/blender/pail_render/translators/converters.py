"""Nodes that work on numbers and vectors."""
from typing import Any

import numpy as np

from ..graph import COLOR, FLOAT, VECTOR, Node, Outputs, Value, translator

CURVE_SPANS = 256  # as in Cycles


def clamped(node: Node, value: Value, clamps: bool) -> Value:
    return node.call(value.kind, "clamp", value, 0, 1) if clamps else value


def components(node: Node, triple: Value) -> Outputs:
    """Gives each of the node's three outputs one component of `triple`."""
    return {output.identifier: node.let(FLOAT, f"{triple}[{index}]")
            for index, output in enumerate(node.blender.outputs)}


@translator("MATH", library="math")
def math(node: Node) -> Outputs:
    result = node.call(FLOAT, "node_math", node.blender.operation.lower(), *(node.number(i, 0) for i in range(3)))
    return {"Value": clamped(node, result, node.blender.use_clamp)}


@translator("CLAMP", library="math")
def clamp(node: Node) -> Outputs:
    return {"Result": node.call(FLOAT, "node_clamp", node.blender.clamp_type.lower(), *map(node.number, range(3)))}


@translator("MAP_RANGE", library="math")
def map_range(node: Node) -> Outputs:
    kind = FLOAT if node.blender.data_type == "FLOAT" else VECTOR
    result = node.call(kind, "node_map_range", node.blender.interpolation_type.lower(), node.blender.clamp,
                       *(node.input(index, kind, 0) for index in range(6)))
    return {"Result": result, "Vector": result}


@translator("VECT_MATH", library="vector")
def vector_math(node: Node) -> Outputs:
    operation = node.blender.operation.lower()
    a, b, c = (node.vector(name, 0) for name in ("Vector", "Vector_001", "Vector_002"))
    return {"Vector": lambda: node.call(VECTOR, "node_vector_math", operation, a, b, c, node.number("Scale", 1)),
            "Value": lambda: node.call(FLOAT, "node_vector_measure", operation, a, b)}


@translator("MAPPING", library="vector")
def mapping(node: Node) -> Outputs:
    return {"Vector": node.call(VECTOR, "node_mapping", node.blender.vector_type.lower(),
                                *(node.vector(name, 0) for name in ("Vector", "Location", "Rotation", "Scale")))}


@translator("VECTOR_ROTATE", library="vector")
def vector_rotate(node: Node) -> Outputs:
    return {"Vector": node.call(VECTOR, "node_vector_rotate", node.blender.rotation_type.lower(), node.blender.invert,
                                node.vector("Vector"), node.vector("Center"), node.vector("Axis", 0),
                                node.number("Angle", 0), node.vector("Rotation", 0))}


@translator("NORMAL")
def normal(node: Node) -> Outputs:
    direction = node.call(VECTOR, "normalize", node.parameter(VECTOR, node.blender.outputs[0].default_value))
    return {"Normal": direction, "Dot": lambda: node.let(FLOAT, f"{direction} . normalize({node.vector(0)})")}


@translator("SEPXYZ")
def separate_xyz(node: Node) -> Outputs:
    return components(node, node.vector(0))


@translator("COMBXYZ")
def combine_xyz(node: Node) -> Outputs:
    return {"Vector": node.call(VECTOR, "vector", *map(node.number, range(3)))}


def through_curves(node: Node, inputs: list[Value], master: Any = None) -> list[Value]:
    """Each input goes through the `master` curve, and then through its own."""
    curves = node.blender.mapping
    curves.initialize()
    first = min(curve.points[0].location.x for curve in curves.curves)
    last = max(curve.points[-1].location.x for curve in curves.curves)
    places = [curves.evaluate(master, x) if master else x for x in np.linspace(first, last, CURVE_SPANS + 1)]
    ends = node.parameter(FLOAT, first), node.parameter(FLOAT, last)
    return [node.call(FLOAT, "node_curve", value, *ends, curves.extend == "EXTRAPOLATED",
                      node.table(FLOAT, [curves.evaluate(curve, x) for x in places]))
            for value, curve in zip(inputs, curves.curves)]


@translator("CURVE_FLOAT", library="math")
def float_curve(node: Node) -> Outputs:
    value = node.number(1)
    return {"Value": node.call(FLOAT, "mix", value, *through_curves(node, [value]), node.number(0))}


@translator("CURVE_RGB", "CURVE_VEC", library="math")
def triple_curves(node: Node) -> Outputs:
    kind, master = (COLOR, node.blender.mapping.curves[3]) if node.blender.type == "CURVE_RGB" else (VECTOR, None)
    triple = node.input(1, kind)
    curved = node.call(kind, kind, *through_curves(node, [node.let(FLOAT, f"{triple}[{i}]") for i in range(3)], master))
    return {node.blender.outputs[0].identifier: node.call(kind, "mix", triple, curved, node.number(0))}
