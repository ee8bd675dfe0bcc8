"""Joins a Viewport to Blender's window: polls it, draws its picture, and turns its failure into a message."""
from contextlib import contextmanager
from typing import Any, Iterator

import bpy

from . import messages
from .changes import Changes
from .settings import PailError
from .viewport import Viewpoint, Viewport

POLL_SECONDS = 0.008

running: set["RenderedShading"] = set()


class RenderedShading:
    def __init__(self, engine: Any) -> None:
        self.engine = engine
        self.viewport: Viewport | None = None
        self.failure = ""
        self.status = ""
        self.picture: Any = None  # which is yet to become the texture
        self.texture: Any = None
        self.area: Any = None  # of the viewport, that it covers
        running.add(self)
        if not bpy.app.timers.is_registered(poll_all):
            bpy.app.timers.register(poll_all, persistent=True)

    def stop(self) -> None:
        if self.viewport:
            self.viewport.close()
        self.viewport = None

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """After any fault the scene is exported anew, since some changes may not have been sent."""
        try:
            yield
        except (PailError, OSError) as error:
            self.stop()
            self.failure = str(error)
            messages.add(self.failure)
        except BaseException:
            self.stop()
            raise

    def viewpoint(self, context: Any, depsgraph: Any) -> Viewpoint:
        return Viewpoint.of(context, depsgraph, self.engine.get_preview_pixel_size(depsgraph.scene))

    def update(self, context: Any, depsgraph: Any) -> None:
        with self.guarded():
            if self.viewport:
                changes = Changes.of(depsgraph)
                changes.layout |= not depsgraph.updates  # the viewport itself shows other objects
                self.viewport.follow(depsgraph, self.viewpoint(context, depsgraph), changes)
            else:
                messages.latest.clear()
                self.viewport, self.failure = Viewport(depsgraph, self.viewpoint(context, depsgraph), messages.add), ""

    def draw(self, context: Any, depsgraph: Any) -> None:
        import gpu  # which Blender 3 cannot use without a window
        from gpu_extras.presets import draw_texture_2d

        with self.guarded():
            if self.viewport:
                self.viewport.follow(depsgraph, self.viewpoint(context, depsgraph), Changes())
        if self.picture is not None:
            (height, width, _), flat = self.picture.shape, self.picture.ravel()
            self.texture = gpu.types.GPUTexture((width, height), format="RGBA32F",
                                                data=gpu.types.Buffer("FLOAT", flat.size, flat))
            self.picture = None
        if self.texture:
            gpu.state.blend_set("ALPHA_PREMULT")
            self.engine.bind_display_space_shader(depsgraph.scene)
            area = self.area
            across, up = context.region.width / area.full_width, context.region.height / area.full_height
            draw_texture_2d(self.texture, (area.columns.start * across, area.rows.stop * up),
                            len(area.columns) * across, -len(area.rows) * up)
            self.engine.unbind_display_space_shader()
            gpu.state.blend_set("NONE")

    def poll(self) -> None:
        """Raises ReferenceError once Blender has dropped the engine."""
        redraw = self.engine.tag_redraw
        with self.guarded():
            if self.viewport and self.viewport.poll():
                self.picture, self.area = self.viewport.picture, self.viewport.area
                redraw()
        status = (self.viewport.status() + messages.note() if self.viewport else
                  f"{self.failure}. A change to the scene starts it again")
        if status != self.status:
            self.status = status
            self.engine.update_stats("Pail", status)
            redraw()


def poll_all() -> float | None:
    for shading in list(running):
        try:
            shading.poll()
        except ReferenceError:
            shading.stop()
            running.remove(shading)
    return POLL_SECONDS if running else None


def stop_all() -> None:
    while running:
        running.pop().stop()
