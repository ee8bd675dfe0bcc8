"""Hair curves and particle hair, as Catmull-Rom curves."""
from dataclasses import dataclass
from itertools import chain
from typing import Any, Callable, Sequence

import numpy as np

from . import arrays, primvars, rib
from .graph.sites import Needs, Primvar

DEFAULT_RADIUS = 0.005  # of curves without the attribute, as in Cycles


@dataclass
class Strands:
    counts: np.ndarray  # of each strand's points
    poses: Sequence[np.ndarray]  # all points, at each time of the shutter
    radii: np.ndarray  # at each point


def from_curves(curves: Any, poses: Sequence[np.ndarray]) -> Strands:
    poses = poses or [arrays.positions(curves)]
    radius = curves.attributes.get("radius")
    radii = arrays.read(radius.data, "value") if radius else np.full(len(poses[0]), DEFAULT_RADIUS, np.float32)
    counts = arrays.read(curves.curves, "points_length", np.int32)
    return Strands(counts, poses, np.repeat(radii, counts) if radius and radius.domain == "CURVE" else radii)


def curve_uvs(curves: Any) -> np.ndarray:
    roots = curves.attributes.get("surface_uv_coordinate")
    return arrays.read(roots.data, "vector", width=2) if roots else np.zeros((len(curves.curves), 2))


def particle_modifiers(emitter: Any, for_render: bool) -> list[Any]:
    """The particle modifiers that draw strands."""
    return [modifier for modifier in emitter.modifiers
            if modifier.type == "PARTICLE_SYSTEM" and (modifier.show_render if for_render else modifier.show_viewport)
            and modifier.particle_system.settings.type == "HAIR"
            and modifier.particle_system.settings.render_type == "PATH"]


def particle_numbers(system: Any) -> range:
    """Children follow their parents in the numbering, and are drawn in their place."""
    parents, children = len(system.particles), len(system.child_particles)
    return range(parents, parents + children) if children else range(parents)


def from_particles(emitter: Any, system: Any, for_render: bool) -> Strands:
    """The strands of a particle system, in the emitter's space. Blender offers their points only one at a time."""
    settings = system.settings
    count = 2 ** (settings.render_step if for_render else settings.display_step) + 1
    if settings.kink == "SPIRAL":
        count += settings.kink_extra_steps
    point_of = system.co_hair
    points = np.fromiter(chain.from_iterable(point_of(emitter, particle_no=number, step=step)[:]
                                             for number in particle_numbers(system) for step in range(count)),
                         np.float32)
    points = points.reshape(-1, count, 3)
    present = points.any(axis=2)  # the steps that a shortened strand lacks come as zeros
    present[:, 0] = present[:, 1]

    along = np.arange(count) / np.maximum(present.sum(axis=1, keepdims=True) - 1, 1)
    exponent = 1 + settings.shape if settings.shape < 0 else 1 / max(1 - settings.shape, 1e-3)
    taper = np.maximum(1 - along, 0) ** exponent
    diameters = settings.radius_scale * (settings.tip_radius + taper * (settings.root_radius - settings.tip_radius))
    if settings.use_close_tip:
        diameters[along == 1] = 0
    to_emitter = rib.matrix(emitter.matrix_world.inverted_safe())
    return Strands(present.sum(axis=1), [points[present] @ to_emitter[:3, :3] + to_emitter[3, :3]],
                   diameters[present] / 2)


def particle_uvs(emitter: Any, modifier: Any, layer_name: str) -> np.ndarray:
    system, layers = modifier.particle_system, emitter.data.uv_layers
    numbers = particle_numbers(system)
    if not layers or not numbers:
        return np.zeros((len(numbers), 2))
    layer = layers.find(layer_name) if layer_name in layers else [each.active_render for each in layers].index(True)
    # A child is found by its number, but the call still wants some parent.
    return np.array([system.uv_on_emitter(modifier, particle=system.particles[0 if numbers.start else number],
                                          particle_no=number, uv_no=layer) for number in numbers])


def write(out: rib.Writer, strands: Strands, needs: Needs, geometry: Any, uvs: Callable[[str], np.ndarray]) -> None:
    """`geometry` is the hair curves or the emitter's mesh, and `uvs` gives each strand's place in a UV map."""
    def find(primvar: Primvar) -> primvars.Variable | None:
        is_uv = primvar.meaning == "uv"
        return primvars.st("CURVE", uvs(primvar.layer)) if is_uv else primvars.of_strands(strands, geometry, primvar)

    drawn = strands.counts >= 2
    if not drawn.any():
        return
    points = np.arange(len(strands.radii), dtype=np.int32)[np.repeat(drawn, strands.counts)]
    variables = {"width": rib.Rows(2 * strands.radii, points)}
    for name, variable in primvars.gather(needs, find).items():
        storage, chosen = ("uniform", np.flatnonzero(drawn)) if variable.domain == "CURVE" else ("varying", points)
        variables[f"{storage} {name}"] = rib.Rows(variable.values, chosen)
    # Doubling its ends takes a Catmull-Rom curve through all of its points.
    ends = np.cumsum(strands.counts[drawn])
    doubled = np.concatenate([ends - strands.counts[drawn], ends - 1])
    vertices = np.insert(points, doubled, points[doubled])
    out.request("Basis", "catmull-rom", 1, "catmull-rom", 1)
    with out.motion(len(strands.poses)):
        for pose in strands.poses:
            out.request("Curves", "cubic", strands.counts[drawn] + 2, "nonperiodic",
                        parameters={"P": rib.Rows(pose, vertices), **variables})
