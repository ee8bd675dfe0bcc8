"""Pail's panels in the Properties editor, and those of Blender's own that apply to it."""
import textwrap
from typing import Any, Iterator

import bpy

from . import messages, transport
from .live_link import OpenInViewer

# Nearly every panel that suits any engine names this one.
GENERIC_ENGINE = "BLENDER_RENDER"
LEFT_OUT = ("FREESTYLE", "freestyle", "DATA_PT_light", "DATA_PT_spot", "DATA_PT_preview", "MATERIAL_PT_preview")
BORROWED = {"EEVEE_MATERIAL_PT_context_material", "EEVEE_MATERIAL_PT_surface", "EEVEE_WORLD_PT_surface"}
CHARACTER_WIDTH = 7.5  # in pixels, generously: labels do not wrap by themselves
MOST_WARNINGS = 50
LABELS = {"shadow_soft_size": "Radius", "use_shadow": "Cast Shadow"}  # Blender's own panels set these too


class Panel:
    bl_space_type = "PROPERTIES"
    bl_region_type = "WINDOW"
    bl_context = "render"
    layout: Any

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.engine == "PAIL"

    def show(self, owner: Any, *names: str) -> None:
        self.layout.use_property_split = True
        for name in names:
            self.layout.prop(owner, name, **({"text": LABELS[name]} if name in LABELS else {}))


class QualityPanel(Panel, bpy.types.Panel):
    bl_idname = "PAIL_PT_quality"
    bl_label = "Pail"

    def draw(self, context: Any) -> None:
        self.layout.operator(OpenInViewer.bl_idname, icon="LIGHT")
        settings = context.scene.pail
        self.show(settings, "samples", "seed", "denoise", "unbiased")
        if not settings.unbiased:
            self.show(settings, "hider")
            if settings.hider != "RAYTRACE":
                self.show(settings, "pixel_samples", "shading_rate")
            if settings.hider != "REYES" and hasattr(context.scene, "cycles"):
                self.show(context.scene.cycles, "use_adaptive_sampling", "adaptive_threshold", "adaptive_min_samples")
        self.show(context.scene.render, "filter_size", "film_transparent")


class WarningsPanel(Panel, bpy.types.Panel):
    bl_idname = "PAIL_PT_warnings"
    bl_parent_id = QualityPanel.bl_idname
    bl_label = "Warnings"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(messages.latest)

    def draw(self, context: Any) -> None:
        width = max(int(context.region.width / (CHARACTER_WIDTH * context.preferences.system.ui_scale)), 10)
        for message in messages.latest[:MOST_WARNINGS]:
            lines = self.layout.column(align=True)
            for line in textwrap.wrap(message, width):
                lines.label(text=line, translate=False)
        if len(messages.latest) > MOST_WARNINGS:
            self.layout.label(text=f"{len(messages.latest) - MOST_WARNINGS} more are on the console")


class LightPathsPanel(Panel, bpy.types.Panel):
    bl_idname = "PAIL_PT_light_paths"
    bl_label = "Light Paths"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.engine == "PAIL" and hasattr(context.scene, "cycles")

    def draw(self, context: Any) -> None:
        self.show(context.scene.cycles, *transport.LIGHT_PATHS)


class MotionBlurPanel(Panel, bpy.types.Panel):
    bl_idname = "PAIL_PT_motion_blur"
    bl_label = "Motion Blur"

    def draw_header(self, context: Any) -> None:
        self.layout.prop(context.scene.render, "use_motion_blur", text="")

    def draw(self, context: Any) -> None:
        self.layout.active = context.scene.render.use_motion_blur
        self.show(context.scene.render, "motion_blur_shutter")


class LightPanel(Panel, bpy.types.Panel):
    bl_idname = "PAIL_PT_light"
    bl_label = "Light"
    bl_context = "data"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.engine == "PAIL" and context.light is not None

    def draw(self, context: Any) -> None:
        light = context.light
        self.layout.prop(light, "type", expand=True)
        own = {"POINT": ["shadow_soft_size"], "SUN": ["angle"], "AREA": ["shape", "spread", "size"],
               "SPOT": ["shadow_soft_size", "spot_size", "spot_blend"]}[light.type]
        if light.type == "AREA" and light.shape in ("RECTANGLE", "ELLIPSE"):
            own.append("size_y")
        self.show(light, "color", "energy", *own, "use_shadow")


def draw_menu_item(menu: Any, context: Any) -> None:
    menu.layout.separator()
    menu.layout.operator(OpenInViewer.bl_idname, icon="LIGHT")


def shared_panels() -> Iterator[Any]:
    for panel in bpy.types.Panel.__subclasses__():
        generic = GENERIC_ENGINE in getattr(panel, "COMPAT_ENGINES", ())
        if panel.__name__ in BORROWED or (generic and not any(part in panel.__name__ for part in LEFT_OUT)):
            yield panel


def attach() -> None:
    bpy.types.TOPBAR_MT_render.append(draw_menu_item)
    for panel in shared_panels():
        panel.COMPAT_ENGINES.add("PAIL")


def detach() -> None:
    bpy.types.TOPBAR_MT_render.remove(draw_menu_item)
    for panel in shared_panels():
        panel.COMPAT_ENGINES.discard("PAIL")
