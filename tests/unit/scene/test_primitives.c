/* What the graphics state makes of a shape: poses, orientation, detail, instances and solids. */
#include "reading.h"

#define BALL " Sphere 1 -1 1 360 "

static PailVec3 posed(const PailPrimitive *primitive, int pose, float x, float y, float z)
{
    return pail_matrix_point(&primitive->poses[pose].object_to_camera, pail_vec3(x, y, z));
}

static void test_motion_is_clipped_to_the_shutter(void)
{
    g_autoptr(Reading) reading = reading_new();
    const PailFrame *frame = reading_run_clean(
        reading, "Shutter 1 3 WorldBegin MotionBegin [0 2 6] Translate 0 0 0 Translate 2 0 0 Translate 2 8 0 "
                 "MotionEnd" BALL "Identity MotionBegin [4 5] Translate 0 0 1 Translate 0 0 2 MotionEnd" BALL
                 "WorldEnd");
    const PailPrimitive *moving = frame->primitives[0];
    g_assert_cmpint(moving->pose_count, ==, 3);
    assert_near(moving->poses[1].time, 0.5);
    assert_point(posed(moving, 0, 0, 0, 0), 1, 0, 0);
    assert_point(posed(moving, 2, 0, 0, 0), 2, 2, 0);
    g_assert_cmpint(frame->primitives[1]->pose_count, ==, 1);
}

static void test_turns_follow_their_arcs(void)
{
    g_autoptr(Reading) reading = reading_new();
    const PailFrame *frame = reading_run_clean(
        reading, "Shutter 0 1 WorldBegin MotionBegin [0 1] Rotate 0 0 0 1 Rotate 360 0 0 1 MotionEnd" BALL
                 "MotionBegin [0 1] Transform [2 0 0 0 0 1 0 0 0 0 1 0 0 0 0 1] Transform [0 2 0 0 -1 0 0 0 "
                 "0 0 1 0 0 0 9 1] MotionEnd" BALL "WorldEnd");
    g_assert_cmpint(frame->primitives[0]->pose_count, ==, 37);
    assert_point(posed(frame->primitives[0], 9, 1, 0, 0), 0, 1, 0);
    g_assert_cmpint(frame->primitives[1]->pose_count, ==, 10);
    assert_point(posed(frame->primitives[1], 3, 1, 0, 0), sqrtf(3), 1, 3);
}

static void test_panning_camera_keeps_its_eye(void)
{
    g_autoptr(Reading) reading = reading_new();
    const PailPrimitive *ball =
        reading_run_clean(
            reading, "Shutter 0 1 MotionBegin [0 1] Transform [1 0 0 0 0 1 0 0 0 0 1 0 -5 0 0 1] "
                     "Transform [0 0 1 0 0 1 0 0 -1 0 0 0 0 0 -5 1] MotionEnd WorldBegin" BALL "WorldEnd")
            ->primitives[0];
    g_assert_cmpint(ball->pose_count, ==, 10);
    for (int i = 0; i < ball->pose_count; i++)
        assert_point(posed(ball, i, 5, 0, 0), 0, 0, 0);
}

/* Later renderers write a third count for each tag, and an array of strings, under the old request's name. */
static void test_subdivision_tags_with_strings(void)
{
    const char *const tails[] = {"[2 1] [0 1] [3]", "[2 1 0] [0 1] [3] []", "[2 1 1] [0 1] [3] [\"a\"]"};
    for (size_t i = 0; i < G_N_ELEMENTS(tails); i++) {
        g_autoptr(Reading) reading = reading_new();
        g_autofree char *rib =
            g_strconcat("WorldBegin SubdivisionMesh \"catmull-clark\" [3] [0 1 2] [\"crease\"] ", tails[i],
                        " \"P\" [0 0 1  1 0 1  0 1 1] WorldEnd", NULL);
        const PailSubdivision *mesh =
            &reading_run_clean(reading, rib)->primitives[0]->poses[0].shape->subdivision;
        g_assert_cmpint(mesh->tags[0].integer_count, ==, 2);
        assert_near(mesh->tags[0].floats[0], 3);
    }
}

static void test_deformation(void)
{
    g_autoptr(Reading) reading = reading_new();
    const PailPrimitive *ball = reading_run_clean(reading, "Shutter 0.25 1 WorldBegin MotionBegin [0 1]" BALL
                                                           "Sphere 2 -2 2 360 MotionEnd WorldEnd")
                                    ->primitives[0];
    g_assert_true(ball->deforms);
    assert_near(ball->poses[0].blend, 0.25);
    assert_near(ball->poses[0].next_shape->quadric[0], 2);
    assert_near(ball->poses[1].shape->quadric[0], 2);
}

static void test_orientation(void)
{
    g_autoptr(Reading) reading = reading_new();
    const PailFrame *frame =
        reading_run_clean(reading, "WorldBegin" BALL "ReverseOrientation" BALL "Scale -1 1 1" BALL
                                   "Orientation \"outside\"" BALL "Orientation \"lh\"" BALL
                                   "Identity Orientation \"rh\"" BALL "WorldEnd");
    const bool flipped[] = {false, true, false, true, false, true};
    for (size_t i = 0; i < G_N_ELEMENTS(flipped); i++)
        g_assert_cmpint(frame->primitives[i]->flip_normals, ==, flipped[i]);
}

static void test_skew(void)
{
    g_autoptr(Reading) reading = reading_new();
    const PailPrimitive *ball =
        reading_run_clean(reading, "WorldBegin Skew 45 0 1 0 1 0 0" BALL "WorldEnd")->primitives[0];
    assert_point(posed(ball, 0, 0, 2, 3), 2, 2, 3);
}

static void test_displacement_radius(void)
{
    g_autoptr(Reading) reading = reading_new();
    const PailFrame *frame = reading_run_clean(
        reading, "Scale 2 2 2 WorldBegin Scale 3 3 3 CoordinateSystem \"set\" Rotate 30 1 1 0 Scale 1 5 1 "
                 "Attribute \"displacementbound\" \"sphere\" 0.1" BALL
                 "Attribute \"displacementbound\" \"coordinatesystem\" \"set\"" BALL
                 "Attribute \"displacementbound\" \"coordinatesystem\" \"world\"" BALL "WorldEnd");
    assert_near(frame->primitives[0]->displacement_radius, 3);
    assert_near(frame->primitives[1]->displacement_radius, 0.6);
    assert_near(frame->primitives[2]->displacement_radius, 0.2);
}

static void test_levels_of_detail_share_the_samples(void)
{
    g_autoptr(Reading) reading = reading_new();
    const PailFrame *frame = reading_run_clean(
        reading, "Format 20 20 1 WorldBegin Detail [0 1 0 1 1 2] DetailRange 0 0 90 130" BALL
                 "DetailRange 90 130 200 200" BALL "DetailRange 200 200 1e38 1e38" BALL "WorldEnd");
    g_assert_cmpint(frame->primitive_count, ==, 2);
    assert_near(frame->primitives[0]->detail_range[0], 0.25);
    assert_near(frame->primitives[0]->detail_range[1], 1);
    assert_near(frame->primitives[1]->detail_range[0], 0);
    assert_near(frame->primitives[1]->detail_range[1], 0.25);
}

static void test_instances_share_shapes(void)
{
    g_autoptr(Reading) reading = reading_new();
    const PailFrame *frame = reading_run_clean(
        reading, "ObjectBegin 140737488355329 Identity Translate 1 0 0" BALL
                 "ObjectEnd ObjectBegin 140737488355330 ObjectEnd "
                 "ObjectBegin \"pair\" ObjectInstance 140737488355329 Color 1 0 0 Scale 2 2 2 ObjectInstance "
                 "140737488355329 ObjectEnd "
                 "WorldBegin Color 0 1 0 Translate 0 5 0 ObjectInstance \"pair\"" BALL "WorldEnd");
    const PailPrimitive *const *primitives = frame->primitives;
    g_assert_true(primitives[0]->poses->shape == primitives[1]->poses->shape);
    assert_point(posed(primitives[1], 0, 0, 0, 0), 2, 5, 0);
    assert_point(pail_vec3_load(primitives[0]->attributes->color), 0, 1, 0);
    assert_point(pail_vec3_load(primitives[1]->attributes->color), 1, 0, 0);
    assert_point(pail_vec3_load(primitives[2]->attributes->color), 0, 1, 0);
}

static void test_blocks_share_attributes(void)
{
    g_autoptr(Reading) reading = reading_new();
    const PailPrimitive *const *primitives =
        reading_run_clean(reading, "WorldBegin LightSource \"pointlight\" 1 LightSource \"pointlight\" "
                                   "\"fill\" AttributeBegin Translate 1 0 0" BALL "AttributeEnd" BALL
                                   "AttributeBegin Illuminate 1 0" BALL "Illuminate 1 1" BALL
                                   "AttributeEnd" BALL "WorldEnd")
            ->primitives;
    g_assert_true(primitives[0]->attributes == primitives[1]->attributes &&
                  primitives[0]->attributes == primitives[4]->attributes);
    g_assert_cmpint(primitives[2]->attributes->lights->count, ==, 1);
    g_assert_cmpint(primitives[2]->attributes->lights->indices[0], ==, 1);
    g_assert_true(primitives[3]->attributes->lights == primitives[0]->attributes->lights);
}

static void test_solids(void)
{
    g_autoptr(Reading) reading = reading_new();
    const PailPrimitive *const *primitives =
        reading_run_clean(reading,
                          "ArchiveBegin \"part\" SolidBegin \"primitive\"" BALL
                          "SolidEnd ArchiveEnd WorldBegin SolidBegin \"difference\" ReadArchive \"part\" "
                          "SolidBegin \"union\" Procedural \"DelayedReadArchive\" [\"part\"] [0 1 0 1 0 1] "
                          "ReadArchive \"part\" SolidEnd SolidEnd" BALL "WorldEnd")
            ->primitives;
    const PailSolid *root = primitives[0]->solid->parent;
    g_assert_cmpint(root->operation, ==, PAIL_SOLID_DIFFERENCE);
    g_assert_cmpint(root->child_count, ==, 2);
    g_assert_true(root->children[1]->children[0] == primitives[1]->solid &&
                  root->children[1]->children[1] == primitives[2]->solid);
    g_assert_null(primitives[3]->solid);
}

static void test_ray_attributes_in_each_spelling(void)
{
    g_autoptr(Reading) reading = reading_new();
    const PailPrimitive *const *primitives =
        reading_run_clean(
            reading,
            "WorldBegin" BALL "Attribute \"render\" \"visibility\" 4 \"casts_shadows\" \"opaque\"" BALL
            "Attribute \"visibility\" \"int trace\" 1 \"string transmission\" \"transparent\"" BALL
            "WorldEnd")
            ->primitives;
    const PailAttributes *plain = primitives[0]->attributes, *bmrt = primitives[1]->attributes,
                         *prman = primitives[2]->attributes;
    g_assert_true(plain->seen_by.diffuse && plain->seen_by.specular && plain->seen_by.transmission);
    g_assert_true(!bmrt->seen_by.camera && !bmrt->seen_by.specular &&
                  bmrt->shadow_opacity == PAIL_SHADOW_OPAQUE);
    g_assert_true(prman->seen_by.diffuse && prman->seen_by.specular && !prman->seen_by.transmission);
}

static void test_height_field(void)
{
    g_autoptr(Reading) reading = reading_new();
    const PailFrame *frame =
        reading_run_clean(reading, "WorldBegin Basis \"bezier\" 3 \"b-spline\" 1 Patch \"bicubic\" \"Pz\" [0 "
                                   "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] WorldEnd");
    const float *points = frame->primitives[0]->poses->shape->position->floats;
    assert_point(pail_vec3_load(points + 3), 1 / 3.0, -1, 1);
    assert_point(pail_vec3_load(points + 45), 1, 2, 15);
}

static void test_nurbs_range_is_clamped(void)
{
    g_autoptr(Reading) reading = reading_new();
    const PailNurbs *nurbs =
        &reading_run_clean(
             reading, "WorldBegin TrimCurve [1] [2] [0 0 1 2 2] [0] [9] [3] [0 1 0] [0 0 1] [1 1 1] "
                      "NuPatch 2 2 [0 0 1 1] -1 3 2 2 [0 0 4 4] 1 2 \"P\" [0 0 0 1 0 0 0 1 0 1 1 0] WorldEnd")
             ->primitives[0]
             ->poses->shape->nurbs;
    assert_point(pail_vec3(nurbs->knots[0].min, nurbs->knots[0].max, nurbs->knots[1].max), 0, 1, 2);
    assert_near(nurbs->curves[0].knots.max, 2);
}

static void test_shader_types_undeclared_values(void)
{
    g_autoptr(Reading) reading = reading_new();
    const PailPrimitive *disk =
        reading_run_clean(
            reading,
            "WorldBegin Surface \"plastic\" \"specularcolor\" 0.5 Disk 0 1 360 \"Kd\" [1 2 3 4] WorldEnd")
            ->primitives[0];
    assert_point(pail_vec3_load(disk->attributes->surface->arguments.items->floats), 0.5, 0.5, 0.5);
    g_assert_cmpint(disk->poses->shape->primvars.items->storage, ==, PAIL_CLASS_VARYING);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/scene/primitives/motion-is-clipped-to-the-shutter",
                    test_motion_is_clipped_to_the_shutter);
    g_test_add_func("/scene/primitives/turns-follow-their-arcs", test_turns_follow_their_arcs);
    g_test_add_func("/scene/primitives/panning-camera-keeps-its-eye", test_panning_camera_keeps_its_eye);
    g_test_add_func("/scene/primitives/deformation", test_deformation);
    g_test_add_func("/scene/primitives/subdivision-tags-with-strings", test_subdivision_tags_with_strings);
    g_test_add_func("/scene/primitives/orientation", test_orientation);
    g_test_add_func("/scene/primitives/skew", test_skew);
    g_test_add_func("/scene/primitives/displacement-radius", test_displacement_radius);
    g_test_add_func("/scene/primitives/levels-of-detail-share-the-samples",
                    test_levels_of_detail_share_the_samples);
    g_test_add_func("/scene/primitives/instances-share-shapes", test_instances_share_shapes);
    g_test_add_func("/scene/primitives/blocks-share-attributes", test_blocks_share_attributes);
    g_test_add_func("/scene/primitives/solids", test_solids);
    g_test_add_func("/scene/primitives/ray-attributes-in-each-spelling",
                    test_ray_attributes_in_each_spelling);
    g_test_add_func("/scene/primitives/height-field", test_height_field);
    g_test_add_func("/scene/primitives/nurbs-range-is-clamped", test_nurbs_range_is_clamped);
    g_test_add_func("/scene/primitives/shader-types-undeclared-values", test_shader_types_undeclared_values);
    return g_test_run();
}
