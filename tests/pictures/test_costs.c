/* What a frame cost, by light, object and shader; and the paths of a pixel. */
#include "harness.h"
#include "planted_faults.h"

#include <json-glib/json-glib.h>
#include <math.h>

#define NAME PAIL_PLANTED_NAME
#define SHEET(z) "Patch \"bilinear\" \"P\" [-9 -9 " #z " 9 -9 " #z " -9 9 " #z " 9 9 " #z "] "
#define SMALL                                                                                                \
    "Display \"small.tif\" \"file\" \"rgb\" Format 32 32 1 PixelFilter \"box\" 1 1 "                         \
    "Projection \"perspective\" \"fov\" 30 "

static JsonObject *first_frame(JsonNode *root)
{
    return json_array_get_object_element(json_object_get_array_member(json_node_get_object(root), "frames"),
                                         0);
}

static JsonArray *costs_of(JsonNode *root, const char *kind)
{
    return json_object_get_array_member(json_object_get_object_member(first_frame(root), "costs"), kind);
}

static double number_in(JsonArray *costs, guint index, const char *path)
{
    g_autofree char *json = json_to_string(json_array_get_element(costs, index), false);
    return pail_statistics_number(json, path);
}

static bool is_first(JsonArray *costs, const char *name)
{
    return g_str_equal(json_object_get_string_member(json_array_get_object_element(costs, 0), "name"), name);
}

static void assert_leads(JsonArray *costs, const char *counter)
{
    g_assert_cmpuint(json_array_get_length(costs), >, 1);
    for (guint i = 1; i < json_array_get_length(costs); i++)
        g_assert_cmpfloat(number_in(costs, 0, counter), >, 2 * number_in(costs, i, counter));
}

/* ---- The planted faults */

typedef struct {
    const char *rib;
    bool rate_is_dearest; /* not where the paths of each pixel outweigh the pebble's points */
} Planted;

/* The order is by time, and a busy machine may stop a thread anywhere, so it has three tries. */
static void test_planted_faults(const void *data)
{
    const Planted *planted = data;
    g_autoptr(JsonNode) root = NULL;
    bool found = false;
    for (int try = 0; try < 3 && !found; try++) {
        g_autoptr(PailPicture) picture =
            pail_picture_render_text(planted->rib, &(PailJob){.record_costs = true, .threads = 2});
        g_assert_true(picture->fine);
        g_clear_pointer(&root, json_node_unref);
        root = json_from_string(picture->statistics, NULL);
        found = is_first(costs_of(root, "lights"), "fill") &&
                (!planted->rate_is_dearest || is_first(costs_of(root, "objects"), "pebble"));
    }
    g_assert_true(found);
    JsonArray *lights = costs_of(root, "lights"), *objects = costs_of(root, "objects");
    assert_leads(lights, "$.rays.count");
    g_assert_cmpfloat(number_in(lights, 0, "$.settings.parameters.samples"), ==, 96);
    g_assert_cmpuint(json_array_get_length(objects), ==, 3);
    g_assert_cmpuint(json_array_get_length(costs_of(root, "shaders")), ==, 2);
    if (planted->rate_is_dearest) {
        assert_leads(objects, "$.points_shaded");
        g_assert_cmpfloat(number_in(objects, 0, "$.settings.shading_rate"), ==, 0.005);
    } else if (strstr(planted->rib, "Integrator")) {
        g_assert_cmpfloat(number_in(objects, 0, "$.settings.paths_per_pixel"), ==, 4);
    }
}

static void test_recording_changes_no_pixel(void)
{
    const char *rib = PAIL_PLANTED_OPTIONS
        "Integrator \"path\" \"int samples\" 4 " PAIL_PLANTED_WORLD("\"spot\" \"fill\"", "\"principled\"");
    g_autoptr(PailPicture) plain = pail_picture_render_text(rib, NULL);
    g_autoptr(PailPicture) recorded = pail_picture_render_text(rib, &(PailJob){.record_overlays = true});
    pail_assert_same_bits(plain, recorded, "recording");
    g_assert_null(strstr(plain->statistics, "\"costs\""));
    g_assert_nonnull(strstr(recorded->statistics, "\"costs\""));
}

/* Past the limit of the profiler's entries they share one, which still has their finest rate. */
static void test_many_unnamed_objects(void)
{
    g_autoptr(GString) rib =
        g_string_new(SMALL "WorldBegin Surface \"constant\" Opacity [0.001 0.001 0.001]\n");
    for (int i = 0; i < 1500; i++)
        g_string_append_printf(rib, "ShadingRate %s Translate 0 0 0.01 Disk 5 0.1 360\n",
                               i == 1400 ? "0.5" : "1");
    g_string_append(rib, "WorldEnd");
    g_autoptr(PailPicture) picture =
        pail_picture_render_text(rib->str, &(PailJob){.record_costs = true, .threads = 1});
    g_autoptr(JsonNode) root = json_from_string(picture->statistics, NULL);
    JsonArray *objects = costs_of(root, "objects");
    g_assert_cmpuint(json_array_get_length(objects), ==, 100);
    int shared = 0;
    for (guint i = 0; i < json_array_get_length(objects); i++)
        shared += !*json_object_get_string_member(json_array_get_object_element(objects, i), "name") &&
                  number_in(objects, i, "$.settings.shading_rate") == 0.5;
    g_assert_cmpint(shared, ==, 1);
}

/* ---- What defeats culling */

/* The veil's two sheets, the wall and the loose sheet are drawn; the tight one is culled. */
static void test_obstacles(void)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    pail_scratch_write(folder, "lift.sl", "displacement lift() { P += vector(0, 0, 0.05); }");
    g_autoptr(PailPicture) picture = pail_picture_render_text(
        SMALL "WorldBegin Surface \"constant\" " NAME("wall")
            SHEET(5) "AttributeBegin " NAME("veil") "Opacity [0.5 0.5 0.5] " SHEET(3)
                SHEET(4) "AttributeEnd Displacement \"lift\" " NAME(
                    "tight") "Attribute \"displacementbound\" \"sphere\" 0.06 " SHEET(6)
                    NAME("loose") "Attribute \"displacementbound\" \"sphere\" 2 " SHEET(6.5) "WorldEnd",
        &(PailJob){.record_costs = true, .directory = folder});
    g_assert_cmpstr(picture->messages->str, ==, "");
    g_autoptr(JsonNode) root = json_from_string(picture->statistics, NULL);
    JsonArray *transparent = costs_of(root, "transparent"), *loose = costs_of(root, "loose_bounds");
    double samples = pail_statistics_number(picture->statistics, "$.frames[0].samples_taken");
    g_assert_cmpuint(json_array_get_length(transparent), ==, 1);
    g_assert_true(is_first(transparent, "veil"));
    g_assert_cmpfloat_with_epsilon(number_in(transparent, 0, "$.samples_covered") / samples, 2, 0.3);
    g_assert_cmpfloat_with_epsilon(
        pail_statistics_number(picture->statistics, "$.frames[0].samples_covered") / samples, 4, 0.6);
    g_assert_cmpuint(json_array_get_length(loose), ==, 1);
    g_assert_true(is_first(loose, "loose"));
    g_assert_cmpfloat(number_in(loose, 0, "$.settings.displacement_bound"), ==, 2);
    g_assert_cmpfloat_with_epsilon(number_in(loose, 0, "$.settings.displacement"), 0.05, 0.002);
}

/* ---- The file of statistics */

static void test_stages_add_up(const void *hider)
{
    g_autofree char *rib = g_strconcat(SMALL "PixelFilter \"gaussian\" 4 4 ", hider,
                                       "WorldBegin Surface \"plastic\" " SHEET(5) "WorldEnd", NULL);
    g_autoptr(PailPicture) picture = pail_picture_render_text(
        rib, &(PailJob){.threads = 3, .bucket_size = 8, .progressive = true, .samples = 8});
    g_autoptr(JsonNode) root = json_from_string(picture->statistics, NULL);
    JsonArray *buckets = json_object_get_array_member(first_frame(root), "buckets");
    g_assert_cmpuint(json_array_get_length(buckets), ==, 16);
    for (guint i = 0; i < 16; i++) {
        JsonObject *bucket = json_array_get_object_element(buckets, i);
        g_autoptr(GList) stages =
            json_object_get_values(json_object_get_object_member(bucket, "stage_seconds"));
        double sum = 0;
        for (const GList *stage = stages; stage; stage = stage->next)
            sum += json_node_get_double(stage->data);
        g_assert_cmpfloat(sum, >, 0);
        g_assert_cmpfloat_with_epsilon(sum, json_object_get_double_member(bucket, "seconds"), 1e-8);
    }
}

static void assert_has_keys_of(JsonNode *now, JsonNode *released)
{
    g_assert_nonnull(now);
    g_assert_cmpint(json_node_get_node_type(now), ==, json_node_get_node_type(released));
    if (JSON_NODE_HOLDS_ARRAY(released) && json_array_get_length(json_node_get_array(released)) > 0)
        assert_has_keys_of(json_array_get_element(json_node_get_array(now), 0),
                           json_array_get_element(json_node_get_array(released), 0));
    if (!JSON_NODE_HOLDS_OBJECT(released))
        return;
    g_autoptr(GList) keys = json_object_get_members(json_node_get_object(released));
    for (const GList *key = keys; key; key = key->next)
        assert_has_keys_of(json_object_get_member(json_node_get_object(now), key->data),
                           json_object_get_member(json_node_get_object(released), key->data));
}

/* So that whatever reads one reads the other. */
static void test_released_keys_remain(void)
{
    g_autofree char *text = NULL;
    g_assert_true(g_file_get_contents(
        g_test_get_filename(G_TEST_DIST, "released/7897434/statistics.json", NULL), &text, NULL, NULL));
    g_autoptr(PailPicture) picture = pail_picture_render_edited(
        SMALL "WorldBegin LightSource \"ambientlight\" 1 " NAME("caf\351") SHEET(5) "WorldEnd",
        "EditBegin \"light\" EditLight 1 \"float intensity\" [0.4] EditEnd",
        &(PailJob){.record_costs = true});
    g_assert_true(g_utf8_validate(picture->statistics, -1, NULL));
    g_autoptr(JsonNode) released = json_from_string(text, NULL),
                        now = json_from_string(picture->statistics, NULL);
    assert_has_keys_of(now, released);
}

/* ---- Paths */

static double brightness(const float colour[3])
{
    return colour[0] + colour[1] + colour[2];
}

static void assert_vertices_add_up(const PailPathDetail *path)
{
    double sum = 0;
    for (const PailVertexDetail *at = path->vertices; at < path->vertices + path->vertex_count; at++)
        sum += brightness(at->met) + brightness(at->emitted) + brightness(at->sampled);
    g_assert_cmpfloat_with_epsilon(sum, brightness(path->color), 1e-4 * (1 + sum));
}

/* A spot lights only the card, which is behind the camera, so the wall's light has all bounced off that. */
static void test_paths(const void *hider)
{
    g_autoptr(PailScratch) folder = pail_scratch_new();
    g_autofree char *rib = g_strconcat(
        SMALL "Integrator \"path\" \"int samples\" 16 \"int bounces\" 1 ", hider,
        "WorldBegin LightSource \"spot\" \"lamp\" \"intensity\" 20 \"from\" [0 0 2] \"to\" [0 0 -1] "
        "\"coneangle\" 1.4 \"radius\" 0 Surface \"principled\" ShadingRate 0.5 " NAME("wall") SHEET(5)
            NAME("card") SHEET(-1) "WorldEnd",
        NULL);
    pail_scratch_write(folder, "scene.rib", rib);
    g_autofree char *path = g_build_filename(folder, "scene.rib", NULL);
    g_autoptr(PailTestSession) session =
        pail_test_session_new(&(PailJob){.files = (const char *[]){path, NULL}, .interactive = true});
    g_assert_true(pail_render_run(session->render));

    const PailPixelDetail *pixel = pail_render_inspect_pixel(session->render, 10, 12);
    g_assert_cmpint(pixel->surface_count, ==, 1);
    g_assert_cmpstr(pixel->surfaces->object, ==, "wall");
    g_assert_cmpfloat(pixel->surfaces->shading_rate, ==, 0.5f);
    g_assert_cmpint(pixel->path_count, >=, 16);
    for (int i = 0; i < pixel->path_count; i++) {
        assert_vertices_add_up(&pixel->paths[i]);
        g_assert_cmpfloat(brightness(pixel->paths[i].color), <=,
                          brightness(pixel->paths[MAX(i - 1, 0)].color));
    }
    const PailVertexDetail *vertices = pixel->paths->vertices;
    g_assert_cmpint(pixel->paths->vertex_count, >=, 2);
    g_assert_cmpstr(vertices[0].object, ==, "wall");
    g_assert_cmpfloat_with_epsilon(vertices[0].position[2], 5, 1e-3);
    g_assert_true(vertices[0].bounce == PAIL_BOUNCE_DIFFUSE || vertices[0].bounce == PAIL_BOUNCE_GLOSSY);
    g_assert_cmpfloat(brightness(vertices[0].sampled), ==, 0);
    g_assert_cmpstr(vertices[1].object, ==, "card");
    g_assert_cmpfloat_with_epsilon(vertices[1].position[2], -1, 1e-3);
    g_assert_cmpfloat(brightness(pixel->paths->color), >, 0);
    if (vertices[1].light_sampled) {
        g_assert_cmpstr(vertices[1].light_sampled, ==, "lamp");
        g_assert_cmpfloat_with_epsilon(vertices[1].light_position[2], 2, 0.01);
    } else {
        g_assert_cmpfloat(brightness(vertices[1].emitted), >, 0);
    }
    if (pixel->paths->sample >= 0)
        g_assert_cmpfloat_with_epsilon(pixel->traced_color[0] / pixel->traced_count,
                                       pail_picture_at(session->picture, 10, 12)[0], 1e-5);
    g_assert_null(pail_render_inspect_pixel(session->render, 32, 0));
}

int main(int argc, char **argv)
{
#define PATHS "Integrator \"path\" \"int samples\" 4 \"int bounces\" 1 "
#define RAYS "Hider \"raytrace\" "
#define LIGHT_SHADER "\"shadowspot\" \"fill\" \"shadowname\" \"raytrace\" \"blur\" 0.02"
    static const Planted classic = {PAIL_PLANTED_FAULTS, true};
    static const Planted lobes = {
        PAIL_PLANTED_OPTIONS PAIL_PLANTED_WORLD("\"spot\" \"fill\"", "\"principled\""), false};
    static const Planted paths = {
        PAIL_PLANTED_OPTIONS PATHS PAIL_PLANTED_WORLD(LIGHT_SHADER, "\"principled\""), true};
    static const Planted rays = {
        PAIL_PLANTED_OPTIONS RAYS PATHS PAIL_PLANTED_WORLD(LIGHT_SHADER, "\"principled\""), false};
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/costs/planted-faults/classic", &classic, test_planted_faults);
    g_test_add_data_func("/costs/planted-faults/lobes", &lobes, test_planted_faults);
    g_test_add_data_func("/costs/planted-faults/paths", &paths, test_planted_faults);
    g_test_add_data_func("/costs/planted-faults/camera-rays", &rays, test_planted_faults);
    g_test_add_func("/costs/recording-changes-no-pixel", test_recording_changes_no_pixel);
    g_test_add_func("/costs/many-unnamed-objects", test_many_unnamed_objects);
    g_test_add_func("/costs/obstacles", test_obstacles);
    g_test_add_data_func("/costs/stages-add-up/reyes", "", test_stages_add_up);
    g_test_add_data_func("/costs/stages-add-up/camera-rays", RAYS, test_stages_add_up);
    g_test_add_func("/costs/released-keys-remain", test_released_keys_remain);
    g_test_add_data_func("/costs/paths/reyes", "", test_paths);
    g_test_add_data_func("/costs/paths/camera-rays", RAYS, test_paths);
    return g_test_run();
}
