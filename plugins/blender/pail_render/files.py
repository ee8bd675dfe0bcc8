"""What an export writes beside its RIB: images, profiles, shaders, and maps that are drawn from graphs."""
import io
from pathlib import Path
from typing import Any, Callable, Hashable, Iterable

import numpy as np

from . import rib
from .images import Images
from .profiles import Profiles
from .renderer import Renderer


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
        out.request("PixelSamples", 1, 1)
        out.request("PixelFilter", "box", 1, 1)
        out.request("Imager", imager, parameters=arguments)
        text.write(view + b"WorldBegin\nWorldEnd\n")
        scene = text.getvalue()
        if scene not in self.drawn:
            rows = self.render(scene)
            peak = float(rows.max())
            self.drawn[scene] = (("", tuple(rows[0, 0].tolist())) if (rows == rows[0, 0]).all() else
                                 (self.images.table(scene, lambda: rows / peak), (peak,) * 3))
        return self.drawn[scene]

    def retire_maps(self, lights: Iterable[Any]) -> None:
        """Retires the baked maps that none of these lights uses."""
        used = {light.parameters.get(name) for light in lights for name in ("map", "profile")}
        for scene in [scene for scene, (path, _) in self.drawn.items() if path and path not in used]:
            del self.drawn[scene]
            self.images.retire(scene)

    def render(self, scene: bytes) -> np.ndarray:
        path = self.folder / "map.rib"
        path.write_bytes(scene)
        renderer = Renderer(path, "still", self.warn, ["--bucket-size", "64"])
        try:
            for _ in renderer.buckets():
                pass
            return renderer.picture[..., :3].clip(0)
        finally:
            renderer.close()
            path.unlink()
