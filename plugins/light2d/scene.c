/* Reads a scene file: its settings, its shapes and their materials. docs/light2d.md gives the format. */
#include "scene.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>

#include "shape_reader.h"

/* ---- Settings */

static void read_settings(Light2dScene *scene, const Light2dGroup *group)
{
    static const char *const required[] = {NULL};
    static const char *const optional[] = {"width", "height", "window", "samples", "bounces", NULL};
    light2d_group_check_keys(group, required, optional);
    light2d_group_integer(group, "width", (Light2dRange){1, LIGHT2D_MAX_RESOLUTION}, &scene->width);
    light2d_group_integer(group, "height", (Light2dRange){1, LIGHT2D_MAX_RESOLUTION}, &scene->height);
    light2d_group_integer(group, "samples", (Light2dRange){1, LIGHT2D_MAX_SAMPLES}, &scene->samples);
    light2d_group_integer(group, "bounces", (Light2dRange){0, LIGHT2D_MAX_BOUNCES}, &scene->bounces);
}

/* Returns the middle of the window. `group` may be NULL. */
static Light2dPoint read_window(Light2dScene *scene, const Light2dGroup *group)
{
    enum { LEFT, RIGHT, TOP, BOTTOM };
    double window[] = {0, (double)scene->width / scene->height, 0, 1};
    if (group && !light2d_group_numbers(group, "window", LIGHT2D_COORDINATES, 4, window))
        return (Light2dPoint){0, 0};
    scene->window_width = window[RIGHT] - window[LEFT];
    scene->window_height = window[BOTTOM] - window[TOP];
    if (group && MIN(fabs(scene->window_width), fabs(scene->window_height)) < 1e-9)
        light2d_error(group->log, light2d_group_line(group, "window"),
                      "window has no area; it is left;right;top;bottom");
    return (Light2dPoint){(window[LEFT] + window[RIGHT]) / 2, (window[TOP] + window[BOTTOM]) / 2};
}

/* ---- Materials */

static bool emits(const Light2dSolid *solid)
{
    return solid->emit[0] > 0 || solid->emit[1] > 0 || solid->emit[2] > 0;
}

static void warn_of_unused_keys(const Light2dGroup *group, const char *const *keys, const char *reason)
{
    for (; *keys; keys++)
        if (light2d_group_find(group, *keys))
            light2d_warning(group->log, light2d_group_line(group, *keys), "%s has no effect: \"%s\" is %s",
                            *keys, group->name, reason);
}

static Light2dSolid read_solid(const Light2dGroup *group, int shape)
{
    static const char *const clear_keys[] = {"ior", "dispersion", "absorb", NULL};
    bool is_clear = false;
    for (int i = 0; clear_keys[i]; i++)
        is_clear |= light2d_group_find(group, clear_keys[i]) != NULL;

    double emit[3] = {0}, absorb[3] = {0}, reflect = 0, ior = is_clear, dispersion = 0;
    light2d_group_tuple(group, "emit", (Light2dRange){0, 1e9}, 3, emit);
    light2d_group_tuple(group, "absorb", (Light2dRange){0, 1e9}, 3, absorb);
    light2d_group_numbers(group, "reflect", (Light2dRange){0, 1}, 1, &reflect);
    light2d_group_numbers(group, "ior", (Light2dRange){0.5, 10}, 1, &ior);
    light2d_group_numbers(group, "dispersion", (Light2dRange){0, 0.5}, 1, &dispersion);
    Light2dSolid solid = {.shape = shape, .emit = {emit[0], emit[1], emit[2]}, .reflect = reflect};
    if (emits(&solid)) {
        warn_of_unused_keys(group, clear_keys, "an emitter, and so opaque");
        return solid;
    }
    solid.ior = ior;
    solid.dispersion = dispersion;
    for (int channel = 0; channel < 3; channel++)
        solid.absorb[channel] = absorb[channel];
    return solid;
}

static int precedence(const Light2dSolid *solid)
{
    return emits(solid) + (solid->ior == 0);
}

static int compare_precedence(const void *a, const void *b)
{
    return precedence(a) - precedence(b);
}

/* ---- The whole scene */

/* No ray reaches the seams within an opaque union, so its parts become solids. A ray then stops at the
 * nearest one, rather than gathering the spans of them all. */
static void add_solid(Light2dScene *scene, Light2dSolid solid)
{
    const Light2dShape *shape = light2d_geometry_shape(&scene->geometry, solid.shape);
    if (solid.ior > 0 || shape->kind != LIGHT2D_UNION) {
        g_array_append_val(scene->solids, solid);
        return;
    }
    for (int i = shape->first; i < shape->first + shape->count; i++) {
        solid.shape = g_array_index(scene->geometry.operands, int, i);
        add_solid(scene, solid);
    }
}

static void add_solids(Light2dScene *scene, const Light2dNamedShape *shapes, int count)
{
    static const char *const material_keys[] = {LIGHT2D_MATERIAL_KEYS, NULL};
    int room = LIGHT2D_MAX_SURFACES;
    g_array_append_vals(scene->solids, &(Light2dSolid){.ior = 1}, 1);
    for (int i = 0; i < count; i++) {
        const Light2dGroup *group = shapes[i].group;
        if (shapes[i].is_part) {
            warn_of_unused_keys(group, material_keys, "only a part of another shape");
            continue;
        }
        int size = light2d_geometry_shape(&scene->geometry, shapes[i].shape)->size;
        if (size > room) {
            light2d_error(group->log, group->line, "\"%s\" takes the scene past the limit of %d edges",
                          group->name, LIGHT2D_MAX_SURFACES);
            return;
        }
        room -= size;
        /* An intersection writes its result beside its operands. */
        scene->span_capacity = MAX(scene->span_capacity, 2 * size);
        add_solid(scene, read_solid(group, shapes[i].shape));
    }
}

static void arrange_solids(Light2dScene *scene)
{
    g_array_sort(scene->solids, compare_precedence); /* which is stable */
    int count = (int)scene->solids->len - 1;
    g_autofree Light2dBvhNode *leaves = g_new(Light2dBvhNode, count);
    scene->first_opaque = 1;
    for (int i = 1; i <= count; i++) {
        const Light2dSolid *solid = &g_array_index(scene->solids, Light2dSolid, i);
        scene->first_opaque += solid->ior > 0;
        leaves[i - 1] = (Light2dBvhNode){
            .bound = light2d_geometry_shape(&scene->geometry, solid->shape)->bound, .item = i};
    }
    scene->bvh = light2d_bvh_build(scene->geometry.bvh_nodes, leaves, count);
}

static void read_groups(Light2dScene *scene, const GPtrArray *groups, Light2dLog *log)
{
    const Light2dGroup *settings = NULL;
    g_autofree Light2dNamedShape *shapes = g_new0(Light2dNamedShape, groups->len);
    int count = 0;
    for (guint i = 0; i < groups->len; i++) {
        const Light2dGroup *group = groups->pdata[i];
        if (!g_str_equal(group->kind, "scene"))
            shapes[count++].group = group;
        else if (settings)
            light2d_error(log, group->line, "[scene] is already on line %d", settings->line);
        else
            settings = group;
    }
    if (settings)
        read_settings(scene, settings);
    light2d_read_shapes(&scene->geometry, read_window(scene, settings), shapes, count);
    if (count == 0)
        light2d_error(log, 0, "the scene has no shapes");
    if (log->error_count == 0)
        add_solids(scene, shapes, count);
}

Light2dScene *light2d_scene_parse(const char *text, size_t length, Light2dLog *log)
{
    g_autoptr(GPtrArray) groups = light2d_keyfile_parse(text, length, log);
    if (log->error_count)
        return NULL;
    g_autoptr(Light2dScene) scene = g_new(Light2dScene, 1);
    *scene = (Light2dScene){.width = 512, .height = 512, .samples = 256, .bounces = 16};
    scene->solids = g_array_new(false, false, sizeof(Light2dSolid));
    light2d_geometry_init(&scene->geometry);
    read_groups(scene, groups, log);
    if (log->error_count)
        return NULL;
    arrange_solids(scene);
    return g_steal_pointer(&scene);
}

Light2dScene *light2d_scene_load(const char *path, Light2dLog *log)
{
    GStatBuf status;
    g_autofree char *text = NULL;
    gsize length;
    g_autoptr(GError) error = NULL;
    if (g_stat(path, &status) != 0)
        light2d_error(log, 0, "cannot read the scene: %s", g_strerror(errno));
    else if (!S_ISREG(status.st_mode))
        light2d_error(log, 0, "cannot read the scene: it is not a regular file");
    else if (status.st_size > LIGHT2D_MAX_FILE_BYTES)
        light2d_error(log, 0, "the file is past the limit of %d MiB", LIGHT2D_MAX_FILE_BYTES >> 20);
    else if (!g_file_get_contents(path, &text, &length, &error))
        light2d_error(log, 0, "%s", error->message);
    else
        return light2d_scene_parse(text, length, log);
    return NULL;
}

void light2d_scene_free(Light2dScene *scene)
{
    light2d_geometry_clear(&scene->geometry);
    g_array_unref(scene->solids);
    g_free(scene);
}
