/* Dices spans of curves into ribbons, and gives the values over them. u runs across and v along the curve.
 *
 * The points of a span lie in columns along it. A thin span has one, and draws its two edges at offsets. */
#include "geometry/curve_grid.h"

#include "base/assert.h"
#include "geometry/dicer.h"
#include "geometry/primvars.h"
#include "geometry/stencil.h"

enum { ROWS = 32 }; /* room for the rows of a span in whole vectors */
G_STATIC_ASSERT((int)ROWS > PAIL_CURVE_SPAN_MAX_STEPS);

typedef struct {
    PailStencilGrid base;
    const PailCurveSet *set;
    const PailCurveSpan *spans;
    int span_count;
    bool perspective;
} CurveGrid;

/* A span's rows, as channels of ROWS floats. */
typedef struct {
    const PailCurveSpan *span;
    int count;
    float t[ROWS];
    float centre[3 * ROWS], tangent[3 * ROWS];
    float side[3 * ROWS]; /* from the centre to the edge where u is 1 */
} Rows;

/* Where dicing writes next. */
typedef struct {
    PailFace *faces;
    uint16_t *vertex_points; /* NULL if no span is thin */
    PailVec3 *vertex_offsets;
    int point, vertex;
} Cursor;

static void begin_rows(const PailCurveSpan *span, Rows *rows)
{
    pail_assert(span->steps >= 1 && span->steps <= PAIL_CURVE_SPAN_MAX_STEPS);
    rows->span = span;
    rows->count = pail_wide_pad(span->steps + 1);
    float from = span->from, step = (span->to - from) / span->steps;
    for (int i = 0; i < rows->count; i++)
        rows->t[i] = from + step * (float)i;
    rows->t[span->steps] = span->to;
}

static void evaluate(const Rows *rows, const float controls[4], float *restrict values)
{
    float a = controls[0], b = 3 * controls[1], c = 3 * controls[2], d = controls[3];
    for (int i = 0; i < rows->count; i++) {
        float t = rows->t[i], s = 1 - t;
        values[i] = s * s * (a * s + b * t) + t * t * (c * s + d * t);
    }
}

static void evaluate_segment(const Rows *rows, const PailCurveSegment *segment, int lane, float *values)
{
    const PailFloat4 *controls = segment->controls;
    evaluate(rows, (float[]){controls[0][lane], controls[1][lane], controls[2][lane], controls[3][lane]},
             values);
}

/* A trace of the chord gives a direction where control points coincide. */
static void find_tangents(const PailCurveSegment *segment, Rows *rows)
{
    const float trace = 1e-3f;
    const PailFloat4 *controls = segment->controls;
    PailFloat4 legs[3];
    for (int i = 0; i < 3; i++)
        legs[i] = (controls[i + 1] - controls[i]) * (3 * (1 - trace)) + (controls[3] - controls[0]) * trace;
    for (int axis = 0; axis < 3; axis++) {
        float a = legs[0][axis], b = 2 * legs[1][axis], c = legs[2][axis];
        for (int i = 0; i < rows->count; i++) {
            float t = rows->t[i], s = 1 - t;
            rows->tangent[axis * ROWS + i] = s * (a * s + b * t) + c * t * t;
        }
    }
}

static void find_facing(const CurveGrid *self, int pose, const Rows *rows, float *facing)
{
    const PailCurveSet *set = self->set;
    if (!set->normals) {
        PailVec3 first = pail_vec3_get(rows->centre, ROWS, 0);
        float to_eye = -pail_unit_scale(fabsf(first.x) + fabsf(first.y) + fabsf(first.z));
        for (int axis = 0; axis < 3; axis++)
            for (int i = axis * ROWS; i < axis * ROWS + rows->count; i++)
                facing[i] = self->perspective ? rows->centre[i] * to_eye : -(float)(axis == 2);
        return;
    }
    PailMatrix to_camera = pail_matrix_for_normals(&set->primitive->poses[pose].object_to_camera);
    for (int axis = 0; axis < 3; axis++) {
        float controls[4];
        pail_curve_set_controls(set, rows->span->segment, set->normals, axis, controls);
        evaluate(rows, controls, facing + axis * ROWS);
    }
    for (int i = 0; i < rows->count; i++)
        pail_vec3_set(facing, ROWS, i, pail_matrix_vector(&to_camera, pail_vec3_get(facing, ROWS, i)));
}

/* The unit direction across a linear segment, seen along `facing`. */
static PailVec3 across_segment(const PailCurveSet *set, int segment, int pose, PailVec3 facing)
{
    const PailCurveSegment placed = pail_curve_set_segment(set, segment, pose);
    const PailFloat4 *controls = placed.controls;
    PailVec3 chord = pail_box_vector(controls[3] - controls[0]);
    return pail_vec3_normalize(pail_vec3_cross(chord, facing));
}

/* What the mitre with the segment before (-1) or after (1) adds to `own`. Sharp turns get none. */
static PailVec3 mitre(const PailCurveSet *set, int segment, int way, int pose, PailVec3 facing, PailVec3 own)
{
    const PailCurve *curve = &set->curves[set->owners[segment]];
    int along = segment - curve->first_segment + way;
    if (set->request->periodic)
        along = (along + curve->segment_count) % curve->segment_count;
    if (along < 0 || along >= curve->segment_count)
        return pail_vec3(0, 0, 0);
    PailVec3 sum = pail_vec3_add(own, across_segment(set, curve->first_segment + along, pose, facing));
    float square = pail_vec3_dot(sum, sum);
    if (square < 4 / (PAIL_CURVE_MITRE_LIMIT * PAIL_CURVE_MITRE_LIMIT))
        return pail_vec3(0, 0, 0);
    return pail_vec3_sub(pail_vec3_scale(sum, 2 / pail_max(square, 2 * pail_vec3_dot(sum, own))), own);
}

static void add_mitres(const PailCurveSet *set, int pose, const float *facing, Rows *rows)
{
    for (int i = 0; i <= rows->span->steps; i++) {
        PailVec3 toward = pail_vec3_get(facing, ROWS, i), own = pail_vec3_get(rows->side, ROWS, i);
        PailVec3 before = mitre(set, rows->span->segment, -1, pose, toward, own);
        PailVec3 after = mitre(set, rows->span->segment, 1, pose, toward, own);
        pail_vec3_set(rows->side, ROWS, i, pail_vec3_add(own, pail_vec3_lerp(before, after, rows->t[i])));
    }
}

/* The side is chosen so that Ng, flipped or not, points along "N" or toward the eye. */
static void trace_span(const CurveGrid *self, const PailCurveSpan *span, int pose, Rows *rows)
{
    const PailCurveSegment placed = pail_curve_set_segment(self->set, span->segment, pose);
    const PailCurveSegment *segment = &placed;
    float facing[3 * ROWS], radius[ROWS];
    begin_rows(span, rows);
    for (int axis = 0; axis < 3; axis++)
        evaluate_segment(rows, segment, axis, rows->centre + axis * ROWS);
    evaluate_segment(rows, segment, PAIL_CURVE_RADIUS, radius);
    find_tangents(segment, rows);
    find_facing(self, pose, rows, facing);

    for (int i = 0; i < rows->count; i++) {
        PailVec3 side =
            pail_vec3_cross(pail_vec3_get(rows->tangent, ROWS, i), pail_vec3_get(facing, ROWS, i));
        pail_vec3_set(rows->side, ROWS, i, pail_vec3_scale(side, 1 / (pail_vec3_length(side) + 1e-18f)));
    }
    if (self->set->has_corners)
        add_mitres(self->set, pose, facing, rows);
    float sign = self->set->primitive->flip_normals ? -1 : 1;
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < rows->count; i++)
            rows->side[axis * ROWS + i] *= sign * fabsf(radius[i]);
}

static float column_u(const PailCurveSpan *span, int column)
{
    return span->width_columns ? (float)(span->first_column + column) / span->width_columns : 0.5f;
}

/* In the first and the last row, the points gather on the columns that the span shares with the next. */
static float end_u(const PailCurveSpan *span, int column, int end)
{
    float columns = span->end_columns[end];
    return (float)(int)(column_u(span, column) * columns + 0.5f) / columns;
}

static void place_points(const Rows *rows, int stride, float *channels)
{
    const PailCurveSpan *span = rows->span;
    for (int column = 0; column <= span->columns; column++, channels += span->steps + 1) {
        float reach = 2 * column_u(span, column) - 1;
        for (int axis = 0; axis < 3; axis++)
            for (int i = 0; i <= span->steps; i++)
                channels[axis * stride + i] =
                    rows->centre[axis * ROWS + i] + rows->side[axis * ROWS + i] * reach;
        for (int end = 0, row = 0; span->columns && end < 2; end++, row = span->steps) {
            PailVec3 offset =
                pail_vec3_scale(pail_vec3_get(rows->side, ROWS, row), 2 * end_u(span, column, end) - 1);
            pail_vec3_set(channels, stride, row,
                          pail_vec3_add(pail_vec3_get(rows->centre, ROWS, row), offset));
        }
    }
}

/* Gives every column of a span the same values, times `scale`. */
static void spread(const PailCurveSpan *span, const float *restrict values, float scale,
                   float *restrict channel)
{
    for (int column = 0; column <= span->columns; column++, channel += span->steps + 1)
        for (int i = 0; i <= span->steps; i++)
            channel[i] = values[i] * scale;
}

static void find_positions(const PailGrid *grid, int pose, float *channels)
{
    const CurveGrid *self = (const CurveGrid *)grid;
    for (int i = 0, point = 0; i < self->span_count; point += pail_curve_span_points(&self->spans[i++])) {
        Rows rows;
        trace_span(self, &self->spans[i], pose, &rows);
        place_points(&rows, grid->stride, channels + point);
    }
    pail_grid_pad(grid, channels, 3);
}

static void find_primvar(const PailGrid *grid, const PailValue *primvar, float *channels)
{
    const CurveGrid *self = (const CurveGrid *)grid;
    int width = pail_value_width(primvar);
    for (int i = 0, point = 0; i < self->span_count; point += pail_curve_span_points(&self->spans[i++])) {
        Rows rows;
        begin_rows(&self->spans[i], &rows);
        for (int channel = 0; channel < width; channel++) {
            float controls[4], values[ROWS];
            pail_curve_set_controls(self->set, rows.span->segment, primvar, channel, controls);
            /* Rounding must not make an opacity of 1 a little less, or a curve's number fractional. */
            if (controls[0] == controls[1] && controls[1] == controls[2] && controls[2] == controls[3])
                for (int row = 0; row < rows.count; row++)
                    values[row] = controls[0];
            else
                evaluate(&rows, controls, values);
            spread(rows.span, values, 1, channels + channel * grid->stride + point);
        }
    }
    pail_grid_pad(grid, channels, width);
    pail_primvar_to_camera(grid, primvar, channels);
}

static void find_direction(const CurveGrid *self, const PailCurveSpan *span, PailGridVariable which,
                           float *channels)
{
    Rows rows;
    float *values = which == PAIL_GRID_DPDV ? rows.tangent : rows.side;
    float scale = 2;
    int pose = which == PAIL_GRID_NG ? self->set->reference_pose : 0;
    if (which == PAIL_GRID_DPDV) {
        begin_rows(span, &rows);
        const PailCurveSegment segment = pail_curve_set_segment(self->set, span->segment, 0);
        find_tangents(&segment, &rows);
        scale = span->segment_count;
    } else {
        trace_span(self, span, pose, &rows);
    }
    if (which == PAIL_GRID_NG) {
        /* At a tip the width is 0, so the normal is what is left of the facing direction across the curve. */
        find_facing(self, pose, &rows, values);
        for (int i = 0; i < rows.count; i++) {
            PailVec3 tangent = pail_vec3_get(rows.tangent, ROWS, i);
            PailVec3 side = pail_vec3_cross(tangent, pail_vec3_get(values, ROWS, i));
            pail_vec3_set(values, ROWS, i, pail_vec3_normalize(pail_vec3_cross(side, tangent)));
        }
        scale = 1;
    }
    for (int axis = 0; axis < 3; axis++)
        spread(span, values + axis * ROWS, scale, channels + axis * self->base.grid.stride);
}

static void find_parameter(const PailCurveSpan *span, PailGridVariable which, float *channel)
{
    bool is_u = which == PAIL_GRID_U || which == PAIL_GRID_S;
    float dv = (span->to - span->from) / (float)span->steps / (float)span->segment_count;
    for (int column = 0; column <= span->columns; column++, channel += span->steps + 1) {
        float start, step = 0;
        if (which == PAIL_GRID_V || which == PAIL_GRID_T) {
            start = ((float)span->along + span->from) / (float)span->segment_count;
            step = dv;
        } else if (is_u) {
            start = column_u(span, column);
        } else {
            start = which == PAIL_GRID_DV ? dv : 1.0f / MAX(span->width_columns, 1);
        }
        for (int i = 0; i <= span->steps; i++)
            channel[i] = pail_min(start + step * (float)i, 1);
        for (int end = 0; is_u && span->columns && end < 2; end++)
            channel[end * span->steps] = end_u(span, column, end);
    }
}

static void find_variable(const PailGrid *grid, PailGridVariable which, float *channels)
{
    const CurveGrid *self = (const CurveGrid *)grid;
    if (pail_grid_common_variable(grid, which, channels))
        return;
    for (int i = 0, point = 0; i < self->span_count; point += pail_curve_span_points(&self->spans[i++])) {
        if (which >= PAIL_GRID_U)
            find_parameter(&self->spans[i], which, channels + point);
        else
            find_direction(self, &self->spans[i], which == PAIL_GRID_N ? PAIL_GRID_NG : which,
                           channels + point);
    }
    pail_grid_pad(grid, channels, which >= PAIL_GRID_U ? 1 : 3);
}

static const PailGridClass grid_class = {
    .source = {.variable = find_variable, .primvar = find_primvar, .derivative = pail_stencil_derivative},
    .positions = find_positions,
};

/* Joins the next `columns` + 1 columns of vertices. */
static void add_faces(Cursor *cursor, int steps, int columns, bool flipped)
{
    PailFace *face = cursor->faces;
    int across = flipped ? 1 : steps + 1, along = flipped ? steps + 1 : 1;
    for (int column = 0; column < columns; column++) {
        int first = cursor->vertex + column * (steps + 1);
        for (int vertex = first; vertex < first + steps; vertex++)
            *face++ = (PailFace){{vertex, vertex + across, vertex + across + along, vertex + along}};
    }
    cursor->faces = face;
    cursor->vertex += (steps + 1) * (columns + 1);
}

static void add_thin_ribbon(Cursor *cursor, int steps, const float *side, bool flipped)
{
    uint16_t *points = cursor->vertex_points + cursor->vertex;
    PailVec3 *offsets = cursor->vertex_offsets + cursor->vertex;
    int point = cursor->point;
    for (int i = 0; i <= steps; i++) {
        points[i] = points[steps + 1 + i] = point + i;
        offsets[i] = pail_vec3_scale(pail_vec3_get(side, ROWS, i), -1);
        offsets[steps + 1 + i] = pail_vec3_get(side, ROWS, i);
    }
    add_faces(cursor, steps, 1, flipped);
}

static void add_span(Cursor *cursor, const Rows *rows, bool flipped)
{
    const PailCurveSpan *span = rows->span;
    if (span->columns > 0) {
        for (int i = 0; cursor->vertex_points && i < pail_curve_span_points(span); i++) {
            cursor->vertex_points[cursor->vertex + i] = cursor->point + i;
            cursor->vertex_offsets[cursor->vertex + i] = pail_vec3(0, 0, 0);
        }
        add_faces(cursor, span->steps, span->columns, flipped);
        return;
    }
    add_thin_ribbon(cursor, span->steps, rows->side, flipped);
}

PailGrid *pail_curve_dice(const PailDicer *dicer, const PailPiece *piece, const PailCurveSet *set,
                          const PailCurveSpan *spans, int count)
{
    int points = 0, vertices = 0, faces = 0;
    for (const PailCurveSpan *span = spans; span < spans + count; span++) {
        points += pail_curve_span_points(span);
        vertices += pail_curve_span_points(span) * (span->columns ? 1 : 2);
        faces += span->steps * MAX(span->columns, 1);
    }
    size_t vertex_bytes = vertices > points ? (sizeof(PailVec3) + sizeof(uint16_t)) * vertices : 0;
    CurveGrid *self =
        pail_stencil_grid_alloc(sizeof *self, &grid_class, piece, points,
                                sizeof *spans * count + sizeof(PailFace) * faces + vertex_bytes);
    PailGrid *grid = &self->base.grid;
    char *end = pail_grid_extra(grid);
    self->set = set;
    self->spans = pail_grid_append(&end, spans, sizeof *spans * count);
    self->span_count = count;
    self->perspective = dicer->settings.camera->perspective;

    Cursor cursor = {.faces = (PailFace *)end};
    if (vertex_bytes) {
        grid->vertex_offsets = cursor.vertex_offsets = (PailVec3 *)(cursor.faces + faces);
        grid->vertex_points = cursor.vertex_points = (uint16_t *)(cursor.vertex_offsets + vertices);
    }
    grid->faces = cursor.faces;
    grid->face_count = faces;
    grid->vertex_count = vertices;
    grid->uniform_index = set->owners[spans->segment];
    for (const PailCurveSpan *span = spans; span < spans + count;
         cursor.point += pail_curve_span_points(span++)) {
        Rows rows;
        trace_span(self, span, 0, &rows);
        place_points(&rows, grid->stride, grid->P + cursor.point);
        add_span(&cursor, &rows, piece->primitive->flip_normals);
    }
    pail_grid_pad(grid, grid->P, 3);
    return grid;
}
