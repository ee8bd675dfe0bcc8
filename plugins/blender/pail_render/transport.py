"""The integrator, which follows the scene's Cycles settings, and the hider that suits the scene."""
from typing import Any, Callable

import bpy

from . import camera, film, hair, materials, rib

# Settings of Cycles, the integrator's parameters for them, and their values where Cycles is not enabled.
LIGHT_PATHS = {
    "max_bounces": ("int bounces", 12),
    "diffuse_bounces": ("int diffusebounces", 4),
    "glossy_bounces": ("int glossybounces", 4),
    "transmission_bounces": ("int transmissionbounces", 12),
    "volume_bounces": ("int volumebounces", 0),
    "sample_clamp_direct": ("float clampdirect", 0),
    "sample_clamp_indirect": ("float clampindirect", 10),
    "blur_glossy": ("float blurglossy", 1),
}
MOST_BOUNCES = 128


def adaptive_sampling(cycles: Any) -> dict[str, float]:
    """Without Cycles, Pail's own defaults hold."""
    if not cycles:
        return {}
    return {"float noisethreshold": cycles.adaptive_threshold if cycles.use_adaptive_sampling else 0,
            "int minsamples": cycles.adaptive_min_samples}


def write_integrator(out: rib.Writer, scene: Any, samples: int, warn: Callable[[str], None]) -> None:
    cycles = getattr(scene, "cycles", None)
    parameters = {name: getattr(cycles, setting, default) for setting, (name, default) in LIGHT_PATHS.items()}
    if parameters["int bounces"] > MOST_BOUNCES:
        warn(f"Paths end after {MOST_BOUNCES} bounces")
    # In Cycles the total bounds every kind, passing through glass too.
    total = min(parameters["int bounces"], MOST_BOUNCES)
    parameters |= {name: min(count, total) for name, count in parameters.items() if name.endswith("bounces")}
    out.request("Integrator", "path", "blender",
                parameters={"int samples": samples, "int seed": scene.pail.seed,
                            "int unbiased": int(scene.pail.unbiased), **parameters, **adaptive_sampling(cycles)})
    if cycles and not (cycles.caustics_reflective and cycles.caustics_refractive):
        warn("Caustics cannot be turned off")


def has_hair(depsgraph: Any) -> bool:
    return any(source.type == "CURVES" or hair.particle_modifiers(source, depsgraph.mode == "RENDER")
               for source in depsgraph.objects)


def has_more_faces_than(depsgraph: Any, limit: int) -> bool:
    count = 0
    for instance in depsgraph.object_instances:
        count += len(instance.object.data.polygons) if instance.object.type == "MESH" else 0
        if count > limit:
            return True
    return False


def choose_hider(depsgraph: Any) -> str:
    """REYES shares a pixel's shading among its samples. That pays for blur, which needs many samples, and it
    displaces as finely as the pixels. It does not pay for hair, or faces smaller than pixels, since each is shaded."""
    scene = depsgraph.scene
    layer = getattr(depsgraph.view_layer, "cycles", None)
    if scene.pail.unbiased or getattr(layer, "use_pass_shadow_catcher", False):
        return "RAYTRACE"
    if scene.pail.hider != "AUTO":
        return scene.pail.hider
    area = camera.region(scene.render)
    shares_shading = (scene.render.use_motion_blur or scene.camera.data.dof.use_dof) and not has_hair(depsgraph)
    displaces = any(isinstance(used, bpy.types.Material) and materials.moves_points(used) for used in depsgraph.ids)
    if not (shares_shading or displaces) or has_more_faces_than(depsgraph, area.full_width * area.full_height):
        return "RAYTRACE"
    return "REYES"


def write_quality(out: rib.Writer, scene: Any, hider: str, for_viewport: bool, warn: Callable[[str], None]) -> None:
    settings = scene.pail
    write_integrator(out, scene, settings.viewport_samples if for_viewport else settings.samples, warn)
    denoises = settings.viewport_denoise if for_viewport else settings.denoise
    out.request("Option", "render", parameters={"int denoise": int(denoises)})
    out.request("Hider", "raytrace" if hider == "RAYTRACE" else "hidden")
    out.request("PixelSamples", settings.pixel_samples, settings.pixel_samples)
    film.write(out, scene)
