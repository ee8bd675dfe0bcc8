"""Each optimisation against the naive way. The baselines that are code lie in naive/."""
import subprocess
import sys
from collections.abc import Iterator
from typing import NamedTuple

from trials import Laboratory, print_table, times

METHOD = """\
Times are processor time. Relative ones are of the whole process on two threads, and both sides write the same
file. The shorter ones call the renderer's own functions, and are the least of seven turns. Without the overlap
cache, each bucket would sample all that its filter covers. Without the occlusion tree, nothing is culled, but
shading still waits for visibility. The ghost-padded count is that of a square grid over each right triangle."""


class Result(NamedTuple):
    optimisation: str
    measure: str
    naive: float
    pail: float


def chosen(laboratory: Laboratory, *scenes: str) -> list[str]:
    return [name for name in scenes if name in laboratory.scenes]


def overlap_cache(laboratory: Laboratory) -> Iterator[Result]:
    for name in chosen(laboratory, "capsules", "city"):
        frame = laboratory.statistics(laboratory.suite_scene(name))["frames"][-1]
        yield Result("Overlap cache", f"million samples, `{name}`", frame["samples_if_widened"] / 1e6,
                     frame["samples_taken"] / 1e6)


def whole_renders(laboratory: Laboratory, optimisation: str, setting: str, scenes: list[str]) -> Iterator[Result]:
    """`setting` is the environment variable that takes the optimisation away."""
    for name in scenes:
        scene = laboratory.suite_scene(name)
        naive, pail = laboratory.take_turns(lambda: laboratory.render(scene, environment=[setting]),
                                            lambda: laboratory.render(scene))
        if naive.picture != pail.picture:
            sys.exit(f"evidence: {name} has other pixels with {setting}")
        yield Result(optimisation, f"relative time, `{name}`", naive.processor_seconds / pail.processor_seconds, 1)


def triangle_sheet(cells: int) -> str:
    """Right triangles that tile the screen, with normals as a smooth mesh has them."""
    side = cells + 1
    corners = [row * side + column for row in range(cells) for column in range(cells)]
    indices = " ".join(f"{i} {i + 1} {i + side} {i + 1} {i + side + 1} {i + side}" for i in corners)
    points = " ".join(f"{2 * x / cells - 1} {2 * y / cells - 1} 1" for y in range(side) for x in range(side))
    return f'PointsPolygons [{"3 " * 2 * len(corners)}] [{indices}] "P" [{points}] "N" [{"0 0 -1 " * side ** 2}]'


def real_triangles(laboratory: Laboratory) -> Iterator[Result]:
    cells = 40
    for leg in (3, 12):
        scene = laboratory.write_scene("sheet", f"Format {cells * leg} {cells * leg} 1 ShadingRate 1",
                                       f'Surface "plastic" {triangle_sheet(cells)}')
        shaded = laboratory.statistics(scene)["frames"][-1]["points_shaded"]
        yield Result("Real triangles, not ghost-padded quads", f"points shaded for a triangle {leg} pixels wide",
                     (leg + 1) ** 2, shaded / (2 * cells ** 2))


def contests(laboratory: Laboratory) -> Iterator[Result]:
    lines = subprocess.check_output([laboratory.build / "tests/bench/naive/contests"], encoding="utf-8")
    for line in lines.splitlines():
        optimisation, measure, naive, pail = line.split("\t")
        yield Result(optimisation, measure, float(naive), float(pail))


def results(laboratory: Laboratory) -> Iterator[Result]:
    yield from overlap_cache(laboratory)
    yield from whole_renders(laboratory, "Occlusion tree", f"PAIL_PLUGIN_PATH={laboratory.build}/tests/bench/naive",
                             chosen(laboratory, "capsules", "creatures", "city"))
    yield from real_triangles(laboratory)
    yield from contests(laboratory)
    yield from whole_renders(laboratory, "AVX2, not the baseline", "PAIL_BASELINE=1",
                             chosen(laboratory, "capsules", "sky", "fur", "mirrors"))


def rows(laboratory: Laboratory) -> Iterator[list[str | float]]:
    above = None
    for result in results(laboratory):
        yield ["" if result.optimisation == above else result.optimisation, result.measure, result.naive,
               result.pail, times(result.naive / result.pail)]
        above = result.optimisation


def print_optimisations(laboratory: Laboratory) -> None:
    print_table(["Optimisation", "Measure", "Without", "With", "Gain"], rows(laboratory), METHOD, text_columns=2)
