"""An animation in Blender and on the farm gives the pictures that each frame gives alone."""
import subprocess
from pathlib import Path
from unittest import mock

import bpy
import numpy as np
from pail_render import settings
from studio import Studio, add, add_light, configure, load, material, principled, quiet, slide


class Animation(Studio):
    def setUp(self):
        super().setUp()
        configure(self.scene, frame_start=0, frame_end=2)
        configure(self.scene.render, engine="PAIL", resolution_x=48, resolution_y=32)
        self.scene.pail.samples = 4
        paint = material()
        add("plane", material(), size=7)
        slide(add("cube", paint, size=1), "location", (-2, 0, 1), (0, 0, 1))
        slide(add("cone", paint, location=(1.5, 0, 1)).modifiers.new("Bend", "SIMPLE_DEFORM"), "angle", 0, 1)
        slide(principled(paint).inputs["Base Color"], "default_value", (1, 0, 0, 1), (0, 1, 0, 1))
        slide(add_light("POINT").data, "energy", 200, 600)
        slide(self.camera.data, "lens", 40, 50)

    def assert_like_stills(self, render):
        self.scene.render.filepath = str(self.folder / "my shot" / "#")
        with quiet():
            render()
        self.assertEqual(self.warnings, [])
        self.scene.render.filepath = str(self.folder / "render.exr")
        last = np.zeros(1)
        for frame in range(3):
            self.scene.frame_set(frame)
            path, still = self.folder / "my shot" / f"{frame}.exr", self.render()
            self.assertGreater(np.abs(still - last)[..., :3].mean(), 0.01)
            self.assertLess((np.abs(load(path) - still) > 2e-3).mean(), 0.01)
            last = still

    def test_one_renderer_keeps_the_scene(self):
        def render():
            with mock.patch.object(subprocess, "Popen", wraps=subprocess.Popen) as start:
                bpy.ops.render.render(animation=True)
            self.assertEqual(start.call_count, 1)
            self.assertEqual(list(Path(bpy.app.tempdir).glob("pail-*")), [])

        self.assert_like_stills(render)
        self.scene.render.use_motion_blur = True
        self.scene.pail.hider = "RAYTRACE"
        self.assert_like_stills(render)

    def test_farm(self):
        settings.preferences().farm_options = "--local"
        self.addCleanup(setattr, settings.preferences(), "farm_options", "")
        self.assert_like_stills(bpy.ops.pail.render_on_farm)
        self.assertEqual(len(list(self.folder.glob("my shot/pail-farm-*/geometry-*"))), 1 + 1 + 3)
        self.scene.render.image_settings.file_format = "JPEG"
        self.assertRaisesRegex(RuntimeError, "PNG, TIFF or OpenEXR", bpy.ops.pail.render_on_farm)
