/* Search paths, outputs, archives and procedurals. */
#include "reading.h"

#define BALL " Sphere 1 -1 1 360 "
#define BOUND " [-1 1 -1 1 -1 1] "

static const char *surface_name(const PailFrame *frame, int index)
{
    return pail_shader_name(frame->primitives[index]->attributes->surface->shader);
}

static void test_shader_search(void)
{
    g_autoptr(Reading) reading = reading_new();
    reading_write(reading, "shot/looks/a.sl", "surface on_path() {}", -1);
    reading_write(reading, "shot/a.sl", "surface hidden() {}", -1);
    reading_write(reading, "shot/Beside.sl", "surface beside() {}", -1);
    reading_write(reading, "shot/matte.sl", "surface own_matte() {}", -1);
    reading_write(reading, "shot/misc.sl", "surface\nunlike (float k = 1;) {}", -1);
    reading_write(reading, "studio/b.sl", "surface from_environment() {}", -1);
    reading_write(reading, "shot/scene.rib",
                  "Option \"searchpath\" \"shader\" \"C:/none:looks:@\" WorldBegin Surface \"a\"" BALL
                  "Surface \"BESIDE\"" BALL "Surface \"matte\"" BALL "Surface \"unlike\"" BALL
                  "Surface \"b\"" BALL "Surface \"Plastic\"" BALL "Surface \"looks\\a.slo\"" BALL "WorldEnd",
                  -1);
    g_setenv("SHADERS", "none:studio", TRUE);
    const PailFrame *frame = reading_run_file(reading, "shot/scene.rib");
    g_unsetenv("SHADERS");
    g_assert_cmpstr(reading->messages->str, ==, "");
    const char *const names[] = {"on_path",          "beside",  "own_matte", "unlike",
                                 "from_environment", "plastic", "on_path"};
    for (int i = 0; i < (int)G_N_ELEMENTS(names); i++)
        g_assert_cmpstr(surface_name(frame, i), ==, names[i]);
    g_assert_true(frame->primitives[0]->attributes->surface->shader ==
                  frame->primitives[6]->attributes->surface->shader);
}

static void test_windows_paths(void)
{
    g_autoptr(Reading) reading = reading_new();
    reading_write(reading, "parts/table.rib", BALL, -1);
    reading_write(reading, "maps/new.tif", "", -1);
    const PailFrame *frame = reading_run_clean(
        reading, "WorldBegin ReadArchive \"parts\\table.rib\" ReadArchive \"parts\\\\table.rib\" ReadArchive "
                 "\"D:\\gone\\table.rib\" "
                 "Surface \"paintedplastic\" \"texturename\" \"maps\\new.tif\"" BALL "WorldEnd");
    g_assert_cmpint(frame->primitive_count, ==, 4);
    const char *name = frame->primitives[3]->attributes->surface->arguments.items->strings[0];
    g_autofree char *path = pail_search_paths_find(frame->options.search_paths, PAIL_SEARCH_TEXTURE, name);
    g_assert_true(g_str_has_suffix(path, "/maps/new.tif"));
}

static void test_output_folder(void)
{
    g_autoptr(Reading) reading = reading_new();
    g_autofree char *outputs = g_build_filename(reading->folder, "outputs", NULL);
    reading->job.output_folder = outputs;
    reading_write(reading, "outputs/.keep", "", -1);
    reading_write(reading, "wood.tif", "", -1);
    reading_write(reading, "made/wood.tif", "stale", -1);
    const PailOptions *options =
        &reading_run_clean(reading, "MakeTexture \"wood.tif\" \"made/wood.tif\" \"clamp\" \"clamp\" \"box\" "
                                    "1 1 Option \"searchpath\" \"texture\" \"made\" "
                                    "Display \"../out.tif\" \"file\" \"rgb\" WorldBegin WorldEnd")
             ->options;
    g_autofree char *folder = g_path_get_dirname(options->displays->name);
    g_assert_cmpstr(folder, ==, outputs);
    g_autofree char *path = pail_search_paths_find(options->search_paths, PAIL_SEARCH_TEXTURE, "wood.tif");
    g_assert_true(g_str_has_prefix(path, outputs));
    assert_contains(reading->made->str, path);
}

static void test_inline_archive_outlives_its_frame(void)
{
    g_autoptr(Reading) reading = reading_new();
    const PailFrame *frame =
        reading_run_clean(reading, "FrameBegin 1 ArchiveBegin \"a\" Points \"P\" [1 2 3] ArchiveEnd FrameEnd "
                                   "WorldBegin ReadArchive \"a\" ReadArchive \"a\" ArchiveBegin \"a\" "
                                   "ArchiveEnd ReadArchive \"a\" WorldEnd");
    g_assert_cmpint(frame->primitive_count, ==, 2);
    const float *points = frame->primitives[0]->poses->shape->position->floats;
    g_assert_true(points == frame->primitives[1]->poses->shape->position->floats);
    assert_point(pail_vec3_load(points), 1, 2, 3);
}

static void test_delayed_archive(void)
{
    g_autoptr(Reading) reading = reading_new();
    reading_write(reading, "part.rib",
                  "ObjectInstance 1 Illuminate 7 0 Translate 0 1 0 Disk 0 1 360 \"wear\" 1 Procedural "
                  "\"DelayedReadArchive\" [\"inner\"]" BOUND,
                  -1);
    const PailFrame *frame = reading_run_clean(
        reading,
        "Declare \"wear\" \"float\" ArchiveBegin \"inner\"" BALL
        "ArchiveEnd WorldBegin LightSource \"pointlight\" 7 ObjectBegin 1" BALL
        "ObjectEnd Translate 2 0 0 Color 1 0 0 Procedural \"DelayedReadArchive\" [\"part.rib\"]" BOUND
        "Color 0 1 0" BALL "WorldEnd");
    PailExpansion *first = pail_procedural_expand(frame, frame->primitives[0], 1);
    uint64_t number = first->primitives[1]->number;
    pail_expansion_free(first);

    PailExpansion *outer = pail_procedural_expand(frame, frame->primitives[0], 1);
    PailExpansion *inner = pail_procedural_expand(frame, outer->primitives[2], 1);
    g_assert_cmpuint(outer->primitives[1]->number, ==, number);
    const PailPrimitive *ball = inner->primitives[0];
    g_assert_true(frame->primitives[0]->number < ball->number && ball->number < frame->primitives[1]->number);
    assert_point(pail_vec3_load(ball->poses->object_to_camera.m[3]), 2, 1, 0);
    assert_point(pail_vec3_load(ball->attributes->color), 1, 0, 0);
    g_assert_cmpint(ball->attributes->lights->count, ==, 0);
    g_assert_cmpstr(reading->messages->str, ==, "");
    pail_expansion_free(inner);
    pail_expansion_free(outer);
}

static const char programs[] =
    "System \"echo Disk 0 1 360 > made.rib\" WorldBegin Procedural \"RunProgram\" [\"balls.sh\" \"4\"]" BOUND
    "Procedural \"DelayedReadArchive\" [\"made.rib\"]" BOUND "WorldEnd";

static void test_programs_need_permission(void)
{
    g_autoptr(Reading) reading = reading_new();
    const PailFrame *frame = reading_run(reading, programs);
    g_assert_cmpint(frame->primitive_count, ==, 1);
    assert_contains(reading->messages->str,
                    "\"balls.sh\" is not run: a scene may run programs only with --allow-programs");
    g_assert_null(pail_search_paths_find(frame->options.search_paths, PAIL_SEARCH_ARCHIVE, "made.rib"));
    g_assert_null(reading_run(reading, "Option \"searchpath\" \"display\" \".\" WorldBegin WorldEnd")
                      ->options.driver_folders);
}

static void test_programs(void)
{
    g_autoptr(Reading) reading = reading_new();
    reading->job.allow_programs = true;
    reading_write(
        reading, "balls.sh",
        "#!/bin/sh\nwhile read detail data; do printf 'Sphere %s -1 %s 360\\377' $data $detail; done", -1);
    const PailFrame *frame = reading_run_clean(reading, programs);
    for (int detail = 10; detail <= 20; detail += 10) {
        PailExpansion *expansion = pail_procedural_expand(frame, frame->primitives[0], (float)detail);
        assert_point(pail_vec3_load(expansion->primitives[0]->poses->shape->quadric), 4, -1, detail);
        pail_expansion_free(expansion);
    }
    PailExpansion *made = pail_procedural_expand(frame, frame->primitives[1], 1);
    g_assert_cmpint(made->primitive_count, ==, 1);
    pail_expansion_free(made);
    g_assert_cmpstr(reading->messages->str, ==, "");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/scene/files/shader-search", test_shader_search);
    g_test_add_func("/scene/files/windows-paths", test_windows_paths);
    g_test_add_func("/scene/files/output-folder", test_output_folder);
    g_test_add_func("/scene/files/inline-archive-outlives-its-frame", test_inline_archive_outlives_its_frame);
    g_test_add_func("/scene/files/delayed-archive", test_delayed_archive);
    g_test_add_func("/scene/files/programs-need-permission", test_programs_need_permission);
    g_test_add_func("/scene/files/programs", test_programs);
    return g_test_run();
}
