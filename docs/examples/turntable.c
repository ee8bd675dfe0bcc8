/* Builds a scene through pail/scene.h, and renders it three times as a pyramid turns. Only the last picture
 * stays in turntable.tif.
 *
 *     cc turntable.c $(pkg-config --cflags --libs pail) -lm -o turntable */
#include <math.h>
#include <pail/scene.h>
#include <stdio.h>
#include <stdlib.h>

/* Declares a definition with its size. */
#define DEF(Type, ...) (&(Type){.size = sizeof(Type), __VA_ARGS__})

static GError *error;

static PailHandle check(PailHandle result)
{
    if (!result) {
        fprintf(stderr, "%s\n", error->message);
        exit(EXIT_FAILURE);
    }
    return result;
}

static void print_diagnostic(G_GNUC_UNUSED void *user, const PailDiagnostic *diagnostic)
{
    fprintf(stderr, "%s\n", diagnostic->message);
}

static PailHandle add_pyramid(PailScene *scene)
{
    static const float points[] = {-1, -1, -1, 1, -1, -1, 1, -1, 1, -1, -1, 1, 0, 1, 0};
    static const int vertex_counts[] = {3, 3, 3, 3}, indices[] = {0, 4, 1, 1, 4, 2, 2, 4, 3, 3, 4, 0};
    const PailShapeDef *shape =
        DEF(PailShapeDef, .points = points, .point_count = 5, .vertex_counts = vertex_counts,
            .vertex_count_count = 4, .indices = indices, .index_count = 12);
    return check(pail_scene_add_shape(scene, shape, &error));
}

static void add_camera_and_light(PailScene *scene)
{
    static const float world_to_camera[] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1};
    static const float direction[] = {1, -1, 2};
    const PailParameter to = {"to", PAIL_TYPE_POINT, 3, .floats = direction};
    const PailCameraDef *camera = DEF(PailCameraDef, .world_to_camera = world_to_camera, .width = 320,
                                      .height = 240, .field_of_view = 40);
    check(pail_scene_add_camera(scene, camera, &error));
    check(pail_scene_add_light(scene, DEF(PailLightDef, .shader = {"distantlight", &to, 1}), &error));
}

int main(void)
{
    g_autoptr(PailHost) host = pail_host_new();
    g_autoptr(PailRender) render =
        pail_render_new(host, DEF(PailJob, .interactive = true), DEF(PailRouting, .output = "turntable.tif"),
                        DEF(PailObserver, .diagnostic = print_diagnostic), NULL, &error);
    check(render != NULL);
    PailScene *scene = pail_render_scene(render);
    add_camera_and_light(scene);

    const PailMaterialDef *clay =
        DEF(PailMaterialDef, .surface.name = "matte", .color = (float[]){0.9f, 0.5f, 0.3f});
    PailInstanceDef pyramid = {sizeof pyramid, add_pyramid(scene),
                               check(pail_scene_add_material(scene, clay, &error)), .name = "pyramid"};
    PailHandle instance = check(pail_scene_add_instance(scene, &pyramid, &error));
    for (int step = 0; step < 3; step++) {
        float c = cosf(0.3f * (float)step), s = sinf(0.3f * (float)step);
        pyramid.transforms = (float[]){c, 0, -s, 0, 0, 1, 0, 0, s, 0, c, 0, 0, 0, 0, 1};
        check(pail_scene_set_instance(scene, instance, &pyramid, &error));
        if (!pail_scene_render(scene, false))
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
