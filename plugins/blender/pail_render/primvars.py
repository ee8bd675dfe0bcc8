"""What materials read of meshes, hair and objects: UV maps, attributes, and the coordinates that Cycles derives."""
import functools
from dataclasses import dataclass
from typing import Any, Callable

import numpy as np

from . import arrays
from .graph.sites import Needs, Primvar, Property

# The property that holds each type of attribute, with its type and width.
ATTRIBUTE_TYPES: dict[str, tuple[str, type, int]] = {
    "FLOAT": ("value", np.float32, 1), "INT": ("value", np.int32, 1), "INT8": ("value", np.int32, 1),
    "BOOLEAN": ("value", np.bool_, 1), "FLOAT2": ("vector", np.float32, 2), "FLOAT_VECTOR": ("vector", np.float32, 3),
    "FLOAT_COLOR": ("color", np.float32, 4), "BYTE_COLOR": ("color", np.float32, 4)}
AXES = {"tangent": "tangent", "bitangent": "bitangent", "upright": "normal"}  # and the properties of corners
# What an Attribute node finds under these names, if the mesh has no attribute so called.
DERIVED = {"generated": "generated", "pointiness": "pointiness", "random_per_island": "island"}


@dataclass
class Variable:
    domain: str  # POINT, CORNER, FACE or CURVE
    values: np.ndarray


def gather(needs: Needs, find: Callable[[Primvar], Variable | None]) -> dict[str, Variable]:
    """The needed primvars that the geometry has, by their declarations."""
    found = {}
    for primvar, name in needs.primvar_names.items():
        if primvar in needs.primvars and (variable := find(primvar)):
            kind, length = primvar.type
            found[f"{kind}{f'[{length}]' if length else ''} {name}"] = variable
    return found


def st(domain: str, uvs: np.ndarray) -> Variable:
    """t runs down the image."""
    return Variable(domain, uvs * (1, -1) + (0, 1))


def four_wide(values: np.ndarray) -> np.ndarray:
    """A number is grey, and what has no alpha is opaque."""
    rows = np.zeros((len(values), 4), np.float32) + (0, 0, 0, 1)
    rows[:, :3 if values.ndim == 1 else values.shape[1]] = values.reshape(len(values), -1)
    return rows


def attribute(geometry: Any, name: str) -> Variable | None:
    found = geometry.attributes.get(name)
    if not found or found.data_type not in ATTRIBUTE_TYPES or found.domain == "EDGE" or not len(found.data):
        return None
    return Variable(found.domain, four_wide(arrays.read(found.data, *ATTRIBUTE_TYPES[found.data_type])))


def random_numbers(keys: np.ndarray) -> np.ndarray:
    return np.random.default_rng(0).random(keys.max(initial=0) + 1, np.float32)[keys]


def generated(geometry: Any, points: np.ndarray, chosen: np.ndarray | slice = slice(None)) -> np.ndarray:
    """Generated coordinates: 0 to 1 across the texture space, which for hair curves is the bound of all `points`."""
    if hasattr(geometry, "texspace_size"):
        middle, half = np.array(geometry.texspace_location), np.array(geometry.texspace_size)
    else:
        middle, half = (points.max(0) + points.min(0)) / 2, np.ptp(points, axis=0) / 2
    offsets = points[chosen] - middle
    return 0.5 + np.divide(offsets, 2 * half, out=np.zeros(offsets.shape), where=half != 0)


def edges(mesh: Any) -> np.ndarray:
    return arrays.read(mesh.edges, "vertices", np.int32, 2)


def islands(mesh: Any) -> np.ndarray:
    """For each point, the lowest index in its connected component."""
    roots, (first, second) = np.arange(len(mesh.vertices)), edges(mesh).T
    while (roots[first] != roots[second]).any():
        np.minimum.at(roots, np.maximum(roots[first], roots[second]), np.minimum(roots[first], roots[second]))
        while (roots[roots] != roots).any():
            roots = roots[roots]
    return roots


def pointiness(mesh: Any) -> np.ndarray:
    """The angle from a point's normal to its edges' mean direction, over pi, and averaged with its neighbours'."""
    points, pairs = arrays.positions(mesh), edges(mesh)
    starts, ends = np.concatenate([pairs, pairs[:, ::-1]]).T

    def unit(vectors: np.ndarray) -> np.ndarray:
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-20)

    def sum_at_starts(values: np.ndarray | None) -> np.ndarray:
        return np.bincount(starts, values, len(points))

    mean = np.stack([sum_at_starts(part) for part in unit(points[ends] - points[starts]).T], 1)
    mean /= np.maximum(sum_at_starts(None), 1)[:, np.newaxis]
    angles = np.arccos((mean * arrays.read(mesh.vertex_normals, "vector", width=3)).sum(1).clip(-1, 1)) / np.pi
    return (angles + sum_at_starts(angles[ends])) / (1 + sum_at_starts(None))


def uv_layer(mesh: Any, name: str) -> Any:
    return mesh.uv_layers.get(name) if name else next((layer for layer in mesh.uv_layers if layer.active_render), None)


def baked_axes(mesh: Any, name: str) -> dict[str, Variable]:
    """Blender has none for faces of more than four sides. The shader then derives its own."""
    layer = uv_layer(mesh, name)
    if not layer or arrays.read(mesh.polygons, "loop_total", np.int32).max(initial=0) > 4:
        return {}
    mesh.calc_tangents(uvmap=layer.name)
    return {meaning: Variable("CORNER", arrays.read(mesh.loops, field, width=3)) for meaning, field in AXES.items()}


def mesh_reader(mesh: Any) -> Callable[[Primvar], Variable | None]:
    """A function that reads each primvar of the mesh once, however many materials ask."""
    axes = functools.cache(functools.partial(baked_axes, mesh))
    return functools.cache(lambda primvar: axes(primvar.layer).get(primvar.meaning) if primvar.meaning in AXES
                           else of_mesh(mesh, primvar))


def of_mesh(mesh: Any, primvar: Primvar) -> Variable | None:
    meaning, name = primvar
    if meaning == "attribute" and name not in mesh.attributes and name not in mesh.uv_layers:
        if name == "uv" and (layer := uv_layer(mesh, "")):
            return of_mesh(mesh, Primvar(meaning, layer.name))
        derived = of_mesh(mesh, Primvar(DERIVED[name])) if name in DERIVED else None
        return derived and Variable(derived.domain, four_wide(derived.values))
    if meaning == "uv" or (meaning == "attribute" and name in mesh.uv_layers):
        layer = uv_layer(mesh, name)  # with none, Cycles looks up (0, 0) everywhere
        uvs = arrays.read(layer.data, "uv", width=2) if layer else np.zeros((len(mesh.loops), 2))
        return st("CORNER", uvs) if meaning == "uv" else Variable("CORNER", four_wide(uvs))
    if meaning == "colors" and not name:
        colors = mesh.color_attributes
        return attribute(mesh, colors[max(colors.render_color_index, 0)].name) if colors else None
    if meaning in ("attribute", "colors"):
        return attribute(mesh, name)
    if meaning in ("generated", "radial"):
        places = generated(mesh, arrays.read(mesh.vertices, "undeformed_co", width=3))
        if meaning == "radial":
            places = np.cross({"X": (1, 0, 0), "Y": (0, -1, 0), "Z": (0, 0, 1)}[name], places - 0.5)
        return Variable("POINT", places)
    at_points: dict[str, Callable[[], np.ndarray]] = {
        "smooth": lambda: arrays.read(mesh.vertex_normals, "vector", width=3),
        "pointiness": lambda: pointiness(mesh), "island": lambda: random_numbers(islands(mesh))}
    return Variable("POINT", at_points[meaning]()) if meaning in at_points else None


def of_strands(strands: Any, geometry: Any, primvar: Primvar) -> Variable | None:
    """`geometry` is the hair curves, or the mesh that emits particle hair."""
    points, counts = strands.poses[0], strands.counts
    starts = np.cumsum(counts) - counts
    if primvar.meaning in ("length", "intercept"):
        way = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])
        way -= np.repeat(way[starts[counts > 0]], counts[counts > 0])
        lengths = way[np.maximum(starts + counts - 1, 0)]
        return (Variable("CURVE", lengths) if primvar.meaning == "length" else
                Variable("POINT", way / np.maximum(np.repeat(lengths, counts), 1e-20)))
    if primvar.meaning in ("attribute", "colors") and hasattr(geometry, "curves"):
        return attribute(geometry, primvar.layer)
    makers: dict[str, Callable[[], Variable]] = {
        "strand": lambda: Variable("CURVE", np.ones(len(counts))),
        "thickness": lambda: Variable("POINT", 2 * strands.radii),
        "random": lambda: Variable("CURVE", lookup3(np.arange(len(counts), dtype=np.int64), 0) / 0xffffffff),
        "generated": lambda: Variable("CURVE", generated(geometry, points, np.minimum(starts, len(points) - 1)))}
    return makers[primvar.meaning]() if primvar.meaning in makers else None


def lookup3(first: Any, second: int) -> Any:
    """Jenkins's hash of two words. The first may be an array."""
    start = 0xdeadbeef + (2 << 2) + 13
    words = [start + first, start + second, start]
    for step, turn in enumerate((14, 11, 25, 16, 4, 14, 24)):
        other = words[(step + 1) % 3] % 2 ** 32
        words[(step + 2) % 3] = (words[(step + 2) % 3] ^ other) - (other << turn | other >> 32 - turn)
    return words[2] % 2 ** 32


def instance_random(instance: Any) -> float:
    """The number that Cycles gives it, so that each object has the colour that its author saw."""
    if instance.is_instance:
        return instance.random_id % 2 ** 32 / 0xffffffff
    key = 0
    for byte in instance.object.name.encode(errors="surrogateescape"):
        key = (key * 37 + (byte if byte < 128 else byte - 256)) % 2 ** 32
    return lookup3(key, 0) / 0xffffffff


def custom_property(owners: list[Any], name: str) -> list[float] | None:
    """The value on the first owner that has a custom property of this name, or a property at this path."""
    for owner in (owner for owner in owners if owner):
        try:
            numbers = np.array(owner[name] if name in owner else owner.path_resolve(name), np.float32)
        except (ValueError, TypeError):
            continue
        if numbers.ndim <= 1 and 0 < numbers.size <= 4:
            return four_wide(numbers[np.newaxis])[0].tolist()
    return None


def of_instance(instance: Any, wanted: Property, depsgraph: Any, warn: Callable[[str], None]) -> list[float]:
    source = instance.object
    if wanted.meaning == "color":
        return list(source.color)
    if wanted.meaning in ("index", "random"):
        return [float(source.pass_index) if wanted.meaning == "index" else instance_random(instance)] * 4
    if wanted.meaning == "texspace":
        offset = generated(source.data, np.zeros(3)) if source.type == "MESH" else np.zeros(3)
        scale = generated(source.data, np.ones(3)) - offset if source.type == "MESH" else np.ones(3)
        return [*(scale if wanted.name == "scale" else offset).tolist(), 0]
    instancers = [instance.particle_system and instance.particle_system.settings, instance.parent]
    owners = {"OBJECT": [source, source.data], "INSTANCER": [*instancers, source, source.data],
              "VIEW_LAYER": [depsgraph.view_layer, depsgraph.scene, depsgraph.scene.world]}
    found = custom_property(owners[wanted.meaning], wanted.name)
    if not found and wanted.meaning == "INSTANCER" and instance.is_instance:
        warn(f'Object "{instance.parent.name}": the attribute "{wanted.name}" of its instances cannot be read')
    return found or [0.0] * 4
