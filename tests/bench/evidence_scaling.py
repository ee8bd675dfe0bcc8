"""How time and memory follow the threads, the geometry, the picture's size and the memory budget."""
import shutil
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from evidence_optimisations import triangle_sheet
from trials import MEGABYTE, Laboratory, Trial, print_table, times

Row = list[str | float]
BUDGET_MEGABYTES = 96

THREADS_METHOD = """\
The whole process, by the wall clock. The machine's gain is that of two one-thread renders at once, which share
nothing. The serial share is the time for which the run on two threads leaves a core idle, over the time on one
thread. The last columns are Amdahl's law for that share: bounds, not measurements."""

GROWTH_METHOD = """\
The whole process on two threads; time is processor time. `--load 10` is ten times the geometry (`sky` has one
patch at any load), and `--scale 3` is nine times the pixels."""

SIZES_METHOD = """\
One plastic patch that fills the picture, at 4×4 samples with a 4×4 filter. Strips and geometry are the peaks
in the statistics; the process's peak includes the TIFF driver."""

ARCHIVES_METHOD = f"""\
Each archive is a sheet of 20,000 triangles, and they lie side by side. Memory is the whole process's peak. Read at
once, they use `ReadArchive`; delayed, `DelayedReadArchive` and `--memory {BUDGET_MEGABYTES}M`.
The pictures are the same."""


def slower_of_two_processes(laboratory: Laboratory, scene: Path, twin: Path) -> Trial:
    with ThreadPoolExecutor() as pool:
        return max(pool.map(partial(laboratory.render, threads=1), (scene, twin)))


def thread_rows(laboratory: Laboratory) -> Iterator[Row]:
    suite = laboratory.suite_scene(laboratory.scenes[0]).parent
    twins = shutil.copytree(suite, laboratory.work / "twin", dirs_exist_ok=True)
    for name in laboratory.scenes:
        scene = laboratory.suite_scene(name)
        one, two, pair = laboratory.take_turns(partial(laboratory.render, scene, threads=1),
                                               partial(laboratory.render, scene),
                                               partial(slower_of_two_processes, laboratory, scene, twins / scene.name))
        serial = min(max(2 * two.seconds - two.processor_seconds, 0) / one.seconds, 1)
        yield [f"`{name}`", times(one.seconds / two.seconds),
               times(2 * one.seconds / pair.seconds), f"{serial:.1%}",
               *(times(1 / (serial + (1 - serial) / cores)) for cores in (16, 64))]


def print_threads(laboratory: Laboratory) -> None:
    print_table(["Scene", "Gain of two", "Machine's gain", "Serial share", "16 cores", "64 cores"],
                thread_rows(laboratory), THREADS_METHOD)


def growth_rows(laboratory: Laboratory) -> Iterator[Row]:
    for name in laboratory.scenes:
        scenes = (laboratory.suite_scene(name, load, scale) for load, scale in ((1, 1), (10, 1), (1, 3)))
        usual, *larger = laboratory.take_turns(*(partial(laboratory.render, scene) for scene in scenes))
        row: Row = [f"`{name}`"]
        for grown in larger:
            row += [times(grown.processor_seconds / usual.processor_seconds),
                    times(grown.peak_megabytes / usual.peak_megabytes)]
        yield row


def print_growth(laboratory: Laboratory) -> None:
    print_table(["Scene", "`--load 10`: time", "memory", "`--scale 3`: time", "memory"],
                growth_rows(laboratory), GROWTH_METHOD)


def size_rows(laboratory: Laboratory) -> Iterator[Row]:
    for width, height in ((1000, 1000), (1000, 8000), (8000, 1000)):
        scene = laboratory.write_scene(
            "wall", f'Format {width} {height} 1 ScreenWindow -1 1 -1 1 PixelSamples 4 4 PixelFilter "gaussian" 4 4',
            'Surface "plastic" Patch "bilinear" "P" [-1 -1 1 1 -1 1 -1 1 1 1 1 1]')
        frame = laboratory.statistics(scene)["frames"][-1]
        yield [f"{width}×{height}", frame["peak_strip_bytes"] / MEGABYTE, frame["peak_geometry_bytes"] / MEGABYTE,
               laboratory.render(scene).peak_megabytes]


def archive_rows(laboratory: Laboratory) -> Iterator[Row]:
    side = 41
    (laboratory.work / "part.rib").write_text(f'Color [0.9 0.6 0.3] Surface "matte" {triangle_sheet(100)}\n')
    places = [f"Translate {(2 * x + 1) / side - 1} {(2 * y + 1) / side - 1} 0 Scale {1 / side} {1 / side} 1"
              for y in range(side) for x in range(side)]

    def render(request: str, *arguments: str) -> Trial:
        world = "\n".join(f"AttributeBegin {place} {request} AttributeEnd" for place in places)
        scene = laboratory.write_scene("parts", "Format 1280 1280 1", f'LightSource "distantlight" 1\n{world}')
        return laboratory.render(scene, arguments)

    whole = render('ReadArchive "part.rib"')
    delayed = render('Procedural "DelayedReadArchive" ["part.rib"] [-1 1 -1 1 1 1]', f"--memory={BUDGET_MEGABYTES}M")
    if delayed.picture != whole.picture:
        sys.exit("evidence: delayed archives give other pixels")
    yield [f"{len(places):,}", whole.peak_megabytes, whole.processor_seconds, delayed.peak_megabytes,
           delayed.processor_seconds]


def print_memory(laboratory: Laboratory) -> None:
    print_table(["Picture", "Strips, MB", "Geometry, MB", "Process, MB"], size_rows(laboratory), SIZES_METHOD)
    print_table(["Archives", "Read at once: MB", "s", "Delayed: MB", "s"], archive_rows(laboratory),
                ARCHIVES_METHOD)
