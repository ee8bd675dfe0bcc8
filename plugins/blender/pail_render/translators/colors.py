"""Nodes that make, change and mix colours."""
import colorsys
from typing import Any

import numpy as np

from ..graph import COLOR, FLOAT, VECTOR, Node, Outputs, translator
from .converters import clamped, components

RAMP_SPANS = 256  # of the table by which Cycles reads a ramp


@translator("MIX_RGB", library="color")
def mix_rgb(node: Node) -> Outputs:
    mixed = node.call(COLOR, "node_blend", node.blender.blend_type.lower(), clamped(node, node.number(0), True),
                      node.color(1), node.color(2))
    return {"Color": clamped(node, mixed, node.blender.use_clamp)}


@translator("MIX", library="color")
def mix(node: Node) -> Outputs:
    settings = node.blender
    factor = clamped(node, node.input(0, VECTOR if node.has("Factor_Vector") else FLOAT), settings.clamp_factor)
    if settings.data_type == "RGBA":
        mixed = node.call(COLOR, "node_blend", settings.blend_type.lower(), factor, node.color(1), node.color(2))
        return {"Result": clamped(node, mixed, settings.clamp_result)}
    kind = FLOAT if settings.data_type == "FLOAT" else VECTOR
    return {"Result": node.call(kind, "mix", node.input(1, kind), node.input(2, kind), factor)}


@translator("HUE_SAT", library="color")
def hue_saturation(node: Node) -> Outputs:
    return {"Color": node.call(COLOR, "node_hue_saturation", *map(node.number, range(4)), node.color(4))}


@translator("BRIGHTCONTRAST", library="color")
def bright_contrast(node: Node) -> Outputs:
    return {"Color": node.call(COLOR, "node_bright_contrast", node.color(0), node.number(1), node.number(2))}


@translator("GAMMA", library="color")
def gamma(node: Node) -> Outputs:
    return {"Color": node.call(COLOR, "node_gamma", node.color(0), node.number(1))}


@translator("INVERT", library="color")
def invert(node: Node) -> Outputs:
    return {"Color": node.call(COLOR, "node_invert", node.number(0), node.color(1))}


@translator("RGBTOBW")
def rgb_to_bw(node: Node) -> Outputs:
    return {"Val": node.call(FLOAT, "node_luminance", node.color(0))}


@translator("BLACKBODY", "WAVELENGTH", library="color")
def spectrum(node: Node) -> Outputs:
    return {"Color": node.call(COLOR, f"node_{node.blender.type.lower()}", node.number(0))}


def color_model(node: Node) -> str:
    """Older nodes have it in their type."""
    return getattr(node.blender, "mode", node.blender.type[-3:]).lower()


@translator("SEPARATE_COLOR", "SEPRGB", "SEPHSV", library="color")
def separate_color(node: Node) -> Outputs:
    return components(node, node.call(COLOR, "node_separate_color", color_model(node), node.color(0)))


@translator("COMBINE_COLOR", "COMBRGB", "COMBHSV", library="color")
def combine_color(node: Node) -> Outputs:
    parts = node.call(COLOR, "color", *map(node.number, range(3)))
    return {node.blender.outputs[0].identifier: node.call(COLOR, "node_combine_color", color_model(node), parts)}


def hue_step(step: float, way: str) -> float:
    """From one stop's hue to the next, which is `step` greater, by the chosen way round."""
    other_way = step - 1 if step > 0 else step + 1
    turns = {"NEAR": abs(step) > 0.5, "FAR": abs(step) < 0.5, "CW": step < 0, "CCW": step > 0}[way]
    return other_way if turns else step


def stop_channels(ramp: Any) -> np.ndarray:
    """Three rows in the ramp's own colour model. Hues go on past 0 and 1, so that they can be blended as numbers."""
    colors = [stop.color[:3] for stop in ramp.elements]
    if ramp.color_mode == "RGB":
        return np.transpose(colors)
    if ramp.color_mode == "HSV":
        channels = np.transpose([colorsys.rgb_to_hsv(*color) for color in colors])
    else:
        channels = np.transpose([colorsys.rgb_to_hls(*np.clip(color, 0, 1)) for color in colors])[[0, 2, 1]]
    steps = [hue_step(step, ramp.hue_interpolation) for step in np.diff(channels[0])]
    channels[0] = np.cumsum([channels[0, 0], *steps])
    return channels


def stop_positions(ramp: Any, interpolation: str) -> np.ndarray:
    """Cycles's table moves a step to its next entry, and makes an edge at least one span wide."""
    places = np.array([stop.position for stop in ramp.elements]) * RAMP_SPANS
    if interpolation == "constant":
        return np.ceil(places) / RAMP_SPANS
    for index in np.flatnonzero(np.diff(places) < 1):
        end = max(np.ceil(places[index:index + 2].mean()), 1)
        places[index:index + 2] = end - 1, end
    return np.maximum.accumulate(places) / RAMP_SPANS


@translator("VALTORGB", library="color")
def color_ramp(node: Node) -> Outputs:
    ramp = node.blender.color_ramp
    interpolation = ramp.interpolation.lower() if ramp.color_mode == "RGB" else "linear"
    where = interpolation, node.number(0), node.table(FLOAT, stop_positions(ramp, interpolation))

    def color() -> Any:
        blended = node.call(COLOR, "node_color_ramp", *where, *(node.table(FLOAT, row) for row in stop_channels(ramp)))
        return node.call(COLOR, "ctransform", ramp.color_mode.lower(), "rgb", blended)

    return {"Color": color,
            "Alpha": lambda: node.call(FLOAT, "node_ramp", *where,
                                       node.table(FLOAT, [stop.color[3] for stop in ramp.elements]))}
