/* No format stores an exposure. Lights always keep their strengths relative to each other. */
#include "write/lights.h"

#include <stdlib.h>

#include "rib/writer.h"

/* How bright white matte comes out. */
#define FULL_LIGHT 1.3
#define DIMMEST_LIGHT 0.125
#define BRIGHTEST_LIGHT 8

#define LUMENS_PER_WATT 683

typedef struct {
    const ImportNode *node;
    PailVec3 color;    /* its largest channel is 1 */
    double distance;   /* to the subject */
    double irradiance; /* there */
} PlacedLight;

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The lower quartile of the distances to the vertices. They crowd on the subject, whereas a wide ground would
 * decide the bound. */
static double working_distance(const ImportExtent *extent, ImportVector from)
{
    enum { MAX_SAMPLES = 1000 };
    double squares[MAX_SAMPLES];
    size_t total = extent->samples->len, count = MIN(total, MAX_SAMPLES);
    if (count == 0)
        return 1;
    for (size_t i = 0; i < count; i++) {
        ImportVector at = g_array_index(extent->samples, ImportVector, i * total / count);
        squares[i] = pow(at.x - from.x, 2) + pow(at.y - from.y, 2) + pow(at.z - from.z, 2);
    }
    qsort(squares, count, sizeof *squares, compare_doubles);
    double distance = fmax(sqrt(squares[count / 4]), sqrt(squares[count - 1]) / 1000);
    return distance > 0 ? distance : 1;
}

static PlacedLight place_light(const ImportNode *node, const ImportExtent *extent)
{
    const ImportLight *light = node->light;
    double peak = fmax(fmax(light->color[0], light->color[1]), light->color[2]);
    double distance = working_distance(extent, import_affine_point(&node->to_world, (ImportVector){0}));
    double attenuation =
        light->falloff[0] + light->falloff[1] * distance + light->falloff[2] * distance * distance;
    double irradiance =
        peak * light->intensity / (light->kind != IMPORT_SUN && attenuation > 0 ? attenuation : 1);
    return (PlacedLight){
        node, pail_vec3(light->color[0] / peak, light->color[1] / peak, light->color[2] / peak), distance,
        node->shown && peak > 0 && irradiance > 0 && isfinite(irradiance) ? irradiance : 0};
}

double import_lights_total(const ImportModel *model, const ImportExtent *extent)
{
    double total = 0;
    for (guint i = 0; i < model->nodes->len; i++) {
        const ImportNode *node = model->nodes->pdata[i];
        total += node->light ? place_light(node, extent).irradiance : 0;
    }
    return total;
}

/* Viewers of glTF show an irradiance of pi as white. Blender does so in watts, and exports lumens. Where
 * either gives a usable picture, it is the one that the author saw. Otherwise the model is lit fully. */
static double choose_exposure(const ImportModel *model, double total)
{
    static const double conventions[] = {1 / G_PI, 1 / (G_PI * LUMENS_PER_WATT)};
    for (size_t i = 0; model->physical_lights && i < G_N_ELEMENTS(conventions); i++)
        if (total * conventions[i] >= DIMMEST_LIGHT && total * conventions[i] <= BRIGHTEST_LIGHT)
            return conventions[i];
    return FULL_LIGHT / total;
}

void import_begin_light(GString *rib, const char *shader, const char *name, double intensity, PailVec3 color)
{
    pail_rib_write_identifier(rib, "name", name);
    g_string_append(rib, "LightSource");
    pail_rib_write_string(rib, shader);
    pail_rib_write_string(rib, name);
    pail_rib_write_float_parameter(rib, "intensity", intensity);
    pail_rib_write_vec3_parameter(rib, "lightcolor", color);
}

static void write_cone(GString *rib, const ImportLight *light)
{
    float outer = pail_clamp((float)fmax(light->outer_angle, light->inner_angle), 0.001f, PAIL_PI / 2);
    pail_rib_write_float_parameter(rib, "coneangle", outer);
    pail_rib_write_float_parameter(rib, "conedeltaangle",
                                   pail_clamp(outer - (float)light->inner_angle, outer / 50, outer));
}

static void write_light(GString *rib, const PlacedLight *placed, const ImportSpace *space, const char *name,
                        double exposure)
{
    const ImportLight *light = placed->node->light;
    PailVec3 from =
        import_space_point(space, import_affine_point(&placed->node->to_world, (ImportVector){0}));
    PailVec3 direction = import_node_axis(placed->node, (ImportVector){0, 0, -1});
    ImportLightKind kind = pail_vec3_length(direction) > 0 ? light->kind : IMPORT_BULB;
    float distance = (float)placed->distance;
    /* A sun's place is only for show, and from far away floats would lose its direction. */
    if (kind == IMPORT_SUN && distance > 100 * space->radius) {
        distance = 3 * space->radius;
        from = pail_vec3_sub(space->centre, pail_vec3_scale(direction, distance));
    }
    static const char *const shaders[] = {
        [IMPORT_SUN] = "sun", [IMPORT_BULB] = "bulb", [IMPORT_SPOT] = "spot"};
    import_begin_light(rib, shaders[kind], name,
                       exposure * placed->irradiance * (kind == IMPORT_SUN ? 1 : pow(placed->distance, 2)),
                       placed->color);
    pail_rib_write_vec3_parameter(rib, "from", from);
    if (kind != IMPORT_BULB)
        pail_rib_write_vec3_parameter(rib, "to", pail_vec3_add(from, pail_vec3_scale(direction, distance)));
    if (kind != IMPORT_SUN)
        pail_rib_write_float_parameter(rib, "radius", distance / 100);
    if (kind != IMPORT_SUN && light->range > 0)
        pail_rib_write_float_parameter(rib, "range", light->range);
    if (kind == IMPORT_SPOT)
        write_cone(rib, light);
    g_string_append_c(rib, '\n');
}

/* `taken` owns the result. It maps each name to the last number that was added to it. */
static const char *unique_name(GHashTable *taken, const char *wish)
{
    char *name = g_strdup(wish);
    for (int *number = g_hash_table_lookup(taken, wish); g_hash_table_contains(taken, name);) {
        g_free(name);
        name = g_strdup_printf("%s %d", wish, ++*number);
    }
    g_hash_table_insert(taken, name, g_memdup2(&(int){1}, sizeof(int)));
    return name;
}

void import_write_lights(GString *rib, const ImportModel *model, const ImportExtent *extent,
                         const ImportSpace *space, double total)
{
    double exposure = choose_exposure(model, total);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < model->nodes->len; i++) {
        const ImportNode *node = model->nodes->pdata[i];
        if (!node->light || !node->in_scene)
            continue;
        /* A light that is off in one frame keeps its name from the others. */
        const char *name = unique_name(names, *node->name ? node->name : "light");
        PlacedLight placed = place_light(node, extent);
        if (placed.irradiance > 0)
            write_light(rib, &placed, space, name, exposure);
    }
}
