/* Frames that follow from edits. */
#include "reading.h"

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
    GString *log;
} Listener;

/* Drops the frame before, as a viewer does. */
static void take_edit(void *user, const PailEdit *edit)
{
    Listener *listener = user;
    GPtrArray *frames = listener->reading->frames;
    listener->reading->frame = pail_frame_ref(edit->frame);
    g_ptr_array_set_size(frames, 0);
    g_ptr_array_add(frames, edit->frame);
    g_string_append_c(listener->log, "LSC"[edit->kind]);
    for (int i = 0; i < edit->light_count; i++)
        g_string_append_printf(listener->log, "%d", edit->lights[i]);
}

/* \"changes\" has a letter for each block's kind, and then the lights that it changes. */
static const PailFrame *edit(Reading *reading, const char *text, const char *changes)
{
    g_autoptr(GString) log = g_string_new(NULL);
    pail_frame_edit(reading->frame, "edits.rib", text, take_edit, &(Listener){reading, log});
    g_assert_cmpstr(log->str, ==, changes);
    return reading->frame;
}

static float argument(const PailShaderInstance *instance, const char *name)
{
    const PailValue *value = pail_values_find(instance->arguments, g_intern_string(name));
    return value ? value->floats[0] : -1;
}

static PailVec3 origin(const PailLight *light)
{
    return pail_vec3_load(light->instance.shader_to_camera.m[3]);
}

static void test_lights(void)
{
    g_autoptr(Reading) reading = reading_new();
    const PailPrimitive *const *primitives = reading_run_clean(reading, scene)->primitives;
    const PailFrame *frame = edit(
        reading,
        "EditBegin \"light\" LightSource \"spotlight\" 2 \"coneangle\" 0.5 Attribute \"light\" \"shadows\" "
        "\"on\" EditEnd "
        "EditBegin \"light\" Translate 0 2 0 LightSource \"pointlight\" \"rim\" Illuminate \"2#2\" 0 EditEnd",
        "L1L32");
    g_assert_true(frame->primitives == primitives);
    const PailLight *lights = frame->lights;
    g_assert_cmpstr(lights[1].instance.name, ==, "spotlight");
    assert_near(argument(&lights[1].instance, "intensity"), -1);
    assert_point(origin(&lights[1]), 1, 0, 5);
    assert_point(origin(&lights[3]), 0, 2, 5);
    g_assert_true(lights[1].traced_shadows && !lights[1].everywhere && lights[2].muted &&
                  lights[3].everywhere && !lights[3].traced_shadows);

    const PailValue *kept = lights[1].instance.arguments.items;
    frame =
        edit(reading, "EditBegin \"light\" Illuminate \"2#2\" 1 LightSource \"pointlight\" \"rim\" EditEnd",
             "L23");
    g_assert_cmpint(frame->light_count, ==, 4);
    g_assert_true(frame->lights[1].instance.arguments.items == kept && !frame->lights[2].muted);
    assert_point(origin(&frame->lights[3]), 0, 0, 5);
    g_assert_cmpstr(reading->messages->str, ==, "");
}

static void test_light_keeps_what_is_not_given(void)
{
    g_autoptr(Reading) reading = reading_new();
    reading_run_clean(reading, scene);
    const PailFrame *frame = edit(reading,
                                  "EditBegin \"light\" Translate 0 2 0 EditLight 2 \"from\" [4 0 0] EditEnd "
                                  "EditBegin \"light\" EditLight 2 \"lightcolor\" [0.5 0 0] EditEnd",
                                  "L1L1");
    const PailShaderInstance *light = &frame->lights[1].instance;
    assert_point(
        pail_vec3(argument(light, "intensity"), argument(light, "from"), argument(light, "lightcolor")), 3, 4,
        0.5);
    assert_point(origin(&frame->lights[1]), 1, 2, 5);
    g_assert_cmpstr(reading->messages->str, ==, "");

    frame = edit(reading, "EditBegin \"light\" EditLight 9 \"intensity\" 2\nIlluminate 9 0 EditEnd", "L");
    g_assert_cmpint(frame->light_count, ==, 3);
    assert_contains(reading->messages->str, "edits.rib:1: warning");
    assert_contains(reading->messages->str, "edits.rib:2: warning");
}

static void test_removed_light(void)
{
    g_autoptr(Reading) reading = reading_new();
    reading_run_clean(reading, scene);
    const PailFrame *frame =
        edit(reading, "EditBegin \"light\" RemoveLight 2 EditEnd EditBegin \"light\"\nIlluminate 2 1 EditEnd",
             "L1L");
    g_assert_true(frame->lights[1].removed && frame->lights[1].muted);
    assert_contains(reading->messages->str, "edits.rib:2: warning");
    frame = edit(reading, "EditBegin \"light\" LightSource \"pointlight\" 2 EditEnd", "L1");
    g_assert_false(frame->lights[1].removed || frame->lights[1].muted);
}

static void test_surfaces(void)
{
    g_autoptr(Reading) reading = reading_new();
    const PailPrimitive *unnamed = reading_run_clean(reading, scene)->primitives[0];
    const PailFrame *frame = edit(reading,
                                  "EditBegin \"surface\" Attribute \"identifier\" \"name\" \"ball\" Surface "
                                  "\"plastic\" \"Kd\" 1 EditEnd "
                                  "EditBegin \"surface\" Attribute \"identifier\" \"name\" \"ball\" Surface "
                                  "\"plastic\" \"Ka\" 2 EditEnd EditBegin \"light\" EditEnd",
                                  "SSL");
    g_assert_true(frame->primitives[0] == unnamed);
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
    g_autoptr(Reading) reading = reading_new();
    reading_run_clean(reading, scene);
    g_string_truncate(reading->made, 0);
    const PailFrame *frame =
        edit(reading,
             "EditBegin \"light\" LightSource \"pointlight\" 2 \"intensity\" 9 LightSource \"pointlight\" 8 "
             "Illuminate 1 0 EditEnd "
             "EditBegin \"surface\" Attribute \"identifier\" \"name\" \"ball\" Surface \"matte\" EditEnd "
             "EditBegin \"camera\" Translate 0 3 7 EditEnd",
             "L130SC");
    assert_point(pail_vec3_load(frame->primitives[0]->poses->object_to_camera.m[3]), 0, 3, 7);
    assert_point(origin(&frame->lights[1]), 1, 3, 7);
    assert_point(origin(&frame->lights[3]), 0, 3, 7);
    assert_near(argument(&frame->lights[1].instance, "intensity"), 9);
    g_assert_true(frame->lights[0].muted);
    g_assert_cmpstr(frame->primitives[1]->attributes->surface->name, ==, "matte");
    g_assert_cmpstr(reading->made->str, ==, "");
    g_assert_cmpstr(reading->messages->str, ==, "");
}

static void test_faults(void)
{
    g_autoptr(Reading) reading = reading_new();
    reading_run_clean(reading, scene);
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
    g_test_add_func("/scene/edits/faults", test_faults);
    return g_test_run();
}
