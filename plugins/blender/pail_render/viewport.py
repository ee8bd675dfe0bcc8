"""Rendered shading in a 3D viewport: drafts while things move, and the refining picture when they rest."""
import time
from dataclasses import dataclass
from typing import Any, Callable, Iterable

import numpy as np
from mathutils import Matrix

from . import camera, passes, rib, transport
from .changes import Changes
from .export import Export
from .renderer import Bucket
from .session import Session, new_folder

REST_SECONDS = 0.15
REFRESH_SECONDS = 0.1  # between the pictures that are shown while one refines

Border = tuple[float, ...]  # left, right, bottom and top, as shares of the viewport
WHOLE = (0, 1, 0, 1)


def render_border(view: Any, space: Any, lens: Any, scene: Any) -> Border:
    """The camera's view has the scene's render region, and any other has the viewport's own."""
    if view.view_perspective != "CAMERA":
        return (space.render_border_min_x, space.render_border_max_x, space.render_border_min_y,
                space.render_border_max_y) if space.use_render_border else WHOLE
    render = scene.render
    if not (lens and render.use_border):
        return WHOLE
    corners = np.array([view.window_matrix @ corner.to_4d() for corner in lens.data.view_frame(scene=scene)])
    across, up = (corners[:, :2] / corners[:, 3:]).T / 2 + 0.5
    return (*(across.min() + np.ptp(across) * side for side in (render.border_min_x, render.border_max_x)),
            *(up.min() + np.ptp(up) * side for side in (render.border_min_y, render.border_max_y)))


@dataclass(frozen=True)
class Viewpoint:
    width: int
    height: int
    view: Any  # from the world to an eye that looks down -z
    projection: Any  # as OpenGL has it
    clipping: tuple[float, float]  # in perspective, where the matrix is too coarse to tell
    lens: Any = None  # the camera that it looks through
    space: Any = None  # which may hide objects
    border: Border = WHOLE

    @staticmethod
    def of(context: Any, depsgraph: Any, pixel_size: int) -> "Viewpoint":
        region, view, space = context.region, context.region_data, context.space_data
        viewer = space.camera if view.view_perspective == "CAMERA" else None
        lens = viewer.evaluated_get(depsgraph) if viewer and viewer.type == "CAMERA" else None
        clipped = lens.data if lens else space
        return Viewpoint(max(region.width // pixel_size, 1), max(region.height // pixel_size, 1), view.view_matrix,
                         view.window_matrix, (clipped.clip_start, clipped.clip_end), lens, space,
                         render_border(view, space, lens, depsgraph.scene))

    @property
    def region(self) -> camera.Region:
        """At least one pixel, even if the border is out of sight."""
        def span(low: float, high: float, size: int) -> range:
            start = min(max(round(low * size), 0), size - 1)
            return range(start, min(max(round(high * size), start + 1), size))

        left, right, bottom, top = self.border
        return camera.Region(self.width, self.height, span(left, right, self.width), span(bottom, top, self.height))

    def write(self, out: rib.Writer, warn: Callable[[str], None]) -> None:
        matrix, is_perspective = self.projection, self.projection[3][3] == 0
        (near, far), retreat = self.clipping, 0.0
        middles = [matrix[axis][2] if is_perspective else -matrix[axis][3] for axis in (0, 1)]
        if is_perspective:
            out.request("Projection", "perspective", parameters={"fov": 90})
        else:
            out.request("Projection", "orthographic")
            near, far = ((matrix[2][3] + side) / matrix[2][2] for side in (1, -1))
            retreat = 0 if near > 0 else (far - near) / 1000 - near  # such a view also shows what is behind its eye
        out.request("ScreenWindow",
                    *((middles[axis] + side) / matrix[axis][axis] for axis in (0, 1) for side in (-1, 1)))
        out.request("Clipping", near + retreat, far + retreat)
        camera.write_focus(out, self.lens, warn)
        out.transform([rib.matrix(Matrix.Translation((0, 0, retreat)) @ Matrix.Diagonal((1, 1, -1, 1)) @ self.view)])


class ViewportExport(Export):
    viewpoint: Viewpoint  # valid only during a call from Blender

    def warn(self, message: str) -> None:
        """A note, such as which denoiser stands in, would be there every time."""
        if not message.startswith("pail: note: "):
            super().warn(message)

    def is_for_blender(self, depsgraph: Any) -> bool:
        return True

    def has_passes(self, depsgraph: Any) -> bool:
        return False

    def instances(self, depsgraph: Any) -> Iterable[Any]:
        space = self.viewpoint.space
        return (instance for instance in depsgraph.object_instances
                if not space or (instance.parent or instance.object).visible_in_viewport_get(space))

    def write_options(self, out: rib.Writer, depsgraph: Any) -> None:
        """Camera rays refine best, and cost a new view the least."""
        scene = depsgraph.scene
        out.request("Display", "viewport.tif", "file", passes.mode([], self.has_catcher))
        camera.write_format(out, self.viewpoint.region, 1)
        transport.write_quality(out, scene, "RAYTRACE", for_viewport=True, warn=self.warn)

    def write_camera(self, out: rib.Writer, depsgraph: Any) -> None:
        self.viewpoint.write(out, self.warn)


class Viewport:
    """Its methods raise PailError or OSError, after which it can only be closed."""

    def __init__(self, depsgraph: Any, viewpoint: Viewpoint, report: Callable[[str], None]) -> None:
        self.export = ViewportExport(new_folder(), report)
        self.export.viewpoint = viewpoint
        self.session = Session(self.export, "progressive", depsgraph)
        self.session.ask()
        self.is_transparent = depsgraph.scene.render.film_transparent
        self.picture: np.ndarray | None = None  # rows from the top
        self.area = viewpoint.region  # that the picture covers
        self.progress = 0.0
        self.is_drafting = self.has_news = self.has_litter = False
        self.changed_at = self.shown_at = 0.0

    def close(self) -> None:
        self.session.close()

    def follow(self, depsgraph: Any, viewpoint: Viewpoint, changes: Changes) -> None:
        self.export.viewpoint = viewpoint
        self.is_transparent = depsgraph.scene.render.film_transparent
        if self.session.follow(depsgraph, changes):
            self.session.ask(draft=True)
            self.is_drafting, self.progress, self.changed_at = True, 0, time.monotonic()
            self.has_litter |= changes.layout or changes.world or bool(changes.lights)

    @property
    def is_finished(self) -> bool:
        return not (self.is_drafting or self.has_news or self.session.renderer.is_busy)

    def poll(self, seconds: float = 0) -> bool:
        """To be called often. True if `picture` is a new one."""
        renderer = self.session.renderer
        ended, buckets = renderer.ended, renderer.poll(seconds)
        now = time.monotonic()
        self.has_news |= bool(buckets)
        if buckets and not self.is_drafting and renderer.begun == renderer.asked:
            self.progress = buckets[-1].progress
        if self.is_drafting and not renderer.is_busy and now - self.changed_at > REST_SECONDS:
            self.rest()
        is_due = renderer.ended != ended or (not self.is_drafting and now - self.shown_at > REFRESH_SECONDS)
        if not (self.has_news and is_due) or renderer.unpainted:
            return False
        height, width, _ = renderer.picture.shape
        self.picture = passes.with_shadows(passes.Pixels(renderer, Bucket(0, 0, width, height), None, {}),
                                           self.is_transparent)
        self.area, self.has_news, self.shown_at = self.export.viewpoint.region, False, now
        return True

    def rest(self) -> None:
        self.session.ask()
        self.is_drafting = False
        if self.has_litter:
            self.session.editor.sweep()
            self.has_litter = False

    def status(self) -> str:
        return "Draft" if self.is_drafting else "Rendered" if self.is_finished else f"Rendering, {self.progress:.0%}"
