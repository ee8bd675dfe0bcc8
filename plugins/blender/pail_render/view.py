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


def copy_curves(given: Any, mapping: Any) -> None:
    for name in ("use_clip", "clip_min_x", "clip_min_y", "clip_max_x", "clip_max_y", "black_level", "white_level",
                 "extend", "tone"):
        setattr(mapping, name, getattr(given, name))
    for given_curve, curve in zip(given.curves, mapping.curves):
        while len(curve.points) < len(given_curve.points):
            curve.points.new(0, 0)
        for given_point, point in zip(given_curve.points, curve.points):
            point.location, point.handle_type = given_point.location, given_point.handle_type
    mapping.update()


def copy_view(original: Any, scene: Any) -> None:
    """Exposure and gamma are left to Pail, which applies them before and after, as Blender does."""
    given, view = original.view_settings, scene.view_settings
    scene.display_settings.display_device = original.display_settings.display_device
    for name in ("view_transform", "look", "use_curve_mapping", "use_white_balance", "white_balance_temperature",
                 "white_balance_tint"):
        if hasattr(given, name):
            setattr(view, name, getattr(given, name))
    if given.use_curve_mapping:
        view.exposure = given.exposure
        copy_curves(given.curve_mapping, view.curve_mapping)


def bake(original: Any, path: Path) -> None:
    """Bakes the table in a new scene: removing a copy would leave its objects and collections a user too many."""
    scene = bpy.data.scenes.new("Pail's view transform")
    image = bpy.data.images.new("Pail's view transform", SIDE, SIDE * SIDE, float_buffer=True)
    try:
        copy_view(original, scene)
        scene.render.dither_intensity = 0
        output = scene.render.image_settings
        output.file_format, output.color_mode, output.color_depth, output.tiff_codec = "TIFF", "RGB", "16", "NONE"
        image.pixels.foreach_set(all_colours())
        image.save_render(str(path), scene=scene)
    finally:
        bpy.data.images.remove(image)
        bpy.data.scenes.remove(scene)


def baked_settings(scene: Any) -> tuple[Any, ...]:
    """All that the table depends on."""
    view, mapping = scene.view_settings, scene.view_settings.curve_mapping
    curves = view.use_curve_mapping and (
        view.exposure, mapping.black_level[:], mapping.white_level[:], mapping.extend, mapping.tone,
        [[(point.location[:], point.handle_type) for point in curve.points] for curve in mapping.curves])
    balance = getattr(view, "use_white_balance", False) and (view.white_balance_temperature, view.white_balance_tint)
    return scene.display_settings.display_device, view.view_transform, view.look, curves, balance


class ViewTransform:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.parameters: dict[str, Any] = {}
        self.tables: dict[str, Path] = {}  # by their settings

    def follow(self, scene: Any) -> bool:
        """Whether the parameters have changed. Curves come before the exposure, so with them it is in the table."""
        view, earlier = scene.view_settings, self.parameters
        self.parameters = {"view": "srgb"} if is_plain_srgb(scene) else {
            "view": str(self.table(scene)), "viewdisplay": scene.display_settings.display_device}
        self.parameters |= {"viewexposure": 0.0 if view.use_curve_mapping else view.exposure,
                            "viewgamma": max(view.gamma, 0.01)}
        return self.parameters != earlier

    def table(self, scene: Any) -> Path:
        settings = repr(baked_settings(scene))
        if settings not in self.tables:
            path = self.folder / f"view-transform-{len(self.tables) + 1}.tif"
            bake(scene, path)
            self.tables[settings] = path
        return self.tables[settings]
