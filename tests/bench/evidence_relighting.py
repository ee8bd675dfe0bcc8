"""How soon the picture follows an edit."""
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

import renderers
from trials import MEGABYTE, Laboratory, print_table

STEPS = 25
FILL_LIGHT = '"distantlight" 3 "intensity" [0.3] "lightcolor" [0.6 0.75 1] "from" [{x} 3 -6] "to" [0 0 0]'
LIGHTS = {
    "capsules": FILL_LIGHT,
    "creatures": FILL_LIGHT,
    "mirrors": '"tracedsun" 1 "intensity" [0.6] "from" [{x} 16 -9] "to" [0 0 0]',
}

METHOD = f"""\
By the wall clock on two threads. The fill light moves {STEPS} times; in `mirrors`, the sun with its traced shadows.
Final pixels are `edits[].seconds` of `pail --edits`, and their share is the median over a fresh render's whole
process. A first answer is a draft edit through libpail, from the call until its whole picture is delivered."""

STILL_LIFE_EDITS = {
    "Camera": '"camera" Translate 0 0 12.5 Rotate -17 1 0 0 Rotate {step} 0 1 0 Translate 0 -1.3 0',
    "Material": '"surface" Attribute "identifier" "name" "teapot" Surface "plastic" "Ks" [{share}]',
    "Object": '"object" Translate 0 0 -{share} MoveObject "teapot"',
    "Light": '"light" EditLight "key" "from" [-7.5 7.5 -{step}]',
}


def first_answers(laboratory: Laboratory, scene: Path, edits: list[str]) -> list[float]:
    command = [str(laboratory.build / "tests/bench/drag"), scene.name, "2", *edits]
    answers = subprocess.check_output(command, cwd=scene.parent)
    return [float(word) for word in answers.split()]


def rows(laboratory: Laboratory) -> Iterator[list[str | float]]:
    for name in (name for name in LIGHTS if name in laboratory.scenes):
        scene = laboratory.suite_scene(name)
        edits = [f'EditBegin "light"\nLightSource {LIGHTS[name].format(x=7 - 4 * step / STEPS)}\nEditEnd\n'
                 for step in range(STEPS)]
        (scene.parent / "edits.rib").write_text("".join(edits))
        fresh = laboratory.take_turns(lambda: laboratory.render(scene))[0].seconds
        records = laboratory.statistics(scene, ["--edits", "edits.rib"])["edits"]
        finals = [record["seconds"] for record in records]
        drafts = first_answers(laboratory, scene, edits)
        yield [f"`{name}`", 1e3 * fresh, 1e3 * statistics.median(finals), 1e3 * max(finals),
               f"{statistics.median(finals) / fresh:.0%}", 1e3 * statistics.median(drafts), 1e3 * max(drafts),
               records[-1]["relight_cache_bytes"] / MEGABYTE]


def print_relighting(laboratory: Laboratory) -> None:
    print_table(["Scene", "Fresh render, ms", "Final pixels, ms: median", "slowest", "Share",
                 "First answer, ms: median", "slowest", "Cache, MB"], rows(laboratory), METHOD)


def still_life_rows(laboratory: Laboratory) -> Iterator[list[str | float]]:
    for name, block in STILL_LIFE_EDITS.items():
        edits = [f"EditBegin {block.format(step=step, share=step / STEPS)} EditEnd" for step in range(1, STEPS + 1)]
        drafts = first_answers(laboratory, renderers.ROOT / "scenes/still-life.rib", edits)
        yield [name, 1e3 * drafts[0], 1e3 * statistics.median(drafts), 1e3 * max(drafts)]


def print_editing(laboratory: Laboratory) -> None:
    print_table(["Change", "First picture, ms: first step", "median", "slowest"], still_life_rows(laboratory),
                f"The still life at 1280×720, by the wall clock on two threads: {STEPS} draft edits through\n"
                "libpail, each from the call until its whole picture is delivered.")
