"""The view layer's passes as the compositor gets them, against those of Cycles."""
import bpy
import numpy as np
from studio import (BLENDER_4, Graph, Studio, add, add_light, configure, glow, graph_material, load, material, matte,
                    medium, quiet, shaded, slide)


class Passes(Studio):
    def setUp(self):
        super().setUp()
        configure(self.scene.render, resolution_x=72, resolution_y=48)
        configure(self.scene.cycles, max_bounces=2, samples=32)
        self.layer = bpy.context.view_layer
        self.floor = add("plane", matte(0.8, 0.6, 0.4), size=5)
        self.cube = configure(add("cube", material(Specular_IOR_Level=1), location=(0, 0, 0.5), size=1), name='A "box"')
        self.sun = add_light("SUN", rotation=(0.5, 0.9, 0), energy=3)
        self.scene.world = shaded(bpy.data.worlds.new("World"), lambda g: g.Background((0.2, 0.3, 0.4)))

    def composite(self, engine, names, matte_of=None):
        """The sockets of the Render Layers node, and with `matte_of` that of a Cryptomatte node as "Matte"."""
        self.scene.render.engine, self.scene.use_nodes = engine, True
        self.layer.update_render_passes()
        tree = self.scene.node_tree
        tree.nodes.clear()
        layers, files = tree.nodes.new("CompositorNodeRLayers"), tree.nodes.new("CompositorNodeOutputFile")
        tree.links.new(layers.outputs["Image"], tree.nodes.new("CompositorNodeComposite").inputs[0])
        files.file_slots.clear()
        files.base_path = str(self.folder / engine)
        configure(files.format, file_format="OPEN_EXR", color_depth="32", color_mode="RGBA")
        sockets = {name: layers.outputs[name] for name in names}
        if matte_of:
            picker = configure(tree.nodes.new("CompositorNodeCryptomatteV2"), scene=self.scene, matte_id=matte_of)
            sockets["Matte"] = picker.outputs["Matte"]
        for name, socket in sockets.items():
            tree.links.new(socket, files.file_slots.new(name))
        with quiet():
            bpy.ops.render.render()
        return {name: load(self.folder / engine / f"{name}0001.exr") for name in sockets}

    def assert_alike(self, names, limit=0.06, channels=3, **options):
        ours, theirs = (self.composite(engine, names, **options) for engine in ("PAIL", "CYCLES"))
        for name in ours:
            with self.subTest(name):
                first, second = (picture[name][..., :channels].clip(-20, 20) for picture in (ours, theirs))
                self.assertGreater(second.std(), 0.005)
                self.assertLess(np.abs(first - second).mean() / np.abs(second).mean(), limit)
        return ours, theirs

    def test_data(self):
        configure(self.layer, use_pass_z=True, use_pass_mist=True, use_pass_normal=True, use_pass_position=True,
                  use_pass_object_index=True, use_pass_material_index=True)
        configure(self.scene.world.mist_settings, start=4, depth=8)
        self.floor.pass_index, self.cube.pass_index, self.floor.active_material.pass_index = 3, 5, 7
        configure(self.scene.render, use_border=True, use_crop_to_border=True, border_min_x=0.25, border_max_y=0.75)
        self.assert_alike(["Depth", "Mist", "Normal", "Position", "IndexOB", "IndexMA"])
        self.assertEqual(self.warnings, [])

    def test_uv_and_occlusion_see_through_cut_outs(self):
        configure(self.layer, use_pass_uv=True, use_pass_ambient_occlusion=True)
        self.scene.world.light_settings.distance = 1.5
        add("uv_sphere", location=(-1.5, 0, 0.5), radius=0.5)  # without a material
        add("plane", graph_material(lambda g: g.BsdfTransparent()), location=(1, -1, 2))
        for hider in ("RAYTRACE", "REYES"):
            self.scene.pail.hider = hider
            self.assert_alike(["UV", "AO"])
        self.assertEqual(self.warnings, [])

    def test_aovs(self):
        def write(graph, name, **inputs):
            graph.OutputAOV(**inputs, **{"aov_name" if bpy.app.version >= (4, 2, 0) else "name": name})

        for name, kind in (('A "tint"', "COLOR"), ("Height", "VALUE")):
            configure(self.layer.aovs.add(), name=name, type=kind)
        graph, group = Graph(self.floor.active_material.node_tree), bpy.data.node_groups.new("Group", "ShaderNodeTree")
        write(graph, 'A "tint"', Color=graph.TexChecker(Color1=(1, 0, 0.5), Scale=2))
        write(graph, "Height", Value=0.25)
        inner = Graph(group)
        write(inner, "Height", Value=inner.SeparateXYZ(inner.NewGeometry()).outputs["Z"])
        Graph(self.cube.active_material.node_tree).Group(node_tree=group)
        self.assert_alike(['A "tint"', "Height"], channels=4)
        self.assertEqual(self.warnings, [])

    def test_vector(self):
        self.layer.use_pass_vector = True
        slide(self.cube, "location", (-1, 0, 0.5), (1, 0, 1))
        slide(self.camera, "location", (-0.3, -7, 4), (0.3, -7, 4))
        if BLENDER_4:  # before, Cycles leaves out a zoom
            slide(self.camera.data, "lens", 45, 55)
        self.camera.data.shift_x = 0.1
        slide(add("cone", location=(-1.5, 1, 1)).modifiers.new("Bend", "SIMPLE_DEFORM"), "angle", 0, 2)
        self.scene.frame_set(1)
        self.assert_alike(["Vector"], 0.1)
        self.assertEqual(self.warnings, [])

    def test_light_adds_up_as_in_cycles(self):
        add("cube", glow(), location=(-1.5, 0, 0.5), size=1)
        for lobe in ("diffuse", "glossy", "transmission"):
            configure(self.layer, **{f"use_pass_{lobe}_{part}": True for part in ("direct", "indirect", "color")})
        configure(self.layer, use_pass_emit=True, use_pass_environment=True)
        self.assert_alike(["Emit", "Env", "DiffCol", "DiffDir"], 0.1)
        lobes = ("Diff", "Gloss", "Trans")
        given = self.composite("PAIL", ["Image", "Emit", "Env",
                                        *(lobe + part for lobe in lobes for part in ("Dir", "Ind", "Col"))])
        total = sum((given[lobe + "Dir"] + given[lobe + "Ind"]) * given[lobe + "Col"] for lobe in lobes)
        np.testing.assert_allclose((total + given["Emit"] + given["Env"])[..., :3], given["Image"][..., :3], atol=1e-4)

    def test_volumes(self):
        configure(self.layer.cycles, use_pass_volume_direct=True, use_pass_volume_indirect=True)
        configure(self.scene.cycles, volume_bounces=2, samples=128)
        self.scene.pail.samples = 128
        add("cube", medium(lambda g: g.VolumeScatter((1, 0.6, 0.3), 1)), location=(-1.5, 0, 1.1))
        self.assert_alike(["VolumeDir", "VolumeInd"], 0.2)

    def test_light_groups(self):
        for name, owner in (("key", self.sun), ("sky", self.scene.world)):
            self.layer.lightgroups.add(name=name)
            owner.lightgroup = name
        self.assert_alike(["Combined_key", "Combined_sky"])

    def test_cryptomatte_knows_an_instance_by_its_object(self):
        self.layer.use_pass_cryptomatte_object = True
        self.cube.parent = configure(add("plane", size=2), instance_type="VERTS", show_instancer_for_render=False)
        self.assert_alike([], matte_of=self.cube.name)

    def test_cryptomatte_knows_an_asset_by_its_topmost_parent(self):
        self.layer.use_pass_cryptomatte_asset = True
        self.cube.parent = add("cone", location=(1, 1, 0))
        self.cube.parent.parent = self.sun
        self.assert_alike([], matte_of=self.sun.name)

    def test_shadow_catcher(self):
        self.floor.is_shadow_catcher = True
        self.assert_alike(["Image"])
        self.scene.render.film_transparent = True
        self.assert_alike(["Alpha"], 0.15)
        self.layer.cycles.use_pass_shadow_catcher = True
        self.assert_alike(["Shadow Catcher", "Alpha"])
        self.assertEqual(self.warnings, [])

    def test_noisy_image_is_the_picture_without_denoising(self):
        self.scene.pail.samples = 4
        noisy = self.composite("PAIL", ["Image"])["Image"]
        self.scene.pail.denoise = self.layer.cycles.denoising_store_passes = True
        given = self.composite("PAIL", ["Image", "Noisy Image", "Denoising Albedo"])
        np.testing.assert_allclose(given["Noisy Image"], noisy, atol=1e-5)
        self.assertGreater(np.abs(given["Image"] - noisy).max(), 0.005)
        np.testing.assert_allclose(given["Denoising Albedo"][10, 36, :3], (0.8, 0.6, 0.4), atol=0.01)

    def test_names_what_it_cannot_give(self):
        configure(self.layer, use_pass_vector=True, use_pass_shadow=True)
        self.scene.render.use_motion_blur = True
        for number in range(17):
            self.layer.aovs.add().name = f"Dirt {number}"
        self.render()
        self.assertCountEqual(self.warnings, [
            'The pass "Shadow" is not rendered', 'The pass "Vector" is black, since there is motion blur',
            'The pass "Dirt 16" is past the limit of 128 channels, and is not rendered'])
