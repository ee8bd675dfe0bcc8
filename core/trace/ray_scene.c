/* See ray_scene.h. */
#include "trace/ray_scene.h"

#include "geometry/dicer.h"
#include "geometry/primvars.h"
#include "scene/maxima.h"
#include "trace/affine.h"
#include "trace/motion.h"

/* A mesh that none of this many top levels has used is dropped: its view or its shape has gone. */
enum { KEPT_GENERATIONS = 4 };

enum { PRIMITIVES_PER_TASK = 1024 };

static double seconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

/* ---- Top levels */

static bool is_procedural(const PailPrimitive *primitive)
{
    return primitive->poses[0].shape->kind == PAIL_SHAPE_PROCEDURAL;
}

/* What a procedural holds may set its own visibility. */
static bool may_be_seen(const PailPrimitive *primitive)
{
    const PailAttributes *attributes = primitive->attributes;
    return attributes->seen_by.specular || attributes->seen_by.diffuse || attributes->seen_by.transmission ||
           attributes->seen_by.camera || is_procedural(primitive);
}

static PailMatrix align(const PailRayScene *scene, const PailMatrix *to_camera)
{
    if (!pail_matrix_is_affine(to_camera))
        return pail_matrix_multiply(to_camera, &scene->to_aligned);
    PailAffine first = pail_affine(to_camera), second = pail_affine(&scene->to_aligned);
    PailAffine product = pail_affine_multiply(&first, &second);
    return pail_affine_round(&product);
}

/* Over the shutter, without displacement. It may be empty. */
static PailBound aligned_bound(const PailRayScene *scene, const PailPrimitive *primitive)
{
    PailRayCache *cache = scene->tessellator.cache;
    PailPose poses[PAIL_MAX_POSES];
    PailPrimitive aligned = *primitive;
    aligned.poses = poses;
    aligned.pose_count = pail_motion_step_count(primitive) > 1 ? primitive->pose_count : 1;
    pail_assert(aligned.pose_count <= PAIL_MAX_POSES);
    for (int i = 0; i < aligned.pose_count; i++) {
        PailMatrix to_camera = pail_motion_pose_matrix(&scene->frame->camera, primitive, i);
        poses[i] = primitive->poses[i];
        poses[i].object_to_camera = align(scene, &to_camera);
    }
    /* The bound of a bilinear patch must be thin, or the rays that leave a floor would all enter it again. */
    const PailShape *shape = primitive->poses[0].shape;
    PailBound bound =
        shape->kind == PAIL_SHAPE_PATCHES && !shape->patches.cubic && shape->position->count == 4
            ? pail_control_points_bound(NULL, &aligned)
            : pail_primitive_bound(pail_ray_cache_settings(cache)->shapes, &aligned);
    PailVec3 margin = pail_primitive_rounding(cache, primitive, &poses[0].object_to_camera);
    return (PailBound){pail_vec3_sub(bound.min, margin), pail_vec3_add(bound.max, margin)};
}

typedef struct {
    const PailRayScene *scene;
    const PailRayGroup *group;
    PailBvhItem *items;
} Bounding;

static void bound_primitives(void *user, int task, G_GNUC_UNUSED int thread)
{
    const Bounding *bounding = user;
    int end = MIN((task + 1) * PRIMITIVES_PER_TASK, bounding->group->primitive_count);
    for (int i = task * PRIMITIVES_PER_TASK; i < end; i++) {
        const PailPrimitive *primitive = bounding->group->primitives[i];
        PailBound bound =
            may_be_seen(primitive) ? aligned_bound(bounding->scene, primitive) : PAIL_BOUND_EMPTY;
        bounding->items[i] = (PailBvhItem){bound, i};
    }
}

/* Only a displacement shader with no declared bound has to be tried. */
static float displacement_margin(const PailRayBuilder *builder, const PailPrimitive *primitive)
{
    if (primitive->displacement_radius > 0 || !primitive->attributes->displacement)
        return primitive->displacement_radius;
    return builder->shaders.displacement_bound(builder->shaders.user, primitive);
}

PailRayBounds pail_ray_primitive_bounds(const PailRayBuilder *builder, const PailPrimitive *primitive)
{
    PailShapeCache *shapes = pail_ray_cache_settings(builder->scene->tessellator.cache)->shapes;
    float margin = displacement_margin(builder, primitive);
    return (PailRayBounds){pail_bound_pad(pail_primitive_bound(shapes, primitive), margin),
                           pail_bound_pad(aligned_bound(builder->scene, primitive), margin)};
}

static PailTopLevel *top_level_new(PailRayBuilder *builder, const PailRayGroup *group)
{
    const PailCamera *camera = &builder->scene->frame->camera;
    PailTopLevel *top_level = g_atomic_rc_box_new0(PailTopLevel);
    g_autofree PailBvhItem *items = g_new(PailBvhItem, group->primitive_count);
    pail_pool_for((group->primitive_count + PRIMITIVES_PER_TASK - 1) / PRIMITIVES_PER_TASK, bound_primitives,
                  &(Bounding){builder->scene, group, items});
    int count = 0;
    for (int i = 0; i < group->primitive_count; i++) {
        const PailPrimitive *primitive = group->primitives[i];
        bool is_met = !pail_bound_is_empty(items[i].bound);
        /* Rays cross a medium whose boundary they do not meet. What a procedural holds is not known yet, so
         * it may move whenever the shutter is open. */
        if (is_met || pail_primitive_has_media(primitive))
            top_level->may_move |= pail_motion_step_count(primitive) > 1 ||
                                   (is_procedural(primitive) && camera->shutter_close > camera->shutter_open);
        if (!is_met)
            continue;
        PailBound bound = pail_bound_pad(items[i].bound, displacement_margin(builder, primitive));
        items[count++] = (PailBvhItem){pail_bvh_clamp_bound(bound), i};
    }
    top_level->bvh = count > 0 ? pail_bvh_new_for_boxes(items, count) : NULL;
    builder->counts->top_levels_built++;
    return top_level;
}

static void clear_top_level(void *top_level)
{
    g_clear_pointer(&((PailTopLevel *)top_level)->bvh, pail_bvh_free);
}

/* ---- Instances */

static void derive_matrices(const PailRayScene *scene, PailRayInstance *instance)
{
    PailAffine to_camera = pail_affine(&instance->mesh_to_camera), turn = pail_affine(&scene->to_aligned);
    PailAffine to_aligned = pail_affine_multiply(&to_camera, &turn),
               to_mesh = pail_affine_invert(&to_aligned);
    instance->aligned_to_mesh = pail_affine_round(&to_mesh);
    PailAffine inverse = pail_affine_invert(&to_camera);
    PailMatrix from_camera = pail_affine_round(&inverse);
    instance->normal_to_camera = PAIL_MATRIX_IDENTITY;
    for (int i = 0; i < 9; i++)
        instance->normal_to_camera.m[i / 3][i % 3] = from_camera.m[i % 3][i / 3];
    instance->mirrors =
        pail_double3_dot(to_camera.rows[0], pail_double3_cross(to_camera.rows[1], to_camera.rows[2])) < 0;
}

static PailRayInstance *instance_new(PailRayBuilder *builder, const PailPrimitive *primitive)
{
    if (is_procedural(primitive))
        return g_memdup2(&(PailRayInstance){.primitive = primitive}, sizeof(PailRayInstance));
    const PailRayScene *scene = builder->scene;
    PailRayTraits traits = builder->shaders.classify(builder->shaders.user, primitive);
    PailTessellation tessellation = pail_tessellation_choose(&scene->tessellator, primitive, &traits);
    int motion_steps = pail_motion_step_count(primitive);
    int step_count = tessellation.dicing == PAIL_DICE_UNIFORM && !primitive->deforms ? motion_steps : 1;
    PailRayInstance *instance =
        g_malloc(sizeof *instance + (step_count > 1 ? step_count : 0) * sizeof(PailMatrix));
    *instance = (PailRayInstance){
        .mesh_to_camera = pail_tessellation_place(&tessellation, &primitive->poses[0].object_to_camera),
        .primitive = primitive,
        .traits = traits,
        .mesh = pail_ray_cache_acquire(scene->tessellator.cache, tessellation.key),
        .seen_by = {[PAIL_RAY_SPECULAR] = primitive->attributes->seen_by.specular,
                    [PAIL_RAY_DIFFUSE] = primitive->attributes->seen_by.diffuse,
                    [PAIL_RAY_TRANSMISSION] = primitive->attributes->seen_by.transmission,
                    [PAIL_RAY_CAMERA] = primitive->attributes->seen_by.camera},
        .blocks = traits.opaque && !primitive->solid,
        .is_solid = primitive->solid != NULL,
        .moves = motion_steps > 1,
        .has_levels = primitive->detail_range[0] > 0 || primitive->detail_range[1] < 1,
        .has_colours = pail_shape_primvar(primitive->poses[0].shape, "Cs", 3) != NULL,
        .has_normals = pail_shape_primvar(primitive->poses[0].shape, "N", 3) != NULL,
        .step_count = step_count,
    };
    instance->seen_by_all = !memchr(instance->seen_by, false, sizeof instance->seen_by);
    if (traits.cut_out_key && !pail_shape_has_strands(primitive->poses[0].shape))
        instance->cut_out =
            pail_once_table_entry(scene->cut_outs, &traits.cut_out_key, sizeof traits.cut_out_key);
    derive_matrices(scene, instance);
    for (int step = 0; step < step_count && step_count > 1; step++) {
        PailMatrix matrix =
            pail_motion_matrix(&scene->frame->camera, primitive, pail_motion_step_time(step, step_count));
        instance->mesh_to_camera_steps[step] = pail_tessellation_place(&tessellation, &matrix);
    }
    return instance;
}

static void instance_free(PailRayCache *cache, PailRayInstance *instance)
{
    if (instance->mesh)
        pail_ray_cache_release(cache, instance->mesh);
    pail_resident_slot_drop(cache, &instance->expansion);
    g_free(instance);
}

/* Threads that race make the same instance, which is quicker than to wait. */
PailRayInstance *pail_ray_group_bind(PailRayBuilder *builder, PailRayGroup *group, int index)
{
    PailRayInstance *instance = instance_new(builder, group->primitives[index]), *known = NULL;
    if (atomic_compare_exchange_strong(&group->instances[index], &known, instance))
        return instance;
    instance_free(builder->scene->tessellator.cache, instance);
    return known;
}

PailMatrix pail_ray_instance_matrix(const PailRayInstance *instance, float time)
{
    if (instance->step_count == 1)
        return instance->mesh_to_camera;
    float blend;
    const PailMatrix *step =
        &instance->mesh_to_camera_steps[pail_step_at_time(instance->step_count, time, &blend)];
    return pail_matrix_lerp(step, step + 1, blend);
}

PailRayMesh *pail_ray_instance_mesh(PailRayBuilder *builder, const PailRayInstance *instance,
                                    PailRayMesh *parent, PailRayMeshChild *child)
{
    PailResident *resident = pail_resident_slot_use(&builder->reader, child ? &child->slot : instance->mesh,
                                                    &pail_ray_mesh_class, child ? &parent->resident : NULL);
    PailRayMesh *mesh = (PailRayMesh *)resident;
    PailOnceScope scope;
    if (G_LIKELY(pail_once_is_built(&resident->once)) || !pail_once_begin(&resident->once, &scope))
        return mesh;
    gint64 start = g_get_monotonic_time();
    const PailRayScene *scene = builder->scene;
    PailRayMeshBuild build = {&scene->tessellator, instance->primitive, &instance->traits, &builder->shaders,
                              scene->cancelled};
    bool built = !pail_ray_scene_is_cancelled(scene) && pail_ray_mesh_build(mesh, child, &build);
    double seconds = seconds_since(start);
    builder->counts->shapes_built += built;
    builder->counts->build_seconds += seconds;
    if (builder->shaders.built)
        builder->shaders.built(builder->shaders.user, instance->primitive, seconds);
    pail_once_end(&scope, built);
    return built ? mesh : NULL;
}

const PailCutOut *pail_ray_instance_cut_out(PailRayBuilder *builder, const PailRayInstance *instance)
{
    PailOnceEntry *entry = instance->cut_out;
    PailOnceScope scope;
    if (G_LIKELY(pail_once_is_built(&entry->once)) || !pail_once_begin(&entry->once, &scope))
        return entry->value;
    PailCutOut *cut_out = g_new(PailCutOut, 1);
    builder->shaders.bake_cut_out(builder->shaders.user, instance->primitive, cut_out);
    if (pail_ray_scene_is_cancelled(builder->scene))
        g_clear_pointer(&cut_out, g_free);
    entry->value = cut_out;
    pail_once_end(&scope, cut_out != NULL);
    return cut_out;
}

/* ---- Groups */

static void clear_group(PailRayCache *cache, PailResident *resident)
{
    PailRayGroup *group = (PailRayGroup *)resident;
    for (int i = 0; group->instances && i < group->primitive_count; i++)
        if (group->instances[i])
            instance_free(cache, group->instances[i]);
    g_clear_pointer(&group->instances, g_free);
    if (group->top_level)
        g_atomic_rc_box_release_full(g_steal_pointer(&group->top_level), clear_top_level);
    g_clear_pointer(&group->expansion, pail_expansion_free);
}

static const PailResidentClass group_class = {sizeof(PailRayGroup), clear_group};

/* The bound's area in pixels. Off the screen, a fair share of what it would be if the camera turned to it. */
float pail_ray_scene_detail(const PailRayScene *scene, const PailPrimitive *primitive)
{
    PailBound bound = pail_bvh_clamp_bound(pail_primitive_bound(NULL, primitive)), seen = PAIL_BOUND_EMPTY;
    for (int corner = 0; corner < 8; corner++) {
        PailProjectedPoint point =
            pail_dicer_project(scene->tessellator.view->smooth, pail_bound_corner(bound, corner));
        seen = pail_bound_add(seen, pail_vec3(point.x, point.y, point.scale));
    }
    return pail_max(pail_bound_half_area(bound) / 3 * seen.min.z * seen.min.z,
                    (seen.max.x - seen.min.x) * (seen.max.y - seen.min.y));
}

static bool build_group(PailRayBuilder *builder, PailRayGroup *group, const PailPrimitive *procedural)
{
    const PailRayScene *scene = builder->scene;
    group->expansion =
        pail_procedural_expand(scene->frame, procedural, pail_ray_scene_detail(scene, procedural));
    group->primitives = group->expansion->primitives;
    group->primitive_count = group->expansion->primitive_count;
    group->top_level = top_level_new(builder, group);
    if (pail_ray_scene_is_cancelled(scene)) {
        clear_group(scene->tessellator.cache, &group->resident);
        return false;
    }
    group->instances = g_malloc0_n(group->primitive_count, sizeof *group->instances);
    pail_resident_add_bytes(scene->tessellator.cache, &group->resident,
                            group->expansion->bytes +
                                (group->top_level->bvh ? group->top_level->bvh->bytes : 0) +
                                sizeof(PailRayInstance) * group->primitive_count);
    return true;
}

PailRayGroup *pail_ray_instance_expand(PailRayBuilder *builder, PailRayGroup *owner,
                                       PailRayInstance *instance)
{
    PailResident *resident = pail_resident_slot_use(&builder->reader, &instance->expansion, &group_class,
                                                    owner->expansion ? &owner->resident : NULL);
    PailRayGroup *group = (PailRayGroup *)resident;
    PailOnceScope scope;
    if (G_LIKELY(pail_once_is_built(&resident->once)) || !pail_once_begin(&resident->once, &scope))
        return group;
    gint64 start = g_get_monotonic_time();
    bool built =
        !pail_ray_scene_is_cancelled(builder->scene) && build_group(builder, group, instance->primitive);
    builder->counts->build_seconds += seconds_since(start);
    pail_once_end(&scope, built);
    return built ? group : NULL;
}

PailRayGroup *pail_ray_group_new(PailRayBuilder *builder, const PailPrimitive *const *primitives, int count)
{
    PailRayGroup *group = g_new0(PailRayGroup, 1);
    group->primitives = primitives;
    group->primitive_count = count;
    group->top_level = top_level_new(builder, group);
    group->instances = g_malloc0_n(count, sizeof *group->instances);
    return group;
}

void pail_ray_group_free(PailRayScene *scene, PailRayGroup *group)
{
    clear_group(scene->tessellator.cache, &group->resident);
    g_free(group);
}

/* ---- Scenes */

PailRayScene *pail_ray_scene_new(PailRayCache *cache, const PailFrame *frame, const atomic_bool *cancelled)
{
    PailRayScene *scene = g_new0(PailRayScene, 1);
    scene->frame = frame;
    scene->cancelled = cancelled;
    scene->cut_outs = pail_once_table_new(g_free);
    scene->tessellator = (PailTessellator){.cache = cache, .camera = &frame->camera};
    scene->group = (PailRayGroup){.primitives = frame->primitives, .primitive_count = frame->primitive_count};
    return scene;
}

void pail_ray_scene_free(PailRayScene *scene)
{
    PailRayCache *cache = scene->tessellator.cache;
    /* What was evicted may point into the scene's groups. */
    pail_ray_cache_sweep(cache, KEPT_GENERATIONS);
    clear_group(cache, &scene->group.resident);
    g_clear_pointer(&scene->tessellator.view, pail_ray_view_unref);
    pail_once_table_free(scene->cut_outs);
    g_free(scene);
}

static void unbind_displaced(PailRayCache *cache, PailRayGroup *group)
{
    for (int i = 0; group->instances && i < group->primitive_count; i++) {
        PailRayInstance *instance = group->instances[i];
        if (instance && instance->traits.displaced) {
            instance_free(cache, instance);
            group->instances[i] = NULL;
        } else if (instance && instance->expansion.resident) {
            unbind_displaced(cache, (PailRayGroup *)instance->expansion.resident);
        }
    }
}

void pail_ray_scene_relight(PailRayScene *scene)
{
    unbind_displaced(scene->tessellator.cache, &scene->group);
}

static PailMatrix align_with_world(const PailCamera *camera)
{
    const PailMatrix *to_world = &camera->camera_to_world;
    PailVec3 x = pail_vec3_normalize(pail_vec3(to_world->m[0][0], to_world->m[1][0], to_world->m[2][0]));
    PailVec3 y = pail_vec3(to_world->m[0][1], to_world->m[1][1], to_world->m[2][1]);
    PailVec3 z = pail_vec3_normalize(pail_vec3_cross(x, y));
    y = pail_vec3_cross(z, x);
    if (!(fabsf(pail_vec3_length(y) - 1) < 1e-3f))
        return PAIL_MATRIX_IDENTITY;
    return (PailMatrix){{{x.x, y.x, z.x, 0}, {x.y, y.y, z.y, 0}, {x.z, y.z, z.z, 0}, {0, 0, 0, 1}}};
}

static bool prepare(PailRayBuilder *builder)
{
    PailRayScene *scene = builder->scene;
    PailRayCache *cache = scene->tessellator.cache;
    PailRayGroup *group = &scene->group;
    scene->to_aligned = align_with_world(&scene->frame->camera);
    group->top_level = pail_ray_cache_find_top_level(cache, scene->frame->geometry_version);
    if (!group->top_level) {
        gint64 start = g_get_monotonic_time();
        group->top_level = top_level_new(builder, group);
        builder->counts->build_seconds += seconds_since(start);
        /* Cancelling cuts the trial of a displacement short. */
        if (pail_ray_scene_is_cancelled(scene)) {
            clear_group(cache, &group->resident);
            return false;
        }
        pail_ray_cache_keep_top_level(cache, scene->frame->geometry_version, group->top_level,
                                      clear_top_level);
    }
    group->instances = g_malloc0_n(group->primitive_count, sizeof *group->instances);
    scene->tessellator.view = pail_ray_view_new(cache, &scene->frame->camera);
    scene->counts_tests = pail_ray_cache_counts_tests(cache);
    return true;
}

bool pail_ray_scene_prepare(PailRayBuilder *builder)
{
    PailRayScene *scene = builder->scene;
    PailOnceScope scope;
    if (G_LIKELY(pail_once_is_built(&scene->prepared)) || !pail_once_begin(&scene->prepared, &scope))
        return true;
    bool prepared = !pail_ray_scene_is_cancelled(scene) && prepare(builder);
    pail_once_end(&scope, prepared);
    return prepared;
}
