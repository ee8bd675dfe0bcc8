/* A tree of emitters, eight children to a node, which chooses one in proportion to a guess of the light that
 * it gives a receiver. The guess is 0 only where there is no light, so it costs noise and never bias.
 *
 * The root's children, its entries, are weighed for eight receivers at once beside the distant lights;
 * further down, one receiver weighs eight children at once. Bounds lie along the world's axes, where walls
 * and streets have thin boxes. After Conty Estevez and Kulla, "Importance Sampling of Many Lights with
 * Adaptive Tree Splitting" (2018). */
#pragma once

#include "base/wide3.h"
#include "transport/emitter.h"

enum { PAIL_LIGHT_TREE_MAX_DEPTH = 20 };

/* Eight clusters of emitters, or one cluster in every lane. */
typedef struct {
    PailWide3 centre, extent; /* of the box; the extent is half its size */
    PailWide intensity;       /* the most in any direction; 0 for an empty lane */
    PailWide nearest;         /* the square of the distance within which the light grows no more */
    /* All light leaves within a cone about `axis`. For a receiver at a height along the axis and a reach
     * across it, `along` * height + `across` * reach + `offset` is its depth inside that cone. */
    PailWide3 axis;
    PailWide along, across, offset;
    PailWide back; /* -1 if the cone has a twin that points the other way; else 1 */
} PailLightBounds;

typedef struct {
    PailLightBounds bounds;
    PailWideInt children; /* a node, or the complement of an emitter's index */
} PailLightNode;

/* A place is a node's index times eight, plus a lane. */
typedef struct {
    PailLightNode *nodes; /* the first is the root */
    int entry_count;
    bool has_cones;                    /* or else all its clusters shine every way */
    int *node_places, *emitter_places; /* where each stands as a child */
    int first_emitter;                 /* the index of the one that `emitter_places` starts with */
} PailLightTree;

/* Of the emitters from `first` on, of which none is distant. `to_aligned` is a rotation. */
PailLightTree pail_light_tree_new(const PailEmitter *emitters, int first, int count,
                                  const PailMatrix *to_aligned);
void pail_light_tree_clear(PailLightTree *tree);

/* The light that an emitter sends out in all. */
float pail_emitter_flux(const PailEmitter *emitter);

/* A highlight as an ellipse of directions: `axes` are along the plane of incidence, across it, and to the
 * peak. */
typedef struct {
    PailWide3 axes[3];
    PailWide squared_widths[2];
    PailWide share;
} PailTreeGloss;

/* Receivers in the tree's space. */
typedef struct {
    PailWide3 position, normal;
    PailWide two_sided;         /* 1 where the normal is zero; else 0 */
    const PailTreeGloss *gloss; /* NULL if none has a share */
} PailTreeReceivers;

/* How far boxes reach from their centres along unit vectors. */
PAIL_INLINE PailWide pail_box_reach(PailWide3 extent, PailWide3 axis)
{
    return pail_wide_abs(axis.x) * extent.x + pail_wide_abs(axis.y) * extent.y +
           pail_wide_abs(axis.z) * extent.z;
}

/* What stands in for the cosine: a highlight with GGX's tails, widened by the size that the boxes look. */
PAIL_INLINE PailWide pail_gloss_response(const PailTreeGloss *gloss, PailWide3 extent, PailWide3 away,
                                         PailWide inverse_distance)
{
    PailWide squared_offsets[2], squared_widths[2];
    for (int i = 0; i < 2; i++) {
        PailWide offset = pail_wide3_dot(gloss->axes[i], away) * inverse_distance;
        PailWide size =
            pail_wide_min(pail_box_reach(extent, gloss->axes[i]) * inverse_distance, pail_wide(1));
        squared_offsets[i] = offset * offset;
        squared_widths[i] = gloss->squared_widths[i] + 0.5f * size * size;
    }
    PailWide versine = 1 + pail_wide3_dot(gloss->axes[2], away) * inverse_distance;
    PailWide area = squared_widths[0] * squared_widths[1];
    PailWide tail = area + (squared_offsets[0] + versine * versine) * squared_widths[1] +
                    squared_offsets[1] * squared_widths[0];
    return area * pail_wide_sqrt(area) / (tail * tail);
}

/* About the irradiance that clusters give receivers, lane by lane. */
PAIL_INLINE PailWide pail_light_bounds_importance(const PailLightBounds *bounds,
                                                  const PailTreeReceivers *receivers, bool has_cones)
{
    const PailWide zero = pail_wide(0), one = pail_wide(1);
    PailWide3 away = pail_wide3_sub(receivers->position, bounds->centre), normal = receivers->normal;
    PailWide square = pail_wide_max(pail_wide3_dot(away, away), pail_wide(1e-30f));
    PailWide inverse_distance = 1 / pail_wide_sqrt(square);

    /* The mean height of the part of the box that is above the receiver's horizon. */
    PailWide rise = -pail_wide3_dot(normal, away);
    rise = pail_wide_max(rise, 0.5f * (rise + pail_box_reach(bounds->extent, normal)));
    PailWide incidence = pail_wide_clamp(rise * inverse_distance + receivers->two_sided, zero, one);
    if (receivers->gloss) {
        PailWide response = pail_gloss_response(receivers->gloss, bounds->extent, away, inverse_distance);
        incidence += pail_wide_keep(pail_wide_less(zero, incidence * receivers->gloss->share),
                                    receivers->gloss->share * (response - incidence));
    }
    PailWide irradiance = bounds->intensity * incidence / pail_wide_max(square, bounds->nearest);
    if (!has_cones)
        return irradiance;

    PailWide height = pail_wide3_dot(bounds->axis, away);
    height = pail_wide_max(height, height * bounds->back);
    PailWide reach = pail_wide_sqrt(pail_wide_max(square - height * height, zero));
    PailWide depth = bounds->along * height + bounds->across * reach + bounds->offset;
    return irradiance * pail_wide_clamp(depth * inverse_distance, zero, one);
}
