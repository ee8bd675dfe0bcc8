"""What the user sets: the place of Pail's programs, and each scene's quality."""
import shutil
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty


class PailError(Exception):
    """Why there is no picture, in words for the user."""


# Blender finds properties among a class's annotations. They are not types, so they are not written as types.
class Preferences(bpy.types.AddonPreferences):
    bl_idname = __package__
    __annotations__ = {
        "program": StringProperty(name="Pail Program", subtype="FILE_PATH",
                                  description="The pail program. If this is empty, it is found on PATH"),
        "farm_options": StringProperty(name="Farm Options", description="More options for pail-farm, as in a shell. "
                                       "For example: --threads 16 --sbatch=--partition=render"),
    }

    def draw(self, context: Any) -> None:
        self.layout.prop(self, "program")
        self.layout.prop(self, "farm_options")
        try:
            self.layout.label(text=find_program("pail"), icon="CHECKMARK", translate=False)
        except PailError as error:
            self.layout.label(text=str(error), icon="ERROR")


class SceneSettings(bpy.types.PropertyGroup):
    __annotations__ = {
        "samples": IntProperty(name="Samples", default=64, min=1, max=65536, soft_max=4096,
                               description="Paths of light for each pixel. Four times as many halve the noise"),
        "viewport_samples": IntProperty(name="Viewport Samples", default=64, min=1, max=65536, soft_max=4096,
                                        description="Paths of light for each pixel of the rendered viewport"),
        "viewport_denoise": BoolProperty(name="Denoise Viewport", default=True,
                                         description="Remove the noise once the viewport has all its samples"),
        "seed": IntProperty(name="Seed", min=0, description="Another seed gives other noise"),
        "denoise": BoolProperty(name="Denoise", description="Remove the noise from the finished picture",
                                update=lambda _, context: context.view_layer.update_render_passes()),
        "unbiased": BoolProperty(name="Unbiased", description="Use camera rays, with no radiance cache and no "
                                 "adaptive sampling. Clamping and Filter Glossy stay as Light Paths has them"),
        "hider": EnumProperty(name="Hider", description="How Pail finds what the camera sees", items=[
            ("AUTO", "Automatic", "Whichever suits the scene"),
            ("RAYTRACE", "Camera Rays", "Trace a ray for each sample. Suits faces that are smaller than a pixel"),
            ("REYES", "REYES", "Shade once for many samples. Suits blur and displacement")]),
        "pixel_samples": IntProperty(name="Pixel Samples", default=4, min=1, max=64, soft_max=16,
                                     description="Samples along each side of a pixel, for edges and blur"),
        "shading_rate": FloatProperty(name="Shading Rate", default=1, min=0.01, soft_max=16,
                                      description="The area in pixels that is shaded as one. Less is sharper"),
    }


def preferences() -> Any:
    """None where the add-on runs without being installed."""
    addon = bpy.context.preferences.addons.get(__package__)
    return addon and addon.preferences


def find_program(name: str) -> str:
    """`pail` as the preferences give it, with the others beside it; otherwise any of them on PATH."""
    chosen = preferences().program if preferences() else ""
    if chosen:
        path = Path(bpy.path.abspath(chosen)).expanduser()
        path = path / "pail" if path.is_dir() else path
        if not shutil.which(path):
            raise PailError(f"{path}, which the Pail add-on's preferences name, is not a program")
        found = shutil.which(str(path if name == "pail" else path.with_name(name)))
        if found:
            return found
    found = shutil.which(name)
    if not found:
        raise PailError(f"{name} is not on PATH. Say where Pail is in the add-on's preferences")
    return found
