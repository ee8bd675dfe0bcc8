/* The table of open textures, and the tiles in memory, which a clock algorithm evicts. */
#include "base/assert.h"
#include "base/const.h"
#include "texture/kernels.h"
#include "texture/loader.h"

#include <string.h>

enum { DEFAULT_BUDGET = 512 << 20 };

/* A tile in memory that can be read again. */
typedef struct {
    PailTile *tile;
    size_t bytes;
} ResidentTile;

struct PailTextureCache {
    size_t budget;
    PailDiagnostics *diagnostics;
    PailTextureLoader *loader;
    const char *const *plugin_folders;
    atomic_bool is_over_budget; /* pinned tiles kept it so at the last eviction */
    GMutex lock;                /* for the rest; never held over a read */
    GHashTable *textures;       /* a set, by path and decoding */
    GHashTable *damaged;        /* the paths of those that have had their error */
    GArray *residents;
    guint hand; /* where eviction goes on, round `residents` like a clock's */
    size_t resident_bytes;
};

static void free_texture(void *data)
{
    PailTexture *texture = data;
    for (int i = 0; i < texture->tile_count; i++)
        g_free(texture->tiles[i].texels);
    pail_tiff_reader_free(texture->file);
    g_free(texture->tiles);
    g_free(texture->path);
    g_free(texture);
}

static guint hash_texture(const void *texture)
{
    return g_str_hash(((const PailTexture *)texture)->path);
}

static gboolean is_same_texture(const void *first, const void *second)
{
    const PailTexture *a = first, *b = second;
    return g_str_equal(a->path, b->path) && a->decoding.space == b->decoding.space &&
           a->decoding.alpha == b->decoding.alpha;
}

PailTextureCache *pail_texture_cache_new(size_t budget, const char *const *plugin_folders,
                                         PailDiagnostics *diagnostics)
{
    PailTextureCache *cache = g_new0(PailTextureCache, 1);
    cache->budget = budget ? budget : DEFAULT_BUDGET;
    cache->diagnostics = diagnostics;
    cache->loader = pail_texture_loader_new(cache->budget / 2, plugin_folders, diagnostics);
    cache->plugin_folders = plugin_folders;
    cache->textures = g_hash_table_new_full(hash_texture, is_same_texture, free_texture, NULL);
    cache->damaged = g_hash_table_new(g_str_hash, g_str_equal);
    cache->residents = g_array_new(FALSE, FALSE, sizeof(ResidentTile));
    g_mutex_init(&cache->lock);
    return cache;
}

void pail_texture_cache_free(PailTextureCache *cache)
{
    if (!cache)
        return;
    g_hash_table_unref(cache->damaged);
    g_hash_table_unref(cache->textures);
    pail_texture_loader_free(cache->loader);
    g_array_unref(cache->residents);
    g_mutex_clear(&cache->lock);
    g_free(cache);
}

static size_t bytes_in_memory(const PailTextureCache *cache)
{
    return cache->resident_bytes + pail_texture_loader_size(cache->loader);
}

size_t pail_texture_cache_size(PailTextureCache *cache)
{
    g_mutex_lock(&cache->lock);
    size_t bytes = bytes_in_memory(cache);
    g_mutex_unlock(&cache->lock);
    return bytes;
}

/* Call it under the lock. The hand's first turn spares the tiles that were used lately, and its second only
 * those that are pinned. */
static void evict(PailTextureCache *cache)
{
    GArray *residents = cache->residents;
    for (guint spared = 0; spared < 2 * residents->len && bytes_in_memory(cache) > cache->budget;) {
        cache->hand = (cache->hand + 1) % residents->len;
        ResidentTile resident = g_array_index(residents, ResidentTile, cache->hand);
        int unpinned = 1;
        if ((atomic_exchange(&resident.tile->used, false) && spared < residents->len) ||
            !atomic_compare_exchange_strong(&resident.tile->references, &unpinned, 0)) {
            spared++;
            continue;
        }
        g_clear_pointer(&resident.tile->texels, g_free);
        cache->resident_bytes -= resident.bytes;
        g_array_remove_index_fast(residents, cache->hand);
        spared = 0;
    }
    atomic_store(&cache->is_over_budget, bytes_in_memory(cache) > cache->budget);
}

static void make_room(PailTextureCache *cache)
{
    g_mutex_lock(&cache->lock);
    evict(cache);
    g_mutex_unlock(&cache->lock);
}

void pail_texture_cache_reserve(PailTextureCache *cache, size_t bytes)
{
    pail_texture_loader_reserve(cache->loader, bytes);
    make_room(cache);
}

/* ---- Opening */

static PailTexture *find_or_add(PailTextureCache *cache, const char *path, PailTexelDecoding decoding,
                                PailLocation where)
{
    g_mutex_lock(&cache->lock);
    PailTexture *texture = g_hash_table_lookup(
        cache->textures, &(PailTexture){.path = pail_unconst(path), .decoding = decoding});
    if (!texture) {
        texture = g_new0(PailTexture, 1);
        texture->path = g_strdup(path);
        texture->decoding = decoding;
        texture->where = where;
        g_hash_table_add(cache->textures, texture);
    }
    g_mutex_unlock(&cache->lock);
    return texture;
}

const PailTexture *pail_texture_open(PailTextureCache *cache, const char *path,
                                     PailTexelConversion conversion, PailLocation where)
{
    PailTexelDecoding decoding;
    g_autoptr(GError) fault = NULL;
    if (!pail_texel_decoding_find(conversion, cache->plugin_folders, &decoding, &fault))
        pail_warning(cache->diagnostics, where, "%s; \"%s\" is read as raw", fault->message, path);
    PailTexture *texture = find_or_add(cache, path, decoding, where);
    PailOnceScope scope;
    if (pail_once_begin(&texture->opened, &scope)) {
        g_autoptr(GError) error = NULL;
        if (!pail_texture_loader_open(cache->loader, texture, &error)) {
            pail_error(cache->diagnostics, where, "cannot read the texture \"%s\": %s", path, error->message);
            texture->level_count = 0;
        }
        make_room(cache);
        pail_once_end(&scope, true);
    }
    return texture->level_count > 0 ? texture : NULL;
}

const PailTextureInfo *pail_texture_info(const PailTexture *texture)
{
    return &texture->info;
}

/* ---- Tiles */

static bool try_to_pin(PailTile *tile)
{
    int references = atomic_load(&tile->references);
    while (references > 0)
        if (atomic_compare_exchange_weak(&tile->references, &references, references + 1))
            return true;
    return false;
}

static void unpin(PailTextureReader *reader, unsigned slot)
{
    PailTile *tile = g_steal_pointer(&reader->pins[slot].tile);
    if (!tile)
        return;
    atomic_store_explicit(&tile->used, true, memory_order_relaxed);
    pail_assert(atomic_load(&tile->references) > 1);
    atomic_fetch_sub(&tile->references, 1);
}

static void unpin_all(PailTextureReader *reader)
{
    for (unsigned slot = 0; slot < G_N_ELEMENTS(reader->pins); slot++)
        unpin(reader, slot);
}

static uint8_t *read_tile(PailTextureCache *cache, const PailTexture *texture, int tile)
{
    g_autoptr(GError) error = NULL;
    uint8_t *texels = g_malloc0(pail_tile_size(&texture->info));
    if (pail_texture_loader_read_tile(cache->loader, texture, tile, texels, &error))
        return texels;
    memset(texels, 0, pail_tile_size(&texture->info));
    g_mutex_lock(&cache->lock);
    bool is_first_error = g_hash_table_add(cache->damaged, texture->path);
    g_mutex_unlock(&cache->lock);
    if (is_first_error)
        pail_error(cache->diagnostics, texture->where, "cannot read all of the texture \"%s\": %s",
                   texture->path, error->message);
    return texels;
}

/* Leaves the tile pinned. Threads that miss one tile at once each decode it, which is quicker than sleeping,
 * and the first copy stays. */
static void load_tile(PailTextureCache *cache, const PailTexture *texture, int number)
{
    ResidentTile resident = {&texture->tiles[number], pail_tile_size(&texture->info)};
    g_autofree uint8_t *texels = read_tile(cache, texture, number);
    g_mutex_lock(&cache->lock);
    if (!try_to_pin(resident.tile)) {
        resident.tile->texels = g_steal_pointer(&texels);
        atomic_store(&resident.tile->references, 2);
        g_array_append_val(cache->residents, resident);
        cache->resident_bytes += resident.bytes;
        evict(cache);
    }
    g_mutex_unlock(&cache->lock);
}

/* While the cache is over its budget, a reader pins one tile at a time, even of those in memory. Otherwise it
 * could gather what others load past the budget, and hold that for as long as it waits for a processor. */
void pail_texture_reader_pin(PailTextureReader *reader, const PailTexture *texture, int tile, unsigned slot)
{
    pail_assert(tile >= 0 && tile < texture->tile_count);
    PailTile *record = &texture->tiles[tile];
    unpin(reader, slot);
    if (!try_to_pin(record))
        load_tile(reader->cache, texture, tile);
    if (atomic_load(&reader->cache->is_over_budget))
        unpin_all(reader);
    reader->pins[slot].tile = record;
    reader->pins[slot].texels = record->texels;
}

void pail_texture_reader_report(PailTextureReader *reader, const PailTexture *texture, const char *fault)
{
    pail_error(reader->cache->diagnostics, texture->where, "\"%s\" %s", texture->path, fault);
}

PailTextureReader *pail_texture_reader_new(PailTextureCache *cache)
{
    PailTextureReader *reader = g_new0(PailTextureReader, 1);
    reader->cache = cache;
    reader->kernels = PAIL_KERNEL_CHOOSE(pail_lookup_kernels);
    return reader;
}

void pail_texture_reader_free(PailTextureReader *reader)
{
    if (reader)
        unpin_all(reader);
    g_free(reader);
}
