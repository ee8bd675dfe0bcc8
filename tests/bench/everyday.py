#!/usr/bin/python3
"""Render the everyday scenes, or any .blend files, with Pail and with Cycles.

Writes everyday.json and everyday.html: whether the pictures agree, and which engine reaches an error sooner.
scenes/everyday/README.md gives the method.
"""
import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import everyday_report
import renderers
from everyday_engines import Engines, Request
from everyday_figures import BLOCK, Contest, Point, Reference, Render, Showing

SCENES = ["box", "room", "product", "nodes", "forest", "night", "fog", "cloud", "wax", "hair"]
REFERENCE_SEEDS = (2, 3)


def size(text: str) -> tuple[int, int]:
    width, height = map(int, text.lower().split("x"))
    return width, height


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run bench everyday", description=__doc__)
    add = parser.add_argument
    add("scenes", nargs="*", default=SCENES, metavar="SCENE", help=f".blend files, or some of {', '.join(SCENES)}")
    add("--seeds", nargs="+", type=int, default=[0], metavar="N", help="vary the noise, and the suite's scenes (0)")
    add("--size", type=size, default=(320, 180), metavar="WxH", help="of the pictures (320x180)")
    add("--samples", nargs="+", type=int, default=[4, 16, 64], metavar="N",
        help="the points of the plot; the table is for the most (4 16 64)")
    add("--reference-samples", type=int, default=256, metavar="N", help="of each half of a converged picture (256)")
    add("--no-denoise", action="store_true", help="leave out the denoised renders")
    add("--keep", type=Path, metavar="DIR", help="keep the scenes and Cycles's results here, and use those found here")
    add("--blender", default="blender", metavar="PROGRAM", help="renders with both engines (blender)")
    add("--maker", default="blender", metavar="PROGRAM", help="the Blender 3 that makes the suite's scenes (blender)")
    add("--timeout", type=float, default=7200, metavar="SECONDS", help="of one render (7200)")
    add("--build", type=Path, default=renderers.ROOT / "build", metavar="DIR", help="the working tree's build")
    add("--output", type=Path, default=renderers.ROOT / "build/bench", metavar="DIR", help="where the results go")
    options = parser.parse_args()
    if unknown := [scene for scene in options.scenes if scene not in SCENES and not Path(scene).is_file()]:
        parser.error(f"no such scene or file: {', '.join(unknown)}")
    if min(options.size) < BLOCK or min(*options.samples, options.reference_samples) < 1 or min(options.seeds) < 0:
        parser.error(f"a picture needs {BLOCK} pixels a side and a sample, and no seed is negative")
    return options


def find_scene(name: str, seed: int, options: argparse.Namespace, kept: Path) -> Path:
    if name not in SCENES:
        return Path(name).resolve()
    path = kept / f"seed-{seed}" / f"{name}.blend"
    if not path.exists():
        done = subprocess.run([options.maker, "-b", "--factory-startup", "-P",
                               renderers.ROOT / "scenes/everyday/make_blends.py", "--", path.parent, f"--seed={seed}",
                               "--only", name], capture_output=True, text=True, errors="replace")
        if not path.exists():
            sys.exit(f"bench: {options.maker} did not make {path.name}, which takes Blender 3:\n{done.stderr[-1000:]}")
    return path


def trace_curve(engines: Engines, scene: Path, request: Request, counts: list[int],
                reference: Reference) -> tuple[Render, list[Point]]:
    """The render with the most samples, and the cost and error of each."""
    renders = {count: engines.render(scene, replace(request, samples=count)) for count in sorted(counts)}
    return renders[max(counts)], [Point(count, render.seconds, reference.error_of(render.pixels))
                                  for count, render in renders.items()]


def run_contests(engines: Engines, options: argparse.Namespace) -> Iterator[Contest]:
    references: dict[tuple[Path, str], Reference] = {}
    width, height = options.size

    def show(engine: str, scene: Path, seed: int) -> Showing:
        converged = Request(engine, width, height, options.reference_samples, 0, unbiased=True)
        if (scene, engine) not in references:
            references[scene, engine] = Reference(*(engines.render(scene, replace(converged, seed=each)).pixels
                                                    for each in REFERENCE_SEEDS))
        reference = references[scene, engine]
        request = replace(converged, seed=1 + 3 * seed, unbiased=False)  # never a seed of the reference
        noisy = trace_curve(engines, scene, request, options.samples, reference)
        if options.no_denoise:
            return Showing(reference, *noisy, None, [])
        return Showing(reference, *noisy,
                       *trace_curve(engines, scene, replace(request, denoise=True), options.samples, reference))

    for name in options.scenes:
        for seed in options.seeds:
            scene = find_scene(name, seed, options, engines.kept)
            title = scene.stem if len(options.seeds) == 1 else f"{scene.stem}, seed {seed}"
            yield Contest(title, show("PAIL", scene, seed), show("CYCLES", scene, seed))


def write_results(engines: Engines, options: argparse.Namespace, contests: list[Contest]) -> None:
    facts = {"revision": renderers.working_revision(), "blender": engines.version,
             "processors": len(os.sched_getaffinity(0)),
             **{key: getattr(options, key) for key in ("size", "samples", "reference_samples", "seeds")}}
    scenes = {contest.name: contest.figures() | {
        engine: {kind: [point._asdict() for point in getattr(showing, kind)] for kind in ("curve", "denoised_curve")}
        for engine, showing in (("pail", contest.pail), ("cycles", contest.cycles))} for contest in contests}
    (options.output / "everyday.json").write_text(json.dumps({"run": facts, "scenes": scenes}, indent=2) + "\n")
    (options.output / "everyday.html").write_text(everyday_report.page(facts, contests), encoding="utf-8")


def main() -> None:
    options = parse_options()
    contests = []
    with tempfile.TemporaryDirectory(prefix="pail-bench-") as work:
        engines = Engines(options.blender, options.build.resolve(), (options.keep or Path(work)).resolve(),
                          options.timeout)
        for folder in (engines.kept, options.output):
            folder.mkdir(parents=True, exist_ok=True)
        if not options.no_denoise and not engines.can_denoise():
            print('bench: no denoised renders, for they need "./run add denoise"', file=sys.stderr)
            options.no_denoise = True
        for contest in run_contests(engines, options):
            contests.append(contest)
            write_results(engines, options, contests)  # a long run that is cut short leaves what it has
    print(everyday_report.table(contests))
    print(options.output / "everyday.html")


if __name__ == "__main__":
    main()
