"""Bump, normal maps and displacement."""
import bpy

from ..graph import FLOAT, VECTOR, Node, Outputs, Value, translator
from ..graph.sites import Primvar


def map_axes(node: Node, layer: str) -> list[Value]:
    """The directions in which a UV map's u and v grow, and the normal on the front of the surface."""
    node.source.include("normals")
    baked = [node.site.primvar(Primvar(meaning, layer)) for meaning in ("tangent", "bitangent", "upright")]
    return node.call_with_outputs((VECTOR,) * 3, "node_map_axes", *baked, node.site["outward"], node.site.uv(layer))


def space_of(node: Node) -> str:
    return "world" if node.blender.space.endswith("WORLD") else node.site.object_space


@translator("BUMP", library="normals")
def bump(node: Node) -> Outputs:
    depth = node.let(FLOAT, f"{'-' if node.blender.invert else ''}{node.number('Distance')}")
    return {"Normal": node.call(VECTOR, "node_bump", node.vector("Normal", node.normal), node.number("Height"), depth,
                                node.number("Strength"))}


@translator("BEVEL")
def bevel(node: Node) -> Outputs:
    node.warn("leaves edges sharp")
    return {"Normal": node.vector("Normal", node.normal)}


@translator("NORMAL_MAP", library="normals")
def normal_map(node: Node) -> Outputs:
    space, inputs = node.blender.space, (node.color("Color"), node.number("Strength"))
    if space == "TANGENT":
        outward = node.call(VECTOR, "node_tangent_normal_map", *inputs, bpy.app.version >= (4, 0, 0),
                            *map_axes(node, node.blender.uv_map))
    else:
        outward = node.call(VECTOR, "node_normal_map", *inputs, space_of(node),
                            -1 if space.startswith("BLENDER") else 1, node.site["outward"])
    return {"Normal": node.let(VECTOR, f"{outward} * (1 - 2 * {node.site['backfacing']})")}


@translator("DISPLACEMENT", library="normals")
def displacement(node: Node) -> Outputs:
    return {"Displacement": node.call(VECTOR, "node_displacement", node.number("Height"), node.number("Midlevel"),
                                      node.number("Scale"), node.vector("Normal", node.normal), space_of(node))}


@translator("VECTOR_DISPLACEMENT", library="normals")
def vector_displacement(node: Node) -> Outputs:
    inputs = node.color("Vector"), node.number("Midlevel"), node.number("Scale"), space_of(node)
    if node.blender.space == "TANGENT":
        return {"Displacement": node.call(VECTOR, "node_tangent_displacement", *inputs, *map_axes(node, ""))}
    return {"Displacement": node.call(VECTOR, "node_vector_displacement", *inputs)}
