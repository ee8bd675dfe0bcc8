"""What Pail writes outside Blender, against what Blender saves of the same light."""
import subprocess

import bpy
import numpy as np
from pail_render.export import Export
from studio import BLENDER_4, Studio, add, configure, glow, image, load, quiet


class View(Studio):
    def setUp(self):
        super().setUp()
        configure(self.scene.render, resolution_x=48, resolution_y=32, dither_intensity=0)
        self.scene.pail.samples = 1
        colours = [(0.01, 0.02, 0.004), (0.18, 0.18, 0.18), (0.8, 0.1, 0.05), (0.3, 3, 9), (20, 12, 2)]
        for i, colour in enumerate(colours):
            add("cube", glow(*colour), size=0.9, location=(i - 2, 0, 0))

    def assert_like_blender(self, **settings):
        configure(self.scene.view_settings, **settings)
        export, users = Export(self.folder, self.fail), self.camera.users
        with quiet():
            export.write(bpy.context.evaluated_depsgraph_get())
        for name in ("light.exr", "ours.png"):
            subprocess.run(["pail", export.path, "--output", self.folder / name], check=True)
        configure(self.scene.render.image_settings, file_format="PNG", color_depth="8")
        image(load(self.folder / "light.exr"), float_buffer=True).save_render(str(self.folder / "theirs.png"))
        ours, theirs = load(self.folder / "ours.png"), load(self.folder / "theirs.png")
        self.assertGreater(theirs[..., :3].std(), 0.1)
        np.testing.assert_allclose(ours, theirs, atol=2.5 / 255)
        self.assertEqual((len(bpy.data.scenes), self.camera.users), (1, users))

    def test_standard(self):
        self.assert_like_blender(view_transform="Standard", exposure=-1.5, gamma=1.3)

    def test_filmic_with_a_look(self):
        self.assert_like_blender(view_transform="Filmic", look="High Contrast", exposure=1, gamma=0.8)

    def test_curves(self):
        curves = self.scene.view_settings.curve_mapping
        curves.curves[0].points.new(0.4, 0.6)
        curves.update()
        self.assert_like_blender(view_transform="Filmic", use_curve_mapping=True, exposure=-1)

    def test_agx(self):
        if not BLENDER_4:
            self.skipTest("AgX came with Blender 4")
        self.assert_like_blender(view_transform="AgX", look="AgX - Punchy")
