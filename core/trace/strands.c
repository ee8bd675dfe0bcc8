/* See strands.h. */
#include "trace/strands.h"

#include "base/hash.h"
#include "base/pages.h"
#include "geometry/curve_grid.h"
#include "geometry/dicer.h"
#include "trace/bvh.h"
#include "trace/motion.h"

/* In sides of the rays' triangles: how far chords may stray from their curve. */
#define FLATNESS 0.15f

enum { MOST_CHORDS = 64 }; /* of one segment */

/* Beyond this, products of coordinates overflow. */
#define LARGEST_COORDINATE 1e12f

/* In radii. A ray that starts nearer to a strand's axis is leaving it. */
#define OWN_REACH 1.25f

static inline float length_of(PailFloat4 v)
{
    return pail_vec3_length(pail_box_vector(v));
}

static bool is_usable(PailFloat4 point)
{
    return fabsf(point[0]) + fabsf(point[1]) + fabsf(point[2]) + fabsf(point[3]) < LARGEST_COORDINATE;
}

static PailCurveSegment segment_at(const PailCurveSet *set, int segment, float time)
{
    float blend = 0;
    int pose = time > 0 ? pail_motion_locate_pose(set->primitive, time, &blend) : 0;
    PailCurveSegment now = pail_curve_set_segment(set, segment, pose);
    if (blend > 0) {
        PailCurveSegment next = pail_curve_set_segment(set, segment, pose + 1);
        for (int i = 0; i < 4; i++)
            now.controls[i] += (next.controls[i] - now.controls[i]) * blend;
    }
    return now;
}

/* ---- Hits */

PailFloat4 pail_strands_vertex(const PailStrands *strands, int vertex, float time)
{
    const PailChordMesh *mesh = &strands->mesh;
    if (mesh->step_count == 1)
        return mesh->vertices[vertex];
    float blend;
    const PailFloat4 *now = mesh->vertices +
                            (size_t)pail_step_at_time(mesh->step_count, time, &blend) * mesh->vertex_count +
                            vertex;
    return *now + (now[mesh->vertex_count] - *now) * blend;
}

/* The part of `v` that is square to `way`. */
static inline PailFloat4 reject(PailFloat4 v, PailFloat4 way)
{
    return v - way * (pail_float4_dot3(v, way) / pail_float4_dot3(way, way));
}

/* The points of a camera's grid lie on the curve itself, which a thin strand's chords may miss altogether. */
static bool starts_within(const PailStrands *strands, const PailRay *ray, int chord, const PailFloat4 ends[2])
{
    PailFloat4 origin = pail_box_point(ray->origin), way = ends[1] - ends[0];
    float place = pail_float4_dot3(origin - ends[0], way) / pail_float4_dot3(way, way);
    PailFloat4 nearest = ends[0] + way * pail_clamp(place, 0, 1);
    float reach = OWN_REACH * nearest[PAIL_CURVE_RADIUS],
          square = pail_float4_dot3(origin - nearest, origin - nearest);
    if (square < reach * reach || square > (reach + strands->stray) * (reach + strands->stray))
        return square < reach * reach;
    const PailChordSpan *span = &strands->spans[chord];
    PailCurveSegment segment = segment_at(&strands->set, span->segment, ray->time);
    float t = pail_chord_parameter(span, pail_clamp(place, 0, 1));
    PailFloat4 offset =
        reject(origin - pail_curve_segment_point(&segment, t), pail_curve_segment_tangent(&segment, t));
    return pail_float4_dot3(offset, offset) < reach * reach;
}

/* On the outside of a bend a ray may pass beyond one chord and before the next, and on the inside through
 * both. */
static bool is_kept_at_joint(const PailStrands *strands, const PailRay *ray, const PailCandidateHit *hit,
                             PailFloat4 joint)
{
    PailFloat4 direction = pail_box_point(ray->direction), from = joint - pail_box_point(ray->origin);
    PailFloat4 way = pail_strands_vertex(strands, hit->triangle + 2, ray->time) - joint;
    PailFloat4 seen = reject(way, direction);
    float place = -pail_float4_dot3(reject(from, direction), seen) / pail_float4_dot3(seen, seen);
    if (hit->u >= 1 || !(place > 0))
        return !(place > 0);
    /* The next chord takes the hit, if it has one close by. */
    PailFloat4 passed = from + way * pail_min(place, 1), gap = passed - direction * hit->distance;
    PailFloat4 aside = reject(passed, direction);
    float square = passed[PAIL_CURVE_RADIUS] * passed[PAIL_CURVE_RADIUS];
    return !(pail_float4_dot3(aside, aside) < square && pail_float4_dot3(gap, gap) < 16 * square);
}

static bool keeps_hit(const PailChordMesh *mesh, const PailRay *ray, const PailCandidateHit *hit)
{
    const PailStrands *strands = (const PailStrands *)mesh;
    int chord = hit->triangle;
    if (hit->u <= 0)
        return false;
    const PailFloat4 ends[2] = {pail_strands_vertex(strands, chord, ray->time),
                                pail_strands_vertex(strands, chord + 1, ray->time)};
    if (starts_within(strands, ray, chord, ends))
        return false;
    PailFloat4 rest = (ends[1] - ends[0]) * (1 - hit->u);
    if (pail_float4_dot3(rest, rest) > 16 * ends[1][PAIL_CURVE_RADIUS] * ends[1][PAIL_CURVE_RADIUS])
        return true;
    if (strands->spans[chord + 1].count == 0)
        return hit->u < 1 || strands->set.request->periodic;
    return is_kept_at_joint(strands, ray, hit, ends[1]);
}

float pail_strands_primvar(const PailStrands *strands, int chord, float place, const PailValue *primvar,
                           int component)
{
    const PailChordSpan *span = &strands->spans[chord];
    float c[4], t = pail_chord_parameter(span, place), s = 1 - t;
    pail_curve_set_controls(&strands->set, span->segment, primvar, component, c);
    /* In this form a value that is the same throughout comes out exactly. */
    return c[0] + t * (3 * s * (s * (c[1] - c[0]) + t * (c[2] - c[0])) + t * t * (c[3] - c[0]));
}

/* ---- Chords */

/* A cubic strays from n chords by at most 3/4 of its hull's second difference over n squared. What of that is
 * along the curve only changes its pace. */
static float find_bend(const PailCurveSegment *segment)
{
    const PailFloat4 *controls = segment->controls;
    PailFloat4 way = controls[3] - controls[0];
    float square = pail_float4_dot3(way, way), most = 0;
    for (int i = 1; i < 3; i++) {
        PailFloat4 bend = controls[i - 1] + controls[i + 1] - 2 * controls[i];
        float along = pail_float4_dot3(bend, way);
        float pace = fabsf(along) < 0.5f * square ? along * along / square : 0;
        most = pail_max(
            pail_float4_dot3(bend, bend) - pace + bend[PAIL_CURVE_RADIUS] * bend[PAIL_CURVE_RADIUS], most);
    }
    return 0.75f * sqrtf(most);
}

/* 0 for a segment that is not finite. */
static int count_chords(PailStrands *strands, const PailDicer *dicer, PailRate rate, int index,
                        const PailCurveSegment *at_open)
{
    const PailCurveSet *set = &strands->set;
    float bend = 0, length = 0, scale = 0;
    for (int pose = 0; pose < set->primitive->pose_count; pose++) {
        PailCurveSegment segment = pose == 0 ? *at_open : pail_curve_set_segment(set, index, pose);
        const PailFloat4 *controls = segment.controls;
        if (!(is_usable(controls[0]) && is_usable(controls[1]) && is_usable(controls[2]) &&
              is_usable(controls[3])))
            return 0;
        bend = pail_max(find_bend(&segment), bend);
        for (int i = 0; i < 4; i += 3)
            scale = pail_max(pail_dicer_project(dicer, pail_box_vector(controls[i])).scale, scale);
        for (int i = 0; i < 3 && !rate.shape_only; i++)
            length = pail_max(3 * length_of(controls[i + 1] - controls[i]), length);
    }
    scale *= rate.steps_per_pixel;
    float count = ceilf(pail_clamp(pail_max(sqrtf(bend * scale / FLATNESS), length * scale), 1, MOST_CHORDS));
    strands->stray = pail_max(bend / (count * count), strands->stray);
    return (int)count;
}

/* In some bases a segment need not start where the one before it ends. */
static bool continues(const PailCurveSet *set, int index, const PailCurveSegment *before,
                      const PailCurveSegment *own)
{
    if (index == 0 || set->owners[index - 1] != set->owners[index])
        return false;
    PailFloat4 gap = own->controls[0] - before->controls[3], size = own->controls[3] - before->controls[0];
    return pail_float4_dot3(gap, gap) <= 1e-4f * pail_float4_dot3(size, size);
}

static void find_spans(PailStrands *strands, const PailDicer *dicer)
{
    const PailCurveSet *set = &strands->set;
    PailRate rate = pail_dicer_rate(dicer, set->primitive);
    GArray *spans = g_array_sized_new(FALSE, FALSE, sizeof(PailChordSpan), 2 * set->segment_count);
    PailCurveSegment before = {0};
    for (int segment = 0, last_count = 0; segment < set->segment_count; segment++) {
        const PailCurveSegment own = pail_curve_set_segment(set, segment, 0);
        int count = count_chords(strands, dicer, rate, segment, &own);
        guint first = spans->len - (last_count > 0 && count > 0 && continues(set, segment, &before, &own));
        g_array_set_size(spans, first + count + (count > 0));
        for (int i = 0; i <= count && count > 0; i++)
            g_array_index(spans, PailChordSpan, first + i) =
                (PailChordSpan){segment, i, i < count ? count : 0};
        last_count = count;
        before = own;
    }
    strands->mesh.vertex_count = (int)spans->len;
    strands->spans = (PailChordSpan *)(void *)g_array_free(spans, FALSE);
}

static void place_vertices(const PailStrands *strands, float time, PailFloat4 *vertices)
{
    PailCurveSegment segment = {0};
    for (int i = 0; i < strands->mesh.vertex_count; i++) {
        const PailChordSpan *span = &strands->spans[i];
        if (span->index == 0)
            segment = segment_at(&strands->set, span->segment, time);
        vertices[i] = pail_curve_segment_point(&segment, span->count ? pail_chord_parameter(span, 0) : 1);
        vertices[i][PAIL_CURVE_RADIUS] = fabsf(vertices[i][PAIL_CURVE_RADIUS]);
    }
}

PailStrands *pail_strands_new(const PailDicer *dicer, const PailPrimitive *primitive)
{
    PailStrands *strands = g_new0(PailStrands, 1);
    PailChordMesh *mesh = &strands->mesh;
    strands->bytes = sizeof *strands + pail_curve_set_init(&strands->set, dicer->settings.shapes, primitive);
    find_spans(strands, dicer);
    size_t count = mesh->vertex_count;
    mesh->keeps = keeps_hit;
    mesh->step_count = pail_motion_step_count(primitive);
    mesh->vertices = pail_new_large(PailFloat4, count * mesh->step_count);
    for (int step = 0; step < mesh->step_count && count > 0; step++)
        place_vertices(strands, pail_motion_step_time(step, mesh->step_count), mesh->vertices + step * count);
    strands->bytes += count * (sizeof *strands->spans + sizeof *mesh->vertices * mesh->step_count);
    return strands;
}

void pail_strands_free(PailStrands *strands)
{
    pail_curve_set_clear(&strands->set);
    g_free(strands->mesh.vertices);
    g_free(strands->spans);
    g_free(strands);
}

PailChordBvh *pail_strands_bvh_new(const PailStrands *strands)
{
    g_autofree int *numbers = g_new(int, strands->mesh.vertex_count);
    int count = 0;
    for (int i = 0; i < strands->mesh.vertex_count; i++)
        if (strands->spans[i].count > 0)
            numbers[count++] = i;
    return count > 0 ? pail_chord_bvh_new(&strands->mesh, numbers, count) : NULL;
}

double pail_strands_area(const PailStrands *strands)
{
    double area = 0;
    for (int i = 0; i < strands->mesh.vertex_count; i++) {
        const PailFloat4 *ends = strands->mesh.vertices + i;
        if (strands->spans[i].count > 0)
            area += length_of(ends[1] - ends[0]) * (ends[0] + ends[1])[PAIL_CURVE_RADIUS];
    }
    return area;
}

/* ---- Displacement */

enum { MOST_SPANS = PAIL_GRID_MAX_POINTS / (PAIL_CURVE_SPAN_MAX_STEPS + 1) };

/* The chords from `first` on as thin spans, up to the end of their strand. Returns the count of those. */
static int gather_spans(const PailStrands *strands, int first, PailCurveSpan spans[MOST_SPANS])
{
    int count = 0;
    for (const PailChordSpan *chord = strands->spans + first; chord->count > 0 && count < MOST_SPANS;) {
        const PailCurve *curve = &strands->set.curves[strands->set.owners[chord->segment]];
        int steps = MIN(chord->count - chord->index, PAIL_CURVE_SPAN_MAX_STEPS);
        spans[count++] = (PailCurveSpan){.segment = chord->segment,
                                         .along = chord->segment - curve->first_segment,
                                         .segment_count = curve->segment_count,
                                         .from = pail_chord_parameter(chord, 0),
                                         .to = pail_chord_parameter(chord, (float)steps),
                                         .steps = steps};
        chord += steps;
    }
    return count;
}

/* Returns the last vertex of the spans, which start at `first`. */
static int take_points(PailChordMesh *mesh, int first, const PailGrid *grid, const PailCurveSpan *spans,
                       int count, PailArena *scratch)
{
    PailArenaMark mark = pail_arena_mark(scratch);
    float *points = pail_arena_array(scratch, float, 3 * grid->stride);
    int vertex = first;
    for (int step = 0; step < mesh->step_count; step++) {
        PailFloat4 *vertices = mesh->vertices + (size_t)step * mesh->vertex_count;
        pail_motion_points(NULL, grid, pail_motion_step_time(step, mesh->step_count), scratch, points);
        vertex = first;
        for (int span = 0, point = 0; span < count; vertex += spans[span++].steps)
            for (int i = 0; i <= spans[span].steps; i++) {
                PailFloat4 moved = pail_box_point(pail_vec3_get(points, grid->stride, point++));
                moved[PAIL_CURVE_RADIUS] = vertices[vertex + i][PAIL_CURVE_RADIUS];
                if (is_usable(moved))
                    vertices[vertex + i] = moved;
            }
    }
    pail_arena_rewind(scratch, mark);
    return vertex;
}

void pail_strands_displace(PailStrands *strands, const PailDicer *dicer,
                           bool (*displace)(void *user, PailGrid *grid), void *user)
{
    g_autoptr(PailArena) scratch = pail_arena_new();
    const PailPrimitive *primitive = strands->set.primitive;
    strands->stray = 0;
    for (int vertex = 0, goes_on = true; vertex < strands->mesh.vertex_count && goes_on;) {
        PailCurveSpan spans[MOST_SPANS];
        int count = gather_spans(strands, vertex, spans);
        if (count == 0) {
            vertex++;
            continue;
        }
        PailPiece piece = {.primitive = primitive, .key = pail_hash_child(primitive->key, vertex)};
        PailGrid *grid = pail_curve_dice(dicer, &piece, &strands->set, spans, count);
        goes_on = displace(user, grid);
        vertex = take_points(&strands->mesh, vertex, grid, spans, count, scratch);
        pail_grid_free(grid);
    }
}
