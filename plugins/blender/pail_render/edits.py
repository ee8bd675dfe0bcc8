"""Turns the difference between the exported scene and a later snapshot into RIB edits.

The viewport, the live link and animations all use this. Each text replaces the one before, so any may be skipped, and
the renderer's memory does not grow with their number. It keeps whatever the blocks that come again have made."""
import io
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from . import rib
from .export import Export, Snapshot
from .lights import Light
from .linking import Links
from .objects import Object
from .shapes import archive_path, digest

# Poses agree if they differ by no more than the rounding of a few products of floats.
ROUNDING = 1e-6
MOST_DISTORTION = 1e4


@dataclass
class Batch:
    """The objects that one update has replaced. They stand in one block, where they share their shapes."""

    path: Path
    objects: dict[str, Object]


def movement(old: Object, new: Object) -> np.ndarray | None:
    """The one matrix that takes all of `old` to `new`, if there is one."""
    if old.instances != new.instances:
        return None
    before, after = np.array(old.poses, np.float64), np.array(new.poses, np.float64)
    if np.array_equal(before, after):
        return np.identity(4)
    if not (np.isfinite(before).all() and np.isfinite(after).all()) or max(
            np.linalg.cond([before[0, :3, :3], after[0, :3, :3]])) > MOST_DISTORTION:
        return None
    step = np.linalg.solve(before[0], after[0])
    step[:, 3] = (0, 0, 0, 1)
    slack = ROUNDING * (np.abs(before) @ np.abs(step)).max(axis=2, keepdims=True)
    return step if np.linalg.det(step) > 0 and (np.abs(before @ step - after) <= slack).all() else None


def space_of(light: Light | None) -> np.ndarray:
    return np.reshape(light.space, (4, 4)) if light and light.space else np.identity(4)


def block(kind: str, requests: bytes) -> bytes:
    return rib.request("EditBegin", kind) + requests + rib.request("EditEnd") if requests else b""


def removals(names: list[str]) -> bytes:
    return block("object", b"".join(rib.request("RemoveObject", name) for name in names))


class Editor:
    def __init__(self, export: Export) -> None:
        """`export` has just been written."""
        self.export = export
        self.base = self.latest = export.snapshot
        self.batches: list[Batch] = []
        self.written = dict(self.base.objects)  # each present object, as the file or a batch has it
        self.moves: dict[str, bytes] = {}
        self.first_materials = dict(self.base.materials)
        self.restyled: dict[str, None] = {}  # the materials that have had more than one look

    def edits(self, now: Snapshot) -> bytes:
        if now.objects is not self.latest.objects or now.links.blockers != self.latest.links.blockers:
            self.follow_objects(now)
        self.latest = now
        return b"".join([
            self.geometry(), block("object", b"".join(self.moves.values())),
            block("surface", rib.text(self.write_materials)), block("light", rib.text(self.write_lights)),
            block("object", rib.text(self.write_links)),
            block("options", now.options if now.options != self.base.options else b""),
            block("camera", now.camera if now.camera != self.base.camera else b"")])

    def follow_objects(self, now: Snapshot) -> None:
        replaced, written, self.moves = {}, {}, {}
        for name, new in now.objects.items():
            written[name] = old = self.written.get(name, new)
            step = movement(old, new) if old is not new else None
            if now.links.groups(new.owners) != self.latest.links.groups(new.owners):
                replaced[name] = written[name] = replace(new)  # a copy, so that the one before is stale
            elif step is None:
                replaced[name] = written[name] = new
            elif not np.array_equal(step, np.identity(4)):
                self.moves[name] = rib.request("Transform", step) + rib.request("MoveObject", name)
        self.written = written
        self.batches = [batch for batch in self.batches
                        if any(written.get(name) is each for name, each in batch.objects.items())]
        if replaced:
            self.batches.append(self.write_batch(replaced, now.links))
        for name in self.first_materials.keys() - self.base.materials.keys() - now.materials.keys():
            del self.first_materials[name]
            self.restyled.pop(name, None)
        for name, material in now.materials.items():
            if material.requests != self.first_materials.setdefault(name, material).requests:
                self.restyled[name] = None

    def write_batch(self, objects: dict[str, Object], links: Links) -> Batch:
        """In a file, since edits are text. Its name follows its contents, by which the renderer knows a block."""
        text, folder = io.BytesIO(), self.export.folder
        out = rib.Writer(text)
        for handle, shape in Snapshot(objects=objects).shapes().items():
            if handle not in self.export.inline:
                shape.define_from_archives(out, folder)
        for each in objects.values():
            each.write(out, groups=links.groups(each.owners))
        path = archive_path(folder, digest(text.getbuffer()))
        if not path.exists():
            path.write_bytes(text.getbuffer())
        return Batch(path, objects)

    def geometry(self) -> bytes:
        """Oldest first, since the renderer reads a block again when one before it has changed."""
        def stale(objects: dict[str, Object]) -> bytes:
            return removals([name for name, each in objects.items() if self.written.get(name) is not each])

        return stale(self.base.objects) + b"".join(
            block("geometry", rib.request("ReadArchive", str(batch.path))) + stale(batch.objects)
            for batch in self.batches)

    def write_materials(self, out: rib.Writer) -> None:
        for name in self.restyled:
            if name in self.latest.materials:
                self.latest.materials[name].write(out, only_shaders=True)

    def write_lights(self, out: rib.Writer) -> None:
        """A light stays in the space where the file declares it."""
        for handle in self.base.lights:
            if handle not in self.latest.lights:
                out.request("RemoveLight", handle)
        for handle, light in self.latest.lights.items():
            declared = self.base.lights.get(handle)
            if light == declared:
                continue
            if declared and declared.space:
                placement = space_of(light) @ np.linalg.pinv(space_of(declared))
                light = replace(light, space=tuple(placement.ravel().tolist()))
            light.write(out, handle)

    def write_links(self, out: rib.Writer) -> None:
        now, base = self.latest, self.base
        for name, each in now.objects.items() if now.links.receivers or base.links.receivers else ():
            was = base.links.unlit_by(each.owners) if self.written[name] is base.objects.get(name) else []
            unlit = now.links.unlit_by(each.owners)
            for handle in sorted(set(was).symmetric_difference(unlit).intersection(now.lights)):
                out.request("LinkLight", handle, name, int(handle not in unlit))

    def sweep(self, spared_bytes: int = 0) -> None:
        """Deletes the files that only earlier edits need, if they take more room than that."""
        folder = self.export.folder
        shapes = [shape for objects in (self.latest.objects, *(batch.objects for batch in self.batches))
                  for each in objects.values() for shape in each.shapes.values()]
        needed = {archive_path(folder, part.digest) for shape in shapes for part in shape.parts}
        needed |= {batch.path for batch in self.batches}
        self.export.files.retire_maps(self.latest.lights.values())
        shapes += self.base.shapes().values()
        needed |= {part.grids for shape in shapes for part in shape.parts if part.grids}
        written = {*folder.glob(archive_path(folder, "*").name), *folder.glob("grids-*.vdb")}
        retired = self.export.files.images.retired
        unused = [*(written - needed), *retired]
        if sum(path.stat().st_size for path in unused) >= spared_bytes:
            for path in unused:
                path.unlink()
            retired.clear()
