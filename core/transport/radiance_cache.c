#include "transport/radiance_cache.h"

#include "base/hash.h"

enum { MOST_CELLS = 1 << 15, TABLE_SIZE = 4 * MOST_CELLS, COUNTER_COUNT = 1 << 20, PROBES = 8 };

/* Queries whose slots are fetched together. */
enum { AHEAD = 32 };

/* A ray is from this to twice as many times as long as its cell is wide. */
#define LENGTH_IN_CELLS 3.0f

/* Most cells of short rays would never get another visit. */
enum { VISITS_TO_PLANT = 3 };

/* Of equal weight. A cell fills at most 4% of a hemisphere, so a point sees dozens. */
#define LEAST_SAMPLES 6.0f

/* A mirror's or a window's light depends too much on the direction. */
#define MOST_SHARP_SHARE 0.25f

/* In cells: how far a surface may bend from its plane, and how far the probes go. They rise by the first for
 * each cell of their way, and are shortened so that they stay behind the foot of a wall that leans away. */
#define THICKNESS 0.125f
#define PROBE_LENGTH 1.5f
#define PROBE_MARGIN 0.85f

typedef struct {
    PailVec3 centre;
    PailVec3 axes[3];          /* the last is the normal; each is as long as one over the cell's size */
    float nearness[PROBES];    /* one over each probe's reach, in steps of its direction */
    PailVec3 radiance, weight; /* sums, until the cache is finished */
    float weight_squares;
    int rough_count, sharp_count;
} Cell;

typedef struct {
    uint32_t check; /* the key's upper half, and never 0 in a slot that is taken */
    int cell;
} Slot;

struct PailRadianceCache {
    PailMatrix to_world;
    float world_scale;
    Slot *table; /* one key may have several cells */
    GArray *cells;
    GArray *groups;
    int group_count;
    int first_new_cell; /* of those that were planted since visits were last added */
    uint8_t *counters;  /* of visits without a cell, by key; NULL once it is finished */
};

PailRadianceCache *pail_radiance_cache_new(const PailCamera *camera, int group_count)
{
    PailRadianceCache *cache = g_new(PailRadianceCache, 1);
    const PailMatrix *to_world = &camera->camera_to_world;
    *cache = (PailRadianceCache){.to_world = *to_world,
                                 .world_scale = pail_vec3_length(pail_vec3_load(to_world->m[2])),
                                 .table = g_new0(Slot, TABLE_SIZE),
                                 .cells = g_array_new(false, true, sizeof(Cell)),
                                 .groups = g_array_new(false, true, sizeof(PailVec3)),
                                 .group_count = group_count,
                                 .counters = g_new0(uint8_t, COUNTER_COUNT)};
    return cache;
}

void pail_radiance_cache_free(PailRadianceCache *cache)
{
    if (!cache)
        return;
    g_free(cache->table);
    g_array_unref(cache->cells);
    g_array_unref(cache->groups);
    g_free(cache->counters);
    g_free(cache);
}

static Cell *cell_at(const PailRadianceCache *cache, int cell)
{
    return &g_array_index(cache->cells, Cell, cell);
}

static PailVec3 *groups_at(const GArray *groups, int group_count, int index)
{
    return group_count > 0 ? &g_array_index(groups, PailVec3, (size_t)index * group_count) : NULL;
}

/* ---- Finding */

/* In the world's units: a power of two. */
static float size_of(const PailRadianceCache *cache, const PailCacheQuery *query)
{
    float size = pail_clamp(query->length * cache->world_scale / LENGTH_IN_CELLS, 0x1p-60f, 0x1p60f);
    uint32_t bits;
    memcpy(&bits, &size, sizeof bits);
    bits &= 0x7f800000U;
    memcpy(&size, &bits, sizeof size);
    return size;
}

static uint64_t key_of(const PailRadianceCache *cache, const PailCacheQuery *query)
{
    PailVec3 turned = pail_matrix_vector(&cache->to_world, query->position),
             way = pail_matrix_vector(&cache->to_world, query->direction);
    float size = size_of(cache, query);
    uint64_t key =
        pail_hash_floats(query->bounces << 3 | (way.x < 0) << 2 | (way.y < 0) << 1 | (way.z < 0), &size, 1);
    for (int axis = 0; axis < 3; axis++) {
        /* Floors and walls like round numbers, where they would flicker between two cells. */
        double place = ((double)pail_vec3_axis(turned, axis) + cache->to_world.m[3][axis]) / size + 0.382;
        key = key * 0x9e3779b97f4a7c15ULL + (uint64_t)(int64_t)(CLAMP(place, -0x1p40, 0x1p40) + 0x1p40);
    }
    return pail_hash_child(key, 0);
}

static uint32_t check_of(uint64_t key)
{
    return (uint32_t)(key >> 32) | 1;
}

static const float probe_steps[PROBES][2] = {{1, 0}, {-1, 0}, {0, 1},  {0, -1},
                                             {1, 1}, {-1, 1}, {1, -1}, {-1, -1}};

/* A ray that skims the back of a thin wall ends as near to its cells as one from the front, so its start
 * counts too. */
static bool comes_from_above(const Cell *cell, const PailCacheQuery *query, float height)
{
    return height - query->length * pail_vec3_dot(query->direction, cell->axes[2]) > THICKNESS;
}

/* The point is so many steps along an axis and so many along a diagonal. */
static bool holds(const Cell *cell, const PailCacheQuery *query)
{
    PailVec3 offset = pail_vec3_sub(query->position, cell->centre);
    float height = pail_vec3_dot(offset, cell->axes[2]);
    if (!(fabsf(height) < THICKNESS && comes_from_above(cell, query, height)))
        return false;
    float u = pail_vec3_dot(offset, cell->axes[0]), v = pail_vec3_dot(offset, cell->axes[1]);
    float diagonal = pail_min(fabsf(u), fabsf(v));
    int left = u < 0, down = v < 0;
    return (fabsf(u) - diagonal) * cell->nearness[left] + (fabsf(v) - diagonal) * cell->nearness[2 + down] +
               diagonal * cell->nearness[4 + left + 2 * down] <=
           1;
}

/* Among the cells from `first` on. */
static int find_cell(const PailRadianceCache *cache, const PailCacheQuery *query, uint64_t key, int first)
{
    for (uint32_t at = (uint32_t)key;; at++) {
        Slot slot = cache->table[at % TABLE_SIZE];
        if (slot.check == 0)
            return -1;
        if (slot.check == check_of(key) && slot.cell >= first && holds(cell_at(cache, slot.cell), query))
            return slot.cell;
    }
}

/* Rays land anywhere, so slots and cells are fetched well before they are read. */
void pail_radiance_cache_find(const PailRadianceCache *cache, const PailCacheQuery *queries, int count,
                              int *cells)
{
    pail_assert(!cache->counters);
    for (; count > 0; count -= AHEAD, queries += AHEAD, cells += AHEAD) {
        uint64_t keys[AHEAD];
        int run = MIN(count, AHEAD);
        for (int i = 0; i < run; i++) {
            keys[i] = key_of(cache, &queries[i]);
            __builtin_prefetch(&cache->table[keys[i] % TABLE_SIZE]);
        }
        for (int i = 0; i < run; i++) {
            const Cell *cell = cell_at(cache, MAX(cache->table[keys[i] % TABLE_SIZE].cell, 0));
            __builtin_prefetch(&cell->centre);
            __builtin_prefetch(&cell->radiance);
        }
        for (int i = 0; i < run; i++)
            cells[i] = find_cell(cache, &queries[i], keys[i], 0);
    }
}

PailVec3 pail_radiance_cache_radiance(const PailRadianceCache *cache, int cell)
{
    return cell_at(cache, cell)->radiance;
}

const PailVec3 *pail_radiance_cache_groups(const PailRadianceCache *cache, int cell)
{
    return groups_at(cache->groups, cache->group_count, cell);
}

/* ---- Filling */

PailCacheVisits pail_cache_visits_new(int group_count)
{
    return (PailCacheVisits){g_array_new(false, false, sizeof(PailCacheVisit)),
                             g_array_new(false, true, sizeof(PailVec3)), group_count};
}

void pail_cache_visits_clear(PailCacheVisits *visits)
{
    g_clear_pointer(&visits->visits, g_array_unref);
    g_clear_pointer(&visits->groups, g_array_unref);
}

void pail_radiance_cache_place(const PailRadianceCache *cache, PailCacheVisits *visits)
{
    for (guint i = 0; i < visits->visits->len; i++) {
        PailCacheVisit *visit = &g_array_index(visits->visits, PailCacheVisit, i);
        if (visit->cell < 0)
            visit->cell = find_cell(cache, &visit->query, key_of(cache, &visit->query), 0);
    }
}

/* Until it is probed, it reaches as far as any may. */
static Cell cell_around(const PailRadianceCache *cache, const PailCacheVisit *visit)
{
    PailVec3 normal = visit->normal;
    PailVec3 across = pail_vec3_normalize(
        pail_vec3_cross(normal, fabsf(normal.x) < 0.5f ? pail_vec3(1, 0, 0) : pail_vec3(0, 1, 0)));
    float scale = cache->world_scale / size_of(cache, &visit->query);
    return (Cell){.centre = pail_vec3_add(visit->query.position, pail_vec3_scale(normal, visit->offset)),
                  .axes = {pail_vec3_scale(across, scale),
                           pail_vec3_scale(pail_vec3_cross(normal, across), scale),
                           pail_vec3_scale(normal, scale)}};
}

static uint8_t *counter_of(const PailRadianceCache *cache, uint64_t key)
{
    return &cache->counters[(key >> 20) % COUNTER_COUNT];
}

/* The visit has been placed, so no older cell holds it. */
static void count_visit(PailRadianceCache *cache, const PailCacheVisit *visit, uint64_t key)
{
    if (find_cell(cache, &visit->query, key, cache->first_new_cell) >= 0)
        return;
    uint8_t *counter = counter_of(cache, key);
    if (++*counter < VISITS_TO_PLANT)
        return;
    *counter = 0;
    Cell cell = cell_around(cache, visit);
    if (!holds(&cell, &visit->query))
        return;
    uint32_t at = (uint32_t)key;
    while (cache->table[at % TABLE_SIZE].check != 0)
        at++;
    cache->table[at % TABLE_SIZE] = (Slot){check_of(key), (int)cache->cells->len};
    g_array_append_val(cache->cells, cell);
}

/* All other threads wait for this, so slots and counters are fetched well before they are read. */
void pail_radiance_cache_plant(PailRadianceCache *cache, const PailCacheVisits *visits)
{
    for (guint next = 0; next < visits->visits->len && cache->cells->len < MOST_CELLS;) {
        const PailCacheVisit *homeless[AHEAD];
        uint64_t keys[AHEAD];
        int count = 0;
        for (; next < visits->visits->len && count < AHEAD; next++) {
            homeless[count] = &g_array_index(visits->visits, PailCacheVisit, next);
            count += homeless[count]->cell < 0;
        }
        for (int i = 0; i < count; i++) {
            keys[i] = key_of(cache, &homeless[i]->query);
            __builtin_prefetch(&cache->table[keys[i] % TABLE_SIZE]);
            __builtin_prefetch(counter_of(cache, keys[i]));
        }
        for (int i = 0; i < count && cache->cells->len < MOST_CELLS; i++)
            count_visit(cache, homeless[i], keys[i]);
    }
    g_array_set_size(cache->groups, cache->cells->len * cache->group_count);
}

int pail_radiance_cache_cell_count(const PailRadianceCache *cache)
{
    return (int)cache->cells->len;
}

/* One step, in the rays' space. */
static PailVec3 probe_step(const Cell *cell, int probe)
{
    PailVec3 step = pail_vec3_scale(cell->axes[2], THICKNESS);
    for (int axis = 0; axis < 2; axis++)
        step = pail_vec3_add(step, pail_vec3_scale(cell->axes[axis], probe_steps[probe][axis]));
    return pail_vec3_scale(step, 1 / pail_vec3_dot(cell->axes[2], cell->axes[2]));
}

/* The rays of some cells: one for each probe of each. */
typedef struct {
    PailTracer *tracer;
    Cell *cells;
    int count;
    PailRayBatch batch;
    int32_t *active;
    PailRayHit *hits;
} Probing;

static void aim_ray(Probing *probing, int ray, PailVec3 from, PailVec3 way)
{
    pail_vec3_set(probing->batch.origin, probing->count, ray, from);
    pail_vec3_set(probing->batch.direction, probing->count, ray, pail_vec3_normalize(way));
    probing->batch.near[ray] = 0;
    probing->batch.far[ray] = pail_vec3_length(way);
    probing->active[ray] = -1;
}

static void trace_rays(Probing *probing)
{
    pail_tracer_intersect(probing->tracer, &probing->batch, probing->active,
                          (PailRayFilter){PAIL_MEET_VISIBLE, .kind = PAIL_RAY_DIFFUSE}, probing->hits);
}

static void find_reaches(Probing *probing)
{
    for (int ray = 0; ray < probing->count; ray++) {
        const Cell *cell = &probing->cells[ray / PROBES];
        aim_ray(probing, ray, cell->centre, pail_vec3_scale(probe_step(cell, ray % PROBES), PROBE_LENGTH));
    }
    trace_rays(probing);
    for (int ray = 0; ray < probing->count; ray++) {
        const PailRayHit *hit = &probing->hits[ray];
        float share = hit->instance ? pail_max(hit->distance / probing->batch.far[ray], 1e-6f) : 1;
        probing->cells[ray / PROBES].nearness[ray % PROBES] = 1 / (share * PROBE_LENGTH * PROBE_MARGIN);
    }
}

/* A wall's corner may reach in between two probes. It then crosses the rim that joins their ends, and both
 * are shortened by `factor`. False if all rims are clear. */
static bool draw_in_rims(Probing *probing, float factor)
{
    static const int ends[PROBES][2] = {{0, 4}, {4, 2}, {2, 5}, {5, 1}, {1, 7}, {7, 3}, {3, 6}, {6, 0}};
    for (int ray = 0; ray < probing->count; ray++) {
        const Cell *cell = &probing->cells[ray / PROBES];
        PailVec3 tips[2];
        for (int i = 0; i < 2; i++) {
            int probe = ends[ray % PROBES][i];
            tips[i] = pail_vec3_scale(probe_step(cell, probe), 1 / cell->nearness[probe]);
        }
        aim_ray(probing, ray, pail_vec3_add(cell->centre, tips[0]), pail_vec3_sub(tips[1], tips[0]));
    }
    trace_rays(probing);
    bool any = false;
    for (int ray = 0; ray < probing->count; ray++) {
        for (int i = 0; i < 2 && probing->hits[ray].instance; i++) {
            probing->cells[ray / PROBES].nearness[ends[ray % PROBES][i]] /= factor;
            any = true;
        }
    }
    return any;
}

void pail_radiance_cache_probe(PailRadianceCache *cache, PailTracer *tracer, int first, int end)
{
    G_STATIC_ASSERT(PROBES % PAIL_LANES == 0);
    if (!pail_tracer_begin(tracer))
        return;
    PailArenaMark mark = pail_arena_mark(tracer->scratch);
    int count = PROBES * (end - first);
    Probing probing = {.tracer = tracer,
                       .cells = cell_at(cache, first),
                       .count = count,
                       .batch = pail_ray_batch_new(tracer->scratch, count),
                       .active = pail_arena_array(tracer->scratch, int32_t, count),
                       .hits = pail_arena_array(tracer->scratch, PailRayHit, count)};
    find_reaches(&probing);
    static const float factors[] = {0.5f, 0.5f, 1e-3f, 1e-3f};
    for (size_t i = 0; i < G_N_ELEMENTS(factors); i++)
        if (!draw_in_rims(&probing, factors[i]))
            break;
    pail_arena_rewind(tracer->scratch, mark);
    pail_tracer_end(tracer);
}

static float total_of(PailVec3 colour)
{
    return colour.x + colour.y + colour.z;
}

void pail_radiance_cache_add(PailRadianceCache *cache, const PailCacheVisits *visits)
{
    int group_count = cache->group_count;
    pail_assert(visits->group_count == group_count);
    cache->first_new_cell = (int)cache->cells->len;
    for (int i = 0; i < (int)visits->visits->len; i++) {
        const PailCacheVisit *visit = &g_array_index(visits->visits, PailCacheVisit, i);
        if (i + AHEAD < (int)visits->visits->len && visit[AHEAD].cell >= 0)
            __builtin_prefetch(&cell_at(cache, visit[AHEAD].cell)->weight);
        if (visit->cell < 0)
            continue;
        Cell *cell = cell_at(cache, visit->cell);
        cell->radiance = pail_vec3_add(cell->radiance, visit->light);
        cell->weight = pail_vec3_add(cell->weight, visit->weight);
        cell->weight_squares += total_of(visit->weight) * total_of(visit->weight);
        cell->rough_count += visit->bounce == PAIL_VISIT_ROUGH;
        cell->sharp_count += visit->bounce == PAIL_VISIT_SHARP;
        PailVec3 *sums = groups_at(cache->groups, group_count, visit->cell);
        for (int group = 0; group < group_count; group++)
            sums[group] = pail_vec3_add(sums[group], groups_at(visits->groups, group_count, i)[group]);
    }
}

/* Paths that carry no light of some colour can tell nothing of it. */
static bool is_trusted(const Cell *cell)
{
    float weight = total_of(cell->weight);
    return pail_min(pail_min(cell->weight.x, cell->weight.y), cell->weight.z) > 0 &&
           weight * weight >= LEAST_SAMPLES * cell->weight_squares &&
           (float)cell->sharp_count <= MOST_SHARP_SHARE * (float)(cell->sharp_count + cell->rough_count);
}

static void divide(PailVec3 *sum, PailVec3 weight)
{
    *sum = pail_vec3(sum->x / weight.x, sum->y / weight.y, sum->z / weight.z);
}

/* A mean that is weighted by throughput gives the picture as much light as the paths would have. */
void pail_radiance_cache_finish(PailRadianceCache *cache)
{
    g_clear_pointer(&cache->counters, g_free);
    for (Slot *slot = cache->table; slot < cache->table + TABLE_SIZE; slot++) {
        if (slot->check == 0)
            continue;
        Cell *cell = cell_at(cache, slot->cell);
        if (!is_trusted(cell)) {
            slot->cell = -1;
            continue;
        }
        divide(&cell->radiance, cell->weight);
        for (int group = 0; group < cache->group_count; group++)
            divide(&groups_at(cache->groups, cache->group_count, slot->cell)[group], cell->weight);
    }
}
