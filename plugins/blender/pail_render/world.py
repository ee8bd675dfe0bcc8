"""The world's colour or image, as a dome light and as the picture's background."""
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

from mathutils import Matrix

from . import nodes, rib
from .images import Images
from .lights import Light

HANDLE = "/World"
SHADER = Path(__file__).parent / "shaders" / "blender_world"

# Longitude runs the other way in Blender's maps.
MIRROR = Matrix.Diagonal((1, -1, 1, 1))


@dataclass(frozen=True)
class Sky:
    color: nodes.Color
    image: str = ""
    to_world: Any = None  # from the image's space, if there is an image

    @property
    def space(self) -> tuple[float, ...]:
        return tuple(rib.matrix(self.to_world.to_4x4() @ MIRROR).ravel().tolist()) if self.to_world else ()

    def lights(self, group: str) -> dict[str, Light]:
        """By their handles. A black world has none."""
        dome = Light("World", "dome", {"lightcolor": self.color, "map": self.image, "lightgroup": group}, self.space)
        return {HANDLE: dome} if any(self.color) else {}

    def write_imager(self, out: rib.Writer) -> None:
        out.request("Imager", str(SHADER), parameters={"tint": self.color, "map": self.image})

    def write_space(self, out: rib.Writer) -> None:
        if self.space:
            with out.block("Transform"):
                out.request("ConcatTransform", self.space)
                out.request("CoordinateSystem", "sky")


def from_texture(color: nodes.Input, reader: nodes.Reader, images: Images) -> Sky:
    texture = color.texture
    if texture.type != "TEX_ENVIRONMENT" or texture.projection != "EQUIRECTANGULAR":
        reader.warn(f'node "{texture.name}" is read as an equirectangular Environment Texture')
    start, to_map = reader.coordinates(texture)
    if start and (start.node.type, start.name) != ("TEX_COORD", "Generated"):
        reader.reject(start.node)
    return Sky(color.color, images.path(texture, color.channels), to_map.to_3x3().inverted_safe())


def of_layer(depsgraph: Any) -> Any:
    return getattr(depsgraph.view_layer, "world_override", None) or depsgraph.scene_eval.world  # from Blender 4.2


def read(depsgraph: Any, images: Images, warn: Callable[[str], None]) -> Sky:
    world = of_layer(depsgraph)
    if not world:
        return Sky((0, 0, 0))
    output = nodes.output_node(world)
    if not output:
        return Sky(world.color[:])
    reader = nodes.Reader(f'World "{world.name}"', warn)
    node = reader.stronger_side(reader.surface(output))
    if not node or node.type not in ("BACKGROUND", "EMISSION"):
        if node:
            reader.reject(node)
        return Sky((0, 0, 0))
    color = reader.read(node.inputs["Color"]).times(reader.plain(node.inputs["Strength"]))
    return from_texture(color, reader, images) if color.texture else Sky(color.color)
