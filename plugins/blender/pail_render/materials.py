"""Blender's materials as Pail's surface shader "principled"."""
from dataclasses import dataclass, field, replace
from typing import Any, Callable

import bpy
import numpy as np

from . import nodes, rib
from .images import ALL_COLORS, ALPHA, COLORS_AND_ALPHA, Images

MATTE: dict[str, Any] = {"speculariorlevel": 0}
DEFAULT_COLOR = (0.8, 0.8, 0.8)
ST_NAMES = ("st", "st1", "st2", "st3")
WRAP_MODES = {"REPEAT": "periodic", "EXTEND": "clamp", "CLIP": "black", "MIRROR": "mirror"}

# The parameters that an image can multiply, and what the arguments of that map start with.
MAPS = {"basecolor": "color", "speculariorlevel": "specular", "coatweight": "coat", **{name: name for name in (
    "metallic", "roughness", "speculartint", "glass", "coatroughness", "sheentint", "sheenroughness", "emission",
    "opacity")}}

# Inputs of Blender 4's Principled BSDF, and their parameters. The first of a layer switches the others on.
BODY = {"Base Color": "basecolor", "Roughness": "roughness", "IOR": "ior", "Specular IOR Level": "speculariorlevel",
        "Specular Tint": "speculartint"}
LAYERS = (
    {"Metallic": "metallic"},
    {"Transmission Weight": "glass"},
    {"Diffuse Roughness": "diffuseroughness"},
    {"Anisotropic": "anisotropic", "Anisotropic Rotation": "anisotropicrotation"},
    {"Coat Weight": "coatweight", "Coat Roughness": "coatroughness", "Coat IOR": "coatior", "Coat Tint": "coattint"},
    {"Sheen Weight": "sheenweight", "Sheen Roughness": "sheenroughness", "Sheen Tint": "sheentint"},
    {"Thin Film Thickness": "thinfilmthickness", "Thin Film IOR": "thinfilmior"},
)
IGNORED = ("Subsurface", "Subsurface Weight", "Transmission Roughness")

# Blender 3's names for them. It lacks some.
OLD_NAMES = {"Specular IOR Level": "Specular", "Transmission Weight": "Transmission", "Coat Weight": "Clearcoat",
             "Coat Roughness": "Clearcoat Roughness", "Coat Normal": "Clearcoat Normal", "Sheen Weight": "Sheen",
             "Emission Color": "Emission"} if bpy.app.version < (4, 0, 0) else {}


@dataclass
class Material:
    name: str
    parameters: dict[str, Any] = field(default_factory=dict)
    uv_layers: list[str] = field(default_factory=list)  # those that its maps use; "" is the mesh's active one

    def write(self, out: rib.Writer) -> None:
        out.request("Attribute", "identifier", parameters={"string material": self.name})
        out.request("Surface", "principled", parameters=self.parameters)

    def st(self, uvs_of_layer: Callable[[str], np.ndarray]) -> dict[str, np.ndarray]:
        """By the names of their primvars. t runs down the image."""
        return {name: uvs_of_layer(layer) * (1, -1) + (0, 1)
                for name, layer in zip(ST_NAMES, self.uv_layers)}


def socket(node: Any, name: str) -> Any:
    """An input of the Principled BSDF by Blender 4's name, or None."""
    return node.inputs.get(OLD_NAMES.get(name, name))


def is_used(input_socket: Any) -> bool:
    return bool(input_socket and (nodes.source(input_socket) or input_socket.default_value))


def st_transform(to_image: Any) -> tuple[float, ...]:
    """A matrix that acts on (u, v), as two rows that act on (s, t)."""
    (uu, uv, _, u), (vu, vv, _, v) = to_image[:2]
    return (uu, -uv, uv + u, -vu, vv, 1 - vv - v)


class Translator(nodes.Reader):
    def __init__(self, name: str, images: Images, warn: Callable[[str], None]) -> None:
        super().__init__(f'Material "{name}"', warn)
        self.images = images
        self.material = Material(name)
        self.parameters = self.material.parameters
        self.maps: dict[str, tuple[nodes.Input, bool]] = {}  # by their stems, with whether each is one number

    def translate(self, output: Any) -> Material:
        self.shader(self.stronger_side(self.beyond_cutout(self.surface(output))))
        self.join_cutout()
        for stem, (found, grey) in self.maps.items():
            self.write_map(stem, found, grey)
        return self.material

    def shader(self, node: Any) -> None:
        kind = node.type if node else None
        if kind == "BSDF_PRINCIPLED":
            self.principled(node)
        elif kind == "BSDF_DIFFUSE":
            self.parameters |= MATTE
            self.set_inputs(node, {"Color": "basecolor"})
            if is_used(node.inputs["Roughness"]):
                self.set_inputs(node, {"Roughness": "diffuseroughness"})
        elif kind == "BSDF_TRANSLUCENT":
            self.parameters |= {"translucency": 1, **MATTE}
            self.set_inputs(node, {"Color": "basecolor"})
        elif kind in ("BSDF_GLOSSY", "BSDF_ANISOTROPIC"):
            self.parameters["metallic"] = 1
            self.set_inputs(node, {"Color": "basecolor", "Roughness": "roughness"})
            if is_used(node.inputs.get("Anisotropy")):
                self.warn('"Anisotropy" is not translated')
        elif kind == "BSDF_GLASS":
            self.parameters |= {"glass": 1, "filterglass": 1}
            self.set_inputs(node, {"Color": "basecolor", "Roughness": "roughness", "IOR": "ior"})
        elif kind == "EMISSION":
            self.parameters |= {"basecolor": (0, 0, 0), **MATTE}
            self.set_emission(node.inputs["Color"], node.inputs["Strength"])
        elif kind == "BSDF_TRANSPARENT":
            self.parameters |= {"basecolor": (0, 0, 0), **MATTE}
            self.set_alpha(nodes.constant(1 - self.plain(node.inputs["Color"]).number))
        else:
            self.parameters |= {"basecolor": DEFAULT_COLOR if node else (0, 0, 0), **MATTE}
            if node:
                self.reject(node)
            return
        if "Normal" in node.inputs:
            self.set_normal(node.inputs["Normal"])
        if getattr(node, "distribution", "MULTI_GGX") != "MULTI_GGX":
            self.parameters["multiscatter"] = 0

    def beyond_cutout(self, node: Any) -> Any:
        """A mix from a Transparent BSDF to another shader is that shader, with the factor as its alpha."""
        clear = node and node.type == "MIX_SHADER" and nodes.source_node(node.inputs[1])
        if not clear or clear.type != "BSDF_TRANSPARENT" or self.read(clear.inputs["Color"]) != nodes.constant(1):
            return node
        self.set_alpha(self.read(node.inputs[0]))
        return nodes.source_node(node.inputs[2])

    def principled(self, node: Any) -> None:
        self.set_inputs(node, BODY)
        for layer in LAYERS:
            if is_used(socket(node, next(iter(layer)))):
                self.set_inputs(node, layer)
        self.set_emission(socket(node, "Emission Color"), node.inputs["Emission Strength"])
        self.set_alpha(self.read(node.inputs["Alpha"]))
        if "glass" in self.parameters:
            self.parameters["glasstintpower"] = 0.5  # so that two faces together pass the base colour
        if "coatweight" in self.parameters:
            self.set_normal_map("coatnormal", "coatnormalscale", nodes.source_node(socket(node, "Coat Normal")))
        if "anisotropic" in self.parameters:
            self.set_tangent(nodes.source_node(node.inputs["Tangent"]))
        for name in IGNORED:
            if is_used(node.inputs.get(name)):
                self.warn(f'"{name}" is not translated')
        if OLD_NAMES:
            self.upgrade_principled()

    def upgrade_principled(self) -> None:
        """Gives the parameters of Blender 3's Principled BSDF the meaning that they have in Blender 4's."""
        if "glass" not in self.parameters:
            self.parameters["ior"] = 1.5  # at which the levels agree
        if "coatweight" in self.parameters:
            self.parameters["coatweight"] /= 4
        for tint in ("speculartint", "sheentint"):
            if tint in self.parameters:  # a share of the base colour
                share = self.parameters[tint]
                self.parameters[tint] = tuple(1 + share * (value - 1) for value in self.parameters["basecolor"])
                if self.maps.pop(tint, None) or (share and "color" in self.maps):
                    self.warn("a tint does not follow an image")

    def set_inputs(self, node: Any, parameter_names: dict[str, str]) -> None:
        for input_name, name in parameter_names.items():
            if found := socket(node, input_name):
                self.set(name, self.read(found) if name in MAPS else self.plain(found), grey=found.type != "RGBA")

    def set(self, name: str, found: nodes.Input, grey: bool = False) -> None:
        self.parameters[name] = found.number if grey else found.color
        if found.texture:
            self.set_map(MAPS[name], found, grey)

    def set_alpha(self, alpha: nodes.Input) -> None:
        if alpha != nodes.constant(1):
            self.set("opacity", alpha.times(nodes.constant(self.parameters.get("opacity", 1))), grey=True)

    def set_emission(self, color: Any, strength: Any) -> None:
        emission = self.read(color).times(self.plain(strength))
        if any(emission.color):
            self.set("emission", emission)

    def set_tangent(self, node: Any) -> None:
        by_uv = node and node.type == "TANGENT" and node.direction_type == "UV_MAP"
        self.parameters["anisotropicuv"] = self.uv_set(node.uv_map if by_uv else "")
        if not by_uv:
            self.warn("its anisotropy follows the UV map, as with a Tangent node set to UV Map")

    def set_normal(self, input_socket: Any) -> None:
        node = nodes.source_node(input_socket)
        if node and node.type == "BUMP":
            height = self.read(node.inputs["Height"])
            scale = self.plain(node.inputs["Strength"]).number * self.plain(node.inputs["Distance"]).number
            self.parameters["bumpheight"] = height.number * (-scale if node.invert else scale)
            self.set_map("bump", height, grey=True)
            self.set_normal(node.inputs["Normal"])
        else:
            self.set_normal_map("normal", "normalstrength", node)

    def set_normal_map(self, stem: str, strength_name: str, node: Any) -> None:
        if node and node.type == "NORMAL_MAP" and node.space == "TANGENT":
            self.parameters[strength_name] = self.plain(node.inputs["Strength"]).number
            self.set_map(stem, self.read(node.inputs["Color"]))
        elif node:
            self.reject(node)

    def set_map(self, stem: str, found: nodes.Input, grey: bool = False) -> None:
        if found.texture:
            self.maps[stem] = (found, grey)

    def join_cutout(self) -> None:
        """With its alpha in the same map, a colour is filtered without that of the clear texels."""
        if "color" not in self.maps or "opacity" not in self.maps:
            return
        color, alpha = self.maps["color"][0], self.maps["opacity"][0]
        if color.texture == alpha.texture and (color.channels, alpha.channels) == (ALL_COLORS, ALPHA):
            self.maps["color"] = self.maps["opacity"] = (replace(color, channels=COLORS_AND_ALPHA), False)
            self.parameters["opacitychannel"] = 3

    def write_map(self, stem: str, found: nodes.Input, grey: bool) -> None:
        texture = found.texture
        if texture.type != "TEX_IMAGE" or texture.projection != "FLAT":
            self.warn(f'node "{texture.name}" is read as a flat Image Texture')
        start, to_image = self.coordinates(texture)
        if start and start.name != "UV":
            self.warn(f'node "{texture.name}" is placed by UV, not by "{start.name}"')
        wrap_mode = WRAP_MODES[getattr(texture, "extension", "REPEAT")]
        self.parameters |= {
            stem + "map": self.images.path(texture, found.channels, grey),
            stem + "sampler": (wrap_mode, wrap_mode, "nearest" if texture.interpolation == "Closest" else ""),
            stem + "uv": self.uv_set(getattr(start.node, "uv_map", "") if start else ""),
            stem + "transform": st_transform(to_image),
        }

    def uv_set(self, layer: str) -> int:
        layers = self.material.uv_layers
        if layer not in layers:
            if len(layers) == len(ST_NAMES):
                self.warn(f'it has more than {len(ST_NAMES)} UV maps, so the first stands in for "{layer}"')
                return 0
            layers.append(layer)
        return layers.index(layer)


class Materials:
    def __init__(self, images: Images, override: Any, warn: Callable[[str], None]) -> None:
        """`override`, unless it is None, stands in for every material."""
        self.images = images
        self.override = override
        self.warn = warn
        self.translated: dict[str, Material] = {}

    def get(self, material: Any) -> Material:
        material = self.override or material
        output = material and nodes.output_node(material)
        if not output:
            name, color = (material.name, material.diffuse_color[:3]) if material else ("Default", DEFAULT_COLOR)
            return Material(name, {"basecolor": color, **MATTE})
        if material.name_full not in self.translated:
            self.translated[material.name_full] = Translator(material.name, self.images, self.warn).translate(output)
        return self.translated[material.name_full]
