/* A ray's whole way: down the top level, into an instance's mesh space, through the mesh's accelerator and
 * its children. Accelerators know only triangles, so they ask here whether a hit is trimmed away, cut out or
 * culled. One that is inside a solid is dropped afterwards, and its ray goes on. */
#include "trace/tracer.h"

#include "scene/categories.h"
#include "trace/hit.h"
#include "trace/objects.h"

/* A ray that passes this many surfaces is taken to escape. */
enum { MAX_PASSES = 1024 };

/* The most rays that go to an accelerator at once. */
enum { MOST_INSTANCE_RAYS = 128 };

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

void pail_ray_batch_pass(const PailRayBatch *batch, int ray, float distance)
{
    float from_eye = pail_vec3_length(pail_vec3_get(batch->origin, batch->stride, ray));
    batch->near[ray] = distance + PAIL_PASSING_STEP * (from_eye + distance);
}

/* ---- One traversal */

typedef struct {
    PailTracer *tracer;
    const PailBvhKernels *kernels;
    PailRayFilter filter;
    const PailRayBatch *batch;
    PailRay *rays; /* in aligned space, by their numbers in the batch */
    const float *detail;
    /* A traversal has one of these three goals. */
    PailRayHit *hits;
    PailNearestHits *nearest;
    int32_t *unblocked, *undecided; /* any opaque hit will do */
    PailTestCounts tests;
} Traversal;

/* Some of the traversal's rays, in an instance's mesh space. */
typedef struct {
    Traversal *traversal;
    const PailRayInstance *instance;
    PailRayMesh *mesh;
    const PailCutOut *cut_out; /* or NULL */
    int count;
    int numbers[MOST_INSTANCE_RAYS];
    PailRay rays[MOST_INSTANCE_RAYS];
} InstanceRays;

static bool is_trimmed_away(const PailRayMesh *mesh, const PailCandidateHit *hit)
{
    uint16_t vertices[3];
    const PailGrid *grid = pail_ray_mesh_triangle(mesh, hit->triangle, vertices)->grid;
    return grid->source->keeps &&
           !grid->source->keeps(grid, vertices, (const float[]){1 - hit->u - hit->v, hit->u, hit->v});
}

/* A subtracted solid shows its back, and a strand has none. */
static bool culls_backs(const InstanceRays *local)
{
    return local->traversal->filter.culls_backs && local->instance->primitive->attributes->sides == 1 &&
           !local->instance->is_solid && !local->mesh->strands;
}

/* A shadow ray goes on past an edge too, to look for something that blocks it. */
static bool is_cut_out(const InstanceRays *local, const PailCandidateHit *hit)
{
    const PailTriangleMapping *mapping = &pail_ray_mesh_mappings(local->mesh)[hit->triangle];
    PailCut cut =
        pail_cut_out_at(local->cut_out, mapping->s[0] + hit->u * mapping->s[1] + hit->v * mapping->s[2],
                        mapping->t[0] + hit->u * mapping->t[1] + hit->v * mapping->t[2]);
    if (cut != PAIL_CUT_UNKNOWN || !local->traversal->unblocked)
        return cut == PAIL_CUT_CLEAR;
    local->traversal->undecided[local->numbers[hit->ray]] = -1;
    return true;
}

static inline PailRayHit hit_of(const InstanceRays *local, const PailCandidateHit *candidate)
{
    return (PailRayHit){local->instance, local->mesh,  candidate->triangle,
                        candidate->u,    candidate->v, candidate->distance};
}

static bool is_from_behind(const InstanceRays *local, const PailCandidateHit *candidate)
{
    const PailRayBatch *batch = local->traversal->batch;
    int ray = local->numbers[candidate->ray];
    PailRayHit hit = hit_of(local, candidate);
    return pail_vec3_dot(pail_hit_geometry(batch, ray, &hit).moved_normal,
                         pail_vec3_get(batch->direction, batch->stride, ray)) > 0;
}

static bool keeps_hit(void *user, const PailCandidateHit *hit)
{
    const InstanceRays *local = user;
    return !(local->mesh->trimmed && is_trimmed_away(local->mesh, hit)) &&
           !(local->cut_out && is_cut_out(local, hit)) && !(culls_backs(local) && is_from_behind(local, hit));
}

/* Of hits at one distance the first primitive in the file wins, as for the camera. */
static void record_hit(InstanceRays *local, int member)
{
    Traversal *traversal = local->traversal;
    const PailRay *ray = &local->rays[member];
    PailRay *whole = &traversal->rays[local->numbers[member]];
    PailRayHit *hit = &traversal->hits[local->numbers[member]];
    if (hit->instance && ray->far >= hit->distance &&
        (ray->far > hit->distance || local->instance->primitive->number >= hit->instance->primitive->number))
        return;
    *hit = (PailRayHit){local->instance, local->mesh, ray->triangle, ray->u, ray->v, ray->far};
    whole->far = ray->far;
}

static bool comes_before(const PailRayHit *a, const PailRayHit *b)
{
    if (a->distance != b->distance)
        return a->distance < b->distance;
    uint64_t first = a->instance->primitive->number, second = b->instance->primitive->number;
    return first != second ? first < second : a->triangle < b->triangle;
}

/* The accelerator takes only a hit that ends a full list or lies beyond it, and so looks no farther. */
static bool collect_hit(void *user, const PailCandidateHit *candidate)
{
    InstanceRays *local = user;
    if (!keeps_hit(local, candidate))
        return false;
    PailNearestHits *nearest = &local->traversal->nearest[local->numbers[candidate->ray]];
    PailRayHit hit = hit_of(local, candidate);
    pail_assert(nearest->capacity > 0 && nearest->count <= nearest->capacity);
    int place = nearest->count;
    for (; place > 0 && comes_before(&hit, &nearest->hits[place - 1]); place--)
        if (place < nearest->capacity)
            nearest->hits[place] = nearest->hits[place - 1];
    if (place < nearest->capacity)
        nearest->hits[place] = hit;
    nearest->count = MIN(nearest->count + 1, nearest->capacity);
    return place >= nearest->capacity - 1;
}

static void collect_hits(InstanceRays *local)
{
    Traversal *traversal = local->traversal;
    local->mesh->accelerator->intersect(local->mesh->built, local->rays, local->count,
                                        &(PailHitTest){collect_hit, local}, &traversal->tests);
    for (int i = 0; i < local->count; i++) {
        const PailNearestHits *nearest = &traversal->nearest[local->numbers[i]];
        if (nearest->count == nearest->capacity)
            local->rays[i].far = traversal->rays[local->numbers[i]].far =
                nearest->hits[nearest->count - 1].distance;
    }
}

static void intersect_triangles(InstanceRays *local)
{
    Traversal *traversal = local->traversal;
    const PailRayMesh *mesh = local->mesh;
    const PailHitTest *test =
        mesh->trimmed || local->cut_out || culls_backs(local) ? &(PailHitTest){keeps_hit, local} : NULL;
    if (traversal->unblocked) {
        mesh->accelerator->occlude(mesh->built, local->rays, local->count, test, &traversal->tests);
        for (int i = 0; i < local->count; i++) {
            traversal->rays[local->numbers[i]].far = local->rays[i].far;
            traversal->unblocked[local->numbers[i]] = local->rays[i].far < 0 ? 0 : -1;
        }
        return;
    }
    mesh->accelerator->intersect(mesh->built, local->rays, local->count, test, &traversal->tests);
    for (int i = 0; i < local->count; i++) {
        if (local->rays[i].triangle >= 0)
            record_hit(local, i);
        local->rays[i].far = traversal->rays[local->numbers[i]].far;
    }
}

static void intersect_mesh(InstanceRays *local);

static void visit_child(void *user, int number, const int *members, int count)
{
    InstanceRays *outer = user, local;
    local.traversal = outer->traversal;
    local.instance = outer->instance;
    local.cut_out = outer->cut_out;
    local.mesh = pail_ray_instance_mesh(&outer->traversal->tracer->builder, outer->instance, outer->mesh,
                                        &outer->mesh->children[number]);
    local.count = count;
    if (!local.mesh)
        return;
    for (int i = 0; i < count; i++) {
        local.numbers[i] = outer->numbers[members[i]];
        local.rays[i] = outer->rays[members[i]];
        local.rays[i].triangle = -1;
    }
    intersect_mesh(&local);
    for (int i = 0; i < count; i++)
        outer->rays[members[i]].far = local.rays[i].far;
}

static void intersect_mesh(InstanceRays *local)
{
    const PailBvh *children = local->mesh->child_bounds;
    if (local->mesh->built)
        (local->traversal->nearest ? collect_hits : intersect_triangles)(local);
    if (children)
        children->kernels->walk(children, local->rays, NULL, local->count,
                                &(PailBvhVisitor){visit_child, local, !local->traversal->unblocked},
                                &local->traversal->tests);
}

/* ---- Instances */

/* The translation is taken off first, so a ray that starts near the instance keeps its precision. False if
 * the instance has no size at the ray's time. */
static bool to_moving_mesh_space(const Traversal *traversal, const PailRayInstance *instance, PailRay *ray)
{
    PailMatrix to_camera = pail_ray_instance_matrix(instance, ray->time);
    PailVec3 rows[4];
    for (int i = 0; i < 4; i++)
        rows[i] =
            pail_matrix_vector(&traversal->tracer->builder.scene->to_aligned, pail_vec3_load(to_camera.m[i]));
    /* The volume of the rows themselves could underflow. */
    float unit = 1 / (fabsf(rows[0].x) + fabsf(rows[0].y) + fabsf(rows[0].z));
    PailVec3 start = pail_vec3_sub(ray->origin, rows[3]), duals[3];
    for (int i = 0; i < 3; i++)
        duals[i] = pail_vec3_cross(pail_vec3_scale(rows[(i + 1) % 3], unit),
                                   pail_vec3_scale(rows[(i + 2) % 3], unit));
    float scale = 1 / pail_vec3_dot(rows[0], duals[0]), origin[3], direction[3];
    for (int i = 0; i < 3; i++) {
        origin[i] = pail_vec3_dot(start, duals[i]) * scale;
        direction[i] = pail_vec3_dot(ray->direction, duals[i]) * scale;
    }
    ray->origin = pail_vec3_load(origin);
    ray->direction = pail_vec3_load(direction);
    ray->triangle = -1;
    return pail_vec3_length(ray->origin) + pail_vec3_length(ray->direction) < PAIL_RAY_FARTHEST;
}

static bool differs_by_ray(const PailRayFilter *filter, const PailRayInstance *instance)
{
    return filter->meets == PAIL_MEET_PRIMITIVE ? filter->numbers != NULL
                                                : filter->owners || filter->subsets || instance->has_levels ||
                                                      (filter->kinds && !instance->seen_by_all);
}

static bool ray_sees(const Traversal *traversal, const PailRayInstance *instance, int ray)
{
    const PailRayFilter *filter = &traversal->filter;
    const float *range = instance->primitive->detail_range;
    if (filter->meets == PAIL_MEET_PRIMITIVE)
        return instance->primitive->number == filter->numbers[ray];
    return traversal->detail[ray] >= range[0] && traversal->detail[ray] < range[1] &&
           (!filter->kinds || instance->seen_by[filter->kinds[ray]]);
}

/* Leaves in `seeing` the rays that may meet the instance. Neighbours mostly have one owner and subset. */
static int choose_rays(const Traversal *traversal, const PailRayInstance *instance, const int *numbers,
                       int count, int *seeing)
{
    const PailPrimitive *const *owners = traversal->filter.owners, *owner = NULL;
    const char *const *subsets = traversal->filter.subsets, *subset = NULL;
    bool is_own = true, is_in_subset = true;
    int kept = 0;
    for (int i = 0; i < count; i++) {
        if (owners && owners[numbers[i]] != owner) {
            owner = owners[numbers[i]];
            is_own = pail_primitives_share_object(owner, instance->primitive);
        }
        if (subsets && subsets[numbers[i]] != subset) {
            subset = subsets[numbers[i]];
            is_in_subset = !subset || pail_categories_match(subset, instance->primitive->attributes->groups);
        }
        if (is_own && is_in_subset && ray_sees(traversal, instance, numbers[i]))
            seeing[kept++] = numbers[i];
    }
    return kept;
}

/* Shadow rays that the whole instance blocks have no use for it. */
static bool uses_cut_out(const Traversal *traversal, const PailRayInstance *instance)
{
    return traversal->filter.cuts_out && instance->cut_out && (!traversal->unblocked || !instance->blocks);
}

/* For at most MOST_INSTANCE_RAYS. */
static void intersect_instance(Traversal *traversal, const PailRayInstance *instance, const int *numbers,
                               int count)
{
    pail_assert(count <= MOST_INSTANCE_RAYS);
    int seeing[MOST_INSTANCE_RAYS];
    if (differs_by_ray(&traversal->filter, instance)) {
        count = choose_rays(traversal, instance, numbers, count, seeing);
        numbers = seeing;
    }
    InstanceRays local;
    local.traversal = traversal;
    local.instance = instance;
    local.mesh = count > 0 ? pail_ray_instance_mesh(&traversal->tracer->builder, instance, NULL, NULL) : NULL;
    local.count = 0;
    if (!local.mesh)
        return;
    local.cut_out = uses_cut_out(traversal, instance)
                        ? pail_ray_instance_cut_out(&traversal->tracer->builder, instance)
                        : NULL;
    if (instance->step_count == 1) {
        PailMeshApproach approach = {
            .to_mesh = &instance->aligned_to_mesh,
            .sphere_radius = local.mesh->sphere_radius,
            .inner_radius = !traversal->unblocked || local.cut_out ? 0 : local.mesh->inner_radius,
            .rays = traversal->rays,
            .indices = numbers,
            .count = count,
            .unblocked = traversal->unblocked};
        local.count = traversal->kernels->enter(&approach, local.rays, local.numbers);
    }
    for (int i = 0; i < count && instance->step_count > 1; i++) {
        local.numbers[local.count] = numbers[i];
        local.rays[local.count] = traversal->rays[numbers[i]];
        local.count += to_moving_mesh_space(traversal, instance, &local.rays[local.count]);
    }
    if (local.count > 0)
        intersect_mesh(&local);
}

static bool passes_filter(const PailRayFilter *filter, const PailRayInstance *instance)
{
    if (filter->meets == PAIL_MEET_PRIMITIVE)
        return filter->numbers || instance->primitive->number == filter->number;
    if (filter->meets == PAIL_MEET_SOLIDS)
        return instance->is_solid;
    if (filter->meets == PAIL_MEET_OBJECT)
        return true;
    return (filter->kinds || instance->seen_by[filter->kind]) &&
           (filter->meets == PAIL_MEET_VISIBLE || !instance->blocks);
}

typedef struct {
    Traversal *traversal;
    PailRayGroup *group;
} GroupVisit;

static void traverse_group(Traversal *traversal, PailRayGroup *group, const int *numbers, int count);

static void visit_instance(void *user, int index, const int *numbers, int count)
{
    const GroupVisit *visit = user;
    Traversal *traversal = visit->traversal;
    PailRayBuilder *builder = &traversal->tracer->builder;
    PailRayInstance *instance = pail_ray_group_instance(builder, visit->group, index);
    if (!instance->mesh) {
        PailRayGroup *group = pail_ray_instance_expand(builder, visit->group, instance);
        if (group)
            traverse_group(traversal, group, numbers, count);
        return;
    }
    if (!passes_filter(&traversal->filter, instance))
        return;
    traversal->tracer->met_motion |= instance->moves;
    if (!traversal->unblocked || instance->blocks || uses_cut_out(traversal, instance)) {
        for (int first = 0; first < count; first += MOST_INSTANCE_RAYS)
            intersect_instance(traversal, instance, numbers + first, MIN(count - first, MOST_INSTANCE_RAYS));
        return;
    }
    for (int i = 0; i < count; i++)
        traversal->undecided[numbers[i]] = -1;
}

static void traverse_group(Traversal *traversal, PailRayGroup *group, const int *numbers, int count)
{
    const PailBvh *bvh = group->top_level->bvh;
    if (bvh)
        bvh->kernels->walk(
            bvh, traversal->rays, numbers, count,
            &(PailBvhVisitor){visit_instance, &(GroupVisit){traversal, group}, !traversal->unblocked},
            &traversal->tests);
}

static void traverse_scene(Traversal *traversal, const PailRayBatch *batch, const int32_t *active)
{
    PailTracer *tracer = traversal->tracer;
    PailRayScene *scene = tracer->builder.scene;
    PailRayCounts *counts = tracer->builder.counts;
    PailRayGroup *group = traversal->filter.group ? traversal->filter.group : &scene->group;
    const PailBvh *bvh = group->top_level->bvh;
    pail_assert(tracer->builder.reader.depth > 0 && batch->stride % PAIL_LANES == 0);
    if (!bvh)
        return;
    gint64 start = g_get_monotonic_time();
    PailArenaMark mark = pail_arena_mark(tracer->scratch);
    traversal->rays = pail_arena_array(tracer->scratch, PailRay, batch->stride);
    traversal->detail = batch->detail;
    traversal->kernels = bvh->kernels;
    bvh->kernels->walk_batch(
        bvh, &(PailBatchTraversal){batch, active, &scene->to_aligned, traversal->rays, tracer->scratch},
        &(PailBvhVisitor){visit_instance, &(GroupVisit){traversal, group}, !traversal->unblocked},
        &traversal->tests);
    pail_arena_rewind(tracer->scratch, mark);
    counts->seconds += (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    if (scene->counts_tests) {
        counts->box_tests += traversal->tests.box_tests;
        counts->primitive_tests += traversal->tests.primitive_tests;
    }
}

void pail_tracer_occlude(PailTracer *tracer, const PailRayBatch *batch, PailRayFilter filter, int32_t *active,
                         int32_t *undecided)
{
    Traversal traversal = {.tracer = tracer, .filter = filter, .unblocked = active, .undecided = undecided};
    memset(undecided, 0, sizeof(int32_t) * batch->stride);
    traverse_scene(&traversal, batch, active);
    for (int i = 0; i < batch->stride; i += PAIL_LANES)
        pail_wide_store_int(undecided + i,
                            pail_wide_load_int(undecided + i) & pail_wide_load_int(active + i));
}

/* Leaves solids aside. Only the active rays' hits are written. */
static void find_closest(PailTracer *tracer, const PailRayBatch *batch, const int32_t *active,
                         PailRayFilter filter, PailRayHit *hits)
{
    traverse_scene(&(Traversal){.tracer = tracer, .filter = filter, .batch = batch, .hits = hits}, batch,
                   active);
}

void pail_tracer_collect(PailTracer *tracer, const PailRayBatch *batch, const int32_t *active,
                         PailRayFilter filter, PailNearestHits *nearest)
{
    traverse_scene(&(Traversal){.tracer = tracer, .filter = filter, .batch = batch, .nearest = nearest},
                   batch, active);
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

/* One ray of a batch as the first of a batch of its own, in the tracer's scratch. */
static PailRayBatch isolate(PailTracer *tracer, const PailRayBatch *batch, int ray)
{
    PailRayBatch lone = pail_ray_batch_new(tracer->scratch, PAIL_LANES);
    pail_vec3_set(lone.origin, PAIL_LANES, 0, pail_vec3_get(batch->origin, batch->stride, ray));
    pail_vec3_set(lone.direction, PAIL_LANES, 0, pail_vec3_get(batch->direction, batch->stride, ray));
    lone.far[0] = batch->far[ray];
    lone.time[0] = batch->time[ray];
    lone.detail[0] = batch->detail[ray];
    return lone;
}

static void pass_and_find_next(PailTracer *tracer, const PailRayBatch *lone, PailRayFilter filter,
                               PailRayHit *hit)
{
    pail_ray_batch_pass(lone, 0, hit->distance);
    hit->instance = NULL;
    find_closest(tracer, lone, (const int32_t[PAIL_LANES]){-1}, filter, hit);
}

/* A hit is on the whole solid when crossing it leads into or out of that. The primitive solids that hold the
 * point beyond it are those that the ray then crosses an odd number of times. */
bool pail_tracer_bounds_solid(PailTracer *tracer, const PailRayBatch *batch, int ray, PailRayHit hit)
{
    const PailSolid *leaf = hit.instance->primitive->solid;
    if (!leaf || !leaf->parent)
        return true;
    const PailSolid *whole = pail_whole_solid(leaf);
    g_autoptr(GArray) crossed = g_array_new(FALSE, FALSE, sizeof(const PailSolid *));
    PailRayBatch probe = isolate(tracer, batch, ray);
    probe.far[0] = PAIL_RAY_FARTHEST;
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
    PailArenaMark mark = pail_arena_mark(tracer->scratch);
    PailRayBatch rest = isolate(tracer, batch, ray);
    if (filter.kinds)
        filter.kinds += ray;
    if (filter.owners)
        filter.owners += ray;
    if (filter.subsets)
        filter.subsets += ray;
    for (int pass = 0; hit->instance && !pail_tracer_bounds_solid(tracer, batch, ray, *hit); pass++) {
        if (pass < MAX_PASSES)
            pass_and_find_next(tracer, &rest, filter, hit);
        else
            hit->instance = NULL;
    }
    pail_arena_rewind(tracer->scratch, mark);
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
        if (hits[i].instance && hits[i].instance->is_solid)
            skip_inside_solids(tracer, batch, i, filter, &hits[i]);
}
