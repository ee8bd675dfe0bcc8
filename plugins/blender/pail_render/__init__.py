"""Pail as a render engine of Blender, and a live link to its viewer."""
import bpy

from . import engine, live_link, panels, settings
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
    panels.QualityPanel,
    panels.WarningsPanel,
    panels.LightPathsPanel,
    panels.MotionBlurPanel,
    panels.LightPanel,
)


def register() -> None:
    for kind in CLASSES:
        bpy.utils.register_class(kind)
    bpy.types.Scene.pail = bpy.props.PointerProperty(type=settings.SceneSettings)
    panels.attach()


def unregister() -> None:
    live_link.disconnect()
    panels.detach()
    del bpy.types.Scene.pail
    for kind in reversed(CLASSES):
        bpy.utils.unregister_class(kind)
