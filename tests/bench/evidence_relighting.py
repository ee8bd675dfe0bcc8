"""How soon the picture follows an edit of a classic scene."""
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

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


def first_answers(laboratory: Laboratory, scene: Path, edits: list[str]) -> list[float]:
    command = [str(laboratory.build / "tests/bench/drag"), scene.name, *edits]
    answers = subprocess.check_output(command, cwd=scene.parent)
    return [float(word) for word in answers.split()[1:]]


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
        yield [f"`{name}`", 1e3 * statistics.median(finals), 1e3 * max(finals),
               f"{statistics.median(finals) / fresh:.0%}", 1e3 * statistics.median(drafts), 1e3 * max(drafts),
               records[-1]["relight_cache_bytes"] / MEGABYTE]


def print_relighting(laboratory: Laboratory) -> None:
    print_table(["Scene", "Final pixels, ms: median", "slowest", "Share",
                 "First answer, ms: median", "slowest", "Cache, MB"], rows(laboratory), METHOD)
