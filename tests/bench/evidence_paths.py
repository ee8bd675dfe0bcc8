"""How the time and memory of a path-traced frame grow with each thing that a scene may have more of."""
import math
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from evidence_rays import ring
from trials import Laboratory, print_table, times

GROWTH, TILES, TEXELS = 10, 10, 512

METHOD = f"""\
The whole process on two threads; time is processor time. `Hider "raytrace"` takes 16 paths for each pixel, with the
default settings. Rings of 10,000 triangles, all instances of one, stand on a floor of {TILES ** 2} tiles among hills,
under small spherical lights. The tiles share textures of {TEXELS}×{TEXELS}, which are converted beforehand."""


@dataclass(frozen=True)
class Load:
    pixels: int = 320 * 180
    triangles: int = 50_000
    instances: int = 100
    lights: int = 10
    textures: int = 10


def spread(count: int) -> list[tuple[float, float]]:
    """Evenly over the floor, which runs from -5 to 5."""
    return [(10 * (i + 0.5) / count - 5, 10 * (i * 0.618034 % 1) - 5) for i in range(count)]


def hills(triangles: int) -> str:
    cells = math.isqrt(triangles // 2)
    x, z = np.meshgrid(*[np.linspace(-12, 12, cells + 1)] * 2)
    y = (np.maximum(abs(x), abs(z)) - 5.5) * (0.5 + 0.2 * np.sin(2 * x) * np.sin(3 * z))
    corners = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1)
    indices = corners + [0, cells + 1, 1, 1, cells + 1, cells + 2]
    points = " ".join(f"{number:.5f}" for number in np.stack([x, y, z], -1).ravel())
    return f'PointsPolygons [{"3 " * 2 * cells ** 2}] [{" ".join(map(str, indices.ravel()))}] "P" [{points}]'


def texture(laboratory: Laboratory, number: int) -> str:
    path = laboratory.work / f"tile-{number}.tex"  # a timed run removes *.tx
    if not path.exists():
        squares = np.random.default_rng(number).integers(60, 256, (16, 16, 3), np.uint8)
        Image.fromarray(squares.repeat(TEXELS // 16, 0).repeat(TEXELS // 16, 1)).save(path.with_suffix(".tif"))
        subprocess.run([laboratory.build / "core/tools/pail"], cwd=laboratory.work, check=True, text=True,
                       input=f'MakeTexture "{path.stem}.tif" "{path.name}" "clamp" "clamp" "box" 1 1\n')
    return path.name


def write_scene(laboratory: Laboratory, name: str, load: Load) -> Path:
    height = round(math.sqrt(load.pixels * 9 / 16))
    world = [f'LightSource "bulb" {i + 1} "from" [{x} 3 {z}] "intensity" {20 / load.lights}'
             for i, (z, x) in enumerate(spread(load.lights))]
    world += ['Surface "principled"', hills(load.triangles), f'ObjectBegin "ring" {ring()} ObjectEnd']
    size = 10 / math.sqrt(load.instances)
    world += [f"TransformBegin Translate {x} {0.45 * size} {z} Scale {size} {size} {size} Rotate {37 * i} 0 1 0 "
              'ObjectInstance "ring" TransformEnd' for i, (x, z) in enumerate(spread(load.instances))]
    for tile in range(TILES ** 2):
        x, z = tile % TILES - 5, tile // TILES - 5
        world.append(f'Surface "principled" "colormap" "{texture(laboratory, tile % load.textures)}" '
                     f'Patch "bilinear" "P" [{x} 0 {z + 1}  {x + 1} 0 {z + 1}  {x} 0 {z}  {x + 1} 0 {z}]')
    options = (f'Format {load.pixels // height} {height} 1 Hider "raytrace" Integrator "path" "int samples" 16 '
               'Exposure 1 2.2 Projection "perspective" "fov" [40] Translate 0 0 13 Rotate -45 1 0 0')
    return laboratory.write_scene(f"paths-{name}", options, "\n".join(world))


def growth_rows(laboratory: Laboratory, usual: Load) -> Iterator[list[str | float]]:
    loads = {field.name: replace(usual, **{field.name: GROWTH * getattr(usual, field.name)}) for field in fields(Load)}
    scenes = [write_scene(laboratory, name, load) for name, load in ({"usual": usual} | loads).items()]
    first, *grown = laboratory.take_turns(*(partial(laboratory.render, scene) for scene in scenes))
    if messages := (laboratory.work / "log").read_text():
        sys.exit(f"evidence: {messages}")
    yield ["Nothing", "", first.processor_seconds, "", first.peak_megabytes, ""]
    for (name, load), trial in zip(loads.items(), grown):
        yield [name.capitalize(), f"{getattr(load, name):,}", trial.processor_seconds,
               times(trial.processor_seconds / first.processor_seconds), trial.peak_megabytes,
               times(trial.peak_megabytes / first.peak_megabytes)]


def print_paths(laboratory: Laboratory) -> None:
    print_table(["Ten times the", "Count", "Time, s", "Growth", "Memory, MB", "Growth"],
                growth_rows(laboratory, Load()), METHOD)
