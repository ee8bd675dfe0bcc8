"""The passes that materials write, as output variables of their shaders. Only the camera's rays compute them.

All are colours, since those are composited through cut-outs as the picture is."""
from dataclasses import dataclass
from typing import Any, Callable

from .graph import COLOR, FLOAT, Value
from .graph.compiler import Compiler
from .graph.sites import Primvar, Property
from .motion import NEIGHBOURS

MOST_OCCLUSION_RAYS = 256
OCCLUSION_RAYS_PER_PATH = 4


def aovs(layer: Any) -> dict[str, Any]:
    """The layer's AOVs by the names of their variables, which are numbered so that no user's text becomes code."""
    return {f"aov{number}": aov for number, aov in enumerate(layer.aovs) if aov.is_valid}


def write_uv(compiler: Compiler) -> str:
    """Blue is 1 where there is a UV map."""
    uv = compiler.site.uv("")
    return f"color({uv}[0], {uv}[1], {uv} . {uv} > 0)"


def write_motion(compiler: Compiler, neighbour: str) -> str:
    """The way in pixels to where the point is in a neighbouring frame, and a 1 that tells its coverage."""
    source, site = compiler.source, compiler.site
    place = f'({site["object"]} + vector {site.primvar(Primvar(neighbour))})'
    x, y, w = (source.let(FLOAT, "{} . vector {} + {}".format(place, *site.object_property(Property(neighbour, row))))
               for row in "xyw")
    here = source.let(COLOR, 'color transform("raster", P)')
    return f"color({x} / {w} - {here}[0], {here}[1] - {y} / {w}, 1)"


@dataclass(frozen=True)
class ShaderOutputs:
    """What a view layer asks for. The default is nothing."""

    has_uv: bool = False
    has_motion: bool = False
    occlusion: tuple[float, int] | None = None  # its distance, and its rays from each shading point
    aovs: tuple[tuple[str, str, str], ...] = ()  # variables, with the name and the type of each one's AOV

    @staticmethod
    def of(depsgraph: Any, choose_hider: Callable[[Any], str], has_motion: bool) -> "ShaderOutputs":
        scene, layer = depsgraph.scene, depsgraph.view_layer
        occlusion = None
        if layer.use_pass_ambient_occlusion:
            rays = (OCCLUSION_RAYS_PER_PATH if choose_hider(depsgraph) == "RAYTRACE" else
                    min(max(round(scene.pail.samples * scene.pail.shading_rate), 1), MOST_OCCLUSION_RAYS))
            occlusion = scene.world.light_settings.distance if scene.world else 0, rays
        return ShaderOutputs(layer.use_pass_uv, has_motion, occlusion,
                             tuple((variable, aov.name, aov.type) for variable, aov in aovs(layer).items()))

    def write(self, compiler: Compiler, tree: Any) -> None:
        """Adds the outputs to a shader that has set Oi. `tree` is None for a material without nodes."""
        source, values = compiler.source, dict[str, Value | str]()
        if self.has_uv:
            values["pass_uv"] = write_uv(compiler)
        for neighbour in NEIGHBOURS if self.has_motion else ():
            values[f"pass_{neighbour}"] = write_motion(compiler, neighbour)
        if self.occlusion:
            limits = (source.parameter(FLOAT, number, "Occlusion") for number in self.occlusion)
            values["pass_occlusion"] = source.call(FLOAT, "node_ambient_occlusion", compiler.site["normal"], *limits)
        for variable, name, kind in self.aovs if tree else ():
            if written := compiler.aov(tree, name, "Color" if kind == "COLOR" else "Value"):
                values[variable] = written
                values |= {variable + "_alpha": "1"} if kind == "COLOR" else {}
        for variable, value in values.items():
            source.declarations.append(f"output varying {COLOR} {variable} = 0")
            source.statements.append(f"{variable} = Oi * {value};")
