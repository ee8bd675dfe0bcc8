"""Runs inside Blender: moves a light of the open scene, and saves each engine's pictures and times as an .npz file.

    blender -b --factory-startup SCENE -P viewport_blender.py -- REQUEST_AS_JSON ADDON_FOLDER RESULT

Pail runs as in the viewport, with all but the drawing. Cycles renders with persistent data.
"""
import json
import sys
import time
from pathlib import Path
from typing import Any, Iterator

import addon_utils
import bpy
import numpy as np

STEP = 0.03  # metres and radians
REFERENCE_SEEDS = (2, 3)


def move_light(step: float) -> None:
    light = max((each for each in bpy.context.scene.objects if each.type == "LIGHT"), key=lambda each: each.data.energy)
    light.location.x += step
    light.rotation_euler.z += step


class OpenViewport:
    def __init__(self, width: int, height: int) -> None:
        from pail_render.changes import Changes
        from pail_render.viewport import Viewpoint, Viewport

        def follow(scene: Any, depsgraph: Any) -> None:
            self.viewport.follow(depsgraph, viewpoint, Changes.of(depsgraph))

        depsgraph, camera = bpy.context.evaluated_depsgraph_get(), bpy.context.scene.camera
        viewpoint = Viewpoint(width, height, camera.matrix_world.inverted(),
                              camera.calc_matrix_camera(depsgraph, x=width, y=height),
                              (camera.data.clip_start, camera.data.clip_end))
        self.viewport = Viewport(depsgraph, viewpoint, print)
        bpy.app.handlers.depsgraph_update_post.append(follow)

    def close(self) -> None:
        bpy.app.handlers.depsgraph_update_post.pop()
        self.viewport.close()

    def refine_to(self, progress: float) -> None:
        while self.viewport.progress < progress:
            self.viewport.poll(0.008)

    def pictures_after_move(self, step: float) -> Iterator[tuple[float, np.ndarray]]:
        """With the seconds since the move, from the first that shows it."""
        start = time.perf_counter()
        move_light(step)
        bpy.context.view_layer.update()
        renderer = self.viewport.session.renderer
        draft = renderer.asked
        while not self.viewport.is_finished:
            if self.viewport.poll(0.008) and renderer.ended >= draft:
                assert self.viewport.picture is not None
                yield time.perf_counter() - start, self.viewport.picture[..., :3]


def drag(size: list[int], steps: int) -> list[float]:
    """It begins while the picture refines, so the first step has to cancel that."""
    view = OpenViewport(*size)
    view.refine_to(0.1)
    seconds = [next(view.pictures_after_move(STEP))[0] for _ in range(steps)]
    view.close()
    return seconds


def pail_curve(size: list[int]) -> list[tuple[float, np.ndarray]]:
    move_light(-STEP)
    view = OpenViewport(*size)
    view.refine_to(0.1)
    curve = list(view.pictures_after_move(STEP))
    view.close()
    return curve


def render(engine: str, samples: int, seed: int, unbiased: bool = False) -> tuple[float, np.ndarray]:
    scene = bpy.context.scene
    scene.render.engine, scene.pail.unbiased, scene.cycles.use_adaptive_sampling = engine, unbiased, not unbiased
    scene.pail.samples = scene.cycles.samples = samples
    scene.pail.seed = scene.cycles.seed = seed
    start = time.perf_counter()
    bpy.ops.render.render()
    seconds = time.perf_counter() - start
    bpy.data.images["Render Result"].save_render(scene.render.filepath)
    image = bpy.data.images.load(scene.render.filepath)
    return seconds, np.array(image.pixels[:], np.float32).reshape(image.size[1], image.size[0], 4)[::-1, :, :3]


def cycles_point(samples: int) -> tuple[float, np.ndarray]:
    move_light(-STEP)
    render("CYCLES", 1, 1)
    move_light(STEP)
    return render("CYCLES", samples, 1)


def main() -> None:
    text, addon_folder, result = sys.argv[sys.argv.index("--") + 1:]
    request, scene = json.loads(text), bpy.context.scene
    sys.path.insert(0, addon_folder)
    addon_utils.enable("pail_render", default_set=True)
    output = scene.render
    (output.resolution_x, output.resolution_y), output.resolution_percentage = request["size"], 100
    output.use_compositing, output.use_sequencer, output.use_persistent_data = False, False, True
    output.image_settings.file_format, output.image_settings.color_depth = "OPEN_EXR", "32"
    output.filepath = str(Path(result).with_name("picture.exr"))
    scene.cycles.use_denoising, scene.cycles.use_light_tree = False, True
    scene.pail.viewport_samples = max(request["samples"])

    saved: dict[str, Any] = {"drag": drag(request["drag_size"], request["steps"])}
    curves = {"PAIL": pail_curve(request["size"]), "CYCLES": [cycles_point(count) for count in request["samples"]]}
    for engine, curve in curves.items():
        saved[f"{engine} seconds"], saved[f"{engine} pictures"] = zip(*curve)
        saved[f"{engine} reference"] = [render(engine, request["reference_samples"], seed, unbiased=True)[1]
                                        for seed in REFERENCE_SEEDS]
    np.savez(result, **saved)


if __name__ == "__main__":
    main()
