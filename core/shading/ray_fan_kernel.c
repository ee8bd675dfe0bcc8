/* A sample is a point in the unit disk, raised on to the cone's cap.
 *
 * The analytic sampler maps a golden-ratio lattice, shifted at random for each point, on to the disk. Sample
 * i lies in the i-th sector at every point, so neighbouring rays go the same way and share their walk. */
#include "shading/ray_fan.h"

#include "base/hash.h"
#include "base/wide3.h"

#define GOLDEN_FRACTION 0.6180339887498949

struct PailFanVector {
    PailWide3 origin, axis, tangent, bitangent;
    PailWide3 face_normal, smooth_normal; /* unit, and on one side */
    PailWide offset, near, far;
    PailWide nearness; /* one over the distance to the target, if there is one */
    PailWide versine;  /* 1 - cos of the cone's half angle */
    PailWide shifts[3];
};

/* Within 4e-6 for -pi/2 to pi/2. */
PAIL_INLINE PailWide sine(PailWide x)
{
    PailWide xx = x * x;
    return x * (1 + xx * (-1 / 6.0f + xx * (1 / 120.0f + xx * (-1 / 5040.0f + xx * (1 / 362880.0f)))));
}

PAIL_INLINE PailWide length_squared(PailWide3 v)
{
    return pail_wide3_dot(v, v);
}

PAIL_INLINE PailWide fraction(PailWide x)
{
    return x - pail_wide_floor(x);
}

/* The frame of Duff and others, "Building an orthonormal basis, revisited". */
PAIL_INLINE void complete_frame(PailFanVector *vector)
{
    PailWide3 n = vector->axis;
    PailWide sign = pail_wide_select(pail_wide_less(n.z, pail_wide(0)), pail_wide(-1), pail_wide(1));
    PailWide a = -1 / (sign + n.z), b = n.x * n.y * a;
    vector->tangent = (PailWide3){1 + sign * n.x * n.x * a, sign * b, -sign * n.x};
    vector->bitangent = (PailWide3){b, sign + n.y * n.y * a, -n.y};
}

static PailPcg generator_for(const PailRayQuery *query, int point, int sample)
{
    return (PailPcg){pail_hash_child(query->grid->key ^ query->seed,
                                     (uint64_t)sample << 32 | pail_grid_point_key(query->grid, point))};
}

PAIL_INLINE void set_surface(PailFanVector *vector, const PailFanSurface *surface, int stride, int first)
{
    PailWide3 smooth = pail_wide3_load(surface->smooth_normal, stride, first);
    vector->face_normal = pail_wide3_normalize(pail_wide3_load(surface->face_normal, stride, first));
    PailMask opposed = pail_wide_less(pail_wide3_dot(smooth, vector->face_normal), pail_wide(0));
    vector->smooth_normal = pail_wide3_select(opposed, pail_wide3_scale(smooth, pail_wide(-1)), smooth);

    /* An origin that the shader has moved off the surface stays where it is. */
    PailWide offset = pail_wide_load(surface->offset + first),
             tolerance = pail_wide_load(surface->tolerance + first);
    PailWide3 away = pail_wide3_sub(vector->origin, pail_wide3_load(surface->point, stride, first));
    PailMask on_surface = pail_wide_less_equal(length_squared(away), tolerance * tolerance) &
                          pail_wide_less(pail_wide(0.5f), length_squared(vector->face_normal));
    PailWide3 shifted = pail_wide3_add(vector->origin, pail_wide3_load(surface->shift, stride, first));
    vector->origin = pail_wide3_select(on_surface, shifted, vector->origin);
    vector->offset = pail_wide_select(on_surface, offset, pail_wide(0));
    vector->face_normal = pail_wide3_select(on_surface, vector->face_normal, pail_wide3((PailVec3){0, 0, 0}));
    vector->near = pail_wide_max(
        vector->near, pail_wide_select(on_surface, pail_wide_load(surface->min_distance + first), offset));
}

PAIL_INLINE PailMask open_vector(PailFanVector *vector, const PailRayQuery *query,
                                 const PailFanSurface *surface, int first)
{
    const PailWide zero = pail_wide(0), farthest = pail_wide(PAIL_RAY_FARTHEST);
    int stride = query->grid->stride;
    PailWide3 origin = pail_wide3_load(query->origin, stride, first);
    PailWide3 axis = pail_wide3_load(query->axis ? query->axis : query->target, stride, first);
    if (!query->axis) {
        /* Shaders name the two ends in either order. Start from the one at the surface. */
        PailWide3 point = pail_wide3_load(surface->point, stride, first), target = axis;
        PailMask backward = pail_wide_less(length_squared(pail_wide3_sub(target, point)),
                                           length_squared(pail_wide3_sub(origin, point)));
        axis = pail_wide3_select(backward, pail_wide3_sub(origin, target), pail_wide3_sub(target, origin));
        origin = pail_wide3_select(backward, target, origin);
    }
    /* Shrink first, since the way to a very distant light has no finite square. */
    PailWide size = pail_wide_abs(axis.x) + pail_wide_abs(axis.y) + pail_wide_abs(axis.z);
    vector->origin = origin;
    vector->axis = pail_wide3_normalize(pail_wide3_scale(axis, 1 / size));
    complete_frame(vector);

    PailWide bias = query->bias ? pail_wide_load(query->bias + first) : pail_wide(-1);
    bias = pail_wide_select(pail_wide_less(bias, zero),
                            pail_wide(query->grid->primitive->attributes->trace_bias), bias);
    vector->near = pail_wide_clamp(bias, zero, farthest);
    set_surface(vector, surface, stride, first);
    vector->far = query->max_distance
                      ? pail_wide_clamp(pail_wide_load(query->max_distance + first), zero, farthest)
                      : farthest;
    if (!query->axis) {
        PailWide distance = pail_wide3_dot(axis, vector->axis);
        vector->far = pail_wide_min(vector->far, distance * 0.9999f - vector->near - 2 * vector->offset);
        vector->nearness = 1 / distance;
    }

    PailWide widest = pail_wide(query->cosine_weighted ? PAIL_PI / 2 : PAIL_PI);
    PailWide half_sine =
        query->cone ? sine(0.5f * pail_wide_clamp(pail_wide_load(query->cone + first), zero, widest)) : zero;
    vector->versine = 2 * half_sine * half_sine;
    return pail_wide_less(length_squared(origin), farthest * farthest) &
           pail_wide_less(pail_wide(0.5f), length_squared(vector->axis)) &
           pail_wide_less(vector->near, vector->far) & pail_wide_less(vector->offset, farthest);
}

static void open_fan(PailFan *fan, const PailFanSurface *surface, PailArena *scratch)
{
    const PailRayQuery *query = fan->query;
    fan->vectors = pail_arena_array0(scratch, PailFanVector, fan->span / PAIL_LANES);
    fan->valid = pail_arena_array(scratch, int32_t, fan->span);
    for (int first = 0; first < fan->span; first += PAIL_LANES) {
        PailFanVector *vector = &fan->vectors[first / PAIL_LANES];
        PailMask valid =
            pail_wide_load_int(query->running + first) & (PAIL_LANE_NUMBERS + first < query->grid->count);
        if (pail_mask_any(valid))
            valid &= open_vector(vector, query, surface, first);
        pail_wide_store_int(fan->valid + first, valid);
        for (int lane = 0; lane < PAIL_LANES && (query->cone || fan->round_count > 0); lane++) {
            PailPcg pcg = generator_for(query, first + lane, -1);
            for (int i = 0; i < 3; i++)
                vector->shifts[i][lane] = pail_pcg_next(&pcg);
        }
    }
}

PAIL_INLINE PailWide3 disk_points(const PailFan *fan, const PailFanVector *vector, int first, int sample)
{
    PailWide3 points = {0};
    if (fan->sampler == PAIL_SAMPLER_REJECTION) {
        for (int lane = 0; lane < PAIL_LANES; lane++) {
            PailPcg pcg = generator_for(fan->query, first + lane, sample);
            PailVec3 point = pail_disk_by_rejection(&pcg);
            points.x[lane] = point.x;
            points.y[lane] = point.y;
        }
        return points;
    }
    double step = sample * GOLDEN_FRACTION;
    PailWide radius = pail_wide_sqrt(fraction(vector->shifts[0] + (float)(step - (int)step)));
    PailWide half_angle = (((float)sample + vector->shifts[1]) / (float)fan->sample_count - 0.5f) * PAIL_PI;
    PailWide half_sine = sine(half_angle), half_cosine = sine(PAIL_PI / 2 - pail_wide_abs(half_angle));
    points.x = radius * (1 - 2 * half_sine * half_sine);
    points.y = radius * 2 * half_sine * half_cosine;
    return points;
}

/* Raising the disk straight up weights by the cosine; keeping its areas gives a uniform cap. */
PAIL_INLINE PailWide3 raise_to_cap(const PailFanVector *vector, PailWide3 disk, bool cosine_weighted)
{
    const PailWide zero = pail_wide(0);
    PailWide area = disk.x * disk.x + disk.y * disk.y;
    PailWide sine_squared = vector->versine * (2 - vector->versine);
    PailWide height = cosine_weighted ? pail_wide_sqrt(pail_wide_max(1 - area * sine_squared, zero))
                                      : 1 - area * vector->versine;
    PailWide scale =
        pail_wide_sqrt(pail_wide_max(cosine_weighted ? sine_squared : vector->versine * (1 + height), zero));
    PailWide3 aside = pail_wide3_add(pail_wide3_scale(vector->tangent, disk.x * scale),
                                     pail_wide3_scale(vector->bitangent, disk.y * scale));
    return pail_wide3_add(aside, pail_wide3_scale(vector->axis, height));
}

/* A ray that starts off its surface must still end at its target. Moved as a whole, it would end behind the
 * ceiling that holds its lamp. Returns its new length as a share of the old. */
PAIL_INLINE PailWide keep_target(const PailFanVector *vector, PailWide offset, PailWide3 *direction)
{
    PailWide3 way =
        pail_wide3_sub(*direction, pail_wide3_scale(vector->face_normal, offset * vector->nearness));
    PailWide length = pail_wide_sqrt(length_squared(way));
    *direction = pail_wide3_scale(way, 1 / length);
    return length;
}

static void aim(const PailFan *fan, int sample, const PailRayBatch *rays, int32_t *below_face)
{
    const PailWide zero = pail_wide(0);
    int way = sample % fan->sample_count, round = sample / fan->sample_count;
    float moment = ((float)way + (float)round / (float)MAX(fan->round_count, 1)) / (float)fan->sample_count;
    for (int first = 0; first < fan->span; first += PAIL_LANES) {
        const PailFanVector *vector = &fan->vectors[first / PAIL_LANES];
        PailWide3 direction = vector->axis;
        if (fan->query->cone)
            direction =
                raise_to_cap(vector, disk_points(fan, vector, first, way), fan->query->cosine_weighted);
        PailWide rise = pail_wide3_dot(direction, vector->face_normal);
        PailWide offset = pail_wide_select(pail_wide_less(rise, zero), -vector->offset, vector->offset);
        pail_wide3_store(rays->origin, rays->stride, first,
                         pail_wide3_add(vector->origin, pail_wide3_scale(vector->face_normal, offset)));
        PailWide3 aimed = direction;
        PailWide stretch = fan->query->axis ? pail_wide(1) : keep_target(vector, offset, &aimed);
        pail_wide3_store(rays->direction, rays->stride, first, aimed);
        pail_wide_store(rays->near + first, vector->near);
        pail_wide_store(rays->far + first, vector->far * stretch);
        if (fan->round_count > 0)
            pail_wide_store(rays->time + first,
                            (fraction(vector->shifts[2] + moment) + (float)fan->slice.index) /
                                (float)fan->slice.count);
        PailMask disagree = pail_wide_less(rise * pail_wide3_dot(direction, vector->smooth_normal), zero);
        pail_wide_store_int(below_face + first, disagree & pail_wide_load_int(fan->valid + first));
    }
}

const PailFanKernels PAIL_KERNEL(pail_fan_kernels) = {open_fan, aim};
