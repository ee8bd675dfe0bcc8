"""Sky Texture."""
import math

from ..atmosphere import Atmosphere
from ..graph import COLOR, FLOAT, VECTOR, Node, Outputs, Value, translator
from ..graph.source import STRING
from .textures import coordinates

SMALLEST_SUN = 0.0005
HOSEK_FROM_PREETHAM = 1


def nishita(node: Node, direction: Value) -> Value:
    sky = node.blender
    level = math.cos(sky.sun_elevation)
    sun = node.parameter(VECTOR, (level * math.sin(sky.sun_rotation), level * math.cos(sky.sun_rotation),
                                  math.sin(sky.sun_elevation)))
    elevation = math.asin(math.sin(sky.sun_elevation))
    air = Atmosphere(min(max(sky.altitude, 1), 59999) / 1000, (sky.air_density, sky.dust_density, sky.ozone_density))
    table = node.parameter(STRING, node.images.table((air, elevation), lambda: air.table(elevation)))
    color = node.call(COLOR, "node_tabulated_sky", table, sun, direction)
    if not sky.sun_disc:
        return color
    size = max(sky.sun_size, SMALLEST_SUN)
    solid_angle = 4 * math.pi * math.sin(size / 4) ** 2
    ends = (air.sunlight(elevation + side * size / 2) * sky.sun_intensity / solid_angle for side in (-1, 1))
    disc = node.call(COLOR, "node_sun_disc", sun, node.parameter(FLOAT, size),
                     *(node.parameter(COLOR, end.clip(0)) for end in ends), direction)
    return node.let(COLOR, f"{color} + {disc}")


@translator("TEX_SKY", library="sky")
def sky_texture(node: Node) -> Outputs:
    sky, direction = node.blender, coordinates(node)
    if sky.sky_type == "NISHITA":
        return {"Color": nishita(node, direction)}
    color = node.call(COLOR, "node_preetham_sky", node.parameter(VECTOR, sky.sun_direction),
                      node.parameter(FLOAT, sky.turbidity), direction)
    if sky.sky_type == "PREETHAM":
        return {"Color": color}
    node.warn("is rendered as a Preetham sky of about its brightness")
    return {"Color": node.let(COLOR, f"{color} * {HOSEK_FROM_PREETHAM}")}
