/* Trim outlines are sorted into bands of v, so that a test meets only a few of their segments. */
#include "geometry/trim.h"

#include "geometry/spans.h"

enum { BAND_COUNT = 128, MAX_SPAN_STEPS = 256 };

/* How far an outline may stray from its curve. In this file, u and v run from 0 to 1 over the surface. */
static const double tolerance = 1e-5;

typedef struct {
    float u, v;
} Point;

/* `low.v` is at most `high.v`. */
typedef struct {
    Point low, high;
} Segment;

struct PailTrimLoops {
    bool keep_outside;
    Point origin, scale; /* from the knots' units */
    int band_starts[BAND_COUNT + 1];
    Segment *segments; /* band by band; one that reaches into several is in each */
};

bool pail_trim_has_valid_orders(const PailNurbs *nurbs)
{
    const PailTrimCurve *curve = nurbs->curves;
    for (int loop = 0; loop < nurbs->loop_count; loop++)
        for (int i = 0; i < nurbs->curve_counts[loop]; i++, curve++)
            if (curve->knots.order < 2 || curve->knots.order > PAIL_NET_MAX_ORDER)
                return false;
    return true;
}

/* ---- Flattening */

static void find_bezier_points(const PailNurbs *nurbs, const PailTrimCurve *curve, int span,
                               PailDouble4 *points)
{
    const PailKnots *range = nurbs->knots;
    PailKnotSpans spans = pail_spans_of_knots(&curve->knots);
    PailConversion conversions[2];
    pail_spans_conversion(&spans, span, &conversions[0]);
    conversions[1].order = 1;
    conversions[1].weights[0][0] = 1;
    for (int k = 0; k < spans.order; k++) {
        double w = curve->w[span + k];
        points[k] = (PailDouble4){
            (curve->u[span + k] - w * range[0].min) / ((double)range[0].max - range[0].min),
            (curve->v[span + k] - w * range[1].min) / ((double)range[1].max - range[1].min), 0, w};
    }
    pail_net_convert(points, conversions);
}

static Point evaluate(const PailDouble4 *points, int order, double t)
{
    PailDouble4 level[PAIL_NET_MAX_ORDER] = {points[0]};
    for (int k = 1; k < order; k++)
        level[k] = points[k];
    for (int left = order - 1; left > 0; left--)
        for (int k = 0; k < left; k++)
            level[k] = level[k] * (1 - t) + level[k + 1] * t;
    double inverse = level[0][3] == 0 ? 0 : 1 / level[0][3];
    return (Point){pail_clamp(level[0][0] * inverse, -1e6f, 1e6f),
                   pail_clamp(level[0][1] * inverse, -1e6f, 1e6f)};
}

static int span_steps(const PailDouble4 *points, int order)
{
    if (order == 2)
        return 1;
    float bend = 0;
    for (int i = 1; i < order; i++) {
        Point a = evaluate(points, order, (i - 1.0) / order);
        Point b = evaluate(points, order, (double)i / order);
        Point c = evaluate(points, order, (i + 1.0) / order);
        bend = pail_max(hypotf(a.u - 2 * b.u + c.u, a.v - 2 * b.v + c.v), bend);
    }
    return (int)pail_clamp(order * sqrt(bend / (8 * tolerance)) + 1, 1, MAX_SPAN_STEPS);
}

static void flatten_curve(const PailNurbs *nurbs, const PailTrimCurve *curve, GArray *outline)
{
    PailKnotSpans spans = pail_spans_of_knots(&curve->knots);
    for (int index = 0; index < spans.count; index++) {
        PailKnotSpan span;
        PailDouble4 points[PAIL_NET_MAX_ORDER];
        if (!pail_spans_find(&spans, index, &span))
            continue;
        find_bezier_points(nurbs, curve, index, points);
        int steps = span_steps(points, spans.order);
        for (int i = 0; i <= steps; i++) {
            Point point = evaluate(points, spans.order, (double)i / steps);
            g_array_append_val(outline, point);
        }
    }
}

/* Joins each point to the next and the last to the first, which also bridges gaps between a loop's curves. */
static void close_outline(const GArray *outline, GArray *segments)
{
    for (guint i = 0; i < outline->len; i++) {
        Point a = g_array_index(outline, Point, i);
        Point b = g_array_index(outline, Point, (i + 1) % outline->len);
        Segment segment = a.v <= b.v ? (Segment){a, b} : (Segment){b, a};
        if (a.u != b.u || a.v != b.v)
            g_array_append_val(segments, segment);
    }
}

/* ---- Bands */

static int band_of(float v)
{
    return (int)pail_clamp(v * BAND_COUNT, 0, BAND_COUNT - 1);
}

static void fill_bands(PailTrimLoops *trim, const Segment *segments, guint count)
{
    int next[BAND_COUNT] = {0};
    for (guint i = 0; i < count; i++)
        for (int band = band_of(segments[i].low.v); band <= band_of(segments[i].high.v); band++)
            next[band]++;
    for (int band = 0; band < BAND_COUNT; band++) {
        trim->band_starts[band + 1] = trim->band_starts[band] + next[band];
        next[band] = trim->band_starts[band];
    }
    trim->segments = g_new(Segment, trim->band_starts[BAND_COUNT]);
    for (guint i = 0; i < count; i++)
        for (int band = band_of(segments[i].low.v); band <= band_of(segments[i].high.v); band++)
            trim->segments[next[band]++] = segments[i];
}

PailTrimLoops *pail_trim_new(const PailNurbs *nurbs)
{
    g_autoptr(GArray) outline = g_array_new(FALSE, FALSE, sizeof(Point));
    g_autoptr(GArray) segments = g_array_new(FALSE, FALSE, sizeof(Segment));
    const PailTrimCurve *curve = nurbs->curves;
    for (int loop = 0; loop < nurbs->loop_count; loop++) {
        g_array_set_size(outline, 0);
        for (int i = 0; i < nurbs->curve_counts[loop]; i++)
            flatten_curve(nurbs, curve++, outline);
        close_outline(outline, segments);
    }
    PailTrimLoops *trim = g_new0(PailTrimLoops, 1);
    const PailKnots *knots = nurbs->knots;
    trim->keep_outside = nurbs->keep_outside;
    trim->origin = (Point){knots[0].min, knots[1].min};
    trim->scale = (Point){1 / (knots[0].max - knots[0].min), 1 / (knots[1].max - knots[1].min)};
    fill_bands(trim, (const Segment *)segments->data, segments->len);
    return trim;
}

void pail_trim_free(PailTrimLoops *trim)
{
    if (trim)
        g_free(trim->segments);
    g_free(trim);
}

size_t pail_trim_bytes(const PailTrimLoops *trim)
{
    return sizeof *trim + sizeof(Segment) * trim->band_starts[BAND_COUNT];
}

/* ---- Tests */

/* Positive where the point is to the left of the segment. */
static float side_of(const Segment *s, float u, float v)
{
    return (s->high.u - s->low.u) * (v - s->low.v) - (s->high.v - s->low.v) * (u - s->low.u);
}

static Point from_knots(const PailTrimLoops *trim, float u, float v)
{
    return (Point){(u - trim->origin.u) * trim->scale.u, (v - trim->origin.v) * trim->scale.v};
}

bool pail_trim_keeps(const PailTrimLoops *trim, float u, float v)
{
    Point p = from_knots(trim, u, v);
    bool keeps = trim->keep_outside;
    int band = band_of(p.v);
    for (int i = trim->band_starts[band]; i < trim->band_starts[band + 1]; i++) {
        const Segment *s = &trim->segments[i];
        keeps ^= s->low.v <= p.v && p.v < s->high.v && side_of(s, p.u, p.v) > 0;
    }
    return keeps;
}

static bool crosses(const Segment *s, PailArea area)
{
    if (s->high.v < area.y0 || s->low.v > area.y1 || pail_max(s->low.u, s->high.u) < area.x0 ||
        pail_min(s->low.u, s->high.u) > area.x1)
        return false;
    bool leans_right = s->high.u > s->low.u;
    return side_of(s, area.x0, leans_right ? area.y1 : area.y0) >= 0 &&
           side_of(s, area.x1, leans_right ? area.y0 : area.y1) <= 0;
}

PailTrimResult pail_trim_test_area(const PailTrimLoops *trim, PailArea area)
{
    Point low = from_knots(trim, area.x0, area.y0);
    Point high = from_knots(trim, area.x1, area.y1);
    for (int i = trim->band_starts[band_of(low.v)]; i < trim->band_starts[band_of(high.v) + 1]; i++)
        if (crosses(&trim->segments[i], (PailArea){low.u, low.v, high.u, high.v}))
            return PAIL_TRIM_CROSSED;
    return pail_trim_keeps(trim, (area.x0 + area.x1) / 2, (area.y0 + area.y1) / 2) ? PAIL_TRIM_KEPT
                                                                                   : PAIL_TRIM_GONE;
}
