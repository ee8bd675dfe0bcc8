"""Direct light, with its shadows, agrees with Cycles."""
import subprocess
import unittest

import bpy
import numpy as np
from pail_render.export import Export
from studio import (BLENDER_4, Studio, add, add_light, configure, feed, glow, image, load, material, matte,
                    remove_shadows)

# Brightest at 0 degrees round the axis and darkest at 270, so that a turned or mirrored profile shows.
PROFILE = """IESNA:LM-63-2002
TILT=NONE
1 1000 2 4 5 1 2 0 0 0
1 1 10
0 30 60 90
0 90 180 270 360
10 20 15 0
10 12 6 0
10 5 2 0
10 1 0 0
10 20 15 0
"""


class Lights(Studio):
    def setUp(self):
        super().setUp()
        add("plane", matte(0.8, 0.7, 0.6), size=7)
        add("uv_sphere", matte(0.2, 0.5, 0.8), location=(0, 0, 1), radius=0.8)
        bpy.ops.object.shade_smooth()

    def world(self):
        self.scene.world = configure(bpy.data.worlds.new("World"), use_nodes=True)
        return self.scene.world.node_tree.nodes["Background"]

    def test_sun(self):
        add_light("SUN", energy=3, color=(1, 0.8, 0.6), angle=0.3)
        self.assert_like_cycles()

    def test_point(self):
        add_light("POINT", energy=500, shadow_soft_size=0.4)
        self.assert_like_cycles()

    def test_spot(self):
        add_light("SPOT", energy=500, shadow_soft_size=0, spot_size=0.9, spot_blend=0.4)
        self.assert_like_cycles()

    @unittest.skipUnless(BLENDER_4, "Blender 3.4's spots are discs")
    def test_radius_blurs_a_spot(self):
        add_light("SPOT", energy=500, shadow_soft_size=0.6, spot_size=0.8, spot_blend=0.3, use_soft_falloff=False)
        self.assert_like_cycles()

    def test_scaled_rectangle(self):
        add_light("AREA", energy=150, shape="RECTANGLE", size=1, size_y=0.5).scale = (2.5, 1, 1)
        self.assert_like_cycles()

    def test_ellipse(self):
        add_light("AREA", energy=150, shape="ELLIPSE", size=3, size_y=1)
        self.assert_like_cycles()

    @unittest.skipUnless(BLENDER_4, "Blender 3.4's spread loses light")
    def test_narrow_spread(self):
        add_light("AREA", energy=50, size=2, spread=1)
        self.assert_like_cycles()

    def test_mirror_shows_the_shapes_of_lights(self):
        self.scene.objects["Plane"].data.materials[0] = material(Metallic=1, Roughness=0.05)
        add_light("AREA", (-1.5, 3, 2), (0, 0, 0.5), energy=5, shape="RECTANGLE", size=2, size_y=0.5)
        add_light("AREA", (1.7, 3, 2), (0, 0, 0), energy=5, shape="DISK", size=1.3)
        self.assert_like_cycles(brightness=0.03, difference=0.08)

    def ies_node(self, text):
        light = add_light("POINT", energy=200, shadow_soft_size=0, use_nodes=True).data
        profile = bpy.data.texts.new("Profile")
        profile.write(text)
        return feed(light.node_tree.nodes["Emission"].inputs["Strength"], "TexIES", ies=profile)

    def test_ies_profile(self):
        self.ies_node(PROFILE).inputs["Strength"].default_value = 2
        self.assert_like_cycles(brightness=0.06, difference=0.12)  # Cycles interpolates by cubics

    def test_broken_ies_profile_is_named(self):
        self.ies_node(PROFILE[:50])
        self.assertGreater(self.render()[..., :3].mean(), 0.01)
        self.assertIn('Light "Point": node "IES Texture" has no IES profile that can be read', self.warnings)

    @unittest.skipUnless(BLENDER_4, "Blender 3 has no light linking")
    def test_light_linking(self):
        for color, state in (((1, 0, 0), "INCLUDE"), ((0, 1, 0), "EXCLUDE")):
            receivers = bpy.data.collections.new("Receivers")
            receivers.objects.link(self.scene.objects["Sphere"])
            receivers.collection_objects[0].light_linking.link_state = state
            add_light("SUN", energy=3, color=color).light_linking.receiver_collection = receivers
        self.assert_like_cycles()

    @unittest.skipUnless(BLENDER_4, "Blender 3 has no shadow linking")
    def test_shadow_linking(self):
        add("cube", location=(1.5, 0, 2.5), size=1)
        for color, state in (((1, 0, 0), "INCLUDE"), ((0, 1, 0), "EXCLUDE")):
            blockers = bpy.data.collections.new("Blockers, -all")
            blockers.objects.link(self.scene.objects["Sphere"])
            blockers.collection_objects[0].light_linking.link_state = state
            add_light("SUN", energy=3, color=color).light_linking.blocker_collection = blockers
        self.assert_like_cycles()

    def test_light_groups_reach_pails_outputs(self):
        add_light("SUN", color=(1, 0, 0)).lightgroup = "key"
        add_light("SUN", color=(0, 1, 0))
        add("cube", glow(0, 0, 1), location=(2, 0, 1)).lightgroup = "key"
        export = Export(self.folder, self.fail)
        export.write(bpy.context.evaluated_depsgraph_get())
        export.path.write_bytes(export.path.read_bytes().replace(b'"file" "rgba"', b'"file" "light_key"'))
        subprocess.run(["pail", export.path, "--output", self.folder / "key.tif", "--depth", "16"], check=True)
        np.testing.assert_array_equal(load(self.folder / "key.tif").mean(axis=(0, 1))[:3] > 0.005, [True, False, True])

    def test_without_shadows(self):
        remove_shadows(add_light("SUN", energy=3))
        self.assert_like_cycles()

    def test_world_colour_through_a_portal(self):
        add_light("AREA", energy=500).data.cycles.is_portal = True
        background = self.world()
        background.inputs["Color"].default_value = (0.2, 0.3, 0.5, 1)
        background.inputs["Strength"].default_value = 2
        self.assert_like_cycles()

    def test_turned_world_image(self):
        self.camera.data.lens = 18
        up, around = np.mgrid[0:1:32j, 0:2 * np.pi:64j]
        rows = np.dstack([1 + np.sin(around), 2 * up, 1 + np.cos(2 * around), np.ones_like(up)])
        texture = feed(self.world().inputs["Color"], "TexEnvironment", image=image(rows, float_buffer=True))
        mapping = feed(texture.inputs["Vector"], "Mapping")
        mapping.inputs["Rotation"].default_value = (0.3, 0, 1)
        feed(mapping.inputs["Vector"], "TexCoord", "Generated")
        self.assert_like_cycles(brightness=0.03, difference=0.06)

    def test_sun_in_the_world_image_casts_a_clean_shadow(self):
        rows = np.full((128, 256, 4), (0.1, 0.15, 0.3, 1))
        rows[96, 40, :3] = (90000, 70000, 50000)  # beyond the range of half floats
        background = self.world()
        background.inputs["Strength"].default_value = 0.1
        picture = image(rows, float_buffer=True)
        mapping = feed(feed(background.inputs["Color"], "TexEnvironment", image=picture).inputs["Vector"], "Mapping")
        mapping.inputs["Rotation"].default_value = (0.2, 0, 0.5)
        feed(mapping.inputs["Vector"], "TexCoord", "Generated")
        self.assert_like_cycles()
