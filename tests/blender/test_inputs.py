"""Input nodes, bump, normal maps and displacement agree with Cycles."""
import bpy
import numpy as np
from pail_render.export import Export
from studio import Gallery, Graph, Studio, add, add_light, configure, glow, graph_material, image


def shown(make, output=0, gain=0.4, offset=0.5):
    """A material that emits an output of a node, brought to positive values."""
    def build(g):
        scaled = g.VectorMath(make(g).outputs[output], (gain,) * 3, (offset,) * 3, operation="MULTIPLY_ADD")
        return g.Emission(scaled)
    return build


def each_output(kind, names, **settings):
    return {f"{kind} {name}": shown(lambda g: getattr(g, kind)(**settings), name) for name in names}


def waves(g):
    return g.TexWave(g.TexCoord().outputs["Object"], Scale=0.15, bands_direction="DIAGONAL").outputs["Fac"]


def slope(g):
    """Even, so that the step over which a bump is measured does not matter."""
    return g.VectorMath(g.TexCoord().outputs["Object"], (1, 2, -1), operation="DOT_PRODUCT").outputs["Value"]


def set_displacement(material, method, build):
    graph = Graph(material.node_tree)
    graph.set(material.node_tree.get_output_node("ALL").inputs["Displacement"], build(graph))
    (material if hasattr(material, "displacement_method") else material.cycles).displacement_method = method


class Inputs(Gallery):
    def assert_each_like_cycles(self):
        self.scene.cycles.samples = self.scene.pail.samples = 16
        super().assert_each_like_cycles(brightness=0.015, difference=0.03)

    def test_coordinates_and_geometry(self):
        other = configure(bpy.data.objects.new("Other", None), location=(1, 0, 2), rotation_euler=(1, 0, 2),
                          scale=(9, 8, 7))
        self.scene.collection.objects.link(other)
        self.exhibit({
            **each_output("TexCoord", ("Generated", "Normal", "UV", "Window", "Reflection")),
            **each_output("NewGeometry", ("Position", "Normal", "Tangent", "True Normal", "Incoming", "Pointiness")),
            "Object": shown(lambda g: g.TexCoord(), "Object", 0.2),
            "Other object": shown(lambda g: g.TexCoord(object=other), "Object"),
            "Camera": shown(lambda g: g.TexCoord(), "Camera", 0.08),
            **each_output("CameraData", ("View Vector", "View Z Depth", "View Distance")),
            **{f"Radial {axis}": shown(lambda g, axis=axis: g.Tangent(axis=axis)) for axis in "XY"},
            "UV tangent": shown(lambda g: g.Tangent(direction_type="UV_MAP")),
            "Fresnel": shown(lambda g: g.Fresnel(1.8), gain=1),
            **each_output("LayerWeight", ("Fresnel", "Facing"), Blend=0.7),
            **{f"{kind} from {start} to {end}": shown(lambda g, kind=kind, start=start, end=end: g.VectorTransform(
                (0.3, -0.5, 0.4), vector_type=kind, convert_from=start, convert_to=end), gain=0.05)
               for kind, start, end in (("POINT", "OBJECT", "CAMERA"), ("VECTOR", "WORLD", "OBJECT"),
                                        ("NORMAL", "OBJECT", "WORLD"))}})
        self.assert_each_like_cycles()

    def test_backs_of_faces(self):
        def tilted():
            return add("plane", size=1.5, rotation=(-1.2, 0.2, 0))

        builds = {**each_output("NewGeometry", ("Normal", "True Normal", "Backfacing")),
                  "Fresnel": shown(lambda g: g.Fresnel(1.8)),
                  "Normal map": shown(lambda g: g.NormalMap(0.8, (0.7, 0.4, 0.9))),
                  "Bump": shown(lambda g: g.Bump(Height=slope(g), Distance=0.3))}
        self.exhibit(builds | {f"Mirrored {name}": build for name, build in builds.items()}, tilted)
        for name in builds:
            self.scene.objects[f"Mirrored {name}"].scale.x = -1
        self.assert_each_like_cycles()

    def test_attributes(self):
        def painted():
            ball = self.ball()
            mesh, random = ball.data, np.random.default_rng(1)
            for name, kind, domain, field, width in (
                    ("Paint", "FLOAT_COLOR", "POINT", "color", 4), ("Bytes", "BYTE_COLOR", "CORNER", "color", 4),
                    ("Heat", "FLOAT", "FACE", "value", 1), ('Way"; }', "FLOAT_VECTOR", "POINT", "vector", 3)):
                values = mesh.attributes.new(name, kind, domain).data
                values.foreach_set(field, (random.random((len(values), width)) * (1, 0.5, 0.2, 0.7)[:width]).ravel())
            mesh.color_attributes.render_color_index = mesh.color_attributes.find("Bytes")
            mesh.uv_layers.new(name="Second").data.foreach_set("uv", np.tile((0.9, 0.2), len(mesh.loops)))
            ball["tint"] = [0.1, 0.9, 0.4]
            return configure(ball, color=(0.9, 0.1, 0.3, 0.6), pass_index=3)

        self.exhibit({
            **each_output("VertexColor", ("Color", "Alpha"), layer_name="Paint"),
            "Rendered colours": shown(lambda g: g.VertexColor()),
            **{name: shown(lambda g, name=name: g.Attribute(attribute_name=name))
               for name in ("Bytes", "Heat", 'Way"; }', "Second", "Missing", "generated", "uv", "pointiness")},
            "Missing alpha": shown(lambda g: g.Attribute(attribute_name="Missing"), "Alpha"),
            "Fac": shown(lambda g: g.Attribute(attribute_name="Paint"), "Fac"),
            "Second UV map": shown(lambda g: g.UVMap(uv_map="Second")),
            "Property": shown(lambda g: g.Attribute(attribute_type="OBJECT", attribute_name="tint")),
            **each_output("ObjectInfo", ("Location", "Color", "Alpha", "Object Index", "Material Index", "Random"))},
            painted)
        bpy.data.materials["ObjectInfo Material Index"].pass_index = 2
        self.assert_each_like_cycles()

    def test_normals(self):
        def mapped(space, strength=0.7):
            return shown(lambda g: g.NormalMap(strength, (0.7, 0.35, 0.85), space=space))

        self.exhibit({
            **{space: mapped(space) for space in ("TANGENT", "OBJECT", "WORLD", "BLENDER_OBJECT", "BLENDER_WORLD")},
            "Strong map": mapped("TANGENT", 2),
            "Bump": shown(lambda g: g.Bump(Height=waves(g), Distance=0.2)),
            "Inverted": shown(lambda g: g.Bump(Height=waves(g), Distance=0.3, Strength=0.5, invert=True)),
            "Bump on a map": shown(lambda g: g.Bump(Height=waves(g), Distance=0.1,
                                                    Normal=g.NormalMap(1, (0.6, 0.45, 0.95)))),
            **{f"Displacement {space}": shown(lambda g, space=space: g.Displacement(0.9, 0.2, 1.5, space=space))
               for space in ("OBJECT", "WORLD")},
            **{f"Vector {space}": shown(lambda g, space=space: g.VectorDisplacement((0.9, 0.3, 0.6), 0.2, space=space))
               for space in ("TANGENT", "OBJECT", "WORLD")}})
        self.scene.cycles.samples = self.scene.pail.samples = 16
        Gallery.assert_each_like_cycles(self)


class Scenes(Studio):
    def test_each_instance_has_its_own_random_number(self):
        cube = add("cube", graph_material(lambda g: g.Emission(g.ObjectInfo().outputs["Random"])), size=0.7)
        cube.parent = configure(add("grid", x_subdivisions=3, y_subdivisions=3, size=3), instance_type="VERTS",
                                show_instancer_for_render=False)
        self.assert_like_cycles()

    def test_generated_coordinates_stick_to_a_deformed_mesh(self):
        bar = add("monkey", graph_material(shown(lambda g: g.TexCoord(), gain=1, offset=0)), size=3)
        configure(bar.modifiers.new("Twist", "SIMPLE_DEFORM"), angle=2)
        self.assert_like_cycles()

    def test_islands_differ_and_are_even(self):
        row = add("cube", graph_material(lambda g: g.Emission(g.NewGeometry().outputs["Random Per Island"])),
                  size=1, location=(-1.5, 0, 0))
        configure(row.modifiers.new("Row", "ARRAY"), count=3, relative_offset_displace=(1.5, 0, 0))
        self.scene.render.film_transparent = True
        picture = self.render()
        self.assertEqual(len(np.unique(picture[picture[..., 3] == 1, 0].round(2))), 3)

    def test_curves_info(self):
        def build(g):
            info = g.HairInfo().outputs
            return g.Emission(g.CombineXYZ(info["Intercept"], info["Is Strand"], info["Length"]))

        ball = add("ico_sphere", graph_material(build), radius=0.6)
        ball.modifiers.new("Hair", "PARTICLE_SYSTEM")
        configure(ball.particle_systems[0].settings, type="HAIR", count=60, hair_length=1.2, radius_scale=0.15)
        self.assert_like_cycles(brightness=0.08, difference=0.15)

    def test_ambient_occlusion(self):
        dirty = graph_material(lambda g: g.Emission(g.AmbientOcclusion((1, 0.5, 0.2), 2, samples=2)))
        add("plane", dirty, size=6)
        add("cube", dirty, location=(0, 0, 1))
        self.assert_like_cycles()

    def test_bump_in_a_mirror(self):
        add_light("SUN", rotation=(1.2, 0.5, 0), energy=3, angle=0)
        self.scene.cycles.max_bounces = 1
        add("plane", graph_material(lambda g: g.BsdfAnisotropic(Roughness=0)), size=9, location=(0, 0, -1))
        wall = graph_material(lambda g: g.BsdfDiffuse(Normal=g.Bump(Height=waves(g), Distance=0.3)))
        add("plane", wall, size=6, location=(0, 2, 2), rotation=(np.pi / 2, 0, 0)).visible_camera = False
        self.assert_like_cycles(brightness=0.03)

    def displaced_ball(self, method, subdivisions):
        add_light("SUN", rotation=(0.9, 0.5, 0), energy=3, angle=0)
        add("plane", graph_material(lambda g: g.BsdfDiffuse()), size=6, location=(0, 0, -2))
        paint = graph_material(lambda g: g.BsdfDiffuse())
        set_displacement(paint, method, lambda g: g.Displacement(waves(g), 0.3, 0.4))
        ball = add("ico_sphere", paint, radius=1.3, subdivisions=subdivisions)
        ball.data.polygons.foreach_set("use_smooth", [True] * len(ball.data.polygons))

    def test_displacement_as_bump(self):
        self.displaced_ball("BUMP", 4)
        self.assert_like_cycles(brightness=0.03, difference=0.06)

    def test_true_displacement_with_either_hider(self):
        """Cycles moves only the mesh's points, so it needs many."""
        self.displaced_ball("DISPLACEMENT", 5)
        for self.scene.pail.hider in ("REYES", "RAYTRACE"):
            self.assert_like_cycles(brightness=0.03, difference=0.06)

    def test_a_coarse_mesh_is_displaced_finely_and_stays_closed(self):
        self.scene.render.film_transparent = True
        paint = glow()
        set_displacement(paint, "BOTH", lambda g: g.Displacement(waves(g), 0, 0.6))
        cube = add("cube", paint, size=1.6, rotation=(0.3, 0.2, 0.6))
        displaced = self.render()[..., 3]
        cube.data.materials[0] = glow()
        plain = self.render()[..., 3]
        self.assertGreater(displaced.sum(), 1.3 * plain.sum())
        self.assertGreater(displaced[plain == 1].min(), 0.99)
        self.assertEqual(self.warnings, [])

    def test_a_height_map_gives_its_bound_and_chooses_reyes(self):
        self.assert_bounded(300)

    def test_a_small_height_map_gives_its_bound(self):
        self.assert_bounded(8)

    def assert_bounded(self, side):
        heights = np.random.default_rng(0).random((side, side, 4))
        picture, paint = image(heights, is_data=True), glow()
        set_displacement(paint, "DISPLACEMENT", lambda g: g.Displacement(
            g.Math(g.TexImage(image=picture), 2, operation="MULTIPLY"), 0.5, 0.25))
        add("plane", paint)
        export = Export(self.folder, self.fail)
        export.write(bpy.context.evaluated_depsgraph_get())
        text = export.path.read_bytes()
        self.assertIn(b'"displacementbound" "float sphere" [0.375] "string coordinatesystem" ["object"]', text)
        self.assertNotIn(b'Hider "raytrace"', text)
