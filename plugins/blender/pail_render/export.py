"""Translates a scene to plain values, and writes the first such snapshot as a RIB file with its images beside it."""
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO, Callable, Iterable, Iterator

from . import camera, lights, linking, passes, rib, transport, view, world
from .changes import Changes
from .files import Files
from .lights import Light
from .materials import Material, Materials
from .motion import Motion, identify
from .objects import Object, Objects
from .settings import PailError
from .shader_outputs import ShaderOutputs
from .shapes import Shape, Shapes, Store, archive_path

UNTRANSLATED_SETTINGS = {"use_freestyle": "Freestyle", "use_multiview": "Stereoscopy"}


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """An error in the middle of a write, as on a full disk, names no file by itself."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or str(folder)
        raise


@dataclass(frozen=True)
class Snapshot:
    """The requests of the options and of the camera set everything, so that they can replace any others."""

    options: bytes = b""
    camera: bytes = b""
    lights: dict[str, Light] = field(default_factory=dict)  # by their handles, with the world's
    links: linking.Links = field(default_factory=linking.Links)
    objects: dict[str, Object] = field(default_factory=dict)
    materials: dict[str, Material] = field(default_factory=dict)

    def shapes(self) -> dict[str, Shape]:
        return {handle: shape for each in self.objects.values() for handle, shape in each.shapes.items()}

    def write(self, out: rib.Writer) -> None:
        """The shapes that it instances must have been defined already."""
        out.file.write(self.options + self.camera)
        with out.block("World"):
            for handle, light in self.lights.items():
                light.write(out, handle)
            out.request("ShadingInterpolation", "smooth")
            for each in self.objects.values():
                each.write(out, self.links.unlit_by(each.owners), self.links.groups(each.owners))


class Export:
    def __init__(self, folder: Path, report: Callable[[str], None], picture: str = "",
                 frame: int | None = None) -> None:
        """`report` hears once of each thing that cannot be translated. With a `picture`, the scene is to be rendered
        to that file, and not for Blender. With a `frame`, it is that frame of a longer RIB file."""
        self.picture = picture
        self.frame = frame
        self.folder = folder
        self.path = folder / "scene.rib"
        self.report = report
        self.reported: set[str] = set()
        self.files = Files(folder, self.warn)
        self.materials = Materials(self.files, self.warn)
        self.motion = Motion()
        self.view = view.ViewTransform(folder)
        self.snapshot = Snapshot()  # the latest
        self.inline: set[str] = set()  # the handles of the shapes that the file holds

        self.objects: Objects | None = None
        self.lamps: dict[str, Light] = {}
        self.instanced_lamps: set[str] = set()  # the names of their objects
        self.links = linking.Links()
        self.sky: dict[str, Light] = {}
        self.sky_follows_camera = False
        self.sky_options = b""

    def warn(self, message: str) -> None:
        if message not in self.reported:
            self.reported.add(message)
            self.report(message)

    def write(self, depsgraph: Any, check: Callable[[], None] = lambda: None) -> None:
        """`check` is called between objects, and may raise."""
        with writing_in(self.folder), self.path.open("wb") as file:
            if not self.is_for_blender(depsgraph):
                self.view.follow(depsgraph.scene.original)
            out = rib.Writer(file)
            if self.frame is not None:
                out.request("FrameBegin", self.frame)
            self.inline = set()
            self.translate(depsgraph, Changes.of_everything(), lambda *made: self.define(out, *made), check).write(out)
            if self.frame is not None:
                out.request("FrameEnd")

    def follow(self, depsgraph: Any, changes: Changes, check: Callable[[], None] = lambda: None) -> Snapshot:
        """Translates the changed scene, after write(). The primitives of new shapes go to archives."""
        with writing_in(self.folder):
            return self.translate(depsgraph, changes, self.archive, check)

    def define(self, out: rib.Writer, shape: Shape, primitives: dict[str, BinaryIO]) -> None:
        if shape.handle not in self.inline:
            self.inline.add(shape.handle)
            shape.define(out, lambda name: rib.copy(primitives[name], out.file))

    def archive(self, shape: Shape, primitives: dict[str, BinaryIO]) -> None:
        for name, data in primitives.items():
            path = archive_path(self.folder, name)
            if shape.handle not in self.inline and not path.exists():
                with path.with_suffix(".new").open("wb") as file:
                    rib.copy(data, file)
                path.with_suffix(".new").replace(path)

    # ---- Translating

    def translate(self, depsgraph: Any, changes: Changes, store: Store, check: Callable[[], None]) -> Snapshot:
        viewpoint = rib.text(lambda out: self.write_camera(out, depsgraph))
        for image in changes.images:
            self.files.images.forget(image)
        self.follow_lamps(depsgraph, changes)
        if changes.world or (self.sky_follows_camera and viewpoint != self.snapshot.camera):
            self.translate_sky(depsgraph, viewpoint)
        if changes.layout or not self.objects:
            self.objects = self.collect_objects(depsgraph, changes, store, check)
        options = rib.text(lambda out: self.write_options(out, depsgraph)) + self.sky_options
        self.snapshot = Snapshot(options, viewpoint, self.lamps | self.sky, self.links, self.objects.by_name,
                                 self.objects.shapes.used)
        return self.snapshot

    def collect_objects(self, depsgraph: Any, changes: Changes, store: Store, check: Callable[[], None]) -> Objects:
        self.materials.follow(depsgraph, changes, self.shader_outputs(depsgraph))
        shapes = Shapes(depsgraph, self.materials, self.motion, store, self.warn)
        if self.objects:
            shapes.continue_from(self.objects.shapes, changes)
        objects = Objects(depsgraph, shapes, self.warn, self.is_for_blender(depsgraph), bool(self.picture))
        for instance in self.instances(depsgraph):
            check()
            objects.add(instance)
        if objects.has_catcher and objects.has_holdout:
            self.warn("Holdouts catch shadows as the shadow catchers do")
        return objects

    def follow_lamps(self, depsgraph: Any, changes: Changes) -> None:
        """A drag of lights must not cost a walk through all the instances."""
        if not changes.layout and all(name in self.lamps and name not in self.instanced_lamps and lights.shines(lamp)
                                      for name, lamp in changes.lights.items()):
            self.links = self.links.copy()
            for name, lamp in changes.lights.items():
                self.add_lamp(name, SimpleNamespace(object=lamp, matrix_world=lamp.matrix_world, is_instance=False))
            return
        known = {} if changes.everything or changes.images else self.lamps
        self.lamps, self.instanced_lamps, self.links = {}, set(), linking.Links()
        for instance in self.instances(depsgraph):
            if lights.shines(instance.object):
                handle = "/".join(identify(instance))
                if instance.is_instance:
                    self.instanced_lamps.add(instance.object.name_full)
                self.add_lamp(handle, instance, None if instance.is_instance or handle in changes.lights else
                              known.get(handle))

    def add_lamp(self, handle: str, instance: Any, known: Light | None = None) -> None:
        light = known or lights.translate(instance, self.files, self.warn)
        self.lamps[handle] = light.shadowed_by(linking.shadow_subset(instance.object))
        self.links.add(handle, instance.object)
        linking.report_untranslated(instance.object, self.warn)

    def translate_sky(self, depsgraph: Any, viewpoint: bytes) -> None:
        def camera_requests() -> bytes:
            self.sky_follows_camera = True
            return viewpoint

        sky, self.sky_follows_camera = world.Sky(depsgraph, self.files, self.warn), False
        self.sky = sky.lights(camera_requests)
        imager = (rib.request("Imager", "null") if depsgraph.scene.render.film_transparent
                  else rib.text(sky.write_imager))
        self.sky_options = imager + rib.text(sky.write_medium)

    @property
    def has_catcher(self) -> bool:
        return bool(self.objects and self.objects.has_catcher)

    # ---- What the viewport and the farm do otherwise

    def is_for_blender(self, depsgraph: Any) -> bool:
        return depsgraph.mode == "RENDER" and not self.picture

    def has_passes(self, depsgraph: Any) -> bool:
        return self.is_for_blender(depsgraph)

    def shader_outputs(self, depsgraph: Any) -> ShaderOutputs:
        if not self.has_passes(depsgraph):
            return ShaderOutputs()
        return ShaderOutputs.of(depsgraph, transport.choose_hider, bool(self.motion.neighbours))

    def instances(self, depsgraph: Any) -> Iterable[Any]:
        return depsgraph.object_instances

    def write_display(self, out: rib.Writer, depsgraph: Any) -> None:
        wanted = passes.listed(depsgraph.scene, depsgraph.view_layer, self.warn) if self.has_passes(depsgraph) else []
        out.request("Display", self.picture or "blender.tif", "file", passes.mode(wanted, self.has_catcher),
                    parameters=self.view.parameters)

    def write_options(self, out: rib.Writer, depsgraph: Any) -> None:
        scene = depsgraph.scene
        for flag, name in UNTRANSLATED_SETTINGS.items():
            if getattr(scene.render, flag):
                self.warn(f"{name} is not translated")
        self.write_display(out, depsgraph)
        camera.write_format(out, camera.region(scene.render), scene.render.pixel_aspect_x / scene.render.pixel_aspect_y)
        transport.write_quality(out, scene, "RAYTRACE" if self.has_catcher else transport.choose_hider(depsgraph),
                                for_viewport=False, warn=self.warn)
        out.request("Shutter", 0, int(bool(self.motion.poses)))

    def write_camera(self, out: rib.Writer, depsgraph: Any) -> None:
        scene = depsgraph.scene
        if not scene.camera or scene.camera.type != "CAMERA":
            raise PailError("The scene has no camera")
        viewer = scene.camera.evaluated_get(depsgraph)
        camera.write_lens(out, viewer, scene.render, self.warn)
        out.transform(self.motion.of_camera(viewer))
