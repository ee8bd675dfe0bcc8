"""Evaluated meshes, as Blender's own triangles, in one request for each material slot."""
from contextlib import contextmanager
from typing import Any, Iterator, Sequence

import numpy as np

from . import arrays, primvars, rib
from .graph.sites import Needs, Primvar

# Keeps indices below 2 ** 24, since binary RIB has only arrays of floats.
MOST_TRIANGLES_IN_A_REQUEST = 4_000_000


@contextmanager
def evaluated(source: Any) -> Iterator[Any]:
    """An object's mesh. One that is being edited has no arrays until it is copied."""
    if not source.data.is_editmode:
        yield source.data
        return
    try:
        yield source.to_mesh()
    finally:
        source.to_mesh_clear()


def normal_domain(mesh: Any) -> str:
    if hasattr(mesh, "normals_domain"):  # from Blender 4.1
        return mesh.normals_domain
    smooth = arrays.read(mesh.polygons, "use_smooth", np.bool_)
    if mesh.use_auto_smooth and (smooth.any() or mesh.has_custom_normals):
        return "CORNER"
    return "POINT" if smooth.all() else "CORNER" if smooth.any() else "FACE"


def corner_normals(mesh: Any) -> np.ndarray:
    if hasattr(mesh, "calc_normals_split"):  # before Blender 4.1
        mesh.calc_normals_split()
        return arrays.read(mesh.loops, "normal", width=3)
    return arrays.read(mesh.corner_normals, "vector", width=3)


def material_slots(mesh: Any) -> np.ndarray:
    slots = mesh.attributes.get("material_index")
    return arrays.read(slots.data, "value", np.int32) if slots else np.zeros(len(mesh.polygons), np.int32)


class Mesh:
    def __init__(self, mesh: Any, poses: Sequence[np.ndarray], steps: dict[str, np.ndarray]) -> None:
        """`poses` are the points at each time of the shutter, or empty if they keep still. `steps` take
        them to the neighbouring frames."""
        mesh.calc_loop_triangles()
        self.mesh = mesh
        self.poses = poses or [arrays.positions(mesh)]
        self.triangle_corners = arrays.read(mesh.loop_triangles, "loops", np.int32, 3)
        self.corner_points = arrays.read(mesh.loops, "vertex_index", np.int32)
        self.read = primvars.mesh_reader(mesh)
        self.steps = steps
        self.normal_domain = normal_domain(mesh)
        if self.normal_domain == "POINT":
            self.normals = arrays.read(mesh.vertex_normals, "vector", width=3)
        elif self.normal_domain == "CORNER":
            self.normals = corner_normals(mesh)

    def variable(self, primvar: Primvar) -> primvars.Variable | None:
        step = self.steps.get(primvar.meaning)
        return self.read(primvar) if step is None else primvars.Variable("POINT", step)

    def parts(self, slot_count: int) -> Iterator[tuple[int, np.ndarray]]:
        """Each slot that is in use, with the corners of its triangles."""
        slots = np.zeros(len(self.triangle_corners), np.int32)
        if slot_count > 1:
            polygons = arrays.read(self.mesh.loop_triangles, "polygon_index", np.int32)
            slots = material_slots(self.mesh)[polygons].clip(0, slot_count - 1)
        for slot in np.flatnonzero(np.bincount(slots)):
            triangles = self.triangle_corners[slots == slot]
            for start in range(0, len(triangles), MOST_TRIANGLES_IN_A_REQUEST):
                yield int(slot), triangles[start:start + MOST_TRIANGLES_IN_A_REQUEST].ravel()

    def faces_of(self, corners: np.ndarray) -> np.ndarray:
        faces = np.empty(len(self.corner_points), np.int32)
        faces[self.triangle_corners] = arrays.read(self.mesh.loop_triangles, "polygon_index", np.int32)[:, np.newaxis]
        return faces[corners]

    def write(self, out: rib.Writer, corners: np.ndarray, needs: Needs) -> None:
        points = self.corner_points[corners]
        used = np.zeros(len(self.poses[0]), np.bool_)
        used[points] = True
        indices = (np.cumsum(used) - 1)[points]
        variables = {}
        for name, variable in primvars.gather(needs, self.variable).items():
            if variable.domain == "POINT":
                variables["vertex " + name] = variable.values[used]
            else:
                variables["facevarying " + name] = variable.values[
                    corners if variable.domain == "CORNER" else self.faces_of(corners)]
        if self.normal_domain == "POINT":
            variables["vertex normal N"] = self.normals[used]
        elif self.normal_domain == "CORNER":
            variables["facevarying normal N"] = self.normals[corners]
        with out.motion(len(self.poses)):
            for pose in self.poses:
                out.request("PointsPolygons", np.full(len(corners) // 3, 3), indices,
                            parameters={"P": pose[used], **variables})
