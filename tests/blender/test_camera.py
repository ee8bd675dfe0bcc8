"""Framing and blur agree with Cycles. The objects glow, so only their outlines count."""
import bpy
from studio import Studio, add, configure, glow, shaded, slide


class Camera(Studio):
    def setUp(self):
        super().setUp()
        self.cube = add("cube", glow(1, 0, 0), location=(-1, 0, 0), rotation=(0.2, 0.3, 0.4), size=1.5)
        add("cone", glow(0, 1, 0), location=(1.2, 1.5, 0.3))
        add("torus", glow(0, 0, 1), location=(0.8, -2, 0.5), major_radius=0.5)

    def test_perspective_ignores_the_scale(self):
        self.camera.scale = (2, 3, 0.5)
        self.assert_like_cycles()

    def test_shifted_portrait(self):
        configure(self.scene.render, resolution_x=128, resolution_y=192, resolution_percentage=50)
        configure(self.camera.data, lens=35, shift_x=0.1, shift_y=-0.15)
        self.assert_like_cycles()

    def test_vertical_sensor_and_wide_pixels(self):
        self.scene.render.pixel_aspect_x = 1.4
        configure(self.camera.data, sensor_fit="VERTICAL", sensor_height=20, shift_x=0.2)
        self.assert_like_cycles()

    def test_pixel_filter_and_exposure(self):
        for kind in ("BLACKMAN_HARRIS", "GAUSSIAN", "BOX"):
            with self.subTest(kind):
                configure(self.scene.cycles, pixel_filter_type=kind, filter_width=5, film_exposure=1.5)
                self.assert_like_cycles()

    def test_exposure_reaches_the_sky(self):
        self.scene.world = shaded(bpy.data.worlds.new("World"), lambda g: g.Background((0.2, 0.3, 0.4)))
        self.scene.cycles.film_exposure = 0.3
        self.assert_like_cycles()

    def test_orthographic(self):
        configure(self.camera.data, type="ORTHO", ortho_scale=7, shift_y=0.1)
        self.assert_like_cycles()

    def test_border_on_transparent_film(self):
        configure(self.scene.render, use_border=True, use_crop_to_border=True, film_transparent=True,
                  border_min_x=0.21, border_max_x=0.75, border_min_y=0.1, border_max_y=0.67)
        self.assertEqual(self.assert_like_cycles().shape, (36, 52, 4))

    def test_depth_of_field(self):
        self.scene.pail.pixel_samples = 8
        configure(self.camera.data.dof, use_dof=True, aperture_fstop=0.04, focus_object=self.cube)
        self.assert_like_cycles(difference=0.06)

    def blur(self):
        self.scene.pail.pixel_samples = 8
        configure(self.scene.render, use_motion_blur=True, motion_blur_shutter=0.8)
        self.assert_like_cycles(difference=0.06)
        self.assertEqual((self.scene.frame_current, self.scene.frame_subframe), (1, 0))

    def test_object_blur_from_the_frame_on(self):
        render = self.scene.render
        (render if hasattr(render, "motion_blur_position") else self.scene.cycles).motion_blur_position = "START"
        slide(self.cube, "location", (-2, 0, 0), (0, 0, 0.5))
        self.blur()

    def test_camera_blur(self):
        slide(self.camera, "location", (-0.7, -7, 4), (0.7, -7, 4))
        self.blur()

    def test_deformation_blur(self):
        self.cube.shape_key_add()
        key = self.cube.shape_key_add()
        for point in key.data:
            point.co.x = 0.1 * point.co.x - 0.3
        slide(key, "value", 0, 1)
        self.blur()
