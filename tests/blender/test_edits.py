"""Each kind of change in Blender, as the viewport sends it, gives the picture of a fresh export."""
import contextlib
import signal
import time
from types import SimpleNamespace

import bpy
import numpy as np
from mathutils import Matrix
from pail_render.changes import Changes
from pail_render.settings import PailError
from pail_render.viewport import WHOLE, Viewpoint, Viewport, render_border
from studio import (BLENDER_4, Studio, add, add_light, add_volume, configure, feed, filled, image, material, medium,
                    principled, shaded, slide)


def poll_until(viewport, is_done):
    """`is_done` is told whether the last poll gave a new picture."""
    deadline = time.monotonic() + 120
    while not is_done(viewport.poll(0.01)):
        assert time.monotonic() < deadline, "the renderer does not get there"


def finish(viewport):
    poll_until(viewport, lambda is_new: viewport.is_finished)
    return viewport.picture


class ViewportStudio(Studio):
    border = WHOLE

    def setUp(self):
        super().setUp()
        configure(self.scene.render, resolution_x=48, resolution_y=32)
        configure(self.scene.pail, samples=4, viewport_samples=4, viewport_denoise=False)
        self.scene.cycles.max_bounces = 2
        self.paint = material(Base_Color=(0.8, 0.3, 0.1, 1))
        add("plane", material(), size=7)
        self.cube = add("cube", self.paint, location=(0, 0, 0.6), size=1)
        self.key = add_light("SPOT", energy=500)
        self.scene.world = shaded(bpy.data.worlds.new("World"), lambda g: g.Background((0.1, 0.2, 0.3)))

    def viewpoint(self, depsgraph):
        camera, render = self.camera.evaluated_get(depsgraph), self.scene.render
        size = {"x": render.resolution_x, "y": render.resolution_y}
        return Viewpoint(*size.values(), camera.matrix_world.inverted(), camera.calc_matrix_camera(depsgraph, **size),
                         (0.1, 100), camera, border=self.border)

    def new_viewport(self):
        depsgraph = bpy.context.evaluated_depsgraph_get()
        return Viewport(depsgraph, self.viewpoint(depsgraph), self.warnings.append)

    def start(self):
        def follow(scene, depsgraph):
            self.viewport.follow(depsgraph, self.viewpoint(depsgraph), Changes.of(depsgraph))

        self.viewport = self.new_viewport()
        self.addCleanup(self.viewport.close)
        for handlers in (bpy.app.handlers.depsgraph_update_post, bpy.app.handlers.frame_change_post):
            handlers.append(follow)
            self.addCleanup(handlers.remove, follow)
        self.shown = finish(self.viewport)
        return self.viewport.session

    def assert_follows(self, *kinds):
        """`kinds` are those of all the blocks so far. A move rounds otherwise, which may turn the odd path."""
        bpy.context.view_layer.update()
        before, self.shown = self.shown, finish(self.viewport)
        with contextlib.closing(self.new_viewport()) as fresh:
            wanted = finish(fresh)
        self.assertEqual(self.warnings, [])
        self.assertTrue(before.shape != wanted.shape or np.abs(before - wanted).max() > 0.02)
        self.assertLess((np.abs(self.shown - wanted) > 1e-3).mean(), 0.01)
        if kinds:
            lines = self.viewport.session.edits.decode().splitlines()
            self.assertEqual([line.split('"')[1] for line in lines if line.startswith("EditBegin")], list(kinds))

    def archives(self):
        folder = self.viewport.export.folder
        return [path for path in folder.glob("geometry-*") if b"PointsPolygons" in path.read_bytes()]


class Edits(ViewportStudio):
    def test_lights(self):
        self.start()
        self.key.location.x = -1
        self.assert_follows("light")
        add_light("AREA", energy=100)
        self.assert_follows("light")
        self.key.data.type = "POINT"
        self.assert_follows("light")
        self.key.hide_set(True)
        self.assert_follows("light")

    def test_denoising(self):
        self.start()
        self.scene.pail.viewport_denoise = True
        self.scene.update_tag()
        self.assert_follows("options")

    def test_views(self):
        self.start()
        self.camera.location.x = 1
        self.assert_follows("camera")
        configure(self.camera.data, type="ORTHO", shift_x=0.1)
        self.assert_follows("camera")
        self.scene.render.resolution_x = 60
        self.assert_follows("options", "camera")
        np.testing.assert_allclose(self.shown[::-1], self.render(), atol=0.02)

    def test_perspective_is_the_cameras(self):
        configure(self.camera.data, shift_x=0.1, shift_y=-0.05)
        self.start()
        self.assertLess(np.abs(self.shown[::-1] - self.render()).mean(), 1e-3)

    def test_render_region(self):
        self.start()
        whole, self.border = self.shown, (0.25, 0.75, 0.5, 1.2)
        self.scene.update_tag()
        self.assert_follows("options")
        np.testing.assert_allclose(self.shown, whole[:16, 12:36], atol=1e-5)
        self.border = (2, 3, -2, -1)
        self.scene.update_tag()
        self.assert_follows("options")

    def test_the_cameras_render_region_lies_in_its_frame(self):
        configure(self.scene.render, use_border=True, border_min_x=0.5, border_max_y=0.25)
        self.camera.data.shift_x = 0.2
        for kind in ("PERSP", "ORTHO"):
            self.camera.data.type = kind
            projection = self.viewpoint(bpy.context.evaluated_depsgraph_get()).projection
            view = SimpleNamespace(view_perspective="CAMERA", window_matrix=Matrix.Scale(0.5, 4) @ projection)
            np.testing.assert_allclose(render_border(view, None, self.camera, self.scene), (0.5, 0.75, 0.25, 0.375),
                                       atol=1e-5)

    def test_objects(self):
        session = self.start()
        self.cube.select_set(False)
        bpy.context.view_layer.update()
        self.assertEqual((session.edits, session.renderer.asked), (b"", 1))
        configure(self.cube, location=(1, 0, 1), rotation_euler=(0.3, 0, 1), scale=(1, 2, 1))
        self.assert_follows("object")
        self.cube.scale.z = 0
        self.assert_follows("object", "geometry")
        configure(self.cube, scale=(-1, 1, 1), name="Renamed")
        self.assert_follows("object", "geometry")
        self.assertEqual(self.archives(), [])
        bpy.data.objects.remove(self.cube)
        self.assert_follows("object")

    def test_meshes(self):
        twin = configure(self.cube.copy(), location=(2, 0, 0.6))
        self.scene.collection.objects.link(twin)
        self.start()
        for height in (1, 2):
            self.cube.data.vertices[1].co.z = height
            self.assert_follows("object", "geometry")
            self.assertEqual(len(self.archives()), 1)
        twin.location.x = -2
        self.assert_follows("object", "geometry", "object")
        twin.modifiers.new("Round", "SUBSURF")
        self.assert_follows("object", "geometry", "object", "geometry")

    def test_materials(self):
        self.start()
        colour = principled(self.paint).inputs["Base Color"]
        colour.default_value = (0, 0.2, 1, 1)
        self.assert_follows("surface")
        picture = image(np.full((2, 2, 4), 0.9))
        feed(colour, "TexImage", image=picture)  # for which the mesh needs its UVs
        self.assert_follows("object", "geometry", "surface")
        add("cube", location=(2, 0, 0))  # only now does Blender 3 begin to tell of the image
        self.assert_follows()
        picture.pixels[:] = [0, 1, 0, 1] * 4
        picture.update_tag()
        self.assert_follows("object", "geometry", "geometry", "surface")
        self.cube.data.materials[0] = material(Emission_Color=(1, 1, 0, 1))
        self.assert_follows("object", "geometry", "geometry")

    def test_instances_apart_from_their_object(self):
        group = bpy.data.collections.new("Group")
        group.objects.link(self.cube)
        empty = configure(bpy.data.objects.new("Empty", None), instance_type="COLLECTION", instance_collection=group,
                          location=(2, 0, 0))
        self.scene.collection.objects.link(empty)
        self.start()
        empty.location.x = -2
        self.assert_follows("object")
        self.cube.data.vertices[1].co.z = 2
        self.assert_follows()

    def test_worlds(self):
        nodes = self.scene.world.node_tree.nodes
        sky = feed(nodes[-1].inputs["Color"], "TexEnvironment",
                   image=image(np.random.default_rng(0).random((4, 8, 4)), float_buffer=True))
        turn = feed(sky.inputs["Vector"], "Mapping")
        feed(turn.inputs["Vector"], "TexCoord")
        turn.inputs["Rotation"].default_value[0] = 0.5
        self.start()
        turn.inputs["Rotation"].default_value[2] = 2
        self.assert_follows("light", "options")
        self.scene.render.film_transparent = True
        self.camera.rotation_euler.z = 0.2
        self.assert_follows("light", "options", "camera")
        self.scene.world = None
        self.assert_follows("light", "options", "camera")

    def test_frames(self):
        slide(self.cube, "location", (-1, 0, 1), (1, 0, 1))
        slide(self.key.data, "energy", 100, 900)
        slide(principled(self.paint).inputs["Base Color"], "default_value", (1, 0, 0, 1), (0, 1, 0, 1))
        self.scene.frame_set(1)
        self.start()
        self.scene.frame_set(2)
        self.assert_follows("object", "surface", "light")

    def test_media(self):
        self.cube.data.materials[0] = haze = medium(lambda g: g.VolumeScatter(Density=1))
        cloud = add_volume(location=(2, 0, 1))
        self.start()
        haze.node_tree.nodes["Volume Scatter"].inputs["Density"].default_value = 4
        self.assert_follows("surface")
        cloud.location.x = -1
        self.assert_follows("object", "surface")
        filled(self.scene.world, lambda g: g.VolumeScatter(Density=0.1))
        self.assert_follows("object", "surface", "options")
        self.scene.world.node_tree.nodes.remove(self.scene.world.node_tree.nodes["Volume Scatter"])
        self.assert_follows("object", "surface")
        shaded(haze, lambda g: g.BsdfDiffuse())
        self.assert_follows()
        cloud.data.materials[0] = medium(lambda g: g.VolumePrincipled(Density=5))
        self.assert_follows()

    def test_grids_of_a_modifier_are_swept(self):
        bpy.ops.object.volume_add()
        fill = configure(bpy.context.object.modifiers.new("Fill", "MESH_TO_VOLUME"), object=self.cube, density=5,
                         voxel_amount=8)
        bpy.context.object.data.materials.append(medium(lambda g: g.Emission(Strength=g.VolumeInfo().outputs[1])))
        self.cube.hide_set(True)
        self.start()
        for fill.density in (1, 3):
            self.assert_follows("object", "geometry")
        self.assertEqual(len(list(self.viewport.export.folder.glob("grids-*"))), 2)  # the first and the last

    def test_shadow_linking(self):
        if not BLENDER_4:
            self.skipTest("Shadow linking came with Blender 4")
        blockers = bpy.data.collections.new("Blockers")
        blockers.objects.link(self.cube)
        blockers.collection_objects[0].light_linking.link_state = "EXCLUDE"
        self.start()
        self.key.light_linking.blocker_collection = blockers
        self.assert_follows("object", "geometry", "light")

    def test_light_linking(self):
        if not BLENDER_4:
            self.skipTest("Light linking came with Blender 4")
        receivers = self.key.light_linking.receiver_collection = bpy.data.collections.new("Receivers")
        receivers.objects.link(self.cube)
        self.start()
        receivers.collection_objects[0].light_linking.link_state = "EXCLUDE"
        self.assert_follows("object")
        self.cube.data.transform(Matrix.Scale(2, 4))
        self.cube.data.update()
        self.assert_follows("object", "geometry", "object")


class Pacing(ViewportStudio):
    def test_an_edit_cancels_the_picture_and_is_drafted(self):
        configure(self.scene.pail, viewport_samples=65536, unbiased=True)
        self.viewport = self.new_viewport()
        self.addCleanup(self.viewport.close)
        renderer = self.viewport.session.renderer
        poll_until(self.viewport, lambda is_new: is_new)
        lit = self.viewport.picture[..., :3].mean()
        self.key.data.energy = 0
        depsgraph = bpy.context.evaluated_depsgraph_get()
        self.viewport.follow(depsgraph, self.viewpoint(depsgraph), Changes.of_everything())
        poll_until(self.viewport, lambda is_new: renderer.ended >= 2)
        self.assertLess(self.viewport.picture[..., :3].mean(), 0.9 * lit)
        self.assertFalse(self.viewport.is_finished)

    def test_the_end_of_the_renderer_is_a_message(self):
        self.addCleanup(signal.signal, signal.SIGPIPE, signal.signal(signal.SIGPIPE, signal.SIG_DFL))  # as in Blender 4
        session = self.start()
        session.renderer.process.kill()
        session.renderer.process.wait()
        self.assertRaisesRegex(PailError, "by a signal", self.viewport.poll)
        self.assertRaisesRegex(PailError, "by a signal", session.ask)
