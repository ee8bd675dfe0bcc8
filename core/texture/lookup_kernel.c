/* Filters textures and environments with a row of trilinear probes along the footprint's long axis:
 *
 *         .-----------------.        The short axis chooses the level. Probes lie a fixed number of that
 *        (  o   o   O   o   o )      level's texels apart and fade out toward the ends, so the result is
 *         '-----------------'        continuous as their number changes.
 *
 * Blur takes a finer level and several rows, or the shape of the coarse texels would show. An environment's
 * probes are directions, so they cross the poles and the edges of a cube's faces. */
#include "base/assert.h"
#include "texture/footprint.h"
#include "texture/texels.h"

/* A bilinear probe's own variance, in its level's texels: a box's 1/12 and a tent's 1/6. */
#define PROBE_VARIANCE 0.25f
#define PROBE_SPACING 2.5f /* in standard deviations of a probe */
#define MAX_ANISOTROPY 8.0f

typedef enum { FLAT, LATLONG, CUBE } Mapping;

/* Eight lookups. A step of one texel from `centre` is `x_step` or `y_step`. */
typedef struct {
    PailWide3 centre, x_step, y_step;
    PailFootprint footprint;
    PailMask active, blurred;
    PailWrap wrap[2];
} WideLookup;

/* Where a probe lands: s and t within a face, which for a cube is one of six. */
typedef struct {
    PailWide s, t;
    PailWideInt face_column, face_row;
    const PailWrap *wrap; /* along s and t; a cube has none */
} TexturePosition;

/* ---- Directions */

/* atan2 in half turns, within 4e-6. */
PAIL_INLINE PailWide half_turns(PailWide y, PailWide x)
{
    const PailWide zero = pail_wide(0);
    PailWide ax = pail_wide_abs(x), ay = pail_wide_abs(y);
    PailWide r = pail_wide_min(ax, ay) / (pail_wide_max(ax, ay) + 1e-30f), rr = r * r;
    PailWide angle =
        r * (0.999866f + rr * (-0.3302995f + rr * (0.180141f + rr * (-0.085133f + rr * 0.0208351f)))) *
        (1 / PAIL_PI);
    angle = pail_wide_select(pail_wide_less(ax, ay), 0.5f - angle, angle);
    angle = pail_wide_select(pail_wide_less(x, zero), 1 - angle, angle);
    return pail_wide_select(pail_wide_less(y, zero), -angle, angle);
}

PAIL_INLINE TexturePosition place_on_latlong(PailWide3 d)
{
    static const PailWrap wrap[2] = {PAIL_WRAP_PERIODIC, PAIL_WRAP_CLAMP};
    return (TexturePosition){.s = 0.5f + 0.5f * half_turns(d.y, d.x),
                             .t = half_turns(pail_wide_sqrt(d.x * d.x + d.y * d.y), d.z),
                             .wrap = wrap};
}

/* The faces are turned as the specification's table for MakeCubeFaceEnvironment says. */
PAIL_INLINE TexturePosition place_on_cube(PailWide3 d, float face_scale)
{
    PailWide ax = pail_wide_abs(d.x), ay = pail_wide_abs(d.y), az = pail_wide_abs(d.z);
    PailMask on_x = pail_wide_less_equal(ay, ax) & pail_wide_less_equal(az, ax);
    PailMask on_y = ~on_x & pail_wide_less_equal(az, ay);
    PailWide ahead = pail_wide_select(on_x, d.x, pail_wide_select(on_y, d.y, d.z));
    PailMask negative = pail_wide_less(ahead, pail_wide(0));
    PailWide scale = 0.5f * face_scale / ahead, size = pail_wide_abs(scale);
    PailWide right = pail_wide_select(on_x, -d.z * scale, d.x * pail_wide_select(on_y, size, scale));
    PailWide down = pail_wide_select(on_y, d.z * scale, -d.y * size);
    return (TexturePosition){0.5f + right, 0.5f + down, (on_y & 1) | (~(on_x | on_y) & 2), negative & 1,
                             NULL};
}

PAIL_INLINE TexturePosition place_probe(Mapping mapping, const PailTexture *texture,
                                        const WideLookup *lookups, PailWide2 offset)
{
    if (mapping == FLAT)
        return (TexturePosition){.s = lookups->centre.x + offset.x * lookups->x_step.x,
                                 .t = lookups->centre.y + offset.y * lookups->y_step.y,
                                 .wrap = lookups->wrap};
    PailWide3 x = pail_wide3_scale(lookups->x_step, offset.x),
              y = pail_wide3_scale(lookups->y_step, offset.y);
    PailWide3 direction = {lookups->centre.x + x.x + y.x, lookups->centre.y + x.y + y.y,
                           lookups->centre.z + x.z + y.z};
    return mapping == LATLONG ? place_on_latlong(direction)
                              : place_on_cube(direction, texture->info.face_scale);
}

/* ---- Probes */

typedef struct {
    PailProbe probes[PAIL_PROBE_BATCH];
    PailWide weights[PAIL_PROBE_BATCH];
} ProbeBatch;

PAIL_INLINE void blend_probes(PailTexelSource source, PailTexelType type, int channel_count,
                              ProbeBatch *batch, int count, PailWide *restrict sums)
{
    source.word_count = (channel_count * (int)type + 3) / 4;
    pail_probes_fetch(source, batch->probes, count);
    for (int i = 0; i < count; i++) {
        const PailProbe *probe = &batch->probes[i];
        const PailWide *across = probe->pairs[0].weight;
        for (int row = 0; row < 2; row++) {
            const PailWideInt *left = probe->words[2 * row], *right = probe->words[2 * row + 1];
            const PailWide row_weight = batch->weights[i] * probe->pairs[1].weight[row];
            for (int channel = 0; channel < channel_count; channel++) {
                PailWide value = across[0] * pail_texel_channel(left, type, channel) +
                                 across[1] * pail_texel_channel(right, type, channel);
                /* A float that is not wanted may be infinite. */
                if (type == PAIL_TEXEL_FLOAT)
                    value = pail_wide_keep(pail_wide_less(pail_wide(0), batch->weights[i]), value);
                sums[channel] += row_weight * value;
            }
        }
    }
}

PAIL_INLINE void find_texels(Mapping mapping, const PailTextureLevel *level, const TexturePosition *place,
                             PailTexelPair pairs[2])
{
    if (mapping != CUBE) {
        pairs[0] = pail_texel_pair(place->s, level->width, place->wrap[0]);
        pairs[1] = pail_texel_pair(place->t, level->height, place->wrap[1]);
        return;
    }
    int width = MAX(level->width / 3, 1), height = MAX(level->height / 2, 1);
    pairs[0] = pail_texel_pair(place->s, width, PAIL_WRAP_CLAMP);
    pairs[1] = pail_texel_pair(place->t, height, PAIL_WRAP_CLAMP);
    for (int side = 0; side < 2; side++) {
        pairs[0].index[side] += place->face_column * level->width / 3;
        pairs[1].index[side] += place->face_row * level->height / 2;
    }
}

/* Some lane has weight. */
PAIL_INLINE void queue_probe(Mapping mapping, const PailTexelSource *source, const PailTextureLevel *level,
                             const TexturePosition *place, PailWide weight, ProbeBatch *batch, int slot)
{
    find_texels(mapping, level, place, batch->probes[slot].pairs);
    pail_probe_locate(&batch->probes[slot], level, source->texel_size, pail_wide_less(pail_wide(0), weight));
    batch->weights[slot] = weight;
}

/* Each combination of type and channel count that is common gets code of its own. */
static void add_probes(const PailTexelSource *source, int channel_count, ProbeBatch *batch, int count,
                       PailWide *sums)
{
    PailTexelType type = source->texture->info.type;
    if (type == PAIL_TEXEL_UINT8 && channel_count == 3)
        blend_probes(*source, PAIL_TEXEL_UINT8, 3, batch, count, sums);
    else if (type == PAIL_TEXEL_UINT8 && channel_count == 1)
        blend_probes(*source, PAIL_TEXEL_UINT8, 1, batch, count, sums);
    else if (type == PAIL_TEXEL_UINT16 && channel_count == 3)
        blend_probes(*source, PAIL_TEXEL_UINT16, 3, batch, count, sums);
    else if (type == PAIL_TEXEL_UINT16 && channel_count == 1)
        blend_probes(*source, PAIL_TEXEL_UINT16, 1, batch, count, sums);
    else if (type == PAIL_TEXEL_FLOAT && channel_count == 3)
        blend_probes(*source, PAIL_TEXEL_FLOAT, 3, batch, count, sums);
    else
        blend_probes(*source, type, channel_count, batch, count, sums);
}

/* Probes and levels for eight lookups. */
typedef struct {
    PailWide level;      /* with the share of the next level as its fraction */
    PailWide spacing;    /* in texels of the first level */
    PailWide falloff[2]; /* probe i along an axis weighs 1 - falloff * i * i */
    int reach[2];        /* the largest i that has weight in any lane */
    int first_level, last_level;
} ProbePlan;

PAIL_INLINE ProbePlan plan_probes(const WideLookup *lookups, int level_count)
{
    const PailWide zero = pail_wide(0), one = pail_wide(1);
    const PailFootprint *footprint = &lookups->footprint;
    PailWide variance =
        pail_wide_select(lookups->blurred, footprint->short_variance * 0.25f, footprint->short_variance);
    variance = pail_wide_max(variance, footprint->long_variance * (1 / (MAX_ANISOTROPY * MAX_ANISOTROPY)));
    variance = pail_wide_max(variance, pail_wide(PROBE_VARIANCE));

    /* Each level has four times the variance of the last, so the exponent gives the level. */
    PailWide ratio = variance * (1 / PROBE_VARIANCE);
    PailWideInt whole = (((PailWideInt)ratio >> 23) - 127) >> 1;
    PailWide fraction = ((PailWide)((PailWideInt)ratio - (whole << 24)) - one) * (1 / 3.0f);
    ProbePlan plan = {.level =
                          pail_wide_min(pail_wide_from_int(whole) + fraction, pail_wide(level_count - 1)),
                      .spacing = PROBE_SPACING * pail_wide_sqrt(variance)};
    plan.first_level =
        (int)pail_wide_smallest(pail_wide_select(lookups->active, plan.level, pail_wide(level_count)));
    plan.last_level = (int)ceilf(pail_wide_largest(pail_wide_select(lookups->active, plan.level, zero)));

    /* The probes make up the variance that their level lacks. A parabola of radius r has r * r / 5; the
     * second line fits the case of only three probes. */
    const PailWide wanted[2] = {footprint->long_variance, footprint->short_variance};
    for (int axis = 0; axis < 2; axis++) {
        PailWide lacking = pail_wide_max(wanted[axis] / variance - one, zero);
        PailWide radius_squared =
            pail_wide_max(lacking * (5 / (PROBE_SPACING * PROBE_SPACING)), lacking * 0.15f + 0.95f);
        plan.falloff[axis] = one / radius_squared;
        plan.reach[axis] =
            (int)sqrtf(pail_wide_largest(pail_wide_select(lookups->active, radius_squared, zero)));
    }
    return plan;
}

PAIL_INLINE float full_value(PailTexelType type)
{
    return type == PAIL_TEXEL_UINT8 ? (float)UINT8_MAX : type == PAIL_TEXEL_UINT16 ? (float)UINT16_MAX : 1.0f;
}

PAIL_INLINE void filter(Mapping mapping, const PailTexelSource *source, const PailTextureQuery *query,
                        const WideLookup *lookups, float *results)
{
    const PailWide zero = pail_wide(0);
    const PailTexture *texture = source->texture;
    pail_assert(query->first_channel + query->channel_count <= texture->info.channel_count);
    ProbePlan plan = plan_probes(lookups, texture->level_count);
    PailWide sums[PAIL_LOOKUP_MAX_CHANNELS] = {zero, zero, zero, zero};
    PailWide total = pail_wide(1e-30f);
    ProbeBatch batch;
    int count = 0;
    for (int across = -plan.reach[1]; across <= plan.reach[1]; across++) {
        PailWide row_weight = pail_wide_max(1 - plan.falloff[1] * (float)(across * across), zero);
        row_weight = pail_wide_select(lookups->active, row_weight, zero);
        for (int along = -plan.reach[0]; along <= plan.reach[0]; along++) {
            PailWide weight = row_weight * pail_wide_max(1 - plan.falloff[0] * (float)(along * along), zero);
            PailWide2 offset = pail_footprint_offset(&lookups->footprint, plan.spacing * (float)along,
                                                     plan.spacing * (float)across);
            TexturePosition place = place_probe(mapping, texture, lookups, offset);
            total += weight;
            for (int level = plan.first_level; level <= plan.last_level; level++) {
                PailWide share = weight * pail_wide_max(1 - pail_wide_abs(plan.level - (float)level), zero);
                if (!pail_mask_any(pail_wide_less(zero, share)))
                    continue;
                queue_probe(mapping, source, &texture->levels[level], &place, share, &batch, count++);
                if (count == PAIL_PROBE_BATCH) {
                    add_probes(source, query->channel_count, &batch, count, sums);
                    count = 0;
                }
            }
        }
    }
    add_probes(source, query->channel_count, &batch, count, sums);
    total *= full_value(texture->info.type);
    for (int channel = 0; channel < query->channel_count; channel++)
        pail_wide_store(results + channel * query->stride, sums[channel] / total);
}

PAIL_INLINE PailWide2 load_in_texels(const float *steps, int stride, int first, const PailTextureInfo *info)
{
    return (PailWide2){pail_wide_load(steps + first) * (float)info->width,
                       pail_wide_load(steps + stride + first) * (float)info->height};
}

/* Draws a place toward its texel's centre, so that the blend into the next texel takes only one `step`, which
 * is in texels. From a step of 1 the place stays. */
PAIL_INLINE PailWide sharpen(PailWide place, PailWide step, float size)
{
    PailWide position = place * size, edge = pail_wide_floor(position + 0.5f);
    PailWide steps = (position - edge) / pail_wide_clamp(step, pail_wide(1e-6f), pail_wide(1));
    return (edge + pail_wide_clamp(steps, pail_wide(-0.5f), pail_wide(0.5f))) / size;
}

/* A cubic B-spline over four texels is a blend of two linear lookups (Sigg and Hadwiger, 2005). */
typedef struct {
    PailWide place[2], weight[2];
} CubicPair;

PAIL_INLINE CubicPair cubic_pair(PailWide place, float size)
{
    PailWide position = place * size - 0.5f, whole = pail_wide_floor(position), f = position - whole,
             g = 1 - f;
    PailWide outer[2] = {g * g * g / 6, f * f * f / 6};
    PailWide near = outer[0] + 2 / 3.0f - f * f * (1 - f / 2), far = 1 - near;
    return (CubicPair){{(whole + 0.5f - outer[0] / near) / size, (whole + 1.5f + outer[1] / far) / size},
                       {near, far}};
}

static void filter_cubic(const PailTexelSource *source, const PailTextureQuery *query, WideLookup lookups,
                         float *results)
{
    const PailTextureInfo *info = &source->texture->info;
    CubicPair across = cubic_pair(pail_wide_keep(lookups.active, lookups.centre.x), info->width);
    CubicPair down = cubic_pair(pail_wide_keep(lookups.active, lookups.centre.y), info->height);
    PailTextureQuery packed = *query;
    packed.stride = PAIL_LANES;
    PailWide sums[PAIL_LOOKUP_MAX_CHANNELS] = {{0}};
    for (int corner = 0; corner < 4; corner++) {
        float found[PAIL_LOOKUP_MAX_CHANNELS * PAIL_LANES];
        lookups.centre.x = across.place[corner % 2];
        lookups.centre.y = down.place[corner / 2];
        filter(FLAT, source, &packed, &lookups, found);
        for (int channel = 0; channel < query->channel_count; channel++)
            sums[channel] += across.weight[corner % 2] * down.weight[corner / 2] *
                             pail_wide_load(found + channel * PAIL_LANES);
    }
    for (int channel = 0; channel < query->channel_count; channel++)
        pail_wide_store(results + channel * query->stride, sums[channel]);
}

static void look_up_texture(PailTextureReader *reader, const PailTexture *texture,
                            const PailTextureQuery *query, float *results)
{
    const PailTextureInfo *info = &texture->info;
    PailTexelSource source = pail_texel_source(reader, texture, query->first_channel);
    WideLookup lookups = {.x_step.x = pail_wide(1.0f / info->width),
                          .y_step.y = pail_wide(1.0f / info->height)};
    for (int axis = 0; axis < 2; axis++)
        lookups.wrap[axis] = query->overrides_wrap[axis] ? query->wrap[axis] : info->wrap[axis];
    for (int first = 0; first < query->stride; first += PAIL_LANES) {
        PailWide2 blur = pail_blur_in_texels(query, first, info);
        lookups.active = pail_wide_load_int(query->active + first);
        lookups.blurred = pail_wide_less(pail_wide(0), blur.x + blur.y);
        lookups.centre.x = pail_wide_load(query->at + first);
        lookups.centre.y = pail_wide_load(query->at + query->stride + first);
        PailWide2 u = load_in_texels(query->along_u, query->stride, first, info);
        PailWide2 v = load_in_texels(query->along_v, query->stride, first, info);
        lookups.footprint = pail_footprint(u, v, blur);
        if (query->magnification == PAIL_MAGNIFY_NEAREST) {
            lookups.centre.x =
                sharpen(lookups.centre.x, pail_wide_abs(u.x) + pail_wide_abs(v.x) + blur.x, info->width);
            lookups.centre.y =
                sharpen(lookups.centre.y, pail_wide_abs(u.y) + pail_wide_abs(v.y) + blur.y, info->height);
        }
        if (query->magnification == PAIL_MAGNIFY_CUBIC)
            filter_cubic(&source, query, lookups, results + first);
        else
            filter(FLAT, &source, query, &lookups, results + first);
    }
}

/* The footprint is measured on the plane that touches the sphere, with x toward the east. */
PAIL_INLINE WideLookup environment_lookups(const PailTextureQuery *query, int first, float texels_per_radian)
{
    PailWide3 direction = pail_wide3_load(query->at, query->stride, first);
    PailWide inverse_length = 1 / pail_wide_sqrt(pail_wide3_dot(direction, direction) + 1e-30f);
    PailWide3 d = pail_wide3_scale(direction, inverse_length);
    PailWide y =
        pail_wide_select(pail_wide_less(d.x * d.x + d.y * d.y, pail_wide(1e-20f)), pail_wide(1), d.y);
    PailWide3 east =
        pail_wide3_scale((PailWide3){-y, d.x, pail_wide(0)}, 1 / pail_wide_sqrt(d.x * d.x + y * y));
    PailWide3 south = {d.z * east.y, -d.z * east.x, d.y * east.x - d.x * east.y};
    PailWide3 along_u = pail_wide3_scale(pail_wide3_load(query->along_u, query->stride, first),
                                         inverse_length * texels_per_radian);
    PailWide3 along_v = pail_wide3_scale(pail_wide3_load(query->along_v, query->stride, first),
                                         inverse_length * texels_per_radian);
    /* Wider than this, the probes would only crowd the rim of the half of the sphere that the plane covers.
     */
    const PailWide widest = pail_wide(2);
    PailWide2 blur = {
        pail_wide_min(pail_blur_load(query->s_blur, first) * PAIL_PI, widest) * texels_per_radian,
        pail_wide_min(pail_blur_load(query->t_blur, first) * PAIL_PI, widest) * texels_per_radian};
    return (WideLookup){
        .centre = d,
        .x_step = pail_wide3_scale(east, pail_wide(1 / texels_per_radian)),
        .y_step = pail_wide3_scale(south, pail_wide(1 / texels_per_radian)),
        .footprint =
            pail_footprint((PailWide2){pail_wide3_dot(along_u, east), pail_wide3_dot(along_u, south)},
                           (PailWide2){pail_wide3_dot(along_v, east), pail_wide3_dot(along_v, south)}, blur),
        .active = pail_wide_load_int(query->active + first),
        .blurred = pail_wide_less(pail_wide(0), blur.x + blur.y),
    };
}

/* Parallels lengthen toward the equator, so a blend of two rows favours the one nearer to the pole: the first
 * by 8%. This step in t leaves each row its own solid angle. */
PAIL_INLINE PailWide toward_equator(PailWide3 d, float height)
{
    PailWide cotangent = d.z / pail_wide_sqrt(d.x * d.x + d.y * d.y + 1e-30f), most = pail_wide(1.0f / 12);
    return pail_wide_clamp(cotangent * (PAIL_PI / (24 * height)), -most, most) / height;
}

/* One probe of the first level. */
static void interpolate_environment(Mapping mapping, const PailTexelSource *source,
                                    const PailTextureQuery *query, int first, float *results)
{
    const PailTexture *texture = source->texture;
    PailWide3 direction = pail_wide3_load(query->at, query->stride, first);
    TexturePosition place =
        mapping == LATLONG ? place_on_latlong(direction) : place_on_cube(direction, texture->info.face_scale);
    if (mapping == LATLONG)
        place.t += toward_equator(direction, (float)texture->info.height);
    PailMask active = pail_wide_load_int(query->active + first);
    PailWide sums[PAIL_LOOKUP_MAX_CHANNELS] = {{0}};
    if (pail_mask_any(active)) {
        ProbeBatch batch;
        queue_probe(mapping, source, texture->levels, &place,
                    pail_wide_keep(active, pail_wide(1 / full_value(texture->info.type))), &batch, 0);
        add_probes(source, query->channel_count, &batch, 1, sums);
    }
    for (int channel = 0; channel < query->channel_count; channel++)
        pail_wide_store(results + channel * query->stride, pail_wide_keep(active, sums[channel]));
}

/* Any picture that is not a cube counts as latitude and longitude. */
static void look_up_environment(PailTextureReader *reader, const PailTexture *texture,
                                const PailTextureQuery *query, float *results)
{
    const PailTextureInfo *info = &texture->info;
    PailTexelSource source = pail_texel_source(reader, texture, query->first_channel);
    Mapping mapping = info->kind == PAIL_TEXTURE_CUBE ? CUBE : LATLONG;
    float texels_per_radian = mapping == CUBE ? info->height * info->face_scale / PAIL_PI
                                              : pail_max(info->width * 0.5f, info->height) / PAIL_PI;
    for (int first = 0; first < query->stride; first += PAIL_LANES) {
        if (!query->along_u) {
            interpolate_environment(mapping, &source, query, first, results + first);
            continue;
        }
        WideLookup lookups = environment_lookups(query, first, texels_per_radian);
        filter(mapping, &source, query, &lookups, results + first);
    }
}

const PailLookupKernels PAIL_KERNEL(pail_lookup_kernels) = {look_up_texture, look_up_environment,
                                                            PAIL_KERNEL(pail_shadow_kernel)};
