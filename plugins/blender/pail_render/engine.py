"""The render engine: exports the scene, runs Pail, and puts its buckets in Blender's render result."""
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from . import buckets, camera, messages
from .export import Export
from .settings import PailError, find_program


class Engine(bpy.types.RenderEngine):
    bl_idname = "PAIL"
    bl_label = "Pail"
    bl_use_eevee_viewport = True
    bl_use_postprocess = True
    bl_use_shading_nodes_custom = False

    def render(self, depsgraph: Any) -> None:
        # Blender makes its picture at the first result, and 3.4 crashes if it must save one that it never made.
        self.end_result(self.begin_result(0, 0, 1, 1, layer=depsgraph.view_layer.name))
        messages.latest.clear()
        try:
            program = find_program("pail")
            with tempfile.TemporaryDirectory(prefix="pail-", dir=bpy.app.tempdir) as folder:
                self.update_stats("", "Exporting")
                export = Export(Path(folder), self.warn)
                if depsgraph.scene.render.use_motion_blur:
                    export.motion.record(depsgraph, self.frame_set)
                export.write(depsgraph, self.check)
                self.advance(0)
                self.run(program, export.path, depsgraph)
        except buckets.Cancelled:
            pass
        except (PailError, OSError) as error:
            self.report({"ERROR"}, str(error))
            self.error_set(str(error))

    def warn(self, message: str) -> None:
        messages.add(message)
        self.report({"WARNING"}, message)

    def advance(self, part: float) -> None:
        note = ", with warnings in Render Properties" if messages.latest else ""
        self.update_progress(part)
        self.update_stats("", f"Rendering, {part:.0%}{note}")

    def check(self) -> None:
        if self.test_break():
            raise buckets.Cancelled

    def run(self, program: str, scene_path: Path, depsgraph: Any) -> None:
        render = depsgraph.scene.render
        region = camera.region(render)
        total, done = len(region.columns) * len(region.rows), 0
        deliveries = 2 if depsgraph.scene.pail.denoise else 1  # the noisy picture comes first

        def show(x: int, y: int, pixels: np.ndarray) -> None:
            nonlocal done
            height, width, _ = pixels.shape
            result = self.begin_result(x, len(region.rows) - y - height, width, height, layer=depsgraph.view_layer.name)
            passes = result.layers[0].passes  # Combined, once for each view
            passes.foreach_set("rect", np.tile(pixels[::-1].ravel(), len(passes)))
            self.end_result(result)
            before, done = done, done + width * height
            if done == total and deliveries > 1:
                self.update_stats("", "Denoising")
            elif done <= total and 100 * done // total > 100 * before // total:
                self.advance(done / total)  # with no window, each step is a line on the console

        log = scene_path.with_suffix(".log")
        command = [program, str(scene_path), "--threads", str(render.threads), "--bucket-order", "spiral"]
        status = buckets.render(command, log, show, self.check)
        lines = log.read_text(errors="replace").replace(f"{scene_path.parent}/", "").splitlines()
        for line in lines:
            self.warn(line)
        if status != 0 or done < deliveries * total:
            errors = [line for line in lines if "error: " in line]
            raise PailError(errors[0] if errors else f"Pail ended with status {status} before the picture was whole")
