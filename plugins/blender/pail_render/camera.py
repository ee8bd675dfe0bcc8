"""The picture's size, the lens, and where the camera stands."""
import math
from dataclasses import dataclass
from typing import Any, Callable

import numpy as np
from mathutils import Matrix

from . import rib


@dataclass(frozen=True)
class Region:
    """The pixels to render, counted from the bottom left as Blender does."""

    full_width: int
    full_height: int
    columns: range
    rows: range


def region(render: Any) -> Region:
    width = render.resolution_x * render.resolution_percentage // 100
    height = render.resolution_y * render.resolution_percentage // 100
    if not render.use_border:
        return Region(width, height, range(width), range(height))

    def span(low: float, high: float, size: int) -> range:
        # Blender multiplies in single precision, and then truncates.
        return range(int(np.float32(low * size)), int(np.float32(high * size)))

    return Region(width, height, span(render.border_min_x, render.border_max_x, width),
                  span(render.border_min_y, render.border_max_y, height))


def world_to_camera(camera: Any) -> np.ndarray:
    """Blender's camera looks down -z and ignores its own scale; RenderMan's looks down +z."""
    return rib.matrix(Matrix.Diagonal((1, 1, -1, 1)) @ camera.matrix_world.normalized().inverted_safe())


def world_to_raster(camera: Any, depsgraph: Any) -> np.ndarray:
    """The matrix from the world to homogeneous pixels, counted from the top left corner."""
    render = depsgraph.scene.render
    area = region(render)
    projection = camera.calc_matrix_camera(depsgraph, x=area.full_width, y=area.full_height,
                                           scale_x=render.pixel_aspect_x, scale_y=render.pixel_aspect_y)
    to_pixels = Matrix.Diagonal((area.full_width / 2, -area.full_height / 2, 1, 1)) @ Matrix.Translation((1, -1, 0))
    return rib.matrix(to_pixels @ projection @ camera.matrix_world.normalized().inverted_safe())


def write_format(out: rib.Writer, area: Region, pixel_aspect: float) -> None:
    width, height = area.full_width, area.full_height
    out.request("Format", width, height, pixel_aspect)

    def fraction(pixel: int, size: int) -> float:
        return 1 if pixel == size else max(pixel - 0.25, 0) / size  # RenderMan rounds up

    out.request("CropWindow", fraction(area.columns.start, width), fraction(area.columns.stop, width),
                fraction(height - area.rows.stop, height), fraction(height - area.rows.start, height))


def focus_distance(camera: Any) -> float:
    dof = camera.data.dof
    if not dof.focus_object:
        return dof.focus_distance
    target = dof.focus_object.matrix_world.translation
    bone = dof.focus_object.pose and dof.focus_object.pose.bones.get(dof.focus_subtarget)
    if bone:
        target = dof.focus_object.matrix_world @ bone.head
    return abs((target - camera.matrix_world.translation).dot(camera.matrix_world.col[2].xyz.normalized()))


def write_focus(out: rib.Writer, camera: Any, warn: Callable[[str], None]) -> None:
    """Without a camera, all is sharp."""
    lens = camera and camera.data
    if lens and lens.type not in ("PERSP", "ORTHO"):
        warn(f'Camera "{camera.name}" is panoramic, and is rendered in perspective')
    if not (lens and lens.dof.use_dof):
        out.request("DepthOfField")
        return
    focal_length = 1 if lens.type == "ORTHO" else lens.lens / 1000
    out.request("DepthOfField", max(lens.dof.aperture_fstop, 1e-5), focal_length, focus_distance(camera))
    if lens.dof.aperture_blades or lens.dof.aperture_ratio != 1:
        warn(f'Camera "{camera.name}": the aperture is round, whatever its blades and ratio')


def write_lens(out: rib.Writer, camera: Any, render: Any, warn: Callable[[str], None]) -> None:
    lens = camera.data
    area = region(render)
    width, height = area.full_width * render.pixel_aspect_x, area.full_height * render.pixel_aspect_y
    # The sensor, the orthographic scale and the shift are all measured along one side of the picture.
    side = {"AUTO": max(width, height), "HORIZONTAL": width, "VERTICAL": height}[lens.sensor_fit]
    window = np.array([-width, width, -height, height]) / side + 2 * np.repeat([lens.shift_x, lens.shift_y], 2)
    if lens.type == "ORTHO":
        out.request("Projection", "orthographic")
        window *= lens.ortho_scale / 2
    else:
        sensor = lens.sensor_height if lens.sensor_fit == "VERTICAL" else lens.sensor_width
        fov = math.degrees(2 * math.atan(sensor / (2 * lens.lens)))
        out.request("Projection", "perspective", parameters={"fov": fov})
    out.request("ScreenWindow", *window.tolist())
    out.request("Clipping", lens.clip_start, lens.clip_end)
    write_focus(out, camera, warn)
