/* Follows paths from a pixel to the emitters. A packet holds eight neighbouring directions, so its rays
 * mostly meet the same surfaces. At glass a path goes both ways, until a branch is too faint to matter. */
#include "base/assert.h"
#include "cast.h"
#include "outline.h"
#include "tracer.h"

/* A throughput below this is subject to Russian roulette; that of the first reflection off glass is above it.
 * A whole packet survives or ends together, since a single surviving ray costs as much as eight. */
#define ROULETTE_THRESHOLD (1.0f / 64)

/* Boundaries that neither reflect nor bend light are no bounces, so a path needs this limit too. */
enum { MAX_CROSSINGS = 4096 };

typedef struct {
    Rays rays;
    PailWide throughput[3];
    PailWideInt bounces_left;
    PailWideBits hue;          /* as a fraction, from violet to red */
    PailMask is_monochromatic; /* dispersion has narrowed the throughput to the hue */
    uint32_t key;              /* decides the roulette */
} Paths;

typedef struct {
    Light2dTracer *tracer;
    const Light2dScene *scene;
    double light[3][PAIL_LANES]; /* in doubles, so that the mean of equal samples is exact */
} Pixel;

static void trace_paths(Pixel *pixel, Paths *paths);

PAIL_INLINE uint32_t mix_bits(uint32_t bits)
{
    bits = (bits ^ (bits >> 16)) * 0x9e3779b1u;
    bits = (bits ^ (bits >> 15)) * 0x85ebca77u;
    return bits ^ (bits >> 14);
}

/* ---- Materials */

/* The solid of the first lane in `waiting`. Moves all the lanes that share it from there to `lanes`. */
PAIL_INLINE const Light2dSolid *next_solid(const Pixel *pixel, PailWideInt solids, PailMask *waiting,
                                           PailMask *lanes)
{
    int index = solids[pail_mask_first_lane(*waiting)];
    pail_assert(index >= 0 && index < (int)pixel->scene->solids->len);
    *lanes = *waiting & pail_wide_equal_int(solids, pail_wide_int(index));
    *waiting &= ~*lanes;
    return &g_array_index(pixel->scene->solids, Light2dSolid, index);
}

PAIL_INLINE PailMask is_opaque(const Pixel *pixel, PailWideInt solids)
{
    return ~pail_wide_less_int(solids, pail_wide_int(pixel->scene->first_opaque));
}

/* Gathers the light of opaque solids. Returns the lanes in which they are mirrors too. */
PAIL_INLINE PailMask add_emission(Pixel *pixel, const Paths *paths, PailWideInt solids, PailMask waiting)
{
    PailMask mirrors = {0};
    for (PailMask lanes; pail_mask_any(waiting);) {
        const Light2dSolid *solid = next_solid(pixel, solids, &waiting, &lanes);
        for (int channel = 0; channel < 3; channel++)
            pail_wide_accumulate(pixel->light[channel],
                                 pail_wide_keep(lanes, paths->throughput[channel] * solid->emit[channel]));
        if (solid->reflect > 0)
            mirrors |= lanes;
    }
    return mirrors;
}

/* e^-x for x >= 0, to a few parts in a million: a power of two times a Taylor series around it. */
PAIL_INLINE PailWide exp_negative(PailWide x)
{
    x = pail_wide_min(x, pail_wide(80));
    PailWideInt halvings = pail_wide_to_int(x * (float)(1 / G_LN2) + 0.5f);
    PailWide rest = pail_wide_from_int(halvings) * (float)G_LN2 - x;
    PailWide series = pail_wide(1);
    for (int term = 6; term > 0; term--)
        series = 1 + series * rest * (1.0f / (float)term);
    return series * (PailWide)((127 - halvings) << 23);
}

/* Beer and Lambert's law, over the way to the hit. */
PAIL_INLINE void absorb(const Pixel *pixel, Paths *paths, const Hits *hits)
{
    for (PailMask lanes,
         waiting = paths->rays.active & pail_wide_less_int(pail_wide_int(LIGHT2D_AIR), hits->medium);
         pail_mask_any(waiting);) {
        const Light2dSolid *medium = next_solid(pixel, hits->medium, &waiting, &lanes);
        for (int channel = 0; channel < 3; channel++)
            if (medium->absorb[channel] > 0)
                paths->throughput[channel] *=
                    exp_negative(pail_wide_keep(lanes, hits->crossing.distance * medium->absorb[channel]));
    }
}

typedef struct {
    PailWide ior; /* at the path's hue; 1 for an opaque solid */
    PailWide reflect;
    PailMask disperses;
} Optics;

PAIL_INLINE Optics optics_of(const Pixel *pixel, const Paths *paths, PailWideInt solids)
{
    Optics optics = {.ior = pail_wide(1)};
    for (PailMask lanes,
         waiting = paths->rays.active & pail_wide_less_int(pail_wide_int(LIGHT2D_AIR), solids);
         pail_mask_any(waiting);) {
        const Light2dSolid *solid = next_solid(pixel, solids, &waiting, &lanes);
        optics.reflect = pail_wide_select(lanes, pail_wide(solid->reflect), optics.reflect);
        if (solid->ior > 0)
            optics.ior = pail_wide_select(
                lanes, solid->ior + solid->dispersion * (0.5f - pail_wide_hash_to_unit(paths->hue)),
                optics.ior);
        if (solid->dispersion > 0)
            optics.disperses |= lanes;
    }
    return optics;
}

/* A smooth bump whose mean over all hues is 1, so that the hues add up to white. */
PAIL_INLINE PailWide hue_response(PailWide hue, float center, float half_width)
{
    PailWide offset = (hue - center) * (1 / half_width);
    PailWide parabola = pail_wide_max(1 - offset * offset, pail_wide(0));
    return parabola * parabola * (15 / (16 * half_width));
}

PAIL_INLINE void narrow_to_hue(Paths *paths, PailMask lanes)
{
    lanes &= ~paths->is_monochromatic;
    if (!pail_mask_any(lanes))
        return;
    PailWide hue = pail_wide_hash_to_unit(paths->hue);
    PailWide color[] = {0.92f * hue_response(hue, 0.74f, 0.26f) + 0.08f * hue_response(hue, 0.12f, 0.12f),
                        hue_response(hue, 0.5f, 0.26f), hue_response(hue, 0.25f, 0.25f)};
    for (int channel = 0; channel < 3; channel++)
        paths->throughput[channel] *= pail_wide_select(lanes, color[channel], pail_wide(1));
    paths->is_monochromatic |= lanes;
}

/* ---- Boundaries */

typedef struct {
    Vectors point, normal; /* which faces the ray */
    PailWide error;
    PailWide cosine_in, cosine_out;
    PailWide ratio; /* of the index on this side to that on the other */
    PailWide reflectance, transmittance;
    PailMask is_seam; /* light passes as if nothing were there */
} Boundary;

/* Fresnel's equations for unpolarised light. Past the critical angle cosine_out is 0, and they give 1. */
PAIL_INLINE PailWide fresnel(const Boundary *boundary)
{
    PailWide in = boundary->cosine_in, out = boundary->cosine_out, ratio = boundary->ratio;
    PailWide perpendicular = (ratio * in - out) / (ratio * in + out),
             parallel = (in - ratio * out) / (in + ratio * out);
    return (perpendicular * perpendicular + parallel * parallel) * 0.5f;
}

/* The solid on the far side. Behind a clear one's surface there may be another that touches or overlaps it.
 */
PAIL_INLINE PailWideInt solid_beyond(Pixel *pixel, const Rays *rays, const Hits *hits,
                                     const Boundary *boundary)
{
    Rays probes = {along(boundary->point, boundary->normal, -boundary->error), rays->direction,
                   rays->active & ~is_opaque(pixel, hits->solid)};
    if (!pail_mask_any(probes.active))
        return hits->solid;
    Hits found;
    light2d_cast(pixel->scene, &probes, 0, pixel->tracer->scratch, &found);
    return pail_wide_select_int(probes.active, found.medium, hits->solid);
}

PAIL_INLINE Boundary locate_boundary(const Pixel *pixel, const Rays *rays, const Hits *hits)
{
    Normals normals = light2d_hit_normals(pixel->scene, rays, hits);
    PailWide facing = pail_wide_select(hits->entering, pail_wide(1), pail_wide(-1));
    Vectors normal = {normals.outward.x * facing, normals.outward.y * facing};
    return (Boundary){
        .point = along(rays->origin, rays->direction, pail_wide_keep(rays->active, hits->crossing.distance)),
        .normal = normal,
        .error = normals.error,
        .cosine_in = pail_wide_max(-dot(normal, rays->direction), pail_wide(1e-6f)),
    };
}

PAIL_INLINE void evaluate_boundary(const Pixel *pixel, Paths *paths, PailWideInt medium, PailWideInt beyond,
                                   Boundary *boundary)
{
    Optics here = optics_of(pixel, paths, medium), there = optics_of(pixel, paths, beyond);
    PailMask opaque = is_opaque(pixel, beyond), changes = ~pail_wide_equal_int(medium, beyond);
    narrow_to_hue(paths, (here.disperses | there.disperses) & changes & ~opaque);

    PailMask bends = pail_wide_less(pail_wide(0), pail_wide_abs(here.ior - there.ior)) & ~opaque;
    PailWide ratio = boundary->ratio = here.ior / there.ior, cosine = boundary->cosine_in;
    PailWide cosine_out =
        pail_wide_sqrt(pail_wide_max(1 - ratio * ratio * (1 - cosine * cosine), pail_wide(0)));
    boundary->cosine_out = pail_wide_select(bends, cosine_out, cosine);

    /* The surface belongs to the solid that takes precedence. */
    PailWide coating = pail_wide_keep(
        changes, pail_wide_select(pail_wide_less_int(medium, beyond), there.reflect, here.reflect));
    boundary->reflectance = coating + (1 - coating) * pail_wide_keep(bends, fresnel(boundary));
    boundary->transmittance = pail_wide_keep(~opaque, 1 - boundary->reflectance);
    boundary->is_seam = ~bends & ~opaque;
}

PAIL_INLINE void russian_roulette(Paths *paths)
{
    PailWide strength =
        pail_wide_max(pail_wide_max(paths->throughput[0], paths->throughput[1]), paths->throughput[2]);
    if (pail_mask_any(pail_wide_less(pail_wide(ROULETTE_THRESHOLD), strength)))
        return;
    float survival = 0;
    for (int lane = 0; lane < PAIL_LANES; lane++)
        survival = MAX(survival, strength[lane] / ROULETTE_THRESHOLD);
    if (survival <= (float)((paths->key >> 8) + 1) * 0x1p-24f) {
        paths->rays.active = pail_wide_int(0);
        return;
    }
    for (int channel = 0; channel < 3; channel++)
        paths->throughput[channel] *= 1 / survival;
}

/* Sends each path on by reflection or by Snell's law, and ends those that are spent. */
PAIL_INLINE void continue_paths(Paths *paths, const Boundary *boundary, PailMask reflects, uint32_t branch)
{
    Rays *rays = &paths->rays;
    PailWide scale = pail_wide_select(reflects, pail_wide(1), boundary->ratio);
    PailWide push =
        scale * boundary->cosine_in + pail_wide_select(reflects, boundary->cosine_in, -boundary->cosine_out);
    Vectors scaled = {rays->direction.x * scale, rays->direction.y * scale};
    rays->direction = normalize(along(scaled, boundary->normal, push));
    rays->origin = along(boundary->point, boundary->normal,
                         pail_wide_select(reflects, boundary->error, -boundary->error));

    /* In the plane, refraction squeezes radiance by the ratio of the indices. */
    PailWide share =
        pail_wide_select(reflects, boundary->reflectance, boundary->transmittance * boundary->ratio);
    PailMask bounces = reflects | ~boundary->is_seam;
    rays->active &= pail_wide_less(pail_wide(0), share) &
                    (~bounces | pail_wide_less_int(pail_wide_int(0), paths->bounces_left));
    paths->bounces_left -= bounces & rays->active & 1;
    for (int channel = 0; channel < 3; channel++)
        paths->throughput[channel] = pail_wide_keep(rays->active, paths->throughput[channel] * share);
    paths->key = mix_bits(paths->key + branch);
    russian_roulette(paths);
}

/* Each lane goes on along its stronger branch, which keeps the packet full, and a copy takes the other. */
static void scatter(Pixel *pixel, Paths *paths, const Hits *hits)
{
    Boundary boundary = locate_boundary(pixel, &paths->rays, hits);
    PailWideInt beyond = solid_beyond(pixel, &paths->rays, hits, &boundary);
    add_emission(pixel, paths, beyond,
                 paths->rays.active & is_opaque(pixel, beyond) & ~is_opaque(pixel, hits->solid));
    evaluate_boundary(pixel, paths, hits->medium, beyond, &boundary);

    PailMask mostly_reflects = pail_wide_less(boundary.transmittance, boundary.reflectance);
    PailMask splits =
        paths->rays.active &
        pail_wide_less(pail_wide(0), pail_wide_min(boundary.reflectance, boundary.transmittance));
    if (pail_mask_any(splits)) {
        Paths weaker = *paths;
        weaker.rays.active = splits;
        continue_paths(&weaker, &boundary, ~mostly_reflects, 1);
        trace_paths(pixel, &weaker);
    }
    continue_paths(paths, &boundary, mostly_reflects, 2);
}

/* ---- Paths */

PAIL_INLINE void count_work(Light2dCounts *counts, const Hits *hits, PailMask active, PailMask has_hit)
{
    guint64 rays = __builtin_popcount(pail_mask_bits(active));
    counts->rays += rays;
    counts->hits += __builtin_popcount(pail_mask_bits(has_hit));
    counts->box_tests += rays * hits->box_tests;
    counts->primitive_tests += rays * hits->primitive_tests;
}

/* Takes the paths to their next hits. Returns whether any of them go on from there. */
PAIL_INLINE bool advance(Pixel *pixel, Paths *paths, Hits *hits)
{
    PailMask active = paths->rays.active;
    light2d_cast(pixel->scene, &paths->rays, LIGHT2D_FAR / 2, pixel->tracer->scratch, hits);
    PailMask has_hit = pail_wide_less_int(pail_wide_int(LIGHT2D_AIR), hits->solid);
    count_work(&pixel->tracer->counts, hits, active, has_hit);
    PailMask starts_inside = is_opaque(pixel, hits->medium);
    add_emission(pixel, paths, hits->medium, starts_inside);
    paths->rays.active = active &= ~starts_inside & has_hit;
    if (!pail_mask_any(active))
        return false;
    absorb(pixel, paths, hits);
    PailMask opaque = is_opaque(pixel, hits->solid);
    paths->rays.active = active &= add_emission(pixel, paths, hits->solid, active & opaque) | ~opaque;
    return pail_mask_any(active);
}

PAIL_INLINE bool is_cancelled(const Pixel *pixel)
{
    return atomic_load_explicit(pixel->tracer->cancelled, memory_order_relaxed);
}

static void trace_paths(Pixel *pixel, Paths *paths)
{
    Hits hits;
    for (int crossing = 0; crossing < MAX_CROSSINGS && !is_cancelled(pixel); crossing++) {
        if (!pail_mask_any(paths->rays.active) || !advance(pixel, paths, &hits))
            return;
        scatter(pixel, paths, &hits);
    }
}

/* ---- Pixels */

/* 2^32 over the golden ratio, and over the plastic ratio and its square. Their multiples spread
 * evenly over a line and a square. */
#define GOLDEN 0x9e3779b9u
#define PLASTIC_X 0xc13fa9a9u
#define PLASTIC_Y 0x91e10da5u

/* The samples of a pixel form a lattice over direction, position and hue, which each pixel shifts. */
typedef struct {
    float left, top, width, height;
    float cosine, sine; /* of a turn by less than one stratum */
    uint32_t x, y, hue, key;
} Lattice;

PAIL_INLINE Lattice lattice_of(const Light2dView *view, int x, int y)
{
    const Light2dScene *scene = view->scene;
    uint32_t seed = mix_bits(y * LIGHT2D_MAX_RESOLUTION + x + 1);
    /* Neighbours differ widely in angle, so their errors cancel to the eye. */
    double angle = 2 * G_PI * (x * PLASTIC_X + y * PLASTIC_Y) * 0x1p-32 / view->samples;
    double width = scene->window_width * view->pixel_size / view->width;
    double height = scene->window_height * view->pixel_size / view->height;
    return (Lattice){
        .left = x * width - scene->window_width / 2,
        .top = y * height - scene->window_height / 2,
        .width = width,
        .height = height,
        .cosine = cos(angle),
        .sine = sin(angle),
        .x = mix_bits(seed + 1),
        .y = mix_bits(seed + 2),
        .hue = mix_bits(seed + 4),
        .key = mix_bits(seed + 3),
    };
}

PAIL_INLINE void trace_packet(Pixel *pixel, const Lattice *lattice, int first)
{
    const Light2dView *view = pixel->tracer->view;
    PailWideBits number = (PailWideBits)(PAIL_LANE_NUMBERS + first);
    Vectors stratum = {pail_wide_load(view->cosines + first), pail_wide_load(view->sines + first)};
    Vectors direction = {stratum.x * lattice->cosine - stratum.y * lattice->sine,
                         stratum.y * lattice->cosine + stratum.x * lattice->sine};
    Vectors origin = {
        lattice->left + lattice->width * pail_wide_hash_to_unit(number * PLASTIC_X + lattice->x),
        lattice->top + lattice->height * pail_wide_hash_to_unit(number * PLASTIC_Y + lattice->y)};
    Paths paths = {
        .rays = {origin, direction, pail_wide_less_int((PailWideInt)number, pail_wide_int(view->samples))},
        .throughput = {pail_wide(1), pail_wide(1), pail_wide(1)},
        .bounces_left = pail_wide_int(pixel->scene->bounces),
        .key = lattice->key + first,
        .hue = number * GOLDEN + lattice->hue,
        .is_monochromatic = pail_wide_int(0),
    };
    /* Most paths end at their first hit, so that step is inline. */
    Hits hits;
    if (advance(pixel, &paths, &hits)) {
        scatter(pixel, &paths, &hits);
        trace_paths(pixel, &paths);
    }
}

/* The opaque solid that covers the whole pixel, or NULL. */
PAIL_INLINE const Light2dSolid *find_covering_solid(const Light2dTracer *tracer, const Lattice *lattice)
{
    const Light2dScene *scene = tracer->view->scene;
    Light2dPoint middle = {lattice->left + lattice->width / 2, lattice->top + lattice->height / 2};
    Rays probe = {
        {pail_wide(middle.x), pail_wide(middle.y)}, {pail_wide(1), pail_wide(0)}, pail_wide_int(-1)};
    Hits hits;
    light2d_cast(scene, &probe, 0, tracer->scratch, &hits);
    if (hits.medium[0] < scene->first_opaque ||
        light2d_outline_is_near(scene, middle, hypotf(lattice->width, lattice->height) / 2))
        return NULL;
    return &g_array_index(scene->solids, Light2dSolid, hits.medium[0]);
}

void PAIL_KERNEL(light2d_trace_pixel)(Light2dTracer *tracer, int x, int y, float rgb[3])
{
    const Light2dView *view = tracer->view;
    Lattice lattice = lattice_of(view, x, y);
    const Light2dSolid *cover = find_covering_solid(tracer, &lattice);
    if (cover) {
        memcpy(rgb, cover->emit, sizeof cover->emit);
        return;
    }
    Pixel pixel = {.tracer = tracer, .scene = view->scene};
    for (int first = 0; first < view->samples && !is_cancelled(&pixel); first += PAIL_LANES)
        trace_packet(&pixel, &lattice, first);
    for (int channel = 0; channel < 3; channel++) {
        double sum = 0;
        for (int lane = 0; lane < PAIL_LANES; lane++)
            sum += pixel.light[channel][lane];
        rgb[channel] = sum / view->samples;
    }
}
