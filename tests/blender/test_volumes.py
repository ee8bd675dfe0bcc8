"""Media in meshes and in the world, Volume objects and smoke, against Cycles."""
import contextlib
import shutil
import unittest

import bpy
import numpy as np
from mathutils import Vector
from studio import (BLENDER_4, VOXEL_BALL, Gallery, Studio, add, add_light, add_volume, configure, filled,
                    graph_material, matte, medium, shaded)

RED, BLUE = (0.9, 0.3, 0.1), (0.1, 0.4, 0.9)


class InMeshes(Gallery):
    def setUp(self):
        super().setUp()
        configure(self.scene.cycles, max_bounces=4, volume_bounces=1, volume_step_rate=0.5)
        add("plane", matte(0.5, 0.5, 0.5), size=40, location=(0, 1.5, 0), rotation=(np.pi / 2, 0, 0))
        add_light("SUN", rotation=(1.2, 0.2, 0.3), energy=3)

    def compare(self, volumes, surface=lambda g: None):
        self.exhibit(dict.fromkeys(volumes, surface))
        for name, build in volumes.items():
            made = filled(bpy.data.materials[name], build)
            made.node_tree.nodes.remove(made.node_tree.nodes["Principled BSDF"])
        self.assert_each_like_cycles()

    def test_uniform(self):
        self.compare({
            "Absorption": lambda g: g.VolumeAbsorption(RED, 1),
            "Scatter": lambda g: g.VolumeScatter(BLUE, 1.5, -0.5),
            "Emission": lambda g: g.Emission(RED, 0.5),
            "Principled": lambda g: g.VolumePrincipled(Color=RED, Density=2, Anisotropy=0.4, Absorption_Color=BLUE),
            "Glow": lambda g: g.VolumePrincipled(Emission_Strength=0.5, Emission_Color=BLUE),
            "Blackbody": lambda g: g.VolumePrincipled(Blackbody_Intensity=1, Temperature=2200, Blackbody_Tint=RED),
            "Mix": lambda g: g.MixShader(0.3, g.VolumeAbsorption(BLUE, 2), g.VolumePrincipled(Emission_Strength=0.4)),
            "A BSDF": lambda g: g.AddShader(g.BsdfPrincipled(), g.VolumeScatter(RED, 1)),
            "Object's": lambda g: g.VolumeAbsorption(BLUE, g.ObjectInfo().outputs["Random"]),
            "No grid": lambda g: g.VolumeAbsorption(BLUE, g.VolumeInfo().outputs["Density"]),
        })

    @unittest.skipUnless(BLENDER_4, "Cycles 3.4 makes two phase functions far brighter than Cycles 4.3 does")
    def test_two_lobes(self):
        self.compare({"Both": lambda g: g.AddShader(g.VolumeScatter(RED, 1, 0.7), g.VolumeScatter(RED, 0.5, -0.6))})

    def test_varying(self):
        def height(g, coordinates):
            return g.Math(g.SeparateXYZ(g.TexCoord().outputs[coordinates]).outputs["Z"], 2, operation="POWER")

        self.compare({
            "Generated": lambda g: g.VolumeAbsorption(RED, g.Math(height(g, "Generated"), 3, operation="MULTIPLY")),
            "Object": lambda g: g.VolumeScatter(BLUE, height(g, "Object")),
            "Noise": lambda g: g.Emission(g.TexNoise(Scale=3).outputs["Color"], 0.5),
        })

    def test_under_a_surface(self):
        self.compare({"Scatter": lambda g: g.VolumeScatter(RED, 2), "Emission": lambda g: g.Emission(BLUE, 1)},
                     lambda g: g.MixShader(0.3, g.BsdfTransparent(), g.AddShader(g.BsdfDiffuse(), g.VolumeScatter())))


class Air(Studio):
    def setUp(self):
        super().setUp()
        configure(self.scene.render, resolution_x=48, resolution_y=32)
        self.scene.cycles.samples = 256
        add("plane", matte(), size=8)
        add("cube", matte(), size=0.6, location=(0, 0, 1.5))
        self.spot = add_light("SPOT", location=(0, 0, 4), rotation=(0, 0, 0), energy=400, spot_size=1)
        self.scene.world = shaded(bpy.data.worlds.new("World"), lambda g: g.Background((0, 0, 0)))

    def test_the_world(self):
        filled(self.scene.world, lambda g: g.VolumePrincipled(Color=RED, Density=0.1, Anisotropy=0.3))
        self.assert_like_cycles(0.03, 0.1)

    def test_a_lamp_that_media_do_not_see(self):
        add("cube", medium(lambda g: g.VolumeScatter(RED, 0.1)), size=20)
        self.spot.visible_volume_scatter = False
        self.assert_like_cycles(0.03, 0.1)

    def test_what_is_clear_tints_the_sky(self):
        shaded(self.scene.world, lambda g: g.Background((0.8, 0.8, 0.8)))
        self.camera.rotation_euler.x = 1.8
        cube = add("cube", size=3, location=(0, 0, 6))
        for made in (medium(lambda g: g.VolumeAbsorption(RED, 1)), graph_material(lambda g: g.BsdfTransparent(RED))):
            cube.active_material = made
            for self.scene.pail.hider in ("RAYTRACE", "REYES"):
                self.assert_like_cycles()


class Grids(Studio):
    def setUp(self):
        super().setUp()
        configure(self.scene.render, resolution_x=48, resolution_y=32)
        configure(self.scene.cycles, max_bounces=4, samples=64)
        add("plane", matte(0.3, 0.3, 0.3), size=30, location=(0, 0, -1.5))
        add_light("SUN", energy=3)

    def render(self, engine="PAIL"):
        """Debian's Cycles puts a voxel's corner where OpenVDB has its middle."""
        for each in self.scene.objects:
            if each.type == "VOLUME" and each.data.filepath:
                step = Vector((-0.5 / 7,) * 3) * each.scale if engine == "CYCLES" else Vector()
                each.delta_location = each.rotation_euler.to_matrix() @ step
        return super().render(engine)

    def test_density_follows_the_scale_or_not(self):
        add_volume(location=(-1.5, 0, 0), rotation=(0.5, 0, 1)).scale = (1.5, 1, 2)
        fixed = add_volume(location=(1.5, 0, 0))
        fixed.scale, fixed.data.render.space = (1.5, 1.5, 1.5), "WORLD"
        self.assert_like_cycles()

    def test_attributes(self):
        builds = [lambda g: g.VolumePrincipled(Color=(1, 1, 1), Color_Attribute="color", Density=4,
                                               Blackbody_Intensity=1, Temperature=2000),
                  lambda g: g.Emission(g.VolumeInfo().outputs["Color"], g.VolumeInfo().outputs["Density"]),
                  lambda g: g.VolumePrincipled(Color=g.Attribute(attribute_name="color"), Density_Attribute="",
                                               Density=g.Math(g.Attribute(attribute_name="density").outputs["Fac"],
                                                              g.TexChecker(Scale=1).outputs["Fac"],
                                                              operation="MULTIPLY"))]
        for index, build in enumerate(builds):
            add_volume(surface=medium(build), location=(2 * index - 2, 0, 0)).scale = (1.3, 1.3, 1.3)
        self.assert_like_cycles(0.03)

    def test_a_sequence_and_a_packed_file(self):
        shutil.copy(VOXEL_BALL, self.folder / "ball_0001.vdb")
        (self.folder / "ball_0002.vdb").write_bytes(b"not the frame's")
        volume = add_volume(self.folder / "ball_0002.vdb")
        configure(volume.data, is_sequence=True, frame_duration=2)
        picture = self.assert_like_cycles()
        configure(volume.data, is_sequence=False, filepath=str(self.folder / "ball_0001.vdb"))
        bpy.ops.file.pack_all()
        (self.folder / "ball_0001.vdb").unlink()
        np.testing.assert_allclose(self.render(), picture, atol=1e-3)

    def test_a_modifiers_grids(self):
        monkey = configure(add("monkey"), hide_render=True)
        bpy.ops.object.volume_add()
        configure(bpy.context.object.modifiers.new("Fill", "MESH_TO_VOLUME"), object=monkey, density=4)
        self.assert_like_cycles()

    @unittest.skipIf(BLENDER_4, "Debian's Blender 4.3 crashes on any fluid")
    def test_smoke(self):
        self.enterContext(contextlib.chdir(self.folder))  # where Blender writes a table of noise
        add("uv_sphere", radius=0.6, location=(0.3, 0, -0.5)).hide_render = True
        bpy.ops.object.quick_smoke(style="BOTH")
        configure(bpy.context.object.modifiers[0].domain_settings, resolution_max=16, use_adaptive_domain=True,
                  cache_directory=str(self.folder / "cache"))
        for frame in range(1, 6):
            self.scene.frame_set(frame)
        self.assert_like_cycles(0.05, 0.08)

    def test_names_what_it_leaves_out(self):
        paint = matte()
        add_volume(self.folder / "lost.vdb").name = "Lost"
        add_volume(surface=paint).name = "Matte"
        self.render()
        self.assertEqual(len(self.warnings), 2)
        self.assertRegex(self.warnings[0], 'Object "Lost" cannot be read from ".*lost.vdb"')
        self.assertEqual(self.warnings[1], 'Object "Matte" is left out, since its material reads none of its grids')
