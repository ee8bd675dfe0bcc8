"""The structure of graphs: mixtures of shaders, groups, reroutes, muting, and the sharing of programs."""
import re
import subprocess
import unittest

import bpy
import numpy as np
from pail_render.export import Export
from studio import (BLENDER_4, Gallery, Graph, Studio, add, add_light, configure, glow, graph_material, load, shaded)

RED, GREEN, BLUE = (0.8, 0.1, 0.1), (0.1, 0.8, 0.1), (0.1, 0.2, 0.8)


def group(build, inputs=(), output="Shader"):
    """`build` gets a Graph and the group's inputs, whose types are such as "Float"."""
    tree = bpy.data.node_groups.new('Group"; }', "ShaderNodeTree")
    for side, kinds in (("INPUT", inputs), ("OUTPUT", [output])):
        for kind in kinds:
            if BLENDER_4:
                tree.interface.new_socket("P = 0; /*", in_out=side, socket_type="NodeSocket" + kind)
            else:
                (tree.inputs if side == "INPUT" else tree.outputs).new("NodeSocket" + kind, "P = 0; /*")
    graph = Graph(tree)
    graph.NodeGroupOutput(build(graph, *graph.NodeGroupInput().outputs[:len(inputs)]))
    return tree


def lacquer(g, color):
    return g.BsdfPrincipled(Base_Color=color, Roughness=0.4, Specular_IOR_Level=1, Metallic=0.2, Coat_Weight=0.5,
                            Coat_Roughness=0.4)


def stripes(g):
    return g.TexWave(Scale=0.5).outputs["Fac"]


def many_lacquers(g):
    """Twenty lobes, of which the stripes choose. Cycles drops some of many more."""
    mixed = lacquer(g, RED)
    for count in range(2, 6):
        share = g.Math(stripes(g), 2 / count, operation="MULTIPLY")
        mixed = g.MixShader(share, mixed, lacquer(g, (count / 6, 0.5, 1 - count / 6)))
    return mixed


def every_node(g):
    """One of each kind."""
    for kind in dir(bpy.types):
        if kind.startswith("ShaderNode") and kind[10:] not in ("", "Tree", "CustomGroup") and "Output" not in kind:
            yield g.tree.nodes.new(kind)


def sum_of(g, nodes):
    total = None
    for output in (output for node in nodes for output in node.outputs if output.enabled):
        total = g.AddShader(total, output)
    return total


class Shaders(Gallery):
    def setUp(self):
        super().setUp()
        add_light("SUN", rotation=(1.2, 0.5, 0), energy=2, angle=0.5)
        self.scene.world = shaded(bpy.data.worlds.new("World"), lambda g: g.Background((0.2, 0.2, 0.2)))
        self.scene.render.film_transparent = True

    def test_each_bsdf(self):
        cloth = {"Sheen": lambda g: g.BsdfSheen(GREEN, 0.6),
                 "Velvet": lambda g: g.BsdfSheen(GREEN, 0.6, distribution="ASHIKHMIN")} if BLENDER_4 else {
                     "Velvet": lambda g: g.BsdfVelvet(GREEN, 0.6)}
        metals = {kind: lambda g, kind=kind: g.BsdfMetallic(Roughness=0.4, fresnel_type=kind)
                  for kind in ("F82", "PHYSICAL_CONDUCTOR") if hasattr(bpy.types, "ShaderNodeBsdfMetallic")}
        self.exhibit({
            "Diffuse": lambda g: g.BsdfDiffuse(RED),
            "Glossy": lambda g: g.BsdfAnisotropic(BLUE, 0.4, distribution="GGX"),
            **{f"Anisotropy {amount}": lambda g, amount=amount: g.BsdfAnisotropic(
                Roughness=0.45, Anisotropy=amount, Rotation=0.1, distribution="GGX") for amount in (0.5, -0.5)},
            "Brushed": lambda g: g.BsdfPrincipled(Metallic=1, Anisotropic=0.8, Anisotropic_Rotation=0.2,
                                                  distribution="GGX"),
            **{f"Toon {part}": lambda g, part=part: g.BsdfToon(RED, 0.4, 0.2, component=part)
               for part in ("DIFFUSE", "GLOSSY")},
            "Transparent": lambda g: g.MixShader(0.6, g.BsdfTransparent(GREEN), g.BsdfDiffuse()),
            "Colour as a shader": lambda g: g.TexChecker(Scale=2),
            **cloth, **metals})
        self.assert_each_like_cycles(brightness=0.05, difference=0.08)

    def test_mixtures(self):
        self.exhibit({
            "Mix": lambda g: g.MixShader(0.3, g.BsdfDiffuse(RED), g.Emission(BLUE)),
            "Beyond 1": lambda g: g.MixShader(g.Math(1, 1), g.BsdfDiffuse(RED), g.BsdfDiffuse(BLUE)),
            "One side": lambda g: g.MixShader(0.5, None, g.BsdfDiffuse(BLUE)),
            "Add": lambda g: g.AddShader(g.BsdfDiffuse(RED), g.BsdfDiffuse(BLUE)),
            "Twice": lambda g: g.AddShader(*[g.BsdfDiffuse(RED)] * 2),
            "Glow added to clear": lambda g: g.AddShader(g.BsdfTransparent(), g.Emission(RED)),
            "Paint added to clear": lambda g: g.AddShader(g.BsdfTransparent(), g.BsdfDiffuse(RED)),
            "Fresnel": lambda g: g.MixShader(g.Fresnel(), g.BsdfDiffuse(RED), g.BsdfAnisotropic(Roughness=0.3)),
            "Layered": lambda g: g.MixShader(stripes(g), lacquer(g, RED), lacquer(g, GREEN)),
            "Many layered": many_lacquers})
        self.assert_each_like_cycles(brightness=0.04 if BLENDER_4 else 0.1, difference=0.06 if BLENDER_4 else 0.1)

    def test_groups_reroutes_and_muting(self):
        tint = group(lambda g, rgb, gain: g.VectorMath(rgb, gain, operation="MULTIPLY"), ("Color", "Float"), "Color")
        paint = group(lambda g, color, normal: g.BsdfDiffuse(g.Group(color, 0.5, node_tree=tint), Normal=normal),
                      ("Color", "Vector"))
        blend = group(lambda g, first, second: g.MixShader(0.25, first, second), ("Shader", "Shader"))

        def muted_link(g):
            diffuse = g.BsdfDiffuse(RED)
            g.tree.links.new(g.TexChecker().outputs[0], diffuse.inputs[0]).is_muted = True
            return diffuse

        def for_cycles(g):
            g.OutputMaterial(g.Emission(RED), target="EEVEE")
            g.OutputMaterial(g.Emission(GREEN), target="CYCLES")
            return g.Emission(BLUE)

        self.exhibit({
            "Nested": lambda g: g.Group(GREEN, node_tree=paint),
            "Used twice": lambda g: g.Group(g.Group(RED, node_tree=paint), g.Group(BLUE, node_tree=paint),
                                            node_tree=blend),
            "Converted": lambda g: g.Emission(g.Group(stripes(g), g.TexChecker(Color1=RED), node_tree=tint)),
            "Reroutes": lambda g: g.NodeReroute(g.BsdfDiffuse(g.NodeReroute(g.NodeReroute(g.TexChecker(Scale=2))))),
            "Muted node": lambda g: g.Emission(g.Invert(Color=g.TexChecker(Color1=RED, Scale=2), mute=True)),
            "Muted group": lambda g: g.Group(g.Emission(RED), g.Emission(BLUE), node_tree=blend, mute=True),
            "Muted link": muted_link, "Output for Cycles": for_cycles})
        self.assert_each_like_cycles()

    def test_links_that_come_from_nothing(self):
        """Some give 0, and some leave the input as it is set."""
        def shown(feed):
            return lambda g: g.Emission(g.MixRGB(0.5, BLUE, feed(g)))

        self.exhibit({name: shown(feed) for name, feed in {
            "Reroute": lambda g: g.NodeReroute(g.NodeReroute()),
            "Reroute to a number": lambda g: g.Math(g.NodeReroute(), 0.25),
            "Reroute to coordinates": lambda g: g.TexGradient(g.NodeReroute()),
            "Reroute to a normal": lambda g: g.Fresnel(3, g.NodeReroute()),
            "Muted filter": lambda g: g.Invert(Color=RED, mute=True),
            "Muted colour": lambda g: g.RGB(mute=True),
            "Muted image": lambda g: g.TexImage(mute=True),
            "Muted noise": lambda g: g.TexNoise(mute=True),
            "Muted mapping": lambda g: g.TexGradient(g.Mapping(mute=True)),
            "Muted bump": lambda g: g.Fresnel(3, g.Bump(Height=stripes(g), mute=True)),
            "Muted normal map": lambda g: g.Fresnel(3, g.NormalMap(Color=g.TexChecker(), mute=True)),
            "Muted group": lambda g: g.Group(RED, node_tree=group(lambda g, x: x, ["Color"], "Color"), mute=True),
        }.items()})
        self.assert_each_like_cycles()


class Paths(Studio):
    def setUp(self):
        super().setUp()
        self.scene.cycles.max_bounces = 6

    def test_refraction_mixed_with_gloss(self):
        add("plane", graph_material(lambda g: g.Emission(g.TexChecker(Color1=RED))), size=8, location=(0, 0, -1.6))
        add("uv_sphere", graph_material(lambda g: g.MixShader(
            g.Fresnel(1.4), g.BsdfRefraction((0.7, 1, 0.9), 0, 1.4), g.BsdfAnisotropic(Roughness=0))), radius=1.5)
        self.assert_like_cycles()

    def test_glass_that_shadow_rays_pass(self):
        add_light("SUN", energy=3, angle=0)
        add("plane", graph_material(lambda g: g.BsdfDiffuse()), size=7)
        add("cube", graph_material(lambda g: g.MixShader(
            g.LightPath().outputs["Is Shadow Ray"], g.BsdfDiffuse(), g.BsdfTransparent(GREEN))), location=(0, 0, 1.5))
        self.assert_like_cycles()

    def test_each_kind_of_ray_sees_its_own_colour(self):
        def build(g, names):
            path = g.LightPath().outputs
            return g.Emission(g.CombineXYZ(*(path[name] for name in names)))

        for x, shader in ((-2, lambda g: g.BsdfDiffuse()), (0, lambda g: g.BsdfAnisotropic(Roughness=0)),
                          (2, lambda g: g.BsdfRefraction(Roughness=0.3, IOR=1.1, distribution="GGX"))):
            add("plane", graph_material(shader), size=1.9, location=(x, 0, 0))
        sky = add("cube", size=30)
        sky.data.materials.append(None)
        for names in (("Is Camera Ray", "Is Singular Ray", "Is Transmission Ray"),
                      ("Is Diffuse Ray", "Is Glossy Ray", "Is Reflection Ray"),
                      ("Ray Depth", "Glossy Depth", "Transmission Depth")):
            sky.data.materials[0] = graph_material(lambda g: build(g, names))
            configure(sky.data.materials[0].cycles, **{"emission_sampling": "NONE"} if BLENDER_4 else {
                "sample_as_light": False})
            with self.subTest(names):
                self.assert_like_cycles()

    def test_a_textured_emitter_lights_the_scene(self):
        add("plane", graph_material(lambda g: g.BsdfDiffuse()), size=7)
        panel = graph_material(lambda g: g.Emission(g.TexChecker(Color1=RED, Color2=BLUE, Scale=2), 60))
        add("plane", panel, size=0.6, location=(0, 0, 1.5), rotation=(1, 0, 0))
        self.assert_like_cycles(brightness=0.03, difference=0.1)

    def test_glass_holds_a_volume_absorption(self):
        def filled(glass):
            def build(g):
                absorption = g.AddShader(g.VolumeAbsorption(RED, 0.6), g.VolumeAbsorption(GREEN, 0.2))
                g.set(g.tree.get_output_node("ALL").inputs["Volume"], absorption)
                return glass(g)
            return graph_material(build)

        self.scene.cycles.max_bounces = 8
        self.scene.world = shaded(bpy.data.worlds.new("World"), lambda g: g.Background())
        add("cube", filled(lambda g: g.BsdfGlass(Roughness=0)), location=(-1.2, 0, 0))
        add("cube", filled(lambda g: g.BsdfPrincipled((1, 1, 1), Roughness=0, Transmission_Weight=1)),
            location=(1.2, 0, 0))
        self.assert_like_cycles()

    def test_bevel_leaves_the_normal(self):
        add_light("SUN")
        cube = add("cube", graph_material(lambda g: g.BsdfDiffuse()), rotation=(0, 0, 1))
        plain = self.render()
        cube.data.materials[0] = graph_material(lambda g: g.BsdfDiffuse(Normal=g.Bevel()), "Worn")
        np.testing.assert_allclose(self.render(), plain, atol=1e-3)
        self.assertEqual(self.warnings, ['Material "Worn": node "Bevel" leaves edges sharp'])

    def test_rough_beckmann_is_reported(self):
        for name, roughness in (("Smooth", 0), ("Rough", 0.3)):
            add("cube", graph_material(lambda g: g.BsdfGlass(Roughness=roughness, distribution="BECKMANN"), name))
        self.render()
        self.assertEqual(self.warnings, ['Material "Rough": node "Glass BSDF" takes its Beckmann distribution as GGX'])

    def test_holdout(self):
        self.scene.render.film_transparent = True
        add("plane", glow(), size=6)
        add("cube", graph_material(lambda g: g.Holdout()))
        self.assert_like_cycles()


class Sources(Studio):
    def export(self):
        export = Export(self.folder, self.warnings.append)
        export.write(bpy.context.evaluated_depsgraph_get())
        return export.path

    def middle(self):
        return self.render()[32, 48, :3]

    def test_graphs_that_differ_in_values_share_a_source(self):
        for color, scale, coat in ((RED, 2, 0), (GREEN, 7, 1)):
            add("cube", graph_material(lambda g: g.BsdfPrincipled(g.TexChecker(Color1=color, Scale=scale),
                                                                  Coat_Weight=coat)))
        self.assertEqual(self.export().read_bytes().count(b"Surface "), 2)
        self.assertEqual(len(list(self.folder.glob("surface*.sl"))), 1)

    def test_names_do_not_reach_the_source(self):
        def build(g):
            shader = g.Group(g.Attribute(attribute_name="Evil"), node_tree=group(lambda g, x: g.Emission(x), ["Color"]))
            others = g.VectorMath(g.UVMap(uv_map="Evil"), g.Attribute(attribute_name="Evil", attribute_type="OBJECT"))
            return g.AddShader(shader, g.Emission(others, name="Evil", label="Evil"))

        add("cube", graph_material(build, "Evil"))
        self.export()
        self.assertNotRegex(next(self.folder.glob("surface*.sl")).read_text(), r"Evil|P = 0|Group")

    def test_a_node_that_is_left_out_passes_its_main_input(self):
        add("cube", graph_material(lambda g: g.Emission(g.Squeeze(g.Math(0.25, 0.5), 9, 9))))
        np.testing.assert_allclose(self.middle(), 0.75, atol=1e-3)
        self.assertEqual(len(self.warnings), 1)
        self.assertRegex(self.warnings[0], 'Material "Material": node "Squeeze.*" is not translated')

    def test_every_node_compiles_for_a_world_and_a_lamp(self):
        """A group or a script can put any node there. The mixture hides what they give."""
        def build(g):
            return g.MixShader(0, g.Emission(GREEN), sum_of(g, every_node(g)))

        self.scene.pail.samples = 1
        self.scene.world = shaded(bpy.data.worlds.new("World"), build)
        shaded(add_light("SPOT", energy=500).data, build)
        add("plane", graph_material(lambda g: g.BsdfDiffuse((1, 1, 1))))
        picture = self.render()[..., :3]
        expected = re.compile('(World|Light) ".*(node "|light shader)')
        self.assertEqual([line for line in self.warnings if not expected.match(line)], [])
        np.testing.assert_allclose(picture[0, 0], GREEN, atol=1e-3)
        self.assertGreater(picture[29:35, 42:54, 1].mean(), 1.2 * GREEN[1])  # one sample may choose another light

    def test_a_deep_graph(self):
        def build(g):
            total = g.Math(0, 0)
            for _ in range(400):  # the walk takes four frames for each
                total = g.Math(total, 1 / 800)
            return g.Emission(total)

        add("cube", graph_material(build))
        np.testing.assert_allclose(self.middle(), 0.5, atol=1e-3)

    def doubling(self, combine):
        """Groups within groups, each of which uses the one before twice."""
        tree = group(lambda g, x: g.Math(x, 0.125), ["Float"], "Float")
        for _ in range(13):
            def build(g, x, inner=tree):
                first = g.Group(x, node_tree=inner)
                if combine == "in a row":
                    return g.Group(first, node_tree=inner)
                return g.Math(first, g.Group(x, node_tree=inner), operation="MAXIMUM")
            tree = group(build, ["Float"], "Float")
        add("cube", graph_material(lambda g: g.Emission(g.Group(0.25, node_tree=tree))))

    def test_groups_with_the_same_inputs_are_compiled_once(self):
        self.doubling("side by side")
        np.testing.assert_allclose(self.middle(), 0.375, atol=1e-3)

    def test_a_graph_past_the_limit_is_named(self):
        self.doubling("in a row")
        self.render()
        self.assertEqual(self.warnings, [
            'Material "Material": its graph has more than 20000 nodes, or too many images and ramps, and is left out'])

    def test_a_mixture_of_sixty_alike_is_any_one_of_them(self):
        def build(g):
            mixed = lacquer(g, RED)
            for count in range(2, 61):
                mixed = g.MixShader(1 / count, mixed, lacquer(g, RED))
            return mixed

        add_light("SUN", energy=3, angle=0)
        self.scene.pail.samples = 2
        monkey = add("monkey", graph_material(build), size=3)
        mixed = self.render()
        monkey.data.materials[0] = graph_material(lambda g: lacquer(g, RED))
        np.testing.assert_allclose(mixed, self.render(), rtol=1e-3, atol=1e-4)
        self.assertGreater(mixed[..., 0].mean(), 0.02)

    def test_many_lobes_do_not_depend_on_threads_or_buckets(self):
        add("monkey", graph_material(many_lacquers), size=3)
        add_light("SUN", energy=3)
        self.scene.cycles.max_bounces = 2
        self.scene.pail.samples = 4
        scene, pictures = self.export(), []
        for options in (["--threads", "1"], ["--threads", "3", "--bucket-size", "12"]):
            path = self.folder / f"{len(pictures)}.tif"
            subprocess.run(["pail", scene, "--output", path, "--depth", "16", *options], check=True)
            pictures.append(load(path))
        self.assertGreater(pictures[0][..., :3].mean(), 0.02)
        np.testing.assert_array_equal(*pictures)


class Emitters(Studio):
    def setUp(self):
        super().setUp()
        add("plane", graph_material(lambda g: g.BsdfDiffuse()), size=7)
        add("uv_sphere", graph_material(lambda g: g.BsdfAnisotropic(Roughness=0.2)), location=(0, 0, 1), radius=0.8)
        bpy.ops.object.shade_smooth()

    def world(self, build):
        self.camera.data.lens = 18
        self.scene.world = shaded(bpy.data.worlds.new("World"), build)

    def lamp(self, kind, build, **values):
        shaded(add_light(kind, **values).data, build)

    def test_procedural_world(self):
        def build(g):
            turned = g.Mapping(g.TexCoord().outputs["Generated"], Rotation=(0.3, 0.2, 1))
            return g.MixShader(g.TexGradient(turned), g.Background(g.TexChecker(Color1=RED, Scale=2)),
                               g.Background(BLUE, 3))

        self.world(build)
        self.assert_like_cycles(difference=0.06)

    def test_world_that_the_camera_sees_otherwise(self):
        self.world(lambda g: g.MixShader(g.LightPath().outputs["Is Camera Ray"], g.Background(g.Blackbody(3000)),
                                         g.Background(g.TexCoord().outputs["Window"])))
        self.assert_like_cycles()

    def test_sky_with_its_sun(self):
        self.world(lambda g: g.Background(g.TexSky(sun_elevation=0.7, sun_rotation=2), 0.02))
        self.assert_like_cycles(brightness=0.04, difference=0.08)

    def test_blackbody_lamp(self):
        self.lamp("AREA", lambda g: g.Emission(g.Blackbody(2800), g.Math(1, 1)), energy=80)
        self.assert_like_cycles(difference=0.06)

    def test_each_lamp_has_its_own_random_number(self):
        for x in (-2, 2):
            self.lamp("POINT", lambda g: g.Emission(g.MixRGB(g.ObjectInfo().outputs["Random"], RED, BLUE)), energy=200,
                      location=(x, -1, 3))
        self.assert_like_cycles(difference=0.06)

    def test_spot_with_a_pattern(self):
        self.lamp("SPOT", lambda g: g.Emission(g.TexChecker(g.TexCoord().outputs["Normal"], RED, BLUE, 3)), energy=500,
                  shadow_soft_size=0, spot_size=1.4)
        self.assert_like_cycles(difference=0.08)

    @unittest.skipUnless(BLENDER_4, "Blender 3 has no UVs on lamps")
    def test_spot_and_point_have_uvs(self):
        for kind, x, values in (("SPOT", -2, {"spot_size": 1}), ("POINT", 2, {})):
            self.lamp(kind, lambda g: g.Emission(g.TexChecker(g.TexCoord().outputs["UV"], RED, BLUE, 5)), energy=200,
                      location=(x, -1, 3), shadow_soft_size=0, **values)
        self.assert_like_cycles(difference=0.08)

    def test_falloff(self):
        self.scene.objects["Sphere"].data.materials[0] = graph_material(lambda g: g.BsdfDiffuse())
        self.lamp("SPOT", lambda g: g.Emission(Strength=g.LightFalloff(1, 4).outputs["Linear"]), energy=200,
                  shadow_soft_size=0, spot_size=1.2)
        self.assert_like_cycles()

    @unittest.skipUnless(BLENDER_4, "Blender 3 has other coordinates on lamps")
    def test_textured_panel(self):
        self.scene.objects["Sphere"].data.materials[0] = graph_material(lambda g: g.BsdfDiffuse())
        self.lamp("AREA", lambda g: g.Emission(g.NewGeometry().outputs["Parametric"]), energy=100, size=3,
                  location=(0, 0, 2.5), spread=2)
        self.assert_like_cycles(difference=0.08)
