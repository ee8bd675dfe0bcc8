#!/usr/bin/python3
"""Measure what each optimisation gains and how Pail scales, as the Markdown tables of docs/performance.md.

It needs two idle cores. It fails if a render does, or if an optimisation changes a pixel.
"""
import argparse
import os
import tempfile
from pathlib import Path

import bench
import evidence_editing
import evidence_optimisations
import evidence_paths
import evidence_rays
import evidence_relighting
import evidence_scaling
import renderers
from trials import Laboratory

PARTS = {
    "optimisations": evidence_optimisations.print_optimisations,
    "threads": evidence_scaling.print_threads,
    "growth": evidence_scaling.print_growth,
    "paths": evidence_paths.print_paths,
    "memory": evidence_scaling.print_memory,
    "relighting": evidence_relighting.print_relighting,
    "editing": evidence_editing.print_editing,
    "rays": evidence_rays.print_rays,
}


def main() -> None:
    scenes = list(bench.read_limits())
    parser = argparse.ArgumentParser(prog="./run evidence", description=__doc__)
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"some of {', '.join(PARTS)} (all)")
    add("--scenes", nargs="+", choices=scenes, default=scenes, metavar="SCENE", help=f"some of {', '.join(scenes)}")
    add("--runs", type=int, default=3, help="runs of each timed render, of which the median counts (3)")
    add("--build", type=Path, default=renderers.ROOT / "build", metavar="DIR", help="the working tree's build")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    if options.runs < 1:
        parser.error("runs must be above zero")

    print(f"Revision {renderers.working_revision()}, {renderers.compiler_of(options.build)}, "
          f"load average {os.getloadavg()[0]:.2f} at the start.\n")
    with tempfile.TemporaryDirectory(prefix="pail-evidence-") as work:
        laboratory = Laboratory(options.build.resolve(), Path(work), options.scenes, options.runs)
        for part in options.parts or PARTS:
            print(f"## {part.capitalize()}\n", flush=True)
            PARTS[part](laboratory)


if __name__ == "__main__":
    main()
