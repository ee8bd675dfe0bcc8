/* The stretches of eight rays that lie inside a shape, and the algebra of lists of them.
 *
 *     a          [-----------]    [---]
 *     b              [---]     [----]
 *     a | b      [-----------] [------]
 *     a & b          [---]        [-]
 *     a - b      [---]   [---]      [-]
 *
 * Within one lane the spans of a list are disjoint, but in no order and with empty ones among them. So no
 * operation sorts or moves data between lanes, and a list is only as long as its busiest ray needs. What
 * lies wholly behind a ray's origin is dropped. The functions take a list's length and return the new one. */
#pragma once

#include "base/wide.h"
#include "geometry.h"

typedef struct {
    PailWide distance;
    PailWideInt surface;
} Crossing;

typedef struct Light2dSpan {
    Crossing enter, exit;
} Span;

/* Distances closer than this, relative to their size, differ only by rounding. */
#define ROUNDING 0x1p-20f

PAIL_INLINE Crossing crossing_choose(PailMask mask, Crossing yes, Crossing no)
{
    return (Crossing){pail_wide_select(mask, yes.distance, no.distance),
                      pail_wide_select_int(mask, yes.surface, no.surface)};
}

PAIL_INLINE Crossing crossing_nearer(Crossing a, Crossing b)
{
    return crossing_choose(pail_wide_less(a.distance, b.distance), a, b);
}

PAIL_INLINE Crossing crossing_farther(Crossing a, Crossing b)
{
    return crossing_choose(pail_wide_less(b.distance, a.distance), a, b);
}

PAIL_INLINE Span span_choose(PailMask mask, Span yes, Span no)
{
    return (Span){crossing_choose(mask, yes.enter, no.enter), crossing_choose(mask, yes.exit, no.exit)};
}

/* Empties the other lanes. A span is empty when it ends at or before the origin. */
PAIL_INLINE Span span_masked(PailMask mask, Span span)
{
    span.exit.distance = pail_wide_keep(mask, span.exit.distance);
    return span;
}

PAIL_INLINE PailMask span_exists(Span span)
{
    return pail_wide_less(pail_wide(0), span.exit.distance);
}

/* Where flush edges meet, rounding leaves a sliver that would stop rays. `origin_error` is the rounding error
 * of the rays' origins. */
PAIL_INLINE Span span_between(Crossing enter, Crossing exit, PailWide origin_error)
{
    PailMask is_real = pail_wide_less(enter.distance + origin_error, exit.distance * (1 - ROUNDING));
    return span_masked(is_real, (Span){enter, exit});
}

/* Adds a span that overlaps none in the list, in the first empty place of each lane. */
PAIL_INLINE int spans_add(Span *list, int count, Span span)
{
    PailMask waiting = span_exists(span);
    for (int i = 0; i < count && pail_mask_any(waiting); i++) {
        PailMask taken = span_exists(list[i]);
        list[i] = span_choose(waiting & ~taken, span, list[i]);
        waiting &= taken;
    }
    if (pail_mask_any(waiting))
        list[count++] = span_masked(waiting, span);
    return count;
}

/* The new span swallows each one that it touches. */
PAIL_INLINE int spans_unite(Span *list, int count, Span span)
{
    for (int i = 0; i < count; i++) {
        Span old = list[i];
        PailMask apart = pail_wide_less(old.exit.distance, span.enter.distance) |
                         pail_wide_less(span.exit.distance, old.enter.distance);
        PailMask touching = span_exists(old) & span_exists(span) & ~apart;
        Span both = {crossing_nearer(old.enter, span.enter), crossing_farther(old.exit, span.exit)};
        span = span_choose(touching, both, span);
        list[i] = span_masked(~touching, old);
    }
    return spans_add(list, count, span);
}

/* The hole's entry becomes an exit and its exit an entry. It can cut only one span of a lane in two. */
PAIL_INLINE int spans_subtract(Span *list, int count, Span hole, PailWide origin_error)
{
    Span second_piece = {0};
    PailMask has_hole = span_exists(hole);
    for (int i = 0; i < count; i++) {
        Span old = list[i];
        Span before = span_between(old.enter, crossing_nearer(old.exit, hole.enter), origin_error);
        Span after = span_between(crossing_farther(old.enter, hole.exit), old.exit, origin_error);
        PailMask has_before = span_exists(before);
        list[i] = span_choose(has_hole, span_choose(has_before, before, after), old);
        second_piece = span_choose(has_hole & has_before & span_exists(after), after, second_piece);
    }
    return spans_add(list, count, second_piece);
}

/* The `other_count` spans to intersect with follow the list, and there is as much room again after them. */
PAIL_INLINE int spans_intersect(Span *list, int count, int other_count, PailWide origin_error)
{
    const Span *other = list + count;
    Span *result = other_count == 1 ? list : list + count + other_count;
    int result_count = 0;
    for (int i = 0; i < count; i++)
        for (int j = 0; j < other_count; j++)
            result_count =
                spans_add(result, result_count,
                          span_between(crossing_farther(list[i].enter, other[j].enter),
                                       crossing_nearer(list[i].exit, other[j].exit), origin_error));
    for (int i = 0; i < result_count && result != list; i++)
        list[i] = result[i];
    return result_count;
}
