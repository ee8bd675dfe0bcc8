"""The nodes of a Volume socket. Anywhere else they give nothing, as in Cycles."""
from ..graph import COLOR, FLOAT, Closure, Node, Outputs, Value, translator
from ..graph.closure import BLACK, medium
from ..graph.sites import Medium
from ..graph.source import constant
from .shaders import is_set, shader

# The mean cosines of the phase functions that have no Anisotropy, at Blender's defaults.
MEAN_COSINES = {"RAYLEIGH": 0, "MIE": 0.88, "FOURNIER_FORAND": 0.75}


@translator("VOLUME_ABSORPTION", library="volumes")
def absorption(node: Node) -> Outputs:
    return shader(node, Closure(absorption=node.call(COLOR, "node_absorption", node.color("Color"),
                                                     node.number("Density"))))


@translator("VOLUME_SCATTER", library="volumes")
def scatter(node: Node) -> Outputs:
    phase = getattr(node.blender, "phase", "HENYEY_GREENSTEIN")  # from Blender 4.3
    if phase != "HENYEY_GREENSTEIN":
        node.warn(f"takes its {phase.replace('_', '-').title()} phase function as Henyey-Greenstein")
    return shader(node, medium(node.source, node.color("Color"), node.number("Density"),
                               node.number("Anisotropy", MEAN_COSINES.get(phase))))


def times_grid(node: Node, key: str, kind: str) -> Value:
    """An input, times the grid that its attribute names, where there is one."""
    value, name = node.input(key, kind), node.find(f"{key} Attribute").default_value
    if not (name and isinstance(node.site, Medium)):
        return value
    return node.let(kind, f"{value} * {node.site.grid(kind, name, 1)}")


@translator("PRINCIPLED_VOLUME", library="volumes")
def principled(node: Node) -> Outputs:
    glow = BLACK
    if is_set(node, "Emission Strength"):
        glow = node.let(COLOR, f"{node.color('Emission Color')} * max({node.number('Emission Strength')}, 0)")
    if is_set(node, "Blackbody Intensity"):
        fire = node.call(COLOR, "node_fire", times_grid(node, "Temperature", FLOAT), node.number("Blackbody Intensity"))
        glow = node.let(COLOR, f"{glow} + {fire} * {node.color('Blackbody Tint')}")
    return shader(node, medium(node.source, times_grid(node, "Color", COLOR), times_grid(node, "Density", FLOAT),
                               node.number("Anisotropy"), node.color("Absorption Color"),
                               glow if isinstance(node.site, Medium) else BLACK))


@translator("VOLUME_INFO")
def volume_info(node: Node) -> Outputs:
    def reader(name: str, kind: str) -> object:
        site = node.site
        return (lambda: site.grid(kind, name.lower(), 0)) if isinstance(site, Medium) else constant(kind, 0)

    return {name: reader(name, kind)
            for name, kind in (("Color", COLOR), ("Density", FLOAT), ("Flame", FLOAT), ("Temperature", FLOAT))}
