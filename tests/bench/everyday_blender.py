"""Runs inside Blender: renders the open scene, and saves its linear pixels and what they cost as an .npz file.

    blender -b --factory-startup SCENE -P everyday_blender.py -- REQUEST_AS_JSON ADDON_FOLDER RESULT
"""
import json
import resource
import sys
from pathlib import Path
from typing import Any

import addon_utils
import bpy
import numpy as np

GUIDES = {"albedo": "Denoising Albedo", "normal": "Denoising Normal"}


def processor_seconds() -> float:
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def peak_megabytes() -> float:
    """Not from getrusage(), whose peak a process inherits from the one that started it."""
    fields = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return int(fields["VmHWM"].split()[0]) / 1024


def read_picture(path: Path) -> np.ndarray:
    image = bpy.data.images.load(str(path))
    pixels = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(pixels)
    return pixels.reshape(image.size[1], image.size[0], 4)[::-1, :, :3]


def save_guides(scene: Any, folder: Path) -> None:
    """Has Cycles write its albedo and normal beside the picture."""
    bpy.context.view_layer.cycles.denoising_store_passes = True
    scene.use_nodes = scene.render.use_compositing = True
    tree = scene.node_tree
    tree.nodes.clear()
    layers, files = tree.nodes.new("CompositorNodeRLayers"), tree.nodes.new("CompositorNodeOutputFile")
    tree.links.new(layers.outputs["Image"], tree.nodes.new("CompositorNodeComposite").inputs[0])
    files.base_path, files.format.file_format, files.format.color_depth = str(folder), "OPEN_EXR", "32"
    for name, socket in GUIDES.items():
        tree.links.new(layers.outputs[socket], files.file_slots.new(name))


def set_up(scene: Any, request: dict[str, Any], addon_folder: str) -> None:
    if request["engine"] == "PAIL":
        sys.path.insert(0, addon_folder)
        addon_utils.enable("pail_render", default_set=True)
        for name in ("samples", "seed", "denoise", "unbiased"):
            setattr(scene.pail, name, request[name])
    else:
        cycles = scene.cycles
        cycles.samples, cycles.seed, cycles.use_denoising = request["samples"], request["seed"], False
        cycles.use_adaptive_sampling = not request["unbiased"]
        cycles.use_light_tree = True  # Blender 4 turns it off in files from 3.4
    render = scene.render
    render.engine, render.use_compositing, render.use_sequencer = request["engine"], False, False
    render.resolution_x, render.resolution_y, render.resolution_percentage = request["width"], request["height"], 100
    render.image_settings.file_format, render.image_settings.color_depth = "OPEN_EXR", "32"


def main() -> None:
    text, addon_folder, result = sys.argv[sys.argv.index("--") + 1:]
    request, scene, folder = json.loads(text), bpy.context.scene, Path(result).parent
    set_up(scene, request, addon_folder)
    has_guides = request["denoise"] and request["engine"] == "CYCLES"
    if has_guides:
        save_guides(scene, folder)
    scene.render.filepath = str(folder / "picture.exr")
    start = processor_seconds()
    bpy.ops.render.render(write_still=True)
    seconds, megabytes = processor_seconds() - start, peak_megabytes()
    guides = {name: read_picture(next(folder.glob(f"{name}*.exr"))) for name in GUIDES if has_guides}
    np.savez(result, pixels=read_picture(folder / "picture.exr"), seconds=seconds, megabytes=megabytes, **guides)


if __name__ == "__main__":
    main()
