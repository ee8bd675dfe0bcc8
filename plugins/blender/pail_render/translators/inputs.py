"""The nodes that start a graph: values, coordinates, attributes, and what is known of the ray."""
from functools import partial
from typing import Any, Callable

from ..graph import COLOR, FLOAT, VECTOR, Node, Outputs, Value, translator
from ..graph.sites import Lamp, Medium, Primvar, Property, Surface
from ..graph.source import STRING
from .normals import map_axes


def facts(node: Node, names: dict[str, str]) -> dict[str, Callable[[], Value]]:
    """Outputs that are facts of the site."""
    return {output: partial(node.site.__getitem__, fact) for output, fact in names.items()}


def primvars(node: Node, meanings: dict[str, str]) -> dict[str, Callable[[], Value]]:
    return {output: partial(node.site.primvar, Primvar(meaning)) for output, meaning in meanings.items()}


@translator("VALUE")
def value(node: Node) -> Outputs:
    return {"Value": node.source.parameter(FLOAT, node.blender.outputs[0].default_value, "Value")}


@translator("RGB")
def rgb(node: Node) -> Outputs:
    return {"Color": node.source.parameter(COLOR, node.blender.outputs[0].default_value, "Color")}


def report_instancer(node: Node) -> None:
    if node.blender.from_instancer:
        node.warn("reads the object's own coordinates, not its instancer's")


@translator("TEX_COORD", library="inputs")
def texture_coordinate(node: Node) -> Outputs:
    def in_other_object() -> Value:
        rows = [number for row in node.blender.object.matrix_world.inverted_safe()[:3] for number in row]
        return node.call(VECTOR, "node_affine", node.table(FLOAT, rows), node.position())

    report_instancer(node)
    outputs = facts(node, {"Normal": "object_normal", "Object": "object", "Camera": "camera", "Window": "window",
                           "Reflection": "reflection"})
    outputs |= {"Generated": node.generated, "UV": node.uv}
    return outputs | {"Object": in_other_object} if node.blender.object else outputs


@translator("UVMAP")
def uv_map(node: Node) -> Outputs:
    report_instancer(node)
    return {"UV": node.site.uv(node.blender.uv_map)}


def color_and_alpha(node: Node, primvar: Primvar) -> list[Value]:
    four = node.site.primvar(primvar)
    return [node.let(COLOR, f"({four}[0], {four}[1], {four}[2])"), node.let(FLOAT, f"{four}[3]")]


@translator("VERTEX_COLOR")
def vertex_color(node: Node) -> Outputs:
    return dict(zip(("Color", "Alpha"), color_and_alpha(node, Primvar("colors", node.blender.layer_name))))


@translator("ATTRIBUTE")
def attribute(node: Node) -> Outputs:
    owner, name = node.blender.attribute_type, node.blender.attribute_name
    if owner == "GEOMETRY" and isinstance(node.site, Medium):
        grid = partial(node.site.grid, COLOR, name, 0)
        return {"Color": grid, "Vector": grid, "Fac": partial(node.site.grid, FLOAT, name, 0),
                "Alpha": node.let(FLOAT, "1")}
    if owner == "VIEW_LAYER" and not isinstance(node.site, Surface):
        node.warn("reads the view layer only in a material, and gives 0 here")
    color, alpha = (color_and_alpha(node, Primvar("attribute", name)) if owner == "GEOMETRY" else
                    node.site.object_property(Property(owner, name)))
    vector = node.source.convert(color, VECTOR)
    return {"Color": color, "Vector": vector, "Fac": lambda: node.source.convert(vector, FLOAT), "Alpha": alpha}


def radial_tangent(node: Node, axis: str) -> Value:
    along = node.call(VECTOR, "node_world", node.site.primvar(Primvar("radial", axis)))
    return node.call(VECTOR, "node_tangent", along, node.normal())


@translator("NEW_GEOMETRY", library="inputs")
def geometry(node: Node) -> Outputs:
    if node.is_used("Parametric") and isinstance(node.site, Surface):
        node.warn('gives other values for "Parametric" than in Cycles')
    return {**facts(node, {"Position": "position", "Normal": "normal", "True Normal": "true_normal",
                           "Incoming": "incoming", "Parametric": "parametric", "Backfacing": "backfacing"}),
            **primvars(node, {"Pointiness": "pointiness", "Random Per Island": "island"}),
            "Tangent": lambda: radial_tangent(node, "Z")}


@translator("TANGENT", library="inputs")
def tangent(node: Node) -> Outputs:
    if node.blender.direction_type == "RADIAL":
        return {"Tangent": radial_tangent(node, node.blender.axis)}
    return {"Tangent": node.call(VECTOR, "node_tangent", map_axes(node, node.blender.uv_map)[0], node.normal())}


@translator("OBJECT_INFO")
def object_info(node: Node) -> Outputs:
    def part(meaning: str, index: int) -> Callable[[], Value]:
        return lambda: node.site.object_property(Property(meaning))[index]

    def location() -> Value:
        node.site.used.add("object_space")
        return node.let(VECTOR, f'vector transform("{node.site.object_space}", "world", point(0))')

    return {"Location": location, "Color": part("color", 0), "Alpha": part("color", 1),
            "Object Index": part("index", 1), "Random": part("random", 1),
            "Material Index": lambda: node.parameter(FLOAT, node.site.material_index)}


@translator("HAIR_INFO", library="inputs")
def curves_info(node: Node) -> Outputs:
    def tangent_normal() -> Value:
        along = node.let(VECTOR, "normalize(node_world(dPdv))")
        is_strand = node.site.primvar(Primvar("strand"))
        return node.let(VECTOR, f"{node.call(VECTOR, 'node_tangent', node.site['incoming'], along)} * {is_strand}")

    return {**primvars(node, {"Is Strand": "strand", "Intercept": "intercept", "Length": "length",
                              "Thickness": "thickness", "Random": "random"}),
            "Tangent Normal": tangent_normal}


@translator("CAMERA")
def camera_data(node: Node) -> Outputs:
    seen = node.site["camera"]
    return {"View Vector": node.call(VECTOR, "normalize", seen), "View Z Depth": node.let(FLOAT, f"{seen}[2]"),
            "View Distance": node.call(FLOAT, "length", seen)}


@translator("VECT_TRANSFORM", library="inputs")
def vector_transform(node: Node) -> Outputs:
    spaces = {"WORLD": "world", "OBJECT": node.site.object_space, "CAMERA": "camera"}
    ends = node.blender.convert_from, node.blender.convert_to
    node.site.used.update("camera" if end == "CAMERA" else "object_space" for end in ends if end != "WORLD")
    return {"Vector": node.call(VECTOR, "node_vector_transform", node.blender.vector_type.lower(),
                                *(spaces[end] for end in ends), node.vector("Vector"))}


def fresnel_of(node: Node, ior: Value) -> Value:
    return node.call(FLOAT, "node_fresnel", ior, node.vector("Normal", node.normal), node.site["incoming"],
                     node.site["backfacing"])


@translator("FRESNEL", library="inputs")
def fresnel(node: Node) -> Outputs:
    return {"Fac": fresnel_of(node, node.number("IOR"))}


@translator("LAYER_WEIGHT", library="inputs")
def layer_weight(node: Node) -> Outputs:
    blend = node.number("Blend")
    return {"Fresnel": lambda: fresnel_of(node, node.let(FLOAT, f"1 / max(1 - {blend}, 1e-5)")),
            "Facing": lambda: node.call(FLOAT, "node_facing", blend, node.vector("Normal", node.normal),
                                        node.site["incoming"])}


RAY_FACTS = {"Is Shadow Ray": "shadow", "Is Diffuse Ray": "path:diffuse", "Is Glossy Ray": "path:glossy",
             "Is Singular Ray": "path:singular", "Is Reflection Ray": "path:reflected",
             "Is Transmission Ray": "path:transmitted", "Ray Depth": "depth", "Diffuse Depth": "path:diffusedepth",
             "Glossy Depth": "path:glossydepth", "Transmission Depth": "path:transmissiondepth",
             "Transparent Depth": "path:layers"}


@translator("LIGHT_PATH")
def light_path(node: Node) -> Outputs:
    def ask(output: str) -> Value:
        answer = node.site.ray(RAY_FACTS[output])
        if answer:
            return answer
        node.warn(f'cannot tell "{output}" here, and takes all rays but the camera\'s as diffuse')
        is_diffuse = output in ("Is Diffuse Ray", "Is Reflection Ray", "Diffuse Depth")
        return ask("Ray Depth") if is_diffuse else node.let(FLOAT, "0")

    outputs: dict[str, Any] = {output: partial(ask, output) for output in RAY_FACTS}
    outputs["Is Camera Ray"] = lambda: node.let(FLOAT, f"{ask('Ray Depth')} == 0")
    return outputs | facts(node, {"Ray Length": "ray_length"})


@translator("LIGHT_FALLOFF", library="inputs")
def light_falloff(node: Node) -> Outputs:
    strength, smooth = node.number("Strength"), node.number("Smooth")

    def falloff(power: int) -> Value:
        if power == 0 and smooth.constant == 0:  # which leaves a lamp as plain as it was
            return strength
        return node.call(FLOAT, "node_light_falloff", strength, smooth, node.site["ray_length"], power)

    return {output: partial(falloff, power) for power, output in enumerate(("Quadratic", "Linear", "Constant"))}


@translator("TEX_IES", library="inputs")
def ies_texture(node: Node) -> Outputs:
    def outward() -> Value:
        if isinstance(node.site, Lamp):
            return node.site["object_incoming"]
        return node.let(VECTOR, f'vtransform("world", "{node.site.object_space}", {node.site["incoming"]})')

    profile = node.compiler.files.profiles.get(node.blender)
    if not profile:
        node.warn("has no IES profile that can be read")
        return {"Fac": node.number("Strength")}
    shape = node.call(FLOAT, "node_ies", node.parameter(STRING, profile.path), node.vector("Vector", outward))
    return {"Fac": node.let(FLOAT, f"{shape} * {node.parameter(FLOAT, profile.peak)} * {node.number('Strength')}")}


@translator("AMBIENT_OCCLUSION", library="inputs")
def ambient_occlusion(node: Node) -> Outputs:
    settings, color = node.blender, node.color("Color")
    if not isinstance(node.site, Surface):
        return {"Color": color, "AO": node.let(FLOAT, "1")}
    if settings.only_local:
        node.warn("is shadowed by all objects, not only its own")
    facing = node.let(VECTOR, f"{'-' if settings.inside else ''}{node.vector('Normal', node.normal)}")
    share = node.call(FLOAT, "node_ambient_occlusion", facing, node.number("Distance"),
                      node.parameter(FLOAT, settings.samples))
    return {"Color": node.let(COLOR, f"{color} * {share}"), "AO": share}
