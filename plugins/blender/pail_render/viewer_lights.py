"""Applies the block of lights that the viewer has saved to Blender's lights: the inverse of lights.py."""
import math
import re
from dataclasses import dataclass, field
from typing import Any, Callable

import bpy
import numpy as np
from mathutils import Matrix, Vector

from . import lights
from .edits import Editor, space_of
from .graph.sites import RAY_KINDS
from .lights import Light

# A solo has a block of its own, which stays the viewer's.
BLOCK = re.compile(rb'\nEditBegin "light"\n(?![^\n]*#solo\n)(.*?\n)EditEnd\n', re.DOTALL)
REQUEST = re.compile(rb" *AttributeBegin\n.*?AttributeEnd\n|[^\n]*\n(?: +[^\sA-Z][^\n]*\n)*", re.DOTALL)
CONTINUATION = re.compile(rb"\n +(?=[^\sA-Z])")
TOKEN = re.compile(rb'"(?:[^"\\]|\\.)*"|[^\s\[\]"]+|[\[\]]')

TYPES = {"sun": "SUN", "bulb": "POINT", "spot": "SPOT", "rectangle": "AREA", "disc": "AREA"}
SETTINGS = {"radius": "shadow_soft_size", "angle": "angle", "spread": "spread"}
PLACES = {"from": (0, 0, 0), "to": (0, 0, 1), "up": (0, 1, 0)}
# As the built-in shaders declare them.
DEFAULTS = {"intensity": 1, "lightcolor": (1, 1, 1), "radius": 0.1, "angle": math.radians(2), "spread": math.pi,
            "width": 1, "height": 1, "coneangle": math.radians(30), "conedeltaangle": math.radians(5), "shadows": 1,
            "lightgroup": "", **PLACES, **{f"{kind}rays": 1 for kind in RAY_KINDS}}
# The values at which other parameters do nothing, where that is not 0 or "".
NEUTRAL = {"falloff": 2, "colorspace": "auto"}


@dataclass
class Edit:
    request: str = ""
    handle: str = ""
    shader: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)
    placement: Any = None
    is_on: bool = True


def are_in(saved: bytes) -> bool:
    return bool(BLOCK.search(saved))


def value_of(token: bytes) -> Any:
    if token.startswith(b'"'):
        return token[1:-1].decode("unicode_escape").encode("latin-1").decode("utf-8", "surrogateescape")
    return float(token)


def read_edit(text: bytes) -> Edit:
    """Parses one request, which the viewer may have put in an attribute block."""
    edit = Edit()
    for line in CONTINUATION.sub(b" ", text).splitlines():
        request, *tokens = TOKEN.findall(line) or [b""]
        if request == b"ConcatTransform":
            edit.placement = np.array([float(token) for token in tokens[1:-1]]).reshape(4, 4)
        elif request in (b"LightSource", b"EditLight", b"Illuminate", b"RemoveLight"):
            edit.request = request.decode()
            edit.shader = value_of(tokens.pop(0)) if request == b"LightSource" else ""
            edit.handle = value_of(tokens[0]) if tokens[0].startswith(b'"') else tokens[0].decode()
            edit.is_on = tokens[1:] != [b"0"]
            while b"]" in tokens:
                end = tokens.index(b"]")
                values = [value_of(token) for token in tokens[3:end]]
                edit.parameters[value_of(tokens[1]).split()[-1]] = values[0] if len(values) == 1 else tuple(values)
                del tokens[1:end + 1]
    return edit


def place(source: Any, shown: Light, edit: Edit, declared: Light | None) -> Any:
    """The object's new matrix, which keeps its scale."""
    old = Matrix(space_of(shown).T.tolist())
    space = old if edit.placement is None else Matrix((edit.placement @ space_of(declared)).T.tolist())
    location, rotation, _ = (space @ old.inverted_safe() @ source.matrix_world).decompose()
    if PLACES.keys() & edit.parameters.keys():
        given = {**PLACES, **shown.parameters, **edit.parameters}
        location = space @ Vector(given["from"])
        back = (location - space @ Vector(given["to"])).normalized()
        side = (space.to_3x3() @ Vector(given["up"])).cross(back).normalized()
        if source.data.type == "AREA" and side.length > 0.5:
            rotation = Matrix([side, back.cross(side), back]).transposed().to_quaternion()
        elif source.data.type != "POINT" and back.length > 0.5:
            rotation = (rotation @ Vector((0, 0, 1))).rotation_difference(back) @ rotation
    return Matrix.LocRotScale(location, rotation, source.matrix_world.to_scale())


def set_shape(source: Any, given: dict[str, Any]) -> None:
    light = source.data
    for name, setting in SETTINGS.items():
        if name in given and setting in light.bl_rna.properties:
            setattr(light, setting, given[name])
    if light.type == "AREA":
        width, height, _ = (max(abs(side), 1e-9) for side in source.matrix_world.to_scale())
        light.size, light.size_y = given["width"] / width, given["height"] / height
        if not math.isclose(light.size, light.size_y, rel_tol=1e-5):
            light.shape = {"SQUARE": "RECTANGLE", "DISK": "ELLIPSE"}.get(light.shape, light.shape)
    if light.type == "SPOT":
        light.spot_size = 2 * given["coneangle"]
        outer = math.cos(light.spot_size / 2)
        light.spot_blend = (math.cos(max(light.spot_size / 2 - given["conedeltaangle"], 0)) - outer) / (1 - outer)


def set_light(source: Any, shown: Light, changed: dict[str, Any]) -> None:
    """Sets the changed parameters on Blender's light. Its nodes, if it has any, go on tinting it."""
    light, given = source.data, {**shown.parameters, **changed}
    if shown.shader in TYPES:
        set_shape(source, given)
    if "shadows" in changed:
        light.use_shadow = bool(given["shadows"])
        if hasattr(getattr(light, "cycles", None), "cast_shadow"):  # before Blender 4.2
            light.cycles.cast_shadow = light.use_shadow
    light.color = [new * (own / old if old else 1)
                   for own, old, new in zip(light.color, shown.parameters["lightcolor"], given["lightcolor"])]
    light.energy = 1
    light.energy = given["intensity"] / lights.built_in(source, source.matrix_world)[1]["intensity"]


def change(source: Any, shown: Light, edit: Edit, declared: Light | None, warn: Callable[[str], None]) -> None:
    known = DEFAULTS.keys() if shown.shader in TYPES else {"intensity", "lightcolor", "lightgroup"}
    # A light that the viewer adds has all its parameters, and most do nothing.
    lost = [name for name, value in edit.parameters.items()
            if name not in known and (not edit.shader or ((value != NEUTRAL[name] if name in NEUTRAL else value) and
                                                          name not in ("samples", "softedge")))]
    if lost:
        warn(f'Light "{source.name}": Blender has no setting for the viewer\'s {", ".join(lost)}')
    if edit.placement is not None or PLACES.keys() & edit.parameters.keys():
        source.matrix_world = place(source, shown, edit, declared)
    source.lightgroup = edit.parameters.get("lightgroup", source.lightgroup)
    for kind, setting in RAY_KINDS.items():
        if f"{kind}rays" in edit.parameters:
            setattr(source, setting, bool(edit.parameters[f"{kind}rays"]))
    if edit.parameters.keys() & known - PLACES.keys():
        if source.data.users > 1:
            source.data = source.data.copy()
        set_light(source, shown, edit.parameters)


def add(edit: Edit, context: Any, warn: Callable[[str], None]) -> Any:
    light = bpy.data.lights.new(edit.handle, TYPES[edit.shader])
    if edit.shader == "disc":
        light.shape = "DISK"
    source = bpy.data.objects.new(edit.handle, light)
    context.scene.collection.objects.link(source)
    edit.parameters = {**DEFAULTS, **edit.parameters}
    change(source, Light(edit.handle, edit.shader, DEFAULTS), edit, None, warn)
    return source


def apply(saved: bytes, editor: Editor, context: Any, warn: Callable[[str], None]) -> bytes:
    """Returns `saved` less what is now Blender's."""
    found = BLOCK.search(saved)
    assert found
    shown, declared = editor.latest.lights, editor.base.lights
    sources = {source.name_full: source for source in context.view_layer.objects
               if source.name_full in shown and not (source.library or source.data.library)}
    kept = b""
    for text in REQUEST.findall(found[1]):
        try:
            edit = read_edit(text)
        except (ValueError, IndexError):
            edit = Edit()
        source = sources.get(edit.handle)
        if edit.shader in TYPES and edit.handle not in shown:
            sources[edit.handle] = add(edit, context, warn)
        elif not source or edit.shader:
            kept += text
            if edit.request:
                warn(f'The edit of "{edit.handle}" stays in the viewer, since it is no light object of this file')
        elif edit.request == "RemoveLight":
            bpy.data.objects.remove(sources.pop(edit.handle))
        elif edit.request == "Illuminate":
            source.hide_viewport = source.hide_render = not edit.is_on
        elif edit.handle in shown:
            change(source, shown[edit.handle], edit, declared.get(edit.handle), warn)
    return saved[:found.start(1)] + kept + saved[found.end(1):] if kept else saved[:found.start()] + saved[found.end():]
