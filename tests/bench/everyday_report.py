"""The everyday suite's results as one HTML page that needs no other file, and as a table for the terminal."""
import math
import statistics
from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np

import report
from everyday_figures import Contest, Point, compressed

WIDTH, HEIGHT, LEFT, TOP, BOTTOM, RIGHT = 520, 300, 64, 12, 44, 150
COLOURS = {"Pail": "#1c71d8", "Cycles": "#c64600"}


def rows(contests: Sequence[Contest]) -> list[list[str]]:
    """The heads, a row for each contest, and the geometric means."""
    figures = [contest.figures() for contest in contests]
    means: dict[str, float | None] = dict.fromkeys(figures[0])
    for name in ("sooner", "sooner_denoised"):
        if ratios := [ratio for each in figures if (ratio := each[name])]:
            means[name] = statistics.geometric_mean(ratios)
    names = [contest.name for contest in contests] + ["geometric mean"]
    return [["scene", *means]] + [[name, *("-" if value is None else f"{value:.4g}" for value in each.values())]
                                  for name, each in zip(names, [*figures, means])]


def table(contests: Sequence[Contest]) -> str:
    return "\n".join("\t".join(row) for row in rows(contests))


class Axis:
    """Logarithmic, from the tick below the least value to the one above the greatest."""

    def __init__(self, values: Sequence[float], start: float, end: float) -> None:
        ticks = [digit * 10.0 ** power for power in range(-9, 9) for digit in (1, 2, 5)]
        self.low = max(tick for tick in ticks if tick < min(values))
        self.high = min(tick for tick in ticks if tick > max(values))
        self.ticks = [tick for tick in ticks if self.low <= tick <= self.high]
        self.start, self.end = start, end

    def place(self, value: float) -> float:
        return self.start + (self.end - self.start) * math.log(value / self.low) / math.log(self.high / self.low)


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'


def line(places: Sequence[tuple[float, float]], colour: str, dashed: bool = False) -> str:
    points = " ".join(f"{x:.1f},{y:.1f}" for x, y in places)
    return f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-dasharray="{5 * dashed}"/>'


def plot(contest: Contest) -> str:
    curves: dict[tuple[str, bool], list[Point]] = {}
    for engine, showing in (("Pail", contest.pail), ("Cycles", contest.cycles)):
        for denoised, curve in ((False, showing.curve), (True, showing.denoised_curve)):
            if measurable := [point for point in curve if point.error > 0]:
                curves[engine, denoised] = measurable
    if not curves:
        return ""
    across = Axis([point.seconds for curve in curves.values() for point in curve], LEFT, WIDTH - RIGHT)
    up = Axis([point.error for curve in curves.values() for point in curve], HEIGHT - BOTTOM, TOP)
    parts = [text((across.start + across.end) / 2, HEIGHT - 6, "Processor seconds"),
             f'<g transform="rotate(-90)">{text(-(up.start + up.end) / 2, 12, "Error")}</g>']
    for tick in across.ticks:
        x = across.place(tick)
        parts += [line([(x, up.start), (x, up.end)], "#ddd"), text(x, up.start + 16, f"{tick:g}")]
    for tick in up.ticks:
        y = up.place(tick)
        parts += [line([(across.start, y), (across.end, y)], "#ddd"), text(LEFT - 6, y + 4, f"{tick:g}", "end")]
    for row, ((engine, denoised), curve) in enumerate(curves.items()):
        places = [(across.place(point.seconds), up.place(point.error)) for point in curve]
        y = TOP + 10 + 20 * row
        parts += [line(places, COLOURS[engine], denoised),
                  *(f'<circle cx="{at[0]:.1f}" cy="{at[1]:.1f}" r="3" fill="{COLOURS[engine]}"/>' for at in places),
                  line([(across.end + 12, y), (across.end + 37, y)], COLOURS[engine], denoised),
                  text(across.end + 42, y + 4, engine + ", denoised" * denoised, "start")]
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" font-size="12" role="img" '
            f'aria-label="Error against time">{"".join(parts)}</svg>')


def pictures(contest: Contest) -> str:
    def figure(caption: str, pixels: np.ndarray) -> str:
        shown = compressed(pixels, contest.cycles.reference.mean) ** (1 / 2.2)
        return report.figure(caption, (255 * shown).round().astype(np.uint8))

    pail, cycles = contest.pail, contest.cycles
    pairs = [("", pail.noisy.pixels, cycles.noisy.pixels),
             (", converged", pail.reference.pixels, cycles.reference.pixels)]
    if pail.denoised and cycles.denoised:
        pairs.insert(1, (", denoised", pail.denoised.pixels, cycles.denoised.pixels))
    return "".join(f"<div>{figure('Pail' + kind, ours)}{figure('Cycles' + kind, theirs)}</div>"
                   for kind, ours, theirs in pairs)


def page(facts: dict[str, Any], contests: Sequence[Contest]) -> str:
    heads, *body = rows(contests)
    cells = ["".join(f"<th>{head.replace('_', ' ')}</th>" for head in heads)]
    cells += [f'<th scope="row">{escape(name)}</th>' + "".join(f"<td>{value}</td>" for value in values)
              for name, *values in body]
    return "\n".join([
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>Pail beside Cycles</title>'
        f"<style>{report.STYLE}</style><h1>Pail beside Cycles</h1>",
        "<p>" + escape("; ".join(f"{name.replace('_', ' ')}: {value}" for name, value in facts.items())) + "</p>",
        "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>",
        "<p>Times are processor seconds. scenes/everyday/README.md defines the figures.</p>",
        *(f"<h2>{escape(contest.name)}</h2>{plot(contest)}{pictures(contest)}" for contest in contests)])
