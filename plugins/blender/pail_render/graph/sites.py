"""Where a graph is evaluated, and what its coordinates mean there: on a surface, in a medium, toward the world, or at
a lamp."""
import hashlib
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import bpy

from .source import COLOR, FLOAT, STRING, VECTOR, Source, Value

NUMBERS = ("backfacing", "ray_length")  # the other facts are vectors

# The kinds of ray from which a light or the world can be hidden, and the setting of an object for each.
RAY_KINDS = {"diffuse": "visible_diffuse", "glossy": "visible_glossy", "transmission": "visible_transmission",
             "volume": "visible_volume_scatter"}


class Primvar(NamedTuple):
    """A variable that geometry is asked for. `layer` names an attribute, a UV map or an axis; "" is the active one."""

    meaning: str
    layer: str = ""

    @property
    def type(self) -> tuple[str, int | None]:
        """With its length, if it is an array. The renderer carries normals to the camera's space."""
        if self.meaning in ("tangent", "bitangent", "upright", "radial", "smooth"):
            return "normal", None
        lengths = {"uv": 2, "attribute": 4, "colors": 4}
        return COLOR if self.meaning in ("generated", "previous", "next") else FLOAT, lengths.get(self.meaning)

    @property
    def default(self) -> str:
        """As in Cycles, a missing attribute is opaque, and missing colours are not."""
        return "{0, 0, 0, 1}" if self.meaning == "attribute" else "0"


class Property(NamedTuple):
    """Four numbers that each instance is asked for: its "color", "index" or "random", one of an Attribute node, a row
    of its projection in the "previous" or "next" frame, or a part of its "texspace"."""

    meaning: str
    name: str = ""

    @property
    def attribute(self) -> str:
        return self.meaning.lower() + hashlib.sha256(self.name.encode(errors="replace")).hexdigest()[:8]


@dataclass
class Needs:
    """What a material's shaders read of their geometry and their object."""

    primvar_names: dict[Primvar, str] = field(default_factory=dict)
    primvars: set[Primvar] = field(default_factory=set)  # those of them that must be given
    properties: set[Property] = field(default_factory=set)
    reads_grids: bool = False

    def name(self, primvar: Primvar) -> str:
        """The first UV map is st, by which the renderer bakes cut-outs."""
        names = self.primvar_names
        is_st = primvar.meaning == "uv" and "st" not in names.values()
        return names.setdefault(primvar, "st" if is_st else f"{primvar.meaning}{len(names)}")


class Site:
    """`facts` are expressions, which may name each other in braces. A site has no geometry unless it says so."""

    facts: dict[str, str] = {}
    object_space = "world"
    material_index = 0

    def __init__(self) -> None:
        self.source = Source()
        self.used: set[str] = set()

    def __getitem__(self, fact: str) -> Value:
        self.used.add(fact)
        self.source.include("inputs")
        if (other := self.facts[fact].strip("{}")) in self.facts:
            return self[other]
        return self.source.let(FLOAT if fact in NUMBERS else VECTOR, self.facts[fact].format_map(self))

    def primvar(self, primvar: Primvar, needed: bool = True) -> Value:
        """Reads a primvar. It has its default where the geometry lacks it, or where it is not `needed`."""
        kind, length = primvar.type
        if not length:
            return self.source.let(kind, "0")
        return self.source.table(FLOAT, [0] * (length - 1) + [primvar.meaning == "attribute"])

    def uv(self, layer: str) -> Value:
        return self["parametric"]

    def generated(self) -> Value:
        return self["object"]

    def object_property(self, wanted: Property) -> list[Value]:
        """As a colour and a number."""
        return [self.source.let(COLOR, "0"), self.source.let(FLOAT, "0")]

    def ray(self, fact: str) -> Value | None:
        """A number that rayinfo() knows, or None where the site cannot tell."""
        return None


class OnObject(Site):
    object_space = "object"

    def __init__(self, needs: Needs, material_index: int) -> None:
        super().__init__()
        self.needs = needs
        self.material_index = material_index

    def object_property(self, wanted: Property) -> list[Value]:
        self.needs.properties.add(wanted)
        self.source.include("inputs")
        name = self.source.once(wanted, lambda: self.source.parameter(STRING, "user:" + wanted.attribute))
        return self.source.call_with_outputs((COLOR, FLOAT), "node_object_property", name)


class Surface(OnObject):
    facts = {
        "position": 'vector transform("world", P)',
        "outward": "node_world(normalize(N))",
        "normal": "{outward} * node_side()",
        "true_normal": "node_world(normalize(Ng)) * node_side()",
        "incoming": "-node_world(normalize(I))",
        "backfacing": "node_side() < 0",
        "ray_length": "length(I)",
        "parametric": "(u, v, 0)",
        "object": 'vector transform("object", P)',
        "object_normal": 'normalize(ntransform("world", "object", normal {normal}))',
        "camera": "vector P",
        "window": "node_window(P)",
        "reflection": "reflect(-{incoming}, {normal})",
    }

    def primvar(self, primvar: Primvar, needed: bool = True) -> Value:
        name = self.needs.name(primvar)
        if needed:
            self.needs.primvars.add(primvar)
        return Value(FLOAT, name) if name == "st" else self.source.primvar(name, *primvar.type, primvar.default)

    def uv(self, layer: str) -> Value:
        st = self.primvar(Primvar("uv", layer))
        return self.source.let(VECTOR, "(s, 1 - t, 0)" if st.code == "st" else f"({st}[0], 1 - {st}[1], 0)")

    def generated(self) -> Value:
        return self.source.convert(self.primvar(Primvar("generated")), VECTOR)

    def ray(self, fact: str) -> Value | None:
        self.source.include("inputs")
        return self.source.let(FLOAT, "isshadowray()" if fact == "shadow" else f'node_ray("{fact}")')


class Displacement(Surface):
    """No ray has come yet, so the surface is seen from its front."""

    facts = Surface.facts | {"normal": "{outward}", "true_normal": "node_world(normalize(Ng))", "backfacing": "0"}

    def __init__(self, needs: Needs, material_index: int, moves: bool) -> None:
        super().__init__(needs, material_index)
        if moves:  # faces that share a vertex must move it the same way, or they would part
            smooth = self.primvar(Primvar("smooth"))
            self.facts = self.facts | {"outward": f"node_world(normalize({smooth} . {smooth} > 0 ? {smooth} : N))"}


class Medium(OnObject):
    """A point within an object. It has no direction, since a medium is the same for all rays."""

    facts = dict.fromkeys(Surface.facts, "0") | {name: Surface.facts[name]
                                                 for name in ("position", "object", "camera", "window")}

    def generated(self) -> Value:
        scale, offset = (self.object_property(Property("texspace", part))[0] for part in ("scale", "offset"))
        return self.source.let(VECTOR, f"{self['object']} * vector {scale} + vector {offset}")

    def grid(self, kind: str, name: str, missing: float) -> Value:
        """The object gives the file."""
        self.needs.reads_grids = True
        self.source.include("medium")
        self.source.once("file", lambda: self.source.declarations.append('string file = ""'))
        grid = self.source.once(("grid", name), lambda: self.source.parameter(STRING, name, "Grid"))
        return self.source.call(kind, f"node_{kind}_grid", Value(STRING, "file"), grid, missing)


class Air(Medium):
    """A point of the medium that fills the world."""

    object_space = "world"
    facts = Medium.facts | {"object": "{position}"}

    def __init__(self) -> None:
        super().__init__(Needs(), 0)

    def generated(self) -> Value:
        return self["position"]

    def object_property(self, wanted: Property) -> list[Value]:
        return Site.object_property(self, wanted)


class World(Site):
    """`direction` is an expression. `rays` are those that see this world: "camera", or one of RAY_KINDS."""

    # What holds for the last bounce of each kind of ray. Cycles counts refraction as glossy too.
    TRUE_OF_RAYS = {"camera": (), "diffuse": ("depth", "path:diffuse", "path:reflected"),
                    "glossy": ("depth", "path:glossy", "path:reflected"),
                    "transmission": ("depth", "path:glossy", "path:transmitted"), "volume": ("depth",)}

    facts = {
        "normal": "-{position}", "outward": "{normal}", "true_normal": "{normal}", "incoming": "{normal}",
        "object": "{position}", "object_normal": "{normal}", "reflection": "{normal}",
        "camera": "node_current({position})", "window": "node_window(point {camera})",
        "backfacing": "0", "ray_length": "1", "parametric": "0",
    }

    def __init__(self, direction: str, rays: str) -> None:
        super().__init__()
        self.facts = self.facts | {"position": direction}
        self.rays = rays
        self.asked: set[str] = set()  # the facts of rays that the graph reads
        self.source.include("emitters")

    def ray(self, fact: str) -> Value | None:
        if fact != "shadow" and not any(fact in facts for facts in self.TRUE_OF_RAYS.values()):
            return None
        self.asked.add(fact)
        return self.source.let(FLOAT, f"{fact in self.TRUE_OF_RAYS[self.rays]:d}")

    def is_same_for(self, rays: str) -> bool:
        """Whether the graph that was compiled would be told the same of other rays."""
        return self.asked.isdisjoint(set(self.TRUE_OF_RAYS[rays]) ^ set(self.TRUE_OF_RAYS[self.rays]))


class Lamp(Site):
    """The site of a light shader, which has set `place` and `source` as nodes/emitters.sl says."""

    object_space = "shader"
    facts = {
        "position": 'vector transform("world", source)',
        "incoming": "node_world(normalize(Ps - source))",
        "object_incoming": 'normalize(vtransform("shader", Ps - source))',
        "normal": "{incoming}", "outward": "{normal}", "true_normal": "{normal}",
        "object": "{position}",  # as in Cycles
        "object_normal": "{object_incoming}",
        "camera": "vector source", "window": "node_window(source)", "reflection": "reflect(-{incoming}, {normal})",
        "backfacing": "0", "ray_length": "distance(Ps, source)", "parametric": "place",
    }

    def __init__(self, light: Any, random: float) -> None:
        super().__init__()
        self.random = random
        self.source.include("emitters")
        if light.type == "AREA":
            self.facts = self.facts | {"normal": 'vtransform("shader", "world", vector(0, 0, -1))',
                                       "object_normal": "(0, 0, -1)"}
        elif bpy.app.version >= (4, 0, 0):
            cone = self.source.parameter(FLOAT, light.spot_size / 2 if light.type == "SPOT" else 0, "Cone")
            self.facts = self.facts | {"parametric": f"node_bulb_place({{object_incoming}}, {cone})"}

    def object_property(self, wanted: Property) -> list[Value]:
        """Cycles gives a lamp its random number, and no other."""
        color, number = super().object_property(wanted)
        return [color, self.source.parameter(FLOAT, self.random, "Random") if wanted.meaning == "random" else number]

    def ray(self, fact: str) -> Value | None:
        known = {"depth": 1, "shadow": 0}
        return self.source.let(FLOAT, str(known[fact])) if fact in known else None


class LampMap(Lamp):
    """The site of an imager that bakes a built-in light's map. Only the facts in `drawn` are valid there."""

    facts = dict.fromkeys(Lamp.facts, "0") | {"ray_length": "float(1)"}
    drawn: set[str] = set()


class Profile(LampMap):
    """The map of a point or a spot knows the direction, in the lamp's own space."""

    facts = LampMap.facts | {
        "object_incoming": "({map}[1], -{map}[0], -{map}[2])", "object_normal": "{object_incoming}",
        "map": "node_map_direction()"}
    drawn = {"map", "object_incoming", "object_normal", "parametric"}


class Face(LampMap):
    """The map of an area light knows the place on it, and shows it from the front."""

    drawn = {"parametric", "object", "position", "normal", "outward", "true_normal", "object_normal", "backfacing"}

    def __init__(self, light: Any, random: float, matrix: Any) -> None:
        super().__init__(light, random)
        height = light.size_y if light.shape in ("RECTANGLE", "ELLIPSE") else light.size
        size = self.source.parameter(VECTOR, (light.size, height, 0))
        to_world = self.source.table(FLOAT, [number for row in matrix[:3] for number in row])
        normal = self.source.parameter(VECTOR, -matrix.col[2].xyz.normalized())
        self.facts = self.facts | {
            "parametric": f"({'s' if matrix.is_negative else '1 - s'}, 1 - t, 0)",
            "position": f"node_affine({to_world}, ({{parametric}} - 0.5) * vector {size})", "object": "{position}",
            "normal": f"vector {normal}", "outward": "{normal}", "true_normal": "{normal}"}
