"""The edits that the live link writes give the picture that a new export would."""
import subprocess
from unittest import mock

import bpy
import numpy as np
from pail_render import live_link, viewer_lights
from pail_render.export import Export
from studio import Studio, add, add_light, configure, load, material, principled

# As the viewer saves them.
VIEWER_EDITS = r"""
EditBegin "light"
  EditLight "Key \"left\"" "float intensity" [30] "color lightcolor" [1 0.5 0.25] "point from" [-2 -2 3]
      "point to" [0 0.5 0] "float coneangle" [0.5] "float radius" [0.2]
  Illuminate "Sun" 0
  AttributeBegin
    ConcatTransform [1 0 0 0
                     0 1 0 0
                     0 0 1 0
                     -0.5 0 0 1]
    LightSource "rectangle" "panel" "float intensity" [9] "point from" [2 1 3] "point to" [0 0 0]
      "vector up" [0 0 1] "float width" [2] "string colorspace" ["auto"] "float falloff" [2] "float smooth" [0]
      "float diffuserays" [1] "float glossyrays" [0] "float transmissionrays" [1]
  AttributeEnd
EditEnd
"""
VIEWER_CAMERA = """
EditBegin "camera"
  Clipping 1 50
EditEnd
"""


class LiveLink(Studio):
    def setUp(self):
        super().setUp()
        configure(self.scene.render, resolution_x=48, resolution_y=32)
        self.scene.pail.samples = 4
        add("plane", material(Specular_IOR_Level=1, Roughness=0.3), size=7)
        self.cube = add("cube", material(), location=(0, 0, 1), size=1)
        self.key = configure(add_light("SPOT", energy=500), name='Key "left"')
        self.fill = add_light("SUN", energy=0.5)
        # A stand-in for the viewer, which notes its arguments.
        viewer = self.folder / "pail-view"
        viewer.write_text('#!/bin/sh\nprintf "%s\\n" "$@" > "$0.arguments"\n')
        viewer.chmod(0o755)
        with mock.patch.object(live_link, "find_program", return_value=str(viewer)):
            self.assertEqual(bpy.ops.pail.open_in_viewer(), {"FINISHED"})
        self.link = live_link.link
        self.link.viewer.wait()
        self.addCleanup(live_link.disconnect)
        self.arguments = viewer.with_suffix(".arguments").read_text().splitlines()

    def pail(self, *arguments):
        path = self.folder / "linked.tif"
        subprocess.run(["pail", *arguments, "--output", path, "--depth", "16"], check=True)
        return load(path)

    def edits(self):
        bpy.context.view_layer.update()
        return self.link.edits_path.read_text()

    def assert_follows(self, block_count):
        self.assertEqual(self.edits().count("EditBegin"), block_count)
        fresh = Export(self.folder, self.fail)
        fresh.write(bpy.context.evaluated_depsgraph_get())
        picture = self.pail(*self.arguments)
        np.testing.assert_allclose(picture, self.pail(fresh.path), atol=1e-4)
        return picture

    def test_moved_light_relights_without_another_export(self):
        exported = self.link.export.path.stat().st_mtime_ns
        before = self.assert_follows(0)
        with self.link.edits_path.open() as being_read:
            self.key.location.x = -1
            self.key.data.color = (1, 0.5, 0.2)
            self.assertGreater(np.abs(self.assert_follows(1) - before).mean(), 0.01)
            self.assertNotIn("EditBegin", being_read.read())
        self.key.location.x = 1
        self.key.data.color = (1, 1, 1)
        np.testing.assert_array_equal(self.assert_follows(0), before)
        self.assertEqual(self.link.export.path.stat().st_mtime_ns, exported)

    def test_added_removed_and_retyped_lights(self):
        add_light("AREA", energy=100)
        self.assert_follows(1)
        bpy.data.objects.remove(self.key)
        self.fill.data.type = "POINT"
        self.assert_follows(1)

    def test_objects_materials_and_the_camera(self):
        self.cube.data.vertices[1].co.z = 2
        principled(self.cube.active_material).inputs["Base Color"].default_value = (1, 0, 0, 1)
        self.camera.data.lens = 30
        self.assert_follows(4)

    def test_view_transform(self):
        before = self.assert_follows(0)
        configure(self.scene.view_settings, view_transform="Filmic", look="High Contrast", exposure=1)
        self.link.watch(bpy.context)
        self.assertGreater(np.abs(self.assert_follows(1) - before).mean(), 0.01)

    def save_in_viewer(self, text):
        with self.link.edits_path.open("a") as file:
            file.write(text)

    def test_viewers_lights_are_applied(self):
        self.assertRaisesRegex(RuntimeError, "saved no edits", bpy.ops.pail.apply_viewer_lights)
        self.save_in_viewer(VIEWER_EDITS)
        self.cube.location.x = 0.5
        self.assertIn(VIEWER_EDITS, self.edits())
        in_viewer = self.pail(*self.arguments, "--samples", "64")
        self.assertIsNotNone(live_link.watch_viewer())
        apply = viewer_lights.apply
        with mock.patch.object(viewer_lights, "apply", lambda *given: apply(*given[:-1], self.warnings.append)):
            self.assertEqual(bpy.ops.pail.apply_viewer_lights(), {"FINISHED"})
        self.assertEqual((self.link.viewer_edits(), len(bpy.data.texts)), (b"", 0))
        self.assertLess(np.abs(self.pail(*self.arguments, "--samples", "64") - in_viewer).mean(), 0.004)
        np.testing.assert_allclose(bpy.data.objects["panel"].location, (1.5, 1, 3), atol=1e-5)
        self.assertFalse(bpy.data.objects["panel"].visible_glossy)
        self.assertEqual(self.warnings, [])

    def test_viewers_other_edits_outlast_the_link(self):
        self.save_in_viewer(VIEWER_CAMERA)
        self.assertIsNone(live_link.watch_viewer())
        self.assertEqual(bpy.data.texts[live_link.SAVED_EDITS].as_string().strip(), VIEWER_CAMERA.strip())

    def test_ends_with_the_viewer(self):
        self.assertIsNone(live_link.watch_viewer())
        self.assertFalse(self.link.folder.exists())
        self.assertNotIn(live_link.on_change, bpy.app.handlers.depsgraph_update_post)
