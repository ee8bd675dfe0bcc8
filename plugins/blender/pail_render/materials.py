"""Blender's materials as surface, displacement and volume shaders."""
from dataclasses import dataclass, field
from functools import cached_property
from types import SimpleNamespace
from typing import Any, Callable

from . import rib
from .changes import Changes
from .files import Files
from .graph import COLOR, FLOAT, Value
from .graph.closure import BLACK, medium
from .graph.compiler import Compiler, output_node
from .graph.sites import Displacement, Medium, Needs, Property, Surface
from .graph.source import constant
from .shader_outputs import ShaderOutputs

DEFAULT_COLOR = (0.8, 0.8, 0.8)
DEFAULT_VOLUME = SimpleNamespace(name_full="default_volume")  # stands for the material of grids that have none
SHADERS = ("Surface", "Displacement", "Interior")
BOUNDARY = "boundary"  # the surface of what only holds a medium
GUESSED_BOUND = {"int guess": 1}


@dataclass
class Material:
    name: str
    requests: list[tuple[str, tuple[Any, ...], rib.Parameters]] = field(default_factory=list)
    needs: Needs = field(default_factory=Needs)

    def add(self, request: str, *arguments: Any, parameters: rib.Parameters | None = None) -> None:
        self.requests.append((request, arguments, parameters or {}))

    @cached_property
    def build(self) -> str:
        """A key of all but the shaders, which an edit can change. If it changes, the shapes must be made again."""
        needs = self.needs
        return repr([self.name, [(request[0], BOUNDARY in request[1]) if request[0] in SHADERS else request
                                 for request in self.requests], needs.reads_grids,
                     sorted(needs.primvar_names[primvar] + repr(primvar) for primvar in needs.primvars)])

    def write(self, out: rib.Writer, only_shaders: bool = False) -> None:
        out.request("Attribute", "identifier", parameters={"string material": self.name})
        for request, arguments, parameters in self.requests:
            if request in SHADERS or not only_shaders:
                out.request(request, *arguments, parameters=parameters)


def name_of(material: Any) -> str:
    return material.name_full if material else ""


def displacement_settings(material: Any) -> Any:
    """Before Blender 4.1 these settings belong to Cycles, which may not be enabled."""
    return material if hasattr(material, "displacement_method") else getattr(material, "cycles", None)


def moves_points(material: Any) -> bool:
    """Whether it has true displacement, and not only bump."""
    output = output_node(material)
    return bool(output and output.inputs["Displacement"].is_linked and
                getattr(displacement_settings(material), "displacement_method", "BUMP") != "BUMP")


def height_range(height: Value, depth: int = 8) -> tuple[float, ...]:
    """The extremes of a constant, of an image of integers, or of their sums and products. Empty if unknown."""
    function, *arguments = height.call
    if height.constant is not None:
        return (height.constant,) if isinstance(height.constant, (int, float)) else height.constant
    if height.extremes:
        return height.extremes
    if function == "node_luminance" and depth:
        return height_range(arguments[0], depth - 1)
    operations: dict[str, Callable[[float, float], float]] = {
        "add": lambda a, b: a + b, "subtract": lambda a, b: a - b, "multiply": lambda a, b: a * b}
    if function != "node_math" or arguments[0] not in operations or not depth:
        return ()
    first, second = (height_range(argument, depth - 1) for argument in arguments[1:3])
    ends = [operations[arguments[0]](a, b) for a in first for b in second]
    return (min(ends), max(ends)) if ends else ()


def displacement_bound(offset: Value) -> rib.Parameters:
    """Without a bound the renderer samples the shader for one. That suits patterns, but may miss a map's peak."""
    if offset.call[0] != "node_displacement":
        return GUESSED_BOUND
    _, height, midlevel, scale, _, space = offset.call
    reaches = [abs((level - middle) * size)
               for level in height_range(height) for middle in height_range(midlevel) for size in height_range(scale)]
    return {"float sphere": float(max(reaches)), "string coordinatesystem": space} if reaches else GUESSED_BOUND


class Materials:
    def __init__(self, files: Files, warn: Callable[[str], None]) -> None:
        self.override: Any = None
        self.film_is_transparent = False
        self.outputs = ShaderOutputs()
        self.files = files
        self.warn = warn
        self.translated: dict[str, Material] = {}
        self.earlier: dict[str, Material] = {}

    def follow(self, depsgraph: Any, changes: Changes, outputs: ShaderOutputs) -> None:
        """Call it before each walk through the scene. A material that the last walk did not use may have changed."""
        is_transparent = depsgraph.scene.render.film_transparent
        keeps = not (changes.everything or changes.images) and (is_transparent, outputs) == (
            self.film_is_transparent, self.outputs)
        self.earlier = {name: each for name, each in self.translated.items() if keeps and name not in changes.materials}
        self.translated, self.outputs = {}, outputs
        self.override, self.film_is_transparent = depsgraph.view_layer.material_override, is_transparent

    def get(self, material: Any) -> Material:
        material = self.override or material
        name = name_of(material)
        if name not in self.translated:
            # Blender tells of no change to the overriding one.
            self.translated[name] = (not self.override and self.earlier.get(name)) or self.translate(material)
        return self.translated[name]

    def properties_of(self, material: Any) -> set[Property]:
        """None for a material that no geometry has used."""
        known = self.translated.get(name_of(self.override or material))
        return known.needs.properties if known else set()

    def translate(self, material: Any) -> Material:
        def warn(message: str) -> None:
            self.warn(f'Material "{material.name}": {message}')

        made = Material(name_of(material) or "default_surface")
        if material is DEFAULT_VOLUME:
            self.add_plain_medium(made)
            return made
        output = material and output_node(material)
        if not output:
            self.add_plain_surface(made, material.diffuse_color[:3] if material else DEFAULT_COLOR)
            return made
        has_volume = output.inputs["Volume"].is_linked
        if has_volume and not output.inputs["Surface"].is_linked:
            made.add("Surface", BOUNDARY)
        else:
            self.add_surface(made, Compiler(Surface(made.needs, material.pass_index), self.files, warn), output)
        if has_volume:
            self.add_medium(made, Compiler(Medium(made.needs, material.pass_index), self.files, warn), output)
            if made.needs.reads_grids and getattr(getattr(material, "cycles", None), "volume_interpolation",
                                                  "") == "CUBIC":
                warn("its grids are interpolated linearly")
        if output.inputs["Displacement"].is_linked:
            moves = moves_points(material)
            site = Displacement(made.needs, material.pass_index, moves)
            self.add_displacement(made, Compiler(site, self.files, warn), output, moves)
        return made

    def add_plain_surface(self, made: Material, color: tuple[float, ...]) -> None:
        if self.outputs == ShaderOutputs():
            made.add("Surface", "principled", parameters={"basecolor": color, "speculariorlevel": 0})
            return
        compiler = Compiler(Surface(made.needs, 0), self.files, self.warn)
        source = compiler.source
        source.statements += ["Oi = Os;", f'Ci = Os * {source.parameter(COLOR, color, "Color")} * bsdf("diffuse", N);']
        self.outputs.write(compiler, None)
        made.add("Surface", source.save("surface", self.files.folder), parameters=source.arguments)

    def add_surface(self, made: Material, compiler: Compiler, output: Any) -> None:
        source, closure = compiler.source, compiler.shade(output)
        glow = f" + {closure.emitted} * emission()" if closure.emitted != BLACK else ""
        source.statements += [f"Oi = Os * (1 - {closure.clear});", f"Ci = Os * ({closure.scattered}{glow});"]
        self.outputs.write(compiler, output.id_data)
        made.add("Surface", source.save("surface", self.files.folder), parameters=source.arguments)
        if closure.tints:
            made.add("Attribute", "shade", parameters={"int tintsbackdrop": 1})
        if closure.holds_out and self.film_is_transparent:  # as in Cycles, it is otherwise black
            if closure.scattered == closure.emitted == BLACK:
                made.add("Matte", 1)
            else:
                compiler.warn("a Holdout that is mixed with a BSDF or an Emission is black, and makes no hole")

    def add_plain_medium(self, made: Material) -> None:
        """A new Principled Volume."""
        site = Medium(made.needs, 0)
        source = site.source
        density = source.let(FLOAT, f'{source.parameter(FLOAT, 1, "Density")} * {site.grid(FLOAT, "density", 1)}')
        closure = medium(source, source.parameter(COLOR, (0.5,) * 3, "Color"), density, constant(FLOAT, 0), BLACK)
        made.add("Interior", Compiler(site, self.files, self.warn).save_medium(closure), parameters=source.arguments)

    def add_medium(self, made: Material, compiler: Compiler, output: Any) -> None:
        if shader := compiler.fill(output):
            made.add("Interior", shader, parameters=compiler.source.arguments)
        else:
            made.needs.reads_grids = False

    def add_displacement(self, made: Material, compiler: Compiler, output: Any, moves: bool) -> None:
        source, offset = compiler.source, compiler.evaluate(output.inputs["Displacement"])
        if not offset:
            return
        source.include("normals")
        source.statements.append(f"{'node_displace' if moves else 'node_displace_normal'}({offset});")
        made.add("Displacement", source.save("displacement", self.files.folder), parameters=source.arguments)
        if moves:
            made.add("Attribute", "displacementbound", parameters=displacement_bound(offset))
