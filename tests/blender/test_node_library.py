"""Each texture, colour, converter and vector node gives what it gives in Cycles.

A chart has a tile for each node and mode. A tile is a square of faces, one to a pixel, which each carry their own
inputs and emit the node's output. So no filter or sampler comes between the two engines' numbers."""
import itertools
import math
import unittest.mock

import bpy
import numpy as np
from pail_render import images
from studio import Graph, Studio, add, configure, feed, image, material, matte, surface_socket

SIDE = 8
CELLS = SIDE * SIDE
LIMIT = 8  # outputs are clamped to this size, and shifted by it so that they can be emitted


def face_inputs():
    """By the names that stand for them in a tile's recipe."""
    random = np.random.default_rng(1)
    row, column = np.divmod(np.arange(CELLS), SIDE)
    u, v = (column + 0.37) / SIDE, (row + 0.61) / SIDE
    found = {"place": np.stack([2.3 * u - 1, 1.9 * v - 1.1, 0.7 * u - 0.4 * v], -1),
             "texel": np.stack([2.6 * u - 0.3 + 0.04 * v, 1.7 * v - 0.3 + 0.09 * u, 0.1 + 0.8 * u * v], -1)}
    for name in "abc":
        found[name] = random.uniform(-2, 2, (CELLS, 3))
        found[name][:16] = random.choice([0, 0, 1, -1, 2, -0.5], (16, 3))
    for name in ("red", "blue"):
        found[name] = random.uniform(0, 1.2, (CELLS, 3))
        found[name][:16] = random.choice([0, 0.5, 1], (16, 3))
    found["unit"] = np.stack([(random.permutation(CELLS) + 0.3) / (CELLS - 1)] * 3, -1)
    found["factor"] = found["unit"] * 1.4 - 0.2
    found["kelvin"] = 900 * 15 ** found["unit"]
    found["nanometres"] = 370 + 420 * found["unit"]
    found["direction"] = random.normal(size=(CELLS, 3))
    found["direction"] /= np.linalg.norm(found["direction"], axis=1, keepdims=True)
    return found


def choices(kind, setting):
    return [item.identifier for item in getattr(bpy.types, "ShaderNode" + kind).bl_rna.properties[setting].enum_items]


def exists(kind, setting="name"):
    node_type = getattr(bpy.types, "ShaderNode" + kind, None)
    return node_type and setting in node_type.bl_rna.properties


def gradient_rows(alpha):
    """Smooth, since Cycles blends sRGB texels before it decodes them."""
    v, u = np.mgrid[0:1:48j, 0:1:64j]
    waves = [np.sin(2 * np.pi * (u + v)), np.cos(2 * np.pi * u), np.sin(2 * np.pi * v + 1)]
    coverage = 0.7 + 0.3 * np.cos(2 * np.pi * (u - v)) if alpha else np.ones_like(u)
    return np.dstack([*(0.55 + 0.4 * wave for wave in waves), coverage])


class Chart(Studio):
    def setUp(self):
        super().setUp()
        self.tiles = []

    def tile(self, kind, inputs=(), outputs=None, tolerance=2e-3, gain=1, prepare=None, note="", **settings):
        """One for each output. `inputs` are numbers or names of face_inputs(), in order or by the socket's name."""
        for index in itertools.count():
            paint = configure(bpy.data.materials.new("Tile"), use_nodes=True)
            configure(paint.cycles, **({"emission_sampling": "NONE"} if hasattr(paint.cycles, "emission_sampling") else
                                       {"sample_as_light": False}))
            node = configure(paint.node_tree.nodes.new("ShaderNode" + kind), **settings)
            if prepare:
                prepare(node)
            self.connect(node, inputs)
            shown = [output for output in node.outputs if output.enabled and output.name in (outputs or [output.name])]
            self.emit(shown[index], gain)
            self.tiles.append((f"{kind} {shown[index].name} {note} {settings} {inputs}", paint, tolerance))
            if index == len(shown) - 1:
                return

    def connect(self, node, inputs):
        graph, sockets = Graph(node.id_data), [socket for socket in node.inputs if socket.enabled]
        values = [inputs.get(socket.name) for socket in sockets] if isinstance(inputs, dict) else inputs
        for socket, value in zip(sockets, values):
            if isinstance(value, str):
                value = graph.Attribute(attribute_name=value).outputs["Vector"]
                value = graph.SeparateXYZ(value) if socket.type == "VALUE" else value
            graph.set(socket, value)

    def emit(self, output, gain):
        graph = Graph(output.id_data)
        for operation, operand in (("MULTIPLY", gain), ("MINIMUM", LIMIT), ("MAXIMUM", -LIMIT), ("ADD", LIMIT)):
            output = graph.VectorMath(output, (operand,) * 3, operation=operation)
        graph.set(graph.tree.nodes["Material Output"].inputs["Surface"], graph.Emission(output))

    def lay_out(self):
        """Tiles lie side by side. Each face is tilted its own way, and the camera looks straight down on them."""
        count, inputs = len(self.tiles), face_inputs()
        tile, cell = np.divmod(np.arange(count * CELLS), CELLS)
        centres = np.stack([tile * SIDE + cell % SIDE + 0.5, cell // SIDE + 0.5, 0 * cell], -1)
        square = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
        slopes = inputs["direction"][cell, :2] / np.maximum(abs(inputs["direction"][cell, 2:]), 0.2)
        corners = centres[:, None] + np.dstack([np.tile(square, (len(cell), 1, 1)), slopes @ square.T])
        mesh = bpy.data.meshes.new("Chart")
        mesh.from_pydata(corners.reshape(-1, 3).tolist(), [], np.arange(4 * len(cell)).reshape(-1, 4).tolist())
        for name, values in inputs.items():
            mesh.attributes.new(name, "FLOAT_VECTOR", "FACE").data.foreach_set("vector", values[cell].ravel())
        for _, paint, _ in self.tiles:
            mesh.materials.append(paint)
        mesh.polygons.foreach_set("material_index", tile.tolist())
        self.scene.collection.objects.link(bpy.data.objects.new("Chart", mesh))
        configure(self.camera, location=(count * SIDE / 2, SIDE / 2, 20), rotation_euler=(0, 0, 0))
        configure(self.camera.data, type="ORTHO", ortho_scale=count * SIDE)
        configure(self.scene.render, resolution_x=count * SIDE, resolution_y=SIDE)
        self.scene.render.image_settings.color_depth = "32"
        configure(self.scene.cycles, samples=1, filter_width=0.01)
        self.scene.pail.samples = 1

    def compare(self, warnings=0):
        """A face may fall on the other side of a step, so one in each tile is forgiven."""
        self.lay_out()
        ours, theirs = (self.render(engine)[..., :3] - LIMIT for engine in ("PAIL", "CYCLES"))
        self.assertEqual(len(self.warnings), warnings, self.warnings)
        faults = []
        for index, (name, _, tolerance) in enumerate(self.tiles):
            got, wanted = (chart[:, index * SIDE:(index + 1) * SIDE].reshape(CELLS, 3) for chart in (ours, theirs))
            self.assertGreater(wanted.max(), -LIMIT, name)
            errors = (abs(got - wanted) / np.maximum(abs(wanted), 1)).max(axis=1)
            face = errors.argsort()[-2]
            if not errors[face] <= tolerance:
                faults.append(f"{name}: {(errors > tolerance).sum()} faces differ; "
                              f"face {face} is {got[face].round(4)}, not {wanted[face].round(4)}")
        if faults:
            self.fail("\n" + "\n".join(faults))


class NodeLibrary(Chart):
    def test_numbers(self):
        for operation in choices("Math", "operation"):
            self.tile("Math", "abc", operation=operation)
        self.tile("Math", "ab", operation="ADD", use_clamp=True)
        for kind in choices("Clamp", "clamp_type"):
            self.tile("Clamp", "abc", clamp_type=kind)
        for data, shape, clamps in itertools.product(choices("MapRange", "data_type"),
                                                     choices("MapRange", "interpolation_type"), (False, True)):
            self.tile("MapRange", [*"abc", "red", "blue", "unit"], data_type=data, interpolation_type=shape,
                      clamp=clamps)
        self.compare()

    def test_vectors(self):
        for operation in choices("VectorMath", "operation"):
            self.tile("VectorMath", "abc", operation=operation)
        for kind in choices("Mapping", "vector_type"):
            self.tile("Mapping", {"Vector": "place", "Location": "a", "Rotation": "b", "Scale": "c"}, vector_type=kind)
        for kind, inverts in itertools.product(choices("VectorRotate", "rotation_type"), (False, True)):
            self.tile("VectorRotate", ["place", *"abc"], rotation_type=kind, invert=inverts)
        self.tile("Normal", ["place"], prepare=lambda node: configure(node.outputs[0], default_value=(0.6, 0, 0.8)))
        self.tile("SeparateXYZ", "a")
        self.tile("CombineXYZ", "abc")
        self.compare()

    def test_colours(self):
        pair = ["factor", "red", "blue"]
        for mode in choices("Mix", "blend_type"):
            self.tile("MixRGB", pair, blend_type=mode)
            self.tile("Mix", pair, data_type="RGBA", blend_type=mode, clamp_factor=False)
        self.tile("MixRGB", pair, blend_type="ADD", use_clamp=True)
        self.tile("Mix", pair, data_type="RGBA", blend_type="SUBTRACT", clamp_result=True)
        for clamps in (False, True):
            self.tile("Mix", "abc", data_type="FLOAT", clamp_factor=clamps)
            for mode in choices("Mix", "factor_mode"):
                self.tile("Mix", "abc", data_type="VECTOR", factor_mode=mode, clamp_factor=clamps)
        self.tile("HueSaturation", ["unit", "blue", 1.2, "factor", "red"])
        self.tile("BrightContrast", ["red", "a", "b"])
        self.tile("Gamma", "ab")
        self.tile("Invert", ["factor", "red"])
        self.tile("RGBToBW", ["red"])
        for mode in choices("SeparateColor", "mode"):
            self.tile("SeparateColor", ["red"], mode=mode)
            self.tile("CombineColor", ["factor", "red", "blue"], mode=mode)
        for model in ("RGB", "HSV"):
            self.tile("Separate" + model, ["red"])
            self.tile("Combine" + model, ["unit", "red", "blue"])
        self.tile("Blackbody", ["kelvin"], tolerance=0.01)
        self.tile("Wavelength", ["nanometres"], tolerance=0.025)
        self.compare()

    def test_ramps_and_curves(self):
        def ramp(positions, **settings):
            def prepare(node):
                stops = configure(node.color_ramp, **settings).elements
                stops.remove(stops[1])
                stops[0].position = positions[0]
                for position in positions[1:]:
                    stops.new(position)
                for stop, color in zip(stops, np.random.default_rng(2).random((len(stops), 4))):
                    stop.color = color
            # A stop at an edge is moved by up to one span of Cycles's table.
            self.tile("ValToRGB", ["factor"], prepare=prepare, note=f"{positions} {settings}",
                      tolerance=2 / 256 if 0.5005 in positions else 2e-3)

        def bend(extend):
            def prepare(node):
                for index, curve in enumerate(configure(node.mapping, extend=extend).curves):
                    curve.points[0].location = (0.1, 0.05 * index)
                    curve.points.new(0.3, 0.5 - 0.1 * index)
                    curve.points.new(0.7, 0.6).handle_type = "VECTOR" if index % 2 else "AUTO"
                node.mapping.update()
            return prepare

        for interpolation in ("LINEAR", "EASE", "CONSTANT", "CARDINAL", "B_SPLINE"):
            for positions in ((0.4,), (0, 1), (0.1, 0.3, 0.55, 0.9), (0.2, 0.5, 0.5005, 0.8)):
                ramp(positions, interpolation=interpolation)
        for mode, way in itertools.product(("HSV", "HSL"), ("NEAR", "FAR", "CW", "CCW")):
            ramp((0.1, 0.3, 0.55, 0.9), color_mode=mode, hue_interpolation=way)
        for kind, extend in itertools.product(("RGBCurve", "VectorCurve", "FloatCurve"),
                                              ("HORIZONTAL", "EXTRAPOLATED")):
            self.tile(kind, [0.8, "place"], prepare=bend(extend), note=extend)
        self.compare()

    def test_noise(self):
        inputs = {"Vector": "place", "W": "a", "Scale": 1.7, "Roughness": 0.6, "Lacunarity": 2.2, "Offset": 0.7,
                  "Gain": 1.3, "Dimension": 0.8}
        for dimensions in choices("TexNoise", "noise_dimensions"):
            self.tile("TexWhiteNoise", {"Vector": "b", "W": "a"}, noise_dimensions=dimensions)
            self.tile("TexNoise", {**inputs, "Detail": 2.4, "Distortion": 0.8}, noise_dimensions=dimensions)
            self.tile("TexNoise", {**inputs, "W": "unit", "Scale": 0.1, "Detail": 1}, ["Fac"],
                      noise_dimensions=dimensions)
        self.tile("TexNoise", {**inputs, "Roughness": "red", "Detail": "b"}, ["Fac"])
        self.tile("TexNoise", {"W": "kelvin", "Scale": 32, "Detail": 0}, ["Fac"], noise_dimensions="1D")
        for detail in (0, 0.5, 3, 3.4):
            for kind in choices("TexNoise", "noise_type") if exists("TexNoise", "noise_type") else ():
                self.tile("TexNoise", {**inputs, "Detail": detail}, ["Color"], noise_type=kind, normalize=False)
            for kind in choices("TexMusgrave", "musgrave_type") if exists("TexMusgrave") else ():
                self.tile("TexMusgrave", {**inputs, "Detail": detail}, musgrave_type=kind,
                          musgrave_dimensions=f"{math.ceil(detail) or 2}D")
        for kind in choices("TexGabor", "gabor_type") if exists("TexGabor") else ():
            self.tile("TexGabor", {"Vector": "place", "Anisotropy": 0.6}, gabor_type=kind)
        self.compare()

    def test_voronoi(self):
        inputs = {"Vector": "place", "W": "a", "Scale": 1.3, "Randomness": 0.9, "Exponent": 1.5, "Smoothness": 0.6}
        for feature in choices("TexVoronoi", "feature"):
            for dimensions in choices("TexVoronoi", "voronoi_dimensions"):
                self.tile("TexVoronoi", inputs, feature=feature, voronoi_dimensions=dimensions)
            self.tile("TexVoronoi", {**inputs, "Scale": 0.2}, feature=feature)
            for normalizes in (False, True) if exists("TexVoronoi", "normalize") else ():
                self.tile("TexVoronoi", {**inputs, "Detail": 1.6}, feature=feature, normalize=normalizes)
        for metric, feature in itertools.product(choices("TexVoronoi", "distance"), ("F1", "F2")):
            self.tile("TexVoronoi", inputs, ["Distance"], distance=metric, feature=feature,
                      **({"normalize": True} if exists("TexVoronoi", "normalize") else {}))
        self.compare()

    def test_patterns(self):
        place = {"Vector": "place"}
        wave = {**place, "Scale": 0.6, "Distortion": 3, "Detail": 1.5, "Phase Offset": 0.4}
        for direction, profile in zip(choices("TexWave", "bands_direction"), ("SIN", "SAW", "TRI", "SIN")):
            self.tile("TexWave", wave, bands_direction=direction, wave_profile=profile)
        for direction in choices("TexWave", "rings_direction"):
            self.tile("TexWave", wave, wave_type="RINGS", rings_direction=direction)
        for kind in choices("TexGradient", "gradient_type"):
            self.tile("TexGradient", place, gradient_type=kind)
        for depth in range(11):
            self.tile("TexMagic", {**place, "Scale": 0.7, "Distortion": 1.2}, turbulence_depth=depth)
        self.tile("TexMagic", {"Vector": "nanometres", "Scale": 0.3, "Distortion": 0})
        self.tile("TexChecker", place)
        self.tile("TexChecker", {"Vector": "a", "Scale": 1})
        self.tile("TexBrick", {**place, "Mortar Smooth": 0})
        self.tile("TexBrick", {**place, "Mortar Size": 0.08, "Mortar Smooth": 0.7, "Bias": -0.2}, offset=0.3,
                  offset_frequency=3, squash=0.6)
        for kind in choices("Mapping", "vector_type"):
            self.tile("TexMagic", {**place, "Scale": 0.5}, ["Color"], note=kind, prepare=lambda node: configure(
                node.texture_mapping, vector_type=kind, translation=(1, 2, 3), rotation=(0.3, 0.2, 1), scale=(2, 1, 3),
                mapping_x="Y", mapping_y="Z", mapping_z="X"))
        self.compare()

    def saved(self, rows, name, file_format="PNG"):
        made = bpy.data.images.new(name, *rows.shape[1::-1], alpha=True, float_buffer=file_format == "OPEN_EXR")
        made.pixels.foreach_set(rows.astype(np.float32).ravel())
        configure(made, filepath_raw=str(self.folder / name), file_format=file_format).save()
        return bpy.data.images.load(str(self.folder / name))

    def test_images(self):
        noise = np.random.default_rng(3).random((5, 7, 4))
        coarse = image(noise, is_data=True)
        for extension, interpolation in itertools.product(choices("TexImage", "extension"),
                                                          choices("TexImage", "interpolation")):
            self.tile("TexImage", ["texel"], image=coarse, extension=extension, interpolation=interpolation)
        for projection in ("SPHERE", "TUBE"):
            self.tile("TexImage", ["texel"], image=coarse, projection=projection)
        for blend in (0, 0.2, 1):
            self.tile("TexImage", ["texel"], image=coarse, projection="BOX", projection_blend=blend)
        for projection, interpolation in itertools.product(("EQUIRECTANGULAR", "MIRROR_BALL"), ("Linear", "Closest")):
            self.tile("TexEnvironment", ["direction"], image=image(gradient_rows(False), float_buffer=True),
                      projection=projection, interpolation=interpolation)
        self.tile("TexImage", ["texel"], image=configure(bpy.data.images.new("Grid", 64, 64), generated_type="UV_GRID"),
                  interpolation="Closest")
        self.tile("TexImage", ["texel"])
        self.compare()

    def test_tiles_and_sequences(self):
        for number in (1001, 1002, 1012):
            self.saved(np.roll(gradient_rows(False), number, axis=1), f"part.{number}.png")
        for packs in (False, True):
            tiled = configure(bpy.data.images.load(str(self.folder / "part.1001.png")), source="TILED")
            for number in {1002, 1012} - {tile.number for tile in tiled.tiles}:
                tiled.tiles.new(number)
            if packs:
                tiled.pack()
            self.tile("TexImage", ["texel"], image=tiled, tolerance=0.01, note=f"packed: {packs}")
        frames = configure(bpy.data.images.load(str(self.folder / "part.1001.png")), source="SEQUENCE")
        self.scene.frame_set(7)
        self.tile("TexImage", ["texel"], image=frames, tolerance=0.01, prepare=lambda node: configure(
            node.image_user, frame_start=2, frame_duration=4, use_cyclic=True, frame_offset=1000))
        self.compare()

    def check_alpha_modes_and_formats(self):
        """Cycles rounds a colour to bytes after multiplying it by alpha."""
        def use_alpha(node):
            node.id_data.links.new(node.outputs["Alpha"], node.id_data.nodes["Material Output"].inputs["Displacement"])

        for (name, file_format), mode in itertools.product((("a.png", "PNG"), ("a.exr", "OPEN_EXR")),
                                                           ("STRAIGHT", "PREMUL", "CHANNEL_PACKED", "NONE")):
            picture = configure(self.saved(gradient_rows(True), name, file_format), alpha_mode=mode)
            self.tile("TexImage", ["texel"], image=picture, tolerance=0.015, note=f"{name} {mode}")
            self.tile("TexImage", ["texel"], ["Color"], image=picture, tolerance=0.015, prepare=use_alpha,
                      note=f"{name} {mode}, with alpha in use")
        self.saved(gradient_rows(False), "photo.jpg", "JPEG")
        turned = b"\xff\xe1\0\x22Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0"
        photo = (self.folder / "photo.jpg").read_bytes()
        (self.folder / "turned.jpg").write_bytes(photo[:2] + turned + photo[2:])
        self.tile("TexImage", ["texel"], image=bpy.data.images.load(str(self.folder / "turned.jpg")), tolerance=0.01)
        self.compare()

    def test_small_files(self):
        self.check_alpha_modes_and_formats()

    def test_large_files(self):
        with unittest.mock.patch.object(images, "SMALL_FILE", 0):
            self.check_alpha_modes_and_formats()

    def test_skies(self):
        for settings in ({}, {"sun_elevation": 1.2, "sun_rotation": 2, "dust_density": 4, "altitude": 2000},
                         {"sun_elevation": 0.02, "sun_rotation": -1, "air_density": 2, "ozone_density": 3},
                         {"sun_elevation": -0.04}):
            self.tile("TexSky", ["direction"], gain=0.3, tolerance=0.02, sky_type="NISHITA", sun_disc=False, **settings)
        self.tile("TexSky", ["direction"], sky_type="PREETHAM", turbidity=3, sun_direction=(0.48, 0.6, 0.64))
        self.compare()

    def test_hosek_sky_has_about_its_brightness(self):
        self.tile("TexSky", ["direction"], sky_type="HOSEK_WILKIE", turbidity=4, sun_direction=(0.48, 0.6, 0.64))
        self.lay_out()
        above = face_inputs()["direction"][:, 2].reshape(SIDE, SIDE) > 0
        ours, theirs = (self.render(engine)[above, :3].mean() - LIMIT for engine in ("PAIL", "CYCLES"))
        self.assertAlmostEqual(ours / theirs, 1, delta=0.15)
        self.assertIn("Preetham", self.warnings[0])

    def test_lost_image_is_magenta_and_named(self):
        lost = self.saved(gradient_rows(False), "lost.png")
        (self.folder / "lost.png").unlink()
        self.tile("TexImage", ["texel"], image=lost)
        self.compare(warnings=1)
        self.assertIn("lost.png", self.warnings[0])


class Footprints(Studio):
    """What depends on the size of a pixel."""

    def add_sky(self, **settings):
        self.scene.world = configure(bpy.data.worlds.new("World"), use_nodes=True)
        background = self.scene.world.node_tree.nodes["Background"]
        background.inputs["Strength"].default_value = 0.01
        feed(background.inputs["Color"], "TexSky", sky_type="NISHITA", **settings)

    def test_sun_disc(self):
        self.add_sky(sun_size=0.3, sun_elevation=0.2, sun_rotation=0.1)
        self.camera.rotation_euler = (1.7, 0, 0)
        self.assert_like_cycles()

    def test_small_sun_lights_the_ground(self):
        self.add_sky(sun_elevation=0.5, sun_rotation=2)
        add("plane", matte(), size=100)
        add("cube", matte(), location=(0, 0, 1))
        ground = self.assert_like_cycles()[:12, :, 1]
        self.assertLess(ground.max() / ground.mean(), 1.07)  # a sun in a map leaves brighter specks

    def test_sun_lights_the_ground_through_other_nodes(self):
        self.add_sky(sun_elevation=0.5, sun_rotation=2)
        graph = Graph(self.scene.world.node_tree)
        graph.set(graph.tree.nodes["Background"].inputs["Color"],
                  graph.HueSaturation(Saturation=0.5, Color=graph.tree.nodes["Sky Texture"]))
        add("plane", matte(), size=100)
        self.assert_like_cycles()

    def test_seam_of_a_projection_is_not_blurred(self):
        paint = material()
        texture = feed(feed(surface_socket(paint), "Emission").inputs["Color"], "TexImage", projection="TUBE",
                       image=image(gradient_rows(False), float_buffer=True))
        feed(texture.inputs["Vector"], "TexCoord", "Generated")
        add("cylinder", paint, radius=3, depth=20, rotation=(0, 0, 0.02))
        theirs = self.render("CYCLES")
        for self.scene.pail.hider in ("REYES", "RAYTRACE"):
            self.assertLess(abs(self.render() - theirs)[16:48, 40:56].max(), 0.02)
