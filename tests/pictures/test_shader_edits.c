/* An edit of a value or of the camera compiles nothing, and still gives the bits of a fresh render. */
#include "harness.h"

#define CAMERA "Transform [1 0 0 0 0 1 0 0 0 0 1 0 0 0 5 1]"
#define OTHER_CAMERA "Transform [1 0 0 0 0 1 0 0 0 0 1 0 0.5 0.2 6 1]"
#define BALL "Attribute \"identifier\" \"name\" \"ball\" Surface \"principled\" "
#define KEY "LightSource \"spot\" \"key\" "

static char *scene_new(const char *camera, const char *key, const char *ball)
{
    return g_strdup_printf("Display \"out.tif\" \"file\" \"rgba\" Format 32 24 1 Projection \"perspective\" "
                           "\"fov\" 40 %s WorldBegin\n" KEY
                           "%s LightSource \"dome\" \"sky\" \"samples\" 4 \"intensity\" 0.3\n"
                           "Surface \"plastic\" Patch \"bilinear\" \"P\" [-3 -3 2 3 -3 2 -3 3 2 3 3 2]\n" BALL
                           "%s Sphere 1 -1 1 360 WorldEnd\n",
                           camera, key, ball);
}

static double counter(const PailPicture *picture, const char *list, int index, const char *name)
{
    g_autofree char *path = g_strdup_printf("$.%s[%d].shaders.%s", list, index, name);
    return pail_statistics_number(picture->statistics, path);
}

static void check_edits(const GString *edits, int count, const char *edited_scene)
{
    g_autofree char *scene = scene_new(CAMERA, "", "");
    g_autoptr(PailPicture) edited = pail_picture_render_edited(scene, edits->str, &(PailJob){.threads = 2});
    g_autoptr(PailPicture) fresh = pail_picture_render_text(edited_scene, NULL);
    g_assert_cmpstr(edited->messages->str, ==, "");
    g_assert_cmpfloat(pail_picture_mean(fresh, 0), >, 0.02);
    pail_assert_same_bits(fresh, edited, edits->str);
    g_assert_cmpfloat(counter(edited, "frames", 0, "compiled"), >=, 4);
    g_assert_cmpfloat(counter(edited, "frames", 0, "specialised"), >=, 4);
    for (int i = 0; i < count; i++) {
        g_assert_cmpfloat(counter(edited, "edits", i, "compiled"), ==, 0);
        g_assert_cmpfloat(counter(edited, "edits", i, "specialised"), ==, 0);
    }
}

/* These switch features on and off, and the ball's opacity to shadow rays with them. */
static void test_values(void)
{
    static const char *const values[] = {"\"metallic\" 1",   "\"roughness\" 0", "\"basecolor\" [1 0.2 0]",
                                         "\"coatweight\" 1", "\"metallic\" 0",  "\"glass\" 0.7",
                                         "\"glass\" 0"};
    const char *key = "\"from\" [2 2 -4] \"to\" [0 0 0] \"intensity\" 20";
    g_autoptr(GString) edits = g_string_new(NULL);
    g_autoptr(GString) ball = g_string_new(NULL);
    g_string_printf(edits, "EditBegin \"light\" " KEY "%s EditEnd\n", key);
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        g_string_append_printf(edits, "EditBegin \"surface\" " BALL "%s EditEnd\n", values[i]);
        g_string_append_printf(ball, " %s", values[i]);
        g_autofree char *edited_scene = scene_new(CAMERA, key, ball->str);
        check_edits(edits, (int)i + 2, edited_scene);
    }
}

static void test_camera(void)
{
    g_autoptr(GString) edits = g_string_new("EditBegin \"camera\" " OTHER_CAMERA " EditEnd\n");
    g_autofree char *edited_scene = scene_new(OTHER_CAMERA, "", "");
    check_edits(edits, 1, edited_scene);
}

static void test_another_shader_is_counted(void)
{
    g_autofree char *scene = scene_new(CAMERA, "", "");
    g_autoptr(PailPicture) edited = pail_picture_render_edited(
        scene, "EditBegin \"surface\" Attribute \"identifier\" \"name\" \"ball\" Surface \"metal\" EditEnd",
        NULL);
    g_assert_cmpfloat(counter(edited, "edits", 0, "compiled"), ==, 1);
    g_assert_cmpfloat(counter(edited, "edits", 0, "specialised"), >=, 1);
}

static PailPicture *render_balls(int hidden_count)
{
    g_autoptr(GString) ball = g_string_new("\"roughness\" 0.4 Sphere 1 -1 1 360\n");
    for (int i = 0; i < hidden_count; i++)
        g_string_append_printf(ball, "Surface \"principled\" \"metallic\" %de-2 Sphere 0.2 -0.2 0.2 360\n",
                               i);
    g_autofree char *scene = scene_new(CAMERA, "", g_string_append(ball, "Scale 0.1 0.1 0.1")->str);
    return pail_picture_render_text(scene, NULL);
}

/* The other balls lie inside the first, which must keep its noise. */
static void test_instances_share_a_program(void)
{
    g_autoptr(PailPicture) few = render_balls(1);
    g_autoptr(PailPicture) many = render_balls(100);
    pail_assert_same_bits(few, many, "many sets of arguments");
    g_assert_cmpfloat(counter(many, "frames", 0, "specialised"), ==,
                      counter(few, "frames", 0, "specialised"));
}

/* Threads that need a program at once wait for the first, and do not each make it. */
static void test_many_threads(void)
{
    g_autofree char *scene = scene_new(CAMERA, "", "");
    g_autoptr(PailPicture) one =
        pail_picture_render_text(scene, &(PailJob){.width = 80, .height = 64, .threads = 1});
    g_autoptr(PailPicture) many = pail_picture_render_text(
        scene, &(PailJob){.width = 80, .height = 64, .threads = 64, .bucket_size = 4});
    g_assert_cmpfloat(pail_statistics_number(many->statistics, "$.frames[0].threads"), ==, 64);
    pail_assert_same_bits(one, many, "64 threads");
    g_assert_cmpfloat(counter(many, "frames", 0, "specialised"), ==,
                      counter(one, "frames", 0, "specialised"));
}

static void test_displacement_follows_what_it_reads(void)
{
    static const char *const changes[] = {"Surface \"raised\" \"height\" 0.3", "Color [0.2 1 1]",
                                          "Opacity [1 1 0.5]"};
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "raised.sl", "surface raised(float height = 0) { Ci = 1; Oi = 1; }");
    pail_scratch_write(folder, "raise.sl",
                       "displacement raise() { float height = 0; surface(\"height\", height);"
                       "P += normalize(N) * (height + 0.3 * (2 - comp(Cs, 0) - comp(Os, 2))); }");
    const PailJob job = {.directory = folder};
    const char *ball =
        "Attribute \"displacementbound\" \"sphere\" 0.4 Displacement \"raise\" Surface \"raised\"";
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        g_autofree char *changed_ball = g_strjoin(" ", ball, changes[i], NULL);
        g_autofree char *scene = scene_new(CAMERA, "", ball), *changed = scene_new(CAMERA, "", changed_ball);
        g_autofree char *edit = g_strdup_printf(
            "EditBegin \"surface\" Attribute \"identifier\" \"name\" \"ball\" %s EditEnd", changes[i]);
        g_autoptr(PailPicture) before = pail_picture_render_text(scene, &job);
        g_autoptr(PailPicture) edited = pail_picture_render_edited(scene, edit, &job);
        g_autoptr(PailPicture) fresh = pail_picture_render_text(changed, &job);
        g_assert_cmpstr(edited->messages->str, ==, "");
        g_assert_cmpfloat(pail_picture_mean(fresh, 0), >, pail_picture_mean(before, 0) + 0.01);
        pail_assert_same_bits(fresh, edited, changes[i]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/shader-edits/values", test_values);
    g_test_add_func("/shader-edits/camera", test_camera);
    g_test_add_func("/shader-edits/another-shader-is-counted", test_another_shader_is_counted);
    g_test_add_func("/shader-edits/instances-share-a-program", test_instances_share_a_program);
    g_test_add_func("/shader-edits/displacement-follows", test_displacement_follows_what_it_reads);
    g_test_add_func("/shader-edits/many-threads", test_many_threads);
    return g_test_run();
}
