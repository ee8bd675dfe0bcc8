"""Blender's lights as Pail's built-in ones, as bright as Cycles makes them.

A RenderMan light of intensity 1 makes a white matte surface 1, which takes an irradiance of pi."""
import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Callable

import bpy
from mathutils import Matrix

from . import rib
from .files import Files
from .graph import FLOAT, Value
from .graph.closure import emission, factors
from .graph.compiler import Compiler, output_node
from .graph.sites import RAY_KINDS, Face, Lamp, LampMap, Profile
from .primvars import instance_random

# Blender 4.0 corrected the axial intensity of one watt from an area, and turned spots from discs into balls.
AREA_INTENSITY = 1 / math.pi if bpy.app.version >= (4, 0, 0) else 1 / 4
SPOT_COSINE_POWER = 0 if bpy.app.version >= (4, 0, 0) else 1


@dataclass(frozen=True)
class Light:
    """Plain values, so that they can be kept and compared."""

    name: str
    shader: str
    parameters: rib.Parameters
    space: tuple[float, ...] = ()  # to the world; places are in the world where this is empty

    def shadowed_by(self, subset: str) -> "Light":
        if subset == self.parameters.get("shadowsubset", ""):
            return self
        return replace(self, parameters={**self.parameters, "shadowsubset": subset})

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


def profile_space(matrix: Any) -> tuple[float, ...]:
    """Pail's profiles point along +z, with horizontal angles from +y. Blender's use -z and -y."""
    return tuple(rib.matrix(matrix.normalized() @ Matrix.Diagonal((1, -1, -1, 1))).ravel().tolist())


def cone(light: Any) -> dict[str, float]:
    """Blender's blend is a share of the cosine's range, and its radius blurs the cone too."""
    outer = light.spot_size / 2
    inner = math.acos(math.cos(outer) + (1 - math.cos(outer)) * light.spot_blend)
    return {"coneangle": outer, "conedeltaangle": outer - inner, "beamdistribution": SPOT_COSINE_POWER, "softedge": 1}


def area_light(light: Any, matrix: Any, watts: float) -> tuple[str, dict[str, Any]]:
    shader, fill = ("disc", math.pi / 4) if light.shape in ("DISK", "ELLIPSE") else ("rectangle", 1)
    height = light.size_y if light.shape in ("RECTANGLE", "ELLIPSE") else light.size
    width = max(light.size * matrix.col[0].xyz.length, 1e-4)
    height = max(height * matrix.col[1].xyz.length, 1e-4)
    return shader, {"intensity": watts * AREA_INTENSITY / (fill * width * height), "width": width, "height": height,
                    "spread": light.spread, "up": matrix.col[1].xyz.normalized()[:]}


def report_untranslated(source: Any, matrix: Any, warn: Callable[[str], None]) -> None:
    light = source.data
    scales = [axis.length for axis in matrix.to_3x3().col]
    if light.type == "SPOT" and max(scales) > 1.001 * min(scales):
        warn("its scale does not stretch the cone")
    if not getattr(light, "normalize", True):  # from Blender 4.5
        warn("its power is taken as normalised")


def hidden_from(kinds: Iterable[str]) -> dict[str, int]:
    """The parameters that hide a built-in light from these kinds of ray."""
    return {f"{kind}rays": 0 for kind in kinds}


def built_in(source: Any, matrix: Any) -> tuple[str, dict[str, Any]]:
    """The shader and its parameters for a light without nodes, less its place."""
    light = source.data
    energy = light.energy * 2 ** getattr(light, "exposure", 0)
    warmth = light.temperature_color if getattr(light, "use_temperature", False) else (1, 1, 1)  # from Blender 4.5
    shadows = light.use_shadow and getattr(getattr(light, "cycles", None), "cast_shadow", True)
    common = {"lightcolor": product(light.color, warmth), "shadows": int(shadows), "lightgroup": source.lightgroup,
              **hidden_from(kind for kind, setting in RAY_KINDS.items() if not getattr(source, setting))}
    if light.type == "SUN":
        return "sun", {"intensity": energy / math.pi, "angle": light.angle, **common}
    if light.type == "AREA":
        shader, shape = area_light(light, matrix, energy)
        return shader, shape | common
    ball = {"intensity": energy / (4 * math.pi ** 2), "radius": light.shadow_soft_size, **common}
    return ("spot", ball | cone(light)) if light.type == "SPOT" else ("bulb", ball)


def product(first: Any, second: Any) -> tuple[float, ...]:
    return tuple(max(a * b, 0) for a, b in zip(first, second))


def placed(name: str, shader: str, parameters: dict[str, Any], matrix: Any) -> Light:
    if parameters.get("profile"):
        return Light(name, shader, parameters, profile_space(matrix))
    aim = {} if shader == "bulb" else {"to": (matrix.translation - matrix.col[2].xyz.normalized())[:]}
    return Light(name, shader, {**parameters, "from": matrix.translation[:], **aim})


def own_shader(shape: str, parameters: dict[str, Any], compiler: Compiler, output: Any) -> str:
    """A light shader that runs the graph for each point that it lights."""
    source = compiler.source

    def number(name: str, otherwise: float = 0) -> Value:
        return source.parameter(FLOAT, parameters.get(name, otherwise), name)

    width, height, radius = number("width"), number("height"), number("radius")
    offset = f"(place[0] - 0.5) * {width}, (place[1] - 0.5) * {height}, 0"
    source.statements += [f'vector place = node_lamp_place("{shape}");', f'point source = point "shader" ({offset});']
    emitted = compiler.shade(output).emitted
    if shape in ("rectangle", "disc"):
        area = f"{width} * {height}{' * PI / 4' if shape == 'disc' else ''}"
        falloff = f"node_panel_light(source, {area}, {number('spread')})"
    else:
        falloff = (f"node_bulb_light(source, {radius}, {number('coneangle', 2 * math.pi)}, {number('conedeltaangle')}, "
                   f"{number('beamdistribution')})")
    source.declarations += ["float intensity = 1", "color lightcolor = 1", 'string lightgroup = ""',
                            'string shadowsubset = ""']
    for message, name in (("__nondiffuse", "diffuserays"), ("__nonspecular", "glossyrays")):
        source.declarations.append(f"output uniform float {message} = {1 - parameters.get(name, 1)}")
    source.arguments |= {name: parameters[name] for name in ("intensity", "lightcolor", "lightgroup")}
    source.statements.append(f"illuminate(source) Cl = intensity * lightcolor * {emitted} * {falloff} * "
                             f"node_lamp_shadow(source, {radius}, {number('shadows')}, shadowsubset);")
    return source.save("light", compiler.files.folder)


def part_falloff(site: LampMap, emitted: Value) -> tuple[Value, dict[str, float]]:
    """What is emitted less a Light Falloff that is its strength, and that falloff as a built-in light's parameters.
    There are none if anything else in the graph follows the distance."""
    if emitted.call[0] != "node_emission" or emitted.call[2].call[0] != "node_light_falloff":
        return emitted, {}
    _, color, falloff = emitted.call
    _, strength, smooth, reach, power = falloff.call
    if smooth.constant is None or not (site.source.is_read(reach, 1) and site.source.is_read(falloff, 1)):
        return emitted, {}
    site.used.remove("ray_length")
    return emission(site.source, color, strength).emitted, {"falloff": 2 - power, "smooth": smooth.constant}


def translate(instance: Any, files: Files, report: Callable[[str], None]) -> Light:
    """A built-in light is sampled best, and shows in mirrors. It serves where the graph comes to one colour, or to
    one map, apart from its falloff."""
    name, matrix = instance.object.name, instance.matrix_world

    def warn(message: str) -> None:
        report(f'Light "{name}": {message}')

    report_untranslated(instance.object, matrix, warn)
    shader, parameters = built_in(instance.object, matrix)
    output = output_node(instance.object.data)
    if not output:
        return placed(name, shader, parameters, matrix)
    is_area = shader in ("rectangle", "disc")
    light, random = instance.object.data, instance_random(instance)
    site = Face(light, random, matrix) if is_area else Profile(light, random)
    emitted, falloff = Compiler(site, files, warn).shade(output).emitted, dict[str, float]()
    if shader != "sun":
        emitted, falloff = part_falloff(site, emitted)
    color, strength = factors(emitted)
    has_map = shader != "sun" and bool(site.used) and site.used <= site.drawn
    if shader == "sun" and site.used:
        warn("a sun is the same everywhere, so its nodes are evaluated at one point")
    elif site.used and not has_map:
        warn("its nodes need a light shader, which mirrors do not show")
        compiler = Compiler(Lamp(light, random), files, warn)
        return Light(name, own_shader(shader, parameters, compiler, output), compiler.source.arguments,
                     tuple(rib.matrix(matrix.normalized()).ravel().tolist()))
    tint = color.constant
    if tint is None:
        site.source.statements.append(f"node_backdrop({color});")
        width = (2048 if "image" in site.source.libraries else 512) if has_map else 1
        drawn, tint = files.draw(site.source.save("imager", files.folder), site.source.arguments, width)
        parameters |= {"map" if is_area else "profile": drawn} if drawn else {}
    parameters["lightcolor"] = product(parameters["lightcolor"], (part * strength for part in tint))
    return placed(name, shader, parameters | falloff, matrix)
