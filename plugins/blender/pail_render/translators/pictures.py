"""Image and Environment Texture."""
from dataclasses import replace
from typing import Any

from ..graph import COLOR, FLOAT, Node, Outputs, Value, translator
from ..graph.source import STRING
from ..images import Picture
from .textures import coordinates


def missing(node: Node) -> Outputs:
    return {"Color": node.let(COLOR, "NODE_MISSING"), "Alpha": node.let(FLOAT, "1")}


def alpha_mode(node: Node, picture: Picture) -> str:
    """As in Cycles, an alpha that nothing else uses darkens the colour."""
    image = node.blender.image
    if image.alpha_mode == "NONE" or not picture.may_have_alpha:
        return "none"
    if image.alpha_mode == "CHANNEL_PACKED" or image.colorspace_settings.is_data:
        return "packed"
    return "straight" if node.is_used("Alpha") else "associated_srgb" if picture.space == "sRGB" else "associated"


def sampler(node: Node, picture: Picture) -> tuple[Any, ...]:
    interpolation = node.blender.interpolation.lower().replace("smart", "cubic")
    return node.parameter(STRING, picture.space), alpha_mode(node, picture), interpolation


def tiled_image(node: Node, place: Value) -> Outputs:
    texture = node.blender
    found = {tile.number: node.images.find(texture, tile.number) for tile in texture.image.tiles}
    tiles = {number: picture for number, picture in found.items() if picture}
    if not tiles:
        return missing(node)
    if texture.projection == "BOX":
        node.warn("projects its tiles flat, not as a box")
    paths = [picture.path for picture in tiles.values()]
    files = Value("string[]", node.source.declare(STRING, paths, '""', len(paths)))
    return dict(zip(("Color", "Alpha"), node.call_with_outputs(
        (COLOR, FLOAT), "node_tiled_image", files, node.table(FLOAT, list(tiles)),
        *sampler(node, tiles[min(tiles)]), texture.extension.lower(), texture.projection.lower().replace("box", "flat"),
        place)))


@translator("TEX_IMAGE", library="image")
def image_texture(node: Node) -> Outputs:
    texture, place = node.blender, coordinates(node, node.uv)
    if texture.image and texture.image.source == "TILED":
        return tiled_image(node, place)
    picture = texture.image and node.images.find(texture)
    if not picture:
        return missing(node)
    source = node.parameter(STRING, picture.path), *sampler(node, picture), texture.extension.lower()
    if texture.projection == "BOX":
        found = node.call_with_outputs((COLOR, FLOAT), "node_box_image", *source,
                                       node.parameter(FLOAT, texture.projection_blend), place, node.object_normal())
    else:
        found = node.call_with_outputs((COLOR, FLOAT), "node_image", *source, texture.projection.lower(), place)
    extremes = (0, 1) if picture.holds_integers else ()
    return {name: replace(value, extremes=extremes) for name, value in zip(("Color", "Alpha"), found)}


@translator("TEX_ENVIRONMENT", library="image")
def environment_texture(node: Node) -> Outputs:
    texture = node.blender
    picture = texture.image and node.images.find(texture)
    if not picture:
        return missing(node)
    return {"Color": node.call(COLOR, "node_environment", node.parameter(STRING, picture.path), *sampler(node, picture),
                               texture.projection.lower(), coordinates(node, node.position))}
