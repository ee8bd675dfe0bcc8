"""Principled BSDF inputs and their images agree with Cycles."""
import subprocess
import unittest

import bpy
import numpy as np
from pail_render.export import Export
from studio import (BLENDER_4, Studio, add, add_light, configure, feed, glow, image, load, material, matte, principled,
                    socket, surface_socket)


def ramps():
    up, across = np.mgrid[0:1:32j, 0:1:48j]
    return np.dstack([across, up, (across > 0.7) & (up > 0.5), np.clip(2 * across, 0, 1)])


def grey(values):
    return np.dstack([values, values, values, np.ones_like(values)])


class Materials(Studio):
    def setUp(self):
        super().setUp()
        add_light("SUN", rotation=(0.3, 0.5, 0), energy=3, angle=0)

    def assert_like_cycles(self):
        """The limits are wider than for lights: Blender 3 has another reflection model, and Cycles interpolates
        sRGB images before it decodes them."""
        super().assert_like_cycles(brightness=0.05, difference=0.08)

    def ball(self, surface, x=0):
        add("uv_sphere", surface, location=(x, 0, 0), radius=1.2, segments=48, ring_count=24)
        bpy.ops.object.shade_smooth()

    def textured_plane(self, name, output="Color"):
        paint = material()
        self.plane = add("plane", paint, size=4.5)
        return feed(socket(principled(paint), name), "TexImage", output, image=image(ramps()))

    def test_plastic_and_metal(self):
        self.ball(material(Base_Color=(0.6, 0.1, 0.1, 1), Specular_IOR_Level=0.5, Roughness=0.4), -1.3)
        self.ball(material(Base_Color=(0.9, 0.7, 0.3, 1), Metallic=1, Roughness=0.5), 1.3)
        self.assert_like_cycles()

    def test_coat(self):
        self.ball(material(Base_Color=(0.3, 0.02, 0.02, 1), Coat_Weight=1, Coat_Roughness=0.3))
        # Blender 3's clear coat reflects as much, in a lobe with longer tails than GGX.
        Studio.assert_like_cycles(self, brightness=0.05, difference=0.05 if BLENDER_4 else 0.1)

    @unittest.skipUnless(BLENDER_4, "Blender 3 has other layers")
    def test_tinted_coat_and_sheen(self):
        self.ball(material(Coat_Weight=1, Coat_Roughness=0.3, Coat_IOR=1.8, Coat_Tint=(0.9, 0.6, 0.2, 1)), -1.3)
        self.ball(material(Base_Color=(0.1, 0.1, 0.3, 1), Sheen_Weight=1, Sheen_Tint=(1, 0.5, 0.5, 1)), 1.3)
        Studio.assert_like_cycles(self)

    def test_anisotropy_turns_from_the_uv_tangent(self):
        for x, turn in ((-1.3, 0), (1.3, 0.15)):
            brushed = material(Metallic=1, Roughness=0.4, Anisotropic=0.8, Anisotropic_Rotation=turn)
            feed(principled(brushed).inputs["Tangent"], "Tangent", direction_type="UV_MAP")
            self.ball(brushed, x)
        self.assert_like_cycles()

    def test_glass_and_glossy_nodes(self):
        bpy.data.objects.remove(self.scene.objects["Sun"])
        self.scene.cycles.max_bounces = 8
        self.scene.world = configure(bpy.data.worlds.new("World"), use_nodes=False, color=(0.2, 0.2, 0.2))
        add("cube", glow(1, 0.8, 0.6), location=(0, 1, -1.5)).scale = (1.5, 1, 0.1)
        for x, kind in ((-1.2, "BsdfGlass"), (1.2, "BsdfAnisotropic" if BLENDER_4 else "BsdfGlossy")):
            surface = material()
            node = feed(surface_socket(surface), kind)
            node.inputs["Color"].default_value = (0.4, 0.9, 0.7, 1)
            node.inputs["Roughness"].default_value = 0
            add("cube", surface, location=(x, 0, 0), rotation=(0.3, 0.2, 0.6), size=1.6)
        self.assert_like_cycles()

    def test_translucent_node(self):
        bpy.data.objects.remove(self.scene.objects["Sun"])
        leaf = material()
        feed(surface_socket(leaf), "BsdfTranslucent").inputs["Color"].default_value = (0.2, 0.7, 0.1, 1)
        add("plane", leaf, size=4.5)
        add_light("POINT", location=(0, 0, -1), energy=50, shadow_soft_size=0)
        self.assert_like_cycles()

    def test_each_image_has_its_own_place_and_sampler(self):
        self.textured_plane("Base Color").extension = "EXTEND"
        squares = feed(socket(principled(self.plane.active_material), "Emission Color"), "TexImage",
                       image=image(ramps()[::8, :16:-8]), interpolation="Closest", extension="CLIP")
        mapping = feed(squares.inputs["Vector"], "Mapping")
        mapping.inputs["Location"].default_value = (-0.2, -0.4, 0)
        mapping.inputs["Scale"].default_value = (1.5, 2, 1)
        for corner in self.plane.data.uv_layers.new(name="Second").data:
            corner.uv = corner.uv.yx
        feed(mapping.inputs["Vector"], "UVMap", uv_map="Second")
        self.assert_like_cycles()

    def test_srgb_colour_image(self):
        self.textured_plane("Base Color").extension = "EXTEND"
        self.assert_like_cycles()

    def test_mapped_image_on_a_named_uv_layer(self):
        mapping = feed(self.textured_plane("Base Color").inputs["Vector"], "Mapping")
        mapping.inputs["Rotation"].default_value = (0, 0, 0.5)
        mapping.inputs["Scale"].default_value = (2, 1, 1)
        layer = self.plane.data.uv_layers.new(name="Second")
        for corner in layer.data:
            corner.uv = corner.uv.yx
        feed(mapping.inputs["Vector"], "UVMap", uv_map="Second")
        self.assert_like_cycles()

    def test_alpha_image(self):
        self.scene.render.film_transparent = True
        self.textured_plane("Alpha", "Alpha").extension = "EXTEND"
        self.assert_like_cycles()

    def test_clear_texels_lend_a_distant_cutout_no_colour(self):
        stripes = np.tile([(0.2, 0.9, 0.2, 1), (1, 0, 1, 0)], (256, 256, 1))
        texture = self.textured_plane("Base Color")
        texture.image = image(stripes)
        texture.interpolation = "Closest"
        texture.id_data.links.new(texture.outputs["Alpha"], principled(self.plane.active_material).inputs["Alpha"])
        self.scene.pail.samples = self.scene.cycles.samples = 128
        Studio.assert_like_cycles(self, brightness=0.03, difference=0.1)

    def test_mix_with_a_transparent_shader(self):
        self.scene.render.film_transparent = True
        leaf = material()
        add("plane", leaf, size=4.5)
        mix = feed(surface_socket(leaf), "MixShader")
        feed(mix.inputs[0], "TexImage", "Alpha", image=image(ramps()), extension="EXTEND")
        feed(mix.inputs[1], "BsdfTransparent")
        feed(mix.inputs[2], "BsdfDiffuse")
        self.assert_like_cycles()

    def test_highlight_has_the_size_of_its_light(self):
        configure(self.scene.objects["Sun"].data, angle=0.8, energy=1)
        self.ball(material(Metallic=1, Roughness=0.1))
        Studio.assert_like_cycles(self, brightness=0.1, difference=0.25)

    def test_one_channel_as_metallic(self):
        paint = material(Roughness=0.6)
        add("plane", paint, size=4.5)
        channels = feed(principled(paint).inputs["Metallic"], "SeparateColor", "Green")
        feed(channels.inputs[0], "TexImage", image=image(ramps(), is_data=True), extension="EXTEND")
        self.assert_like_cycles()

    def test_normal_map(self):
        # From above, since Cycles turns back any normal that would mirror the eye into the surface.
        configure(self.camera, location=(0, 0, 12), rotation_euler=(0, 0, 0))
        paint = matte()
        add("plane", paint, size=4.5, rotation=(0, 0, 0.6))
        rows = np.dstack([0.2 + 0.6 * ramps()[..., :2], np.full((32, 48), 0.85), np.ones((32, 48))])
        normal_map = feed(paint.node_tree.nodes["Diffuse BSDF"].inputs["Normal"], "NormalMap")
        feed(normal_map.inputs["Color"], "TexImage", image=image(rows, is_data=True), extension="EXTEND")
        Studio.assert_like_cycles(self)

    def test_bump_image(self):
        paint = matte()
        add("plane", paint, size=4.5)
        configure(self.camera, location=(0, 0, 12), rotation_euler=(0, 0, 0))
        waves = 0.5 + 0.5 * np.sin(9 * ramps()[..., 0] + 5 * ramps()[..., 1])
        bump = feed(paint.node_tree.nodes["Diffuse BSDF"].inputs["Normal"], "Bump", invert=True)
        bump.inputs["Distance"].default_value = 0.5
        feed(bump.inputs["Height"], "TexImage", image=image(grey(waves), float_buffer=True), extension="EXTEND")
        self.assert_like_cycles()

    def test_roughness_image(self):
        self.scene.objects["Sun"].rotation_euler = (-0.8, 0, 0)
        texture = self.textured_plane("Roughness")
        texture.image = image(grey(0.45 + 0.5 * ramps()[..., 0]), is_data=True)
        principled(self.plane.active_material).inputs["Metallic"].default_value = 1
        self.assert_like_cycles()

    def test_glowing_image_through_glass(self):
        self.scene.cycles.max_bounces = 4
        bpy.data.objects.remove(self.scene.objects["Sun"])
        self.textured_plane("Emission Color").extension = "EXTEND"
        principled(self.plane.active_material).inputs["Base Color"].default_value = (0, 0, 0, 1)
        self.plane.location = (0, 1, -1.3)
        self.ball(material(Base_Color=(1, 1, 1, 1), Transmission_Weight=1, Roughness=0, IOR=1.3))
        self.assert_like_cycles()

    def test_pixels_do_not_depend_on_threads_or_buckets(self):
        paint = material(Specular_IOR_Level=0.5, Roughness=0.2)
        feed(feed(principled(paint).inputs["Normal"], "NormalMap").inputs["Color"], "TexImage", image=image(ramps()))
        self.ball(paint)
        add("plane", paint, size=6, location=(0, 0, -1.2))
        add_light("AREA", energy=100)
        add_light("SPOT", energy=100)
        export = Export(self.folder, self.fail)
        export.write(bpy.context.evaluated_depsgraph_get())
        pictures = []
        for options in (["--threads", "1"], ["--threads", "3", "--bucket-size", "12"]):
            path = self.folder / f"{len(pictures)}.tif"
            subprocess.run(["pail", export.path, "--output", path, "--depth", "16", *options], check=True)
            pictures.append(load(path))
        self.assertGreater(pictures[0][..., :3].mean(), 0.05)
        np.testing.assert_array_equal(*pictures)

    def test_other_shaders_and_no_nodes(self):
        lamp = material()
        emission = feed(surface_socket(lamp), "Emission")
        emission.inputs["Color"].default_value = (0.1, 0.3, 0.2, 1)
        emission.inputs["Strength"].default_value = 2
        self.ball(lamp, -1.3)
        self.ball(configure(bpy.data.materials.new("Plain"), diffuse_color=(0.2, 0.3, 0.8, 1)), 1.3)
        self.assert_like_cycles()
