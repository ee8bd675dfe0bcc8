"""The voxels of Volume objects and smoke domains, as OpenVDB files."""
import hashlib
import importlib
import importlib.util
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from . import arrays

HEADER_BYTES = 57  # of an OpenVDB file. They end with a random identifier
OPENVDB_MODULES = ("openvdb", "pyopenvdb")  # Blender 4.4 renamed it


class NoGrids(Exception):
    """Why an object is left out."""


def smoke_domain(source: Any) -> Any:
    """The settings of a smoke domain, or None for any other object."""
    return next((modifier.domain_settings for modifier in source.modifiers if modifier.type == "FLUID" and
                 modifier.fluid_type == "DOMAIN" and modifier.domain_settings.domain_type == "GAS"), None)


def has_grids(source: Any) -> bool:
    return source.type == "VOLUME" or smoke_domain(source) is not None


def has_velocities(source: Any) -> bool:
    """The object's grids must have been loaded."""
    return source.type != "VOLUME" or any(grid.name.startswith(source.data.velocity_grid or "vel")
                                          for grid in source.data.grids)


def file_of(source: Any, folder: Path) -> Path | None:
    """None if it has no voxels in this frame. A file on disk is read where it is; all else is written to `folder`."""
    draft = folder / "grids.new"
    if source.type != "VOLUME":
        return named_by_contents(draft) if write_smoke(source, draft) else None
    grids, original = source.data.grids, source.original
    is_as_stored = original.type == "VOLUME" and not original.modifiers
    if is_as_stored and original.data.packed_file:
        draft.write_bytes(original.data.packed_file.data)
        return named_by_contents(draft)
    if not grids.load():
        raise NoGrids(f'cannot be read from "{bpy.path.abspath(source.data.filepath)}": {grids.error_message}')
    if not len(grids):
        return None
    if is_as_stored:
        return Path(grids.frame_filepath)
    if not grids.save(str(draft)):
        raise NoGrids(f"cannot be written to {folder}")
    return named_by_contents(draft)


def named_by_contents(draft: Path) -> Path:
    """Renames the file after its contents, so that the renderer does not read unchanged grids again."""
    digest = hashlib.sha1(memoryview(draft.read_bytes())[HEADER_BYTES:], usedforsecurity=False).hexdigest()
    path = draft.with_name(f"grids-{digest[:20]}.vdb")
    if path.exists():
        draft.unlink()
    else:
        draft.replace(path)
    return path


def smoke_voxels(domain: Any, name: str, size: np.ndarray) -> np.ndarray | None:
    """Indexed by x, y and z. Blender multiplies the colours by the density, which follows them."""
    given = getattr(domain, f"{name}_grid")
    numbers = np.empty(len(given), np.float32)
    if numbers.size != size.prod() * (4 if name == "color" else 1):
        return None
    given.foreach_get(numbers)
    voxels = numbers.reshape(*size[::-1], -1).transpose(2, 1, 0, 3)
    return np.ascontiguousarray(voxels[..., :3] / np.maximum(voxels[..., 3:], 1e-6) if name == "color" else
                                voxels[..., 0])


def write_smoke(source: Any, path: Path) -> bool:
    """The voxels fill the evaluated mesh, which follows an adaptive domain. False if there are none."""
    module = next((name for name in OPENVDB_MODULES if importlib.util.find_spec(name)), None)
    if not module:
        raise NoGrids("is a smoke domain, which needs OpenVDB's module for Blender's Python")
    openvdb, domain, corners = importlib.import_module(module), smoke_domain(source), arrays.positions(source.data)
    size, grids = np.array(domain.domain_resolution) * (domain.noise_scale if domain.use_noise else 1), []
    if not (len(corners) and size.all() and np.ptp(corners, axis=0).all()):
        return False
    to_object = np.diag([*(np.ptp(corners, axis=0) / size), 1])
    to_object[3, :3] = corners.min(axis=0) + to_object.diagonal()[:3] / 2
    for name in ("density", "flame", "temperature", "color"):
        if (voxels := smoke_voxels(domain, name, size)) is not None:
            grid = openvdb.Vec3SGrid() if name == "color" else openvdb.FloatGrid()
            grid.copyFromArray(voxels)
            grid.name, grid.transform = name, openvdb.createLinearTransform(to_object.tolist())
            grids.append(grid)
    openvdb.write(str(path), grids)
    return bool(grids)
