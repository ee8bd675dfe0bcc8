"""What Blender saves and exports, opened by `pail` itself."""
import os
import subprocess
import unittest

import bpy
import numpy as np
from studio import Studio, add, add_light, configure, load, matte, quiet, slide


@unittest.skipUnless("PAIL_HAS_IMPORTER" in os.environ, "the importer is not built")
class Files(Studio):
    def pail(self, name, *options):
        command = ["pail", "--resolution=96x64", *options, name]
        environment = os.environ | {"PAIL_BLENDER": bpy.app.binary_path}
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)

    def save(self, name):
        path = str(self.folder / name)
        with quiet():
            if name.endswith(".blend"):
                bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
            elif name.endswith(".fbx"):
                bpy.ops.export_scene.fbx(filepath=path, bake_anim_use_all_actions=False)
            elif bpy.app.build_options.collada:
                bpy.ops.wm.collada_export(filepath=path)
            else:
                self.skipTest("this Blender is built without Collada")
        return name

    def picture(self, name, *options):
        outcome = self.pail(self.save(name), "--output=out.exr", *options)
        self.assertEqual(outcome.returncode, 0, outcome.stderr)
        return load(self.folder / "out.exr")

    def test_blend_is_the_add_ons_render(self):
        self.scene.render.film_transparent = True
        slide(add("cube", matte()), "location", (-2, 0, 0), (2, 0, 0))
        add("cube", matte(), size=20).hide_render = True
        add_light("SUN", energy=3)
        np.testing.assert_allclose(self.picture("a.blend"), self.render(), atol=0.01)
        later = self.picture("a.blend", "--frames=2")
        self.scene.frame_set(2)
        np.testing.assert_allclose(later, self.render(), atol=0.01)
        self.assertEqual(self.pail("a.blend", "--frames=0,2").stderr, "")
        self.assertEqual(sorted(path.name for path in self.folder.glob("*.tif")), ["a.0000.tif", "a.0002.tif"])

    def test_blend_without_a_camera_is_framed(self):
        self.scene.render.film_transparent = True
        add("cube", matte(), location=(900, 0, 0))
        bpy.data.objects.remove(self.camera)
        alpha = self.picture("a.blend")[..., 3]
        self.assertGreater(alpha.mean(), 0.2)
        self.assertLess(max(alpha[0].max(), alpha[-1].max()), 0.01)

    def test_blend_runs_no_scripts_and_writes_no_files(self):
        mark = self.folder / "mark"
        code = f"open({str(mark)!r}, 'w')"
        script = configure(bpy.data.texts.new("script.py"), use_module=True)
        script.write(code)
        add("cube", matte()).driver_add("location", 0).driver.expression = f"0 * id({code})"
        self.scene.render.use_freestyle = self.scene.use_nodes = True
        freestyle = configure(bpy.context.view_layer.freestyle_settings, mode="SCRIPT")
        freestyle.modules.new().script = script
        nodes = self.scene.node_tree.nodes
        writer = configure(nodes.new("CompositorNodeOutputFile"), base_path=str(mark))
        self.scene.node_tree.links.new(nodes["Render Layers"].outputs[0], writer.inputs[0])
        self.save("a.blend")
        mark.unlink(missing_ok=True)
        outcome = self.pail("a.blend")
        self.assertEqual(outcome.returncode, 0, outcome.stderr)
        self.assertIn("a.blend: warning: The file's own scripts are not run", outcome.stderr)
        self.assertFalse(mark.exists())

    def test_blends_images_are_guarded(self):
        picture = bpy.data.images.new("map", 2, 2)
        configure(picture, filepath_raw=str(self.folder / "a.tif"), file_format="TIFF", use_fake_user=True).save()
        before = (self.folder / "a.tif").read_bytes()
        add("cube", matte())
        outcome = self.pail(self.save("a.blend"))
        self.assertIn("the job reads that file", outcome.stderr)
        self.assertEqual(outcome.returncode, 1)
        self.assertEqual((self.folder / "a.tif").read_bytes(), before)

    def test_damaged_blend(self):
        path = self.folder / self.save("a.blend")
        path.write_bytes(path.read_bytes()[:2000])
        outcome = self.pail("a.blend")
        self.assertEqual(outcome.returncode, 1)
        self.assertRegex(outcome.stderr, r"^a\.blend: error: [^\n]+\n$")

    def test_exported_lamps_keep_their_watts(self):
        surface = configure(bpy.data.materials.new("Grey"), diffuse_color=(0.8, 0.8, 0.8, 1), roughness=1)
        add("plane", surface, size=30)
        warm = (1, 0.9, 0.8)  # Blender 3.4 exports a white light to FBX as grey
        add_light("SUN", energy=2, color=warm)
        add_light("POINT", location=(0, 0, 0.7), energy=10, color=warm)
        expected = self.render()[..., 0]
        for name in ("a.fbx", "a.dae"):
            with self.subTest(name):
                found = self.picture(name)[..., 0]
                self.assertAlmostEqual(found[5, 5], expected[5, 5], delta=0.06)  # far from the lamp
                self.assertAlmostEqual(found.max(), expected.max(), delta=0.06)

    def test_rigs_with_the_same_bones_stay_apart(self):
        self.scene.render.film_transparent = True
        for side in (-1, 1):
            bpy.ops.object.armature_add()
            rig = bpy.context.object
            limb = configure(add("cylinder", matte(), radius=0.3, location=(1.5 * side, 0, 0)), parent=rig)
            limb.vertex_groups.new(name="Bone").add(range(len(limb.data.vertices)), 1, "REPLACE")
            limb.modifiers.new("Skin", "ARMATURE").object = rig
            bone = configure(rig.pose.bones["Bone"], rotation_mode="XYZ")
            slide(bone, "rotation_euler", (0, 0, 0), (0, 0, side * 0.6))
        self.scene.frame_start, self.scene.frame_end = 0, 2
        self.scene.frame_set(2)
        expected = self.render()[..., 3]
        for name in ("a.fbx", "a.dae"):
            with self.subTest(name):
                found = self.picture(name, "--frames=9")[..., 3]
                self.assertLess(np.abs(found - expected).mean(), 0.1 * expected.mean())
