"""Sky Texture."""
import math

from ..atmosphere import Atmosphere
from ..graph import COLOR, FLOAT, VECTOR, Node, Outputs, Value, translator
from ..graph.source import STRING
from .textures import coordinates

SMALLEST_SUN = 0.0005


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
    return node.call(COLOR, "node_sun_disc", sun, node.parameter(FLOAT, size),
                     *(node.parameter(COLOR, end.clip(0)) for end in ends), color, direction)


def preetham(node: Node, turbidity: float, direction: Value) -> Value:
    return node.call(COLOR, "node_preetham_sky", node.parameter(VECTOR, node.blender.sun_direction),
                     node.parameter(FLOAT, turbidity), direction)


@translator("TEX_SKY", library="sky")
def sky_texture(node: Node) -> Outputs:
    sky, direction = node.blender, coordinates(node)
    if sky.sky_type == "NISHITA":
        return {"Color": nishita(node, direction)}
    if sky.sky_type == "PREETHAM":
        return {"Color": preetham(node, sky.turbidity, direction)}
    node.warn("is rendered as a Preetham sky of about its brightness")
    # The gain is fitted to the two skies' means in Cycles. In clearer air than this, Preetham's fit breaks down.
    gain = node.parameter(FLOAT, 0.125 + 0.11 * sky.ground_albedo)
    return {"Color": node.let(COLOR, f"{gain} * {preetham(node, max(sky.turbidity, 2.2), direction)}")}
