"""Objects and their instances, as plain values that can be kept and compared."""
from dataclasses import dataclass, field
from typing import Any, Callable, Hashable, Sequence

import numpy as np

from . import linking, primvars, rib
from .graph.sites import Property
from .motion import NEIGHBOURS
from .shapes import Shape, Shapes, slot_materials

# Curves, text, surfaces and metaballs need no entry: Blender lists their meshes as instances.
UNSUPPORTED = {"POINTCLOUD": "a point cloud", "GPENCIL": "Grease Pencil", "GREASEPENCIL": "Grease Pencil"}
VISIBILITY = {"camera": "visible_camera", "diffuse": "visible_diffuse", "specular": "visible_glossy",
              "transmission": "visible_shadow"}


def identifiers(source: Any, name: str) -> dict[str, str]:
    """Cryptomatte knows an instance by its object, and an asset by the topmost parent."""
    asset = source
    while asset.parent:
        asset = asset.parent
    return {"name": name, **({"string cryptoobject": source.name} if name != source.name else {}),
            **({"string cryptoasset": asset.name} if source.parent else {})}


@dataclass
class Object:
    """All that an edit reaches by one name: an object, or the instances that one instancer makes of one object."""

    owners: list[str]  # its name in Blender, and then its instancer's
    shapes: dict[str, Shape] = field(default_factory=dict)  # by their handles
    # Of each instance: the requests before its transformation, its count of poses, and the requests after.
    instances: list[tuple[bytes, int, bytes]] = field(default_factory=list)
    poses: list[np.ndarray] = field(default_factory=list)  # of them all

    def write(self, out: rib.Writer, unlit_by: Sequence[str] = (), groups: str = "") -> None:
        start, links = 0, b"".join(rib.request("Illuminate", handle, 0) for handle in unlit_by)
        if groups:
            links += rib.request("Attribute", "grouping", parameters={"string membership": groups})
        for before, count, after in self.instances:
            out.file.write(b"AttributeBegin\n" + before + links)
            out.transform(self.poses[start:start + count])
            out.file.write(after + b"AttributeEnd\n")
            start += count


@dataclass
class Surroundings:
    """What the instances of one geometry by one instancer have in common."""

    whole: Object
    before: bytes
    after: bytes
    properties: list[Property]


class Objects:
    """Collects them, in one walk through the scene."""

    def __init__(self, depsgraph: Any, shapes: Shapes, warn: Callable[[str], None], is_for_blender: bool,
                 keeps_names: bool) -> None:
        """With `keeps_names`, instances have the name of their object, and so cannot be edited apart from it."""
        self.depsgraph = depsgraph
        self.shapes = shapes
        self.warn = warn
        self.is_for_blender = is_for_blender
        self.keeps_names = keeps_names
        self.by_name: dict[str, Object] = {}
        self.surroundings: dict[Hashable, Surroundings | None] = {}
        self.has_catcher = self.has_holdout = False

    def add(self, instance: Any) -> None:
        source = instance.object
        kind = source.type
        if kind in UNSUPPORTED:
            self.warn(f'Object "{source.name}" is {UNSUPPORTED[kind]}, and is left out')
        if kind not in ("MESH", "CURVES", "VOLUME"):
            return
        key = (source.name_full, source.data.as_pointer(), instance.is_instance and instance.parent.name_full,
               instance.show_self, instance.show_particles)
        if key not in self.surroundings:
            self.surroundings[key] = self.surround(instance)
        if around := self.surroundings[key]:
            poses, after = self.shapes.motion.of_instance(instance), around.after
            if around.properties:
                after = self.encode_properties(instance, around.properties) + after
            around.whole.instances.append((around.before, len(poses), after))
            around.whole.poses += poses

    def encode_properties(self, instance: Any, properties: list[Property]) -> bytes:
        values = {f"float[4] {wanted.attribute}":
                  self.shapes.motion.projection_row(instance, *wanted) if wanted.meaning in NEIGHBOURS else
                  primvars.of_instance(instance, wanted, self.depsgraph, self.warn) for wanted in properties}
        return rib.text(lambda out: out.request("Attribute", "user", parameters=values))

    def surround(self, instance: Any) -> Surroundings | None:
        """None if it shows nothing."""
        shapes, source = self.shapes.of(instance), instance.object
        if not shapes:
            return None
        owners = [source, instance.parent] if instance.is_instance else [source]
        names = list(dict.fromkeys(owner.name_full for owner in owners))
        name = " in ".join(names)
        while name in self.by_name and self.by_name[name].owners != names:
            name += "'"
        whole = self.by_name.setdefault(name, Object(names))
        whole.shapes |= {shape.handle: shape for shape in shapes}
        wanted = {each for material in slot_materials(source) for each in self.shapes.materials.properties_of(material)}
        return Surroundings(
            whole, rib.text(lambda out: self.write_attributes(out, source.name if self.keeps_names else name, owners)),
            b"".join(rib.request("ObjectInstance", shape.handle) for shape in shapes), sorted(wanted))

    def write_attributes(self, out: rib.Writer, name: str, owners: list[Any]) -> None:
        source, in_layer, layer = owners[0], owners[-1].original, self.depsgraph.view_layer
        hidden = {"integer " + kind: 0 for owner in owners for kind, flag in VISIBILITY.items()
                  if not getattr(owner, flag)}
        if in_layer.indirect_only_get(view_layer=layer):
            hidden["integer camera"] = 0
        linking.report_untranslated(source, self.warn)
        out.request("Attribute", "identifier", parameters=identifiers(source, name))
        out.request("ShadingRate", self.depsgraph.scene.pail.shading_rate)
        if source.lightgroup:
            out.request("Attribute", "light", parameters={"string group": source.lightgroup})
        if hidden:
            out.request("Attribute", "visibility", parameters=hidden)
        holds_out = source.is_holdout or in_layer.holdout_get(view_layer=layer)
        catches = any(owner.is_shadow_catcher for owner in owners)
        if catches and not self.is_for_blender:
            self.warn(f'Object "{source.name}" is a shadow catcher, and outside Blender is rendered as any other')
        if holds_out or (catches and self.is_for_blender):
            out.request("Matte", 1)
        self.has_holdout |= holds_out
        self.has_catcher |= catches and self.is_for_blender
