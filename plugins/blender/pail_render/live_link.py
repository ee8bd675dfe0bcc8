"""Open in Pail Viewer: exports the scene once, and then sends only lights, through a file of edits."""
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import bpy

from . import messages, rib
from .export import Export
from .lights import Light
from .settings import PailError, find_program

WATCH_SECONDS = 1.0


class Link:
    def __init__(self, context: Any) -> None:
        program = find_program("pail-view")
        depsgraph = context.evaluated_depsgraph_get()
        self.layer = (depsgraph.scene.name, depsgraph.view_layer.name)
        self.folder = Path(tempfile.mkdtemp(prefix="pail-", dir=bpy.app.tempdir))
        self.edits_path = self.folder / "edits.rib"
        try:
            self.export = Export(self.folder, messages.add)
            self.export.write(depsgraph)
            self.shown = self.export.lights(depsgraph)
            # Edits add up, so a light stays in the file even when it is back where it was, or gone.
            self.edited: dict[str, Light] = {}
            self.write_edits()
            self.viewer = subprocess.Popen([program, "--edits", str(self.edits_path), str(self.export.path)],
                                           stdin=subprocess.DEVNULL)
        except BaseException:
            shutil.rmtree(self.folder)
            raise

    def update(self, depsgraph: Any) -> None:
        if depsgraph.mode != "VIEWPORT" or (depsgraph.scene.name, depsgraph.view_layer.name) != self.layer:
            return
        lights = self.export.lights(depsgraph)
        changed = {handle: light for handle, light in (self.shown | lights).items()
                   if lights.get(handle) != self.shown.get(handle)}
        if changed:
            self.shown = lights
            self.edited |= changed
            self.write_edits()

    def write_edits(self) -> None:
        draft = self.edits_path.with_suffix(".new")
        with draft.open("wb") as file:
            out = rib.Writer(file)
            for handle, light in self.edited.items():
                with out.block("Edit", "light"):
                    light.write(out, handle)
                    out.request("Illuminate", handle, int(handle in self.shown))
        draft.chmod(0o444)  # so that the viewer saves its own edits elsewhere, where the next write spares them
        draft.replace(self.edits_path)


link: Link | None = None


def on_change(scene: Any, depsgraph: Any) -> None:
    if link:
        link.update(depsgraph)


def watch_viewer() -> float | None:
    """A timer, which ends the link once the viewer is closed."""
    if link and link.viewer.poll() is None:
        return WATCH_SECONDS
    if link:
        shutil.rmtree(link.folder, ignore_errors=True)
    disconnect()
    return None


def handler_lists() -> tuple[list[Any], ...]:
    """Blender empties these when it loads another file, which ends the link."""
    return bpy.app.handlers.depsgraph_update_post, bpy.app.handlers.frame_change_post


def connect(new_link: Link) -> None:
    global link
    disconnect()
    link = new_link
    for handlers in handler_lists():
        handlers.append(on_change)
    if not bpy.app.timers.is_registered(watch_viewer):
        bpy.app.timers.register(watch_viewer, first_interval=WATCH_SECONDS)


def disconnect() -> None:
    """An open viewer keeps its scene, which goes with Blender's temporary folder."""
    global link
    link = None
    for handlers in handler_lists():
        if on_change in handlers:
            handlers.remove(on_change)


class OpenInViewer(bpy.types.Operator):
    """Show the scene in Pail's viewer, which then follows the lights as you change them"""

    bl_idname = "pail.open_in_viewer"
    bl_label = "Open in Pail Viewer"

    def execute(self, context: Any) -> set[str]:
        messages.latest.clear()
        try:
            connect(Link(context))
        except (PailError, OSError) as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        for message in messages.latest:
            self.report({"WARNING"}, message)
        return {"FINISHED"}
