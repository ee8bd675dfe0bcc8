"""Procedural textures. Inputs that an older Blender lacks get the values that it had built in."""
from typing import Callable

import bpy

from ..graph import COLOR, FLOAT, VECTOR, Node, Outputs, Value, translator
from .converters import clamped

BLENDER_3 = bpy.app.version < (4, 0, 0)


def coordinates(node: Node, default: Callable[[], Value] | None = None) -> Value:
    """A texture's Vector input, after the mapping in the node's own properties."""
    place, own = node.vector("Vector", default or node.generated), node.blender.texture_mapping
    axes = own.mapping_x, own.mapping_y, own.mapping_z
    if axes != ("X", "Y", "Z"):
        parts = ("0" if axis == "NONE" else f"{place}[{'XYZ'.index(axis)}]" for axis in axes)
        place = node.let(VECTOR, f"vector({', '.join(parts)})")
    if any(own.translation) or any(own.rotation) or own.scale[:] != (1, 1, 1):
        node.source.include("vector")
        place = node.call(VECTOR, "node_mapping", own.vector_type.lower(), place,
                          *(node.parameter(VECTOR, part) for part in (own.translation, own.rotation, own.scale)))
    return place


def place_in(node: Node, dimensions: int) -> tuple[Value, Value]:
    return coordinates(node) if dimensions > 1 else node.let(VECTOR, "0"), node.number("W", 0)


def roughness(node: Node, name: str) -> Value:
    return clamped(node, node.number(name), BLENDER_3)


def choose_noise_period(node: Node) -> None:
    if bpy.app.version < (4, 1, 0):
        node.let(FLOAT, "node_noise_period = 0")


@translator("TEX_NOISE", library="noise")
def noise(node: Node) -> Outputs:
    settings, dimensions = node.blender, int(node.blender.noise_dimensions[0])
    choose_noise_period(node)
    value, color = node.call_with_outputs(
        (FLOAT, COLOR), "node_noise", getattr(settings, "noise_type", "FBM").lower(), dimensions,
        getattr(settings, "normalize", True), *place_in(node, dimensions), node.number("Scale"), node.number("Detail"),
        roughness(node, "Roughness"), node.number("Lacunarity", 2), node.number("Offset", 0), node.number("Gain", 0),
        node.number("Distortion"))
    return {"Fac": value, "Color": color}


@translator("TEX_MUSGRAVE", library="noise")
def musgrave(node: Node) -> Outputs:
    dimensions = int(node.blender.musgrave_dimensions[0])
    choose_noise_period(node)
    names = "Scale", "Detail", "Dimension", "Lacunarity", "Offset", "Gain"
    return {"Fac": node.call(FLOAT, "node_musgrave", node.blender.musgrave_type.lower(), dimensions,
                             *place_in(node, dimensions), *(node.number(name, 0) for name in names))}


@translator("TEX_WHITE_NOISE", library="noise")
def white_noise(node: Node) -> Outputs:
    arguments = int(node.blender.noise_dimensions[0]), node.vector("Vector", 0), node.number("W", 0)
    return {"Value": lambda: node.call(FLOAT, "node_white_noise", *arguments),
            "Color": lambda: node.call(COLOR, "node_white_noise_color", *arguments)}


@translator("TEX_VORONOI", library="voronoi")
def voronoi(node: Node) -> Outputs:
    settings, dimensions = node.blender, int(node.blender.voronoi_dimensions[0])
    names = "Scale", "Detail", "Roughness", "Lacunarity", "Smoothness", "Exponent", "Randomness"
    value, color, site, site_w = node.call_with_outputs(
        (FLOAT, COLOR, VECTOR, FLOAT), "node_voronoi", settings.feature.lower(),
        settings.distance.lower() if dimensions > 1 else "euclidean", dimensions, getattr(settings, "normalize", False),
        *place_in(node, dimensions), *(node.number(name, 0) for name in names))
    return {"Distance": value, "Radius": value, "Color": color, "Position": site, "W": site_w}


@translator("TEX_GABOR", library="gabor")
def gabor(node: Node) -> Outputs:
    found = node.call_with_outputs(
        (FLOAT,) * 3, "node_gabor", int(node.blender.gabor_type[0]), coordinates(node), node.number("Scale"),
        node.number("Frequency"), node.number("Anisotropy"), node.number("Orientation 2D", 0),
        node.vector("Orientation 3D", 0))
    return dict(zip(("Value", "Phase", "Intensity"), found))


@translator("TEX_WAVE", library="patterns")
def wave(node: Node) -> Outputs:
    settings = node.blender
    direction = settings.bands_direction if settings.wave_type == "BANDS" else settings.rings_direction
    choose_noise_period(node)
    value = node.call(FLOAT, "node_wave", settings.wave_type.lower(), direction.lower(), settings.wave_profile.lower(),
                      coordinates(node), *map(node.number, ("Scale", "Distortion", "Detail", "Detail Scale")),
                      roughness(node, "Detail Roughness"), node.number("Phase Offset"))
    return {"Fac": value, "Color": node.source.convert(value, COLOR)}


@translator("TEX_GRADIENT", library="patterns")
def gradient(node: Node) -> Outputs:
    value = node.call(FLOAT, "node_gradient", node.blender.gradient_type.lower(), coordinates(node))
    return {"Fac": value, "Color": node.source.convert(value, COLOR)}


@translator("TEX_CHECKER", library="patterns")
def checker(node: Node) -> Outputs:
    value = node.call(FLOAT, "node_checker", coordinates(node), node.number("Scale"))
    return {"Fac": value, "Color": lambda: node.call(COLOR, "mix", node.color("Color2"), node.color("Color1"), value)}


@translator("TEX_BRICK", library="patterns")
def brick(node: Node) -> Outputs:
    settings = node.blender
    inputs = map(node.number, ("Scale", "Mortar Size", "Mortar Smooth", "Bias", "Brick Width", "Row Height"))
    bond = settings.offset, settings.offset_frequency, settings.squash, settings.squash_frequency
    mortar, shade = node.call_with_outputs((FLOAT, FLOAT), "node_brick", coordinates(node), *inputs,
                                           *(node.parameter(FLOAT, number) for number in bond))

    def color() -> Value:
        fired = node.call(COLOR, "mix", node.color("Color1"), node.color("Color2"), shade)
        return node.call(COLOR, "mix", fired, node.color("Mortar"), mortar)

    return {"Fac": mortar, "Color": color}


@translator("TEX_MAGIC", library="patterns")
def magic(node: Node) -> Outputs:
    color = node.call(COLOR, "node_magic", coordinates(node), node.blender.turbulence_depth, node.number("Scale"),
                      node.number("Distortion"))
    return {"Color": color, "Fac": node.call(FLOAT, "node_average", color)}
