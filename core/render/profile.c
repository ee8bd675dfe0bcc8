#include "render/profile.h"

static GHashTable *entry_set_new(void)
{
    return g_hash_table_new_full(pail_profile_key_hash, pail_profile_keys_equal, g_free, NULL);
}

PailProfile *pail_profile_new(const PailTiling *tiling, bool locates)
{
    PailProfile profile = {tiling, entry_set_new(), entry_set_new(), .names = g_string_chunk_new(1024)};
    if (locates) {
        profile.tags = g_new0(uint32_t, pail_rect_area(tiling->settings.crop));
        profile.shares = g_new0(PailBucketShares, tiling->count);
    }
    return g_memdup2(&profile, sizeof profile);
}

void pail_profile_free(PailProfile *profile)
{
    g_hash_table_unref(profile->entries);
    g_hash_table_unref(profile->gathered);
    g_string_chunk_free(profile->names);
    g_free(profile->tags);
    g_free(profile->shares);
    g_free(profile);
}

void pail_profile_resurface(PailProfile *profile)
{
    profile->state = MIN(profile->state, PAIL_PROFILE_NEW_SURFACES);
}

/* ---- Where */

/* NULL outside the crop. */
static uint32_t *tag_at(const PailProfile *profile, int x, int y)
{
    PailRect crop = profile->tiling->settings.crop;
    if (x < crop.x0 || x >= crop.x1 || y < crop.y0 || y >= crop.y1)
        return NULL;
    return &profile->tags[(size_t)(y - crop.y0) * pail_rect_width(crop) + (x - crop.x0)];
}

/* Each pixel goes by its first cell. A tile without grids has no tags, and its copy has no samples. */
void pail_profile_tag_tile(PailProfile *profile, PailProfiler *profiler, const PailVisibility *visibility)
{
    if (!profile->tags || profile->state == PAIL_PROFILE_WHOLE || visibility->grid_count == 1)
        return;
    const PailTilingSettings *settings = &profile->tiling->settings;
    const PailRect cells = visibility->cells;
    const int across = settings->x_samples, down = settings->y_samples;
    PailRect pixels = {(cells.x0 + across - 1) / across, (cells.y0 + down - 1) / down,
                       (cells.x1 + across - 1) / across, (cells.y1 + down - 1) / down};
    pixels = pail_rect_intersect(pixels, settings->crop);
    int tagged_grid = 0;
    uint32_t tag = 0;
    for (int y = pixels.y0; y < pixels.y1 && pixels.x0 < pixels.x1; y++) {
        uint32_t *tags = tag_at(profile, pixels.x0, y);
        int sample = (y * down - cells.y0) * visibility->stride + pixels.x0 * across - cells.x0;
        for (int x = pixels.x0; x < pixels.x1; x++, sample += across) {
            const PailHitStack *stack = visibility->triangle[sample] == PAIL_NO_TRIANGLE
                                            ? pail_visibility_find_stack(visibility, sample)
                                            : NULL;
            int grid = pail_triangle_grid(stack ? visibility->hits[stack->first].triangle
                                                : visibility->triangle[sample]);
            if (grid != tagged_grid) {
                const PailRasterGrid *raster = visibility->grids[tagged_grid = grid];
                tag = raster ? pail_profiler_object(profiler, raster->primitive)->tag : 0;
            }
            *tags++ = tag;
        }
    }
}

/* Each pixel goes by its first sample. */
void pail_profile_tag_batch(PailProfile *profile, PailProfiler *profiler, const PailSampleBatch *batch)
{
    const PailCameraSamples *samples = &batch->samples;
    for (int i = 0; profile->tags && i < batch->count; i++) {
        uint32_t *tag = samples->index[i] == 0 ? tag_at(profile, samples->x[i], samples->y[i]) : NULL;
        const PailPrimitive *primitive = batch->results.primitives[i];
        if (tag)
            *tag = primitive ? pail_profiler_object(profiler, primitive)->tag : 0;
    }
}

/* Keeps the largest. The rounds of one pass add up, and a later pass takes the place of an earlier. */
static void add_share(PailBucketShare *shares, int count, PailBucketShare share)
{
    if (!(share.amount > 0))
        return;
    PailBucketShare *least = shares;
    for (PailBucketShare *kept = shares; kept < shares + count; kept++) {
        if (kept->tag == share.tag) {
            share.amount += kept->pass == share.pass ? kept->amount : 0;
            *kept = share;
            return;
        }
        least = kept->amount < least->amount ? kept : least;
    }
    if (share.amount > least->amount)
        *least = share;
}

void pail_profile_end_tile(PailProfile *profile, PailProfiler *profiler, int bucket)
{
    PailBucketShares *shares = profile->shares ? &profile->shares[bucket] : NULL;
    while (profiler->tile_entries) {
        PailProfileEntry *entry = profiler->tile_entries;
        profiler->tile_entries = entry->tile.next;
        entry->samples_seen_through += entry->tile.samples_seen_through;
        if (shares) {
            add_share(shares->lights, G_N_ELEMENTS(shares->lights),
                      (PailBucketShare){entry->tag, (float)entry->tile.seconds, profile->pass});
            add_share(shares->transparent, G_N_ELEMENTS(shares->transparent),
                      (PailBucketShare){entry->tag, (float)entry->tile.samples_seen_through, profile->pass});
            add_share(shares->displaced, G_N_ELEMENTS(shares->displaced),
                      (PailBucketShare){entry->tag, (float)entry->tile.samples_displaced, profile->pass});
        }
        memset(&entry->tile, 0, sizeof entry->tile);
    }
}

/* ---- Passes */

static void merge_settings(PailProfileSettings *sum, const PailProfileSettings *part)
{
    sum->samples = part->samples.value > sum->samples.value ? part->samples : sum->samples;
    sum->shading_rate = pail_min(part->shading_rate, sum->shading_rate);
    sum->displacer = part->displacer ? part->displacer : sum->displacer;
    sum->bound = pail_max(part->bound, sum->bound);
    sum->bound_used = pail_max(part->bound_used, sum->bound_used);
}

void pail_profile_gather(PailProfile *profile, PailProfiler *profiler)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, profiler->entries);
    for (PailProfileEntry *part; g_hash_table_iter_next(&iterator, (void **)&part, NULL);) {
        PailProfileEntry *sum = g_hash_table_lookup(profile->gathered, part);
        if (!sum) {
            sum = g_memdup2(part, sizeof *part);
            sum->key.name = g_string_chunk_insert_const(profile->names, part->key.name);
            g_hash_table_add(profile->gathered, sum);
            continue;
        }
        merge_settings(&sum->settings, &part->settings);
        sum->samples_seen_through += part->samples_seen_through;
        for (int kind = 0; kind < PAIL_SPENT_COUNT; kind++)
            sum->spent[kind] = pail_expense_add(sum->spent[kind], part->spent[kind], 1);
    }
    pail_profiler_clear(profiler);
}

/* Of all the lights, or else of what objects have spent on others. */
static PailExpense total_of(GHashTable *entries, bool lights)
{
    PailExpense total = {0};
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, entries);
    for (PailProfileEntry *entry; g_hash_table_iter_next(&iterator, (void **)&entry, NULL);)
        for (int kind = 0; kind < PAIL_SPENT_COUNT; kind++)
            if (lights ? entry->key.is_light : kind == PAIL_SPENT_ON_OTHERS)
                total = pail_expense_add(total, entry->spent[kind], 1);
    return total;
}

/* Gives `fresh` what hiding cost, which new surfaces do not change. */
static void keep_hiding(GHashTable *kept, GHashTable *fresh)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, kept);
    for (PailProfileEntry *old; g_hash_table_iter_next(&iterator, (void **)&old, NULL);) {
        PailProfileEntry *now = g_hash_table_lookup(fresh, old);
        if (now && !old->key.is_light) {
            memcpy(now->spent, old->spent, PAIL_SPENT_SHADING * sizeof *now->spent);
            old->settings.samples = now->settings.samples;
            merge_settings(&now->settings, &old->settings);
        } else if (old->spent[PAIL_SPENT_HIDING].points > 0 && old->spent[PAIL_SPENT_SHADING].points == 0) {
            g_hash_table_iter_steal(&iterator);
            g_hash_table_add(fresh, old);
        }
    }
}

static gboolean is_light(void *entry, G_GNUC_UNUSED void *value, G_GNUC_UNUSED void *user)
{
    return ((const PailProfileEntry *)entry)->key.is_light;
}

/* Takes the lights of `fresh`, and keeps those of `lit` that did not have to run. */
static void renew_lights(GHashTable *kept, GHashTable *fresh, const PailFrame *lit)
{
    for (const PailLight *light = lit->lights; light < lit->lights + lit->light_count; light++) {
        if (!light->instance.shader || light->muted)
            continue;
        PailProfileKey key = pail_profile_key_of_light(light);
        void *old;
        if (!g_hash_table_contains(fresh, &key) && g_hash_table_steal_extended(kept, &key, &old, NULL))
            g_hash_table_add(fresh, old);
    }
    g_hash_table_foreach_remove(kept, is_light, NULL);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, fresh);
    for (PailProfileEntry *entry; g_hash_table_iter_next(&iterator, (void **)&entry, NULL);) {
        if (entry->key.is_light) {
            g_hash_table_iter_steal(&iterator);
            g_hash_table_add(kept, entry);
        }
    }
}

/* Objects share the change in the lights' cost as they shared that cost. */
static void relight(PailProfile *profile, GHashTable *fresh, const PailFrame *lit)
{
    PailExpense before = total_of(profile->entries, true), caused = total_of(profile->entries, false);
    renew_lights(profile->entries, fresh, lit);
    PailExpense change = pail_expense_add(total_of(profile->entries, true), before, -1);
    profile->seconds += change.seconds;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, profile->entries);
    for (PailProfileEntry *entry; g_hash_table_iter_next(&iterator, (void **)&entry, NULL);) {
        PailExpense *spent = &entry->spent[PAIL_SPENT_ON_OTHERS];
        if (spent->seconds > 0)
            *spent = pail_expense_add(*spent, change, spent->seconds / caused.seconds);
    }
}

void pail_profile_end_pass(PailProfile *profile, const PailFrame *lit, const PailWorkerStats *tally)
{
    g_autoptr(GHashTable) fresh = profile->gathered;
    profile->gathered = entry_set_new();
    profile->pass++;
    if (!tally)
        return;
    if (profile->state == PAIL_PROFILE_WHOLE) {
        relight(profile, fresh, lit);
        return;
    }
    keep_hiding(profile->entries, fresh);
    g_hash_table_unref(profile->entries);
    profile->entries = g_steal_pointer(&fresh);
    profile->hiding_seconds += tally->seconds[PAIL_STAGE_SPLIT] + tally->seconds[PAIL_STAGE_DICE] +
                               tally->seconds[PAIL_STAGE_SAMPLE];
    profile->seconds =
        profile->hiding_seconds + tally->seconds[PAIL_STAGE_SHADE] + tally->seconds[PAIL_STAGE_FILTER];
    profile->state = PAIL_PROFILE_WHOLE;
}
