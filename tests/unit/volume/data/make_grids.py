#!/usr/bin/python3
"""Writes the OpenVDB files beside it, which the tests read. It needs Debian's python3-openvdb."""
import itertools
import math
from pathlib import Path
from typing import Any, Callable

import pyopenvdb as vdb


def grid(name: str, voxel_size: float = 1.0, kind: Callable[[], Any] = vdb.FloatGrid) -> Any:
    made = kind()
    made.name = name
    made.transform = vdb.createLinearTransform(voxel_size)
    return made


def with_values(made: Any, low: int, high: int, value: Callable[[int, int, int], Any]) -> Any:
    accessor = made.getAccessor()
    for voxel in itertools.product(range(low, high + 1), repeat=3):
        accessor.setValueOn(voxel, value(*voxel))
    return made


def filled(made: Any, low: int, high: int, value: Any) -> Any:
    made.fill((low,) * 3, (high,) * 3, value)
    return made


def kinds() -> list[Any]:
    def slope(x: int, y: int, z: int) -> float:
        return 10 + x / 2 - y / 4 + z / 8

    floats = with_values(grid("floats"), -9, 9, slope)
    sheared = floats.copy()
    sheared.name = "sheared"
    sheared.transform = vdb.createLinearTransform([[0, 2, 0, 0], [-1, 1, 0, 0], [0, 0, 0.5, 0], [5, 6, 7, 1]])
    halves = with_values(grid("halves"), -9, 9, slope)
    halves.saveFloatAsHalf = True
    vectors = with_values(grid("vectors", kind=vdb.Vec3SGrid), -2, 9, lambda x, y, z: (x, y, z))
    tiles = filled(filled(grid("tiles"), -4096, -1, 3), 0, 135, 2)
    ball = vdb.createLevelSetSphere(radius=6, voxelSize=1)
    ball.name = "level set"
    ball.saveFloatAsHalf = True
    frustum = filled(grid("frustum"), 0, 7, 1)
    frustum.transform = vdb.createFrustumTransform((0, 0, 0), (8, 8, 8), 0.5, 1)
    vast = filled(filled(grid("vast"), 0, 0, 1), 1 << 20, 1 << 20, 1)
    broken = with_values(grid("not finite"), 0, 1, lambda x, y, z: (1, math.nan, math.inf, 1)[x + y + z])
    truths = filled(grid("truths", kind=vdb.BoolGrid), 0, 3, True)
    return [floats, sheared, halves, vectors, tiles, ball, frustum, vast, broken, truths, grid("empty")]


def cube() -> list[Any]:
    """With the half voxel that interpolation adds, each grid fills the cube from -1 to 1."""
    def cell(name: str, kind: Callable[[], Any] = vdb.FloatGrid) -> Any:
        made = grid(name, 1 / 16, kind)
        made.transform.translate((1 / 32 - 1,) * 3)
        return made

    return [filled(cell("density"), 0, 31, 1),
            with_values(cell("ramp"), 0, 31, lambda x, y, z: (x + 0.5) / 32),
            filled(cell("color", lambda: vdb.Vec3SGrid((1, 0.5, 0.25))), 0, 31, (1, 0.5, 0.25)),
            filled(cell("temperature"), 0, 31, 2)]


here = Path(__file__).parent
vdb.write(str(here / "kinds.vdb"), kinds())
vdb.write(str(here / "cube.vdb"), cube())
