"""Bounce light follows the scene's Cycles settings, and the hider suits the scene."""
import bpy
import numpy as np
from pail_render import transport
from studio import Studio, add, add_light, configure, glow, matte


class Bounces(Studio):
    """In a white room with one red wall, most light has bounced."""

    def setUp(self):
        super().setUp()
        configure(self.scene.render, resolution_x=48, resolution_y=32)
        configure(self.scene.cycles, max_bounces=12, samples=256)
        self.scene.pail.samples = 128
        self.camera.data.lens = 18
        room = add("cube", matte(0.8, 0.8, 0.8), location=(0, -2, 2), size=12)
        room.data.materials.append(matte(0.8, 0.1, 0.1))
        room.data.polygons[0].material_index = 1
        add("cube", matte(0.1, 0.7, 0.2), location=(1, 0, -2), size=4)
        self.panel = add("plane", glow(10, 10, 10), location=(0, 0, 7.9), size=4)

    def test_glowing_panel_with_each_hider(self):
        for hider in ("RAYTRACE", "REYES"):
            with self.subTest(hider):
                self.scene.pail.hider = hider
                self.assert_like_cycles()

    def test_limit_on_diffuse_bounces(self):
        full = self.render()[..., :3].mean()
        self.scene.cycles.diffuse_bounces = 1
        self.assertLess(self.assert_like_cycles()[..., :3].mean(), 0.7 * full)

    def test_more_bounces_than_pail_takes(self):
        self.scene.pail.samples = 4
        few = self.render()[..., :3].mean()
        configure(self.scene.cycles, max_bounces=1024, diffuse_bounces=1024)
        self.assertGreater(self.render()[..., :3].mean(), 1.05 * few)
        self.assertEqual(self.warnings, ["Paths end after 128 bounces"])

    def test_clamped_indirect_light(self):
        bpy.data.objects.remove(self.panel)
        add_light("POINT", energy=2000, shadow_soft_size=0)
        full = self.render()[..., :3].mean()
        self.scene.cycles.sample_clamp_indirect = 0.05
        self.assertLess(self.assert_like_cycles(brightness=0.1, difference=0.12)[..., :3].mean(), 0.8 * full)

    def test_seed_and_samples(self):
        def render(seed, samples):
            configure(self.scene.pail, seed=seed, samples=samples)
            return self.render()[..., :3]

        np.testing.assert_array_equal(render(1, 4), render(1, 4))
        coarse, fine = (np.abs(render(1, samples) - render(2, samples)).mean() for samples in (4, 64))
        self.assertGreater(fine, 0)
        self.assertLess(fine, 0.35 * coarse)

    def test_denoising(self):
        self.scene.pail.samples = 64
        clean = self.render()
        self.scene.pail.samples = 2
        noisy = self.render()
        self.scene.pail.denoise = True
        self.assertLess(np.abs(self.render() - clean).mean(), 0.7 * np.abs(noisy - clean).mean())
        self.assertEqual([line for line in self.warnings if "guided filter stands in" not in line], [])

    def test_adaptive_sampling_follows_cycles(self):
        def render(samples, adaptive, least=0):
            self.scene.pail.samples = samples
            configure(self.scene.cycles, use_adaptive_sampling=adaptive, adaptive_threshold=1,
                      adaptive_min_samples=least)
            return self.render()

        full = render(32, False)
        self.assertGreater(np.abs(render(32, True) - full).mean(), 0)
        np.testing.assert_array_equal(render(32, True, least=32), full)


class Hider(Studio):
    def chosen(self):
        return transport.choose_hider(bpy.context.evaluated_depsgraph_get())

    def test_reyes_is_for_blur_on_large_faces(self):
        add("cube")
        self.assertEqual(self.chosen(), "RAYTRACE")
        self.scene.render.use_motion_blur = True
        self.assertEqual(self.chosen(), "REYES")
        add("grid", x_subdivisions=100, y_subdivisions=100)
        self.assertEqual(self.chosen(), "RAYTRACE")

    def test_rays_are_for_hair(self):
        self.scene.render.use_motion_blur = True
        add("cube").modifiers.new("Fur", "PARTICLE_SYSTEM").particle_system.settings.type = "HAIR"
        self.assertEqual(self.chosen(), "RAYTRACE")

    def test_the_users_choice_holds_unless_unbiased(self):
        self.scene.pail.hider = "REYES"
        self.assertEqual(self.chosen(), "REYES")
        self.scene.pail.unbiased = True
        self.assertEqual(self.chosen(), "RAYTRACE")
