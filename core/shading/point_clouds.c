/* Finds point clouds by name, and reads them with texture3d(). */
#include "shading/point_clouds.h"

/* A lookup that no point reaches tries again with a filter this many times as wide. */
#define SECOND_TRY_SCALE 4.0f

typedef struct {
    PailPointCloud *cloud;
    PailOnce built[PAIL_SURFEL_USE_COUNT];
    PailSurfelTree *trees[PAIL_SURFEL_USE_COUNT];
} CachedCloud;

void pail_cached_cloud_free(void *cached)
{
    CachedCloud *own = cached;
    for (int use = 0; use < PAIL_SURFEL_USE_COUNT; use++)
        pail_surfel_tree_free(own->trees[use]);
    pail_point_cloud_free(own->cloud);
    g_free(own);
}

static CachedCloud *load_cloud(const PailShadingSettings *settings, const char *name, PailLocation where)
{
    g_autofree char *path =
        pail_search_paths_find(settings->frame->options.search_paths, PAIL_SEARCH_TEXTURE, name);
    if (!path) {
        pail_error(settings->diagnostics, where, "cannot find the point cloud \"%s\"", name);
        return NULL;
    }
    g_autoptr(GError) error = NULL;
    PailPointCloud *cloud = pail_point_cloud_read(path, &error);
    if (!cloud) {
        pail_error(settings->diagnostics, where, "cannot read the point cloud \"%s\": %s", path,
                   error->message);
        return NULL;
    }
    pail_texture_cache_reserve(settings->textures, pail_point_cloud_bytes(cloud));
    return g_memdup2(&(CachedCloud){.cloud = cloud}, sizeof(CachedCloud));
}

const PailSurfelTree *pail_run_point_cloud(const PailRun *run, const char *name, PailSurfelUse use)
{
    const PailShadingSettings *settings = &run->points->worker->shading->settings;
    if (!*name)
        return NULL;
    PailOnceEntry *entry = pail_once_table_entry(settings->cache->point_clouds, name, strlen(name));
    PailOnceScope scope;
    if (pail_once_begin(&entry->once, &scope)) {
        entry->value = load_cloud(settings, name, run->instance->where);
        pail_once_end(&scope, true);
    }
    CachedCloud *cached = entry->value;
    if (!cached)
        return NULL;
    if (pail_once_begin(&cached->built[use], &scope)) {
        cached->trees[use] = pail_surfel_tree_new(cached->cloud, use);
        pail_texture_cache_reserve(settings->textures, cached->trees[use]->bytes);
        pail_once_end(&scope, true);
    }
    return cached->trees[use];
}

/* ---- Places */

PailCloudSpace pail_run_cloud_space(PailRun *run, const PailInstruction *instruction)
{
    const float *spaces = run->points->worker->shading->spaces;
    float name = pail_ray_named_string(run, instruction, "coordsystem");
    PailCloudSpace space = {.points = pail_run_space(run, instruction, spaces[PAIL_SPACE_CURRENT],
                                                     name != 0 ? name : spaces[PAIL_SPACE_WORLD])};
    space.normals = pail_matrix_for_normals(&space.points);
    for (int axis = 0; axis < 3; axis++)
        space.scale += pail_vec3_length(pail_vec3_load(space.points.m[axis])) / 3;
    return space;
}

float *pail_run_cloud_places(const PailRun *run, const PailInstruction *instruction, int first_operand,
                             const PailCloudSpace *space)
{
    int stride = run->stride;
    float *positions = pail_run_scratch(run, 6), *normals = positions + 3 * stride;
    for (int i = 0; i < 6; i++)
        pail_channel_expand(pail_run_operand(run, instruction, first_operand + i), stride,
                            positions + i * stride);
    for (int i = 0; i < stride; i++) {
        PailVec3 normal =
            pail_vec3_normalize(pail_matrix_vector(&space->normals, pail_vec3_get(normals, stride, i)));
        bool is_unit = fabsf(pail_vec3_dot(normal, normal) - 1) < 1e-3f;
        pail_vec3_set(normals, stride, i, is_unit ? normal : pail_vec3(0, 0, 0));
        pail_vec3_set(positions, stride, i,
                      pail_matrix_point(&space->points, pail_vec3_get(positions, stride, i)));
    }
    return positions;
}

PailFaceDisc pail_face_disc(const PailGrid *grid, PailFace face, const float *positions,
                            const PailCloudSpace *space)
{
    int count = pail_face_corner_count(face);
    PailVec3 corners[4];
    PailFaceDisc disc = {0};
    for (int i = 0; i < 4; i++) {
        corners[i] = pail_vec3_get(positions, grid->stride, pail_face_point(grid, face, i));
        if (grid->vertex_points)
            corners[i] = pail_vec3_add(
                corners[i], pail_matrix_vector(&space->points, grid->vertex_offsets[face.corners[i]]));
        if (i < count)
            disc.centre = pail_vec3_add(disc.centre, corners[i]);
    }
    disc.centre = pail_vec3_scale(disc.centre, 1 / (float)count);
    for (int i = 0; i < count; i++)
        disc.radius = pail_max(pail_vec3_length(pail_vec3_sub(corners[i], disc.centre)), disc.radius);
    disc.area = pail_vec3_length(pail_vec3_cross(pail_vec3_sub(corners[2], corners[0]),
                                                 pail_vec3_sub(corners[3], corners[1]))) /
                2;
    return disc;
}

/* ---- texture3d() */

enum { FIRST_PLACE_OPERAND = 1 };

/* About half the diagonal of a square on the short side of the micropolygons, so that a surface seen at a
 * slant stays sharp. The hits of rays have no faces, and get 0: their pixels take many. */
static float *measure_footprints(const PailRun *run, const float *positions, const PailCloudSpace *space)
{
    const PailGrid *grid = run->points->grid;
    float *radii = pail_arena_array0(run->points->worker->scratch, float, run->stride);
    for (int i = 0; i < grid->face_count; i++) {
        PailFaceDisc disc = pail_face_disc(grid, grid->faces[i], positions, space);
        /* A strand's points stand for its length. */
        float radius =
            grid->vertex_points ? disc.radius : pail_min(disc.area / (2 * disc.radius), disc.radius);
        for (int corner = 0; corner < 4; corner++) {
            int point = pail_face_point(grid, grid->faces[i], corner);
            radii[point] = pail_max(radius, radii[point]);
        }
    }
    return radii;
}

static const float *either_channel(const PailRun *run, const PailInstruction *instruction, const char *name,
                                   const char *other_name)
{
    const float *channel = pail_ray_named_channel(run, instruction, name);
    return channel ? channel : pail_ray_named_channel(run, instruction, other_name);
}

static const float *filter_radii(const PailRun *run, const PailInstruction *instruction,
                                 const float *positions, const PailCloudSpace *space)
{
    const float *given = either_channel(run, instruction, "filterradius", "radius");
    const float *scales = either_channel(run, instruction, "filterscale", "radiusscale");
    float *radii = measure_footprints(run, positions, space);
    for (int i = 0; i < run->stride; i++) {
        float radius = given && given[i] > 0 ? given[i] * space->scale / PAIL_SURFEL_REACH : radii[i];
        radii[i] = pail_clamp(scales ? radius * scales[i] : radius, 0, PAIL_CLOUD_FARTHEST);
    }
    return radii;
}

/* For each float that a call wants and the cloud has: its offset in a record, and its result. */
typedef struct {
    int offsets[PAIL_CLOUD_MAX_VALUES], results[PAIL_CLOUD_MAX_VALUES];
    int count;
    bool lacks_some;
} Wanted;

static void find_wanted(const PailRun *run, const PailInstruction *instruction, const PailPointCloud *cloud,
                        Wanted *wanted)
{
    wanted->count = 0;
    wanted->lacks_some = false;
    for (int i = 0; i < instruction->argument_count; i++) {
        const PailCallArgument *argument = &instruction->arguments[i];
        if (argument->result < 0)
            continue;
        const PailCloudChannel *channel = pail_point_cloud_channel(cloud, argument->name);
        int width = pail_sl_width(argument->type);
        bool fits = channel && argument->type.base != PAIL_SL_STRING &&
                    (channel->width == width || (channel->width == 1 && width == 3)) &&
                    wanted->count + width <= PAIL_CLOUD_MAX_VALUES;
        if (!fits)
            pail_warning(pail_run_diagnostics(run), instruction->where,
                         "the point cloud \"%s\" has no channel \"%s\"%s", pail_run_text(run, instruction, 0),
                         argument->name, channel ? " of that type" : "");
        wanted->lacks_some |= !fits;
        for (int j = 0; fits && j < width; j++) {
            wanted->offsets[wanted->count] = channel->offset + j % channel->width;
            wanted->results[wanted->count++] = argument->result + j;
        }
    }
}

static bool look_up(const PailSurfelTree *tree, PailSurfelLookup lookup, float *values)
{
    const PailSurfelKernels *kernels = PAIL_KERNEL_CHOOSE(pail_surfel_kernels);
    if (!pail_is_within_cloud_range(lookup.position))
        return false;
    if (kernels->filter(tree, &lookup, values))
        return true;
    lookup.radius *= SECOND_TRY_SCALE;
    return lookup.radius > 0 && kernels->filter(tree, &lookup, values);
}

/* Where nothing is found, the outputs stay as they were. */
void pail_op_texture3d(PailRun *run, const PailInstruction *instruction)
{
    pail_run_set_defaults(run, instruction);
    const PailSurfelTree *tree =
        pail_run_point_cloud(run, pail_run_text(run, instruction, 0), PAIL_SURFELS_FOR_LOOKUPS);
    if (!tree)
        return;
    int stride = run->stride;
    Wanted wanted;
    find_wanted(run, instruction, tree->cloud, &wanted);
    PailCloudSpace space = pail_run_cloud_space(run, instruction);
    const float *places = pail_run_cloud_places(run, instruction, FIRST_PLACE_OPERAND, &space);
    const float *radii = filter_radii(run, instruction, places, &space);
    float *results = pail_run_scratch(run, instruction->result_count), values[PAIL_CLOUD_MAX_VALUES];
    for (int i = 0; i < instruction->result_count; i++)
        pail_channel_expand(run->registers[instruction->results[i]].value, stride, results + i * stride);
    const atomic_bool *cancelled = run->points->worker->shading->settings.cancelled;
    for (int point = 0; point < run->points->grid->count && !(cancelled && *cancelled); point++) {
        PailSurfelLookup lookup = {pail_vec3_get(places, stride, point),
                                   pail_vec3_get(places + 3 * stride, stride, point), radii[point],
                                   wanted.offsets, wanted.count};
        if (!pail_run_is_running(run, point) || !look_up(tree, lookup, values))
            continue;
        results[point] = !wanted.lacks_some;
        for (int i = 0; i < wanted.count; i++)
            results[wanted.results[i] * stride + point] = values[i];
    }
    pail_run_set_channels(run, instruction, 0, instruction->result_count, results);
}
