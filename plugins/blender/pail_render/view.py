"""The scene's view transform, as the parameters of a Display request.

Blender bakes all but the plainest into a table, by saving a picture of all colours as it would save a render. So
looks, curves and white balance come along, and Pail need not be able to read Blender's OpenColorIO config.
"""
from pathlib import Path
from typing import Any

import bpy
import numpy as np

SIDE = 67  # three steps to a stop
LEVELS = (np.exp2(np.linspace(0, 22, SIDE)) - 1) / 1024  # as Pail spaces them


def is_plain_srgb(scene: Any) -> bool:
    view = scene.view_settings
    return (scene.display_settings.display_device == "sRGB" and view.view_transform == "Standard"
            and view.look == "None" and not view.use_curve_mapping and not getattr(view, "use_white_balance", False))


def all_colours() -> np.ndarray:
    """Blender's rows run upward."""
    blue, green, red = np.meshgrid(LEVELS, LEVELS, LEVELS, indexing="ij")
    pixels = np.stack([red, green, blue, np.ones_like(red)], axis=-1).reshape(SIDE * SIDE, SIDE, 4)
    return pixels[::-1].astype(np.float32).ravel()


def bake(original: Any, path: Path) -> None:
    """Exposure and gamma are left to Pail, which applies them before and after, as Blender does."""
    scene = original.copy()
    image = bpy.data.images.new("Pail's view transform", SIDE, SIDE * SIDE, float_buffer=True)
    try:
        scene.view_settings.gamma = 1
        if not scene.view_settings.use_curve_mapping:
            scene.view_settings.exposure = 0
        output = scene.render.image_settings
        output.color_management = "FOLLOW_SCENE"
        output.file_format, output.color_mode, output.color_depth, output.tiff_codec = "TIFF", "RGB", "16", "NONE"
        scene.render.use_multiview = False
        image.pixels.foreach_set(all_colours())
        image.save_render(str(path), scene=scene)
    finally:
        bpy.data.images.remove(image)
        bpy.data.scenes.remove(scene)


def parameters(scene: Any, folder: Path) -> dict[str, Any]:
    """Curves come before the exposure, so with them it is in the table."""
    view = scene.view_settings
    tone = {"viewexposure": 0.0 if view.use_curve_mapping else view.exposure, "viewgamma": max(view.gamma, 0.01)}
    if is_plain_srgb(scene):
        return {"view": "srgb"} | tone
    path = folder / "view-transform.tif"
    bake(scene.original, path)
    return {"view": str(path), "viewdisplay": scene.display_settings.display_device} | tone
