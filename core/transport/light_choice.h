/* Chooses a light for each of eight receivers, and finds the chance of a given choice. For the lights'
 * kernel. */
#pragma once

#include "base/float4.h"
#include "base/wide_matrix.h"
#include "transport/lanes.h"
#include "transport/light_tables.h"

enum {
    PAIL_MAX_LIGHT_CHOICES = 2 * PAIL_LANES + (PAIL_DOME_WINDOWS + PAIL_MAX_WINDOWS) * PAIL_MAX_DISTANT_LIGHTS
};

/* The share of its irradiance by which the dim part of a dome competes for samples. The BSDF's ray samples it
 * as well, so it gets them only where nothing else shines. A window counts for more, since nothing is likely
 * to block it. */
#define PAIL_DIM_DOME_WEIGHT 0.05f
#define PAIL_WINDOW_WEIGHT 2.0f

/* The first choice of eight receivers; see light_tables.h. */
typedef struct {
    const PailLights *lights;
    const PailLightReceivers *receivers;
    PailTreeReceivers aligned;
    PailTreeGloss gloss;
    PailMask partial; /* not all of the frame's lights shine on these */
    PailWideInt shader_counts;
    PailWide shader_share;
    PailWide total;
    PailWide weights[PAIL_MAX_LIGHT_CHOICES];
} PailLightChoices;

/* ---- Weights */

/* Those of `lanes` on which a light shines. */
PAIL_INLINE PailMask pail_linked_lanes(const PailLights *lights, const PailLightReceivers *receivers,
                                       PailMask lanes, PailMask partial, int light)
{
    PAIL_FOR_LANES (lane, lanes & partial)
        lanes[lane] = -pail_lights_link(lights, receivers->sets[lane], light);
    return lanes;
}

PAIL_INLINE PailMask pail_partly_lit_lanes(const PailLights *lights, const PailLightReceivers *receivers)
{
    unsigned bits = 0;
    PAIL_FOR_LANES (lane, receivers->active)
        bits |= (unsigned)!pail_lights_all_linked(lights, receivers->sets[lane]) << lane;
    return pail_wide_less_int(pail_wide_int(0),
                              pail_wide_int((int)bits) & (PailWideInt){1, 2, 4, 8, 16, 32, 64, 128});
}

PAIL_INLINE void pail_weigh_entries(const PailLightChoices *choices, const PailLightTree *tree,
                                    PailWide *weights)
{
    const PailLightBounds *all = &tree->nodes->bounds;
    for (int lane = 0; lane < tree->entry_count; lane++) {
        PailLightBounds bounds = {pail_wide3_broadcast_lane(&all->centre, lane),
                                  pail_wide3_broadcast_lane(&all->extent, lane),
                                  pail_wide(all->intensity[lane]),
                                  pail_wide(all->nearest[lane]),
                                  pail_wide3_broadcast_lane(&all->axis, lane),
                                  pail_wide(all->along[lane]),
                                  pail_wide(all->across[lane]),
                                  pail_wide(all->offset[lane]),
                                  pail_wide(all->back[lane])};
        weights[lane] = pail_light_bounds_importance(&bounds, &choices->aligned, tree->has_cones);
    }
}

static inline void pail_unlink_positional_entries(PailLightChoices *choices)
{
    const PailLights *lights = choices->lights;
    PAIL_FOR_LANES (lane, choices->partial) {
        const PailLightSet *set = choices->receivers->sets[lane];
        for (int entry = 0; entry < lights->positional.entry_count; entry++) {
            int child = lights->positional.nodes->children[entry];
            if (!set || (child < 0 && !pail_lights_link(lights, set, lights->emitters[~child].light)))
                choices->weights[entry][lane] = 0;
        }
    }
}

PAIL_INLINE PailWide pail_height_above(const PailEmitter *window, PailWide3 position)
{
    return pail_wide3_dot(pail_wide3_sub(position, pail_wide3(window->origin)), pail_wide3(window->normal));
}

/* The receivers on which a distant light may shine through a window. */
static inline PailMask pail_lit_through(const PailEmitter *window, const PailDistantLight *distant,
                                        PailWide3 position)
{
    float cosine = -pail_vec3_dot(distant->direction, window->normal);
    if (cosine <= distant->sine)
        return pail_wide_int(-(cosine > -distant->sine));
    PailWide distance = pail_height_above(window, position) / cosine;
    PailWide3 crossing = pail_wide3_add(pail_wide3_sub(position, pail_wide3(window->origin)),
                                        pail_wide3_scale(pail_wide3(distant->direction), distance));
    PailWide penumbra = distance * (distant->sine / (cosine - distant->sine));
    return pail_wide_less(pail_wide_abs(pail_wide3_dot(crossing, pail_wide3(window->axes[0]))),
                          penumbra + window->panel.half_width) &
           pail_wide_less(pail_wide_abs(pail_wide3_dot(crossing, pail_wide3(window->axes[1]))),
                          penumbra + window->panel.half_height);
}

/* Indoors, light that passes no window is likely to be blocked. `windows` has their weights at radiance 1. */
PAIL_INLINE void pail_weigh_distant(PailLightChoices *choices, const PailDistantLight *distant,
                                    const PailWide *windows)
{
    const PailLights *lights = choices->lights;
    const PailLightReceivers *receivers = choices->receivers;
    const PailEmitter *emitter = &lights->emitters[distant->emitter];
    PailMask linked =
        pail_linked_lanes(lights, receivers, receivers->active, choices->partial, emitter->light);
    PailMask indoors = pail_wide_int(-(distant->window_count > 0)), lit = {0};
    for (int i = 0; i < distant->window_count; i++) {
        const PailEmitter *window = &lights->emitters[lights->windows.first_emitter + i];
        indoors &= pail_wide_less(pail_wide(0), pail_height_above(window, receivers->position));
        lit |= pail_lit_through(window, distant, receivers->position);
    }
    PailWide open = pail_wide_keep(linked, pail_wide(1));
    PailWide stray = pail_wide_select(indoors, open * lights->stray_weight, open);
    PailWide cosine =
        pail_wide3_dot(receivers->normal, pail_wide3(distant->direction)) + choices->aligned.two_sided;
    PailWide *weights = &choices->weights[distant->choice];
    weights[0] =
        pail_wide_select(lit, open, stray) *
        pail_wide_max(distant->constant_term + distant->cosine_term * cosine, pail_wide(distant->least));
    if (emitter->shape != PAIL_EMITTER_DOME)
        return;
    float share = emitter->flags & PAIL_EMITTER_LINKED ? 1 : PAIL_DIM_DOME_WEIGHT;
    weights[PAIL_DOME_DIM] = stray * (share * PAIL_PI * distant->dim);
    for (int i = 0; i < distant->window_count; i++)
        weights[PAIL_DOME_WINDOWS + i] =
            pail_wide_keep(linked, windows[i] * (PAIL_WINDOW_WEIGHT * distant->dim));
}

/* Toward grazing, a highlight keeps its length and grows narrow. Some weight stays with the cosine, in case
 * the guess is poor. */
static inline void pail_align_gloss(PailLightChoices *choices)
{
    const PailLightGloss *given = &choices->receivers->gloss;
    if (!pail_mask_any(choices->receivers->active & pail_wide_less(pail_wide(0), given->share)))
        return;
    PailWide3 mirror = pail_matrix_vectors(&choices->lights->to_aligned, given->mirror);
    /* Head on, any plane will do. */
    PailWide3 tilted = pail_wide3_add(choices->aligned.normal, pail_wide3(pail_vec3(3e-4f, 2e-4f, 1e-4f)));
    PailWide3 across = pail_wide3_normalize(pail_wide3_cross(tilted, mirror));
    PailWide length = 2 * pail_wide_max(given->alpha, pail_wide(0.01f));
    PailWide width = length * pail_wide_max(pail_wide3_dot(choices->aligned.normal, mirror), pail_wide(0.1f));
    choices->gloss = (PailTreeGloss){{pail_wide3_cross(mirror, across), across, mirror},
                                     {length * length, width * width},
                                     0.95f * given->share};
    choices->aligned.gloss = &choices->gloss;
}

static inline void pail_light_choices_init(PailLightChoices *choices, const PailLights *lights,
                                           const PailLightReceivers *receivers)
{
    const PailWide zero = pail_wide(0);
    PailMask two_sided = pail_wide_equal(pail_wide3_dot(receivers->normal, receivers->normal), zero);
    choices->lights = lights;
    choices->receivers = receivers;
    choices->aligned = (PailTreeReceivers){pail_matrix_vectors(&lights->to_aligned, receivers->position),
                                           pail_matrix_vectors(&lights->to_aligned, receivers->normal),
                                           pail_wide_keep(two_sided, pail_wide(1)), NULL};
    PailWide windows[PAIL_MAX_WINDOWS];
    pail_weigh_entries(choices, &lights->windows, windows);
    pail_align_gloss(choices);
    choices->partial = pail_partly_lit_lanes(lights, receivers);
    if (lights->quotas) {
        /* Only the triangles are left to choose among. */
        memset(choices->weights, 0, lights->choice_count * sizeof(PailWide));
    } else {
        pail_weigh_entries(choices, &lights->positional, choices->weights);
        pail_unlink_positional_entries(choices);
        for (int i = 0; i < lights->distant_count; i++)
            pail_weigh_distant(choices, &lights->distant[i], windows);
    }
    pail_weigh_entries(choices, &lights->triangles, choices->weights + lights->positional.entry_count);
    PailWide total = zero;
    for (int i = 0; i < lights->choice_count; i++)
        total += choices->weights[i];
    choices->total = total;

    choices->shader_counts = pail_wide_int(0);
    PAIL_FOR_LANES (lane, receivers->active) {
        const PailLightSet *set = receivers->sets[lane];
        if (!lights->quotas && (lights->shader_count > 0 || (set && set->local_count > 0)))
            choices->shader_counts[lane] = pail_lights_count_shaders(lights, set);
    }
    choices->shader_share =
        pail_wide_keep(pail_wide_less_int(pail_wide_int(0), choices->shader_counts),
                       pail_wide_select(pail_wide_less(zero, total), pail_wide(0.5f), pail_wide(1)));
}

/* The choice between the parts of one dome, for its quota. Only the dim part's samples find what its map
 * hides from the survey, so they keep half. */
PAIL_INLINE void pail_light_choices_init_dome(PailLightChoices *choices, const PailLights *lights,
                                              const PailLightReceivers *receivers,
                                              const PailDistantLight *dome)
{
    PailWide square = pail_wide3_dot(receivers->normal, receivers->normal);
    float bright = dome->sky ? pail_min(pail_sky_bright_share(dome->sky), 0.5f) : 0;
    choices->lights = lights;
    choices->receivers = receivers;
    choices->aligned.two_sided = pail_wide_keep(pail_wide_equal(square, pail_wide(0)), pail_wide(1));
    choices->shader_share = pail_wide(0);
    choices->total = pail_wide(1);
    choices->weights[dome->choice + PAIL_DOME_BRIGHT] = pail_wide(bright);
    choices->weights[dome->choice + PAIL_DOME_DIM] = pail_wide(1 - bright);
}

/* The chance of a first choice that has this weight. */
PAIL_INLINE PailWide pail_light_choices_chance(const PailLightChoices *choices, PailWide weight)
{
    return pail_wide_keep(pail_wide_less(pail_wide(0), weight),
                          weight / choices->total * (1 - choices->shader_share));
}

/* The weights of a node's children for one receiver. */
PAIL_INLINE PailWide pail_weigh_children(const PailLightChoices *choices, const PailLightTree *tree,
                                         int index, unsigned lane)
{
    const PailLights *lights = choices->lights;
    const PailLightNode *node = &tree->nodes[index];
    PailTreeReceivers receiver = {pail_wide3_broadcast_lane(&choices->aligned.position, lane),
                                  pail_wide3_broadcast_lane(&choices->aligned.normal, lane),
                                  pail_wide(choices->aligned.two_sided[lane]), NULL};
    const PailTreeGloss *all = choices->aligned.gloss;
    PailTreeGloss gloss;
    if (all && all->share[lane] > 0) {
        for (int i = 0; i < 3; i++)
            gloss.axes[i] = pail_wide3_broadcast_lane(&all->axes[i], lane);
        for (int i = 0; i < 2; i++)
            gloss.squared_widths[i] = pail_wide(all->squared_widths[i][lane]);
        gloss.share = pail_wide(all->share[lane]);
        receiver.gloss = &gloss;
    }
    PailWide weights = pail_light_bounds_importance(&node->bounds, &receiver, tree->has_cones);
    if (G_UNLIKELY(choices->partial[lane]) && tree == &lights->positional) {
        PailMask linked = pail_wide_int(-1);
        PAIL_FOR_LANES (child, pail_wide_less_int(node->children, pail_wide_int(0)))
            linked[child] = -pail_lights_link(lights, choices->receivers->sets[lane],
                                              lights->emitters[~node->children[child]].light);
        weights = pail_wide_keep(linked, weights);
    }
    return weights;
}

/* The chance that a receiver chooses an emitter of one of the trees. */
static inline float pail_emitter_chance(const PailLightChoices *choices, const PailLightTree *tree,
                                        int emitter, unsigned lane)
{
    const PailLights *lights = choices->lights;
    float chance = 1;
    int place = tree->emitter_places[emitter - tree->first_emitter];
    for (; place >= PAIL_LANES; place = tree->node_places[place / PAIL_LANES]) {
        PailWide weights = pail_weigh_children(choices, tree, place / PAIL_LANES, lane);
        float total = 0;
        for (int child = 0; child < PAIL_LANES; child++)
            total += weights[child];
        if (!(weights[place % PAIL_LANES] > 0))
            return 0;
        chance *= weights[place % PAIL_LANES] / total;
    }
    int choice = tree == &lights->positional ? place : lights->positional.entry_count + place;
    return chance * pail_light_choices_chance(choices, choices->weights[choice])[lane];
}

/* ---- Choosing
 *
 * One number makes all the choices, and what is left of it places the point on the light. So the samples that
 * choose one light are stratified on it. Each choice uses up bits; when few are left, a spare number takes
 * over. */

typedef struct {
    PailMask alive; /* other lanes have come to a dead end */
    PailWide number, spare;
    PailWide chance;
    PailWide spare_below; /* the chance at which the spare takes over; 0 once it has */
} PailLightDraw;

#define PAIL_BELOW_ONE 0x1.fffffep-1f

/* Chooses among `count` weights in the lanes of `mask`. */
PAIL_INLINE PailWideInt pail_light_draw_choose(PailLightDraw *draw, PailMask mask, const PailWide *weights,
                                               int count)
{
    const PailWide zero = pail_wide(0);
    PailWide total = zero, sum = zero, below = zero, weight = zero;
    for (int i = 0; i < count; i++)
        total += weights[i];
    PailWide target = draw->number * total;
    PailWideInt index = {0};
    for (int i = 0; i < count; i++) {
        PailMask reached = pail_wide_less_equal(sum, target) & pail_wide_less(zero, weights[i]);
        index = pail_wide_select_int(reached, pail_wide_int(i), index);
        below = pail_wide_select(reached, sum, below);
        weight = pail_wide_select(reached, weights[i], weight);
        sum += weights[i];
    }
    draw->alive &= ~mask | pail_wide_less(zero, weight);
    mask &= draw->alive;
    draw->chance = pail_wide_select(mask, draw->chance * (weight / total), draw->chance);
    PailMask exhausted = mask & pail_wide_less(draw->chance, draw->spare_below);
    PailWide left = pail_wide_clamp((target - below) / weight, zero, pail_wide(PAIL_BELOW_ONE));
    draw->number = pail_wide_select(exhausted, draw->spare, pail_wide_select(mask, left, draw->number));
    draw->spare_below = pail_wide_keep(~exhausted, draw->spare_below);
    return index;
}

/* Goes down from the entries that the lanes of `mask` have chosen, and returns their emitters. */
static inline PailWideInt pail_light_draw_descend(PailLightDraw *draw, const PailLightChoices *choices,
                                                  PailMask mask, PailWideInt choice)
{
    const PailLights *lights = choices->lights;
    const PailLightTree *trees[PAIL_LANES];
    PailWideInt children = pail_wide_int(~0);
    PAIL_FOR_LANES (lane, mask) {
        bool is_positional = choice[lane] < lights->positional.entry_count;
        int entry = is_positional ? choice[lane] : choice[lane] - lights->positional.entry_count;
        trees[lane] = is_positional ? &lights->positional : &lights->triangles;
        children[lane] = trees[lane]->nodes->children[entry];
    }
    for (;;) {
        mask &= draw->alive & pail_wide_less_int(pail_wide_int(-1), children);
        if (!pail_mask_any(mask))
            return ~children & draw->alive;
        PailFloat4 halves[2][PAIL_LANES] = {0};
        PAIL_FOR_LANES (lane, mask) {
            PailWide row = pail_weigh_children(choices, trees[lane], children[lane], lane);
            halves[0][lane] = __builtin_shufflevector(row, row, 0, 1, 2, 3);
            halves[1][lane] = __builtin_shufflevector(row, row, 4, 5, 6, 7);
        }
        PailWide weights[PAIL_LANES];
        pail_float4_transpose(halves[0], weights);
        pail_float4_transpose(halves[1], weights + 4);
        PailWideInt child = pail_light_draw_choose(draw, mask, weights, PAIL_LANES);
        PAIL_FOR_LANES (lane, mask)
            children[lane] = trees[lane]->nodes[children[lane]].children[child[lane]];
    }
}
