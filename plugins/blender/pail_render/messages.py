"""The warnings of the latest render, viewport or link. Blender's own reports are gone in seconds, if they show."""
import bpy

latest: list[str] = []


def add(message: str) -> None:
    latest.append(message)
    if not bpy.app.background:  # where Blender prints its reports itself
        print("Pail:", message, flush=True)


def note() -> str:
    """A suffix for the status line, if there are warnings."""
    return ", with warnings in Render Properties" if latest else ""
