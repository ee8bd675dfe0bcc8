"""Lights and worlds with graphs or with ray visibility, over a floor that is part mirror."""
import unittest

import bpy
from studio import BLENDER_4, Studio, add, add_light, configure, graph_material, shaded

RED, BLUE = (1, 0.1, 0.1), (0.1, 0.1, 1)


class Mirrored(Studio):
    def setUp(self):
        super().setUp()
        add("plane", size=7, surface=graph_material(
            lambda g: g.MixShader(0.3, g.BsdfDiffuse(), g.BsdfAnisotropic(Roughness=0, distribution="GGX"))))

    def lamp(self, kind, build, **values):
        made = add_light(kind, (0, 3.5, 3), (-0.5, 0.1, 0.3), **values)
        shaded(made.data, build)
        return made

    def world(self, build):
        self.camera.data.lens = 25
        self.scene.world = shaded(bpy.data.worlds.new("World"), build)

    @unittest.skipUnless(BLENDER_4, "Blender 3 has other coordinates on lamps")
    def test_textured_area_light(self):
        self.lamp("AREA", lambda g: g.Emission(g.TexCoord().outputs["UV"]), energy=100, size=2).scale.x = -1
        self.assert_like_cycles(brightness=0.03, difference=0.08)

    def test_area_light_with_a_solid_pattern(self):
        self.lamp("AREA", lambda g: g.Emission(g.TexChecker(g.TexCoord().outputs["Object"], RED, BLUE, 1.1)),
                  energy=100, shape="ELLIPSE", size=1, size_y=1.5).scale = (3, 1.5, 1)
        self.scene.pail.samples = self.scene.cycles.samples = 128
        self.assert_like_cycles(brightness=0.03, difference=0.08)

    @unittest.skipUnless(BLENDER_4, "Blender 3.4's spread loses light")
    def test_narrow_beam_projects_its_texture(self):
        self.lamp("AREA", lambda g: g.Emission(g.TexChecker(g.TexCoord().outputs["UV"], RED, BLUE, 3)),
                  energy=50, size=3, spread=0.05)
        self.assert_like_cycles(brightness=0.03, difference=0.08)

    def test_falloff_of_an_area_light(self):
        self.lamp("AREA", lambda g: g.Emission(RED, g.LightFalloff(30, 4).outputs["Linear"]), energy=1, size=2)
        self.assert_like_cycles(brightness=0.03, difference=0.08)

    def test_falloff_of_a_point(self):
        self.lamp("POINT", lambda g: g.Emission(BLUE, g.LightFalloff(30, 0).outputs["Constant"]), energy=1,
                  shadow_soft_size=0.5)
        self.assert_like_cycles(brightness=0.04, difference=0.1)

    def test_falloff_that_also_colours_needs_a_shader(self):
        def build(g):
            falloff = g.LightFalloff(0.1, 0).outputs["Linear"]
            return g.Emission(g.MixRGB(falloff, RED, BLUE), falloff)

        self.lamp("AREA", build, energy=200, size=2).visible_glossy = False
        ours, theirs = (picture[..., :3] for picture in self.render_both())
        self.assertEqual(self.warnings, ['Light "Area": its nodes need a light shader, which mirrors do not show'])
        self.assertLess(abs(ours - theirs).mean() / theirs.mean(), 0.08)

    def test_ray_visibility_of_lights(self):
        configure(self.lamp("AREA", lambda g: g.Emission(RED), energy=200, size=2), visible_glossy=False)
        configure(self.lamp("AREA", lambda g: g.Emission(BLUE), energy=20, size=1), visible_diffuse=False,
                  location=(0, 3, 2.5))
        self.assert_like_cycles()

    def test_ray_visibility_of_the_world(self):
        self.world(lambda g: g.Background(BLUE))
        configure(self.scene.world.cycles_visibility, camera=False, glossy=False)
        self.assert_like_cycles(difference=0.08)

    def test_world_that_reflections_see_otherwise(self):
        self.world(lambda g: g.MixShader(g.LightPath().outputs["Is Glossy Ray"], g.Background(BLUE), g.Background(RED)))
        self.assert_like_cycles()
