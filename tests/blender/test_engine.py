"""Buckets, progress, cancelling, messages, and finding Pail."""
import os
import shutil
import signal
import subprocess
from pathlib import Path
from unittest import mock

import bpy
import numpy as np
from pail_render import settings
from pail_render.engine import Engine
from studio import Studio, add, add_light, configure, feed, glow, image, load, material, principled, quiet


class Rendering(Studio):
    def setUp(self):
        super().setUp()
        self.progress = []
        self.enterContext(mock.patch.object(Engine, "advance", lambda engine, part: self.progress.append(part)))
        self.preferences = settings.preferences()
        self.addCleanup(setattr, self.preferences, "program", "")

    def test_progress_follows_the_buckets(self):
        add("plane", glow(0.25, 0.5, 4), size=100)
        np.testing.assert_allclose(self.render(), np.broadcast_to([0.25, 0.5, 4, 1], (64, 96, 4)), rtol=1e-3)
        self.assertGreater(len(self.progress), 2)
        self.assertEqual(self.progress, sorted(self.progress))
        self.assertEqual(self.progress[-1], 1)

    def test_cancel_ends_pail_and_keeps_the_finished_buckets(self):
        add("plane", glow(), size=100)
        configure(self.scene.render, resolution_x=400, resolution_y=400)
        started, start = [], subprocess.Popen

        def record(*arguments, **options):
            started.append(start(*arguments, **options))
            return started[-1]

        def advance(engine, part):
            self.progress.append(part)
            if len(self.progress) == 3:
                signal.raise_signal(signal.SIGINT)  # with no window, this is Blender's Esc

        with mock.patch.object(Engine, "advance", advance), mock.patch.object(subprocess, "Popen", record):
            self.scene.render.engine = "PAIL"
            bpy.ops.render.render()
        bpy.data.images["Render Result"].save_render(self.scene.render.filepath)
        picture = load(self.scene.render.filepath)
        self.assertEqual([process.returncode for process in started], [-9])
        self.assertAlmostEqual(picture[..., 3].mean(), self.progress[2])
        self.assertEqual(list(Path(bpy.app.tempdir).glob("pail-*")), [])

    def test_names_stay_text(self):
        paint = material()
        plane = add("plane", paint, size=5)
        texture = feed(principled(paint).inputs["Base Color"], "TexImage", image=image(np.full((2, 2, 4), 0.7)))
        sun = add_light("SUN")
        plain = self.render()
        for named in (plane, plane.data, paint, texture.image, self.camera):
            named.name = '"]\nWorldEnd # \\ é \\n 光 $HOME %s \\'
        sun.name = 'Sun" 1 "intensity" [0] #'
        np.testing.assert_allclose(self.render(), plain, atol=1e-3)
        self.assertGreater(plain[..., :3].max(), 0.05)
        self.assertEqual(self.warnings, [])

    def test_reports_what_it_cannot_translate_once(self):
        paint = configure(material(), name="Wax")
        feed(principled(paint).inputs["Roughness"], "Wireframe")
        lost = configure(bpy.data.images.new("Lost", 1, 1), source="FILE", filepath="/no/such.png")
        feed(principled(paint).inputs["Base Color"], "TexImage", image=lost)
        add("cube", paint)
        add("cone", paint)
        add_light("SPOT").scale.x = 2
        self.render()
        self.assertCountEqual(self.warnings, [
            'Material "Wax": node "Wireframe" is not translated',
            'Image "Lost" cannot be read from "/no/such.png"',
            'Light "Spot": its scale does not stretch the cone',
        ])

    def test_both_views_of_a_stereo_pair_get_the_picture(self):
        add("plane", glow(), size=100)
        configure(self.scene.render, use_multiview=True, engine="PAIL", filepath=str(self.folder / "render.png"))
        self.scene.render.image_settings.file_format = "PNG"
        self.scene.view_settings.view_transform = "Standard"
        with quiet():
            bpy.ops.render.render(write_still=True)
        for eye in "LR":
            self.assertGreater(load(self.folder / f"render_{eye}.png").min(), 0.98)
        self.assertEqual(self.warnings, ["Stereoscopy is not translated"])

    def test_preferences_come_before_the_path(self):
        program = shutil.which("pail")
        add("plane", glow(), size=100)
        with mock.patch.dict(os.environ, PATH=str(self.folder)):
            self.assertRaisesRegex(RuntimeError, "pail is not on PATH", self.render)
            self.preferences.program = str(self.folder / "it's \"pail\"")
            self.assertRaisesRegex(settings.PailError, "is not a program", settings.find_program, "pail")
            os.symlink(program, self.preferences.program)
            self.assertAlmostEqual(self.render().mean(), 1, places=3)

    def test_pails_error_reaches_the_user(self):
        with mock.patch("pail_render.film.pixel_filter", return_value=("box", 200)):
            self.assertRaisesRegex(RuntimeError, "PixelFilter", self.render)


class PipeDisplay(Studio):
    def send_to(self, path):
        return subprocess.run(["pail", "-d", "pipe", "--output", path], input="WorldBegin WorldEnd", text=True,
                              stderr=subprocess.PIPE, timeout=30)

    def test_leaves_a_file_alone(self):
        path = self.folder / "picture.tif"
        path.write_text("earlier")
        self.assertIn("not a pipe", self.send_to(path).stderr)
        self.assertEqual(path.read_text(), "earlier")

    def test_does_not_wait_for_a_reader(self):
        os.mkfifo(self.folder / "pipe")
        self.assertIn("nothing reads the pipe", self.send_to(self.folder / "pipe").stderr)
