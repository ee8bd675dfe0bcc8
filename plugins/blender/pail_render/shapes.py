"""Geometry as RIB objects. Each is known by a digest of its contents, so what has not changed keeps its handle."""
import hashlib
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, Callable, Hashable, Iterator, NamedTuple

import numpy as np

from . import grids, hair, meshes, rib
from .changes import Changes
from .materials import DEFAULT_VOLUME, Material, Materials
from .motion import Motion

SMALL_PART = 1 << 20  # bytes


def slot_materials(source: Any) -> list[Any]:
    found = [slot.material for slot in source.material_slots] or [None]
    return [found[0] or DEFAULT_VOLUME] if grids.has_grids(source) else found


def digest(data: bytes | memoryview) -> str:
    return hashlib.sha1(data, usedforsecurity=False).hexdigest()[:20]


def digest_of_file(file: BinaryIO) -> str:
    """As digest() gives it."""
    hashed = hashlib.sha1(usedforsecurity=False)
    file.seek(0)
    while piece := file.read(1 << 16):
        hashed.update(piece)
    return hashed.hexdigest()[:20]


def archive_path(folder: Path, part_digest: str) -> Path:
    return folder / f"geometry-{part_digest}.rib"


class Part(NamedTuple):
    slot: int
    material: Material  # as it was when the part was made; edits bring its shaders up to date
    digest: str  # of its primitives
    grids: Path | None  # the file that they read


@dataclass(frozen=True)
class Shape:
    handle: str
    parts: tuple[Part, ...]

    def define(self, out: rib.Writer, write_primitives: Callable[[str], object]) -> None:
        with out.block("Object", self.handle):
            for part in self.parts:
                with out.block("Attribute"):
                    part.material.write(out)
                    write_primitives(part.digest)

    def define_from_archives(self, out: rib.Writer, folder: Path) -> None:
        self.define(out, lambda name: out.request("ReadArchive", str(archive_path(folder, name))))


# Is given each shape that is made, with its parts' primitives by their digests.
Store = Callable[[Shape, dict[str, BinaryIO]], None]

# Slots, and what writes each for some Needs. That gives the file of its grids, if it has one.
Drawing = Iterator[tuple[int, Callable[[rib.Writer, Any], Path | None]]]


class Shapes:
    """The shapes of one walk through the scene. Those that Blender has not changed come from the walk before."""

    def __init__(self, depsgraph: Any, materials: Materials, motion: Motion, store: Store,
                 warn: Callable[[str], None]) -> None:
        self.for_render = depsgraph.mode == "RENDER"
        self.materials = materials
        self.motion = motion
        self.store = store
        self.warn = warn
        self.earlier: dict[Hashable, Shape] = {}
        self.reshaped: set[str] = set()
        self.by_user: dict[Hashable, Shape] = {}
        self.by_data: dict[Hashable, Shape] = {}
        self.used: dict[str, Material] = {}

    def continue_from(self, earlier: "Shapes", changes: Changes) -> None:
        if not changes.everything:
            self.earlier, self.reshaped = earlier.by_user, changes.geometry

    def of(self, instance: Any) -> list[Shape]:
        """The instance's shapes, less the empty ones."""
        source, found = instance.object, []
        if instance.show_self:
            found.append(self.find(instance, source.data.as_pointer(), lambda: self.draw_geometry(instance)))
        if instance.show_particles and source.particle_systems:
            # Blender gives the strands in the world, where the emitter itself stands.
            emitter = instance.instance_object if instance.is_instance else source
            found.append(self.find(instance, source.name_full, lambda: self.draw_particle_hair(emitter)))
        return [shape for shape in found if shape.parts]

    def find(self, instance: Any, identity: Hashable, draw: Callable[[], Drawing]) -> Shape:
        """An address alone would not do between walks, since Blender uses it again for other data."""
        slots = slot_materials(instance.object)
        owners = (instance.object.name_full, instance.is_instance and instance.parent.name_full)
        data = (identity, *(material and material.name_full for material in slots))
        shape = self.earlier.get((owners, data)) if self.reshaped.isdisjoint(owners) else None
        if not (shape and shape.parts) or any(self.materials.get(slots[part.slot]).build != part.material.build
                                              for part in shape.parts):
            shape = self.by_data[data] = self.by_data.get(data) or self.make(draw(), slots)
        self.by_user[owners, data] = shape
        for part in shape.parts:
            self.used[part.material.name] = self.materials.get(slots[part.slot])
        return shape

    def make(self, drawing: Drawing, slots: list[Any]) -> Shape:
        """Its handle must be written before its primitives, and follows from them. So large ones wait in files."""
        parts, primitives = [], {}
        with ExitStack() as waiting:
            for slot, write in drawing:
                material = self.materials.get(slots[slot])
                text: Any = waiting.enter_context(
                    tempfile.SpooledTemporaryFile(SMALL_PART, dir=str(self.materials.files.folder)))
                file = write(rib.Writer(text), material.needs)
                if text.tell():
                    parts.append(Part(slot, material, digest_of_file(text), file))
                    primitives[parts[-1].digest] = text
            shape = Shape(digest(repr([(part.material.build, part.digest) for part in parts]).encode()), tuple(parts))
            if parts:
                self.store(shape, primitives)
        return shape

    def point_poses(self, instance: Any, count: int) -> list[np.ndarray]:
        poses = self.motion.of_points(instance)
        if any(len(pose) != count for pose in poses):
            self.warn(f'Object "{instance.object.name}" changes its number of points, so its deformation has no blur')
            return []
        return poses

    def draw_geometry(self, instance: Any) -> Drawing:
        geometry, slot_count = instance.object.data, len(slot_materials(instance.object))
        steps = self.motion.steps_of_points(instance)
        if grids.has_grids(instance.object):
            yield 0, partial(self.write_grids, instance.object)
        elif instance.object.type == "MESH":
            with meshes.evaluated(instance.object) as arrays:
                mesh = meshes.Mesh(arrays, self.point_poses(instance, len(arrays.vertices)), steps)
                for slot, corners in mesh.parts(slot_count):
                    yield slot, lambda out, needs: mesh.write(out, corners, needs)
        elif len(geometry.points):
            if "material_index" in geometry.attributes and slot_count > 1:
                self.warn(f'Object "{instance.object.name}": all its curves have the first material')
            if steps:
                self.warn(f'Object "{instance.object.name}": the Vector pass leaves out how its curves bend')
            strands = hair.from_curves(geometry, self.point_poses(instance, len(geometry.points)))
            yield from self.draw_strands(0, strands, geometry, lambda layer: hair.curve_uvs(geometry))

    def write_grids(self, source: Any, out: rib.Writer, needs: Any) -> Path | None:
        try:
            if not needs.reads_grids:
                raise grids.NoGrids("is left out, since its material reads none of its grids")
            file = grids.file_of(source, self.materials.files.folder)
        except grids.NoGrids as reason:
            self.warn(f'Object "{source.name}" {reason}')
            return None
        if file and self.motion.poses and grids.has_velocities(source):
            self.warn(f'Object "{source.name}": its velocities give no motion blur')
        if file:
            is_scaled = source.type == "VOLUME" and source.data.render.space == "OBJECT"
            out.request("Geometry", "volume",
                        parameters={"string file": str(file), "constant float objectspace": int(is_scaled)})
        return file

    def draw_particle_hair(self, emitter: Any) -> Drawing:
        for modifier in hair.particle_modifiers(emitter, self.for_render):
            system = modifier.particle_system
            yield from self.draw_strands(min(system.settings.material, len(slot_materials(emitter))) - 1,
                                         hair.from_particles(emitter, system, self.for_render), emitter.data,
                                         lambda layer: hair.particle_uvs(emitter, modifier, layer))

    def draw_strands(self, slot: int, strands: hair.Strands, geometry: Any, uvs: Callable[[str], Any]) -> Drawing:
        if (strands.counts >= 2).any():
            yield slot, lambda out, needs: hair.write(out, strands, needs, geometry, uvs)
