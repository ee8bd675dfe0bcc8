"""The pixel filter and the exposure, which follow the scene's Cycles settings."""
from typing import Any

from . import rib

# Cycles doubles the width of its Blackman-Harris filter. One 1.8 times as wide blurs as much as its Gaussian.
WIDENING = {"BLACKMAN_HARRIS": 2, "GAUSSIAN": 1.8}


def pixel_filter(scene: Any) -> tuple[str, float]:
    """The filter's name and width. Where Cycles is not enabled, Eevee's width serves."""
    cycles = getattr(scene, "cycles", None)
    kind = cycles.pixel_filter_type if cycles else "BLACKMAN_HARRIS"
    width = cycles.filter_width if cycles else scene.render.filter_size
    return ("blackman-harris", max(WIDENING[kind] * width, 1)) if kind in WIDENING else ("box", 1)


def exposure(scene: Any) -> float:
    return getattr(getattr(scene, "cycles", None), "film_exposure", 1)


def write(out: rib.Writer, scene: Any) -> None:
    name, width = pixel_filter(scene)
    out.request("PixelFilter", name, width, width)
    out.request("Exposure", exposure(scene), 1)
