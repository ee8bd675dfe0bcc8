/* Paths go under a surface, walk, and come up elsewhere as from a white diffuse one. The whole counts as one
 * diffuse vertex, at the depth of the entry. */
#include "trace/objects.h"
#include "transport/path_glass.h"
#include "transport/path_stages.h"
#include "transport/phase.h"

/* A walk starts a rounding of its place under the surface, so shorter steps would darken it. */
#define LEAST_RADIUS_IN_ROUNDINGS 32.0f

/* A shader has bumped a normal that differs from the smooth one by more than the angle with this cosine. */
#define UNBUMPED_COSINE 0.999998f

enum { FOR_WAY_IN, FOR_FIRST_STEP, FOR_LOBE, WALK_DIMENSIONS };

PAIL_INLINE PailSobolPoint draw_for_walk(const PailWavefront *wave, const PailQueuedRays *ray, int purpose)
{
    return pail_sobol_point(ray->key ^ 0x5bd1e995U, wave->depth * WALK_DIMENSIONS + purpose, ray->sample);
}

/* ---- Going in */

/* After a diffuse bounce the spread of light hardly shows. Strands and particles have no inside, and that of
 * glass is taken. */
static PailMask may_walk(const PailWavefront *wave, const PailPaths *paths, const PailPathVertices *vertices)
{
    const PailWideInt zero = pail_wide_int(0);
    PailWideInt diffuse_bounces = (PailWideInt)PAIL_BOUNCE_COUNT(paths->bounces, PAIL_SCATTER_DIFFUSE);
    PailMask walks = vertices->active &
                     pail_wide_equal_int(diffuse_bounces | (paths->last_bounce & PAIL_LAST_DIFFUSE), zero) &
                     ~(is_inside(vertices) & positive(vertices->interior_ior));
    PAIL_FOR_LANES (lane, walks)
        if (pail_primitive_has_width(vertices->primitives[lane]))
            walks[lane] = 0;
    return wave->arrival.depths[PAIL_RAY_DIFFUSE] > 0 ? zero : walks;
}

void pail_paths_offer_walks(const PailWavefront *wave, const ScatteringVertices *at,
                            PailSubsurface *subsurface)
{
    PailWide3 place = at->vertices->position;
    PailWide reach =
        largest((PailWide3){pail_wide_abs(place.x), pail_wide_abs(place.y), pail_wide_abs(place.z)});
    PailWide least = pail_wide_max(PAIL_LEAST_WALK_RADIUS * at->ray.width,
                                   LEAST_RADIUS_IN_ROUNDINGS * PAIL_ORIGIN_ROUNDING * reach + 1e-20f);
    *subsurface = (PailSubsurface){
        .least_radius = pail_wide_select(may_walk(wave, at->paths, at->vertices), least, pail_wide(INFINITY)),
        .random = draw_for_walk(wave, &at->ray, FOR_LOBE).u};
}

/* Diffusely, or in the `refracted` lanes through a rough facet. What a bumped normal would let out again is
 * mirrored in the face. */
static PailWide3 way_in(const ScatteringVertices *at, PailSobolPoint point, PailMask refracted)
{
    const PailSubsurface *subsurface = at->bsdf.subsurface;
    PailPolarSample sample = pail_polar_sample(point.u, point.v);
    PailWide3 way =
        pail_about_axis(subsurface->normal, pail_polar_direction(sample, -pail_wide_sqrt(1 - sample.polar)));
    if (pail_mask_any(refracted)) {
        PailWide3 x = pail_about_axis(subsurface->normal, pail_wide3(pail_vec3(1, 0, 0)));
        PailWide3 y = pail_about_axis(subsurface->normal, pail_wide3(pail_vec3(0, 1, 0))),
                  to_eye = at->bsdf.to_eye;
        PailWide3 eye = pail_wide3_normalize(
            (PailWide3){pail_wide3_dot(to_eye, x), pail_wide3_dot(to_eye, y),
                        pail_wide_max(pail_wide3_dot(to_eye, subsurface->normal), pail_wide(1e-3f))});
        PailWide alpha = pail_wide_max(subsurface->roughness * subsurface->roughness, pail_wide(1e-4f));
        PailWide3 facet = pail_ggx_sample((PailGgxAlpha){alpha, alpha}, eye, sample);
        way = pail_wide3_select(
            refracted, pail_about_axis(subsurface->normal, pail_facet_refract(eye, facet, subsurface->ior)),
            way);
    }
    PailWide3 face = at->bsdf.geometric_normal;
    PailWide rise = pail_wide_max(pail_wide3_dot(way, face), pail_wide(0));
    way = pail_wide3_normalize(pail_wide3_sub(way, pail_wide3_scale(face, 2 * rise)));
    return pail_wide3_select(pail_wide_less(pail_wide(0.5f), pail_wide3_dot(way, way)), way,
                             pail_wide3_scale(face, pail_wide(-1)));
}

/* A thick slab reflects (1 - s)(1 - b s) / (1 + a s), where s^2 = loss / (1 - (1 - loss) anisotropy). Van de
 * Hulst gives a and b for diffuse light. Those for light that goes in at one cosine follow from the limits of
 * Chandrasekhar's H function for a white medium and for a dark one. A dark one also shows its anisotropy, by
 * a `dimming` that is fitted to simulated walks. */
typedef struct {
    PailWide a, b, dimming;
} SlabFit;

PAIL_INLINE SlabFit slab_fit(PailMask directed, PailWide cosine, PailWide anisotropy)
{
    cosine = pail_wide_max(cosine, pail_wide(0.1f));
    PailWide backward = pail_wide_min(anisotropy, pail_wide(0));
    return (SlabFit){pail_wide_select(directed, 1.8f * cosine - 0.05f, pail_wide(1.17f)),
                     pail_wide_select(directed, pail_wide(0.16f), pail_wide(0.139f)),
                     anisotropy * pail_wide_select(directed, 0.9f * cosine - 0.4f, -0.3f * backward)};
}

PAIL_INLINE PailWide loss_for_colour(SlabFit fit, PailWide colour, PailWide anisotropy)
{
    colour /= 1 - fit.dimming * (1 - colour) * (1 - colour) * (1 - colour);
    PailWide linear = 1 + fit.b + fit.a * colour;
    PailWide s = 2 * (1 - colour) / (linear + pail_wide_sqrt(linear * linear - 4 * fit.b * (1 - colour)));
    return s * s * (1 - anisotropy) / (1 - anisotropy * s * s);
}

/* The radius is the mean free path of the isotropic medium that is much the same. */
static void fill_medium(PailWalkers *walkers, const PailSubsurface *subsurface, SlabFit fit)
{
    PailWide anisotropy = walkers->anisotropy = subsurface->anisotropy, least = subsurface->least_radius;
    PailWide3 colour = subsurface->color, radius = subsurface->radius;
    PailWide scale = (float)(1 / G_LN2) / (1 - anisotropy);
    walkers->extinction =
        (PailWide3){scale / pail_wide_max(radius.x, least), scale / pail_wide_max(radius.y, least),
                    scale / pail_wide_max(radius.z, least)};
    walkers->loss =
        (PailWide3){loss_for_colour(fit, colour.x, anisotropy), loss_for_colour(fit, colour.y, anisotropy),
                    loss_for_colour(fit, colour.z, anisotropy)};
}

static PailWalkers walkers_new(const PailWavefront *wave, const ScatteringVertices *at)
{
    const PailSubsurface *subsurface = at->bsdf.subsurface;
    PailSobolPoint first = draw_for_walk(wave, &at->ray, FOR_FIRST_STEP);
    PailMask refracted = pail_wide_less(first.v, subsurface->refraction);
    PailWalkers walkers = {
        .origin = at->far_origin,
        .direction = way_in(at, draw_for_walk(wave, &at->ray, FOR_WAY_IN), refracted),
        .time = at->ray.time,
        .detail = at->ray.detail,
        .length = first.u,
        .random = pail_wide_hash(pail_wide_hash(~at->ray.key + wave->depth) ^ (PailWideBits)at->ray.sample),
        .kept = grey(pail_wide(1))};
    fill_medium(&walkers, subsurface,
                slab_fit(refracted & ~positive(subsurface->uncompensated),
                         -pail_wide3_dot(walkers.direction, at->bsdf.geometric_normal),
                         subsurface->anisotropy));
    return walkers;
}

/* The last channel that has a chance takes what rounding leaves. */
PAIL_INLINE PailWideInt choose_channel(PailWide3 chances, PailWide random)
{
    PailMask blue = positive(chances.z) & pail_wide_less_equal(chances.x + chances.y, random);
    PailMask green = positive(chances.y) & pail_wide_less_equal(chances.x, random);
    return pail_wide_select_int(blue, pail_wide_int(2), green & 1);
}

static void note_walks(PailWavefront *wave, const ScatteringVertices *at, PailWalkers *walkers,
                       PailMask walks)
{
    const PailPathVertices *vertices = at->vertices;
    PailWide cosine =
        pail_wide3_dot(pail_wide3_normalize(vertices->smooth_normal), at->bsdf.subsurface->normal);
    PailMask bumped = pail_wide_less(pail_wide_abs(cosine), pail_wide(UNBUMPED_COSINE)),
             inside = is_inside(vertices);
    int count = wave->walks.paths.count;
    PAIL_FOR_LANES (lane, walks) {
        walkers->walk[lane] = count;
        PailRandomWalk *walk = &wave->walks.items[count++];
        walk->primitive = vertices->primitives[lane];
        walk->entry =
            (PailRandomWalkEnd){pail_wide3_lane(&vertices->position, lane),
                                pail_wide3_lane(&at->bsdf.geometric_normal, lane), vertices->offset[lane]};
        walk->enters_back = inside[lane];
        walk->shades_exit = bumped[lane] || vertices->shaded->light_count > 0;
        walk->hit.instance = NULL;
    }
}

PailMask pail_paths_enter_subsurface(PailWavefront *wave, const ScatteringVertices *at, PailWide choice)
{
    const PailSubsurface *subsurface = at->bsdf.subsurface;
    PailMask chosen = positive(subsurface->chance) & pail_wide_less_equal(1 - subsurface->chance, choice);
    PailWide3 light = product(at->paths->throughput, subsurface->tint);
    PailWide total = light.x + light.y + light.z;
    PailMask walks = chosen & at->vertices->active & pail_wide_less(pail_wide(1e-20f), total);
    if (!pail_mask_any(walks))
        return chosen;
    PailWalkers walkers = walkers_new(wave, at);
    walkers.blame = pail_wide3_scale(light, 1 / total);
    walkers.channel = choose_channel(walkers.blame, (choice - (1 - subsurface->chance)) / subsurface->chance);
    note_walks(wave, at, &walkers, walks);

    /* A channel's light over its chance is the total, and the walk brings the colour. */
    PailPaths paths = *at->paths;
    paths.ray = at->ray;
    paths.throughput = share_of(grey(total * subsurface->albedo / subsurface->chance), subsurface->color);
    push_paths(&wave->walks.paths, &paths, walks);
    pail_ray_queue_push(&wave->walks.walkers, PAIL_QUEUE_WIDTH(PailWalkers), &walkers, walks);
    return chosen;
}

/* ---- Coming out */

/* The normal of the last subsurface lobe there, in place of `normal`. */
static PailWide3 shaded_normal(const PailShadedLobes *shaded, int first, PailWide3 normal)
{
    const PailLobeSet *set = shaded->sets ? &shaded->sets[first / PAIL_LANES] : NULL;
    for (int i = 0; set && i < set->count; i++)
        if (set->lobes[i].kind == PAIL_LOBE_SUBSURFACE)
            normal = pail_wide3_select(has_colour(set->lobes[i].weight), set->lobes[i].normal, normal);
    return normal;
}

static PailWide3 place_exits(const PailWavefront *wave, PailWideInt members, PailPathVertices *vertices)
{
    PailWide3 weight = {0};
    for (int lane = 0; lane < PAIL_LANES; lane++) {
        const PailRandomWalk *walk = &wave->walks.items[members[lane]];
        float smooth[3] = {0};
        if (!walk->hit.instance->traits.displaced)
            pail_surface_point_variable(&walk->point, PAIL_GRID_N, smooth, 1);
        pail_wide3_set_lane(&vertices->position, lane, walk->exit.position);
        pail_wide3_set_lane(&vertices->face_normal, lane, walk->exit.normal);
        pail_wide3_set_lane(&vertices->smooth_normal, lane, pail_vec3_load(smooth));
        pail_wide3_set_lane(&weight, lane, walk->weight);
        vertices->offset[lane] = walk->exit.offset;
        vertices->primitives[lane] = walk->hit.instance->primitive;
        vertices->min_distance[lane] = pail_max(vertices->primitives[lane]->attributes->trace_bias, 0);
    }
    vertices->to_eye = vertices->face_normal;
    return weight;
}

/* `members` are `count` walks, and the points of `shaded` if that has any. */
static void leave(PailWavefront *wave, const int *members, int count, const PailShadedLobes *shaded)
{
    PailLobe lobe = {.kind = PAIL_LOBE_DIFFUSE, .weight = grey(pail_wide(1))};
    PailPathVertices vertices = {.lobes = &(PailLobeSet){&lobe, 1, false}, .shaded = shaded};
    for (; vertices.first_point < count; vertices.first_point += PAIL_LANES) {
        PailWideInt indices = indices_from(vertices.first_point, count, &vertices.active);
        for (int lane = 0; lane < PAIL_LANES; lane++)
            indices[lane] = members[indices[lane]];
        PailPaths paths;
        pail_ray_queue_gather(&wave->walks.paths, PAIL_QUEUE_WIDTH(PailPaths), indices, &paths);
        paths.throughput = product(paths.throughput, place_exits(wave, indices, &vertices));
        lobe.normal = shaded_normal(shaded, vertices.first_point, vertices.smooth_normal);
        PAIL_FOR_LANES (lane, wave->recorder ? vertices.active : (PailMask){0})
            pail_path_recorder_walked(wave, paths.ray.slot[lane], vertices.primitives[lane],
                                      pail_wide3_lane(&vertices.position, lane),
                                      pail_wide3_lane(&paths.throughput, lane));
        pail_paths_scatter(wave, &paths, &vertices);
    }
}

static void leave_shaded(void *wave, const PailHitGrid *hits, const PailShadedLobes *shaded, const int *rays)
{
    leave(wave, rays, hits->hit_count, shaded);
}

/* The shader runs for its normal and for the lights that only it can run. It sees each exit head-on. */
static void shade_exits(PailWavefront *wave, const int *members, int count)
{
    PailRayBatch batch = pail_ray_queue_batch(&wave->walks.paths);
    const float *width = PAIL_QUEUE_CHANNEL(&wave->walks.paths, PailQueuedRays, width);
    PailRayHit *hits = pail_arena_array0(wave->service->scratch, PailRayHit, batch.stride);
    for (int i = 0; i < count; i++) {
        int ray = members[i];
        const PailRandomWalk *walk = &wave->walks.items[ray];
        hits[ray] = walk->hit;
        hits[ray].distance = walk->exit.offset + width[ray];
        pail_vec3_set(
            batch.origin, batch.stride, ray,
            pail_vec3_add(walk->exit.position, pail_vec3_scale(walk->exit.normal, hits[ray].distance)));
        pail_vec3_set(batch.direction, batch.stride, ray, pail_vec3_scale(walk->exit.normal, -1));
    }
    PailHitShading shading = pail_wavefront_shading(wave, &wave->walks.paths, &batch, hits);
    shading.wanted = PAIL_FIND_LOBES;
    shading.scatter = leave_shaded;
    shading.user = wave;
    pail_shade_hits(wave->service, &shading);
}

void pail_paths_walk(PailWavefront *wave)
{
    PailRandomWalks *walks = &wave->walks;
    PailArena *scratch = wave->service->scratch;
    PailArenaMark mark = pail_arena_mark(scratch);
    if (wave->depth == 0 && !wave->camera)
        pail_walkers_snap(wave->service, &walks->walkers, walks->items);
    pail_walkers_run(wave->service, &walks->walkers, walks->items);

    int count = walks->paths.count, plain_count = 0, shaded_count = 0;
    int *plain = pail_arena_array(scratch, int, count), *shaded = pail_arena_array(scratch, int, count);
    for (int i = 0; i < count; i++) {
        const PailRayInstance *instance = walks->items[i].hit.instance;
        if (instance && (walks->items[i].shades_exit || instance->traits.displaced))
            shaded[shaded_count++] = i;
        else if (instance)
            plain[plain_count++] = i;
    }
    walks->are_leaving = true;
    leave(wave, plain, plain_count, &(PailShadedLobes){0});
    if (shaded_count > 0)
        shade_exits(wave, shaded, shaded_count);
    walks->are_leaving = false;
    if (wave->shadows.count > 0)
        pail_wavefront_light_vertices(wave);
    pail_ray_queue_reset(&walks->paths, wave->stride);
    pail_ray_queue_reset(&walks->walkers, wave->stride);
    pail_arena_rewind(scratch, mark);
}
