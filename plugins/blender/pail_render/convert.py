"""Writes a .blend file as RIB for pail-import, which starts Blender and reads the report that this leaves."""
import os
import shutil
from pathlib import Path
from typing import Any

import bpy
from mathutils import Vector

from . import register
from .export import Export
from .settings import PailError

GEOMETRY = ("MESH", "CURVE", "CURVES", "SURFACE", "FONT", "META")


class Conversion:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.report: dict[str, None] = {}  # in order, and each entry once
        self.export = Export(folder, self.warn)
        self.failure: Exception | None = None

    def tell(self, kind: str, text: object) -> None:
        self.report[f"{kind} {text}"] = None

    def warn(self, message: str) -> None:
        self.tell("warning", message)

    def open(self, path: str, width: int, height: int) -> None:
        bpy.ops.wm.open_mainfile(filepath=path, load_ui=False, use_scripts=False)
        for used in bpy.utils.blend_paths(absolute=True):
            self.tell("read", os.path.normpath(used))
        if bpy.app.autoexec_fail:
            self.warn(f"The file's own scripts are not run: {bpy.app.autoexec_fail_message}")
        scene, render = bpy.context.scene, bpy.context.scene.render
        # A render would run Freestyle's scripts, and write the compositor's files.
        if render.use_freestyle:
            self.warn("Freestyle is not translated")
        if render.use_compositing and scene.use_nodes:
            self.warn("The compositor is not run")
        render.use_freestyle = render.use_compositing = render.use_sequencer = False
        render.engine = Engine.bl_idname
        if width:
            render.resolution_x, render.resolution_y, render.resolution_percentage = width, height, 100
        if not scene.camera:
            scene.camera = framing_camera(scene)

    def write(self, picture: str, frame: int | None) -> None:
        """Exports from within a render, since nothing else evaluates the scene with its render settings."""
        scene = bpy.context.scene
        folder = self.folder / f"frame{frame if frame is not None else ''}"
        folder.mkdir()
        name = f"{picture}.tif" if frame is None else f"{picture}.{frame:04}.tif"
        self.export = Export(folder, self.warn, name, frame)
        if frame is not None:
            scene.frame_set(frame)
        layers = [layer for layer in scene.view_layers if layer.use]
        if len(layers) > 1:
            self.warn(f'Only the view layer "{layers[0].name}" is rendered')
        for layer in layers[1:]:
            layer.use = False
        bpy.ops.render.render()
        if self.failure:
            raise self.failure
        self.tell("rib", self.export.path)


class Engine(bpy.types.RenderEngine):
    bl_idname = "PAIL_CONVERSION"
    bl_label = "Pail's converter"
    conversion: Conversion

    def render(self, depsgraph: Any) -> None:
        export = self.conversion.export
        try:
            export.motion.record(depsgraph, self.frame_set)
            export.write(depsgraph)
        except Exception as error:  # which Blender would only print
            self.conversion.failure = error


def framing_camera(scene: Any) -> Any:
    """A new camera that frames the scene from the front, a little to the right and above."""
    camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    scene.collection.objects.link(camera)
    camera.rotation_euler = (1.23, 0, 0.53)
    depsgraph = bpy.context.evaluated_depsgraph_get()
    corners = [number for instance in depsgraph.object_instances if instance.object.type in GEOMETRY
               for corner in instance.object.bound_box for number in instance.matrix_world @ Vector(corner)]
    if not corners:
        raise PailError("The scene has no camera and no geometry")
    camera.location, _ = camera.camera_fit_coords(depsgraph, corners)
    camera.data.lens /= 1.08
    distance = max((Vector(corners[i:i + 3]) - camera.location).length for i in range(0, len(corners), 3))
    camera.data.clip_start, camera.data.clip_end = distance / 1000, 2 * distance
    return camera


def main(folder: str, path: str, picture: str, size: str, frames: str) -> None:
    register()
    bpy.utils.register_class(Engine)
    conversion = Engine.conversion = Conversion(Path(folder))
    try:
        conversion.open(path, *map(int, size.split("x")))
        for frame in frames.split():
            conversion.write(picture, int(frame))
        if not frames:
            conversion.write(picture, None)
    except (PailError, OSError, RuntimeError) as error:
        conversion.tell("error", str(error).removeprefix("Error: ").strip())
        for written in Path(folder).glob("frame*"):  # the report needs room, if the disk is full
            shutil.rmtree(written, ignore_errors=True)
    (Path(folder) / "report").write_bytes(b"".join(os.fsencode(entry) + b"\0" for entry in conversion.report))
