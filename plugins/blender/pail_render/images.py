"""Blender's images as linear TIFF files.

Going through Blender's pixels serves packed, generated and painted images, and every format that it reads."""
import struct
from pathlib import Path
from typing import Any, Callable, Hashable

import numpy as np

LINEAR_SPACES = ("Linear", "Linear Rec.709", "Non-Color", "Raw")
ALL_COLORS, ALPHA, COLORS_AND_ALPHA = (0, 1, 2), (3,), (0, 1, 2, 3)
LARGEST_HALF = 65504
LUMINANCE = (0.2126, 0.7152, 0.0722)
SHORT, LONG = 3, 4  # types of TIFF's tags

LEVELS = np.arange(256) / 255
FROM_SRGB = np.where(LEVELS <= 0.04045, LEVELS / 12.92, ((LEVELS + 0.055) / 1.055) ** 2.4)


def write_tiff(path: Path, rows: np.ndarray) -> None:
    """One strip of floats, grey, RGB or RGBA. They are halves unless some are too large, as a sun is."""
    height, width, channels = rows.shape
    fits_half = rows.dtype == np.float16 or np.abs(rows).max() <= LARGEST_HALF
    samples = np.ascontiguousarray(rows, "<f2" if fits_half else "<f4")
    start = 8
    entries = [
        (256, LONG, 1, width),
        (257, LONG, 1, height),
        (258, SHORT, 1, 8 * samples.itemsize),
        (262, SHORT, 1, 2 if channels > 1 else 1),  # RGB or grey
        (273, LONG, 1, start),
        (277, SHORT, 1, channels),
        (279, LONG, 1, samples.nbytes),
        *([(338, SHORT, 1, 2)] if channels == 4 else []),  # the fourth is straight alpha
        (339, SHORT, 1, 3),  # samples are floats
    ]
    with path.open("wb") as file:
        file.write(struct.pack("<2sHI", b"II", 42, start + samples.nbytes))
        file.write(samples.data)
        file.write(struct.pack("<H", len(entries)))
        file.writelines(struct.pack("<HHII", *entry) for entry in entries)
        file.write(struct.pack("<I", 0))


def linear_rows(image: Any, channels: tuple[int, ...], times_alpha: bool) -> np.ndarray:
    """From the top. Blender keeps float images linear and multiplied by alpha, and bytes as their file has them."""
    pixels = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(pixels)
    whole = pixels.reshape(image.size[1], image.size[0], -1)[::-1]
    rows = whole[..., np.minimum(channels, image.channels - 1)]
    is_color = channels != ALPHA and not image.colorspace_settings.is_data
    if is_color and image.channels == 4 and image.alpha_mode in ("STRAIGHT", "PREMUL"):
        alpha = whole[..., 3:]
        if times_alpha and not image.is_float:
            rows *= alpha
        elif image.is_float and not times_alpha:
            np.divide(rows, alpha, out=rows, where=alpha > 0)
    if image.is_float:
        return np.nan_to_num(rows, posinf=LARGEST_HALF, neginf=0)
    encoded = is_color and image.colorspace_settings.name not in LINEAR_SPACES
    return (FROM_SRGB if encoded else LEVELS).astype(np.float16)[(rows * 255 + 0.5).astype(np.uint8)]


class Images:
    def __init__(self, folder: Path, warn: Callable[[str], None]) -> None:
        self.folder = folder
        self.warn = warn
        self.paths: dict[Hashable, str] = {}

    def path(self, texture: Any, channels: tuple[int, ...], grey: bool = False) -> str:
        """The file for a texture node, which the first call writes. Empty if its image has no pixels."""
        image = texture.image.original
        # As in Cycles, an alpha that nothing else uses darkens the colour.
        times_alpha = "Alpha" not in texture.outputs or not texture.outputs["Alpha"].is_linked
        key = (image.name_full, channels, grey, times_alpha)
        if key not in self.paths and self.check(image):
            parts = (ALL_COLORS, ALPHA) if channels == COLORS_AND_ALPHA else (channels,)
            rows = np.dstack([linear_rows(image, part, times_alpha) for part in parts])
            if grey and channels == ALL_COLORS:
                rows = (rows @ np.array(LUMINANCE, np.float32))[..., np.newaxis]
            path = self.folder / f"image-{len(self.paths) + 1}.tif"
            write_tiff(path, rows)
            self.paths[key] = str(path)
        return self.paths.get(key, "")

    def check(self, image: Any) -> bool:
        if not all(image.size):
            self.warn(f'Image "{image.name}" cannot be read from "{image.filepath}", and is left out')
            return False
        if image.source in ("TILED", "SEQUENCE", "MOVIE"):
            self.warn(f'Image "{image.name}": only one tile or frame is used')
        if not image.is_float and image.colorspace_settings.name not in (*LINEAR_SPACES, "sRGB"):
            self.warn(f'Image "{image.name}" is read as sRGB, not as {image.colorspace_settings.name}')
        return True
