"""The view layer's passes, as Blender's compositor knows them, made from Pail's outputs."""
import json
import re
from dataclasses import dataclass
from functools import partial
from typing import Any, Callable

import numpy as np

from . import camera, shader_outputs
from .graph.compiler import aov_paths
from .renderer import Bucket, Renderer
from .shapes import digest

FAR = 1e10  # Blender's depth where nothing is seen
CRYPTOMATTE_LEVELS = 6
MOST_LIGHT_GROUPS = 16
MOST_CHANNELS = 128
# Of the outputs that are not three channels wide.
WIDTHS = {"rgba": 4, "z": 1, "samplecount": 1, "shadowcatcher": 6,
          **{f"crypto{kind}": 2 * CRYPTOMATTE_LEVELS for kind in ("object", "material", "asset")}}
# A denoiser, a shadow catcher or a medium may add these to any frame.
RESERVED = ("rgba", "z", "albedo", "normal", "noisy", "shadowcatcher", "light_default", "backdroptint")
MIST_POWERS = {"LINEAR": 1, "QUADRATIC": 2, "INVERSE_QUADRATIC": 0.5}


class Pixels:
    """One bucket of a renderer's picture, with rows from the top."""

    def __init__(self, renderer: Renderer, bucket: Bucket, depsgraph: Any, remembered: dict[str, Any]) -> None:
        """`remembered` lasts for the picture."""
        self.rows = renderer.picture[bucket.y:bucket.y + bucket.height, bucket.x:bucket.x + bucket.width]
        self.outputs = [name.partition(".")[0] for name in renderer.channels]
        self.headers = renderer.headers
        self.bucket = bucket
        self.depsgraph = depsgraph
        self.remembered = remembered

    def __getitem__(self, output: str) -> np.ndarray:
        first = self.outputs.index(output)
        return self.rows[..., first:first + self.outputs.count(output)]

    def light(self) -> Any:
        """The sum of all light but the background's."""
        return sum(self[name] for name in dict.fromkeys(self.outputs) if name.startswith("light_"))


@dataclass(frozen=True)
class Pass:
    name: str
    channels: str
    outputs: tuple[str, ...]
    make: Callable[[Pixels], np.ndarray]

    @property
    def socket(self) -> str:
        return "VALUE" if len(self.channels) == 1 else "COLOR" if "rgb" in self.channels.lower() else "VECTOR"


def plain(name: str, channels: str, output: str, layer: str = "") -> Pass:
    """`layer` is for an output that has several."""
    return Pass(name, channels, (output,), lambda pixels: pixels[layer or output])


def shaded(name: str, channels: str, *variables: str) -> Pass:
    """A pass made of the first channels of the shaders' output variables."""
    return Pass(name, channels, tuple(f"color {variable}" for variable in variables),
                lambda pixels: np.dstack([pixels[variable] for variable in variables])[..., :len(channels)])


def is_enabled(layer: Any, setting: str) -> bool:
    return getattr(layer, setting, False) or getattr(getattr(layer, "cycles", None), setting, False)


def with_shadows(pixels: Pixels, is_transparent: bool) -> np.ndarray:
    """The picture, with the caught shadows in its alpha or else on its background."""
    colour = pixels.rows[..., :4].copy()
    if "shadowcatcher" in pixels.outputs:
        shadow = 1 - pixels["shadowcatcher"].mean(axis=2, keepdims=True).clip(0, 1)
        if is_transparent:
            colour[..., 3:] += shadow * (1 - colour[..., 3:])
        else:
            colour[..., :3] -= shadow * (colour[..., :3] - pixels.light()).clip(0)
    return colour


def depth(pixels: Pixels) -> np.ndarray:
    return np.minimum(pixels["z"], FAR)


def mist(pixels: Pixels) -> np.ndarray:
    """Computed from filtered positions and their coverage, so that its edges match those of the picture."""
    scene = pixels.depsgraph.scene_eval
    coverage = sum(pixels[f"CryptoObject{number:02}"][..., 1::2].sum(axis=2, keepdims=True)
                   for number in range(CRYPTOMATTE_LEVELS // 2))
    to_camera = camera.world_to_camera(scene.camera)
    places = pixels["position"] / np.maximum(coverage, 1e-6) @ to_camera[:3, :3] + to_camera[3, :3]
    distance = places[..., 2:] if scene.camera.data.type == "ORTHO" else np.linalg.norm(places, axis=2, keepdims=True)
    if not scene.world:
        return np.zeros_like(distance)
    settings = scene.world.mist_settings
    thickness = ((distance - settings.start) / max(settings.depth, 1e-6)).clip(0, 1) ** MIST_POWERS[settings.falloff]
    return 1 - np.minimum(coverage, 1) * (1 - thickness)


def vector(pixels: Pixels) -> np.ndarray:
    """The way to the frame before, and the way from the one after."""
    before, after = pixels["pass_previous"], pixels["pass_next"]
    return np.dstack([before[..., :2], -after[..., :2]]) / np.maximum(before[..., 2:], 1e-6)


def background(pixels: Pixels) -> np.ndarray:
    return (pixels["noisy"] - pixels.light()).clip(0)


def diffuse_colour(pixels: Pixels) -> np.ndarray:
    """Never 0 where diffuse light shows, so that colour times light is always that light."""
    lit = sum(pixels[name] for name in ("directdiffuse", "indirectdiffuse")) > 0
    return np.where(lit, np.maximum(pixels["albedo"], 1e-4), pixels["albedo"])


def diffuse_light(output: str, pixels: Pixels) -> np.ndarray:
    return pixels[output] / np.maximum(pixels["albedo"], 1e-4)


def manifest(pixels: Pixels, layer: str) -> str:
    key = next(name for name, value in pixels.headers.items() if name.endswith("/name") and value == layer)
    return pixels.headers[key.removesuffix("name") + "manifest"]


def index(layer: str, kind: str, pixels: Pixels) -> np.ndarray:
    """The pass index of the object or material that covers most of each pixel."""
    if layer not in pixels.remembered:
        numbers = {name: each.pass_index for each in pixels.depsgraph.ids if each.rna_type.identifier == kind
                   for name in (each.name, each.name_full)}
        pixels.remembered[layer] = {int(bits, 16): numbers.get(name, 0)
                                    for name, bits in json.loads(manifest(pixels, layer)).items()}
    first = pixels[layer + "00"]
    ids, places = np.unique(first[..., 0].copy().view(np.uint32), return_inverse=True)
    found = np.array([pixels.remembered[layer].get(each, 0) for each in ids.tolist()], np.float32)
    return found[places].reshape(*first.shape[:2], 1) * (first[..., 1:2] > 0.25)


def data_passes() -> dict[str, list[Pass]]:
    return {
        "use_pass_z": [Pass("Depth", "Z", ("z",), depth)],
        "use_pass_mist": [Pass("Mist", "Z", ("position", "cryptoobject"), mist)],
        "use_pass_position": [plain("Position", "XYZ", "position")],
        "use_pass_normal": [plain("Normal", "XYZ", "normal")],
        "use_pass_uv": [shaded("UV", "UVA", "pass_uv")],
        "use_pass_vector": [Pass("Vector", "XYZW", ("color pass_previous", "color pass_next"), vector)],
        "use_pass_object_index": [Pass("IndexOB", "X", ("cryptoobject",), partial(index, "CryptoObject", "Object"))],
        "use_pass_material_index": [
            Pass("IndexMA", "X", ("cryptomaterial",), partial(index, "CryptoMaterial", "Material"))],
        "denoising_store_passes": [plain("Denoising Normal", "XYZ", "normal"),
                                   plain("Denoising Albedo", "RGB", "albedo"),
                                   Pass("Denoising Depth", "Z", ("z",), depth)],
        "pass_debug_sample_count": [Pass("Debug Sample Count", "X", ("samplecount",),
                                         lambda pixels: pixels["samplecount"] / pixels.depsgraph.scene.pail.samples)],
    }


def light_passes() -> dict[str, list[Pass]]:
    """Pail's light has its surface's colour in it, and only the diffuse one can be taken out."""
    found = {
        "use_pass_emit": [plain("Emit", "RGB", "emission")],
        "use_pass_environment": [Pass("Env", "RGB", ("noisy", "light_default"), background)],
        "use_pass_ambient_occlusion": [shaded("AO", "RGB", "pass_occlusion")],
        "use_pass_shadow_catcher": [plain("Shadow Catcher", "RGB", "shadowcatcher")],
        "use_pass_diffuse_color": [Pass("DiffCol", "RGB", ("albedo", "directdiffuse", "indirectdiffuse"),
                                        diffuse_colour)],
    }
    for way, suffix in (("direct", "Dir"), ("indirect", "Ind")):
        found[f"use_pass_diffuse_{way}"] = [Pass("Diff" + suffix, "RGB", ("albedo", way + "diffuse"),
                                                 partial(diffuse_light, way + "diffuse"))]
        found[f"use_pass_glossy_{way}"] = [plain("Gloss" + suffix, "RGB", way + "glossy")]
        found[f"use_pass_transmission_{way}"] = [plain("Trans" + suffix, "RGB", way + "transmission")]
        found[f"use_pass_volume_{way}"] = [plain("Volume" + suffix, "RGB", way + "volume")]
    for lobe, name in (("glossy", "GlossCol"), ("transmission", "TransCol")):
        found[f"use_pass_{lobe}_color"] = [Pass(name, "RGB", (), lambda pixels: np.ones_like(pixels.rows[..., :3]))]
    return found


def cryptomatte_layers(layer: Any) -> list[str]:
    return [f"Crypto{kind}" for kind in ("Object", "Material", "Asset")
            if is_enabled(layer, f"use_pass_cryptomatte_{kind.lower()}")]


def cryptomatte_passes(layer: Any, warn: Callable[[str], None]) -> list[Pass]:
    kinds, levels = cryptomatte_layers(layer), layer.pass_cryptomatte_depth
    if kinds and levels > CRYPTOMATTE_LEVELS:
        warn(f"Cryptomatte has only {CRYPTOMATTE_LEVELS} levels")
    return [plain(f"{kind}{number:02}", "rgba", kind.lower(), f"{kind}{number:02}")
            for kind in kinds for number in range((min(levels, CRYPTOMATTE_LEVELS) + 1) // 2)]


def cryptomatte_metadata(pixels: Pixels) -> dict[str, str]:
    """The metadata by which the compositor finds the Cryptomatte passes, and the names in them."""
    layer, fields = pixels.depsgraph.view_layer, dict[str, str]()
    for kind in cryptomatte_layers(layer):
        name = f"{layer.name}.{kind}"
        values = {"name": name, "hash": "MurmurHash3_32", "conversion": "uint32_to_float32",
                  "manifest": manifest(pixels, kind)}
        fields |= {f"cryptomatte/{digest(name.encode())[:7]}/{field}": value for field, value in values.items()}
    return fields


def light_group_passes(scene: Any, layer: Any, warn: Callable[[str], None]) -> list[Pass]:
    def with_background(output: str, pixels: Pixels) -> np.ndarray:
        return pixels[output] + background(pixels)

    found: list[Pass] = []
    for group in layer.lightgroups:
        name, output = f"Combined_{group.name}", f"light_{group.name}"
        if len(found) == MOST_LIGHT_GROUPS:
            warn(f'The light group "{group.name}" is past the limit of {MOST_LIGHT_GROUPS}, and has no pass')
        elif group.name == "default" or not re.fullmatch(r"[\w-]+", group.name):
            warn(f'The light group "{group.name}" has no pass: name it with letters, digits, "_" and "-", '
                 'and not "default"')
        elif scene.world and scene.world.lightgroup == group.name:
            found.append(Pass(name, "RGB", (output, "noisy", "light_default"), partial(with_background, output)))
        else:
            found.append(plain(name, "RGB", output))
    return found


def aov_passes(layer: Any) -> list[Pass]:
    return [shaded(aov.name, "RGBA", variable, variable + "_alpha") if aov.type == "COLOR" else
            shaded(aov.name, "X", variable) for variable, aov in shader_outputs.aovs(layer).items()]


def fitting(passes: list[Pass], warn: Callable[[str], None]) -> list[Pass]:
    """The passes that fit within a frame's limit on channels."""
    kept, outputs = [], set(RESERVED)
    for each in passes:
        if sum(WIDTHS.get(output, 3) for output in outputs.union(each.outputs)) > MOST_CHANNELS:
            warn(f'The pass "{each.name}" is past the limit of {MOST_CHANNELS} channels, and is not rendered')
        else:
            kept.append(each)
            outputs.update(each.outputs)
    return kept


def report_missing(scene: Any, layer: Any, warn: Callable[[str], None]) -> None:
    if is_enabled(layer, "use_pass_shadow"):
        warn('The pass "Shadow" is not rendered')
    if layer.use_pass_vector and scene.render.use_motion_blur:
        warn('The pass "Vector" is black, since there is motion blur')
    for name in aov_paths(scene.world.node_tree) if scene.world and scene.world.node_tree else ():
        if name in layer.aovs:
            warn(f'The pass "{name}" leaves out what the world writes to it')
    for lobe in ("Glossy", "Transmission"):
        if is_enabled(layer, f"use_pass_{lobe.lower()}_color"):
            warn(f'The pass "{lobe} Color" is white, since the colour is in the passes of its light')
    if layer.use_pass_environment and scene.render.film_transparent:
        warn('The pass "Environment" is black, since the film is transparent')


def listed(scene: Any, layer: Any, warn: Callable[[str], None] = lambda message: None) -> list[Pass]:
    """The view layer's passes that Pail renders, with Combined first. `warn` is told of the others."""
    def combined(pixels: Pixels) -> np.ndarray:
        has_own_pass = is_enabled(layer, "use_pass_shadow_catcher")
        return pixels.rows[..., :4] if has_own_pass else with_shadows(pixels, scene.render.film_transparent)

    report_missing(scene, layer, warn)
    found = [Pass("Combined", "RGBA", (), combined)]
    found += [each for setting, some in (data_passes() | light_passes()).items() if is_enabled(layer, setting)
              for each in some]
    if scene.pail.denoise or is_enabled(layer, "denoising_store_passes"):
        found.append(Pass("Noisy Image", "RGBA", ("noisy",), lambda pixels: np.dstack([pixels["noisy"], pixels["a"]])))
    found += cryptomatte_passes(layer, warn) + light_group_passes(scene, layer, warn) + aov_passes(layer)
    return fitting(found, warn)


def mode(wanted: list[Pass], has_catcher: bool = False) -> str:
    """The mode of a Display request that has the outputs of these passes."""
    outputs = ["rgba", *(output for each in wanted for output in each.outputs)]
    return ",".join(dict.fromkeys(outputs + (["shadowcatcher", "light_default"] if has_catcher else [])))
