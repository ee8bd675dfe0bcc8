"""The hair BSDFs agree with Cycles, on particle hair."""
import bpy
import numpy as np
from studio import Studio, add, add_light, configure, glow, graph_material


class Hair(Studio):
    def compare(self, build, brightness=0.05, difference=0.08):
        ball = add("ico_sphere", glow(0, 0, 0), radius=0.5)
        ball.data.materials.append(graph_material(build))
        settings = ball.modifiers.new("Fur", "PARTICLE_SYSTEM").particle_system.settings
        configure(settings, type="HAIR", count=1500, hair_length=1, material=2, radius_scale=0.012, brownian_factor=0.1)
        self.scene.cycles.max_bounces = 6
        add_light("SUN", energy=3, angle=0.5, rotation=(1, 0.5, 0))
        add_light("SUN", energy=1, angle=0.5, rotation=(-1.2, -0.3, 0))
        # Over blocks, since Cycles's pixels are mostly noise at so few samples.
        ours, theirs = (pixels[..., :3].reshape(4, 16, 6, 16, 3).mean(axis=(1, 3)) for pixels in self.render_both())
        self.assertEqual(self.warnings, [])
        np.testing.assert_allclose(ours.mean(axis=(0, 1)), theirs.mean(axis=(0, 1)), rtol=brightness)
        self.assertLess(np.abs(ours - theirs).mean() / theirs.mean(), difference)

    def principled(self, mode, **inputs):
        self.compare(lambda g: g.BsdfHairPrincipled(parametrization=mode, **inputs))

    def test_blond_with_a_colour_for_each_strand(self):
        self.principled("MELANIN", Melanin=0.2, Melanin_Redness=0.3, Random_Color=0.8, Random_Roughness=0.4)

    def test_dark_and_tinted(self):
        self.principled("MELANIN", Melanin=0.7, Tint=(0.3, 1, 1, 1), Offset=0.15, IOR=1.8)

    def test_direct_colour(self):
        self.principled("COLOR", Color=(0.1, 0.3, 0.6, 1), Roughness=0.5, Radial_Roughness=0.7)

    def test_absorption(self):
        self.principled("ABSORPTION", Absorption_Coefficient=(1, 0.1, 0.5))

    def test_reflection(self):
        self.compare(lambda g: g.BsdfHair(component="Reflection", Offset=0.1, RoughnessU=0.2, RoughnessV=0.4))

    def test_transmission(self):
        """Cycles is about 5% darker: it drops the light samples, but not the rays, on the side of a round normal."""
        self.compare(lambda g: g.BsdfHair(component="Transmission", Offset=0.1, RoughnessU=0.2), 0.1, 0.12)

    def test_huangs_model_gets_a_warning(self):
        if bpy.app.version < (4, 0, 0):
            self.skipTest("Blender 4 has it")
        add("cube", graph_material(lambda g: g.BsdfHairPrincipled(model="HUANG")))
        self.render()
        self.assertRegex(" ".join(self.warnings), "Huang model as Chiang's")
