#include "shading/profiler.h"

#include "base/hash.h"

/* Further objects are counted together by shader, so that a million polygons do not each take an entry. */
enum { MOST_WITH_NAMES = 1 << 15, MOST_WITHOUT_NAMES = 1 << 10 };

guint pail_profile_key_hash(const void *key)
{
    const PailProfileKey *own = key;
    uint64_t place =
        pail_hash_child((uintptr_t)own->where.file, (uint64_t)own->where.line << 1 | own->is_light);
    return (guint)pail_hash_child(place ^ (uintptr_t)own->shader, *own->name ? g_str_hash(own->name) : 0);
}

gboolean pail_profile_keys_equal(const void *a, const void *b)
{
    const PailProfileKey *left = a, *right = b;
    return left->is_light == right->is_light && left->shader == right->shader &&
           left->where.line == right->where.line && left->where.file == right->where.file &&
           g_str_equal(left->name, right->name);
}

PailProfiler *pail_profiler_new(const PailRayCounts *counts)
{
    PailProfiler *profiler = g_new0(PailProfiler, 1);
    profiler->counts = counts;
    profiler->entries = g_hash_table_new_full(pail_profile_key_hash, pail_profile_keys_equal, g_free, NULL);
    profiler->names = g_string_chunk_new(1024);
    return profiler;
}

void pail_profiler_free(PailProfiler *profiler)
{
    g_hash_table_unref(profiler->entries);
    g_string_chunk_free(profiler->names);
    g_free(profiler);
}

void pail_profiler_clear(PailProfiler *profiler)
{
    g_hash_table_remove_all(profiler->entries);
    g_string_chunk_clear(profiler->names);
    memset(profiler->cache, 0, sizeof profiler->cache);
    profiler->tile_entries = NULL;
}

/* ---- Entries */

/* Shaders have no agreed name for it: "samples", "shadowsamples" and "nSamples" are all in use. */
static void note_samples(PailProfileSettings *settings, const PailShaderInstance *instance)
{
    int count;
    const PailShaderParameter *parameters = pail_shader_parameters(instance->shader, &count);
    settings->is_standard = pail_shader_is_standard(instance->shader);
    for (const PailShaderParameter *parameter = parameters; parameter < parameters + count; parameter++) {
        const char *name = parameter->value.name;
        if (parameter->value.type != PAIL_TYPE_FLOAT || !strstr(name, "amples"))
            continue;
        const PailValue *value = pail_values_find(instance->arguments, name);
        value = value ? value : &parameter->value;
        if (value->count > 0 && value->floats[0] > settings->samples.value)
            settings->samples = (PailCounter){name, value->floats[0]};
    }
}

static PailProfileEntry *find_entry(PailProfiler *profiler, PailProfileKey key,
                                    const PailShaderInstance *instance)
{
    PailProfileEntry *entry = g_hash_table_lookup(profiler->entries, &key);
    guint most = *key.name ? MOST_WITH_NAMES : MOST_WITHOUT_NAMES;
    if (!entry && !key.is_light && g_hash_table_size(profiler->entries) >= most) {
        key = (PailProfileKey){.name = "", .shader = key.shader};
        entry = g_hash_table_lookup(profiler->entries, &key);
    }
    if (entry)
        return entry;
    entry = g_new(PailProfileEntry, 1);
    key.name = g_string_chunk_insert(profiler->names, key.name);
    *entry = (PailProfileEntry){key, MAX(pail_profile_key_hash(&key), 1), .settings.shading_rate = INFINITY};
    note_samples(&entry->settings, instance);
    g_hash_table_add(profiler->entries, entry);
    return entry;
}

/* Where the entry of `owner` is kept at hand. It is NULL there unless it was the last to be looked for. */
static PailProfileEntry **cached_entry(PailProfiler *profiler, const void *owner, uint64_t number)
{
    size_t slot = ((uintptr_t)owner * 0x9e3779b97f4a7c15ULL >> 40) % PAIL_PROFILER_CACHE_SIZE;
    if (profiler->cache[slot].owner != owner || profiler->cache[slot].number != number) {
        profiler->cache[slot].owner = owner;
        profiler->cache[slot].number = number;
        profiler->cache[slot].entry = NULL;
    }
    return &profiler->cache[slot].entry;
}

static PailProfileKey key_of_primitive(const PailPrimitive *primitive, bool is_light)
{
    const PailAttributes *attributes = primitive->attributes;
    return (PailProfileKey){is_light, attributes->name, *attributes->name ? PAIL_NOWHERE : primitive->where,
                            attributes->surface->name};
}

PailProfileEntry *pail_profiler_object(PailProfiler *profiler, const PailPrimitive *primitive)
{
    PailProfileEntry **entry = cached_entry(profiler, primitive, primitive->number);
    if (G_UNLIKELY(!*entry)) {
        *entry = find_entry(profiler, key_of_primitive(primitive, false), primitive->attributes->surface);
        float *rate = &(*entry)->settings.shading_rate;
        *rate = pail_min(primitive->attributes->shading_rate, *rate);
    }
    return *entry;
}

PailProfileEntry *pail_profiler_emitter(PailProfiler *profiler, const PailPrimitive *primitive)
{
    PailProfileEntry **entry = cached_entry(profiler, &primitive->key, primitive->number);
    if (G_UNLIKELY(!*entry))
        *entry = find_entry(profiler, key_of_primitive(primitive, true), primitive->attributes->surface);
    return *entry;
}

PailProfileKey pail_profile_key_of_light(const PailLight *light)
{
    return (PailProfileKey){true, pail_light_name(light), .shader = light->instance.name};
}

PailProfileEntry *pail_profiler_light(PailProfiler *profiler, const PailLight *light)
{
    PailProfileEntry **entry = cached_entry(profiler, light, (uintptr_t)light->handle);
    if (G_UNLIKELY(!*entry))
        *entry = find_entry(profiler, pail_profile_key_of_light(light), &light->instance);
    return *entry;
}

static void list_for_tile(PailProfiler *profiler, PailProfileEntry *entry)
{
    if (entry->tile.listed)
        return;
    entry->tile.listed = true;
    entry->tile.next = profiler->tile_entries;
    profiler->tile_entries = entry;
}

void pail_profiler_charge(PailProfiler *profiler, PailProfileEntry *entry, PailSpending kind,
                          PailExpense expense)
{
    entry->spent[kind] = pail_expense_add(entry->spent[kind], expense, 1);
    if (entry->key.is_light) {
        entry->tile.seconds += expense.seconds;
        list_for_tile(profiler, entry);
    }
}

/* ---- Scopes */

static PailExpense less_claims(const PailProfiler *profiler, PailExpense whole, PailExpense claimed_before)
{
    PailExpense claims = pail_expense_add(profiler->claimed, claimed_before, -1);
    return (PailExpense){fmax(whole.seconds - claims.seconds, 0), fmax(whole.rays - claims.rays, 0),
                         whole.points};
}

PailExpense pail_profiler_end(PailProfiler *profiler, PailProfileScope scope)
{
    if (!profiler)
        return (PailExpense){0};
    PailExpense whole = {.seconds = pail_clock_seconds() - scope.start,
                         .rays = (double)(profiler->counts->count - scope.rays)};
    PailExpense own = less_claims(profiler, whole, scope.claimed);
    profiler->claimed = pail_expense_add(scope.claimed, whole, 1);
    return own;
}

void pail_profiler_end_light(PailProfiler *profiler, PailProfileScope scope, const PailLight *light,
                             PailSpending kind, int points)
{
    if (!profiler)
        return;
    PailExpense own = pail_profiler_end(profiler, scope);
    own.points = points;
    pail_profiler_charge(profiler, pail_profiler_light(profiler, light), kind, own);
}

void pail_profiler_end_displacement(PailProfiler *profiler, PailProfileScope scope,
                                    const PailPrimitive *primitive, float distance)
{
    if (!profiler)
        return;
    const PailAttributes *attributes = primitive->attributes;
    PailProfileEntry *entry = pail_profiler_object(profiler, primitive);
    PailExpense own = pail_profiler_end(profiler, scope);
    pail_profiler_charge(profiler, entry, PAIL_SPENT_DISPLACING, own);
    profiler->claimed_apart += own.seconds;
    PailProfileSettings *settings = &entry->settings;
    settings->displacer = (attributes->displacement ? attributes->displacement : attributes->surface)->name;
    if (primitive->displacement_radius > 0) {
        settings->bound = pail_max(attributes->displacement_bound, settings->bound);
        settings->bound_used = pail_max(distance / primitive->displacement_radius, settings->bound_used);
    }
}

void pail_profiler_add_mesh(PailProfiler *profiler, const PailPrimitive *primitive, double seconds)
{
    if (!profiler)
        return;
    pail_profiler_charge(profiler, pail_profiler_object(profiler, primitive), PAIL_SPENT_BUILDING,
                         (PailExpense){.seconds = seconds});
    profiler->claimed.seconds += seconds;
    profiler->claimed_apart += seconds;
}

/* ---- Laps */

void pail_profiler_restart(PailProfiler *profiler)
{
    profiler->claimed_by_lap = profiler->claimed;
    profiler->claimed_apart = 0;
    profiler->rays_by_lap = profiler->counts->count;
}

void pail_profiler_lap(PailProfiler *profiler, PailStage stage, const PailPrimitive *primitive,
                       PailExpense lap)
{
    if (primitive) {
        PailProfileEntry *entry = pail_profiler_object(profiler, primitive);
        bool shades = stage == PAIL_STAGE_SHADE;
        lap.rays = (double)(profiler->counts->count - profiler->rays_by_lap);
        PailExpense own = less_claims(profiler, lap, profiler->claimed_by_lap);
        pail_profiler_charge(profiler, entry, shades ? PAIL_SPENT_SHADING : PAIL_SPENT_HIDING, own);
        if (shades)
            pail_profiler_charge(profiler, entry, PAIL_SPENT_ON_OTHERS,
                                 (PailExpense){fmax(lap.seconds - own.seconds - profiler->claimed_apart, 0),
                                               .rays = lap.rays - own.rays});
    }
    pail_profiler_restart(profiler);
}

void pail_profiler_see_through(PailProfiler *profiler, const PailPrimitive *primitive, double samples)
{
    PailProfileEntry *entry = pail_profiler_object(profiler, primitive);
    entry->tile.samples_seen_through += samples;
    list_for_tile(profiler, entry);
}

void pail_profiler_meet_displaced(PailProfiler *profiler, const PailPrimitive *primitive, double samples)
{
    PailProfileEntry *entry = pail_profiler_object(profiler, primitive);
    entry->tile.samples_displaced += samples;
    list_for_tile(profiler, entry);
}
