/* Percentage-closer filtering: compare first, then blend.
 *
 * A narrow footprint weighs every texel under it, with no noise. A wide one takes "samples" probes of 2x2
 * texels, on a spiral that is turned by a hash of the point. */
#include "base/hash.h"
#include "base/rect.h"
#include "texture/footprint.h"
#include "texture/texels.h"

enum { DEFAULT_SAMPLES = 16, MAX_SAMPLES = 1024, TILE_MASK = PAIL_TILE_SIDE - 1 };

/* In texels squared. Up to it, a row of the texels under a footprint fits a vector. */
#define NARROW_VARIANCE 1.6f
#define GOLDEN_ANGLE 2.39996323f

/* Eight points as the light sees them. */
typedef struct {
    PailWide2 centre; /* in texels */
    PailWide depth;   /* less the bias */
    PailFootprint footprint;
    PailWide long_deviation, short_deviation;
} Receivers;

PAIL_INLINE PailWide column_dot(const PailMatrix *matrix, int column, PailWide3 v)
{
    return v.x * matrix->m[0][column] + v.y * matrix->m[1][column] + v.z * matrix->m[2][column];
}

/* How the projection `screen` moves, in texels, when its point moves by `step`. */
PAIL_INLINE PailWide2 project_step(const PailTextureInfo *info, PailWide2 screen, PailWide inverse_w,
                                   PailWide3 step)
{
    const PailMatrix *matrix = &info->world_to_screen;
    PailWide w = column_dot(matrix, 3, step);
    return (PailWide2){(column_dot(matrix, 0, step) - screen.x * w) * inverse_w * (0.5f * info->width),
                       (column_dot(matrix, 1, step) - screen.y * w) * inverse_w * (-0.5f * info->height)};
}

/* Clears `active` for points behind the light. */
PAIL_INLINE Receivers project(const PailTextureInfo *info, const PailTextureQuery *query, int first,
                              PailMask *active)
{
    const PailMatrix *matrix = &info->world_to_screen;
    PailWide3 point = pail_wide3_load(query->at, query->stride, first);
    PailWide w = column_dot(matrix, 3, point) + matrix->m[3][3], inverse_w = 1 / w;
    PailWide2 screen = {(column_dot(matrix, 0, point) + matrix->m[3][0]) * inverse_w,
                        (column_dot(matrix, 1, point) + matrix->m[3][1]) * inverse_w};
    *active &= pail_wide_less(pail_wide(0), w);
    Receivers receivers;
    receivers.centre =
        (PailWide2){(1 + screen.x) * (0.5f * info->width), (1 - screen.y) * (0.5f * info->height)};
    receivers.depth = column_dot(&info->world_to_camera, 2, point) + info->world_to_camera.m[3][2] -
                      pail_wide_load(query->bias + first);
    receivers.footprint = pail_footprint(
        project_step(info, screen, inverse_w, pail_wide3_load(query->along_u, query->stride, first)),
        project_step(info, screen, inverse_w, pail_wide3_load(query->along_v, query->stride, first)),
        pail_blur_in_texels(query, first, info));
    receivers.long_deviation = pail_wide_sqrt(receivers.footprint.long_variance);
    receivers.short_deviation = pail_wide_sqrt(receivers.footprint.short_variance);
    return receivers;
}

/* ---- Narrow footprints */

/* Along one axis of the map, for eight points. */
typedef struct {
    PailWideInt first, count; /* of the texels under it */
    PailWide centre;          /* counted from the first of those */
    PailWide reach;
} Tents;

/* A tent of half width h has a variance of h^2 / 6. One that has only a texel's own is a bilinear blend. */
PAIL_INLINE Tents place_tents(const Receivers *receivers, PailWide centre, PailWide cosine, int size)
{
    const PailFootprint *footprint = &receivers->footprint;
    const PailWide variance =
        pail_wide_lerp(footprint->short_variance, footprint->long_variance, cosine * cosine);
    const PailWide reach =
        pail_wide_sqrt(1 + 6 * pail_wide_clamp(variance, pail_wide(0), pail_wide(NARROW_VARIANCE)));
    centre = pail_wide_clamp(centre - 0.5f, pail_wide(-PAIL_LANES), pail_wide((float)(size + PAIL_LANES)));
    const PailWide before = pail_wide_floor(centre - reach);
    return (Tents){pail_wide_to_int(before) + 1, pail_wide_to_int(pail_wide_floor(centre + reach) - before),
                   centre - before - 1, reach};
}

PAIL_INLINE PailWide tent_weights(const Tents *tents, int lane)
{
    const PailWide distances = pail_wide_abs(pail_wide_from_int(PAIL_LANE_NUMBERS) - tents->centre[lane]);
    return pail_wide_max(tents->reach[lane] - distances, pail_wide(0));
}

PAIL_INLINE float sum_lanes(PailWide x)
{
    return ((x[0] + x[4]) + (x[2] + x[6])) + ((x[1] + x[5]) + (x[3] + x[7]));
}

/* Valid until the next. */
PAIL_INLINE const float *find_depth(const PailTexelSource *source, int x, int y)
{
    const PailTextureLevel *level = source->texture->levels;
    const int tile =
        level->first_tile + (y >> PAIL_TILE_SHIFT) * level->tiles_across + (x >> PAIL_TILE_SHIFT);
    return (const float *)pail_texture_reader_tile(source->reader, source->texture, tile) +
           ((y & TILE_MASK) << PAIL_TILE_SHIFT | (x & TILE_MASK));
}

/* Depths with a row in each vector. The lanes past the block's width may hold any. */
typedef struct {
    const float *depths;
    size_t stride;
} Block;

/* Copies a block that lies across tiles, or over the map's edge. Nothing outside the map casts a shadow. */
static Block assemble_block(const PailTexelSource *source, PailRect texels, PailWide rows[PAIL_LANES])
{
    const PailTextureLevel *level = source->texture->levels;
    for (int row = 0; row < PAIL_LANES; row++)
        rows[row] = pail_wide(INFINITY);
    const PailRect within = pail_rect_intersect(texels, (PailRect){0, 0, level->width, level->height});
    for (int top = within.y0, bottom; top < within.y1; top = bottom) {
        bottom = MIN((top | TILE_MASK) + 1, within.y1);
        for (int left = within.x0, right; left < within.x1; left = right) {
            right = MIN((left | TILE_MASK) + 1, within.x1);
            const float *from = find_depth(source, left, top);
            for (int y = top; y < bottom; y++, from += PAIL_TILE_SIDE)
                memcpy((float *)&rows[y - texels.y0] + (left - texels.x0), from,
                       sizeof(float) * (right - left));
        }
    }
    return (Block){(const float *)rows, PAIL_LANES};
}

/* A vector may run on from the end of a tile's row into the next, so the tile's last row is not read in
 * place. */
PAIL_INLINE Block find_block(const PailTexelSource *source, PailRect texels, PailWide spare[PAIL_LANES])
{
    const PailTextureLevel *level = source->texture->levels;
    if (G_UNLIKELY(((texels.x0 ^ (texels.x1 - 1)) | (texels.y0 ^ texels.y1)) & ~TILE_MASK) ||
        G_UNLIKELY((texels.x0 | texels.y0) < 0 || texels.x1 > level->width || texels.y1 > level->height))
        return assemble_block(source, texels, spare);
    return (Block){find_depth(source, texels.x0, texels.y0), PAIL_TILE_SIDE};
}

/* Most points have all their texels on one side, and need no weights. */
PAIL_INLINE float filter_point(const PailTexelSource *source, const Tents tents[2], int lane, float depth)
{
    const int x = tents[0].first[lane], y = tents[1].first[lane], width = tents[0].count[lane],
              height = tents[1].count[lane];
    PailWide spare[PAIL_LANES];
    const Block block = find_block(source, (PailRect){x, y, x + width, y + height}, spare);
    PailMask any = pail_wide_int(0), all = pail_wide_int(-1);
    for (int row = 0; row < height; row++) {
        const PailMask nearer =
            pail_wide_less(pail_wide_load(block.depths + row * block.stride), pail_wide(depth));
        any |= nearer;
        all &= nearer;
    }
    const unsigned columns = (1U << width) - 1;
    if ((pail_mask_bits(any) & columns) == 0)
        return 0;
    if ((pail_mask_bits(all) & columns) == columns)
        return 1;

    const PailWide across = tent_weights(&tents[0], lane), down = tent_weights(&tents[1], lane);
    PailWide sums = pail_wide(0);
    for (int row = 0; row < height; row++)
        sums += pail_wide_keep(
            pail_wide_less(pail_wide_load(block.depths + row * block.stride), pail_wide(depth)),
            pail_wide(down[row]));
    sums = pail_wide_keep(pail_wide_less_int(PAIL_LANE_NUMBERS, pail_wide_int(width)), sums * across);
    return sum_lanes(sums) / (sum_lanes(across) * sum_lanes(down));
}

PAIL_INLINE PailWide filter_narrow(const PailTexelSource *source, const Receivers *receivers, PailMask wanted)
{
    const PailTextureLevel *level = source->texture->levels;
    const Tents tents[2] = {
        place_tents(receivers, receivers->centre.x, receivers->footprint.axis.x, level->width),
        place_tents(receivers, receivers->centre.y, receivers->footprint.axis.y, level->height)};
    float shadows[PAIL_LANES] = {0};
    for (unsigned lanes = pail_mask_bits(wanted); lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctz(lanes);
        shadows[lane] = filter_point(source, tents, lane, receivers->depth[lane]);
    }
    return pail_wide_load(shadows);
}

/* ---- Wide footprints */

/* `along` and `across` are in standard deviations. Nothing outside the map casts a shadow. */
PAIL_INLINE void place_probe(const PailTextureLevel *level, const Receivers *receivers, PailWide along,
                             PailWide across, PailMask wanted, PailProbe *probe)
{
    PailWide2 offset = pail_footprint_offset(&receivers->footprint, along * receivers->long_deviation,
                                             across * receivers->short_deviation);
    probe->pairs[0] = pail_texel_pair((receivers->centre.x + offset.x) * (1.0f / level->width), level->width,
                                      PAIL_WRAP_BLACK);
    probe->pairs[1] = pail_texel_pair((receivers->centre.y + offset.y) * (1.0f / level->height),
                                      level->height, PAIL_WRAP_BLACK);
    pail_probe_locate(probe, level, sizeof(float), wanted);
}

/* Adds to `sum` how much of each probe is nearer than `depth`. */
PAIL_INLINE PailWide add_probes(const PailTexelSource *source, PailProbe *probes, int count, PailWide depth,
                                PailWide sum)
{
    pail_probes_fetch(*source, probes, count);
    for (const PailProbe *probe = probes; probe < probes + count; probe++) {
        PailWide shadow = pail_wide(0);
        for (int corner = 0; corner < 4; corner++)
            shadow +=
                pail_wide_keep(pail_wide_less((PailWide)probe->words[corner][0], depth),
                               probe->pairs[0].weight[corner & 1] * probe->pairs[1].weight[corner >> 1]);
        sum += shadow;
    }
    return sum;
}

PAIL_INLINE PailWide filter_wide(const PailTexelSource *source, const Receivers *receivers, int samples,
                                 PailWideBits keys, PailMask wanted)
{
    /* A point on the unit circle from the tangent of half its angle. */
    PailWideBits hash = pail_wide_hash(keys);
    PailWide tangent = pail_wide_from_int((PailWideInt)(hash & 0xffff)) * 0x1p-15f - 1;
    PailWide jitter = pail_wide_from_int((PailWideInt)(hash >> 16)) * 0x1p-16f;
    PailWide scale = 1 / (1 + tangent * tangent);
    PailWide2 turn = {(1 - tangent * tangent) * scale, 2 * tangent * scale};
    const float cosine = cosf(GOLDEN_ANGLE), sine = sinf(GOLDEN_ANGLE);
    PailWide sum = pail_wide(0);
    PailProbe probes[PAIL_PROBE_BATCH];
    for (int i = 0; i < samples; i++) {
        /* Radii for a density that falls as a parabola to nothing at the root of 6, for a variance of 1. */
        PailWide radius =
            pail_wide_sqrt(6 * (1 - pail_wide_sqrt(((float)i + jitter) * (1.0f / samples))) + 1e-5f);
        const int slot = i % PAIL_PROBE_BATCH;
        place_probe(source->texture->levels, receivers, radius * turn.x, radius * turn.y, wanted,
                    &probes[slot]);
        if (slot + 1 == PAIL_PROBE_BATCH || i + 1 == samples)
            sum = add_probes(source, probes, slot + 1, receivers->depth, sum);
        turn = (PailWide2){turn.x * cosine - turn.y * sine, turn.x * sine + turn.y * cosine};
    }
    return pail_wide_keep(wanted, sum / (float)samples);
}

void PAIL_KERNEL(pail_shadow_kernel)(PailTextureReader *reader, const PailTexture *texture,
                                     const PailTextureQuery *query, float *results)
{
    PailTexelSource source = {reader, texture, sizeof(float), 0, 1};
    int samples = query->samples > 0 ? CLAMP(query->samples, 4, MAX_SAMPLES) : DEFAULT_SAMPLES;
    for (int first = 0; first < query->stride; first += PAIL_LANES) {
        PailMask active = pail_wide_load_int(query->active + first);
        Receivers receivers = project(&texture->info, query, first, &active);
        PailMask narrow = pail_wide_less(receivers.footprint.long_variance, pail_wide(NARROW_VARIANCE));
        PailWideInt points = query->keys ? pail_wide_load_int((const int32_t *)query->keys + first)
                                         : PAIL_LANE_NUMBERS + first;
        PailWideBits keys = (PailWideBits)points + pail_hash(query->seed);
        PailWide shadow = pail_wide(0);
        if (pail_mask_any(active & narrow))
            shadow += filter_narrow(&source, &receivers, active & narrow);
        if (pail_mask_any(active & ~narrow))
            shadow += filter_wide(&source, &receivers, samples, keys, active & ~narrow);
        pail_wide_store(results + first, pail_wide_min(shadow, pail_wide(1)));
    }
}
