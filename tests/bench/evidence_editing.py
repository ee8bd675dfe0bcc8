"""How soon a path-traced picture follows an edit, and how it refines afterwards."""
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import renderers
from everyday_figures import compressed
from trials import Laboratory, print_table

WIDTH, HEIGHT, STEPS = 1280, 720, 20
MOMENTS = (0.125, 0.5, 1, 2, 4)


@dataclass(frozen=True)
class Shot:
    light: str
    place: tuple[float, float, float]
    intensity: float
    thing: str
    surface: str
    up: str

    def drags(self) -> dict[str, list[str]]:
        x, y, z = self.place
        shares = [step / STEPS for step in range(1, STEPS + 1)]
        blocks = {
            "Intensity": [f'"light" EditLight "{self.light}" "intensity" [{self.intensity * (1 + share / 2)}]'
                          for share in shares],
            "Light moved": [f'"light" EditLight "{self.light}" "from" [{x} {y + share / 10} {z + share / 10}]'
                            for share in shares],
            "Material": [f'"surface" Attribute "identifier" "name" "{self.thing}" Surface {self.surface} [{share}]'
                         for share in shares],
            "Orbit": [f'"camera" Transform CAMERA Rotate {10 * share} {self.up}' for share in shares],
        }
        return {name: [f"EditBegin {block} EditEnd" for block in drag] for name, drag in blocks.items()}


SHOTS = {
    "interior": Shot("sun", (-6, 4.6, -0.9), 2.6, "walls", '"matte" "Kd"', "0 1 0"),
    "still-life": Shot("key", (-7.5, 7.5, -4.5), 175, "teapot", '"plastic" "Ks"', "0 1 0"),
    "room": Shot("Sun", (-8, -0.37, 5), 3.8, "Floor", '"principled" "roughness"', "0 0 1"),
    "forest": Shot("Sun", (0, 0, 10), 1, "Land", '"principled" "roughness"', "0 0 1"),
}

DRAG_METHOD = f"""\
Milliseconds by the wall clock, at {WIDTH}×{HEIGHT} on two threads: the median and the slowest of {STEPS} draft edits
through libpail, each from the call until its whole picture is delivered."""

RELEASE_METHOD = """\
After the light is moved and let go. The error is the RMS difference from the final picture, in the everyday benchmark's
measure, so it includes that picture's own noise. Seconds are by the wall clock."""


def scene_of(laboratory: Laboratory, name: str) -> Path:
    if (own := renderers.ROOT / f"scenes/{name}.rib").exists():
        return own
    blend, rib = laboratory.work / f"{name}.blend", laboratory.work / f"{name}.rib"
    if not blend.exists():
        subprocess.run(["blender", "-b", "--factory-startup", "-P", renderers.ROOT / "scenes/everyday/make_blends.py",
                        "--", laboratory.work], check=True, capture_output=True)
    subprocess.run([laboratory.build / "plugins/import/pail-import", blend, "--output", rib], check=True)
    return rib


def read_picture(folder: str, step: int, moment: float) -> np.ndarray:
    path = Path(folder, f"{step}-{moment:g}.rgb")
    return np.fromfile(path if path.exists() else Path(folder, f"{step}-inf.rgb"), np.float32).astype(float)


def errors(folder: str, step: int) -> list[float]:
    final = read_picture(folder, step, np.inf)
    pictures = [compressed(read_picture(folder, step, moment), final.mean()) for moment in MOMENTS]
    return [float(((picture - compressed(final, final.mean())) ** 2).mean() ** 0.5) for picture in pictures]


def print_editing(laboratory: Laboratory) -> None:
    drag_rows: list[list[str | float]] = []
    release_rows: list[list[str | float]] = []
    for name, shot in SHOTS.items():
        drags = shot.drags()
        # The forest is here for its geometry, and its final pictures would take minutes.
        releases = name != "forest"
        steps = [*drags["Intensity"], *drags["Light moved"], *["release"] * releases, *drags["Material"],
                 *drags["Orbit"]]
        scene = scene_of(laboratory, name)
        with tempfile.TemporaryDirectory(prefix="pail-drag-") as folder:
            options = [f"--pictures={folder}"] if releases else ["--samples=4"]
            command = [str(laboratory.build / "tests/bench/drag"), f"--width={WIDTH}", f"--height={HEIGHT}", *options]
            printed = subprocess.check_output([*command, scene.name, *steps], cwd=scene.parent)
            fresh, *seconds = map(float, printed.split())
            if releases:
                final = seconds.pop(2 * STEPS)
                release_rows.append([f"`{name}`", *errors(folder, 2 * STEPS + 1), final, fresh])
        parts = [seconds[first:first + STEPS] for first in range(0, len(seconds), STEPS)]
        cells = (f"{1e3 * statistics.median(part):.0f}, {1e3 * max(part):.0f}" for part in parts)
        drag_rows.append([f"`{name}`", *cells])
    print_table(["Scene", *drags], drag_rows, DRAG_METHOD)
    print_table(["Scene", *(f"Error at {moment:g} s" for moment in MOMENTS), "Final, s", "Fresh render, s"],
                release_rows, RELEASE_METHOD)
