"""What Blender says has changed. It only spares work: what is translated again is still compared with what was."""
from dataclasses import dataclass, field
from typing import Any

import bpy


@dataclass
class Changes:
    """Names are full ones. An empty one serves a change of view."""

    everything: bool = False
    layout: bool = False  # which objects there are, or where, or how they look
    world: bool = False
    geometry: set[str] = field(default_factory=set)  # of objects
    materials: set[str] = field(default_factory=set)
    lights: dict[str, Any] = field(default_factory=dict)  # evaluated objects
    images: list[Any] = field(default_factory=list)

    @staticmethod
    def of_everything() -> "Changes":
        return Changes(everything=True, layout=True, world=True)

    @staticmethod
    def of(depsgraph: Any) -> "Changes":
        """Reads the depsgraph's updates, which are valid only within Blender's call about them."""
        changes = Changes()
        for update in depsgraph.updates:
            changes.add(update.id, update.is_updated_geometry)
        # When a light is animated, its objects go unmentioned.
        unmentioned = {update.id.name_full for update in depsgraph.updates if isinstance(update.id, bpy.types.Light)}
        unmentioned -= {source.data.name_full for source in changes.lights.values()}
        for each in depsgraph.ids if unmentioned else ():
            if isinstance(each, bpy.types.Object) and each.type == "LIGHT" and each.data.name_full in unmentioned:
                changes.add(each, False)
        return changes

    def add(self, changed: Any, has_new_geometry: bool) -> None:
        types = bpy.types
        if isinstance(changed, types.Object):
            if changed.type == "LIGHT":
                self.lights[changed.name_full] = changed
            elif has_new_geometry:
                self.geometry.add(changed.name_full)
            self.layout |= changed.type not in ("LIGHT", "CAMERA")
        elif isinstance(changed, types.Material):
            self.materials.add(changed.name_full)
        elif isinstance(changed, types.Image):
            self.images.append(changed.original)
        self.layout |= isinstance(changed, (types.Scene, types.Collection, types.Material, types.Image))
        self.world |= isinstance(changed, (types.Scene, types.World, types.Image))
