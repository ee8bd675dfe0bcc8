"""The edits that the live link writes give the picture that a new export would."""
import subprocess
from unittest import mock

import bpy
import numpy as np
from pail_render import live_link
from pail_render.export import Export
from studio import Studio, add, add_light, configure, load, material


class LiveLink(Studio):
    def setUp(self):
        super().setUp()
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
        self.addCleanup(live_link.watch_viewer)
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
            self.assertEqual(being_read.read(), "")
        self.key.location.x = 1
        self.key.data.color = (1, 1, 1)
        np.testing.assert_array_equal(self.assert_follows(1), before)
        self.assertEqual(self.link.export.path.stat().st_mtime_ns, exported)

    def test_added_removed_and_retyped_lights(self):
        add_light("AREA", energy=100)
        self.assert_follows(1)
        bpy.data.objects.remove(self.key)
        self.fill.data.type = "POINT"
        self.assert_follows(3)

    def test_other_changes_send_nothing(self):
        self.cube.location.x = 2
        self.assertEqual(self.edits(), "")

    def test_ends_with_the_viewer(self):
        self.assertIsNone(live_link.watch_viewer())
        self.assertFalse(self.link.folder.exists())
        self.assertNotIn(live_link.on_change, bpy.app.handlers.depsgraph_update_post)
