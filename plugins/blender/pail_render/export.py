"""Writes a whole scene as one RIB file, with its images beside it."""
import io
from pathlib import Path
from typing import Any, Callable

from . import camera, lights, linking, rib, transport, view, world
from .files import Files
from .materials import Materials
from .motion import Motion, identify
from .objects import Objects
from .settings import PailError

UNTRANSLATED_SETTINGS = {"use_freestyle": "Freestyle", "use_multiview": "Stereoscopy"}


class Export:
    def __init__(self, folder: Path, report: Callable[[str], None], picture: str = "",
                 frame: int | None = None) -> None:
        """`report` hears once of each thing that cannot be translated. With a `picture`, the scene is to be rendered
        to that file, and not for Blender. With a `frame`, it is that frame of a longer RIB file."""
        self.picture = picture
        self.frame = frame
        self.path = folder / "scene.rib"
        self.report = report
        self.reported: set[str] = set()
        self.files = Files(folder, self.warn)
        self.links = linking.Links()
        self.motion = Motion()

    def warn(self, message: str) -> None:
        if message not in self.reported:
            self.reported.add(message)
            self.report(message)

    def is_for_blender(self, depsgraph: Any) -> bool:
        return depsgraph.mode == "RENDER" and not self.picture

    def lights(self, depsgraph: Any) -> dict[str, lights.Light]:
        """By their handles, with the world's."""
        found = {}
        for instance in depsgraph.object_instances:
            if lights.shines(instance.object):
                handle = "/".join(identify(instance))
                found[handle] = lights.translate(instance, self.files, self.warn)
                self.links.add(handle, instance.object)
                linking.report_untranslated(instance.object, self.warn)

        def camera_requests() -> bytes:
            text = io.BytesIO()
            self.write_camera(rib.Writer(text), depsgraph)
            return text.getvalue()

        return found | world.Sky(depsgraph, self.files, self.warn).lights(camera_requests)

    def write(self, depsgraph: Any, check: Callable[[], None] = lambda: None) -> None:
        """`check` is called between objects, and may raise."""
        scene = depsgraph.scene
        if not scene.camera or scene.camera.type != "CAMERA":
            raise PailError("The scene has no camera")
        for flag, name in UNTRANSLATED_SETTINGS.items():
            if getattr(scene.render, flag):
                self.warn(f"{name} is not translated")
        with self.path.open("wb") as file:
            out = rib.Writer(file)
            if self.frame is not None:
                out.request("FrameBegin", self.frame)
            self.write_options(out, depsgraph)
            if not scene.render.film_transparent:
                world.Sky(depsgraph, self.files, self.warn).write_imager(out)
            with out.block("World"):
                for handle, light in self.lights(depsgraph).items():
                    light.write(out, handle)
                out.request("ShadingRate", scene.pail.shading_rate)
                out.request("ShadingInterpolation", "smooth")
                materials = Materials(depsgraph, self.files, self.warn)
                objects = Objects(out, depsgraph, materials, self.links, self.motion, self.warn)
                for instance in depsgraph.object_instances:
                    check()
                    objects.write(instance)
            if self.frame is not None:
                out.request("FrameEnd")

    def write_options(self, out: rib.Writer, depsgraph: Any) -> None:
        scene, render = depsgraph.scene, depsgraph.scene.render
        shown = {} if self.is_for_blender(depsgraph) else view.parameters(scene, self.path.parent)
        out.request("Display", self.picture or "blender.tif", "file", "rgba", parameters=shown)
        camera.write_format(out, render)
        if self.is_for_blender(depsgraph):
            out.request("Quantize", "rgba", 0, 0, 0, 0)
        transport.write_integrator(out, scene, self.warn)
        transport.write_hider(out, depsgraph)
        width = max(2 * render.filter_size, 1)  # Cycles doubles the width of this filter
        out.request("PixelFilter", "blackman-harris", width, width)
        if self.motion.poses:
            out.request("Shutter", 0, 1)
        self.write_camera(out, depsgraph)

    def write_camera(self, out: rib.Writer, depsgraph: Any) -> None:
        viewer = depsgraph.scene.camera.evaluated_get(depsgraph)
        camera.write_lens(out, viewer, depsgraph.scene.render, self.warn)
        out.transform(self.motion.of_camera(viewer))
