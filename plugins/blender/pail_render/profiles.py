"""The profiles of IES Texture nodes, as files beside the scene."""
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np

# What the node gives for one candela: the watts of a lamp that shines so every way, at 177.83 lumens to the watt.
STRENGTH_OF_A_CANDELA = 4 * math.pi / 177.83
HEADER_SIZE = 13  # the numbers before the angles


@dataclass(frozen=True)
class IesFile:
    path: str
    peak: float  # the node's largest output. Pail scales a profile to a peak of 1.


def convert(text: bytes, path: Path) -> IesFile:
    """Writes an IES file mirrored, since Cycles takes horizontal angles clockwise where the standard does not.
    Raises ValueError or IndexError unless `text` is such a file."""
    tilt, *words = text[text.index(b"TILT="):].replace(b",", b" ").split()
    numbers = np.array([float(word) for word in words if word[0] in b"+-.0123456789"])
    if tilt == b"TILT=INCLUDE":
        numbers = numbers[2 + 2 * int(numbers[1]):]
    header, columns, rows = numbers[:HEADER_SIZE], int(numbers[3]), int(numbers[4])
    vertical, horizontal, candelas, _ = np.split(numbers[HEADER_SIZE:], np.cumsum([columns, rows, rows * columns]))
    candelas = candelas.reshape(rows, columns)
    if horizontal[-1] > 180:  # a shorter table is symmetric
        horizontal, candelas = 360 - horizontal[::-1], candelas[::-1]
    lines = (" ".join(f"{number:.9g}" for number in line) for line in (header, vertical, horizontal, *candelas))
    path.write_text("\n".join(["IESNA:LM-63-2002", "TILT=NONE", *lines, ""]))
    multiplier, ballast, ballast_lamp = header[[2, 10, 11]]
    return IesFile(str(path), float(STRENGTH_OF_A_CANDELA * candelas.max() * multiplier * ballast * ballast_lamp))


class Profiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.by_text: dict[bytes, IesFile] = {}

    def get(self, node: Any) -> IesFile | None:
        """None if the node has no profile that can be read."""
        try:
            if node.mode == "INTERNAL":
                text = node.ies.as_string().encode() if node.ies else b""
            else:
                text = Path(bpy.path.abspath(node.filepath, library=node.id_data.library)).read_bytes()
            if text not in self.by_text:
                self.by_text[text] = convert(text, self.folder / f"profile-{len(self.by_text) + 1}.ies")
        except (OSError, ValueError, IndexError, OverflowError):
            return None
        return self.by_text[text]
