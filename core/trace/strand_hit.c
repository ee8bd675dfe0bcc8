/* See strand_hit.h. */
#include "trace/strand_hit.h"

/* A chord at a place along it, in the rays' space. */
typedef struct {
    PailVec3 centre, way;
    float radius;
} Section;

/* A strand's matrix scales all axes alike. */
static Section section_of(const PailSurfacePoint *point, const PailMatrix *to_camera, float time)
{
    PailFloat4 from = pail_strands_vertex(point->mesh->strands, point->triangle, time);
    PailFloat4 way = pail_strands_vertex(point->mesh->strands, point->triangle + 1, time) - from;
    PailFloat4 centre = from + way * point->v;
    return (Section){pail_box_vector(pail_box_transform_point(centre, to_camera)),
                     pail_matrix_vector(to_camera, pail_box_vector(way)),
                     centre[PAIL_CURVE_RADIUS] * pail_vec3_length(pail_vec3_load(to_camera->m[0]))};
}

static Section open_section_of(const PailSurfacePoint *point)
{
    return section_of(point, &point->instance->mesh_to_camera, 0);
}

static Section moved_section_of(const PailSurfacePoint *point, float time)
{
    PailMatrix to_camera = pail_ray_instance_matrix(point->instance, time);
    return section_of(point, &to_camera, time);
}

static const PailChordSpan *span_of(const PailSurfacePoint *point)
{
    return &point->mesh->strands->spans[point->triangle];
}

static const PailCurve *curve_of(const PailSurfacePoint *point)
{
    const PailCurveSet *set = &point->mesh->strands->set;
    return &set->curves[set->owners[span_of(point)->segment]];
}

static PailCurveSegment segment_of(const PailSurfacePoint *point)
{
    return pail_curve_set_segment(&point->mesh->strands->set, span_of(point)->segment, 0);
}

static PailVec3 find_tangent(const PailSurfacePoint *point)
{
    PailCurveSegment segment = segment_of(point);
    PailFloat4 tangent = pail_curve_segment_tangent(&segment, pail_chord_parameter(span_of(point), point->v));
    return pail_matrix_vector(&point->instance->mesh_to_camera, pail_box_vector(tangent));
}

/* Of unit length, toward the edge where u is 1. */
static PailVec3 side_of(const PailSurfacePoint *point, PailVec3 way, PailVec3 facing)
{
    return pail_vec3_normalize(point->instance->primitive->flip_normals ? pail_vec3_cross(facing, way)
                                                                        : pail_vec3_cross(way, facing));
}

PailHitGeometry pail_strand_hit_geometry(const PailRayBatch *batch, int ray, const PailRayHit *hit)
{
    PailSurfacePoint point = {hit->instance, hit->mesh, .triangle = hit->triangle, .v = hit->u};
    Section open = open_section_of(&point);
    Section now = hit->instance->moves ? moved_section_of(&point, batch->time[ray]) : open;
    PailVec3 direction = pail_vec3_get(batch->direction, batch->stride, ray);
    PailVec3 passing =
        pail_vec3_add(pail_vec3_sub(pail_vec3_get(batch->origin, batch->stride, ray), now.centre),
                      pail_vec3_scale(direction, hit->distance));
    PailVec3 side = side_of(&point, now.way, pail_vec3_scale(direction, -1));
    float across = pail_clamp(pail_vec3_dot(passing, side) / now.radius, -1, 1);
    point.u = (across + 1) / 2;
    point.tangent = find_tangent(&point);
    PailVec3 axis =
        pail_vec3_normalize(hit->instance->moves || hit->mesh->displaced ? now.way : point.tangent);
    point.facing = pail_vec3_normalize(pail_vec3_cross(axis, pail_vec3_cross(axis, direction)));
    /* At a joint the ray may pass beyond the chord's end. */
    PailVec3 offset = hit->u < 1 ? pail_vec3_scale(side, across * now.radius) : passing;
    return (PailHitGeometry){.point = point,
                             .position = pail_vec3_add(open.centre, offset),
                             .normal = point.facing,
                             .motion = pail_vec3_sub(now.centre, open.centre),
                             .moved_normal = point.facing};
}

/* ---- Variables */

static float component_of(const PailSurfacePoint *point, const PailValue *primvar, int component)
{
    return pail_strands_primvar(point->mesh->strands, point->triangle, point->v, primvar, component);
}

static PailVec3 triple_of(const PailSurfacePoint *point, const PailValue *primvar, int first)
{
    return pail_vec3(component_of(point, primvar, first), component_of(point, primvar, first + 1),
                     component_of(point, primvar, first + 2));
}

static PailVec3 find_triple(const PailSurfacePoint *point, PailGridVariable which)
{
    const PailRayInstance *instance = point->instance;
    const PailPrimitive *primitive = instance->primitive;
    if (which == PAIL_GRID_N || which == PAIL_GRID_NG)
        return point->facing;
    if (which == PAIL_GRID_DPDU)
        return pail_vec3_scale(side_of(point, point->tangent, point->facing),
                               2 * open_section_of(point).radius);
    if (which == PAIL_GRID_DPDV)
        return pail_vec3_scale(point->tangent, (float)curve_of(point)->segment_count);
    if (which == PAIL_GRID_DPDTIME)
        return pail_vec3_sub(moved_section_of(point, 1).centre, open_section_of(point).centre);
    bool is_colour = which == PAIL_GRID_CS;
    const PailValue *primvar =
        is_colour && !instance->has_colours
            ? NULL
            : pail_shape_primvar(primitive->poses[0].shape, is_colour ? "Cs" : "Os", 3);
    return primvar
               ? triple_of(point, primvar, 0)
               : pail_vec3_load(is_colour ? primitive->attributes->color : primitive->attributes->opacity);
}

static float find_number(const PailSurfacePoint *point, PailGridVariable which)
{
    if (which == PAIL_GRID_S || which == PAIL_GRID_T) {
        const PailShape *shape = point->instance->primitive->poses[0].shape;
        const PailValue *own = pail_shape_primvar(shape, which == PAIL_GRID_S ? "s" : "t", 1);
        const PailValue *primvar = own ? own : pail_shape_primvar(shape, "st", 2);
        if (primvar)
            return component_of(point, primvar, !own && which == PAIL_GRID_T);
    }
    if (which == PAIL_GRID_U || which == PAIL_GRID_S)
        return point->u;
    const PailCurve *curve = curve_of(point);
    const PailChordSpan *span = span_of(point);
    return ((float)(span->segment - curve->first_segment) + pail_chord_parameter(span, point->v)) /
           (float)curve->segment_count;
}

void pail_strand_point_variable(const PailSurfacePoint *point, PailGridVariable which, float *values,
                                int stride)
{
    if (pail_grid_variable_width(which) == 3)
        pail_vec3_set(values, stride, 0, find_triple(point, which));
    else
        *values = find_number(point, which);
}

void pail_strand_point_primvar(const PailSurfacePoint *point, const PailValue *primvar, float *values,
                               int stride)
{
    const PailMatrix *to_camera = &point->instance->primitive->poses[0].object_to_camera;
    PailType type = primvar->type;
    int width = pail_value_width(primvar);
    if (type != PAIL_TYPE_POINT && type != PAIL_TYPE_VECTOR && type != PAIL_TYPE_NORMAL) {
        for (int i = 0; i < width; i++)
            values[i * stride] = component_of(point, primvar, i);
        return;
    }
    PailMatrix matrix = type == PAIL_TYPE_NORMAL ? pail_matrix_for_normals(to_camera) : *to_camera;
    for (int i = 0; i < width; i += 3) {
        PailVec3 value = triple_of(point, primvar, i);
        pail_vec3_set(values + i * stride, stride, 0,
                      type == PAIL_TYPE_POINT ? pail_matrix_point(&matrix, value)
                                              : pail_matrix_vector(&matrix, value));
    }
}

PailVec3 pail_strand_point_displacement(const PailSurfacePoint *point)
{
    if (!point->mesh->displaced)
        return pail_vec3(0, 0, 0);
    PailCurveSegment segment = segment_of(point);
    PailFloat4 rest = pail_curve_segment_point(&segment, pail_chord_parameter(span_of(point), point->v));
    return pail_vec3_sub(open_section_of(point).centre,
                         pail_matrix_point(&point->instance->mesh_to_camera, pail_box_vector(rest)));
}

PailSurfacePoint pail_strand_point_move(const PailSurfacePoint *point, PailVec3 offset)
{
    PailVec3 across = find_triple(point, PAIL_GRID_DPDU), along = find_triple(point, PAIL_GRID_DPDV);
    float chords = (float)curve_of(point)->segment_count * (float)span_of(point)->count;
    float width = pail_vec3_dot(across, across), length = pail_vec3_dot(along, along);
    PailSurfacePoint moved = *point;
    moved.u += width > 0 ? pail_vec3_dot(offset, across) / width : 0;
    moved.v += length > 0 ? pail_vec3_dot(offset, along) / length * chords : 0;
    moved.tangent = find_tangent(&moved);
    return moved;
}
