"""Pail's panels in the Properties editor, and those of Blender's own that apply to it."""
import textwrap
from typing import Any, Iterator

import bpy

from . import live_link, messages, transport
from .farm import RenderOnFarm
from .graph.sites import RAY_KINDS
from .materials import displacement_settings
from .objects import VISIBILITY

# Nearly every panel that suits any engine names this one.
GENERIC_ENGINE = "BLENDER_RENDER"
LEFT_OUT = ("FREESTYLE", "freestyle", "DATA_PT_light", "DATA_PT_spot")
BORROWED = {"EEVEE_MATERIAL_PT_context_material", "EEVEE_MATERIAL_PT_surface", "EEVEE_WORLD_PT_surface",
            "EEVEE_MATERIAL_PT_volume", "EEVEE_WORLD_PT_volume", "EEVEE_WORLD_PT_mist", "MATERIAL_PT_preview",
            "DATA_PT_camera_dof"}
CHARACTER_WIDTH = 7.5  # in pixels, generously: labels do not wrap by themselves
MOST_WARNINGS = 50
LABELS = {"shadow_soft_size": "Radius", "use_shadow": "Cast Shadow"}  # Blender's own panels set these too
PASSES = {
    "Data": {"use_pass_z": "Depth", "use_pass_mist": "Mist", "use_pass_position": "Position",
             "use_pass_normal": "Normal", "use_pass_vector": "Vector", "use_pass_uv": "UV",
             "denoising_store_passes": "Denoising Data", "pass_debug_sample_count": "Sample Count"},
    "Indexes": {"use_pass_object_index": "Object", "use_pass_material_index": "Material"},
    **{lobe: {f"use_pass_{lobe.lower()}_{part.lower()}": part for part in ("Direct", "Indirect", "Color")}
       for lobe in ("Diffuse", "Glossy", "Transmission")},
    "Volume": {"use_pass_volume_direct": "Direct", "use_pass_volume_indirect": "Indirect"},
    "Other": {"use_pass_emit": "Emission", "use_pass_environment": "Environment",
              "use_pass_ambient_occlusion": "Ambient Occlusion", "use_pass_shadow_catcher": "Shadow Catcher"},
    "Cryptomatte": {"use_pass_cryptomatte_object": "Object", "use_pass_cryptomatte_material": "Material",
                    "use_pass_cryptomatte_asset": "Asset"},
}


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

    def show_list(self, widget: str, layer: Any, item: str) -> None:
        """One of a view layer's, with buttons that add and remove."""
        row = self.layout.row()
        row.template_list(widget, f"pail_{item}s", layer, f"{item}s", layer, f"active_{item}_index", rows=3)
        buttons = row.column(align=True)
        buttons.operator(f"scene.view_layer_add_{item}", icon="ADD", text="")
        buttons.operator(f"scene.view_layer_remove_{item}", icon="REMOVE", text="")


class QualityPanel(Panel, bpy.types.Panel):
    bl_idname = "PAIL_PT_quality"
    bl_label = "Pail"

    def draw(self, context: Any) -> None:
        draw_operators(self.layout)
        settings = context.scene.pail
        self.show(settings, "samples", "viewport_samples", "seed", "denoise", "viewport_denoise", "unbiased")
        if not settings.unbiased:
            self.show(settings, "hider")
            if settings.hider != "RAYTRACE":
                self.show(settings, "pixel_samples", "shading_rate")
            if settings.hider != "REYES" and hasattr(context.scene, "cycles"):
                self.show(context.scene.cycles, "use_adaptive_sampling", "adaptive_threshold", "adaptive_min_samples")
        if hasattr(context.scene, "cycles"):
            self.show(context.scene.cycles, "film_exposure", "pixel_filter_type", "filter_width")
        else:
            self.show(context.scene.render, "filter_size")
        self.show(context.scene.render, "film_transparent", "preview_pixel_size")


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


class DisplacementPanel(Panel, bpy.types.Panel):
    bl_idname = "PAIL_PT_displacement"
    bl_label = "Displacement"
    bl_context = "material"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.engine == "PAIL" and displacement_settings(context.material) is not None

    def draw(self, context: Any) -> None:
        self.show(displacement_settings(context.material), "displacement_method")


class PassesPanel(Panel, bpy.types.Panel):
    bl_idname = "PAIL_PT_passes"
    bl_label = "Passes"
    bl_context = "view_layer"

    def draw(self, context: Any) -> None:
        layer, self.layout.use_property_split = context.view_layer, True
        for heading, labels in PASSES.items():
            column = self.layout.column(heading=heading, align=True)
            for setting, label in labels.items():
                owner = layer if hasattr(layer, setting) else getattr(layer, "cycles", None)
                if owner:
                    column.prop(owner, setting, text=label)


class AovsPanel(Panel, bpy.types.Panel):
    bl_idname = "PAIL_PT_aovs"
    bl_label = "Shader AOVs"
    bl_context = "view_layer"

    def draw(self, context: Any) -> None:
        self.show_list("VIEWLAYER_UL_aov", context.view_layer, "aov")


class OverridesPanel(Panel, bpy.types.Panel):
    bl_idname = "PAIL_PT_overrides"
    bl_label = "Overrides"
    bl_context = "view_layer"

    def draw(self, context: Any) -> None:
        layer = context.view_layer
        self.show(layer, *(name for name in ("material_override", "world_override") if hasattr(layer, name)))


class LightGroupsPanel(Panel, bpy.types.Panel):
    bl_idname = "PAIL_PT_light_groups"
    bl_label = "Light Groups"
    bl_context = "view_layer"

    def draw(self, context: Any) -> None:
        layer = context.view_layer
        self.show_list("UI_UL_list", layer, "lightgroup")
        if context.scene.world:
            self.layout.prop_search(context.scene.world, "lightgroup", layer, "lightgroups", text="World")


class ObjectPanel(Panel, bpy.types.Panel):
    bl_idname = "PAIL_PT_object"
    bl_label = "Pail"
    bl_context = "object"

    def draw(self, context: Any) -> None:
        source = context.object
        self.layout.use_property_split = True
        if source.type == "LIGHT":
            self.show(source, *RAY_KINDS.values())
        else:
            self.show(source, "is_shadow_catcher", "is_holdout", *VISIBILITY.values())
        self.layout.prop_search(source, "lightgroup", context.view_layer, "lightgroups", text="Light Group")
        if source.type == "LIGHT" and hasattr(source, "light_linking"):
            self.layout.prop(source.light_linking, "receiver_collection", text="Light Linking")
            self.layout.prop(source.light_linking, "blocker_collection", text="Shadow Linking")


def draw_operators(layout: Any) -> None:
    layout.operator(live_link.OpenInViewer.bl_idname, icon="LIGHT")
    if live_link.is_connected():
        layout.operator(live_link.ApplyViewerLights.bl_idname, icon="IMPORT")
    layout.operator(RenderOnFarm.bl_idname, icon="RENDER_ANIMATION")


def draw_menu_item(menu: Any, context: Any) -> None:
    menu.layout.separator()
    draw_operators(menu.layout)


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
