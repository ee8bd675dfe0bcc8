"""Builds small scenes, and renders them with Pail and with Cycles."""
import contextlib
import os
import tempfile
import unittest
from pathlib import Path
from typing import Any, Iterator

import bpy
import numpy as np
from pail_render import messages

BLENDER_4 = bpy.app.version >= (4, 0, 0)
# Of radius 1. Its "density" grows along x and its "temperature" along z, and its "color" is its place.
VOXEL_BALL = Path(__file__).with_name("data") / "ball.vdb"

OLD_NAMES = {} if BLENDER_4 else {
    "Specular IOR Level": "Specular", "Transmission Weight": "Transmission", "Coat Weight": "Clearcoat",
    "Coat Roughness": "Clearcoat Roughness", "Coat Normal": "Clearcoat Normal", "Sheen Weight": "Sheen",
    "Emission Color": "Emission"}


def configure(owner: Any, **values: Any) -> Any:
    for name, value in values.items():
        setattr(owner, name, value)
    return owner


def add(kind: str, surface: Any = None, **options: Any) -> Any:
    getattr(bpy.ops.mesh, f"primitive_{kind}_add")(**options)
    if surface:
        bpy.context.object.data.materials.append(surface)
    return bpy.context.object


def add_light(kind: str, location: Any = (1, -2, 4), rotation: Any = (0.4, 0.2, 0), **values: Any) -> Any:
    bpy.ops.object.light_add(type=kind, location=location, rotation=rotation)
    configure(bpy.context.object.data, **values)
    return bpy.context.object


def remove_shadows(light: Any) -> None:
    light.data.use_shadow = False
    if hasattr(light.data.cycles, "cast_shadow"):  # before Blender 4.2
        light.data.cycles.cast_shadow = False


def socket(node: Any, name: str) -> Any:
    """An input of the Principled BSDF by Blender 4's name."""
    return node.inputs[OLD_NAMES.get(name, name)]


def material(**inputs: Any) -> Any:
    """A Principled BSDF, which has no gloss unless told otherwise. Base_Color means Blender 4's "Base Color"."""
    made = configure(bpy.data.materials.new("Material"), use_nodes=True)
    for name, value in {"Specular_IOR_Level": 0, "Emission_Color": (0, 0, 0, 1), "Emission_Strength": 1,
                        **inputs}.items():
        socket(principled(made), name.replace("_", " ")).default_value = value
    return made


def matte(red: float = 0.8, green: float = 0.8, blue: float = 0.8) -> Any:
    made = material()
    feed(surface_socket(made), "BsdfDiffuse").inputs["Color"].default_value = (red, green, blue, 1)
    return made


def glow(red: float = 1, green: float = 1, blue: float = 1) -> Any:
    return material(Base_Color=(0, 0, 0, 1), Emission_Color=(red, green, blue, 1))


def surface_socket(owner: Any) -> Any:
    return owner.node_tree.nodes["Material Output"].inputs["Surface"]


def principled(owner: Any) -> Any:
    return owner.node_tree.nodes["Principled BSDF"]


def feed(target: Any, kind: str, output: int | str = 0, **values: Any) -> Any:
    """Makes a node, and links it to the socket `target`."""
    node = configure(target.id_data.nodes.new("ShaderNode" + kind), **values)
    target.id_data.links.new(node.outputs[output], target)
    return node


class Graph:
    """`graph.Math(1, other, operation="SINE")` adds a node. Capitalised keywords are inputs too. A node stands for
    its first output."""

    def __init__(self, tree: Any) -> None:
        self.tree = tree

    def __getattr__(self, kind: str) -> Any:
        def make(*counted: Any, **named: Any) -> Any:
            old_glossy = kind == "BsdfAnisotropic" and not BLENDER_4 and "Anisotropy" not in named
            node = self.tree.nodes.new("ShaderNodeBsdfGlossy" if old_glossy else
                                       kind if kind.startswith("Node") else "ShaderNode" + kind)
            configure(node, **{name: value for name, value in named.items() if name.islower()})
            for target, value in zip([target for target in node.inputs if target.enabled], counted):
                self.set(target, value)
            for name in (name for name in named if not name.islower()):
                label = name.replace("_", " ")
                self.set(socket(node, label) if kind == "BsdfPrincipled" else node.inputs[label], named[name])
            return node
        return make

    def set(self, target: Any, value: Any) -> None:
        if isinstance(value, (bpy.types.Node, bpy.types.NodeSocket)):
            self.tree.links.new(value.outputs[0] if isinstance(value, bpy.types.Node) else value, target)
        elif value is not None:
            target.default_value = (*value, 1) if target.type == "RGBA" and len(value) == 3 else value


def shaded(owner: Any, build: Any) -> Any:
    """Gives a material, world or light the surface that `build` makes of a Graph."""
    owner.use_nodes = True
    graph = Graph(owner.node_tree)
    graph.set(owner.node_tree.get_output_node("ALL").inputs["Surface"], build(graph))
    return owner


def filled(owner: Any, build: Any) -> Any:
    """Likewise gives a material or world its volume."""
    graph = Graph(owner.node_tree)
    graph.set(owner.node_tree.get_output_node("ALL").inputs["Volume"], build(graph))
    return owner


def medium(build: Any) -> Any:
    """A material with a volume and no surface."""
    made = configure(bpy.data.materials.new("Medium"), use_nodes=True)
    made.node_tree.nodes.clear()
    made.node_tree.nodes.new("ShaderNodeOutputMaterial")
    return filled(made, build)


def add_volume(path: Path = VOXEL_BALL, surface: Any = None, **options: Any) -> Any:
    bpy.ops.object.volume_add(**options)
    bpy.context.object.data.filepath = str(path)
    bpy.context.object.data.materials.append(surface)
    return bpy.context.object


def graph_material(build: Any, name: str = "Material") -> Any:
    return shaded(bpy.data.materials.new(name), build)


def image(rows: np.ndarray, **options: Any) -> Any:
    made = bpy.data.images.new("Image", rows.shape[1], rows.shape[0], alpha=True, **options)
    made.pixels.foreach_set(rows.astype(np.float32).ravel())
    made.pack()
    return made


def slide(owner: Any, path: str, before: Any, after: Any) -> None:
    """Animates a property, so that it is halfway at frame 1."""
    for frame, value in ((0, before), (2, after)):
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)


@contextlib.contextmanager
def quiet() -> Iterator[None]:
    """Blender prints a line for each bucket."""
    saved = os.dup(1)
    with open(os.devnull, "wb") as nothing:
        os.dup2(nothing.fileno(), 1)
    try:
        yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


def load(path: Path) -> np.ndarray:
    """Rows from the bottom."""
    loaded = bpy.data.images.load(str(path))
    return np.array(loaded.pixels[:]).reshape(loaded.size[1], loaded.size[0], 4)


class Studio(unittest.TestCase):
    """Each test starts with a camera that looks at the origin, a black world, and nothing else."""

    def setUp(self) -> None:
        bpy.ops.wm.read_homefile(use_empty=True)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.scene = bpy.context.scene
        bpy.ops.object.camera_add(location=(0, -7, 4), rotation=(1.08, 0, 0))
        self.camera = self.scene.camera = bpy.context.object
        configure(self.scene.render, resolution_x=96, resolution_y=64, filepath=str(self.folder / "render.exr"))
        self.scene.render.image_settings.file_format = "OPEN_EXR"
        configure(self.scene.cycles, samples=48, use_denoising=False, use_adaptive_sampling=False, max_bounces=0)
        self.scene.pail.samples = 32
        self.warnings = messages.latest
        self.warnings.clear()

    def render(self, engine: str = "PAIL") -> np.ndarray:
        self.scene.render.engine = engine
        with quiet():
            bpy.ops.render.render(write_still=True)
        return load(self.folder / "render.exr")

    def render_both(self) -> tuple[np.ndarray, np.ndarray]:
        ours, theirs = self.render(), self.render("CYCLES")
        if "PAIL_TEST_PICTURES" in os.environ:
            pair = image(np.hstack([ours, theirs]), float_buffer=True)
            self.scene.render.image_settings.file_format = "PNG"
            pair.save_render(f"{os.environ['PAIL_TEST_PICTURES']}/{self.id()}.png")
            self.scene.render.image_settings.file_format = "OPEN_EXR"
        return ours, theirs

    def assert_like_cycles(self, brightness: float = 0.02, difference: float = 0.05) -> np.ndarray:
        """Limits the gap between each channel's totals, and the mean gap between pixels, relative to Cycles."""
        ours, theirs = self.render_both()
        self.assertEqual(self.warnings, [])
        self.assertGreater(theirs[..., :3].mean(), 0.005)
        np.testing.assert_allclose(ours.mean(axis=(0, 1)), theirs.mean(axis=(0, 1)), rtol=brightness, atol=1e-4)
        self.assertLess(np.abs(ours - theirs)[..., :3].mean() / theirs[..., :3].mean(), difference)
        return ours


class Gallery(Studio):
    """Compares many materials with Cycles in one picture, each on an object in its own square."""

    COLUMNS, SIDE = 6, 20

    def exhibit(self, builds: dict[str, Any], make: Any = None) -> None:
        """`make` adds an object within 1 of the origin. By default it is a ball, turned and squashed."""
        self.names = list(builds)
        rows = -(-len(builds) // self.COLUMNS)
        configure(self.scene.render, resolution_x=self.COLUMNS * self.SIDE, resolution_y=rows * self.SIDE)
        configure(self.camera, location=(self.COLUMNS - 1, -9, rows - 1), rotation_euler=(np.pi / 2, 0, 0))
        configure(self.camera.data, type="ORTHO", ortho_scale=2 * self.COLUMNS, sensor_fit="HORIZONTAL")
        for index, (name, build) in enumerate(builds.items()):
            made = (make or self.ball)()
            made.data.materials.append(graph_material(build, name))
            configure(made, name=name, location=(2 * (index % self.COLUMNS), 0, 2 * (index // self.COLUMNS)))

    def ball(self) -> Any:
        made = configure(add("uv_sphere", radius=2, rotation=(0.4, 0.3, 0.8)), scale=(0.48, 0.4, 0.45))
        made.data.polygons.foreach_set("use_smooth", [True] * len(made.data.polygons))
        return made

    def assert_each_like_cycles(self, brightness: float = 0.03, difference: float = 0.06) -> None:
        """As assert_like_cycles(), for each square, over blocks of 2 by 2 pixels."""
        pictures = self.render_both()
        self.assertEqual(self.warnings, [])
        for index, name in enumerate(self.names):
            top, left = (self.SIDE * part for part in divmod(index, self.COLUMNS))
            ours, theirs = (picture[top:top + self.SIDE, left:left + self.SIDE, :3]
                            .reshape(self.SIDE // 2, 2, self.SIDE // 2, 2, 3).mean((1, 3)) for picture in pictures)
            with self.subTest(name):
                size = np.abs(theirs).mean()
                self.assertGreater(size, 0.002)
                self.assertLess(np.abs((ours - theirs).mean((0, 1))).max() / theirs.mean((0, 1)).max(), brightness)
                self.assertLess(np.abs(ours - theirs).mean() / size, difference)
