"""Render on the Farm: writes a RIB file for each frame beside the output, and hands them to pail-farm."""
import shlex
import subprocess
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, Iterator

import bpy

from . import messages, passes, rib
from .engine import Engine
from .export import Export
from .motion import Motion
from .settings import PailError, find_program, preferences
from .shapes import Shape

SUFFIXES = {"PNG": ".png", "TIFF": ".tif", "OPEN_EXR": ".exr", "OPEN_EXR_MULTILAYER": ".exr"}
WATCH_SECONDS = 2.0


class FarmExport(Export):
    """An export whose frames share their images, and the archives of all geometry that keeps its shape."""

    def define(self, out: rib.Writer, shape: Shape, primitives: dict[str, BinaryIO]) -> None:
        self.archive(shape, primitives)
        shape.define_from_archives(out, self.folder)

    def has_passes(self, depsgraph: Any) -> bool:
        return depsgraph.scene.render.image_settings.file_format == "OPEN_EXR_MULTILAYER"

    def write_display(self, out: rib.Writer, depsgraph: Any) -> None:
        scene = depsgraph.scene
        output = scene.render.image_settings
        has_layers = self.has_passes(depsgraph)
        mode = passes.mode(passes.listed(scene, depsgraph.view_layer, self.warn) if has_layers else [])
        depth = {"quantize": (0, 65535, 0, 65535)} if output.color_depth == "16" else {}
        if self.picture.endswith(".exr"):
            depth = {}
        out.request("Display", self.picture, "file", mode if has_layers or output.color_mode == "RGBA" else "rgb",
                    parameters=self.view.parameters | depth)

    def write_frame(self, number: int, picture: Path, depsgraph: Any, motion: Motion) -> None:
        self.frame, self.picture, self.motion = number, str(picture), motion
        self.path = self.folder / f"frame.{number:04}.rib"
        self.write(depsgraph)


@contextmanager
def only_exporting(scene: Any) -> Iterator[None]:
    """A render would write the compositor's files, from a black picture."""
    render = scene.render
    before = {name: getattr(render, name) for name in ("use_compositing", "use_sequencer", "use_single_layer")}
    frame, subframe = scene.frame_current, scene.frame_subframe
    render.use_compositing, render.use_sequencer, render.use_single_layer = False, False, True
    try:
        yield
    finally:
        Engine.diversion = None
        for name, value in before.items():
            setattr(render, name, value)
        scene.frame_set(frame, subframe=subframe)


def pictures(scene: Any) -> dict[int, Path]:
    """The paths of the pictures that are to be rendered, by frame."""
    render = scene.render
    if render.image_settings.file_format not in SUFFIXES:
        raise PailError("The farm writes PNG, TIFF or OpenEXR. Choose one of them in Output Properties")
    if render.filepath.startswith("//") and not bpy.data.filepath:
        raise PailError("Save the .blend file first, since the output is named relative to it")
    suffix, found = SUFFIXES[render.image_settings.file_format], {}
    for number in range(scene.frame_start, scene.frame_end + 1, scene.frame_step):
        path = Path(render.frame_path(frame=number)).absolute()
        path = path if path.suffix.lower().startswith(suffix) else path.with_name(path.name + suffix)
        if render.use_overwrite or not path.exists():
            found[number] = path
    if not found:
        raise PailError("Every frame has its picture, and Overwrite is off")
    return found


def submit(scene: Any, layer: Any) -> tuple[subprocess.Popen[bytes], Path]:
    """Gives pail-farm's process, and its log."""
    program, wanted, warnings = find_program("pail-farm"), pictures(scene), list[str]()
    try:
        options = shlex.split(preferences().farm_options) if preferences() else []
    except ValueError as error:
        raise PailError(f"The farm's options in the Pail add-on's preferences: {error}") from None
    if scene.render.use_compositing and scene.use_nodes:
        warnings.append("The farm does not run the compositor")
    if sum(each.use for each in scene.view_layers) > 1:
        warnings.append(f'The farm renders only the view layer "{layer.name}"')
    output = next(iter(wanted.values())).parent
    output.mkdir(parents=True, exist_ok=True)
    export, scenes = FarmExport(Path(tempfile.mkdtemp(prefix="pail-farm-", dir=output)), warnings.append), []
    export.folder.chmod(output.stat().st_mode & 0o7777)  # the nodes may read it as another user
    with only_exporting(scene):
        for number, picture in wanted.items():
            scene.frame_set(number)
            Engine.diversion = partial(export.write_frame, number, picture)
            bpy.ops.render.render(scene=scene.name, layer=layer.name)
            if export.frame != number:
                raise PailError(f"Frame {number} was not exported")
            scenes.append(str(export.path))
    for warning in warnings:
        messages.add(warning)
    log = export.folder / "farm.log"
    with log.open("wb") as file:
        return subprocess.Popen([program, "--work-folder", str(export.folder / "work"), *options, *scenes], cwd=output,
                                stdin=subprocess.DEVNULL, stdout=file, stderr=file, start_new_session=True), log


def outcome(process: subprocess.Popen[bytes], log: Path) -> str:
    errors = [line for line in log.read_text(errors="replace").splitlines() if "error: " in line]
    return f"The farm has failed; see {log}. {errors[0] if errors else ''}" if process.returncode else ""


def watch(process: subprocess.Popen[bytes], log: Path) -> float | None:
    if process.poll() is None:
        return WATCH_SECONDS
    messages.add(outcome(process, log) or f"The farm has finished, and no longer needs {log.parent}")
    return None


class RenderOnFarm(bpy.types.Operator):
    """Export the animation beside its output, and have pail-farm render it. That goes on if you quit Blender"""

    bl_idname = "pail.render_on_farm"
    bl_label = "Render Animation on the Farm"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return context.engine == Engine.bl_idname

    def execute(self, context: Any) -> set[str]:
        try:
            process, log = submit(context.scene, context.view_layer)
            if bpy.app.background and process.wait():
                raise PailError(outcome(process, log))
        except (PailError, OSError, RuntimeError) as error:
            self.report({"ERROR"}, str(error).removeprefix("Error: ").strip())
            return {"CANCELLED"}
        for message in messages.latest:
            self.report({"WARNING"}, message)
        if not bpy.app.background:
            bpy.app.timers.register(partial(watch, process, log), persistent=True)
            self.report({"INFO"}, f"The farm has the animation, and writes {log}")
        return {"FINISHED"}
