#!/usr/bin/python3
"""Render the speed suite with Pail, and with Pixie and Aqsis where they are on PATH.

Writes results.json and results.html. Fails if the working tree's Pail leaves a scene incomplete or over its
limit of quality. scenes/speed/README.md gives the method. "./run bench everyday" compares Pail with Cycles.
"""
import argparse
import csv
import datetime
import json
import os
import platform
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

import compare
import renderers
import report
from renderers import PEERS, ROOT, Renderer
from results import Cell, Results

SUITE = ROOT / "scenes/speed"


def read_limits() -> dict[str, float | None]:
    with open(SUITE / "limits.tsv") as file:
        return {row["scene"]: None if row["rms_limit"] == "-" else float(row["rms_limit"])
                for row in csv.DictReader(file, delimiter="\t")}


def parse_options() -> argparse.Namespace:
    scenes = list(read_limits())
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    add = parser.add_argument
    add("--scenes", nargs="+", choices=scenes, default=scenes, metavar="SCENE", help=f"some of {', '.join(scenes)}")
    add("--runs", type=int, default=3, help="runs of each scene by each renderer (3)")
    add("--peer-runs", type=int, help="fewer runs for the peers, which are slow")
    add("--peers", nargs="*", choices=PEERS, help="only these peers; none if no name follows")
    add("--revisions", nargs="+", default=[], metavar="COMMIT", help="also build and run these commits of Pail")
    add("--baseline", metavar="COLUMN", help="what the others are compared with (the first revision, or else peer)")
    add("--threads", nargs="+", type=int, default=[len(os.sched_getaffinity(0))], metavar="N",
        help="threads (all processors); each further number adds a column for Pail")
    add("--seed", type=int, default=1, help="varies the scenes (1)")
    add("--load", type=float, default=1, help="multiplies the geometry (1)")
    add("--scale", type=float, default=1, help="multiplies the resolution (1)")
    add("--timeout", type=float, default=900, metavar="SECONDS", help="a longer run is incomplete (900)")
    add("--build", type=Path, default=ROOT / "build", metavar="DIR", help="the working tree's build")
    add("--output", type=Path, default=ROOT / "build/bench", metavar="DIR", help="where the results go")
    options = parser.parse_args()
    if options.peer_runs is None:
        options.peer_runs = options.runs
    if min(options.runs, options.peer_runs, options.load, options.scale, options.timeout, *options.threads) <= 0:
        parser.error("runs, threads, load, scale and timeout must be above zero")
    return options


def choose_renderers(options: argparse.Namespace) -> list[Renderer]:
    threads, *other_threads = options.threads
    build, revision = options.build.resolve(), renderers.working_revision()
    chosen = [renderers.pail_at(commit, threads) for commit in options.revisions]
    chosen.append(renderers.pail("pail", build, revision, threads))
    chosen += [renderers.pail(f"pail -t:{count}", build, revision, count) for count in other_threads]
    for name in PEERS if options.peers is None else options.peers:
        if peer := renderers.peer(name, threads):
            chosen.append(peer)
        elif options.peers:
            sys.exit(f"bench: {name} is not on PATH")
    return list({renderer.name: renderer for renderer in chosen}.values())


def choose_baseline(options: argparse.Namespace, chosen: list[Renderer]) -> str:
    names = [renderer.name for renderer in chosen]
    if options.baseline and options.baseline not in names:
        sys.exit(f"bench: the baseline must be one of: {', '.join(names)}")
    peers = [name for name in names if name in PEERS]
    return str(options.baseline or (peers if peers and not options.revisions else names)[0])


def describe_run(options: argparse.Namespace) -> dict[str, Any]:
    models = [line.partition(":")[2].strip() for line in Path("/proc/cpuinfo").read_text().splitlines()
              if line.startswith("model name")]
    return {
        "date": datetime.datetime.now().astimezone().isoformat(timespec="seconds"),
        "revision": renderers.working_revision(),
        "compiler": renderers.compiler_of(options.build),
        "cpu": models[0] if models else platform.machine(),
        "processors": len(os.sched_getaffinity(0)),
        "memory_gigabytes": round(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2 ** 30, 1),
        "os": f"{platform.freedesktop_os_release()['PRETTY_NAME']}, Linux {platform.release()}",
        "load_average_before": round(os.getloadavg()[0], 2),
        "threads": options.threads[0],
        **{key: getattr(options, key) for key in ("runs", "peer_runs", "seed", "load", "scale")},
    }


def prepare_folder(renderer: Renderer, scenes: Path, folder: Path) -> None:
    """Each renderer has its own, because they write textures and pictures under the same names."""
    shutil.copytree(scenes, folder, copy_function=os.link)
    if renderer.shader_compiler:
        for shader in folder.glob("*.sl"):
            subprocess.run([renderer.shader_compiler, shader.name], cwd=folder, capture_output=True)


def measure(renderer: Renderer, cell: Cell, timeout: float) -> None:
    """Adds one run to the cell. GNU time stands between, or this program's own memory would count."""
    folder = cell.picture.parent
    for leftover in [cell.picture, *folder.glob("*.tx"), *folder.glob("sun.*")]:
        leftover.unlink(missing_ok=True)
    command = ["time", "--format=%M", "--output=peak", *renderer.command, cell.picture.stem + ".rib"]
    with open(folder / "log", "w") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, process_group=0)
        alarm = threading.Timer(timeout, os.killpg, (process.pid, signal.SIGKILL))
        try:
            alarm.start()
            process.wait()  # with a timeout of its own it would poll, and add to the time
            seconds = time.perf_counter() - start
        finally:
            alarm.cancel()
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)

    if seconds >= timeout:
        cell.failure = f"not done in {timeout:g} s"
    elif process.returncode != 0 or not cell.picture.exists():
        last_line = (folder / "log").read_text(errors="replace").strip().rpartition("\n")[2]
        cell.failure = f"status {process.returncode}: {last_line[:200] or 'no picture'}"
    else:
        cell.runs.append(seconds)
        cell.peak_megabytes = max(cell.peak_megabytes, int((folder / "peak").read_text()) / 1024)


def run_scene(scene: str, folders: dict[str, Path], chosen: list[Renderer],
              options: argparse.Namespace) -> dict[str, Cell]:
    """The renderers take turns, and each round another goes first, so that drift hits all alike."""
    row = {each.name: Cell(folders[each.name] / f"{scene}.tif", failure=each.cannot_render.get(scene))
           for each in chosen}
    for turn in range(max(options.runs, options.peer_runs)):
        first = turn % len(chosen)
        for renderer in chosen[first:] + chosen[:first]:
            cell = row[renderer.name]
            if not cell.failure and turn < (options.runs if renderer.is_pail else options.peer_runs):
                measure(renderer, cell, options.timeout)
                print(f"{scene}, {renderer.name}: {cell.failure or f'{cell.runs[-1]:.3f} s'}", file=sys.stderr)
    return row


def judge_pictures(scene: str, row: dict[str, Cell], baseline: str, limit: float | None) -> None:
    pictures = {name: compare.read(cell.picture) for name, cell in row.items() if not cell.failure}
    for name, picture in pictures.items():
        if name != baseline and baseline in pictures:
            row[name].difference = compare.difference(picture, pictures[baseline])
        if limit is not None:
            row[name].rms = compare.difference(picture, compare.read(SUITE / "converged" / f"{scene}.png")).rms
            row[name].rms_limit = limit


def run_suite(options: argparse.Namespace, work: Path) -> Results:
    chosen = choose_renderers(options)
    versions = {renderer.name: renderer.version for renderer in chosen}
    results = Results(describe_run(options), versions, choose_baseline(options, chosen), {})
    subprocess.run([sys.executable, SUITE / "make_scenes.py", work / "scenes", f"--seed={options.seed}",
                    f"--load={options.load}", f"--scale={options.scale}", "--only", *options.scenes], check=True)
    folders = {renderer.name: work / str(number) for number, renderer in enumerate(chosen)}
    for renderer in chosen:
        prepare_folder(renderer, work / "scenes", folders[renderer.name])

    limits = read_limits() if (options.seed, options.load, options.scale) == (1, 1, 1) else {}
    for scene in options.scenes:
        results.rows[scene] = run_scene(scene, folders, chosen, options)
        judge_pictures(scene, results.rows[scene], results.baseline, limits.get(scene))
    return results


def main() -> int:
    options = parse_options()
    options.output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="pail-bench-") as work:
        results = run_suite(options, Path(work))
        (options.output / "results.json").write_text(json.dumps(results.to_json(), indent=2) + "\n")
        (options.output / "results.html").write_text(report.page(results), encoding="utf-8")
    print(report.table(results))
    print(options.output / "results.html")
    return any(row["pail"].failure or row["pail"].is_over_limit for row in results.rows.values())


if __name__ == "__main__":
    sys.exit(main())
