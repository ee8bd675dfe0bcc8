"""Blender's lights as Pail's built-in ones, as bright as Cycles makes them.

A RenderMan light of intensity 1 makes a white matte surface 1, which takes an irradiance of pi."""
import math
from dataclasses import dataclass
from typing import Any, Callable

import bpy
from mathutils import Matrix

from . import nodes, rib
from .profiles import Profiles

# Blender 4.0 corrected the axial intensity of one watt from an area, and turned spots from discs into balls.
AREA_INTENSITY = 1 / math.pi if bpy.app.version >= (4, 0, 0) else 1 / 4
SPOT_COSINE_POWER = 0 if bpy.app.version >= (4, 0, 0) else 1


@dataclass(frozen=True)
class Light:
    """Plain values, so that the live link can keep and compare them."""

    name: str
    shader: str
    parameters: rib.Parameters
    space: tuple[float, ...] = ()  # to the world; places are in the world where this is empty

    def write(self, out: rib.Writer, handle: str) -> None:
        out.request("Attribute", "identifier", parameters={"name": self.name})
        with out.block("Transform"):
            if self.space:
                out.request("ConcatTransform", self.space)
            out.request("LightSource", self.shader, handle, parameters=self.parameters)


def shines(source: Any) -> bool:
    """A portal only tells Cycles where to look for the world's light."""
    return source.type == "LIGHT" and not (
        source.data.type == "AREA" and getattr(getattr(source.data, "cycles", None), "is_portal", False))


def emission(light: Any, reader: nodes.Reader, profiles: Profiles) -> dict[str, Any]:
    """The colour, with what the light's nodes do to it, and the IES profile if they have one."""
    color = nodes.constant(light.color)
    if getattr(light, "use_temperature", False):  # from Blender 4.5
        color = color.times(nodes.constant(light.temperature_color))
    output = nodes.output_node(light)
    node = output and nodes.source_node(output.inputs["Surface"])
    if not node or node.type != "EMISSION":
        if node:
            reader.reject(node)
        return {"lightcolor": color.color}
    color = color.times(reader.plain(node.inputs["Color"]))
    ies = nodes.source_node(node.inputs["Strength"])
    if ies and ies.type == "TEX_IES" and light.type in ("POINT", "SPOT") and (profile := profiles.get(ies, reader)):
        strength = profile.peak * reader.plain(ies.inputs["Strength"]).number
        return {"lightcolor": color.times(nodes.constant(strength)).color, "profile": profile.path}
    return {"lightcolor": color.times(reader.plain(node.inputs["Strength"])).color}


def profile_space(matrix: Any) -> tuple[float, ...]:
    """Pail's profiles point along +z, with horizontal angles from +y. Blender's use -z and -y."""
    return tuple(rib.matrix(matrix.normalized() @ Matrix.Diagonal((1, -1, -1, 1))).ravel().tolist())


def cone(light: Any) -> dict[str, float]:
    """Blender's blend is a share of the cosine's range."""
    outer = light.spot_size / 2
    inner = math.acos(math.cos(outer) + (1 - math.cos(outer)) * light.spot_blend)
    return {"coneangle": outer, "conedeltaangle": outer - inner, "beamdistribution": SPOT_COSINE_POWER}


def area_light(light: Any, matrix: Any, watts: float) -> tuple[str, dict[str, Any]]:
    shader, fill = ("disc", math.pi / 4) if light.shape in ("DISK", "ELLIPSE") else ("rectangle", 1)
    height = light.size_y if light.shape in ("RECTANGLE", "ELLIPSE") else light.size
    width = max(light.size * matrix.col[0].xyz.length, 1e-4)
    height = max(height * matrix.col[1].xyz.length, 1e-4)
    return shader, {"intensity": watts * AREA_INTENSITY / (fill * width * height), "width": width, "height": height,
                    "spread": light.spread, "up": matrix.col[1].xyz.normalized()[:]}


def report_untranslated(source: Any, matrix: Any, reader: nodes.Reader) -> None:
    light = source.data
    if not (source.visible_diffuse and source.visible_glossy):
        reader.warn("its ray visibility is not translated")
    scales = [axis.length for axis in matrix.to_3x3().col]
    if light.type == "SPOT" and max(scales) > 1.001 * min(scales):
        reader.warn("its scale does not stretch the cone")
    if not getattr(light, "normalize", True):  # from Blender 4.5
        reader.warn("its power is taken as normalised")


def translate(instance: Any, profiles: Profiles, warn: Callable[[str], None]) -> Light:
    name, light, matrix = instance.object.name, instance.object.data, instance.matrix_world
    reader = nodes.Reader(f'Light "{name}"', warn)
    report_untranslated(instance.object, matrix, reader)
    energy = light.energy * 2 ** getattr(light, "exposure", 0)
    shadows = light.use_shadow and getattr(getattr(light, "cycles", None), "cast_shadow", True)
    parameters = {**emission(light, reader, profiles), "shadows": int(shadows),
                  "lightgroup": instance.object.lightgroup}
    space = profile_space(matrix) if "profile" in parameters else ()
    if not space:
        parameters["from"] = matrix.translation[:]
        if light.type != "POINT":
            parameters["to"] = (matrix.translation - matrix.col[2].xyz.normalized())[:]
    if light.type == "SUN":
        return Light(name, "sun", {"intensity": energy / math.pi, "angle": light.angle, **parameters})
    if light.type == "AREA":
        shader, shape = area_light(light, matrix, energy)
        return Light(name, shader, shape | parameters)
    parameters = {"intensity": energy / (4 * math.pi ** 2), "radius": light.shadow_soft_size, **parameters}
    if light.type == "SPOT":
        return Light(name, "spot", parameters | cone(light), space)
    return Light(name, "bulb", parameters, space)
