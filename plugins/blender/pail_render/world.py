"""The world's graph, as the picture's background, as a dome light, and as the medium that fills it.

The background runs the graph for each pixel. The dome gets a map, which it samples by importance."""
import math
from typing import Any, Callable

from mathutils import Euler, Matrix

from . import film, rib
from .files import Files
from .graph import COLOR, FLOAT, Value
from .graph.closure import factors
from .graph.compiler import Compiler, output_node
from .graph.sites import RAY_KINDS, Air, Site, World
from .lights import Light, hidden_from

HANDLE, SUN_HANDLE = "/World", "/World/Sun"

# Longitude runs the other way in Blender's maps.
MIRROR = Matrix.Diagonal((1, -1, 1))


def rotation(place: Value, direction: Value) -> Any:
    """The matrix that takes `direction` to `place`, if all that lies between them are turns. Otherwise None."""
    matrix = Matrix.Identity(3)
    while place != direction:
        if place.call[0] != "node_mapping":
            return None
        _, kind, place, *steps = place.call
        shift, angles, scale = (step.constant for step in steps)
        if None in (shift, angles, scale) or any(shift) or not 0 < min(scale) == max(scale):
            return None
        turn = Euler(angles).to_matrix()
        matrix = matrix @ (turn.transposed() if kind == "texture" else turn)
    return matrix


def own_map(color: Value, direction: Value) -> tuple[str, str, Any] | None:
    """An image that is only turned needs no map to be drawn. Gives its file, its colour space and its matrix."""
    if color.call[0] != "node_environment":
        return None
    _, file, space, _, interpolation, projection, place = color.call
    to_image = rotation(place, direction)
    if to_image and interpolation != "closest" and projection == "equirectangular":
        return file.constant, space.constant, to_image.transposed() @ MIRROR
    return None


def part_sun(color: Value, direction: Value, strength: float) -> tuple[Value, dict[str, Any]]:
    """A Sky Texture without its sun, and that sun's parameters as a light, which is sharper and less noisy than any
    map. There are none for another colour, or for a sun that the horizon cuts."""
    if color.call[0] != "node_sun_disc":
        return color, {}
    _, sun, size, bottom, top, sky, place = color.call
    if place != direction or math.asin(sun.constant[2]) < size.constant / 2:
        return color, {}
    # The darker limb leaves 0.8 of the light.
    intensity = 0.8 * max(strength, 0) * math.sin(size.constant / 2) ** 2
    return sky, {"intensity": intensity, "angle": size.constant, "from": sun.constant, "to": (0, 0, 0),
                 "lightcolor": tuple((low + high) / 2 for low, high in zip(bottom.constant, top.constant))}


class Sky:
    def __init__(self, depsgraph: Any, files: Files, warn: Callable[[str], None]) -> None:
        overriding = getattr(depsgraph.view_layer, "world_override", None)  # from Blender 4.2
        self.world = overriding or depsgraph.scene_eval.world
        self.render = depsgraph.scene.render
        self.exposure = film.exposure(depsgraph.scene)
        self.files = files
        self.warn = warn

    def shows_to(self, rays: str) -> bool:
        return getattr(getattr(self.world, "cycles_visibility", None), "scatter" if rays == "volume" else rays, True)

    def compile(self, site: World) -> Value:
        if not self.shows_to(site.rays):
            return site.source.parameter(COLOR, (0, 0, 0), "Color")
        output = self.world and output_node(self.world)
        if not output:
            return site.source.parameter(COLOR, self.world.color if self.world else (0, 0, 0), "Color")
        return self.compiler(site).shade(output).emitted

    def compiler(self, site: Site) -> Compiler:
        return Compiler(site, self.files, lambda message: self.warn(f'World "{self.world.name}": {message}'))

    def save(self, site: World, color: Value) -> str:
        # Most pixels show no sky.
        site.source.statements[:] = ["if (alpha < 1) {", *site.source.statements, f"node_backdrop({color});", "}"]
        return site.source.save("imager", self.files.folder)

    def write_imager(self, out: rib.Writer) -> None:
        """An imager runs after the exposure, so this one must expose the sky itself."""
        site = World("node_view_direction()", "camera")
        sky = site.source.let(COLOR, f'{self.compile(site)} * {site.source.parameter(FLOAT, self.exposure, "Gain")}')
        out.request("Imager", self.save(site, sky), parameters=site.source.arguments)

    def write_medium(self, out: rib.Writer) -> None:
        site, output = Air(), self.world and output_node(self.world)
        shader = output and self.compiler(site).fill(output)
        out.request("Atmosphere", shader or "null", parameters=site.source.arguments if shader else None)

    def map_width(self, site: World) -> int:
        """Mirrors show the map, so it grows with the picture."""
        if "position" not in site.used:
            return 1
        wanted = 2 ** math.ceil(math.log2(max(self.render.resolution_x * self.render.resolution_percentage / 50, 512)))
        return min(wanted, 4096 if "image" in site.source.libraries else 2048)

    def lights(self, view: Callable[[], bytes]) -> dict[str, Light]:
        """By their handles. A black world has none, and one that tells kinds of ray apart has some for each.
        `view` gives the camera's requests."""
        found: dict[str, Light] = {}
        left = [kind for kind in RAY_KINDS if self.shows_to(kind)]
        while left:
            site = World("node_map_direction()", left[0])
            emitted = self.compile(site)
            hiding = hidden_from(kind for kind in RAY_KINDS if kind not in left or not site.is_same_for(kind))
            suffix = f" for {site.rays} rays" if found else ""
            found |= {handle + suffix: Light(light.name + suffix, light.shader, {**light.parameters, **hiding},
                                             light.space)
                      for handle, light in self.lights_of(site, emitted, view).items()}
            left = [kind for kind in left if not site.is_same_for(kind)]
        return found

    def lights_of(self, site: World, emitted: Value, view: Callable[[], bytes]) -> dict[str, Light]:
        color, strength = factors(emitted)
        color, sun = part_sun(color, site["position"], strength) if "position" in site.used else (color, {})
        file, color_space, space, tint = "", "raw", Matrix.Identity(3), color.constant
        if "position" in site.used and (image := own_map(color, site["position"])):
            (file, color_space, space), tint = image, (1, 1, 1)
        elif tint is None:
            shader = self.save(site, color)
            file, tint = self.files.draw(shader, site.source.arguments, self.map_width(site),
                                         view() if "camera" in site.used else b"")
        group = {"lightgroup": getattr(self.world, "lightgroup", "")}
        parameters = {"lightcolor": tuple(max(part * strength, 0) for part in tint), "map": file,
                      "colorspace": color_space, **group}
        to_world = tuple(rib.matrix(space.to_4x4()).ravel().tolist()) if file else ()
        if not any(parameters["lightcolor"]):
            return {}
        return {HANDLE: Light("World", "dome", parameters, to_world),
                **({SUN_HANDLE: Light("Sun of the sky", "sun", sun | group)} if sun else {})}
