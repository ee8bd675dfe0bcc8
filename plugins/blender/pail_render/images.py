"""Blender's images as files for the renderer's texture lookups.

A large file that the renderer can read is handed over as it is. All else goes through Blender's pixels, which serves
generated and painted images, and every format that Blender reads."""
import os
import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Hashable

import bpy
import numpy as np

SHORT, LONG = 3, 4  # types of TIFF's tags
JPEG = b"\xff\xd8"
SIGNATURES = {b"\x89PNG": ".png", JPEG: ".jpg", b"#?": ".hdr", b"v/1\x01": ".exr"}

# Below this many bytes, Blender decodes a file sooner than the renderer loads its library of formats.
SMALL_FILE = 256 << 10


@dataclass(frozen=True)
class Picture:
    path: str
    space: str  # of its colours
    may_have_alpha: bool = False
    holds_integers: bool = False


def write_tiff(path: Path, rows: np.ndarray, associated: bool = False) -> None:
    """One strip of bytes or floats: grey, RGB or RGBA."""
    height, width, channels = rows.shape
    is_float = rows.dtype != np.uint8
    samples = np.ascontiguousarray(rows, "<f4" if is_float else np.uint8)
    start = 8
    entries = [
        (256, LONG, 1, width),
        (257, LONG, 1, height),
        (258, SHORT, 1, 8 * samples.itemsize),
        (262, SHORT, 1, 2 if channels > 1 else 1),  # RGB or grey
        (273, LONG, 1, start),
        (277, SHORT, 1, channels),
        (279, LONG, 1, samples.nbytes),
        *([(338, SHORT, 1, 1 if associated else 2)] if channels == 4 else []),  # the fourth is alpha
        (339, SHORT, 1, 3 if is_float else 1),  # the samples' format
    ]
    with path.open("wb") as file:
        file.write(struct.pack("<2sHI", b"II", 42, start + samples.nbytes))
        file.write(samples.data)
        file.write(struct.pack("<H", len(entries)))
        file.writelines(struct.pack("<HHII", *entry) for entry in entries)
        file.write(struct.pack("<I", 0))


def without_exif(data: bytes) -> bytes:
    """Blender ignores the orientation in a JPEG's APP1 segments, and the renderer would obey it."""
    kept, start = [data[:2]], 2
    while data.startswith(JPEG) and b"\xff\xe0" <= data[start:start + 2] <= b"\xff\xef":
        end = start + 2 + int.from_bytes(data[start + 2:start + 4], "big")
        if data[start + 1] != 0xe1:
            kept.append(data[start:end])
        start = end
    return b"".join([*kept, data[start:]])


def frame_shown(user: Any) -> int:
    """The number in the name of a sequence's file."""
    frame = bpy.context.scene.frame_current - user.frame_start + 1
    if user.use_cyclic and user.frame_duration:
        frame = (frame - 1) % user.frame_duration + 1
    return min(max(frame, 0), user.frame_duration) + user.frame_offset


def file_name(image: Any, number: int) -> str:
    """`number` is a tile's or a frame's."""
    path = bpy.path.abspath(image.filepath, library=image.library)
    if image.source == "SEQUENCE":
        stem, suffix = os.path.splitext(path)
        return re.sub(r"\d+(?=[^\d/\\]*$)", lambda digits: f"{number:0{len(digits[0])}}", stem) + suffix
    row, column = divmod(number - 1001, 10)
    return path.replace("<UDIM>", str(number)).replace("<UVTILE>", f"u{column + 1}_v{row + 1}")


def stored_bytes(image: Any, number: int) -> bytes:
    """Empty if there is no such file."""
    for packed in image.packed_files:
        if image.source != "TILED" or packed.tile_number == number:
            return packed.packed_file.data
    path = Path(file_name(image, number))
    return path.read_bytes() if os.path.isfile(path) and os.access(path, os.R_OK) else b""


def pixel_rows(image: Any) -> np.ndarray:
    """Rows run from the top. Blender keeps floats linear and premultiplied, and bytes as their file has them."""
    pixels = np.empty(len(image.pixels), np.float32)
    image.pixels.foreach_get(pixels)
    rows = pixels.reshape(image.size[1], image.size[0], -1)[::-1]
    if image.channels == 4 and (rows[..., 3] == 1).all():
        rows = rows[..., :3]
    return rows if image.is_float else (rows * 255 + 0.5).astype(np.uint8)


class Images:
    """The image files of one export. Each is written when it is first needed."""

    def __init__(self, folder: Path, warn: Callable[[str], None]) -> None:
        self.folder = folder
        self.warn = warn
        self.written: dict[Hashable, Picture | None] = {}
        self.count = 0
        self.retired: list[Path] = []  # files that no later export will name

    def new_path(self, name: str, suffix: str) -> Path:
        """The name is for the renderer's messages."""
        self.count += 1
        return self.folder / f"picture-{self.count}-{bpy.path.clean_name(name)}{suffix}"

    def retire(self, key: Hashable) -> None:
        if picture := self.written.pop(key):
            self.retired.append(Path(picture.path))

    def forget(self, image: Any) -> None:
        """Blender reports every image as changed when an object is added, so a file is judged by its time instead."""
        if image.is_dirty or image.source == "GENERATED":
            for key in [key for key in self.written if isinstance(key, tuple) and key[0] == image.name_full]:
                self.retire(key)

    def table(self, key: Hashable, compute: Callable[[], np.ndarray]) -> str:
        """A file of computed rows of floats."""
        found = self.written.get(key)
        if not found:
            path = self.new_path("table", ".tif")
            write_tiff(path, compute())
            found = self.written[key] = Picture(str(path), "raw")
        return found.path

    def find(self, texture: Any, tile: int = 0) -> Picture | None:
        """The file for a texture node's image. None, with a warning, if that cannot be read."""
        image = texture.image.original
        number = frame_shown(texture.image_user) if image.source == "SEQUENCE" else tile
        path = file_name(image, number)
        key = (image.name_full, number, path, os.path.isfile(path) and os.path.getmtime(path), image.source,
               image.colorspace_settings.name, image.alpha_mode)
        if key not in self.written:
            self.written[key] = self.write(image, number)
            if not self.written[key]:
                self.warn(f'Image "{image.name}" cannot be read from "{path}"')
        return self.written[key]

    def write(self, image: Any, number: int) -> Picture | None:
        space = "raw" if image.colorspace_settings.is_data else image.colorspace_settings.name
        data = stored_bytes(image, number) if image.source in ("FILE", "SEQUENCE", "TILED") else b""
        suffix = next((suffix for start, suffix in SIGNATURES.items() if data.startswith(start)), "")
        is_one_of_many = image.source in ("SEQUENCE", "TILED")  # Blender's pixels are those of only one
        if is_one_of_many and image.is_dirty:
            self.warn(f'Image "{image.name}" is read as it was last saved')
        # Cycles goes by the format's own form of alpha, and Blender's pixels by the setting.
        prefers_file = len(data) >= SMALL_FILE or image.alpha_mode == ("STRAIGHT" if suffix == ".exr" else "PREMUL")
        if is_one_of_many or (suffix and prefers_file and not image.is_dirty):
            path = self.new_path(image.name, suffix or Path(image.filepath).suffix)
            path.write_bytes(without_exif(data))
            picture = Picture(str(path), space, suffix not in (".jpg", ".hdr"), suffix in (".png", ".jpg"))
            return picture if data else None
        if not all(image.size):
            return None
        if image.source == "MOVIE":
            self.warn(f'Image "{image.name}": only one frame of a movie is used')
        path, rows = self.new_path(image.name, ".tif"), pixel_rows(image)
        write_tiff(path, rows, associated=image.is_float)
        return Picture(str(path), "raw" if image.is_float else space, rows.shape[2] == 4,
                       not image.is_float or (suffix == ".png" and not image.is_dirty))
