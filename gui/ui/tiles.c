/* Tiles are laid out from the picture's origin, so panning keeps them. After a zoom the old ones stand in,
 * stretched, until the new ones are painted. */
#include "ui/tiles.h"

#include <math.h>

enum { TILE_SIZE = 256, PAINT_MICROSECONDS = 10000 };

typedef struct {
    PailRect rect; /* zoomed */
    GdkTexture *texture;
    bool stale;
    guint64 painted; /* the longest wait is served first */
} Tile;

typedef struct {
    GArray *tiles;
    double zoom;
} TileSet;

struct PailTiles {
    TileSet current, earlier;
    guint64 paint_count;
};

GdkTexture *pail_texture_from_surface(cairo_surface_t *surface)
{
    int height = cairo_image_surface_get_height(surface);
    size_t stride = cairo_image_surface_get_stride(surface);
    g_autoptr(GBytes) bytes =
        g_bytes_new_with_free_func(cairo_image_surface_get_data(surface), stride * height,
                                   (GDestroyNotify)cairo_surface_destroy, surface);
    return gdk_memory_texture_new(cairo_image_surface_get_width(surface), height, GDK_MEMORY_DEFAULT, bytes,
                                  stride);
}

static void clear_tile(void *tile)
{
    g_clear_object(&((Tile *)tile)->texture);
}

static GArray *new_tile_array(void)
{
    GArray *tiles = g_array_new(FALSE, FALSE, sizeof(Tile));
    g_array_set_clear_func(tiles, clear_tile);
    return tiles;
}

PailTiles *pail_tiles_new(void)
{
    PailTiles *tiles = g_new0(PailTiles, 1);
    tiles->current = (TileSet){new_tile_array(), 1};
    tiles->earlier = (TileSet){new_tile_array(), 1};
    return tiles;
}

void pail_tiles_free(PailTiles *tiles)
{
    g_array_unref(tiles->current.tiles);
    g_array_unref(tiles->earlier.tiles);
    g_free(tiles);
}

void pail_tiles_damage(PailTiles *tiles, const PailArea *area)
{
    float zoom = tiles->current.zoom;
    PailArea zoomed =
        area ? (PailArea){area->x0 * zoom - 1, area->y0 * zoom - 1, area->x1 * zoom + 1, area->y1 * zoom + 1}
             : (PailArea){-INFINITY, -INFINITY, INFINITY, INFINITY};
    for (guint i = 0; i < tiles->current.tiles->len; i++) {
        Tile *tile = &g_array_index(tiles->current.tiles, Tile, i);
        tile->stale |= pail_areas_touch(pail_area_from_rect(tile->rect), zoomed);
    }
}

static void change_zoom(PailTiles *tiles, double zoom)
{
    /* While zooming goes on, the last whole set remains the best stand-in. */
    if (tiles->earlier.tiles->len == 0) {
        TileSet empty = tiles->earlier;
        tiles->earlier = tiles->current;
        tiles->current = empty;
    }
    g_array_set_size(tiles->current.tiles, 0);
    tiles->current.zoom = zoom;
}

static Tile take_tile(GArray *tiles, PailRect rect)
{
    for (guint i = 0; i < tiles->len; i++) {
        Tile *tile = &g_array_index(tiles, Tile, i);
        if (memcmp(&tile->rect, &rect, sizeof rect) == 0)
            return (Tile){rect, g_steal_pointer(&tile->texture), tile->stale, tile->painted};
    }
    return (Tile){.rect = rect, .stale = true};
}

static int compare_ages(const void *a, const void *b)
{
    guint64 left = ((const Tile *)a)->painted, right = ((const Tile *)b)->painted;
    return (left > right) - (left < right);
}

/* Leaves exactly the tiles that are in view. */
static void lay_out(TileSet *set, PailRect window, const PailViewport *viewport)
{
    double zoom = set->zoom;
    int left = (int)-round(viewport->x), top = (int)-round(viewport->y);
    PailRect whole = {floor(window.x0 * zoom), floor(window.y0 * zoom), ceil(window.x1 * zoom),
                      ceil(window.y1 * zoom)};
    PailRect seen =
        pail_rect_intersect(whole, (PailRect){left, top, left + viewport->width, top + viewport->height});

    g_autoptr(GArray) old = set->tiles;
    set->tiles = new_tile_array();
    for (int y = seen.y0 / TILE_SIZE * TILE_SIZE; y < seen.y1 && !pail_rect_is_empty(seen); y += TILE_SIZE) {
        for (int x = seen.x0 / TILE_SIZE * TILE_SIZE; x < seen.x1; x += TILE_SIZE) {
            Tile tile =
                take_tile(old, pail_rect_intersect(whole, (PailRect){x, y, x + TILE_SIZE, y + TILE_SIZE}));
            g_array_append_val(set->tiles, tile);
        }
    }
}

static bool paint_stale(PailTiles *tiles, const PailPainter *painter)
{
    gint64 deadline = g_get_monotonic_time() + PAINT_MICROSECONDS;
    GArray *set = tiles->current.tiles;
    for (int round = 0;; round++) {
        Tile *next = NULL;
        for (guint i = 0; i < set->len; i++) {
            Tile *tile = &g_array_index(set, Tile, i);
            if (tile->stale && (!next || compare_ages(tile, next) < 0))
                next = tile;
        }
        if (!next || (round > 0 && g_get_monotonic_time() > deadline))
            return !next;
        g_clear_object(&next->texture);
        next->texture =
            pail_texture_from_surface(pail_painter_paint(painter, tiles->current.zoom, next->rect));
        next->stale = false;
        next->painted = ++tiles->paint_count;
    }
}

static void append_tiles(const TileSet *set, const PailViewport *viewport, GtkSnapshot *snapshot)
{
    double scale = viewport->zoom / set->zoom;
    for (guint i = 0; i < set->tiles->len; i++) {
        const Tile *tile = &g_array_index(set->tiles, Tile, i);
        PailRect rect = tile->rect;
        if (tile->texture)
            gtk_snapshot_append_texture(snapshot, tile->texture,
                                        &GRAPHENE_RECT_INIT(round(viewport->x) + rect.x0 * scale,
                                                            round(viewport->y) + rect.y0 * scale,
                                                            pail_rect_width(rect) * scale,
                                                            pail_rect_height(rect) * scale));
    }
}

bool pail_tiles_snapshot(PailTiles *tiles, const PailPainter *painter, const PailViewport *viewport,
                         GtkSnapshot *snapshot)
{
    if (viewport->zoom != tiles->current.zoom)
        change_zoom(tiles, viewport->zoom);
    lay_out(&tiles->current, painter->a.picture->window, viewport);
    bool complete = paint_stale(tiles, painter);
    if (complete)
        g_array_set_size(tiles->earlier.tiles, 0);
    append_tiles(&tiles->earlier, viewport, snapshot);
    append_tiles(&tiles->current, viewport, snapshot);
    return complete;
}
