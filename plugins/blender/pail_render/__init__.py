"""Pail as a render engine of Blender, and a live link to its viewer."""
import bpy

from . import engine, farm, live_link, panels, settings, shading
from . import translators  # noqa: F401, which registers them

bl_info = {
    "name": "Pail",
    "description": "Render with Pail, and relight in its viewer",
    "version": (0, 1, 0),
    "blender": (3, 4, 0),
    "location": "Render Properties > Render Engine",
    "category": "Render",
}

CLASSES = (
    settings.Preferences,
    settings.SceneSettings,
    engine.Engine,
    live_link.OpenInViewer,
    live_link.ApplyViewerLights,
    farm.RenderOnFarm,
    panels.QualityPanel,
    panels.WarningsPanel,
    panels.LightPathsPanel,
    panels.MotionBlurPanel,
    panels.LightPanel,
    panels.DisplacementPanel,
    panels.PassesPanel,
    panels.AovsPanel,
    panels.LightGroupsPanel,
    panels.OverridesPanel,
    panels.ObjectPanel,
)


def register() -> None:
    for kind in CLASSES:
        bpy.utils.register_class(kind)
    bpy.types.Scene.pail = bpy.props.PointerProperty(type=settings.SceneSettings)
    panels.attach()
    for handlers, handler in engine.handlers():
        handlers.append(handler)


def unregister() -> None:
    live_link.disconnect()
    shading.stop_all()
    engine.end_animations()
    for handlers, handler in engine.handlers():
        handlers.remove(handler)
    panels.detach()
    del bpy.types.Scene.pail
    for kind in reversed(CLASSES):
        bpy.utils.unregister_class(kind)
