"""A scene in a temporary folder, and the renderer that holds it."""
import shutil
import tempfile
from pathlib import Path
from typing import Any, Callable

import bpy

from .changes import Changes
from .edits import Editor
from .export import Export
from .renderer import Renderer
from .settings import find_program


def new_folder() -> Path:
    return Path(tempfile.mkdtemp(prefix="pail-", dir=bpy.app.tempdir))


class Session:
    def __init__(self, export: Export, service: str, depsgraph: Any, check: Callable[[], None] = lambda: None) -> None:
        """It owns the export's folder, even if this fails."""
        self.export = export
        self.edits = b""
        try:
            find_program("pail")  # before the wait for the export
            export.write(depsgraph, check)
            self.editor = Editor(export)
            self.renderer = Renderer(export.path, service, export.warn,
                                     ["--threads", str(depsgraph.scene.render.threads), "--bucket-order", "spiral"])
        except BaseException:
            shutil.rmtree(export.folder, ignore_errors=True)
            raise

    def follow(self, depsgraph: Any, changes: Changes, check: Callable[[], None] = lambda: None) -> bool:
        """Brings the edits up to date. False if they are as they were."""
        earlier, self.edits = self.edits, self.editor.edits(self.export.follow(depsgraph, changes, check))
        return self.edits != earlier

    def ask(self, draft: bool = False) -> None:
        self.renderer.ask(self.edits, draft)

    def close(self) -> None:
        self.renderer.close()
        shutil.rmtree(self.export.folder, ignore_errors=True)
