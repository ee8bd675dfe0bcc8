"""The render engine: exports the scene, runs Pail, and puts its buckets in Blender's render result."""
from typing import Any, Callable

import bpy
import numpy as np

from . import messages, passes
from .changes import Changes
from .export import Export
from .motion import Motion
from .renderer import Cancelled, Renderer
from .session import Session, new_folder
from .settings import PailError
from .shading import RenderedShading

# Blender makes a new engine for each frame of an animation, so these outlive it. By scene and view layer.
animations: dict[tuple[str, str], Session] = {}


@bpy.app.handlers.persistent
def on_render_begin(scene: Any, *_: Any) -> None:
    if scene.render.engine == Engine.bl_idname:
        messages.latest.clear()


@bpy.app.handlers.persistent
def end_animations(*_: Any) -> None:
    while animations:
        animations.popitem()[1].close()


def handlers() -> list[tuple[list[Any], Any]]:
    lists = bpy.app.handlers
    return [(lists.render_init, on_render_begin), (lists.render_complete, end_animations),
            (lists.render_cancel, end_animations)]


class Engine(bpy.types.RenderEngine):
    bl_idname = "PAIL"
    bl_label = "Pail"
    bl_use_eevee_viewport = True
    bl_use_postprocess = True
    bl_use_preview = True
    bl_use_shading_nodes_custom = False

    shading: RenderedShading | None = None
    # While it is set, a render only hands it the scene. Nothing else evaluates a scene as it is set up for rendering.
    diversion: Callable[[Any, Motion], None] | None = None

    def update_render_passes(self, scene: Any = None, layer: Any = None) -> None:
        for each in passes.listed(scene, layer):
            self.register_pass(scene, layer, each.name, len(each.channels), each.channels, each.socket)

    def view_update(self, context: Any, depsgraph: Any) -> None:
        self.shading = self.shading or RenderedShading(self)
        self.shading.update(context, depsgraph)

    def view_draw(self, context: Any, depsgraph: Any) -> None:
        if self.shading:
            self.shading.draw(context, depsgraph)

    def render(self, depsgraph: Any) -> None:
        # Blender makes its picture at the first result, and 3.4 crashes if it must save one that it never made.
        self.end_result(self.begin_result(0, 0, 1, 1, layer=depsgraph.view_layer.name))
        try:
            self.update_stats("", "Exporting")
            motion = Motion()
            if not self.is_preview:
                motion.record(depsgraph, self.frame_set)
            if Engine.diversion and not self.is_preview:
                Engine.diversion(depsgraph, motion)
            elif self.is_animation:
                self.render_frame(depsgraph, motion)
            else:
                self.render_still(depsgraph, motion)
        except Cancelled:
            pass
        except (PailError, OSError) as error:
            self.report({"ERROR"}, str(error))
            self.error_set(str(error))

    def begin_session(self, service: str, depsgraph: Any, motion: Motion) -> Session:
        export = Export(new_folder(), self.warn)
        export.motion = motion
        return Session(export, service, depsgraph, self.check)

    def render_still(self, depsgraph: Any, motion: Motion) -> None:
        session = self.begin_session("still", depsgraph, motion)
        try:
            self.receive(session.renderer, depsgraph)
        finally:
            session.close()

    def render_frame(self, depsgraph: Any, motion: Motion) -> None:
        """Blender does not say what a frame has changed, so all is translated, and compared with the last."""
        key = depsgraph.scene.name_full, depsgraph.view_layer.name
        kept = animations.pop(key, None)
        session = kept or self.begin_session("exact", depsgraph, motion)
        try:
            if kept:
                session.export.report, session.export.motion = self.warn, motion
                session.follow(depsgraph, Changes.of_everything(), self.check)
                session.editor.sweep()
            session.ask()
            self.receive(session.renderer, depsgraph)
        except BaseException:
            session.close()
            raise
        animations[key] = session

    def warn(self, message: str) -> None:
        if not self.is_preview:
            messages.add(message)
            self.report({"WARNING"}, message)

    def advance(self, part: float) -> None:
        self.update_progress(part)
        self.update_stats("", f"Rendering, {part:.0%}{messages.note()}")

    def check(self) -> None:
        if self.test_break():
            raise Cancelled

    def receive(self, renderer: Renderer, depsgraph: Any) -> None:
        """A picture that is denoised comes twice, first with its noise."""
        self.advance(0)
        wanted = {each.name: each for each in passes.listed(depsgraph.scene, depsgraph.view_layer)}
        done, remembered = 0, dict[str, Any]()
        for bucket in renderer.buckets(self.check):
            pixels = passes.Pixels(renderer, bucket, depsgraph, remembered)
            height, width, _ = renderer.picture.shape
            if done == 0:
                for name, value in passes.cryptomatte_metadata(pixels).items():
                    self.get_result().stamp_data_add_field(name, value)
            self.show(pixels, height, wanted)
            before, done, total = done, done + bucket.width * bucket.height, width * height
            if done == total and bucket.is_rough:
                self.update_stats("", "Denoising")
            elif done <= total and 100 * done // total > 100 * before // total:
                self.advance(done / total)  # with no window, each step is a line on the console

    def show(self, pixels: passes.Pixels, picture_height: int, wanted: dict[str, passes.Pass]) -> None:
        bucket = pixels.bucket
        result = self.begin_result(bucket.x, picture_height - bucket.y - bucket.height, bucket.width, bucket.height,
                                   layer=pixels.depsgraph.view_layer.name)
        given = result.layers[0].passes  # each once for each view
        given.foreach_set("rect", np.concatenate([
            wanted[each.name].make(pixels)[::-1].ravel() if each.name in wanted else
            np.zeros(bucket.width * bucket.height * each.channels) for each in given]).astype(np.float32))
        self.end_result(result)
