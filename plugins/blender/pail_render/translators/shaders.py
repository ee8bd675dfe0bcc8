"""Shader nodes, and their mixtures."""
from dataclasses import replace
from typing import Any

import bpy

from ..graph import COLOR, FLOAT, VECTOR, Closure, Node, Outputs, Value, translator
from ..graph.closure import BLACK, combine, emission
from ..graph.sites import Medium, Primvar


def shader(node: Node, closure: Closure) -> Outputs:
    return {node.blender.outputs[0].identifier: closure}


def scatters(node: Node, function: str, *arguments: Any) -> Outputs:
    """The closure of a BSDF function whose last parameter is the normal."""
    return shader(node, Closure(node.call(COLOR, function, *arguments, lobe_normal(node))))


def is_set(node: Node, key: str) -> bool:
    return node.has(key) and node.number(key).constant != 0


def lobe_normal(node: Node, key: str = "Normal") -> Value:
    return node.call(VECTOR, "node_current", node.vector(key)) if node.is_linked(key) else Value(VECTOR, "N")


def lobe_tangent(node: Node, anisotropy: str) -> Value:
    if node.is_linked("Tangent"):
        return node.call(VECTOR, "node_current", node.vector("Tangent"))
    return node.site.primvar(Primvar("radial", "Z"), needed=is_set(node, anisotropy))


def roughness(node: Node) -> Value | float:
    """Smooth surfaces are the same in every distribution."""
    distribution = node.blender.distribution
    if distribution == "SHARP":
        return 0
    if distribution not in ("GGX", "MULTI_GGX") and is_set(node, "Roughness"):
        node.warn(f"takes its {distribution.replace('_', '-').title()} distribution as GGX")
    return node.number("Roughness")


def scatters_once(node: Node) -> Value:
    return node.source.parameter(FLOAT, node.blender.distribution != "MULTI_GGX", "Single Scatter")


def facets(node: Node) -> tuple[Any, ...]:
    return (roughness(node), node.number("Anisotropy", 0), lobe_tangent(node, "Anisotropy"), node.number("Rotation", 0),
            scatters_once(node))


@translator("MIX_SHADER")
def mix_shader(node: Node) -> Outputs:
    share = node.call(FLOAT, "clamp", node.number(0), 0, 1)
    first, second = node.closure(1), node.closure(2)
    mixed = combine(node.source, f"mix({{}}, {{}}, {share})", first, second)
    if isinstance(node.site, Medium) and mixed.emitted != BLACK:  # in Cycles, any share of a volume glows in full
        glow = f"({share} < 1 ? {first.emitted} : 0) + ({share} > 0 ? {second.emitted} : 0)"
        mixed = replace(mixed, emitted=node.let(COLOR, glow))
    return shader(node, mixed)


@translator("ADD_SHADER")
def add_shader(node: Node) -> Outputs:
    return shader(node, combine(node.source, "{} + {}", node.closure(0), node.closure(1)))


@translator("EMISSION", "BACKGROUND")
def emission_shader(node: Node) -> Outputs:
    return shader(node, emission(node.source, node.color("Color"), node.number("Strength")))


@translator("BSDF_TRANSPARENT")
def transparent(node: Node) -> Outputs:
    color = node.color("Color")
    return shader(node, Closure(clear=color, tints=color.constant is None or len(set(color.constant)) > 1))


@translator("HOLDOUT")
def holdout(node: Node) -> Outputs:
    return shader(node, Closure(holds_out=True))


@translator("BSDF_DIFFUSE", library="bsdfs")
def diffuse(node: Node) -> Outputs:
    return scatters(node, "node_diffuse", node.color("Color"), node.number("Roughness"))


def walk(node: Node, method: str, color: Value, radius: Value, anisotropy: Value, ior: Value,
         facets: Value) -> tuple[Any, ...]:
    """The arguments of node_subsurface() from the free path to the refraction. Blender 3 refracts no light on its way
    in, and calls the method for skin "Random Walk"."""
    refraction = {"RANDOM_WALK": 1, "RANDOM_WALK_SKIN": 0.5}.get(method, 0)
    if bpy.app.version < (4, 0, 0):
        refraction = 0
        method = {"RANDOM_WALK": "RANDOM_WALK_SKIN", "RANDOM_WALK_FIXED_RADIUS": "RANDOM_WALK"}.get(method, method)
    path = node.call(COLOR, "node_free_path", method.lower(), color, radius, ior)
    return path, anisotropy, ior, facets if method == "RANDOM_WALK" else 1, refraction


@translator("SUBSURFACE_SCATTERING", library="bsdfs")
def subsurface(node: Node) -> Outputs:
    color, radius = node.color("Color"), node.let(COLOR, f"{node.color('Radius')} * {node.number('Scale')}")
    return scatters(node, "node_subsurface", 0, color,
                    *walk(node, node.blender.falloff, color, radius, node.number("Anisotropy", 0),
                          node.number("IOR", 1.4), node.number("Roughness", 1)))


@translator("BSDF_TRANSLUCENT", library="bsdfs")
def translucent(node: Node) -> Outputs:
    return scatters(node, "node_translucent", node.color("Color"))


@translator("BSDF_VELVET", "BSDF_SHEEN", library="bsdfs")
def cloth(node: Node) -> Outputs:
    kind = "sheen" if getattr(node.blender, "distribution", "") == "MICROFIBER" else "velvet"
    return scatters(node, "node_cloth", kind, node.color("Color"), node.number(1))


@translator("BSDF_TOON", library="bsdfs")
def toon(node: Node) -> Outputs:
    return scatters(node, "node_toon", node.blender.component.lower(), node.color("Color"), node.number("Size"),
                    node.number("Smooth"))


@translator("BSDF_GLOSSY", "BSDF_ANISOTROPIC", library="bsdfs")
def glossy(node: Node) -> Outputs:
    return scatters(node, "node_glossy", node.color("Color"), *facets(node))


@translator("BSDF_METALLIC", library="bsdfs")
def metallic(node: Node) -> Outputs:
    if node.blender.fresnel_type == "F82":
        colors = [node.color("Base Color"), node.color("Edge Tint")]
    else:
        colors = node.call_with_outputs((COLOR, COLOR), "node_conductor", node.color("IOR"), node.color("Extinction"))
    return scatters(node, "node_metal", *colors, *facets(node))


@translator("BSDF_GLASS", "BSDF_REFRACTION", library="bsdfs")
def glass(node: Node) -> Outputs:
    scattered, clear = node.call_with_outputs(
        (COLOR, COLOR), "node_glass", node.color("Color"), roughness(node), node.number("IOR"), scatters_once(node),
        node.blender.type == "BSDF_REFRACTION", lobe_normal(node))
    return shader(node, Closure(scattered, clear=clear))


def layers(node: Node) -> tuple[Any, ...]:
    """The arguments of node_principled() from the gloss's index to the glow."""
    return (node.number("IOR"), node.number("Specular IOR Level"), node.color("Specular Tint"),
            node.number("Anisotropic"), lobe_tangent(node, "Anisotropic"), node.number("Anisotropic Rotation"),
            node.number("Transmission Weight"), node.number("IOR"), 0.5,
            node.number("Coat Weight"), node.number("Coat Roughness"), node.number("Coat IOR"), node.color("Coat Tint"),
            lobe_normal(node, "Coat Normal"),
            node.number("Sheen Weight"), node.number("Sheen Roughness"), node.color("Sheen Tint"),
            node.number("Thin Film Thickness", 0), node.number("Thin Film IOR", 1.33),
            node.call(COLOR, "node_emission", node.color("Emission Color"), node.number("Emission Strength")))


def blender_3_layers(node: Node, base: Value) -> tuple[Any, ...]:
    """The layers of Blender 3's Principled BSDF, converted much as Blender 4 does. A tint is a share of the base."""
    def tint(key: str) -> Value:
        return node.let(COLOR, f"mix(color(1), {base}, {node.number(key)})")

    if is_set(node, "Transmission Roughness"):
        node.warn('ignores "Transmission Roughness"')
    return (1.5, node.number("Specular"), tint("Specular Tint"),
            node.number("Anisotropic"), lobe_tangent(node, "Anisotropic"), node.number("Anisotropic Rotation"),
            node.number("Transmission"), node.number("IOR"), 1,
            node.let(FLOAT, f"{node.number('Clearcoat')} / 4"), node.number("Clearcoat Roughness"), 1.5, 1,
            lobe_normal(node, "Clearcoat Normal"),
            node.number("Sheen"), 0.5, tint("Sheen Tint"), 0, 1.33,
            node.call(COLOR, "node_emission", node.color("Emission"), node.number("Emission Strength")))


def principled_subsurface(node: Node, base: Value) -> tuple[Any, ...]:
    """The last arguments of node_principled_subsurface(). In Blender 3 the weight scales the radius."""
    is_new, method = node.has("Subsurface Weight"), node.blender.subsurface_method
    scale = node.number("Subsurface Scale" if is_new else "Subsurface")
    radius = node.let(COLOR, f"{node.color('Subsurface Radius')} * {scale}")
    ior = node.number("Subsurface IOR" if node.has("Subsurface IOR") else "IOR")
    return (node.number("Subsurface Weight", 1),
            *walk(node, method, base, radius, node.number("Subsurface Anisotropy", 0), ior, node.number("Roughness")))


@translator("BSDF_PRINCIPLED", library="bsdfs")
def principled(node: Node) -> Outputs:
    base = node.color("Base Color")
    if node.has("Subsurface Color"):
        base = node.call(COLOR, "mix", base, node.color("Subsurface Color"), node.number("Subsurface"))
    body = (base, node.number("Metallic"), node.number("Roughness"), node.number("Alpha"), lobe_normal(node),
            node.number("Diffuse Roughness", 0))
    rest = layers(node) if bpy.app.version >= (4, 0, 0) else blender_3_layers(node, base)
    function = "node_principled"
    if is_set(node, "Subsurface Weight") or is_set(node, "Subsurface"):
        function, rest = "node_principled_subsurface", rest + principled_subsurface(node, base)
    stack = len(node.source.statements)
    scattered, emitted, clear = node.call_with_outputs((COLOR, COLOR, COLOR), function, stack,
                                                       scatters_once(node), *body, *rest)
    return shader(node, Closure(scattered, emitted, clear))
