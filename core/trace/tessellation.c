/* See tessellation.h. */
#include "trace/tessellation.h"

#include "geometry/class.h"
#include "geometry/dicer.h"
#include "geometry/primvars.h"
#include "trace/affine.h"
#include "trace/motion.h"

/* Rays see triangles whose areas are at most this many times the shading rate. */
#define SMOOTH_RATE_SCALE 2.0f
#define DISPLACED_RATE_SCALE 4.0f

/* One rate serves a shape if its nearest part needs no more than this many times that of its farthest, and if
 * it then spans no more than this many images. */
#define MOST_RATE_RATIO 4.0f
#define MOST_IMAGES 8.0f

/* Sizes in mesh space: the least for any shape, that of a flat one, and the most for a disk. */
#define LEAST_SIZE 4.0f
#define FLAT_SIZE 1024.0f
#define LARGEST_DISK 8192.0f

/* The dicer leaves a quadrilateral whole up to this twist, in mesh space. */
#define WHOLE_TWIST 0.14f

/* A twist up to this part of a shape's size comes of the digits in a file, and is treated as rounding. */
#define ROUNDING_TWIST 2e-5f

/* Of the sum of the magnitudes that go into a coordinate: a few units in the last place. */
#define ROUNDING 0x1p-21f

/* A shape with fewer control points is measured sooner than it is looked up. */
enum { FEW_POINTS = 16 };

PailDicer *pail_ray_dicer_new(const PailRayCache *cache, const PailCamera *camera, PailRayDicing dicing)
{
    const PailRayCacheSettings *settings = pail_ray_cache_settings(cache);
    return pail_dicer_new(&(PailDicerSettings){
        .camera = camera,
        .rate_scale = dicing == PAIL_DICE_DISPLACED ? DISPLACED_RATE_SCALE : SMOOTH_RATE_SCALE,
        .for_rays = true,
        .displaces = dicing == PAIL_DICE_DISPLACED,
        .uniform = dicing == PAIL_DICE_UNIFORM,
        .plugin_folders = settings->plugin_folders,
        .diagnostics = settings->diagnostics,
        .shapes = settings->shapes,
    });
}

PailRayView *pail_ray_view_new(const PailRayCache *cache, const PailCamera *camera)
{
    PailRayView *view = g_atomic_rc_box_new(PailRayView);
    view->camera = (PailCamera){.width = camera->width,
                                .height = camera->height,
                                .perspective = camera->perspective,
                                .near_clip = camera->near_clip,
                                .camera_to_raster = camera->camera_to_raster};
    uint64_t size = pail_hash_child(pail_hash_child(camera->perspective, camera->width), camera->height);
    view->hash = pail_hash_matrix(pail_hash_floats(size, &camera->near_clip, 1), &camera->camera_to_raster);
    view->smooth = pail_ray_dicer_new(cache, &view->camera, PAIL_DICE_SMOOTH);
    view->displaced = pail_ray_dicer_new(cache, &view->camera, PAIL_DICE_DISPLACED);
    return view;
}

static void clear_view(void *data)
{
    const PailRayView *view = data;
    pail_dicer_free(view->smooth);
    pail_dicer_free(view->displaced);
}

void pail_ray_view_unref(PailRayView *view)
{
    g_atomic_rc_box_release_full(view, clear_view);
}

/* ---- Measuring shapes */

static PailVec3 absolute(PailVec3 a)
{
    return pail_vec3(fabsf(a.x), fabsf(a.y), fabsf(a.z));
}

static float quadrilateral_twist(const PailPose *pose, const int vertices[4])
{
    PailVec3 points[4];
    for (int i = 0; i < 4; i++)
        points[i] = pail_pose_point(pose, vertices[i]);
    PailDouble3 first = pail_double3(pail_vec3_sub(points[2], points[0]));
    PailDouble3 normal = pail_double3_cross(first, pail_double3(pail_vec3_sub(points[3], points[1])));
    double height = pail_double3_dot(normal, pail_double3(pail_vec3_sub(points[1], points[0])));
    return height != 0 ? (float)(fabs(height) / sqrt(pail_double3_dot(normal, normal)) / 2) : 0;
}

static float polygons_twist(const PailPose *pose)
{
    const PailPolygons *polygons = &pose->shape->polygons;
    const int *vertices = polygons->indices;
    float twist = 0;
    for (int loop = 0; loop < polygons->loop_count; vertices += polygons->vertex_counts[loop++])
        if (polygons->vertex_counts[loop] == 4)
            twist = pail_max(quadrilateral_twist(pose, vertices), twist);
    return twist;
}

static PailShapeMeasure measure_shape(const PailShape *shape)
{
    PailPose pose = {.shape = shape, .next_shape = shape};
    pose.object_to_camera = PAIL_MATRIX_IDENTITY;
    PailPrimitive primitive = {
        .attributes = &(PailAttributes){.shading_rate = 1}, .poses = &pose, .pose_count = 1};
    PailShapeMeasure measure = {pail_primitive_bound(NULL, &primitive), INFINITY};
    if (shape->kind == PAIL_SHAPE_POLYGONS)
        measure.twist = polygons_twist(&pose);
    else if (shape->kind == PAIL_SHAPE_PATCHES && !shape->patches.cubic && shape->position->count == 4 &&
             shape->patches.counts[0] == 2 && shape->position->type != PAIL_TYPE_HPOINT)
        measure.twist = quadrilateral_twist(&pose, (const int[]){0, 1, 3, 2});
    return measure;
}

static void add_measure(PailRayCache *cache, const PailShape *shape, PailShapeMeasure *sum)
{
    bool quick = shape->position ? shape->position->count < FEW_POINTS : shape->kind != PAIL_SHAPE_BLOBBY;
    PailShapeMeasure measure =
        quick ? measure_shape(shape) : pail_ray_cache_measure(cache, shape, measure_shape);
    *sum =
        (PailShapeMeasure){pail_bound_union(sum->bound, measure.bound), pail_max(sum->twist, measure.twist)};
}

static PailShapeMeasure measure_primitive(PailRayCache *cache, const PailPrimitive *primitive)
{
    PailShapeMeasure measure = {PAIL_BOUND_EMPTY, 0};
    const PailShape *last = NULL;
    for (const PailPose *pose = primitive->poses; pose < primitive->poses + primitive->pose_count; pose++) {
        if (pose->shape != last)
            add_measure(cache, last = pose->shape, &measure);
        if (pose->blend > 0 && pose->next_shape != last)
            add_measure(cache, last = pose->next_shape, &measure);
    }
    return measure;
}

static bool is_flat(const PailShapeMeasure *measure)
{
    return measure->twist <= ROUNDING_TWIST * pail_vec3_max_component(pail_bound_size(measure->bound));
}

PailVec3 pail_primitive_rounding(PailRayCache *cache, const PailPrimitive *primitive,
                                 const PailMatrix *from_object)
{
    PailShapeMeasure measure = measure_primitive(cache, primitive);
    if (pail_bound_is_empty(measure.bound))
        return pail_vec3(0, 0, 0);
    if (!pail_matrix_is_affine(from_object)) {
        measure.bound = pail_bound_transform(measure.bound, from_object);
        PailVec3 reach = pail_vec3_max(absolute(measure.bound.min), absolute(measure.bound.max));
        return pail_vec3_scale(reach, 2 * ROUNDING);
    }
    PailVec3 reach = pail_vec3_max(absolute(measure.bound.min), absolute(measure.bound.max));
    PailVec3 error = pail_vec3_scale(absolute(pail_vec3_load(from_object->m[3])), ROUNDING);
    float twist = is_flat(&measure) ? measure.twist : 0;
    for (int axis = 0; axis < 3; axis++)
        error = pail_vec3_add(error, pail_vec3_scale(absolute(pail_vec3_load(from_object->m[axis])),
                                                     ROUNDING * pail_vec3_axis(reach, axis) + twist));
    return error;
}

/* ---- Choosing a rate */

/* What a primitive's matrices do to lengths. */
typedef struct {
    PailVec3 axes; /* how much each axis of object space grows at most, with room for shear */
    bool is_similarity;
} Stretch;

/* False if a matrix is projective, or so nearly flat that its inverse is of no use. */
static bool find_stretch(const PailPrimitive *primitive, Stretch *stretch)
{
    *stretch = (Stretch){.is_similarity = true};
    for (const PailPose *pose = primitive->poses; pose < primitive->poses + primitive->pose_count; pose++) {
        PailVec3 rows[3];
        float lengths[3], shear = 0;
        for (int i = 0; i < 3; i++) {
            lengths[i] = pail_vec3_length(pail_vec3_load(pose->object_to_camera.m[i]));
            rows[i] = pail_vec3_scale(pail_vec3_load(pose->object_to_camera.m[i]), 1 / lengths[i]);
        }
        if (!pail_matrix_is_affine(&pose->object_to_camera) ||
            !(fabsf(pail_vec3_dot(rows[0], pail_vec3_cross(rows[1], rows[2]))) > 1e-2f))
            return false;
        for (int i = 0; i < 3; i++)
            shear += fabsf(pail_vec3_dot(rows[i], rows[(i + 1) % 3]));
        PailVec3 axes = pail_vec3_load(lengths);
        stretch->axes = pail_vec3_max(stretch->axes, pail_vec3_scale(axes, sqrtf(1 + shear)));
        stretch->is_similarity &=
            shear < 1e-2f &&
            pail_vec3_max_component(axes) < -1.01f * pail_vec3_max_component(pail_vec3_scale(axes, -1));
    }
    return true;
}

static float distance_from_zero(float low, float high)
{
    return pail_max(pail_max(low, -high), 0);
}

/* The least and the most that pail_dicer_project() gives as the scale anywhere in a bound. */
static void find_scales(const PailDicer *dicer, PailBound bound, float *least, float *most)
{
    PailBound raster = PAIL_BOUND_EMPTY;
    *least = INFINITY;
    for (int i = 0; i < 8; i++) {
        PailVec3 corner = pail_bound_corner(bound, i);
        *least = pail_min(pail_dicer_project(dicer, corner).scale, *least);
        raster = pail_bound_add(raster, pail_vec3(pail_dicer_row(dicer->to_raster[0], corner),
                                                  pail_dicer_row(dicer->to_raster[1], corner),
                                                  pail_dicer_row(dicer->to_raster[2], corner)));
    }
    float aside = pail_max(distance_from_zero(raster.min.x, raster.max.x) * dicer->inverse_reach[0],
                           distance_from_zero(raster.min.y, raster.max.y) * dicer->inverse_reach[1]);
    float ahead = pail_max(pail_max(raster.min.z, raster.max.z * -PAIL_BEHIND_FACTOR), dicer->nearest);
    *most = dicer->focal_length / pail_max(aside, ahead);
}

static float power_of_two_above(float x)
{
    return exp2f(ceilf(log2f(x)));
}

static float power_of_two_below(float x)
{
    return exp2f(floorf(log2f(x)));
}

/* Particles face down the dicer's z axis. This turns to it the nearest of 26 directions to the
 * one in which the camera sees them. */
static PailMatrix turn_to_view(const PailCamera *camera, const PailPose *pose, PailBound bound)
{
    const PailMatrix *to_camera = &pose->object_to_camera;
    PailVec3 view =
        camera->perspective ? pail_matrix_point(to_camera, pail_bound_centre(bound)) : pail_vec3(0, 0, 1);
    float along[3];
    for (int axis = 0; axis < 3; axis++)
        along[axis] = pail_vec3_dot(pail_vec3_load(to_camera->m[axis]), view);
    float most = pail_vec3_max_component(absolute(pail_vec3_load(along)));
    for (int axis = 0; axis < 3; axis++)
        along[axis] = fabsf(along[axis]) < 0.414f * most ? 0 : copysignf(1, along[axis]);
    PailVec3 z = pail_vec3_normalize(pail_vec3_load(along));
    PailVec3 x = pail_vec3_normalize(
        pail_vec3_cross(along[0] || along[2] ? pail_vec3(0, 1, 0) : pail_vec3(0, 0, 1), z));
    PailVec3 y = pail_vec3_cross(z, x);
    return (PailMatrix){{{x.x, y.x, z.x, 0}, {x.y, y.y, z.y, 0}, {x.z, y.z, z.z, 0}, {0, 0, 0, 1}}};
}

/* Units of mesh space for a unit along each axis of the proxy's, or false if no one rate will do. */
static bool choose_rates(const PailTessellator *tessellator, const PailPrimitive *primitive,
                         const PailShapeMeasure *measure, PailTessellation *tessellation, PailVec3 *rates)
{
    const PailShape *shape = primitive->poses[0].shape;
    Stretch stretch;
    bool has_widths = shape->kind == PAIL_SHAPE_POINTS || shape->kind == PAIL_SHAPE_CURVES;
    if (!find_stretch(primitive, &stretch) || (has_widths && !stretch.is_similarity))
        return false;
    PailVec3 size = pail_bound_size(measure->bound);
    float flat_rate = power_of_two_below(FLAT_SIZE / pail_vec3_max_component(size));
    *rates = pail_vec3(flat_rate, flat_rate, flat_rate);
    if ((tessellation->as_is = is_flat(measure)))
        return true;

    PailBound seen = PAIL_BOUND_EMPTY;
    for (const PailPose *pose = primitive->poses; pose < primitive->poses + primitive->pose_count; pose++)
        seen = pail_bound_union(seen, pail_bound_transform(measure->bound, &pose->object_to_camera));
    float least, most, longest = pail_vec3_max_component(stretch.axes);
    find_scales(tessellator->view->smooth, seen, &least, &most);
    float extent = pail_vec3_max_component(
        pail_vec3(size.x * stretch.axes.x, size.y * stretch.axes.y, size.z * stretch.axes.z));
    float scale = most / sqrtf(primitive->attributes->shading_rate);
    float whole_rate = power_of_two_below(WHOLE_TWIST / measure->twist);
    if (shape->kind == PAIL_SHAPE_POLYGONS && scale * longest <= whole_rate) {
        *rates = pail_vec3_min(*rates, pail_vec3(whole_rate, whole_rate, whole_rate));
        return tessellation->as_is = true;
    }
    float images = most * extent / (float)(tessellator->camera->width + tessellator->camera->height);
    if (shape->kind == PAIL_SHAPE_DISK)
        scale = pail_min(scale, LARGEST_DISK / extent);
    else if (!(most <= MOST_RATE_RATIO * least && images <= MOST_IMAGES))
        return false;

    /* The ratios of the axes do not depend on the view, so all of them change their rates together. */
    float rate =
        power_of_two_above(pail_max(scale, LEAST_SIZE / extent) * longest * tessellation->shape_scale);
    *rates = pail_vec3(rate / power_of_two_below(1.001f * longest / stretch.axes.x),
                       rate / power_of_two_below(1.001f * longest / stretch.axes.y),
                       rate / power_of_two_below(1.001f * longest / stretch.axes.z));
    return true;
}

/* A quadric without primvars is known by its numbers, and such a sphere by those of one of radius 1. */
static bool is_plain_quadric(const PailPrimitive *primitive)
{
    const PailShape *shape = primitive->poses[0].shape;
    return shape->kind <= PAIL_SHAPE_TORUS && shape->primvars.count == 0 && !primitive->deforms &&
           primitive->poses[0].blend == 0;
}

static PailShape scaled_quadric(const PailShape *shape, float scale)
{
    PailShape scaled = {.kind = shape->kind};
    memcpy(scaled.quadric, shape->quadric, sizeof scaled.quadric);
    for (int i = 0; i < 3 && shape->kind == PAIL_SHAPE_SPHERE; i++)
        scaled.quadric[i] /= scale;
    return scaled;
}

static bool choose_mesh_space(const PailTessellator *tessellator, const PailPrimitive *primitive,
                              PailTessellation *tessellation)
{
    const PailShape *shape = primitive->poses[0].shape;
    PailShapeMeasure measure = measure_primitive(tessellator->cache, primitive);
    if (is_plain_quadric(primitive) && shape->kind == PAIL_SHAPE_SPHERE && shape->quadric[0] > 0)
        tessellation->shape_scale = shape->quadric[0];
    PailVec3 rates;
    if (pail_bound_is_empty(measure.bound) ||
        !choose_rates(tessellator, primitive, &measure, tessellation, &rates) ||
        !(pail_vec3_max_component(rates) < 1e30f &&
          pail_vec3_max_component(pail_vec3_scale(rates, -1)) < -1e-30f))
        return false;

    /* A shape that lies far from its own origin is brought up to it, where floats are denser. */
    PailVec3 nearest = pail_vec3_max(measure.bound.min, pail_vec3_min(measure.bound.max, pail_vec3(0, 0, 0)));
    PailMatrix shift = pail_matrix_translation(pail_vec3_scale(nearest, shape->position ? -1 : 0));
    PailMatrix scaling = pail_matrix_scaling(rates);
    tessellation->proxy_to_mesh = pail_matrix_multiply(&shift, &scaling);
    if (shape->kind == PAIL_SHAPE_SPHERE && !primitive->deforms && primitive->poses[0].blend == 0 &&
        rates.x == rates.y && rates.y == rates.z)
        tessellation->sphere_radius = fabsf(shape->quadric[0]) / tessellation->shape_scale * rates.x;
    if (shape->kind == PAIL_SHAPE_POINTS) {
        PailMatrix turn = turn_to_view(tessellator->camera, primitive->poses, measure.bound);
        tessellation->proxy_to_mesh = pail_matrix_multiply(&tessellation->proxy_to_mesh, &turn);
    }
    return true;
}

/* ---- Proxies and their keys */

/* The poses that the mesh itself holds. An instance's matrix does the rest. */
static int proxy_pose_count(const PailPrimitive *primitive, const PailTessellation *tessellation)
{
    bool bakes = tessellation->dicing != PAIL_DICE_UNIFORM && pail_motion_transforms(primitive);
    return primitive->deforms || bakes ? primitive->pose_count : 1;
}

static PailMatrix proxy_matrix(const PailTessellator *tessellator, const PailPrimitive *primitive,
                               const PailTessellation *tessellation, int pose)
{
    return tessellation->dicing == PAIL_DICE_UNIFORM
               ? tessellation->proxy_to_mesh
               : pail_motion_pose_matrix(tessellator->camera, primitive, pose);
}

/* A mirroring matrix of the instance turns normals over by itself. */
static bool proxy_flips_normals(const PailPrimitive *primitive, const PailTessellation *tessellation)
{
    return primitive->flip_normals != (tessellation->dicing == PAIL_DICE_UNIFORM &&
                                       pail_matrix_determinant(&primitive->poses[0].object_to_camera) < 0);
}

static PailMeshKey find_key(const PailTessellator *tessellator, const PailPrimitive *primitive,
                            const PailRayTraits *traits, const PailTessellation *tessellation)
{
    const PailShape *shape = primitive->poses[0].shape;
    bool plain = is_plain_quadric(primitive);
    uint64_t hash = pail_hash_child(tessellation->dicing, proxy_flips_normals(primitive, tessellation));
    hash = pail_hash_floats(hash, primitive->attributes->texture_corners, 8);
    if (plain) {
        PailShape quadric = scaled_quadric(shape, tessellation->shape_scale);
        hash = pail_hash_floats(pail_hash_child(hash, shape->kind), quadric.quadric,
                                G_N_ELEMENTS(quadric.quadric));
    }
    for (int i = 0, count = proxy_pose_count(primitive, tessellation); i < count; i++) {
        const PailPose *pose = &primitive->poses[i];
        PailMatrix matrix = proxy_matrix(tessellator, primitive, tessellation, i);
        hash = pail_hash_floats(pail_hash_matrix(hash, &matrix), (const float[]){pose->time, pose->blend}, 2);
        if (!plain)
            hash = pail_hash_child(pail_hash_child(hash, pose->shape->id),
                                   pose->blend > 0 ? pose->next_shape->id : 0);
    }
    if (tessellation->dicing != PAIL_DICE_UNIFORM)
        hash = pail_hash_floats(pail_hash_child(hash, tessellator->view->hash),
                                &primitive->attributes->shading_rate, 1);
    if (traits->displaced)
        hash = pail_hash_child(pail_hash_child(hash, traits->displacement_key), primitive->key);
    return (PailMeshKey){plain ? 0 : shape->id, hash};
}

PailTessellation pail_tessellation_choose(const PailTessellator *tessellator, const PailPrimitive *primitive,
                                          const PailRayTraits *traits)
{
    PailTessellation tessellation = {.dicing = PAIL_DICE_UNIFORM, .shape_scale = 1};
    /* Points that deform and move go in straight lines only if both are in their steps. */
    if (traits->displaced || (primitive->deforms && pail_motion_transforms(primitive)) ||
        !choose_mesh_space(tessellator, primitive, &tessellation))
        tessellation = (PailTessellation){
            .dicing = traits->displaced ? PAIL_DICE_DISPLACED : PAIL_DICE_SMOOTH, .shape_scale = 1};
    tessellation.key = find_key(tessellator, primitive, traits, &tessellation);
    return tessellation;
}

PailRayProxy *pail_ray_proxy_new(const PailTessellator *tessellator, const PailPrimitive *primitive,
                                 const PailTessellation *tessellation)
{
    const PailAttributes *attributes = primitive->attributes;
    int pose_count = proxy_pose_count(primitive, tessellation);
    PailRayProxy *proxy = g_malloc0(sizeof *proxy + sizeof(PailPose) * pose_count);
    proxy->attributes.shading_rate = tessellation->dicing == PAIL_DICE_UNIFORM ? 1 : attributes->shading_rate;
    memcpy(proxy->attributes.texture_corners, attributes->texture_corners,
           sizeof attributes->texture_corners);
    if (tessellation->dicing == PAIL_DICE_DISPLACED) {
        /* The shader's random numbers come from the primitive's identity. */
        proxy->primitive = *primitive;
        proxy->primitive.solid = NULL;
        proxy->displacement.shader =
            (attributes->displacement ? attributes->displacement : attributes->surface)->shader;
        proxy->attributes.displacement = &proxy->displacement;
    }
    if (is_plain_quadric(primitive))
        proxy->quadric = scaled_quadric(primitive->poses[0].shape, tessellation->shape_scale);
    for (int i = 0; i < pose_count; i++) {
        proxy->poses[i] = primitive->poses[i];
        proxy->poses[i].object_to_camera = proxy_matrix(tessellator, primitive, tessellation, i);
        if (is_plain_quadric(primitive))
            proxy->poses[i].shape = proxy->poses[i].next_shape = &proxy->quadric;
    }
    proxy->primitive.attributes = &proxy->attributes;
    proxy->primitive.poses = proxy->poses;
    proxy->primitive.pose_count = pose_count;
    proxy->primitive.deforms = primitive->deforms;
    proxy->primitive.flip_normals = proxy_flips_normals(primitive, tessellation);
    proxy->primitive.where = primitive->where;
    return proxy;
}

PailMatrix pail_tessellation_place(const PailTessellation *tessellation, const PailMatrix *object_to_camera)
{
    if (tessellation->dicing != PAIL_DICE_UNIFORM)
        return PAIL_MATRIX_IDENTITY;
    double scale = tessellation->shape_scale;
    PailAffine to_mesh = pail_affine(&tessellation->proxy_to_mesh), to_camera = pail_affine(object_to_camera);
    PailAffine to_proxy = pail_affine_invert(&to_mesh),
               growth = {{{scale, 0, 0}, {0, scale, 0}, {0, 0, scale}}};
    PailAffine to_object = pail_affine_multiply(&to_proxy, &growth);
    PailAffine placed = pail_affine_multiply(&to_object, &to_camera);
    return pail_affine_round(&placed);
}
