"""Open in Pail Viewer: exports the scene once, and then sends what changes through a file of edits.

The viewer saves its own edits at the end of the same file, from where its lights can be applied."""
import shutil
import subprocess
from typing import Any

import bpy

from . import messages, viewer_lights
from .changes import Changes
from .edits import Editor
from .export import Export
from .session import new_folder
from .settings import PailError, find_program

WATCH_SECONDS = 0.25
BOUNDARY = b"\n# Blender rewrites all above this line.\n"
SAVED_EDITS = "Pail viewer edits.rib"

# The viewer reads the scene again when a file goes that it has read, so those are deleted seldom.
QUIET_WATCHES = 20
SPARED_BYTES = 512 << 20


class Link:
    def __init__(self, context: Any) -> None:
        program = find_program("pail-view")
        depsgraph = context.evaluated_depsgraph_get()
        self.layer = (depsgraph.scene.name, depsgraph.view_layer.name)
        self.folder = new_folder()
        self.edits_path = self.folder / "edits.rib"
        self.edits = b""
        self.text_name = ""
        self.quiet_watches = 0
        self.is_behind = False  # an update has failed, and its changes are lost
        try:
            self.export = Export(self.folder, messages.add)
            self.export.write(depsgraph)
            self.editor = Editor(self.export)
            self.edits_path.write_bytes(BOUNDARY)
            self.viewer = subprocess.Popen([program, "--edits", str(self.edits_path), str(self.export.path)],
                                           stdin=subprocess.DEVNULL)
        except BaseException:
            shutil.rmtree(self.folder)
            raise

    def is_of(self, depsgraph: Any) -> bool:
        return depsgraph.mode == "VIEWPORT" and (depsgraph.scene.name, depsgraph.view_layer.name) == self.layer

    def update(self, depsgraph: Any, changes: Changes) -> None:
        changes, self.is_behind = Changes.of_everything() if self.is_behind else changes, True
        try:
            self.edits = self.editor.edits(self.export.follow(depsgraph, changes))
            self.write()
            self.is_behind, self.quiet_watches = False, 0
        except (PailError, OSError) as error:
            self.export.warn(str(error))

    def viewer_edits(self) -> bytes:
        return self.edits_path.read_bytes().partition(BOUNDARY)[2]

    def write(self, viewer_edits: bytes | None = None) -> None:
        """Keeps the viewer's, unless it is given others."""
        text = self.edits + BOUNDARY + (self.viewer_edits() if viewer_edits is None else viewer_edits)
        if text != self.edits_path.read_bytes():
            draft = self.edits_path.with_suffix(".new")
            draft.write_bytes(text)
            draft.replace(self.edits_path)

    def watch(self, context: Any) -> None:
        """Baking a view transform changes Blender's data, which a handler of updates must not."""
        is_shown = (context.scene.name, context.view_layer.name) == self.layer
        if is_shown and self.export.view.follow(context.scene):
            self.update(context.evaluated_depsgraph_get(), Changes())
        self.write()  # the viewer may have saved an earlier version of Blender's part
        self.keep_viewer_edits()
        self.quiet_watches += 1
        if self.quiet_watches == QUIET_WATCHES and not self.is_behind:
            self.editor.sweep(SPARED_BYTES)

    def keep_viewer_edits(self) -> None:
        """Copies the viewer's saved edits to a text of the .blend, so that they outlast the temporary folder."""
        saved = self.viewer_edits().strip().decode(errors="replace")
        text = bpy.data.texts.get(self.text_name)
        if text and not saved:
            bpy.data.texts.remove(text)
        elif saved and not (text and text.as_string() == saved):
            text = text or bpy.data.texts.new(SAVED_EDITS)
            text.from_string(saved)
            self.text_name = text.name


link: Link | None = None


def on_change(scene: Any, depsgraph: Any) -> None:
    if link and link.is_of(depsgraph):
        link.update(depsgraph, Changes.of(depsgraph))


def watch_viewer() -> float | None:
    """A timer. It ends the link once the viewer is closed, and has left no lights to apply."""
    try:
        if link:
            is_open = link.viewer.poll() is None
            link.watch(bpy.context)
            if is_open or viewer_lights.are_in(link.viewer_edits()):
                return WATCH_SECONDS
    except OSError as error:
        messages.add(f"The live link has ended: {error}")
    disconnect()
    return None


def handler_lists() -> tuple[list[Any], ...]:
    """Blender empties these when it loads another file, which ends the link."""
    return bpy.app.handlers.depsgraph_update_post, bpy.app.handlers.frame_change_post


def is_connected() -> bool:
    return link is not None and on_change in handler_lists()[0]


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
    if link and link.viewer.poll() is not None:
        shutil.rmtree(link.folder, ignore_errors=True)
    link = None
    for handlers in handler_lists():
        if on_change in handlers:
            handlers.remove(on_change)


class OpenInViewer(bpy.types.Operator):
    """Show the scene in Pail's viewer, which then follows it as you change it"""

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


class ApplyViewerLights(bpy.types.Operator):
    """Give Blender's lights the edits that you have saved in Pail's viewer"""

    bl_idname = "pail.apply_viewer_lights"
    bl_label = "Apply Viewer's Lights"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return is_connected() and link is not None and (context.scene.name, context.view_layer.name) == link.layer

    def execute(self, context: Any) -> set[str]:
        assert link
        saved = link.viewer_edits()
        if not viewer_lights.are_in(saved):
            self.report({"ERROR"}, "The viewer has saved no edits of lights. Press Ctrl+S there first")
            return {"CANCELLED"}
        rest = viewer_lights.apply(saved, link.editor, context, lambda message: self.report({"WARNING"}, message))
        link.write(rest)
        link.keep_viewer_edits()
        context.view_layer.update()
        return {"FINISHED"}
