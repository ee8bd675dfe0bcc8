"""What an export writes beside its RIB: images, profiles, shaders, and maps that are drawn from graphs."""
import io
from pathlib import Path
from typing import Any, Callable, Hashable

import numpy as np

from . import buckets, rib
from .images import Images
from .profiles import Profiles
from .settings import PailError, find_program


class Files:
    def __init__(self, folder: Path, warn: Callable[[str], None]) -> None:
        self.folder = folder
        self.warn = warn
        self.images = Images(folder, warn)
        self.profiles = Profiles(folder)
        self.drawn: dict[Hashable, tuple[str, tuple[float, ...]]] = {}

    def draw(self, imager: str, arguments: rib.Parameters, width: int, view: bytes = b"") -> tuple[str, Any]:
        """Has Pail run an imager over a map half as high as it is wide, after the requests of `view`. Gives a file,
        and the colour that multiplies it, which is its peak. For an even colour there is no file."""
        text = io.BytesIO()
        out = rib.Writer(text)
        height = max(width // 2, 1)
        out.request("Display", "map.tif", "file", "rgba")
        out.request("Format", width, height, 1)
        out.request("Quantize", "rgba", 0, 0, 0, 0)
        out.request("PixelSamples", 1, 1)
        out.request("PixelFilter", "box", 1, 1)
        out.request("Imager", imager, parameters=arguments)
        text.write(view + b"WorldBegin\nWorldEnd\n")
        scene = text.getvalue()
        if scene not in self.drawn:
            rows = self.render(scene, width, height)
            peak = float(rows.max())
            self.drawn[scene] = (("", tuple(rows[0, 0].tolist())) if (rows == rows[0, 0]).all() else
                                 (self.images.table(scene, lambda: rows / peak), (peak,) * 3))
        return self.drawn[scene]

    def render(self, scene: bytes, width: int, height: int) -> np.ndarray:
        rows = np.zeros((height, width, 3), np.float32)

        def keep(x: int, y: int, pixels: np.ndarray) -> None:
            rows[y:y + pixels.shape[0], x:x + pixels.shape[1]] = pixels[..., :3].clip(0)

        path, log = self.folder / "map.rib", self.folder / "map.log"
        path.write_bytes(scene)
        status = buckets.render([find_program("pail"), str(path), "--bucket-size", "64"], log, keep, lambda: None)
        lines = log.read_text(errors="replace").replace(f"{self.folder}/", "").splitlines()
        path.unlink()
        log.unlink()
        for line in lines:
            self.warn(line)
        if status != 0:
            raise PailError(lines[-1] if lines else f"Pail ended with status {status} while it drew a map")
        return rows
