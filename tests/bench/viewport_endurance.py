"""Runs inside Blender: edits a small scene in Pail's viewport, and prints how memory and time per edit change.

    blender -b --factory-startup -P tests/bench/viewport_endurance.py -- [EDITS [BUILD]]

The edits bring ever new names, values, materials and meshes. The renderer is the `pail --serve` of the viewport.
"""
import gc
import itertools
import os
import sys
import time
from pathlib import Path
from typing import Callable

import addon_utils
import bpy

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "tests/bench"), str(ROOT / "plugins/blender")]
sys.dont_write_bytecode = True

from viewport_blender import OpenViewport  # noqa: E402

REPORTS = 5
EDITS_BETWEEN_RESTS = 20


def move_light(number: int) -> None:
    bpy.data.objects["Light"].location.x = 4 + number / 1000


def reshape_mesh(number: int) -> None:
    bpy.data.meshes["Cube"].vertices[0].co.z = 1 + number / 1000
    bpy.data.meshes["Cube"].update()


def replace_material(number: int) -> None:
    mesh = bpy.data.meshes["Cube"]
    old, mesh.materials[0] = mesh.materials[0], bpy.data.materials.new(f"Material {number}")
    bpy.data.materials.remove(old)
    mesh.materials[0].use_nodes = True
    tree = mesh.materials[0].node_tree
    attribute = tree.nodes.new("ShaderNodeAttribute")
    attribute.attribute_name = f"attribute {number}"
    tree.links.new(attribute.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])


def replace_extra(number: int) -> None:
    """In turn an object and a light."""
    for old in [each for each in bpy.data.objects if each.name.startswith("Extra")]:
        bpy.data.batch_remove([old, old.data])
    name = f"Extra {number}"
    if number % 2:
        data = bpy.data.lights.new(name, "POINT")
    else:
        data = bpy.data.meshes.new(name)
        data.from_pydata([(2, 0, 0), (3, 0, 0), (2, number / 1000, 1)], [], [(0, 1, 2)])
    bpy.context.scene.collection.objects.link(bpy.data.objects.new(name, data))


def set_roughness(number: int) -> None:
    nodes = bpy.data.meshes["Cube"].materials[0].node_tree.nodes
    nodes["Principled BSDF"].inputs["Roughness"].default_value = number % 997 / 1000


def resident_megabytes(process: int) -> float:
    return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2 ** 20


def processor_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return time.process_time() + (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def main() -> None:
    given = sys.argv[sys.argv.index("--") + 1:] if "--" in sys.argv else []
    count, build = int(given[0]) if given else 2000, Path(given[1]) if given[1:] else ROOT / "build"
    os.environ["PATH"] = f"{build.resolve() / 'core/tools'}:{os.environ['PATH']}"
    addon_utils.enable("pail_render", default_set=True)
    bpy.context.scene.pail.viewport_samples = 1
    view = OpenViewport(16, 12)
    viewport = view.viewport
    renderer = viewport.session.renderer
    steps: list[Callable[[int], None]] = [move_light, reshape_mesh, replace_material, set_roughness, replace_extra]
    print("edits  pail MB  Blender MB  Python objects  files  processor ms an edit")
    batch, before = max(count // REPORTS, 1), processor_seconds(renderer.process.pid)
    for number, step in zip(range(1, count + 1), itertools.cycle(steps)):
        step(number)
        bpy.context.view_layer.update()
        while renderer.is_busy:
            viewport.poll(0.008)
        if number % EDITS_BETWEEN_RESTS == 0:
            viewport.rest()
        if number % batch == 0:
            gc.collect()
            now, files = processor_seconds(renderer.process.pid), sum(1 for _ in viewport.export.folder.rglob("*"))
            print(f"{number:5}  {resident_megabytes(renderer.process.pid):7.1f}  "
                  f"{resident_megabytes(os.getpid()):10.1f}  {sys.getallocatedblocks():14}  {files:5}  "
                  f"{1000 * (now - before) / batch:20.1f}", flush=True)
            before = now
    assert renderer.asked > count, "some edits did not reach the renderer"
    view.close()


if __name__ == "__main__":
    main()
