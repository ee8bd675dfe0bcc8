/* Frames that follow from edits. */
#include "base/strings.h"
#include "reading.h"
#include "ri/editor.h"

#define BALL " Sphere 1 -1 1 360 "

static const char scene[] =
    "MakeShadow \"scene.rib\" \"made\" WorldBegin WorldEnd Translate 0 0 5 WorldBegin LightSource "
    "\"ambientlight\" 1 "
    "TransformBegin Translate 1 0 0 LightSource \"pointlight\" 2 \"intensity\" 3 TransformEnd LightSource "
    "\"pointlight\" 2 "
    "Surface \"plastic\" \"Kd\" 0.25 \"Ks\" 0.75" BALL "Attribute \"identifier\" \"name\" \"ball\"" BALL
    "ArchiveBegin \"a\"" BALL "ArchiveEnd Procedural \"DelayedReadArchive\" [\"a\"] [0 1 0 1 0 1] WorldEnd";

typedef struct {
    Reading *reading;
    const PailWorld *world;
    GString *log;
} Listener;

/* Drops the frame before, as a viewer does. */
static void take_edit(void *user)
{
    Listener *listener = user;
    Reading *reading = listener->reading;
    PailFrame *frame = pail_frame_new(listener->world, reading->frame);
    g_string_append_c(listener->log, frame->primitives == reading->frame->primitives               ? 'L'
                                     : frame->geometry_version == reading->frame->geometry_version ? 'S'
                                                                                                   : 'G');
    g_ptr_array_set_size(reading->frames, 0);
    g_ptr_array_add(reading->frames, reading->frame = frame);
}

/* `changes` has a letter for each block that is applied: it changes lights, surfaces or geometry. */
static const PailFrame *edit(Reading *reading, const char *text, const char *changes)
{
    g_autoptr(GString) log = g_string_new(NULL);
    g_autoptr(PailWorld) world = pail_world_copy(reading->frame->world);
    g_autoptr(PailEditor) editor = pail_editor_new(reading->reader);
    pail_editor_apply(editor, world, "edits.rib", text, take_edit, &(Listener){reading, world, log});
    g_assert_cmpstr(log->str, ==, changes);
    return reading->frame;
}

static Reading *read_for_edits(const char *rib)
{
    Reading *reading = reading_new();
    reading->job.interactive = true;
    reading_run_clean(reading, rib);
    return reading;
}

static float argument(const PailShaderInstance *instance, const char *name)
{
    const PailValue *value = pail_values_find(instance->arguments, pail_intern(name));
    return value ? value->floats[0] : -1;
}

static PailVec3 origin(const PailFrame *frame, int light)
{
    return pail_vec3_load(pail_camera_view(&frame->camera, &frame->lights[light].instance.transform).m[3]);
}

static void test_lights(void)
{
    g_autoptr(Reading) reading = read_for_edits(scene);
    const PailPrimitive *const *primitives = reading->frame->primitives;
    const PailFrame *frame = edit(
        reading,
        "EditBegin \"light\" LightSource \"spotlight\" 2 \"coneangle\" 0.5 Attribute \"light\" \"shadows\" "
        "\"on\" EditEnd "
        "EditBegin \"light\" Translate 0 2 0 LightSource \"pointlight\" \"rim\" Illuminate \"2#2\" 0 EditEnd",
        "LL");
    g_assert_true(frame->primitives == primitives);
    const PailLight *lights = frame->lights;
    g_assert_cmpstr(lights[1].instance.name, ==, "spotlight");
    assert_near(argument(&lights[1].instance, "intensity"), -1);
    assert_point(origin(frame, 1), 1, 0, 5);
    assert_point(origin(frame, 3), 0, 2, 5);
    g_assert_true(lights[1].traced_shadows && !lights[1].everywhere && lights[2].muted &&
                  lights[3].everywhere && !lights[3].traced_shadows);

    const PailValue *kept = lights[1].instance.arguments.items;
    frame = edit(reading,
                 "EditBegin \"light\" Illuminate \"2#2\" 1 LightSource \"pointlight\" \"rim\" EditEnd", "L");
    g_assert_cmpint(frame->light_count, ==, 4);
    g_assert_true(frame->lights[1].instance.arguments.items == kept && !frame->lights[2].muted);
    assert_point(origin(frame, 3), 0, 0, 5);
    g_assert_cmpstr(reading->messages->str, ==, "");
}

static void test_light_keeps_what_is_not_given(void)
{
    g_autoptr(Reading) reading = read_for_edits(scene);
    const PailFrame *frame = edit(reading,
                                  "EditBegin \"light\" Translate 0 2 0 EditLight 2 \"from\" [4 0 0] EditEnd "
                                  "EditBegin \"light\" EditLight 2 \"lightcolor\" [0.5 0 0] EditEnd",
                                  "LL");
    const PailShaderInstance *light = &frame->lights[1].instance;
    assert_point(
        pail_vec3(argument(light, "intensity"), argument(light, "from"), argument(light, "lightcolor")), 3, 4,
        0.5);
    assert_point(origin(frame, 1), 1, 2, 5);
    g_assert_cmpstr(reading->messages->str, ==, "");

    frame = edit(reading, "EditBegin \"light\" EditLight 9 \"intensity\" 2\nIlluminate 9 0 EditEnd", "L");
    g_assert_cmpint(frame->light_count, ==, 3);
    assert_contains(reading->messages->str, "edits.rib:1: warning");
    assert_contains(reading->messages->str, "edits.rib:2: warning");
}

static void test_removed_light(void)
{
    g_autoptr(Reading) reading = read_for_edits(scene);
    const PailFrame *frame =
        edit(reading, "EditBegin \"light\" RemoveLight 2 EditEnd EditBegin \"light\"\nIlluminate 2 1 EditEnd",
             "LL");
    g_assert_null(frame->lights[1].instance.shader);
    assert_contains(reading->messages->str, "edits.rib:2: warning");
    frame = edit(reading, "EditBegin \"light\" LightSource \"pointlight\" 2 EditEnd", "L");
    g_assert_true(frame->lights[1].instance.shader && !frame->lights[1].muted);
}

static void test_surfaces(void)
{
    g_autoptr(Reading) reading = read_for_edits(scene);
    const PailAttributes *unnamed = reading->frame->primitives[0]->attributes;
    const PailFrame *frame = edit(reading,
                                  "EditBegin \"surface\" Attribute \"identifier\" \"name\" \"ball\" Surface "
                                  "\"plastic\" \"Kd\" 1 EditEnd "
                                  "EditBegin \"surface\" Attribute \"identifier\" \"name\" \"ball\" Surface "
                                  "\"plastic\" \"Ka\" 2 EditEnd EditBegin \"light\" EditEnd",
                                  "GGL");
    g_assert_true(frame->primitives[0]->attributes == unnamed);
    PailExpansion *expansion = pail_procedural_expand(frame, frame->primitives[2], 1);
    const PailPrimitive *named[] = {frame->primitives[1], expansion->primitives[0]};
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++) {
        const PailShaderInstance *surface = named[i]->attributes->surface;
        assert_point(pail_vec3(argument(surface, "Ka"), argument(surface, "Kd"), argument(surface, "Ks")), 2,
                     1, 0.75);
    }
    pail_expansion_free(expansion);
}

static void test_camera_keeps_other_edits(void)
{
    g_autoptr(Reading) reading = read_for_edits(scene);
    g_string_truncate(reading->made, 0);
    const PailFrame *frame =
        edit(reading,
             "EditBegin \"light\" LightSource \"pointlight\" 2 \"intensity\" 9 LightSource \"pointlight\" 8 "
             "Illuminate 1 0 EditEnd "
             "EditBegin \"surface\" Attribute \"identifier\" \"name\" \"ball\" Surface \"matte\" EditEnd "
             "EditBegin \"camera\" Translate 0 3 7 EditEnd",
             "LGG");
    assert_point(pail_vec3_load(frame->primitives[0]->poses->object_to_camera.m[3]), 0, 3, 7);
    assert_point(origin(frame, 1), 1, 3, 7);
    assert_point(origin(frame, 3), 0, 3, 7);
    assert_near(argument(&frame->lights[1].instance, "intensity"), 9);
    g_assert_true(frame->lights[0].muted);
    g_assert_cmpstr(frame->primitives[1]->attributes->surface->name, ==, "matte");
    g_assert_cmpstr(reading->made->str, ==, "");
    g_assert_cmpstr(reading->messages->str, ==, "");
}

#define NAME(name) " Attribute \"identifier\" \"name\" \"" name "\" "

static const char plain_scene[] = "Translate 0 0 5 WorldBegin LightSource \"pointlight\" 1" NAME("a")
    BALL NAME("b") "Translate 1 0 0 Color 1 0 0 Surface \"matte\"" BALL "WorldEnd";

static void test_what_each_edit_changes(void)
{
    g_autoptr(Reading) reading = read_for_edits(plain_scene);
    edit(reading,
         "EditBegin \"surface\"" NAME(
             "a") "Surface \"matte\" EditEnd EditBegin \"object\" LinkLight 1 \"b\" 0 EditEnd "
                  "EditBegin \"object\" MoveObject \"a\" EditEnd EditBegin \"object\" Translate 0 1 0 "
                  "MoveObject \"a\" EditEnd "
                  "EditBegin \"options\" PixelSamples 1 1 EditEnd EditBegin \"light\" RemoveLight 1 EditEnd",
         "SSSGGL");
    g_assert_cmpstr(reading->messages->str, ==, "");
}

static void test_other_objects_keep_their_keys(void)
{
    g_autoptr(Reading) reading = read_for_edits(plain_scene);
    uint64_t key = reading->frame->primitives[1]->key;
    g_assert_cmpuint(key, !=, reading->frame->primitives[0]->key);
    g_assert_cmpuint(
        edit(reading, "EditBegin \"object\" RemoveObject \"a\" EditEnd", "G")->primitives[0]->key, ==, key);
    const PailFrame *longer =
        reading_run_clean(reading, "WorldBegin" BALL BALL NAME("b") BALL BALL "WorldEnd");
    g_assert_cmpuint(longer->primitives[2]->key, ==, key);
    g_assert_cmpuint(longer->primitives[3]->key, !=, key);
}

/* The viewer applies its whole file again at each step of a drag. */
static void test_applying_again_keeps_the_geometry(void)
{
    g_autoptr(Reading) reading = read_for_edits(plain_scene);
    g_autoptr(PailEditor) editor = pail_editor_new(reading->reader);
    g_autoptr(PailFrame) first = NULL;
    for (int intensity = 1; intensity <= 2; intensity++) {
        g_autofree char *text = g_strdup_printf(
            "EditBegin \"light\" LightSource \"pointlight\" 7 \"intensity\" %d EditEnd EditBegin "
            "\"geometry\"" NAME("c") BALL
            "EditEnd EditBegin \"object\" LinkLight 7 \"c\" 0 Scale 2 2 2 MoveObject \"b\" EditEnd "
            "EditBegin \"camera\" Translate 0 0 9 EditEnd",
            intensity);
        g_autoptr(PailWorld) world = pail_world_copy(reading->frame->world);
        pail_editor_start_over(editor);
        pail_editor_apply(editor, world, "edits.rib", text, NULL, NULL);
        g_autoptr(PailFrame) frame = pail_frame_new(world, first);
        g_assert_cmpint(frame->primitive_count, ==, 3);
        assert_near(argument(&frame->lights[1].instance, "intensity"), intensity);
        if (first)
            g_assert_true(frame->primitives == first->primitives);
        else
            first = g_steal_pointer(&frame);
    }
}

static void test_refused_block_changes_nothing(void)
{
    g_autoptr(Reading) reading = read_for_edits(plain_scene);
    const PailFrame *frame = edit(reading,
                                  "EditBegin \"options\" PixelSamples 5 5\nFormat 100000 10 1 EditEnd\n"
                                  "EditBegin \"camera\" Scale 0 1 1 EditEnd\n"
                                  "EditBegin \"object\" HideObject \"nobody\" EditEnd",
                                  "L");
    g_assert_cmpint(frame->options.x_samples, ==, 2);
    assert_contains(reading->messages->str, "edits.rib:2: error: Format");
    assert_contains(reading->messages->str,
                    "edits.rib:3: error: EditBegin: the camera's transformation flattens");
    assert_contains(reading->messages->str,
                    "edits.rib:4: warning: HideObject: it has no effect: no object is named");
}

static void test_faults(void)
{
    g_autoptr(Reading) reading = read_for_edits(scene);
    const PailFrame *frame =
        edit(reading,
             "LightSource \"pointlight\" 2\nEditBegin \"sound\" EditEnd\nEditBegin \"light\" LightSource "
             "\"none\" 2\nIlluminate 9\n" BALL "EditEnd\nEditBegin \"light\" Illuminate 1 0",
             "L");
    for (int line = 1; line <= 6; line++) {
        g_autofree char *place = g_strdup_printf("edits.rib:%d: error", line);
        assert_contains(reading->messages->str, place);
    }
    assert_near(argument(&frame->lights[1].instance, "intensity"), 3);
    g_assert_false(frame->lights[0].muted);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/scene/edits/lights", test_lights);
    g_test_add_func("/scene/edits/partial-light", test_light_keeps_what_is_not_given);
    g_test_add_func("/scene/edits/removed-light", test_removed_light);
    g_test_add_func("/scene/edits/surfaces", test_surfaces);
    g_test_add_func("/scene/edits/camera-keeps-other-edits", test_camera_keeps_other_edits);
    g_test_add_func("/scene/edits/what-each-changes", test_what_each_edit_changes);
    g_test_add_func("/scene/edits/other-objects-keep-their-keys", test_other_objects_keep_their_keys);
    g_test_add_func("/scene/edits/applying-again", test_applying_again_keeps_the_geometry);
    g_test_add_func("/scene/edits/refused-block", test_refused_block_changes_nothing);
    g_test_add_func("/scene/edits/faults", test_faults);
    return g_test_run();
}
