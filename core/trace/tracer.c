/* A ray's whole way: down the top level, into an instance's mesh space, through the mesh's accelerator and
 * its children. Accelerators know only triangles, so a hit that is trimmed away or inside a solid is dropped
 * here, and its ray goes on. */
#include "trace/tracer.h"

#include "base/float4.h"

/* A ray that passes this many surfaces is taken to escape. */
enum { MAX_PASSES = 1024 };

/* Of a hit's distance from the eye, by way of the ray's origin: far enough not to meet the same surface again
 * in a neighbouring triangle. */
#define PASSING_STEP 0x1p-19f

PailTracer *pail_tracer_new(PailRayScene *scene, const PailRayShaders *shaders, PailRayCounts *counts)
{
    PailTracer *tracer = g_new0(PailTracer, 1);
    tracer->builder = (PailRayBuilder){.scene = scene, .shaders = *shaders, .counts = counts};
    pail_cache_reader_init(&tracer->builder.reader, scene->tessellator.cache);
    tracer->scratch = pail_arena_new();
    return tracer;
}

void pail_tracer_free(PailTracer *tracer)
{
    pail_cache_reader_clear(&tracer->builder.reader);
    pail_arena_free(tracer->scratch);
    g_free(tracer);
}

bool pail_tracer_begin(PailTracer *tracer)
{
    if (!pail_ray_scene_prepare(&tracer->builder))
        return false;
    pail_cache_reader_enter(&tracer->builder.reader);
    return true;
}

void pail_tracer_end(PailTracer *tracer)
{
    pail_cache_reader_leave(&tracer->builder.reader);
}

PailRayBatch pail_ray_batch_new(PailArena *arena, int stride)
{
    return (PailRayBatch){
        .stride = stride,
        .origin = pail_arena_array(arena, float, 3 * stride),
        .direction = pail_arena_array(arena, float, 3 * stride),
        .near = pail_arena_array(arena, float, stride),
        .far = pail_arena_array(arena, float, stride),
        .time = pail_arena_array0(arena, float, stride),
        .detail = pail_arena_array0(arena, float, stride),
    };
}

static float distance_beyond(PailVec3 origin, float distance)
{
    return distance + PASSING_STEP * (pail_vec3_length(origin) + distance);
}

void pail_ray_batch_pass(const PailRayBatch *batch, int ray, float distance)
{
    batch->near[ray] = distance_beyond(pail_vec3_get(batch->origin, batch->stride, ray), distance);
}

/* ---- One walk */

typedef struct {
    PailTracer *tracer;
    PailRayFilter filter;
    PailRay *rays; /* in aligned space, by their numbers in the batch */
    const float *detail;
    PailRayHit *hits;   /* NULL when any opaque hit will do */
    int32_t *undecided; /* and then this is not */
    PailTestCounts tests;
} Walk;

/* Some of the walk's rays, in an instance's mesh space. */
typedef struct {
    Walk *walk;
    const PailRayInstance *instance;
    PailRayMesh *mesh;
    int count;
    int numbers[PAIL_BUNDLE_SIZE];
    PailRay rays[PAIL_BUNDLE_SIZE];
} Entry;

/* Without the translation. */
PAIL_INLINE PailFloat4 transform(const PailMatrix *matrix, PailVec3 v)
{
    return v.x * pail_float4_load(matrix->m[0]) + v.y * pail_float4_load(matrix->m[1]) +
           v.z * pail_float4_load(matrix->m[2]);
}

/* Sets a vector of a ray and the float that follows it with one store, which the loads after it can forward.
 */
PAIL_INLINE void store_with(PailRay *ray, size_t offset, PailFloat4 vector, float last)
{
    vector[3] = last;
    memcpy((char *)ray + offset, &vector, sizeof vector);
}

static bool is_trimmed_away(const PailRayMesh *mesh, const PailRay *ray)
{
    uint16_t vertices[3];
    const PailGrid *grid = pail_ray_mesh_triangle(mesh, ray->triangle, vertices)->grid;
    return grid->source->keeps &&
           !grid->source->keeps(grid, vertices, (const float[]){1 - ray->u - ray->v, ray->u, ray->v});
}

/* Leaves the ray with a hit that counts, or with none. */
static void skip_trimmed(Entry *entry, int member)
{
    const PailRayMesh *mesh = entry->mesh;
    const PailRay *whole = &entry->walk->rays[entry->numbers[member]];
    PailRay *ray = &entry->rays[member];
    for (int pass = 0; ray->triangle >= 0 && is_trimmed_away(mesh, ray); pass++) {
        ray->near = distance_beyond(whole->origin, ray->far);
        ray->far = whole->far;
        ray->triangle = -1;
        if (pass < MAX_PASSES && ray->near < ray->far)
            mesh->accelerator->intersect(mesh->built, ray, 1, &entry->walk->tests);
    }
    ray->near = whole->near;
}

/* Of hits at one distance the first primitive in the file wins, as for the camera. */
static void record_hit(Entry *entry, int member)
{
    Walk *walk = entry->walk;
    const PailRay *ray = &entry->rays[member];
    PailRay *whole = &walk->rays[entry->numbers[member]];
    if (!walk->hits) {
        whole->far = PAIL_RAY_BLOCKED;
        return;
    }
    PailRayHit *hit = &walk->hits[entry->numbers[member]];
    if (hit->instance && ray->far >= hit->distance &&
        (ray->far > hit->distance || entry->instance->primitive->number >= hit->instance->primitive->number))
        return;
    *hit = (PailRayHit){entry->instance, entry->mesh, ray->triangle, ray->u, ray->v, ray->far};
    whole->far = ray->far;
}

static void meet_triangles(Entry *entry)
{
    Walk *walk = entry->walk;
    const PailRayMesh *mesh = entry->mesh;
    if (!walk->hits && !mesh->trimmed) {
        mesh->accelerator->occlude(mesh->built, entry->rays, entry->count, &walk->tests);
        for (int i = 0; i < entry->count; i++)
            walk->rays[entry->numbers[i]].far = entry->rays[i].far;
        return;
    }
    mesh->accelerator->intersect(mesh->built, entry->rays, entry->count, &walk->tests);
    for (int i = 0; i < entry->count; i++) {
        if (mesh->trimmed)
            skip_trimmed(entry, i);
        if (entry->rays[i].triangle >= 0)
            record_hit(entry, i);
        entry->rays[i].far = walk->rays[entry->numbers[i]].far;
    }
}

static void meet_mesh(Entry *entry);

static void visit_child(void *user, int number, const int *members, int count)
{
    Entry *outer = user, entry;
    entry.walk = outer->walk;
    entry.instance = outer->instance;
    entry.mesh = pail_ray_instance_mesh(&outer->walk->tracer->builder, outer->instance, outer->mesh,
                                        &outer->mesh->children[number]);
    entry.count = count;
    if (!entry.mesh)
        return;
    for (int i = 0; i < count; i++) {
        entry.numbers[i] = outer->numbers[members[i]];
        entry.rays[i] = outer->rays[members[i]];
        entry.rays[i].triangle = -1;
    }
    meet_mesh(&entry);
    for (int i = 0; i < count; i++)
        outer->rays[members[i]].far = entry.rays[i].far;
}

static void meet_mesh(Entry *entry)
{
    const PailBvh *children = entry->mesh->child_bounds;
    if (entry->mesh->built)
        meet_triangles(entry);
    if (children)
        children->kernels->walk(children, entry->rays, NULL, entry->count,
                                &(PailBvhVisitor){visit_child, entry, entry->walk->hits != NULL},
                                &entry->walk->tests);
}

/* ---- Instances */

/* The translation is taken off first, so a ray that starts near the instance keeps its precision. */
static void enter_moving(const Walk *walk, const PailRayInstance *instance, const PailRay *ray,
                         PailFloat4 *origin, PailFloat4 *direction)
{
    PailMatrix to_camera = pail_ray_instance_matrix(instance, ray->time);
    PailVec3 rows[4];
    for (int i = 0; i < 4; i++)
        rows[i] =
            pail_matrix_vector(&walk->tracer->builder.scene->to_aligned, pail_vec3_load(to_camera.m[i]));
    /* The volume of the rows themselves could underflow. */
    float unit = 1 / (fabsf(rows[0].x) + fabsf(rows[0].y) + fabsf(rows[0].z));
    PailVec3 start = pail_vec3_sub(ray->origin, rows[3]), duals[3];
    for (int i = 0; i < 3; i++)
        duals[i] = pail_vec3_cross(pail_vec3_scale(rows[(i + 1) % 3], unit),
                                   pail_vec3_scale(rows[(i + 2) % 3], unit));
    float scale = 1 / pail_vec3_dot(rows[0], duals[0]);
    for (int i = 0; i < 3; i++) {
        (*origin)[i] = pail_vec3_dot(start, duals[i]) * scale;
        (*direction)[i] = pail_vec3_dot(ray->direction, duals[i]) * scale;
    }
}

static void meet_instance(Walk *walk, const PailRayInstance *instance, const int *numbers, int count)
{
    const float *range = instance->primitive->detail_range;
    bool has_levels = (range[0] > 0 || range[1] < 1) && walk->filter.meets != PAIL_MEET_PRIMITIVE;
    Entry entry;
    entry.walk = walk;
    entry.instance = instance;
    entry.count = 0;
    for (int i = 0; i < count; i++) {
        const PailRay *ray = &walk->rays[numbers[i]];
        if (has_levels && !(walk->detail[numbers[i]] >= range[0] && walk->detail[numbers[i]] < range[1]))
            continue;
        const PailMatrix *to_mesh = &instance->aligned_to_mesh;
        PailFloat4 origin = transform(to_mesh, ray->origin) + pail_float4_load(to_mesh->m[3]);
        PailFloat4 direction = transform(to_mesh, ray->direction);
        if (instance->step_count > 1) {
            PailFloat4 moved[2] = {{0}};
            enter_moving(walk, instance, ray, &moved[0], &moved[1]);
            origin = moved[0];
            direction = moved[1];
        }
        PailRay *local = &entry.rays[entry.count];
        store_with(local, offsetof(PailRay, origin), origin, ray->near);
        store_with(local, offsetof(PailRay, direction), direction, ray->far);
        local->time = ray->time;
        local->triangle = -1;
        entry.numbers[entry.count] = numbers[i];
        PailFloat4 squares = origin * origin + direction * direction;
        entry.count += squares[0] + squares[1] + squares[2] < PAIL_RAY_FARTHEST * PAIL_RAY_FARTHEST;
    }
    if (entry.count > 0 &&
        (entry.mesh = pail_ray_instance_mesh(&walk->tracer->builder, instance, NULL, NULL)))
        meet_mesh(&entry);
}

static bool blocks(const PailRayInstance *instance)
{
    return instance->traits.opaque && !instance->primitive->solid;
}

static bool passes_filter(const PailRayFilter *filter, const PailRayInstance *instance)
{
    const PailPrimitive *primitive = instance->primitive;
    if (filter->meets == PAIL_MEET_PRIMITIVE)
        return primitive->number == filter->number;
    if (filter->meets == PAIL_MEET_SOLIDS)
        return primitive->solid != NULL;
    return pail_primitive_is_seen_by(primitive, filter->kind) &&
           (filter->meets == PAIL_MEET_VISIBLE || !blocks(instance));
}

typedef struct {
    Walk *walk;
    PailRayGroup *group;
} GroupVisit;

static void walk_group(Walk *walk, PailRayGroup *group, const int *numbers, int count);

static void visit_instance(void *user, int index, const int *numbers, int count)
{
    const GroupVisit *visit = user;
    Walk *walk = visit->walk;
    PailRayBuilder *builder = &walk->tracer->builder;
    PailRayInstance *instance = pail_ray_group_instance(builder, visit->group, index);
    if (!instance->mesh) {
        PailRayGroup *group = pail_ray_instance_expand(builder, visit->group, instance);
        if (group)
            walk_group(walk, group, numbers, count);
        return;
    }
    if (!passes_filter(&walk->filter, instance))
        return;
    walk->tracer->met_motion |= instance->moves;
    if (walk->hits || blocks(instance)) {
        meet_instance(walk, instance, numbers, count);
        return;
    }
    for (int i = 0; i < count; i++)
        walk->undecided[numbers[i]] = -1;
}

static void walk_group(Walk *walk, PailRayGroup *group, const int *numbers, int count)
{
    const PailBvh *bvh = group->top_level->bvh;
    if (bvh)
        bvh->kernels->walk(bvh, walk->rays, numbers, count,
                           &(PailBvhVisitor){visit_instance, &(GroupVisit){walk, group}, walk->hits != NULL},
                           &walk->tests);
}

/* Fills in the walk's rays, in the tracer's scratch, and takes the active ones through the scene. */
static void walk_scene(Walk *walk, const PailRayBatch *batch, const int32_t *active)
{
    PailTracer *tracer = walk->tracer;
    PailRayScene *scene = tracer->builder.scene;
    PailRayCounts *counts = tracer->builder.counts;
    gint64 start = g_get_monotonic_time();
    const PailMatrix to_aligned = scene->to_aligned;
    int stride = batch->stride, count = 0, *numbers = pail_arena_array(tracer->scratch, int, stride);
    walk->rays = pail_arena_array(tracer->scratch, PailRay, stride);
    walk->detail = batch->detail;
    for (int i = 0; i < stride; i++) {
        if (!active[i])
            continue;
        PailRay *ray = &walk->rays[i];
        store_with(ray, offsetof(PailRay, origin),
                   transform(&to_aligned, pail_vec3_get(batch->origin, stride, i)), batch->near[i]);
        store_with(ray, offsetof(PailRay, direction),
                   transform(&to_aligned, pail_vec3_get(batch->direction, stride, i)), batch->far[i]);
        ray->time = batch->time[i];
        numbers[count++] = i;
    }
    walk_group(walk, &scene->group, numbers, count);
    counts->seconds += (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    if (scene->counts_tests) {
        counts->box_tests += walk->tests.box_tests;
        counts->primitive_tests += walk->tests.primitive_tests;
    }
}

void pail_tracer_occlude(PailTracer *tracer, const PailRayBatch *batch, PailRayKind kind, int32_t *active,
                         int32_t *undecided)
{
    PailArenaMark mark = pail_arena_mark(tracer->scratch);
    Walk walk = {.tracer = tracer, .filter = {PAIL_MEET_VISIBLE, kind, 0}, .undecided = undecided};
    memset(undecided, 0, sizeof(int32_t) * batch->stride);
    walk_scene(&walk, batch, active);
    for (int i = 0; i < batch->stride; i++)
        if (active[i] && walk.rays[i].far == PAIL_RAY_BLOCKED)
            active[i] = undecided[i] = 0;
    pail_arena_rewind(tracer->scratch, mark);
}

/* Leaves solids aside. Only the active rays' hits are written. */
static void find_closest(PailTracer *tracer, const PailRayBatch *batch, const int32_t *active,
                         PailRayFilter filter, PailRayHit *hits)
{
    PailArenaMark mark = pail_arena_mark(tracer->scratch);
    walk_scene(&(Walk){.tracer = tracer, .filter = filter, .hits = hits}, batch, active);
    pail_arena_rewind(tracer->scratch, mark);
}

/* ---- Solids */

static bool solid_contains(const PailSolid *solid, const GArray *leaves_around)
{
    if (solid->operation == PAIL_SOLID_PRIMITIVE) {
        bool inside = false;
        for (guint i = 0; i < leaves_around->len; i++)
            inside ^= g_array_index(leaves_around, const PailSolid *, i) == solid;
        return inside;
    }
    bool inside = solid->child_count > 0 && solid_contains(solid->children[0], leaves_around);
    for (int i = 1; i < solid->child_count; i++) {
        bool other = solid_contains(solid->children[i], leaves_around);
        inside = solid->operation == PAIL_SOLID_UNION          ? inside || other
                 : solid->operation == PAIL_SOLID_INTERSECTION ? inside && other
                                                               : inside && !other;
    }
    return inside;
}

/* One ray of a batch as a batch of its own. */
typedef struct {
    float origin[3], direction[3], near, far, time, detail;
} LoneRay;

static PailRayBatch isolate(const PailRayBatch *batch, int ray, LoneRay *lone)
{
    *lone = (LoneRay){.far = batch->far[ray], .time = batch->time[ray], .detail = batch->detail[ray]};
    pail_vec3_set(lone->origin, 1, 0, pail_vec3_get(batch->origin, batch->stride, ray));
    pail_vec3_set(lone->direction, 1, 0, pail_vec3_get(batch->direction, batch->stride, ray));
    return (PailRayBatch){1,          lone->origin, lone->direction, &lone->near,
                          &lone->far, &lone->time,  &lone->detail};
}

static void pass_and_find_next(PailTracer *tracer, const PailRayBatch *lone, PailRayFilter filter,
                               PailRayHit *hit)
{
    pail_ray_batch_pass(lone, 0, hit->distance);
    hit->instance = NULL;
    find_closest(tracer, lone, &(const int32_t){-1}, filter, hit);
}

/* A hit is on the whole solid when crossing it leads into or out of that. The primitive solids that hold the
 * point beyond it are those that the ray then crosses an odd number of times. */
static bool bounds_its_solid(PailTracer *tracer, const PailRayBatch *batch, int ray, PailRayHit hit)
{
    const PailSolid *leaf = hit.instance->primitive->solid, *whole = leaf;
    if (!leaf || !leaf->parent)
        return true;
    while (whole->parent)
        whole = whole->parent;
    g_autoptr(GArray) crossed = g_array_new(FALSE, FALSE, sizeof(const PailSolid *));
    LoneRay lone;
    PailRayBatch probe = isolate(batch, ray, &lone);
    lone.far = PAIL_RAY_FARTHEST;
    while (crossed->len < MAX_PASSES) {
        pass_and_find_next(tracer, &probe, (PailRayFilter){.meets = PAIL_MEET_SOLIDS}, &hit);
        if (!hit.instance)
            break;
        g_array_append_vals(crossed, &hit.instance->primitive->solid, 1);
    }
    bool beyond = solid_contains(whole, crossed);
    g_array_append_val(crossed, leaf);
    return solid_contains(whole, crossed) != beyond;
}

static void skip_inside_solids(PailTracer *tracer, const PailRayBatch *batch, int ray, PailRayFilter filter,
                               PailRayHit *hit)
{
    LoneRay lone;
    PailRayBatch rest = isolate(batch, ray, &lone);
    for (int pass = 0; hit->instance && !bounds_its_solid(tracer, batch, ray, *hit); pass++) {
        if (pass < MAX_PASSES)
            pass_and_find_next(tracer, &rest, filter, hit);
        else
            hit->instance = NULL;
    }
}

void pail_tracer_intersect(PailTracer *tracer, const PailRayBatch *batch, const int32_t *active,
                           PailRayFilter filter, PailRayHit *hits)
{
    for (int i = 0; i < batch->stride; i++)
        hits[i].instance = NULL;
    find_closest(tracer, batch, active, filter, hits);
    if (filter.meets == PAIL_MEET_SOLIDS || filter.meets == PAIL_MEET_PRIMITIVE)
        return;
    for (int i = 0; i < batch->stride; i++)
        if (hits[i].instance && hits[i].instance->primitive->solid)
            skip_inside_solids(tracer, batch, i, filter, &hits[i]);
}
