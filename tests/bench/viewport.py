#!/usr/bin/python3
"""Time a moved light in Blender's viewport: until it shows, and until the picture is as good as one of Cycles.

Writes viewport.json. Times are by the clock, so the machine must be idle. docs/performance.md has the method.
"""
import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import renderers
from everyday import find_scene, size
from everyday_figures import Reference

GOAL_SECONDS = 0.1


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run bench viewport", description=__doc__)
    add = parser.add_argument
    add("scenes", nargs="*", default=["room", "forest"], metavar="SCENE", help="everyday scenes, or .blend files")
    add("--drag-size", type=size, default=(960, 540), metavar="WxH", help="of the viewport for the drag (960x540)")
    add("--steps", type=int, default=30, metavar="N", help="of the drag (30)")
    add("--size", type=size, default=(320, 180), metavar="WxH", help="of the pictures whose error counts (320x180)")
    add("--samples", nargs="+", type=int, default=[1, 4, 16, 64], metavar="N", help="of Cycles's renders (1 4 16 64)")
    add("--reference-samples", type=int, default=128, metavar="N", help="of each half of a converged picture (128)")
    add("--blender", default="blender", metavar="PROGRAM", help="runs both engines (blender)")
    add("--maker", default="blender", metavar="PROGRAM", help="the Blender 3 that makes the suite's scenes (blender)")
    add("--timeout", type=float, default=7200, metavar="SECONDS", help="of one scene (7200)")
    add("--build", type=Path, default=renderers.ROOT / "build", metavar="DIR", help="the working tree's build")
    add("--output", type=Path, default=renderers.ROOT / "build/bench", metavar="DIR", help="where the results go")
    options = parser.parse_args()
    if min(*options.size, *options.drag_size, *options.samples, options.steps, options.reference_samples) < 1:
        parser.error("sizes, steps and samples must be above zero")
    return options


def run_blender(scene: Path, options: argparse.Namespace, folder: Path) -> dict[str, np.ndarray]:
    request = {key: getattr(options, key) for key in ("drag_size", "steps", "size", "samples", "reference_samples")}
    result = folder / "result.npz"
    done = subprocess.run(
        [options.blender, "-b", "--factory-startup", scene, "-P", Path(__file__).with_name("viewport_blender.py"),
         "--", json.dumps(request), renderers.ROOT / "plugins/blender", result],
        env=os.environ | {"PATH": f"{options.build.resolve() / 'core/tools'}:{os.environ['PATH']}",
                          "PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True, text=True, errors="replace", timeout=options.timeout)
    if not result.exists():
        sys.exit(f"bench: {scene.name} was not measured:\n{done.stderr[-1000:]}")
    return dict(np.load(result))


def curve(saved: dict[str, np.ndarray], engine: str) -> list[tuple[float, float]]:
    """Seconds and errors."""
    reference = Reference(*saved[f"{engine} reference"])
    return [(float(seconds), reference.error_of(picture))
            for seconds, picture in zip(saved[f"{engine} seconds"], saved[f"{engine} pictures"])]


def figures(saved: dict[str, np.ndarray], samples: list[int]) -> dict[str, Any]:
    """Pail's seconds are None where it never reaches the error."""
    ours = curve(saved, "PAIL")
    rows = [{"cycles_samples": count, "error": error, "cycles_seconds": seconds,
             "seconds": next((time for time, own in ours if own <= error), None)}
            for count, (seconds, error) in zip(samples, curve(saved, "CYCLES"))]
    return {"drag_seconds": saved["drag"].tolist(), "curve": ours, "equal_error": rows}


def describe(name: str, found: dict[str, Any]) -> str:
    steps = found["drag_seconds"]
    lines = [f"{name}: a moved light shows in {1000 * statistics.median(steps):.0f} ms; the first step takes "
             f"{1000 * steps[0]:.0f} ms and the slowest {1000 * max(steps):.0f} ms; "
             f"{sum(step <= GOAL_SECONDS for step in steps)} of {len(steps)} are within {1000 * GOAL_SECONDS:.0f} ms"]
    for row in found["equal_error"]:
        ours = "never" if row["seconds"] is None else f"{row['seconds']:.2f} s"
        lines.append(f"  error {row['error']:.4f}: Pail {ours}, Cycles {row['cycles_seconds']:.2f} s "
                     f"(samples: {row['cycles_samples']})")
    return "\n".join(lines)


def main() -> None:
    options = parse_options()
    options.output.mkdir(parents=True, exist_ok=True)
    results: dict[str, Any] = {}
    for name in options.scenes:
        with tempfile.TemporaryDirectory(prefix="pail-bench-") as work:
            scene = find_scene(name, 0, options, Path(work))
            results[scene.stem] = figures(run_blender(scene, options, Path(work)), options.samples)
        print(describe(scene.stem, results[scene.stem]), flush=True)
        (options.output / "viewport.json").write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
