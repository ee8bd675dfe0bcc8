"""The figures of the everyday suite. scenes/everyday/README.md defines them."""
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

BLOCK = 10


@dataclass
class Render:
    pixels: np.ndarray
    seconds: float
    megabytes: float


class Point(NamedTuple):
    samples: int
    seconds: float
    error: float


def compressed(pixels: np.ndarray, middle: float) -> np.ndarray:
    """Roughly as a display shows it, so that a few bright pixels do not decide the error."""
    return pixels.clip(0) / (pixels.clip(0) + 2 * middle)


def blocks(pixels: np.ndarray) -> np.ndarray:
    rows, columns = pixels.shape[0] // BLOCK, pixels.shape[1] // BLOCK
    return pixels[:rows * BLOCK, :columns * BLOCK].reshape(rows, BLOCK, columns, BLOCK, 3).mean((1, 3))


class Reference:
    """An engine's converged picture, as two renders with independent noise."""

    def __init__(self, first: np.ndarray, second: np.ndarray) -> None:
        self.halves = first.astype(float), second.astype(float)
        self.pixels = (self.halves[0] + self.halves[1]) / 2
        self.mean = float(self.pixels.mean())

    def error_of(self, pixels: np.ndarray) -> float:
        """The product of the differences from both halves leaves their noise out."""
        picture, first, second = (compressed(each, self.mean) for each in (pixels, *self.halves))
        return math.sqrt(max(((picture - first) * (picture - second)).mean(), 0))

    def unlikeness_of(self, pixels: np.ndarray) -> float:
        found, wanted = (compressed(blocks(each), self.mean) for each in (pixels, self.pixels))
        return float(abs(found - wanted).mean() / wanted.mean())


def sooner(ours: Point, theirs: Point) -> float | None:
    """For errors that fall as the square root of the time. None if one is too small to measure."""
    if min(ours.error, theirs.error) == 0:
        return None
    return theirs.seconds * theirs.error ** 2 / (ours.seconds * ours.error ** 2)


def seconds_to_reach(curve: Sequence[Point], error: float) -> float:
    """Along straight lines on logarithmic axes; no less than the first point's. The curve must reach `error`."""
    index = next(index for index, point in enumerate(curve) if point.error <= error)
    before, after = curve[max(index - 1, 0)], curve[index]
    if index == 0 or after.error == 0:
        return after.seconds
    part = math.log(before.error / error) / math.log(before.error / after.error)
    return float(before.seconds * (after.seconds / before.seconds) ** part)


def sooner_along(ours: Sequence[Point], theirs: Sequence[Point]) -> float:
    """At the least error that both curves reach."""
    error = max(min(point.error for point in curve) for curve in (ours, theirs))
    return seconds_to_reach(theirs, error) / seconds_to_reach(ours, error)


@dataclass
class Showing:
    """One engine on one scene. The pictures are those with the most samples."""
    reference: Reference
    noisy: Render
    curve: list[Point]
    denoised: Render | None
    denoised_curve: list[Point]


@dataclass
class Contest:
    name: str
    pail: Showing
    cycles: Showing

    def figures(self) -> dict[str, float | None]:
        pail, cycles = self.pail, self.cycles
        return {
            "unlike": cycles.reference.unlikeness_of(pail.noisy.pixels),
            "sooner": sooner(pail.curve[-1], cycles.curve[-1]),
            "sooner_denoised": sooner_along(pail.denoised_curve, cycles.denoised_curve) if pail.denoised else None,
            "mean_to_unbiased": float(pail.noisy.pixels.mean()) / pail.reference.mean,
            "seconds": pail.noisy.seconds,
            "error": pail.curve[-1].error,
            "megabytes": pail.noisy.megabytes,
            "cycles_seconds": cycles.noisy.seconds,
            "cycles_error": cycles.curve[-1].error,
            "cycles_megabytes": cycles.noisy.megabytes,
        }
