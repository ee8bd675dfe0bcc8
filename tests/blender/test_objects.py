"""Meshes, instances and hair agree with Cycles."""
import bpy
import numpy as np
from pail_render.export import Export
from studio import Studio, add, add_light, configure, glow, matte, remove_shadows


class Objects(Studio):
    def export(self):
        export = Export(self.folder, self.warnings.append)
        export.write(bpy.context.evaluated_depsgraph_get())
        return export.path

    def test_normals_slots_and_modifiers(self):
        add_light("SUN", rotation=(0.9, 0.5, 0), energy=3)
        can = add("cylinder", matte(1, 0.2, 0.2), location=(-1.3, 0, 0), vertices=24)
        can.data.materials.append(matte(0.2, 1, 0.2))
        for face in can.data.polygons:
            configure(face, use_smooth=True, material_index=face.index // 3 % 2)
        if hasattr(can.data, "use_auto_smooth"):  # before Blender 4.1
            can.data.use_auto_smooth = True
        else:
            can.data.set_sharp_from_angle(angle=0.5)
        mirrored = add("cube", matte(), location=(1.3, 0, 0))
        mirrored.scale.x = -1
        configure(mirrored.modifiers.new("Round", "SUBSURF"), levels=0, render_levels=2)
        self.assert_like_cycles()

    def test_instances_share_their_mesh(self):
        cube = add("cube", glow(), size=0.4)
        cube.parent = configure(add("grid", x_subdivisions=3, y_subdivisions=3, size=3), instance_type="VERTS",
                                show_instancer_for_render=False, show_instancer_for_viewport=False)
        self.assert_like_cycles()
        text = self.export().read_bytes()
        self.assertEqual(text.count(b"PointsPolygons"), 1)
        self.assertEqual(text.count(b"ObjectInstance"), 16 + 1)  # the viewport shows the original too

    def test_mesh_in_edit_mode(self):
        add("cube", matte())
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.subdivide()
        while_edited = self.export().read_bytes()
        bpy.ops.object.mode_set(mode="OBJECT")
        self.assertIn(b"PointsPolygons", while_edited)
        self.assertEqual(while_edited, self.export().read_bytes())

    def test_text_and_visibility(self):
        self.scene.render.film_transparent = True
        bpy.ops.object.text_add(location=(-2, -1, 0), radius=2.4)
        bpy.context.object.data.materials.append(glow())
        add("cube", glow()).hide_render = True
        add("cone", glow()).visible_camera = False
        add("cube", glow(), location=(1.5, -1, 0), size=1).is_holdout = True
        self.assert_like_cycles(difference=0.07)

    def furry_ball(self, **values):
        ball = add("ico_sphere", glow(0, 0, 1), location=(0.3, 0, 0), radius=0.6, rotation=(0.5, 0, 0))
        ball.data.materials.append(glow(1, 1, 0))
        system = ball.modifiers.new("Fur", "PARTICLE_SYSTEM").particle_system
        configure(system.settings, type="HAIR", count=30, hair_length=1.2, material=2, radius_scale=0.1, **values)
        return ball

    def test_particle_hair_with_children(self):
        self.furry_ball(child_type="SIMPLE", rendered_child_count=3, child_radius=0.4, shape=-0.3)
        self.assert_like_cycles(brightness=0.05, difference=0.1)

    def move_to_new_collection(self, source):
        collection = bpy.data.collections.new("Collection")
        self.scene.collection.objects.unlink(source)
        collection.objects.link(source)
        return collection

    def test_hair_in_an_instanced_collection(self):
        collection = self.move_to_new_collection(self.furry_ball())
        for x in (-1.8, 1.2):
            bpy.ops.object.collection_instance_add(collection=collection.name, location=(x, 0, 0), rotation=(0, x, 0))
        self.assert_like_cycles(brightness=0.05, difference=0.1)

    def test_view_layer_settings(self):
        self.scene.render.film_transparent = True
        bpy.context.view_layer.material_override = glow(0, 1, 1)
        add("plane", matte(), size=5)
        for x, flag in ((-1, "holdout"), (1, "indirect_only")):
            collection = self.move_to_new_collection(add("cube", location=(x, 0, 1), size=1))
            self.scene.collection.children.link(collection)
            setattr(bpy.context.view_layer.layer_collection.children[collection.name], flag, True)
        self.assert_like_cycles()

    def test_objects_with_nothing_to_show(self):
        add("plane", glow(), size=3)
        add("cube", glow(1, 0, 0)).scale = (0, 0, 0)
        add("circle", glow(1, 0, 0))
        add("cube").data.clear_geometry()
        bpy.ops.curve.primitive_bezier_circle_add()
        bpy.ops.object.armature_add()
        add_light("SPOT").scale = (0, 0, 0)
        add_light("AREA").scale = (0, 0, 0)
        self.assert_like_cycles()

    def test_flattened_object(self):
        add_light("SUN", energy=3)
        add("cube", matte(), size=3).scale = (1, 1, 0)
        remove_shadows(self.scene.objects["Sun"])  # the cube's top and bottom coincide
        self.assert_like_cycles()

    def test_hair_curves(self):
        ball = self.furry_ball()
        bpy.ops.curves.convert_from_particle_system()
        ball.modifiers.clear()
        curves = bpy.context.object.data
        curves.materials.append(glow(1, 1, 0))
        radius = curves.attributes.new("radius", "FLOAT", "POINT")
        radius.data.foreach_set("value", np.full(len(curves.points), 0.04, np.float32))
        self.assert_like_cycles(brightness=0.08, difference=0.12)

    def test_a_million_triangles_go_as_binary_arrays(self):
        grid = add("grid", x_subdivisions=708, y_subdivisions=708)
        grid.data.polygons.foreach_set("use_smooth", np.ones(708 * 708, np.bool_))
        grid.data.update()
        size = self.export().stat().st_size
        # Four bytes for each count, index, and coordinate of a point or its normal.
        self.assertAlmostEqual(size, 4 * (4 * 2 * 708 * 708 + 6 * 709 * 709), delta=2000)
