"""Objects and their instances. Each geometry is written once, however many instances show it."""
import io
from contextlib import contextmanager
from typing import Any, Callable, Hashable, Iterator

import numpy as np

from . import hair, linking, meshes, primvars, rib
from .graph.sites import Needs, Property
from .materials import Materials
from .motion import Motion

# Curves, text, surfaces and metaballs need no entry: Blender lists their meshes as instances.
UNSUPPORTED = {"VOLUME": "a volume", "POINTCLOUD": "a point cloud", "GPENCIL": "Grease Pencil",
               "GREASEPENCIL": "Grease Pencil"}
VISIBILITY = {"camera": "visible_camera", "diffuse": "visible_diffuse", "specular": "visible_glossy",
              "transmission": "visible_shadow"}


def slot_materials(source: Any) -> list[Any]:
    return [slot.material for slot in source.material_slots] or [None]


class Objects:
    def __init__(self, out: rib.Writer, depsgraph: Any, materials: Materials, links: linking.Links, motion: Motion,
                 warn: Callable[[str], None]) -> None:
        self.out = out
        self.depsgraph = depsgraph
        self.view_layer = depsgraph.view_layer
        self.for_render = depsgraph.mode == "RENDER"
        self.hair_shading_rate = hair.SHADING_RATE_FACTOR * depsgraph.scene.pail.shading_rate
        self.materials = materials
        self.links = links
        self.motion = motion
        self.warn = warn
        self.handles: dict[Hashable, int] = {}
        self.surroundings: dict[Hashable, tuple[bytes, bytes, list[Property]]] = {}

    def write(self, instance: Any) -> None:
        """Instances of one object by one instancer differ only in their matrices and properties. The rest is
        encoded once."""
        source = instance.object
        kind = source.type
        if kind in UNSUPPORTED:
            self.warn(f'Object "{source.name}" is {UNSUPPORTED[kind]}, and is left out')
        if kind not in ("MESH", "CURVES"):
            return
        key = (source.name_full, source.data.as_pointer(), instance.is_instance and instance.parent.name_full,
               instance.show_self, instance.show_particles)
        if key not in self.surroundings:
            self.surroundings[key] = *self.encode_surroundings(instance), self.wanted_properties(source)
        before, after, properties = self.surroundings[key]
        if before:
            self.out.file.write(before)
            self.out.transform(self.motion.of_instance(instance))
            if properties:
                self.out.request("Attribute", "user", parameters={
                    f"float[4] {wanted.attribute}": primvars.of_instance(instance, wanted, self.depsgraph, self.warn)
                    for wanted in properties})
            self.out.file.write(after)

    def wanted_properties(self, source: Any) -> list[Property]:
        return sorted({wanted for material in slot_materials(source)
                       for wanted in self.materials.properties_of(material)})

    def encode_surroundings(self, instance: Any) -> tuple[bytes, bytes]:
        """The requests before and after an instance's matrix, which are empty if it shows nothing."""
        handles = self.define_parts(instance)
        if not handles:
            return b"", b""
        text = io.BytesIO()
        out = rib.Writer(text)
        with out.block("Attribute"):
            self.write_attributes(out, instance)
            middle = text.tell()
            for handle in handles:
                out.request("ObjectInstance", handle)
        return text.getvalue()[:middle], text.getvalue()[middle:]

    def define_parts(self, instance: Any) -> list[int]:
        source, handles = instance.object, []
        if instance.show_self:
            key = (source.data.as_pointer(), *(slot.name for slot in source.material_slots))
            handles.append(self.define(key, lambda: self.write_geometry(instance)))
        if instance.show_particles and source.particle_systems:
            # Blender gives the strands in the world, where the emitter itself stands.
            emitter = instance.instance_object if instance.is_instance else source
            handles.append(self.define(source.name_full, lambda: self.write_particle_hair(emitter)))
        return handles

    def define(self, key: Hashable, write_contents: Callable[[], None]) -> int:
        if key not in self.handles:
            self.handles[key] = len(self.handles) + 1
            with self.out.block("Object", self.handles[key]):
                write_contents()
        return self.handles[key]

    def write_attributes(self, out: rib.Writer, instance: Any) -> None:
        source = instance.object
        owners = (source, instance.parent) if instance.is_instance else (source,)
        hidden = {"integer " + kind: 0 for owner in owners for kind, flag in VISIBILITY.items()
                  if not getattr(owner, flag)}
        in_layer = owners[-1].original
        if in_layer.indirect_only_get(view_layer=self.view_layer):
            hidden["integer camera"] = 0
        if source.is_shadow_catcher:
            self.warn(f'Object "{source.name}" is a shadow catcher, and is rendered as any other')
        linking.report_untranslated(source, self.warn)
        out.request("Attribute", "identifier", parameters={"name": source.name})
        if source.lightgroup:
            out.request("Attribute", "light", parameters={"string group": source.lightgroup})
        if hidden:
            out.request("Attribute", "visibility", parameters=hidden)
        if source.is_holdout or in_layer.holdout_get(view_layer=self.view_layer):
            out.request("Matte", 1)
        for handle in self.links.unlit_by([owner.name_full for owner in owners]):
            out.request("Illuminate", handle, 0)

    def point_poses(self, instance: Any, count: int) -> list[np.ndarray]:
        poses = self.motion.of_points(instance)
        if any(len(pose) != count for pose in poses):
            self.warn(f'Object "{instance.object.name}" changes its number of points, so its deformation has no blur')
            return []
        return poses

    def write_geometry(self, instance: Any) -> None:
        geometry, slots = instance.object.data, slot_materials(instance.object)
        if instance.object.type == "MESH":
            with meshes.evaluated(instance.object) as arrays:
                mesh = meshes.Mesh(arrays, self.point_poses(instance, len(arrays.vertices)))
                for slot, corners in mesh.parts(len(slots)):
                    with self.material(slots[slot]) as needs:
                        mesh.write(self.out, corners, needs)
        elif geometry.points:
            if "material_index" in geometry.attributes and len(slots) > 1:
                self.warn(f'Object "{instance.object.name}": all its curves have the first material')
            strands = hair.from_curves(geometry, self.point_poses(instance, len(geometry.points)))
            with self.material(slots[0]) as needs:
                self.out.request("ShadingRate", self.hair_shading_rate)
                hair.write(self.out, strands, needs, geometry, lambda layer: hair.curve_uvs(geometry))

    @contextmanager
    def material(self, blender_material: Any) -> Iterator[Needs]:
        material = self.materials.get(blender_material)
        with self.out.block("Attribute"):
            material.write(self.out)
            yield material.needs

    def write_particle_hair(self, emitter: Any) -> None:
        slots = slot_materials(emitter)
        for modifier in hair.particle_modifiers(emitter, self.for_render):
            system = modifier.particle_system
            with self.material(slots[min(system.settings.material, len(slots)) - 1]) as needs:
                self.out.request("ShadingRate", self.hair_shading_rate)
                hair.write(self.out, hair.from_particles(emitter, system, self.for_render), needs, emitter.data,
                           lambda layer: hair.particle_uvs(emitter, modifier, layer))
