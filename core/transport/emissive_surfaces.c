/* See emissive_surfaces.h. */
#include "transport/emissive_surfaces.h"

#include "base/const.h"
#include "shading/ray_service.h"
#include "shading/surface_facts.h"
#include "trace/affine.h"
#include "transport/emission_probe.h"

#include <stdlib.h>

/* ---- What a surface emits */

typedef struct {
    bool emits, varies;
    PailVec3 radiance; /* unless it varies */
} Emission;

/* Equal for instances that look alike, so that each look is studied once. */
static uint64_t appearance_key(const PailPrimitive *primitive)
{
    const PailAttributes *attributes = primitive->attributes;
    uint64_t key = pail_hash_child(primitive->poses[0].shape->id, (uintptr_t)attributes->surface);
    key = pail_hash_floats(pail_hash_child(key, (uintptr_t)attributes->atmosphere), attributes->opacity, 3);
    return pail_hash_floats(key, attributes->color, 3);
}

static Emission find_emission(const PailSurfaceSearch *search, GHashTable *known,
                              const PailPrimitive *primitive)
{
    uint64_t look = appearance_key(primitive);
    Emission *emission = g_hash_table_lookup(known, GSIZE_TO_POINTER(look));
    if (!emission) {
        PailSurfaceFacts facts = pail_surface_facts(search->probe_worker, primitive);
        emission = g_new(Emission, 1);
        *emission = (Emission){facts.may_emit, facts.may_emit && !facts.emits_evenly, facts.radiance};
        g_hash_table_insert(known, GSIZE_TO_POINTER(look), emission);
    }
    return !emission->emits && primitive->attributes->emitter == PAIL_EMITTER_ALWAYS
               ? (Emission){.emits = true, .varies = true}
               : *emission;
}

/* ---- Triangles */

typedef struct {
    uint64_t key;
    PailEmitter emitter;
} Triangle;

/* What one pass over a primitive's meshes finds. */
typedef struct {
    const PailSurfaceSearch *search;
    const PailRayInstance *instance;
    PailAffine to_camera;
    GArray *triangles;
    guint room;
    bool needs_area, probes;
    double probed_light; /* the sum of brightness times area */
    bool trimmed, overflowed, has_strands;
    double area;
    double volume;       /* six times that which the triangles enclose, by their normals */
    uint64_t open_edges; /* a sum in which an edge and its reverse cancel */
    PailBound bound;
} MeshScan;

static uint64_t hash_vertex(uint64_t key, PailVec3 vertex)
{
    return pail_hash_floats(key, (const float[]){vertex.x + 0, vertex.y + 0, vertex.z + 0}, 3);
}

static void find_corners(const PailRayMesh *mesh, int triangle, PailVec3 corners[3])
{
    for (int i = 0; i < 3; i++)
        corners[i] = mesh->triangles.vertices[mesh->triangles.triangles[triangle][i]];
}

/* A mesh may be evicted and built again, so a triangle is known by its corners. */
static uint64_t triangle_key(const PailVec3 corners[3])
{
    return hash_vertex(hash_vertex(hash_vertex(0, corners[0]), corners[1]), corners[2]);
}

static void add_triangle(MeshScan *scan, const PailVec3 corners[3], float guess)
{
    PailDouble3 origin = pail_affine_point(&scan->to_camera, pail_double3(corners[0])), edges[2];
    for (int i = 0; i < 2; i++)
        edges[i] = pail_affine_vector(
            &scan->to_camera, pail_double3_add(pail_double3(corners[i + 1]), -1, pail_double3(corners[0])));
    PailDouble3 normal = pail_double3_cross(edges[0], edges[1]);
    double sign = scan->instance->mirrors ? -1 : 1, length = sqrt(pail_double3_dot(normal, normal));
    for (int i = 0; i < 3; i++) {
        PailVec3 from = corners[i], to = corners[(i + 1) % 3];
        scan->open_edges += hash_vertex(hash_vertex(0, from), to) - hash_vertex(hash_vertex(0, to), from);
    }
    scan->area += length / 2;
    scan->probed_light += guess * length / 2;
    scan->volume += sign * pail_double3_dot(origin, normal);
    scan->bound = pail_bound_add(scan->bound, pail_double3_round(origin));

    if (scan->overflowed || !isnormal((float)length))
        return;
    Triangle triangle = {
        triangle_key(corners),
        {.shape = PAIL_EMITTER_TRIANGLE,
         .origin = pail_double3_round(origin),
         .axes = {pail_double3_round(edges[0]), pail_double3_round(edges[1])},
         .normal = pail_double3_round(pail_double3_add((PailDouble3){0}, sign / length, normal)),
         .triangle = {(float)(length / 2), guess},
         .surface = scan->instance->primitive},
    };
    g_array_append_val(scan->triangles, triangle);
}

static void scan_mesh(MeshScan *scan, PailRayMesh *parent, PailRayMeshChild *child)
{
    PailRayMesh *mesh = pail_ray_instance_mesh(&scan->search->tracer->builder, scan->instance, parent, child);
    if (!mesh)
        return;
    scan->trimmed |= mesh->trimmed;
    /* Strands have no triangles to sample, so only rays find their light. */
    if (mesh->strands) {
        scan->has_strands = true;
        scan->area += pail_strands_area(mesh->strands) *
                      pail_double3_dot(scan->to_camera.rows[0], scan->to_camera.rows[0]);
        return;
    }
    scan->overflowed |= scan->triangles->len + mesh->triangles.triangle_count > scan->room;
    if (scan->overflowed && !scan->needs_area)
        return;
    g_autofree float *guesses =
        scan->probes
            ? pail_emission_probe(scan->search->service, scan->search->probe_worker, scan->instance, mesh)
            : NULL;
    for (int i = 0; i < mesh->triangles.triangle_count; i++) {
        PailVec3 corners[3];
        find_corners(mesh, i, corners);
        add_triangle(scan, corners, guesses ? guesses[i] : 0);
    }
    for (int i = 0; i < mesh->child_count; i++)
        scan_mesh(scan, mesh, &mesh->children[i]);
}

static int compare_keys(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

/* ---- Surfaces */

/* Which side of its triangles is worth sampling: 1 for Ng's, -1 for the other, and 0 for both. The inside of
 * a closed, opaque mesh lights nothing that the camera sees from outside, and rays still find it. */
static float lit_side(const MeshScan *scan)
{
    PailBound bound = scan->bound;
    bool holds_eye = bound.min.x <= 0 && bound.min.y <= 0 && bound.min.z <= 0 && bound.max.x >= 0 &&
                     bound.max.y >= 0 && bound.max.z >= 0;
    bool closed = scan->open_edges == 0 && fabs(scan->volume) > 1e-4 * scan->area * sqrt(scan->area);
    if (closed && !holds_eye && scan->instance->traits.opaque &&
        scan->instance->seen_by[PAIL_RAY_TRANSMISSION])
        return scan->volume > 0 ? 1 : -1;
    return 0;
}

static bool is_seen_by_rays(const PailPrimitive *primitive)
{
    return primitive->attributes->seen_by.diffuse && primitive->attributes->seen_by.specular;
}

static void keep_triangles(const MeshScan *scan, Emission emission, PailEmissiveSurface *surface)
{
    const PailRayInstance *instance = scan->instance;
    /* The probes may have missed a small glow. */
    float least_guess = (float)(0.05 * scan->probed_light / scan->area);
    float side = surface->one_sided ? 1 : lit_side(scan);
    g_array_sort(scan->triangles, compare_keys);
    surface->keys = g_new(uint64_t, scan->triangles->len);
    for (guint i = 0; i < scan->triangles->len; i++) {
        const Triangle *triangle = &g_array_index(scan->triangles, Triangle, i);
        if (surface->count > 0 && triangle->key == surface->keys[surface->count - 1])
            continue;
        PailEmitter emitter = triangle->emitter;
        emitter.flags = PAIL_EMITTER_SHADOWED | (side == 0 ? PAIL_EMITTER_TWO_SIDED : 0) |
                        (scan->probes ? PAIL_EMITTER_VARIES : 0) |
                        (is_seen_by_rays(instance->primitive) ? 0 : PAIL_EMITTER_UNSEEN);
        emitter.group = surface->group;
        emitter.light = surface->light;
        if (side < 0)
            emitter.normal = pail_vec3_scale(emitter.normal, -1);
        if (scan->probes)
            emitter.triangle.guess += least_guess;
        else if (!(emitter.flags & PAIL_EMITTER_UNSEEN)) /* or the rays that do see it would count it again */
            emitter.radiance = emission.radiance;
        surface->keys[surface->count++] = triangle->key;
        g_array_append_val(scan->search->emitters, emitter);
    }
}

/* False if the probes find no light. */
static bool add_emitters(const PailSurfaceSearch *search, int index, Emission emission, int first_triangle,
                         PailEmissiveSurface *surface)
{
    PailRayBuilder *builder = &search->tracer->builder;
    const PailRayInstance *instance = pail_ray_group_instance(builder, &builder->scene->group, index);
    const PailPrimitive *primitive = instance->primitive;
    bool sampled = primitive->attributes->emitter != PAIL_EMITTER_NEVER && !instance->moves &&
                   !instance->is_solid && !instance->has_levels && !primitive->attributes->matte &&
                   (is_seen_by_rays(primitive) || surface->light >= 0);
    if (!sampled && surface->light < 0)
        return true;
    g_autoptr(GArray) triangles = g_array_new(false, false, sizeof(Triangle));
    MeshScan scan = {.search = search,
                     .instance = instance,
                     .to_camera = pail_affine(&instance->mesh_to_camera),
                     .triangles = triangles,
                     .room = PAIL_MAX_EMISSIVE_TRIANGLES - (search->emitters->len - first_triangle),
                     .needs_area = surface->light >= 0,
                     .probes = emission.emits && (emission.varies || !instance->traits.opaque),
                     .bound = PAIL_BOUND_EMPTY};
    scan_mesh(&scan, NULL, NULL);
    if (surface->light >= 0)
        search->light_areas[surface->light] += (float)scan.area;
    bool is_black = scan.probes && !scan.has_strands && scan.probed_light == 0 && surface->light < 0;
    /* Past the limit nothing is probed, so only arguments tell that there is light. */
    if (sampled && scan.overflowed &&
        (!is_black || pail_shader_is_standard(primitive->attributes->surface->shader)))
        pail_warning(search->diagnostics, PAIL_NOWHERE,
                     "past the limit of %d emissive triangles; the rest light the scene with more noise",
                     PAIL_MAX_EMISSIVE_TRIANGLES);
    if (sampled && !scan.overflowed && !scan.trimmed && !is_black)
        keep_triangles(&scan, emission, surface);
    return !is_black;
}

/* The index of the area light that is shining from a primitive, or -1. */
static int area_light_of(const PailFrame *frame, const PailPrimitive *primitive)
{
    int index = primitive->attributes->area_light - 1;
    bool emits = index >= 0 && index < frame->light_count && frame->lights[index].instance.shader &&
                 !frame->lights[index].muted;
    return emits ? index : -1;
}

/* From afar and face on, the geometry is as bright as a point light with its shader's arguments. */
static void set_area_light_radiance(const PailSurfaceSearch *search, PailEmissiveSurface *surface)
{
    float area = search->light_areas[surface->light];
    PailVec3 power = pail_shader_instance_power(&search->frame->lights[surface->light].instance, "lightcolor",
                                                "intensity", search->diagnostics);
    surface->radiance = pail_vec3_scale(power, area > 0 ? PAIL_PI / area : 0);
    for (int i = surface->first; i < surface->first + surface->count; i++) {
        PailEmitter *emitter = &g_array_index(search->emitters, PailEmitter, i);
        emitter->radiance = pail_vec3_add(emitter->radiance, surface->radiance);
    }
}

static void free_surface(void *surface)
{
    g_free(((PailEmissiveSurface *)surface)->keys);
    g_free(surface);
}

GHashTable *pail_emissive_surfaces_find(const PailSurfaceSearch *search)
{
    const PailRayGroup *group = &search->tracer->builder.scene->group;
    GHashTable *surfaces = g_hash_table_new_full(NULL, NULL, NULL, free_surface);
    g_autoptr(GHashTable) known = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) black = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GPtrArray) area_lights = g_ptr_array_new();
    int first_triangle = (int)search->emitters->len;
    for (int i = 0; i < group->primitive_count; i++) {
        const PailPrimitive *primitive = group->primitives[i];
        if (primitive->poses[0].shape->kind == PAIL_SHAPE_PROCEDURAL)
            continue;
        Emission emission = find_emission(search, known, primitive);
        int light = area_light_of(search->frame, primitive);
        if (!emission.emits && light < 0)
            continue;
        const char *group_name = primitive->attributes->light_group;
        PailEmissiveSurface *surface = g_new(PailEmissiveSurface, 1);
        *surface = (PailEmissiveSurface){
            .first = (int)search->emitters->len,
            .group = light >= 0 && !group_name
                         ? search->light_groups[light]
                         : search->group_number(search->user, group_name, primitive->where),
            .light = light,
            .one_sided = light >= 0 && primitive->attributes->sides == 1 && !emission.emits};
        uint64_t look = appearance_key(primitive);
        bool known_black = light < 0 && g_hash_table_contains(black, &look);
        bool emits = !known_black && add_emitters(search, i, emission, first_triangle, surface);
        if (!emits && !known_black)
            g_hash_table_add(black, g_memdup2(&look, sizeof look));
        surface->is_left_to_rays = emits && surface->count == 0 && primitive->attributes->seen_by.diffuse &&
                                   !primitive->attributes->matte;
        g_hash_table_insert(surfaces, pail_unconst(primitive), surface);
        if (light >= 0)
            g_ptr_array_add(area_lights, surface);
    }
    for (guint i = 0; i < area_lights->len; i++)
        set_area_light_radiance(search, area_lights->pdata[i]);
    return surfaces;
}

/* ---- Procedurals */

/* A scene may have procedurals because it could never be read whole. */
enum { MOST_SEARCHED_PROCEDURALS = 1024, MOST_SEARCHED_BYTES = 32 << 20, DEEPEST_SEARCH = 8 };

typedef struct {
    const PailSurfaceSearch *search;
    GHashTable *known;
    int count;
    size_t bytes;
} Descent;

static bool holds_emitter(Descent *descent, PailRayGroup *group, int depth)
{
    PailRayBuilder *builder = &descent->search->tracer->builder;
    for (int i = 0; i < group->primitive_count; i++) {
        const PailPrimitive *primitive = group->primitives[i];
        if (primitive->poses[0].shape->kind != PAIL_SHAPE_PROCEDURAL) {
            if (depth > 0 && primitive->attributes->seen_by.diffuse && !primitive->attributes->matte &&
                find_emission(descent->search, descent->known, primitive).emits)
                return true;
        } else if (depth < DEEPEST_SEARCH && descent->count < MOST_SEARCHED_PROCEDURALS &&
                   descent->bytes < MOST_SEARCHED_BYTES) {
            PailRayGroup *contents =
                pail_ray_instance_expand(builder, group, pail_ray_group_instance(builder, group, i));
            if (!contents)
                return false;
            descent->count++;
            descent->bytes += contents->expansion->bytes;
            if (holds_emitter(descent, contents, depth + 1))
                return true;
        }
    }
    return false;
}

bool pail_emissive_surfaces_in_procedurals(const PailSurfaceSearch *search)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return holds_emitter(&(Descent){.search = search, .known = known}, &search->tracer->builder.scene->group,
                         0);
}

/* ---- Hits */

int pail_emissive_surface_emitter(const PailEmissiveSurface *surface, const PailRayHit *hit)
{
    if (surface->count == 0)
        return -1;
    PailVec3 corners[3];
    find_corners(hit->mesh, hit->triangle, corners);
    uint64_t key = triangle_key(corners);
    const uint64_t *found = bsearch(&key, surface->keys, surface->count, sizeof key, compare_keys);
    return found ? surface->first + (int)(found - surface->keys) : -1;
}

PailVec3 pail_emissive_surface_normal(const PailRayHit *hit)
{
    PailVec3 corners[3];
    find_corners(hit->mesh, hit->triangle, corners);
    return pail_matrix_vector(
        &hit->instance->normal_to_camera,
        pail_vec3_cross(pail_vec3_sub(corners[1], corners[0]), pail_vec3_sub(corners[2], corners[0])));
}
