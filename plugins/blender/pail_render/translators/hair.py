"""The hair BSDFs."""
from ..graph import COLOR, FLOAT, VECTOR, Closure, Node, Outputs, Value, translator
from ..graph.sites import Primvar
from .shaders import is_set, shader


def strand_random(node: Node, is_strand: Value) -> Value:
    """Each strand has a number of its own, unless one is linked."""
    if node.is_linked("Random"):
        return node.number("Random")
    own = node.site.primvar(Primvar("random"), needed=is_set(node, "Random Color") or is_set(node, "Random Roughness"))
    return node.let(FLOAT, f"{is_strand} != 0 ? {own} : {node.number('Random', 0)}")


def absorption(node: Node, radial_roughness: Value, random: Value) -> Value:
    if node.blender.parametrization == "ABSORPTION":
        return node.color("Absorption Coefficient")
    if node.blender.parametrization == "COLOR":
        return node.call(COLOR, "node_hair_dye", node.color("Color"), radial_roughness)
    amount = node.call(FLOAT, "clamp", node.number("Random Color"), 0, 1)
    darker = node.call(FLOAT, "node_hair_variation", amount, random)
    pigment = node.call(COLOR, "node_hair_pigment", node.let(FLOAT, f"{node.number('Melanin')} * {darker}"),
                        node.number("Melanin Redness"))
    return node.let(COLOR, f"{pigment} + {node.call(COLOR, 'node_hair_dye', node.color('Tint'), radial_roughness)}")


@translator("BSDF_HAIR_PRINCIPLED", library="hair")
def principled_hair(node: Node) -> Outputs:
    is_huang = getattr(node.blender, "model", "CHIANG") == "HUANG"
    if is_huang:
        node.warn("takes its Huang model as Chiang's, with round fibres and no weights for their lobes")
    is_strand = node.site.primvar(Primvar("strand"))
    random = strand_random(node, is_strand)
    rougher = node.call(FLOAT, "node_hair_variation", node.number("Random Roughness"), random)
    along, around = (node.let(FLOAT, f"{node.number(name)} * {rougher}")
                     for name in ("Roughness", "Roughness" if is_huang else "Radial Roughness"))
    return shader(node, Closure(node.call(COLOR, "node_hair", absorption(node, around, random), along, around,
                                          0 if is_huang else node.number("Coat"), node.number("IOR"),
                                          node.number("Offset"), is_strand)))


@translator("BSDF_HAIR", library="hair")
def hair(node: Node) -> Outputs:
    tilt, tangent = node.number("Offset"), Value(VECTOR, "dPdv")
    if node.is_linked("Tangent"):
        tangent = node.call(VECTOR, "node_current", node.vector("Tangent"))
    else:  # only a strand has a root and a tip
        tilt = node.let(FLOAT, f"{tilt} * {node.site.primvar(Primvar('strand'))}")
    return shader(node, Closure(node.call(COLOR, "node_hair_highlight", "hair" + node.blender.component.lower(),
                                          node.color("Color"), tilt, node.number("RoughnessU"),
                                          node.number("RoughnessV"), tangent)))
