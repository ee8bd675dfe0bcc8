/* A tiled mip-map that holds the wanted texels is read in place, on demand. For any other picture all the
 * tiles are built at once: the first level is converted from the source, and each further one is filtered
 * from the last. They stay in memory if there is room, and otherwise go to the swap file. */
#include "texture/loader.h"

#include "base/assert.h"
#include "texture/image_file.h"
#include "texture/image_format.h"
#include "texture/pyramid.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

enum { MAX_OPEN_FILES = 200 };

struct PailTextureLoader {
    const char *const *plugin_folders;
    PailDiagnostics *diagnostics;
    size_t memory_limit;
    atomic_size_t memory_used;
    atomic_int open_files;
    PailOnce swap_once;
    int swap_file;
    _Atomic int64_t swap_size;
};

PailTextureLoader *pail_texture_loader_new(size_t memory_limit, const char *const *plugin_folders,
                                           PailDiagnostics *diagnostics)
{
    PailTextureLoader *loader = g_new0(PailTextureLoader, 1);
    loader->plugin_folders = plugin_folders;
    loader->diagnostics = diagnostics;
    loader->memory_limit = memory_limit;
    return loader;
}

void pail_texture_loader_free(PailTextureLoader *loader)
{
    if (pail_once_is_built(&loader->swap_once))
        close(loader->swap_file);
    g_free(loader);
}

size_t pail_texture_loader_size(const PailTextureLoader *loader)
{
    return atomic_load(&loader->memory_used);
}

/* ---- Tiles and levels */

static void lay_out_tiles(PailTexture *texture, int sizes[][2], int level_count)
{
    pail_assert(level_count <= PAIL_TEXTURE_MAX_LEVELS);
    texture->level_count = level_count;
    for (int i = 0; i < level_count; i++) {
        int across = (sizes[i][0] + PAIL_TILE_SIDE - 1) / PAIL_TILE_SIDE;
        texture->levels[i] = (PailTextureLevel){sizes[i][0], sizes[i][1], texture->tile_count, across};
        texture->tile_count += across * ((sizes[i][1] + PAIL_TILE_SIDE - 1) / PAIL_TILE_SIDE);
    }
    texture->tiles = g_new0(PailTile, texture->tile_count);
}

static void lay_out_pyramid(PailTexture *texture)
{
    int sizes[PAIL_TEXTURE_MAX_LEVELS][2] = {{texture->info.width, texture->info.height}};
    int count = 1;
    for (; texture->info.kind != PAIL_TEXTURE_SHADOW && MAX(sizes[count - 1][0], sizes[count - 1][1]) > 1;
         count++)
        for (int axis = 0; axis < 2; axis++)
            sizes[count][axis] = pail_pyramid_next_side(sizes[count - 1][axis]);
    lay_out_tiles(texture, sizes, count);
}

static int level_of_tile(const PailTexture *texture, int tile)
{
    pail_assert(tile >= 0 && tile < texture->tile_count);
    int level = texture->level_count - 1;
    while (texture->levels[level].first_tile > tile)
        level--;
    return level;
}

static PailTexelRegion tile_region(const PailTextureLevel *level, int tile)
{
    int x = (tile - level->first_tile) % level->tiles_across * PAIL_TILE_SIDE;
    int y = (tile - level->first_tile) / level->tiles_across * PAIL_TILE_SIDE;
    return (PailTexelRegion){x, y, MIN(PAIL_TILE_SIDE, level->width - x),
                             MIN(PAIL_TILE_SIDE, level->height - y)};
}

static PailImage tile_as_image(const PailTextureInfo *info, uint8_t *texels)
{
    PailImage image = {*info, texels};
    image.info.width = image.info.height = PAIL_TILE_SIDE;
    return image;
}

static void make_finite(const PailTextureLoader *loader, const PailTexture *texture, PailImage *image)
{
    if (pail_image_make_finite(image))
        pail_warning(loader->diagnostics, texture->where,
                     "the texture \"%s\" has NaN or infinite values, which count as 0 and as its brightest "
                     "finite value",
                     texture->path);
}

/* ---- Memory and the swap file */

static bool fail_to_swap(GError **error)
{
    return pail_fail(error, "it fits neither the memory budget nor the temporary folder \"%s\": %s",
                     g_get_tmp_dir(), g_strerror(errno));
}

/* The file has no name once it is open, so nothing is left behind however the render ends. */
static bool open_swap_file(PailTextureLoader *loader, GError **error)
{
    PailOnceScope scope;
    if (!pail_once_begin(&loader->swap_once, &scope))
        return true;
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "pail-XXXXXX", NULL);
    loader->swap_file = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    bool opened = loader->swap_file >= 0 || fail_to_swap(error);
    if (opened)
        g_unlink(path);
    pail_once_end(&scope, opened);
    return opened;
}

void pail_texture_loader_reserve(PailTextureLoader *loader, size_t bytes)
{
    size_t used = atomic_load(&loader->memory_used);
    while (
        used < loader->memory_limit &&
        !atomic_compare_exchange_weak(&loader->memory_used, &used, MIN(used + bytes, loader->memory_limit)))
        continue;
}

static bool reserve_room(PailTextureLoader *loader, PailTexture *texture, GError **error)
{
    size_t size = texture->tile_count * pail_tile_size(&texture->info);
    size_t used = atomic_load(&loader->memory_used);
    while (used + size <= loader->memory_limit || texture->tile_count == 1)
        if (atomic_compare_exchange_weak(&loader->memory_used, &used, used + size))
            return true;
    texture->swapped = true;
    texture->swap_offset = atomic_fetch_add(&loader->swap_size, (int64_t)size);
    return open_swap_file(loader, error);
}

static off_t swap_position(const PailTexture *texture, int tile)
{
    return texture->swap_offset + (off_t)pail_tile_size(&texture->info) * tile;
}

/* Takes the texels. */
static bool store_tile(const PailTextureLoader *loader, PailTexture *texture, int tile, uint8_t *texels,
                       GError **error)
{
    if (!texture->swapped) {
        texture->tiles[tile].texels = texels;
        atomic_store(&texture->tiles[tile].references, 1);
        return true;
    }
    size_t size = pail_tile_size(&texture->info);
    errno = ENOSPC; /* which a short write does not set */
    bool written = pwrite(loader->swap_file, texels, size, swap_position(texture, tile)) == (ssize_t)size ||
                   fail_to_swap(error);
    g_free(texels);
    return written;
}

bool pail_texture_loader_read_tile(const PailTextureLoader *loader, const PailTexture *texture, int tile,
                                   uint8_t *texels, GError **error)
{
    pail_assert(texture->file || texture->swapped);
    if (texture->file) {
        int level = level_of_tile(texture, tile);
        PailImage image = tile_as_image(&texture->info, texels);
        if (!pail_tiff_reader_read_region(texture->file, level, tile_region(&texture->levels[level], tile),
                                          &image, error))
            return false;
        make_finite(loader, texture, &image);
        return true;
    }
    size_t size = pail_tile_size(&texture->info);
    return pread(loader->swap_file, texels, size, swap_position(texture, tile)) == (ssize_t)size ||
           pail_fail(error, "its copy in %s cannot be read", g_get_tmp_dir());
}

/* ---- Building */

typedef struct {
    const PailTextureLoader *loader;
    PailTexture *texture;
    const PailImage *picture; /* the source is this, or else the first level of `file` */
    PailTiffReader *file;
    int level;
    _Atomic(GError *) error; /* the first */
} TileBuild;

static bool convert_tile(const TileBuild *build, PailTexelRegion region, PailImage *tile, GError **error)
{
    if (build->picture) {
        pail_image_convert(build->picture, build->texture->decoding, region, tile);
        return true;
    }
    const PailTextureInfo *info = pail_tiff_reader_info(build->file);
    g_autofree uint8_t *texels = g_malloc0(pail_tile_size(info));
    PailImage stored = tile_as_image(info, texels);
    if (!pail_tiff_reader_read_region(build->file, 0, region, &stored, error))
        return false;
    make_finite(build->loader, build->texture, &stored);
    pail_image_convert(&stored, build->texture->decoding,
                       (PailTexelRegion){0, 0, region.width, region.height}, tile);
    return true;
}

/* A region of a level that is already built. */
static PailImage *gather(const TileBuild *build, const PailTextureLevel *level, PailTexelRegion region,
                         GError **error)
{
    const PailTexture *texture = build->texture;
    PailTextureInfo info = texture->info;
    info.width = region.width;
    info.height = region.height;
    g_autoptr(PailImage) image = pail_image_new(&info, error);
    g_autofree uint8_t *buffer = texture->swapped ? g_malloc(pail_tile_size(&info)) : NULL;
    int right = region.x + region.width, bottom = region.y + region.height;
    for (int y = region.y, height; image && y < bottom; y += height) {
        height = MIN(PAIL_TILE_SIDE - y % PAIL_TILE_SIDE, bottom - y);
        for (int x = region.x, width; x < right; x += width) {
            width = MIN(PAIL_TILE_SIDE - x % PAIL_TILE_SIDE, right - x);
            int number = level->first_tile + y / PAIL_TILE_SIDE * level->tiles_across + x / PAIL_TILE_SIDE;
            if (buffer && !pail_texture_loader_read_tile(build->loader, texture, number, buffer, error))
                return NULL;
            PailImage tile = tile_as_image(&info, buffer ? buffer : texture->tiles[number].texels);
            pail_image_copy(&tile, (PailTexelRegion){x % PAIL_TILE_SIDE, y % PAIL_TILE_SIDE, width, height},
                            image, x - region.x, y - region.y);
        }
    }
    return g_steal_pointer(&image);
}

static bool filter_tile(const TileBuild *build, PailTexelRegion region, PailImage *tile, GError **error)
{
    const PailTextureLevel *finer = &build->texture->levels[build->level - 1];
    g_autoptr(PailImage) source =
        gather(build, finer, pail_pyramid_source_region(finer->width, finer->height, region), error);
    if (source)
        pail_pyramid_downsample_region(finer->width, finer->height, region, source, tile);
    return source != NULL;
}

static void build_tile(void *user, int index, G_GNUC_UNUSED int thread)
{
    TileBuild *build = user;
    if (atomic_load(&build->error))
        return;
    PailTexture *texture = build->texture;
    const PailTextureLevel *level = &texture->levels[build->level];
    int number = level->first_tile + index;
    g_autofree uint8_t *texels = g_malloc0(pail_tile_size(&texture->info));
    PailImage tile = tile_as_image(&texture->info, texels);
    GError *error = NULL;
    if ((build->level == 0 ? convert_tile : filter_tile)(build, tile_region(level, number), &tile, &error))
        store_tile(build->loader, texture, number, g_steal_pointer(&texels), &error);
    if (error && !atomic_compare_exchange_strong(&build->error, &(GError *){NULL}, error))
        g_error_free(error);
}

static void build_level(TileBuild *build, int level)
{
    const PailTexture *texture = build->texture;
    int end = level + 1 < texture->level_count ? texture->levels[level + 1].first_tile : texture->tile_count;
    build->level = level;
    pail_pool_for(end - texture->levels[level].first_tile, build_tile, build);
}

/* From a prepared `file`, whose other levels were filtered before the conversion and so are of no use; or
 * without one, from the whole picture. */
static bool build_tiles(PailTextureLoader *loader, PailTexture *texture, PailTiffReader *file, GError **error)
{
    g_autoptr(PailImage) picture =
        file ? NULL : pail_image_read(texture->path, loader->plugin_folders, error);
    if (!file && !picture)
        return false;
    if (picture)
        make_finite(loader, texture, picture);
    texture->info =
        pail_texel_decoding_result(texture->decoding, file ? pail_tiff_reader_info(file) : &picture->info);
    lay_out_pyramid(texture);
    if (!reserve_room(loader, texture, error))
        return false;
    TileBuild build = {.loader = loader, .texture = texture, .picture = picture, .file = file};
    build_level(&build, 0);
    g_clear_pointer(&picture, pail_image_free);
    for (int level = 1; level < texture->level_count; level++)
        build_level(&build, level);
    GError *cause = atomic_load(&build.error);
    if (cause)
        g_propagate_error(error, cause);
    return !cause;
}

bool pail_texture_loader_open(PailTextureLoader *loader, PailTexture *texture, GError **error)
{
    bool is_tiff = g_file_test(texture->path, G_FILE_TEST_IS_REGULAR) &&
                   g_strcmp0(pail_image_format(texture->path), PAIL_FORMAT_TIFF) == 0;
    g_autoptr(PailTiffReader) file = is_tiff ? pail_tiff_reader_open(texture->path, NULL) : NULL;
    int sizes[PAIL_TEXTURE_MAX_LEVELS][2];
    int level_count = file ? pail_tiff_reader_find_levels(file, sizes, error) : 0;
    if (level_count < 0)
        return false;
    if (level_count == 0 || pail_texel_decoding_applies(texture->decoding, pail_tiff_reader_info(file)))
        return build_tiles(loader, texture, level_count ? file : NULL, error);
    if (atomic_fetch_add(&loader->open_files, 1) >= MAX_OPEN_FILES)
        pail_tiff_reader_close_file(file);
    texture->info = *pail_tiff_reader_info(file);
    texture->file = g_steal_pointer(&file);
    lay_out_tiles(texture, sizes, level_count);
    return true;
}
